"""A write that would void a decision says so first, and is made only once that is confirmed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from scorecard.base.errors import ScorecardError
from scorecard.base.wording import printable, series
from scorecard.governance.chain import Event
from scorecard.governance.history import DECISION, FREEZE, history_of, path_at, place_in, place_of
from scorecard.governance.ledger import Ledger
from scorecard.governance.project import Project, project_at
from scorecard.governance.release.refusals import STATUS, RefusedError
from scorecard.governance.release.rollouts import rollouts_in
from scorecard.governance.release.standing import read_standing, standing_in
from scorecard.governance.review.gate import Obstacle
from scorecard.governance.surroundings import Surroundings, look_around
from scorecard.governance.turn import Turn, turn_in


class WouldVoidError(RefusedError):
    """Nothing was recorded. The same write goes through once it is confirmed."""


def would_void(candidate: str, what: str) -> WouldVoidError:
    then = "Its approvals would no longer count, and no traffic could be raised on them."
    reason = f"This would void the decision for {printable(candidate)}, since {what} would change. {then}"
    return WouldVoidError(Obstacle("would_void", reason, STATUS))


def _as_decided(turn: Turn) -> Surroundings | None:
    """The plan of the decision, if that is in force. A draft beside it writes to the same history."""
    if (event := turn.history.last(DECISION)) is None:
        return None
    around, ledger = turn.around, turn.book.ledger
    if place_in(event) != place_of(ledger, around.project.found_at or around.project.path):
        around = look_around(project, ledger) if (project := _plan_of(ledger, event)) else around
    decided = standing_in(turn_in(turn.book, around)).decided
    return around if decided and decided.is_in_force else None


def _plan_of(ledger: Ledger, decision: Event) -> Project | None:
    """None for an upload, and for a file that is gone or broken."""
    with suppress(ScorecardError):
        return project_at(path_at(ledger, place)) if (place := place_in(decision)) else None
    return None


def is_in_force(turn: Turn) -> bool:
    return _as_decided(turn) is not None


@contextmanager
def unless_it_voids(turn: Turn, *, is_confirmed: bool) -> Iterator[None]:
    """Around a write. The refusal takes it back, with the rest of the ledger's transaction."""
    around = None if is_confirmed else _as_decided(turn)
    yield
    if around and (after := standing_in(turn_in(turn.book, around)).decided) and after.changed:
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
    decided = read_standing(ledger, own).decided if (own := _plan_of(ledger, event)) else None
    if decided is None or decided.is_in_force:
        raise would_void(event.data["candidate"], "the frozen plan")
