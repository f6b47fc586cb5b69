"""A governed study within one transaction. State is derived under the lock, so no write acts on an old one."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol

from scorecard.governance.ledger.events import AnEvent
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.history import history_of, place_of
from scorecard.governance.ledger.store import Transaction
from scorecard.governance.ledger.watched_files import WatchedFiles, watch_files


class StudyContext:
    """A study's history and watched files, as one transaction sees them."""

    def __init__(self, governed: GovernedStudy, tx: Transaction, files: WatchedFiles) -> None:
        self.governed, self.tx = governed, tx
        self.history = history_of(tx, governed)
        self.files = files.or_last_seen(tx, self.history)

    def header(self) -> dict[str, Any]:
        """The fields of `StudyEvent`, for the next one."""
        governed = self.governed
        return self.tx.header(self.history.study) | {
            "task": governed.task,
            "version": governed.version,
            "place": place_of(governed.ledger, governed.path),
            "archive": place_of(governed.ledger, governed.archive),
            "seen": self.files.keep(self.tx),
        }

    def record(self, event: AnEvent) -> AnEvent:
        self.history.append(event := self.tx.append(event))
        return event


class WriteGuard(Protocol):
    """What protects a decision from a write that would void it. The release has the one that front ends give."""

    def has_a_decision(self, context: StudyContext) -> bool:
        """One that is in force."""

    def around(self, context: StudyContext) -> AbstractContextManager[None]:
        """It may raise after the write, which takes that back with the rest of the transaction."""


@contextmanager
def reading(governed: GovernedStudy, files: WatchedFiles | None = None) -> Iterator[StudyContext]:
    files = files or watch_files(governed)
    with governed.ledger.reading() as tx:
        yield StudyContext(governed, tx, files)


@contextmanager
def writing(
    governed: GovernedStudy,
    files: WatchedFiles | None = None,
    *,
    precheck: Callable[[StudyContext], object] | None = None,
    alone: bool = False,
) -> Iterator[StudyContext]:
    """`precheck` is tried first where there is no ledger yet, so that a refused action leaves no empty one behind."""
    files = files or watch_files(governed)
    if precheck and not governed.ledger.exists:
        with reading(governed, files) as context:
            precheck(context)
    with governed.ledger.writing(alone=alone) as tx:
        yield StudyContext(governed, tx, files)
