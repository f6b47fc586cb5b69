"""Promoting and rolling back. The routing file is written under the ledger's lock, so moves land in their order."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

from scorecard.base import limits
from scorecard.base.errors import ScorecardError
from scorecard.base.files.folders import let_others_reach
from scorecard.base.files.writing import undone_on_failure, write_whole
from scorecard.base.wording import printable
from scorecard.governance.ledger.chain import readable_bytes
from scorecard.governance.ledger.events import Event, PromoteEvent, RollbackEvent, RouteEvent, RoutingEvent
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.history import place_of
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.governance.obstacles import Obstacle, refuse_if_any
from scorecard.governance.release import routing_file
from scorecard.governance.release.canary import refused_files
from scorecard.governance.release.decision.state import ReleaseState, acting, against_releasing, before_a_decision
from scorecard.governance.release.rollouts import Rollout, Rollouts, rollouts_in
from scorecard.governance.steps import MakeManifest, Observe, RollBack, ShowStatus


class TrafficMove(NamedTuple):
    """The routing file as it was written, and the event that moved the traffic."""

    event: Event | None  # None if it was there already, and only the file was written again
    rollouts: Rollouts
    path: Path
    routing: routing_file.Routing
    warning: str  # if another file was in the routing file's place


def promote(governed: GovernedStudy, path: Path | None = None) -> TrafficMove:
    # A full disk or Ctrl-C may fail the ledger's commit, and no traffic may be raised without its event.
    with ExitStack() as undo, acting(governed) as (context, state):
        refuse_if_any(against_promoting(state))
        rollout = state.rollouts.all[-1]
        if rollout.is_at_last_stage:
            return _move(context.tx, state.rollouts, rollout, path, None)
        event = partial(PromoteEvent, stage=rollout.next_stage, traffic=rollout.stages[rollout.next_stage - 1].traffic)
        return _move(context.tx, state.rollouts, rollout, path, event, undo)


def against_promoting(state: ReleaseState) -> list[Obstacle]:
    decided, rollouts = state.decided, state.rollouts
    if decided is None:
        return before_a_decision(state)
    if (live := rollouts.live) and (verdict := live.rollback_verdict):
        reason = f"The verdict of event {verdict.number} was to roll back, and it stands whatever came later."
        return [Obstacle("rollback_verdict", reason, RollBack())]
    if found := [*routing_file.against_the_file(state.governed.ledger, rollouts)] or against_releasing(state):
        return found
    if (rollout := rollouts.latest) is None or rollout.manifest.decision != decided.digest:
        return [Obstacle("no_manifest", "This decision has no manifest yet.", MakeManifest())]
    waiting = refused_files.against_promoting(live) if live and not rollout.is_at_last_stage else []
    return [*waiting, *_against_the_next_stage(rollout, rollouts)]


def _against_the_next_stage(rollout: Rollout, rollouts: Rollouts) -> Iterator[Obstacle]:
    if not rollout.stages:
        reason = "The plan declares no canary. Add release.canary, freeze a new version, and decide again."
        yield Obstacle("no_canary", reason, ShowStatus())
    elif not rollout.stage and rollouts.has_moved_since(rollout):
        reason = "The traffic has moved since the manifest was made, so its incumbent and rollback target are stale."
        yield Obstacle("manifest_outdated", reason, MakeManifest())
    elif rollout.stage and not rollout.is_at_last_stage:
        if (judged := rollout.latest_verdict) is None:
            yield Obstacle(
                "no_verdict", f"Stage {rollout.stage} has no observations yet, and none is skipped.", Observe()
            )
        elif judged.verdict != "promote":
            reason = f"The latest verdict on stage {rollout.stage} is to hold (event {judged.number})."
            yield Obstacle("verdict_hold", reason, Observe())


def roll_back(
    ledger: Ledger, study: str, reason: str = "", path: Path | None = None, named: str | None = None
) -> TrafficMove:
    """It asks for no plan, key, approval or verdict. A second call rolls nothing further back."""
    with ledger.writing(alone=True) as tx:
        rollouts = rollouts_in(tx, study)
        rollout = rollouts.meant(named)
        why = printable(" ".join(reason.split()))[: limits.TEXT_LENGTH]  # no wording is worth refusing for
        event = partial(RollbackEvent, stage=rollout.stage, reason=why, to=rollouts.rollback_route(rollout))
        return _move(tx, rollouts, rollout, path, None if rollout.rolled_back else event, is_urgent=True)


def write_again(ledger: Ledger, study: str, path: Path | None = None) -> TrafficMove:
    """The routing file as the ledger has it, perhaps in another place."""
    with ledger.writing(alone=True) as tx:
        rollouts = rollouts_in(tx, study)
        refuse_if_any(routing_file.against_the_file(ledger, rollouts))
        return _move(tx, rollouts, rollouts.meant(None), path, RouteEvent)


def roll_back_the_file(path: Path, found: routing_file.FoundRouting) -> None:
    """The way out when the ledger is lost, locked or broken."""
    _write_routing(path, readable_bytes(dict(found.after_a_rollback())))


def _write_routing(path: Path, content: bytes) -> None:
    write_whole(path, content, for_others=True)
    let_others_reach(path)


def _move(
    tx: Transaction,
    before: Rollouts,
    rollout: Rollout,
    typed: Path | None,
    new_event: Callable[..., RoutingEvent] | None,
    undo: ExitStack | None = None,
    *,
    is_urgent: bool = False,
) -> TrafficMove:
    ledger, event = tx.ledger, None
    usual = routing_file.usual_place(ledger, before)
    path, warning = typed or usual, ""
    is_the_usual = before.last_move is not None and os.path.realpath(path) == os.path.realpath(usual)
    if is_urgent and is_the_usual:
        path, warning = routing_file.make_room(path, before.study)
    else:
        routing_file.check_is_free(path, before.study)
    if new_event:
        about = tx.header(before.study) | {"manifest": rollout.digest, "model_version": rollout.route.model}
        event = tx.append(new_event(**about, routing=place_of(ledger, path) or str(path.absolute())))
    after = rollouts_in(tx, before.study)
    written = cast(routing_file.Routing, routing_file.routing_of(after))  # something has had traffic by now
    content = readable_bytes(written)

    def put(place: Path) -> None:
        if undo:
            undo.enter_context(undone_on_failure(place, content, unless=ledger.has_recorded(event)))
        _write_routing(place, content)

    put(path)
    for other in (each for each, found in routing_file.copies(ledger, after).items() if not found.says(written)):
        with suppress(ScorecardError):  # status says so
            put(other)
    return TrafficMove(event, after, path, written, warning)
