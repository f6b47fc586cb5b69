"""A write that would void a decision says so first, and is made only once that is confirmed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from scorecard.governance.history import DECISION, FREEZE, history_of, place_in
from scorecard.governance.ledger import Ledger
from scorecard.governance.project import Project, project_at
from scorecard.governance.release.refusals import STATUS, RefusedError
from scorecard.governance.release.rollouts import rollouts_in
from scorecard.governance.release.standing import Standing, read_standing, standing_in
from scorecard.governance.review.gate import Obstacle
from scorecard.governance.turn import Turn, turn_in
from scorecard.study.errors import ScorecardError
from scorecard.study.wording import printable, series


class WouldVoidError(RefusedError):
    """Nothing was recorded. The same write goes through once it is confirmed."""


def would_void(candidate: str, what: str) -> WouldVoidError:
    then = "Its approvals would end, and no traffic could be raised until the owner has decided again."
    reason = f"This would void the decision for {printable(candidate)}, since {what} would change. {then}"
    return WouldVoidError(Obstacle("would_void", reason, STATUS))


def in_force(turn: Turn) -> Standing | None:
    """Quick for a study that has no decision."""
    if turn.history.last(DECISION) is None:
        return None
    standing = standing_in(turn)
    return standing if standing.decided and standing.decided.is_in_force else None


@contextmanager
def unless_it_voids(turn: Turn, *, is_confirmed: bool) -> Iterator[None]:
    """Around a write. The refusal takes it back, with the rest of the ledger's transaction."""
    before = None if is_confirmed else in_force(turn)
    yield
    if before and (after := standing_in(turn_in(turn.book, turn.around)).decided) and after.changed:
        raise would_void(after.decision.candidate, series(after.changed))


def check_before_freezing(ledger: Ledger, project: Project, version: str) -> None:
    """Another plan or version may be frozen over one whose decision stands, and whose release is not complete."""
    with ledger.reading() as book:
        history = history_of(book, project)
        event, live = history.last(DECISION), rollouts_in(book, history.study).live
    if event is None or history.last(DECISION, FREEZE) is not event or version == event.data["version"]:
        return
    if live and live.is_at_last_stage and live.manifest.decision == event.data["decision"]:
        return
    place, is_in_force = place_in(event), True  # that of an upload cannot be looked at again
    with suppress(ScorecardError):
        if place and os.path.isfile(path := ledger.path.resolve().parent / place):  # noqa: PTH113
            decided = read_standing(ledger, project_at(path)).decided
            is_in_force = decided is not None and decided.is_in_force
    if is_in_force:
        raise would_void(event.data["candidate"], "the frozen plan")
