"""The state of a study, derived from the ledger's events and stored nowhere else."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scorecard.governance.ledger.chain import Event
from scorecard.governance.ledger.governed_study import Project
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.plan.models.fields import folded

FREEZE = "freeze"
RUN = "run"
SAVE = "save"
ENTRY = "entry"
OVERRULE = "overrule"
THREAD = "thread"
DECISION = "decision"


@dataclass(frozen=True)
class History:
    study: str  # its name in the ledger: the task that it had at first
    events: Sequence[Event]

    def of_kind(self, *kinds: str) -> list[Event]:
        return [event for event in self.events if event.kind in kinds]

    def last(self, *kinds: str) -> Event | None:
        return next((event for event in reversed(self.events) if event.kind in kinds), None)

    def has_frozen(self, version: str) -> bool:
        return folded(version) in (folded(event.data["version"]) for event in self.of_kind(FREEZE))

    def had_results_before(self, number: int, *, of_checks_too: bool) -> bool:
        before = [event for event in self.of_kind(RUN, SAVE, ENTRY, THREAD) if event.number < number]
        has_figures = any(event.data.get("winners") is not None for event in before)
        return has_figures or (of_checks_too and any(map(_decides_a_check, before)))


def _decides_a_check(event: Event) -> bool:
    return event.kind == ENTRY or bool(event.data["counts"]["pass"] or event.data["counts"]["fail"])


def history_of(tx: Transaction, project: Project) -> History:
    """A study is known by its task or else by its plan's place, and a frozen one first: no rewording sheds a freeze."""
    known, place = (
        [event for event in reversed(tx.events) if "task" in event.data],
        place_of(tx.ledger, project.path),
    )
    by_task = [event.study for event in known if event.data["task"] == project.task]
    by_place = [event.study for event in known if place and event.data["place"] == place]
    frozen, likely = {event.study for event in known if event.kind == FREEZE}, [*by_task, *by_place, project.task]
    study = next((study for study in likely if study in frozen), likely[0])
    return History(study, [event for event in tx.events if event.study == study])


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


def place_in(event: Event) -> str | None:
    return event.data.get("place") or event.data.get("archive")
