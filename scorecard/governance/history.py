"""The state of a study, derived from the ledger's events and stored nowhere else."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scorecard.governance.chain import Event
from scorecard.governance.ledger import Book, Ledger
from scorecard.governance.project import Project

FREEZE = "freeze"
RUN = "run"
SAVE = "save"
ENTRY = "entry"


@dataclass(frozen=True)
class History:
    study: str  # its name in the ledger: the task that it had at first
    events: Sequence[Event]

    def of_kind(self, *kinds: str) -> list[Event]:
        return [event for event in self.events if event.kind in kinds]

    def last(self, *kinds: str) -> Event | None:
        return next((event for event in reversed(self.events) if event.kind in kinds), None)

    def had_results_before(self, number: int) -> bool:
        return any(_holds_a_result(event) for event in self.events if event.number < number)


def _holds_a_result(event: Event) -> bool:
    if event.kind in (RUN, SAVE):
        return bool(event.data["result"]) or any(row["status"] != "unverified" for row in event.data["checks"])
    return event.kind == ENTRY


def history_of(book: Book, project: Project) -> History:
    """A study is known by its task or else by its plan's place, so that rewording the task sheds no history."""
    known = [event for event in reversed(book.events) if "task" in event.data]
    place = place_of(book.ledger, project)
    own = [event for event in known if event.data["task"] == project.task] or [
        event for event in known if place and event.data["place"] == place
    ]
    study = own[0].study if own else project.task
    return History(study, [event for event in book.events if event.study == study])


def place_of(ledger: Ledger, project: Project) -> str | None:
    """From the ledger, so that it is the same in every checkout."""
    if project.path is None:
        return None
    try:
        return Path(os.path.relpath(project.path.resolve(), ledger.path.resolve().parent)).as_posix()
    except ValueError:  # on another drive
        return None
