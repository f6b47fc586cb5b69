"""One write to the ledger. The state is derived under the lock, so two at once cannot both act on an old one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from scorecard.governance.chain import Event
from scorecard.governance.history import History, history_of, place_of
from scorecard.governance.ledger import Book, Ledger
from scorecard.governance.surroundings import Surroundings


class Turn(NamedTuple):
    book: Book
    history: History
    around: Surroundings

    def record(self, kind: str, data: dict[str, Any]) -> Event:
        project, ledger = self.around.project, self.book.ledger
        about = {"task": project.task, "version": project.version, "place": place_of(ledger, project.path)}
        about |= {"archive": place_of(ledger, project.archive)} if project.archive else {}
        return self.book.append(kind, self.history.study, about | {"seen": self.around.keep(self.book)} | data)


def turn_in(book: Book, around: Surroundings) -> Turn:
    history = history_of(book, around.project)
    return Turn(book, history, around.or_last_seen(book, history))


@contextmanager
def take_turn(
    ledger: Ledger, around: Surroundings, guard: Callable[[Surroundings], object] | None = None, *, alone: bool = False
) -> Iterator[Turn]:
    """`guard` is tried first where there is no ledger yet, so that a refused action leaves no empty one behind."""
    if guard and not ledger.exists:
        with ledger.reading() as book:
            guard(turn_in(book, around).around)
    with ledger.writing(alone=alone) as book:
        yield turn_in(book, around)
