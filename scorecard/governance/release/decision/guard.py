"""A write that would void a decision says so first, and is made only once that is confirmed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from scorecard.base.errors import ScorecardError
from scorecard.base.wording import printable, series
from scorecard.governance.ledger.chain import Event
from scorecard.governance.ledger.context import StudyContext, turn_in
from scorecard.governance.ledger.governed_study import Project, project_at
from scorecard.governance.ledger.history import DECISION, FREEZE, history_of, path_at, place_in, place_of
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.ledger.watched_files import WatchedFiles, watch_files
from scorecard.governance.obstacles import STATUS, RefusedError
from scorecard.governance.release.decision.state import read_release_state, release_state
from scorecard.governance.release.rollouts import rollouts_in
from scorecard.governance.review.gate import Obstacle


class WouldVoidError(RefusedError):
    """Nothing was recorded. The same write goes through once it is confirmed."""


def would_void(candidate: str, what: str) -> WouldVoidError:
    then = "Its approvals would no longer count, and no traffic could be raised on them."
    reason = f"This would void the decision for {printable(candidate)}, since {what} would change. {then}"
    return WouldVoidError(Obstacle("would_void", reason, STATUS))


def _as_decided(turn: StudyContext) -> WatchedFiles | None:
    """The plan of the decision, if that is in force. A draft beside it writes to the same history."""
    if (event := turn.history.last(DECISION)) is None:
        return None
    around, ledger = turn.around, turn.tx.ledger
    if place_in(event) != place_of(ledger, around.project.found_at or around.project.path):
        around = watch_files(project, ledger) if (project := _plan_of(ledger, event)) else around
    decided = release_state(turn_in(turn.tx, around)).decided
    return around if decided and decided.is_in_force else None


def _plan_of(ledger: Ledger, decision: Event) -> Project | None:
    """None for an upload, and for a file that is gone or broken."""
    with suppress(ScorecardError):
        return project_at(path_at(ledger, place)) if (place := place_in(decision)) else None
    return None


def is_in_force(turn: StudyContext) -> bool:
    return _as_decided(turn) is not None


@contextmanager
def unless_it_voids(turn: StudyContext, *, is_confirmed: bool) -> Iterator[None]:
    """Around a write. The refusal takes it back, with the rest of the ledger's transaction."""
    around = None if is_confirmed else _as_decided(turn)
    yield
    if around and (after := release_state(turn_in(turn.tx, around)).decided) and after.changed:
        raise would_void(after.decision.candidate, series(after.changed))


def check_before_freezing(ledger: Ledger, project: Project, version: str) -> None:
    """Another plan or version may be frozen over one whose decision stands, and whose release is not complete."""
    with ledger.reading() as tx:
        history = history_of(tx, project)
        event, live = history.last(DECISION), rollouts_in(tx, history.study).live
    if event is None or history.last(DECISION, FREEZE) is not event or version == event.data["version"]:
        return
    if live and live.is_at_last_stage and live.manifest.decision == event.data["decision"]:
        return
    decided = read_release_state(ledger, own).decided if (own := _plan_of(ledger, event)) else None
    if decided is None or decided.is_in_force:
        raise would_void(event.data["candidate"], "the frozen plan")
