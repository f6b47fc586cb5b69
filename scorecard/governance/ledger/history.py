"""A study's own events. Its state is derived from them, and stored nowhere else."""

import os
from collections.abc import Iterable
from pathlib import Path

from scorecard.governance.ledger.events import (
    EntryEvent,
    Event,
    Events,
    FreezeEvent,
    RunEvent,
    SaveEvent,
    StudyEvent,
    ThreadEvent,
)
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.plan.models.fields import folded


class History(Events):
    """The events of one study."""

    def __init__(self, study: str, events: Iterable[Event]) -> None:
        super().__init__(event for event in events if event.study == study)
        self.study = study

    def has_frozen(self, version: str) -> bool:
        return folded(version) in (folded(event.version) for event in self.of_kind(FreezeEvent))

    def had_results_before(self, number: int, *, of_checks_too: bool) -> bool:
        before = Events(event for event in self if event.number < number)
        runs = before.of_kind(RunEvent, SaveEvent, ThreadEvent)
        has_checks = before.last(EntryEvent) or any(run.counts["pass"] or run.counts["fail"] for run in runs)
        return any(run.winners is not None for run in runs) or (of_checks_too and bool(has_checks))


def history_of(tx: Transaction, governed: GovernedStudy) -> History:
    """A study is known by its task or else by its plan's place, and a frozen one first: no rewording sheds a freeze."""
    known, place = tx.events.of_kind(StudyEvent)[::-1], place_of(tx.ledger, governed.path)
    by_task = [event.study for event in known if event.task == governed.task]
    by_place = [event.study for event in known if place and event.place == place]
    frozen, likely = {event.study for event in tx.events.of_kind(FreezeEvent)}, [*by_task, *by_place, governed.task]
    return History(next((study for study in likely if study in frozen), likely[0]), tx.events)


def place_of(ledger: Ledger, path: Path | None) -> str | None:
    """From the ledger, so that it is the same in every checkout."""
    if path is None:
        return None
    try:
        return Path(os.path.relpath(path.resolve(), ledger.path.resolve().parent)).as_posix()
    except ValueError:  # on another drive
        return None


def path_at(ledger: Ledger, place: str) -> Path:
    """The way back from `place_of`."""
    return ledger.path.resolve().parent / place
