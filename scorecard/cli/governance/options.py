"""Which ledger a command uses, and a study opened with what that ledger says of it."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.base.errors import ScorecardError
from scorecard.base.wording import printable

if TYPE_CHECKING:
    from scorecard.governance.ledger.events import Event
    from scorecard.governance.ledger.governed_study import GovernedStudy
    from scorecard.governance.ledger.store import Ledger
    from scorecard.study.study import Study

_VARIABLE = "SCORECARD_LEDGER"

LedgerOption = Annotated[
    Path | None,
    typer.Option(
        "--ledger",
        metavar="PATH",
        help="The ledger's file.",
        show_default=f"${_VARIABLE}, or the nearest .scorecard/ledger.db",
    ),
]
StudyOption = Annotated[
    str | None,
    typer.Option("--study", metavar="PLAN", help="A plan's file, or its task.", show_default="the ledger's only one"),
]
PlanPath = Annotated[Path, typer.Argument(metavar="PLAN", help="A plan, with or without trials, or a fixture.")]


def ledger_path(typed: Path | None, plan: Path | None) -> Path:
    from scorecard.governance.ledger.discovery import find_ledger

    if named := typed or os.environ.get(_VARIABLE):
        return Path(os.path.expanduser(named))  # noqa: PTH111 (Path's can raise)
    return find_ledger(plan)


def ledger_at(typed: Path | None, *, must_exist: bool = False, plan: Path | None = None) -> "Ledger":
    from scorecard.governance.ledger.discovery import check_is_the_only_one
    from scorecard.governance.ledger.store import Ledger

    ledger = Ledger(ledger_path(typed, plan))
    if plan and not (typed or os.environ.get(_VARIABLE)):
        check_is_the_only_one(ledger.path, plan)
    if must_exist:
        ledger.check_exists()
    return ledger


def plan_named(study: str | None) -> Path | None:
    """`--study` may also name a task."""
    return Path(study) if study and os.path.lexists(study) else None


def governed_plan(plan: Path, typed: Path | None, *, read_trials: bool = True) -> "GovernedStudy":
    from scorecard.governance.ledger.governed_study import governed_at

    return governed_at(plan, ledger_at(typed, plan=plan), read_trials=read_trials)


def to_repeat(ledger: "Ledger", typed: Path | None) -> Path | None:
    """What a printed command must give as `--ledger`, if it would not find this one without a plan."""
    with suppress(ScorecardError):
        return typed or (None if ledger_path(None, None) == ledger.path else ledger.path)
    return ledger.path


def load_with_ledger(study: Path, typed: Path | None, build: Sequence[Path] | None = None) -> "Study":
    """Only a ledger that was named on the command line has to exist."""
    from scorecard.loading import load_path
    from scorecard.study.build import Build

    loaded = load_path(study, Build(tuple(build)) if build else None)
    if (path := ledger_to_read(study, typed)) is None:
        return loaded
    from scorecard.governance.checklist.state import with_checklist

    ledger = ledger_at(path, must_exist=True)
    return replace(with_checklist(loaded, ledger), ledger=ledger.path.absolute())


def ledger_to_read(study: Path, typed: Path | None) -> Path | None:
    if os.path.lexists(path := ledger_path(typed, study)) or typed:
        return path
    if os.environ.get(_VARIABLE):
        print(
            printable(f"scorecard: {_VARIABLE} names {path}, which is not there. No ledger is read."), file=sys.stderr
        )
    return None


def say_recorded(event: "Event", ledger: "Ledger") -> None:
    from scorecard.governance.ledger.discovery import remember
    from scorecard.governance.ledger.events import StudyEvent
    from scorecard.governance.ledger.history import path_at

    if isinstance(event, StudyEvent) and event.location:
        remember(ledger.path, path_at(ledger, event.location))
    if event.number == 1:
        print(f"Started a new ledger: {printable(str(ledger.path))}", file=sys.stderr)
    print(f"Recorded as event {event.number}. The ledger's head is {event.digest}.", file=sys.stderr)
