"""A write that would void a decision says so first, and is made only once that is confirmed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from scorecard.base.errors import ScorecardError
from scorecard.base.wording import printable, series
from scorecard.governance.ledger.context import StudyContext
from scorecard.governance.ledger.events import DecisionEvent, FreezeEvent
from scorecard.governance.ledger.governed_study import GovernedStudy, governed_at
from scorecard.governance.ledger.history import history_of, path_at, place_of
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.ledger.watched_files import watch_files
from scorecard.governance.obstacles import Obstacle, RefusedError
from scorecard.governance.release.decision.state import read_release_state, release_state
from scorecard.governance.release.rollouts import rollouts_in
from scorecard.governance.steps import ShowStatus


class WouldVoidError(RefusedError):
    """Nothing was recorded. The same write goes through once it is confirmed."""


def would_void(candidate: str, what: str) -> WouldVoidError:
    then = "Its approvals would no longer count, and no traffic could be raised on them."
    reason = f"This would void the decision for {printable(candidate)}, since {what} would change. {then}"
    return WouldVoidError(Obstacle("would_void", reason, ShowStatus()))


@dataclass(frozen=True)
class DecisionGuard:
    """The `WriteGuard` that refuses a write which would void the decision, unless that is confirmed."""

    may_void: bool = False

    def has_a_decision(self, context: StudyContext) -> bool:
        return _as_decided(context) is not None

    @contextmanager
    def around(self, context: StudyContext) -> Iterator[None]:
        before = None if self.may_void else _as_decided(context)
        yield
        after = before and release_state(StudyContext(before.governed, context.tx, before.files)).decided
        if after and after.changed:
            raise would_void(after.decision.candidate, series(after.changed))


def _as_decided(context: StudyContext) -> StudyContext | None:
    """With the plan of the decision, if that is in force. A draft beside it writes to the same history."""
    if (event := context.history.last(DecisionEvent)) is None:
        return None
    ledger, here = context.governed.ledger, context.governed.found_at or context.governed.path
    if event.location != place_of(ledger, here) and (own := _plan_of(ledger, event)):
        context = StudyContext(own, context.tx, watch_files(own))
    decided = release_state(context).decided
    return context if decided and decided.is_in_force else None


def _plan_of(ledger: Ledger, decision: DecisionEvent) -> GovernedStudy | None:
    """None for an upload, and for a file that is gone or broken."""
    with suppress(ScorecardError):
        return governed_at(path_at(ledger, decision.location), ledger) if decision.location else None
    return None


def check_before_freezing(governed: GovernedStudy, version: str) -> None:
    """Another plan or version may be frozen over one whose decision stands, and whose release is not complete."""
    with governed.ledger.reading() as tx:
        history = history_of(tx, governed)
        event, live = history.last(DecisionEvent, FreezeEvent), rollouts_in(tx, history.study).live
    if not isinstance(event, DecisionEvent) or version == event.version:
        return
    if live and live.is_at_last_stage and live.manifest.decision == event.decision:
        return
    decided = read_release_state(own).decided if (own := _plan_of(governed.ledger, event)) else None
    if decided is None or decided.is_in_force:
        raise would_void(event.candidate, "the frozen plan")
