"""Promoting and rolling back. The routing file is written under the ledger's lock, so moves land in their order."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple, cast

from scorecard.base import limits
from scorecard.base.errors import ScorecardError
from scorecard.base.folders import let_others_reach
from scorecard.base.wording import printable
from scorecard.base.writing import undone_on_failure, write_whole
from scorecard.governance.ledger.chain import Event
from scorecard.governance.ledger.governed_study import Project
from scorecard.governance.ledger.history import place_of
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.governance.obstacles import MAKE_MANIFEST, OBSERVE, ROLL_BACK, STATUS, refuse_if_any
from scorecard.governance.release import routing_file as routing
from scorecard.governance.release.canary import refused_files
from scorecard.governance.release.decision.state import ReleaseState, acting, against_releasing, before_a_decision
from scorecard.governance.release.records import PROMOTE, ROLLBACK, ROUTE, readable_bytes
from scorecard.governance.release.rollouts import Rollout, Rollouts, rollouts_in
from scorecard.governance.review.gate import Obstacle


class TrafficMove(NamedTuple):
    event: Event | None  # None if it was there already, and only the file was written again
    rollouts: Rollouts
    path: Path
    routing: routing.Routing
    warning: str  # if another file was in the routing file's place


def promote(ledger: Ledger, project: Project, path: Path | None = None) -> TrafficMove:
    # A full disk or Ctrl-C may fail the ledger's commit, and no traffic may be raised without its event.
    with ExitStack() as undo, acting(ledger, project) as (turn, standing):
        rollouts = standing.rollouts
        refuse_if_any(against_promoting(standing, ledger))
        rollout = rollouts.all[-1]
        if rollout.is_at_last_stage:
            return _move(turn.tx, rollouts, path, None)
        data = {"stage": rollout.next_stage, "traffic": rollout.stages[rollout.next_stage - 1].traffic}
        return _move(turn.tx, rollouts, path, (PROMOTE, rollout, data), undo)


def against_promoting(standing: ReleaseState, ledger: Ledger) -> list[Obstacle]:
    decided, rollouts = standing.decided, standing.rollouts
    if decided is None:
        return before_a_decision(standing)
    if (live := rollouts.live) and (verdict := live.rollback_verdict):
        reason = f"The verdict of event {verdict.number} was to roll back, and it stands whatever came later."
        return [Obstacle("rollback_verdict", reason, ROLL_BACK)]
    if found := [*routing.against_the_file(ledger, rollouts)] or against_releasing(standing, ledger.today):
        return found
    if (rollout := rollouts.latest) is None or rollout.manifest.decision != decided.digest:
        return [Obstacle("no_manifest", "This decision has no manifest yet.", MAKE_MANIFEST)]
    waiting = refused_files.against_promoting(live) if live and not rollout.is_at_last_stage else []
    return [*waiting, *_against_the_next_stage(rollout, rollouts)]


def _against_the_next_stage(rollout: Rollout, rollouts: Rollouts) -> Iterator[Obstacle]:
    if not rollout.stages:
        reason = "The plan declares no canary. Add release.canary, freeze a new version, and decide again."
        yield Obstacle("no_canary", reason, STATUS)
    elif not rollout.stage and rollouts.has_moved_since(rollout):
        reason = "The traffic has moved since the manifest was made, so its incumbent and rollback target are stale."
        yield Obstacle("manifest_outdated", reason, MAKE_MANIFEST)
    elif rollout.stage and not rollout.is_at_last_stage:
        if (judged := rollout.judged) is None:
            yield Obstacle(
                "no_verdict", f"Stage {rollout.stage} has no observations yet, and none is skipped.", OBSERVE
            )
        elif judged.data["verdict"] != "promote":
            reason = f"The latest verdict on stage {rollout.stage} is to hold (event {judged.number})."
            yield Obstacle("verdict_hold", reason, OBSERVE)


def roll_back(
    ledger: Ledger, study: str, reason: str = "", path: Path | None = None, named: str | None = None
) -> TrafficMove:
    """It asks for no plan, key, approval or verdict. A second call rolls nothing further back."""
    with ledger.writing(alone=True) as tx:
        rollouts = rollouts_in(tx, study)
        rollout = rollouts.meant(named)
        why = printable(" ".join(reason.split()))[: limits.TEXT_LENGTH]  # no wording is worth refusing for
        to = rollouts.rollback_route(rollout)
        move = ROLLBACK, rollout, {"stage": rollout.stage, "reason": why, "to": to and to.as_json()}
        return _move(tx, rollouts, path, None if rollout.rolled_back else move, is_urgent=True)


def write_again(ledger: Ledger, study: str, path: Path | None = None) -> TrafficMove:
    """The routing file as the ledger has it, perhaps in another place."""
    with ledger.writing(alone=True) as tx:
        rollouts = rollouts_in(tx, study)
        refuse_if_any(routing.against_the_file(ledger, rollouts))
        return _move(tx, rollouts, path, (ROUTE, rollouts.meant(None), {}))


def roll_back_the_file(path: Path, found: routing.Routing) -> routing.Routing:
    """The way out when the ledger is lost, locked or broken."""
    _write_routing(path, readable_bytes(withdrawn := routing.rolled_back(found)))
    return withdrawn


def _write_routing(path: Path, content: bytes) -> None:
    write_whole(path, content, for_others=True)
    let_others_reach(path)


def _move(
    tx: Transaction,
    before: Rollouts,
    typed: Path | None,
    move: tuple[str, Rollout, dict[str, Any]] | None,
    undo: ExitStack | None = None,
    *,
    is_urgent: bool = False,
) -> TrafficMove:
    ledger, event = tx.ledger, None
    usual = routing.usual_place(ledger, before)
    path, warning = typed or usual, ""
    is_the_usual = before.last_move is not None and os.path.realpath(path) == os.path.realpath(usual)
    if is_urgent and is_the_usual:
        path, warning = routing.make_room(path, before.study)
    else:
        routing.check_is_free(path, before.study)
    if move:
        kind, rollout, data = move
        about = {"manifest": rollout.digest, "model_version": rollout.manifest.model_version}
        event = tx.append(
            kind, before.study, about | data | {"routing": place_of(ledger, path) or str(path.absolute())}
        )
    after = rollouts_in(tx, before.study)
    written = cast(routing.Routing, routing.routing_of(after))  # something has had traffic by now
    content = readable_bytes(written)

    def put(place: Path) -> None:
        if undo:
            undo.enter_context(undone_on_failure(place, content, unless=ledger.has_recorded(event)))
        _write_routing(place, content)

    put(path)
    for other in (each for each, found in routing.copies(ledger, after).items() if found != written):
        with suppress(ScorecardError):  # status says so
            put(other)
    return TrafficMove(event, after, path, written, warning)
