"""The study that a command means, where it names none: the ledger knows where its plan lies."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from scorecard.base.errors import ScorecardError, coded
from scorecard.base.wording import printable, quoted, series, suggestion
from scorecard.governance.checklist.snapshots import kept_project
from scorecard.governance.ledger.chain import Event
from scorecard.governance.ledger.discovery import from_here
from scorecard.governance.ledger.governed_study import Project, project_at
from scorecard.governance.ledger.history import FREEZE, history_of, path_at, place_in, place_of
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.governance.review.threads import opening_of
from scorecard.plan.models.fields import folded


def studies_in(tx: Transaction) -> list[str]:
    return list(dict.fromkeys(event.study for event in tx.events))


def find_project(ledger: Ledger, named: str | None, thread: str | None = None) -> Project:
    """`named` is a plan's path or a study's task."""
    if named and os.path.isfile(named):  # noqa: PTH113 (Path's raises on a name that is too long)
        return project_at(Path(named))
    with ledger.reading() as tx:
        events = _events_of_study(tx, named, thread)
    # Outside the transaction, which would keep every writer waiting while the trials are read.
    if project := _on_disk(ledger, events):
        return project
    kept = [event for event in events if "trial_files" in event.data] or [
        each for each in events if "plan" in each.data
    ]
    if not kept:
        raise coded(
            "plan_not_found", "--study", f"the plan of {quoted(events[0].study)} is not at hand. Name its file."
        )
    with ledger.reading() as tx:
        return replace(kept_project(tx, kept[-1]), is_a_kept_copy=True)


def find_study(ledger: Ledger, named: str | None) -> str:
    """Its name in the ledger, without reading a trial. A plan that is broken or gone is known by its place."""
    project, place = None, place_of(ledger, Path(named)) if named else None
    with suppress(ScorecardError):
        project = project_at(Path(named), read_trials=False) if named else None
    with ledger.reading() as tx:
        if project:
            return history_of(tx, project).study
        there = [event for event in tx.events if place and place_in(event) == place]
        return (there or _events_of_study(tx, named, None))[-1].study


def _events_of_study(tx: Transaction, named: str | None, thread: str | None) -> list[Event]:
    studies = studies_in(tx)
    if named is not None:
        by_task = {folded(event.data.get("task", event.study)): event.study for event in tx.events}
        if (study := by_task.get(folded(named.strip()))) is None:
            hint = suggestion(named, studies, "studies in the ledger")
            raise coded("unknown_study", "--study", f"{quoted(named)} is no file, and no study's task. {hint}")
    elif not studies:
        fix = "Check --ledger, start with scorecard freeze PLAN, or name a plan with --study."
        raise coded("no_study", printable(str(tx.ledger.path)), f"there is no ledger here, or it is empty. {fix}")
    elif thread is not None:
        study = opening_of(tx.events, thread, "the ledger").study
    elif len(studies) > 1:
        held = series([quoted(name) for name in studies])
        raise coded("several_studies", "--study", f"the ledger holds {held}. Name one by its plan's file or its task.")
    else:
        study = studies[0]
    return [event for event in tx.events if event.study == study]


def _on_disk(ledger: Ledger, events: Sequence[Event]) -> Project | None:
    """Where it was frozen, or else where it was last used: no draft and no older copy must pass for the study."""
    frozen = [event for event in events if event.kind == FREEZE][-1:]
    latest = [event for event in events if place_in(event)][-1:]
    paths = (path_at(ledger, place) for event in (*frozen, *latest) if (place := place_in(event)))
    if (path := next(filter(os.path.isfile, paths), None)) is None:
        return None
    project = project_at(from_here(path))
    with ledger.reading() as tx:
        return project if history_of(tx, project).study == events[0].study else None
