"""Which ledger a command uses, and a study opened with what that ledger says of it."""

import os
import sys
from os.path import realpath
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.study.wording import printable

if TYPE_CHECKING:
    from scorecard.governance.chain import Event
    from scorecard.governance.ledger import Ledger
    from scorecard.study.study import Study

_VARIABLE = "SCORECARD_LEDGER"
_DEFAULT = ".scorecard/ledger.db"

LedgerOption = Annotated[
    Path | None,
    typer.Option("--ledger", metavar="PATH", help="The ledger's file.", show_default=f"${_VARIABLE}, or {_DEFAULT}"),
]
StudyOption = Annotated[
    str | None,
    typer.Option("--study", metavar="PLAN", help="A plan's file, or its task.", show_default="the ledger's only one"),
]
PlanPath = Annotated[Path, typer.Argument(metavar="PLAN", help="A plan, with or without trials, or a fixture.")]


def _path(typed: Path | None) -> Path:
    return Path(os.path.expanduser(typed or os.environ.get(_VARIABLE) or _DEFAULT))  # noqa: PTH111 (Path's can raise)


def ledger_at(typed: Path | None, *, must_exist: bool = False, plan: Path | None = None) -> "Ledger":
    from scorecard.governance.ledger import Ledger

    ledger = Ledger(_path(typed))
    if plan:
        _point_to_its_own(plan, typed)
    if must_exist:
        ledger.check_exists()
    return ledger


def load_with_ledger(study: Path, typed: Path | None) -> "Study":
    """Only a ledger that was named on the command line has to exist."""
    from scorecard.sources.load import open_path

    opened = open_path(study)
    if (path := ledger_to_read(study, typed)) is None:
        return opened.study
    from scorecard.governance.standing import with_checklist

    return with_checklist(opened, ledger_at(path, must_exist=True))


def ledger_to_read(study: Path, typed: Path | None) -> Path | None:
    _point_to_its_own(study, typed)
    if typed or os.path.lexists(_path(typed)):
        return _path(typed)
    if os.environ.get(_VARIABLE):
        print(
            printable(f"scorecard: {_VARIABLE} names {_path(None)}, which is not there. No ledger is read."),
            file=sys.stderr,
        )
    return None


def _point_to_its_own(plan: Path, typed: Path | None) -> None:
    """The default is in the working directory, so a plan that is named from elsewhere would seem never frozen."""
    own = plan.parent / _DEFAULT
    if not (typed or os.environ.get(_VARIABLE)) and os.path.lexists(own) and realpath(own) != realpath(_DEFAULT):
        print(
            printable(f"scorecard: the plan's folder has a ledger, which is not used. For it, add --ledger {own}"),
            file=sys.stderr,
        )


def say_recorded(event: "Event") -> None:
    print(f"Recorded as event {event.number}. The ledger's head is {event.digest}.", file=sys.stderr)
