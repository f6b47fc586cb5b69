"""Finding a study from its ledger alone: where its plan lies, or else the copy that the ledger keeps."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from scorecard.base.errors import ScorecardError, coded
from scorecard.base.wording import printable, quoted, series, suggestion
from scorecard.governance.arguments import Argument
from scorecard.governance.ledger.discovery import from_here
from scorecard.governance.ledger.events import Events, FreezeEvent, SnapshotEvent, StudyEvent, ThreadEvent
from scorecard.governance.ledger.governed_study import GovernedStudy, governed_at
from scorecard.governance.ledger.history import History, history_of, path_at, place_of
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.loading import load_study_or_plan, locate_among
from scorecard.plan.models.fields import folded
from scorecard.study.study_zip import laid_out


def find_governed(ledger: Ledger, named: str | None, thread: str | None = None) -> GovernedStudy:
    """`named` is a plan's path or a study's task."""
    if named and os.path.isfile(named):  # noqa: PTH113 (Path's raises on a name that is too long)
        return governed_at(Path(named), ledger)
    with ledger.reading() as tx:
        history = History(_study_meant(tx, named, thread), tx.events)
    # Outside the transaction, which would keep every writer waiting while the trials are read.
    if governed := _on_disk(ledger, history):
        return governed
    if (kept := history.last(SnapshotEvent) or history.last(FreezeEvent)) is None:
        cause = f"the plan of {quoted(history.study)} is not at hand."
        raise coded("plan_not_found", Argument.STUDY, f"{cause} Name its file.")
    with ledger.reading() as tx:
        return replace(kept_study(tx, kept), is_a_kept_copy=True)


def find_study(ledger: Ledger, named: str | None) -> str:
    """Its name in the ledger, without reading a trial. A plan that is broken or gone is known by its place."""
    governed, place = None, place_of(ledger, Path(named)) if named else None
    with suppress(ScorecardError):
        governed = governed_at(Path(named), ledger, read_trials=False) if named else None
    with ledger.reading() as tx:
        if governed:
            return history_of(tx, governed).study
        there = [event for event in tx.events.of_kind(StudyEvent) if place and event.location == place]
        return there[-1].study if there else _study_meant(tx, named, None)


def _study_meant(tx: Transaction, named: str | None, thread: str | None) -> str:
    studies = list(dict.fromkeys(event.study for event in tx.events))
    if named is not None:
        by_task = {folded(each.task if isinstance(each, StudyEvent) else each.study): each.study for each in tx.events}
        if (study := by_task.get(folded(named.strip()))) is None:
            hint = suggestion(named, studies, "studies in the ledger")
            raise coded("unknown_study", Argument.STUDY, f"{quoted(named)} is no file, and no study's task. {hint}")
        return study
    if not studies:
        cause = f"there is no ledger at {printable(str(tx.ledger.path))}, or it is empty."
        fix = "Name a plan's file, check the ledger's path, or start with scorecard freeze PLAN."
        raise coded("no_study", Argument.STUDY, f"{cause} {fix}")
    if thread is not None:
        return opening_of(tx.events, thread, "the ledger").study
    if len(studies) > 1:
        cause = f"the ledger holds {series([quoted(name) for name in studies])}."
        raise coded("several_studies", Argument.STUDY, f"{cause} Name one by its plan's file or its task.")
    return studies[0]


def opening_of(events: Events, typed: str, within: str) -> ThreadEvent:
    """The event that opened a thread, whose id may be typed as R1, r01 or #1."""
    openings = {event.thread: event for event in events.of_kind(ThreadEvent)}
    if opening := openings.get(re.sub(r"^#?R?0*", "R", typed.strip().upper())):
        return opening
    known = f"Its latest are {series(list(openings)[-6:])}." if openings else "It has none yet."
    raise coded("unknown_thread", "thread", f"{within} has no thread {quoted(typed)}. {known}")


def _on_disk(ledger: Ledger, history: History) -> GovernedStudy | None:
    """Where it was frozen, or else where it was last used: no draft and no older copy must pass for the study."""
    frozen = history.of_kind(FreezeEvent)[-1:]
    latest = [event for event in history.of_kind(StudyEvent) if event.location][-1:]
    paths = (path_at(ledger, event.location) for event in (*frozen, *latest) if event.location)
    if (path := next(filter(os.path.isfile, paths), None)) is None:
        return None
    governed = governed_at(from_here(path), ledger)
    with ledger.reading() as tx:
        return governed if history_of(tx, governed).study == history.study else None


def kept_files(tx: Transaction, event: SnapshotEvent | FreezeEvent) -> tuple[str, bytes, dict[str, bytes]]:
    """The plan's name and bytes, and the trial files by their paths from it."""
    files = event.trial_files if isinstance(event, SnapshotEvent) else {}
    return event.plan.name, tx.file(event.plan.sha256), {name: tx.file(digest) for name, digest in files.items()}


def kept_study(tx: Transaction, event: SnapshotEvent | FreezeEvent) -> GovernedStudy:
    members = laid_out(*kept_files(tx, event))
    file, beside = locate_among(members, next(iter(members)))
    return GovernedStudy(
        load_study_or_plan(file, beside), file, beside, tx.ledger, had_trials=bool(event.trials_present)
    )
