"""One write to the ledger. The state is derived under the lock, so two at once cannot both act on an old one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from scorecard.governance.ledger.chain import Event
from scorecard.governance.ledger.history import History, history_of, place_of
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.governance.ledger.watched_files import WatchedFiles


class StudyContext(NamedTuple):
    tx: Transaction
    history: History
    around: WatchedFiles

    def record(self, kind: str, data: dict[str, Any]) -> Event:
        project, ledger = self.around.project, self.tx.ledger
        about = {"task": project.task, "version": project.version, "place": place_of(ledger, project.path)}
        about |= {"archive": place_of(ledger, project.archive)} if project.archive else {}
        return self.tx.append(kind, self.history.study, about | {"seen": self.around.keep(self.tx)} | data)


def turn_in(tx: Transaction, around: WatchedFiles) -> StudyContext:
    history = history_of(tx, around.project)
    return StudyContext(tx, history, around.or_last_seen(tx, history))


@contextmanager
def take_turn(
    ledger: Ledger, around: WatchedFiles, guard: Callable[[WatchedFiles], object] | None = None, *, alone: bool = False
) -> Iterator[StudyContext]:
    """`guard` is tried first where there is no ledger yet, so that a refused action leaves no empty one behind."""
    if guard and not ledger.exists:
        with ledger.reading() as tx:
            guard(turn_in(tx, around).around)
    with ledger.writing(alone=alone) as tx:
        yield turn_in(tx, around)
