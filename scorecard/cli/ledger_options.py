"""Which ledger a command uses, and a study opened with what that ledger says of it."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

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
PlanPath = Annotated[Path, typer.Argument(metavar="PLAN", help="A plan, with or without trials, or a fixture.")]


def _path(typed: Path | None) -> Path:
    return Path(os.path.expanduser(typed or os.environ.get(_VARIABLE) or _DEFAULT))  # noqa: PTH111 (Path's can raise)


def ledger_at(typed: Path | None, *, must_exist: bool = False) -> "Ledger":
    from scorecard.governance.ledger import Ledger

    ledger = Ledger(_path(typed))
    if must_exist:
        ledger.check_exists()
    return ledger


def load_with_ledger(study: Path, typed: Path | None) -> "Study":
    """Only a ledger that was named on the command line has to exist."""
    from scorecard.sources.load import open_path

    opened = open_path(study)
    if (path := ledger_to_read(typed)) is None:
        return opened.study
    from scorecard.governance.standing import with_checklist

    return with_checklist(opened, ledger_at(path, must_exist=True))


def ledger_to_read(typed: Path | None) -> Path | None:
    return _path(typed) if typed or os.path.lexists(_path(typed)) else None


def say_recorded(event: "Event") -> None:
    print(f"Recorded as event {event.number}. The ledger's head is {event.digest}.", file=sys.stderr)
