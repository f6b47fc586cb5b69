"""`scorecard diff`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.base.wording import printable
from scorecard.cli.governance.options import LedgerOption, ledger_at, ledger_path
from scorecard.cli.printing import Format, FormatOption, print_report
from scorecard.cli.running import emit

if TYPE_CHECKING:
    from scorecard.governance.checklist.snapshots import Snapshot

_RUN = re.compile(r"[0-9]{1,15}|last|previous")
_EITHER = "A study's file, the number of a recorded run, or last or previous."


def diff(
    first: Annotated[str, typer.Argument(metavar="A", help=f"The earlier. {_EITHER}")],
    second: Annotated[str, typer.Argument(metavar="B", help="The later, likewise.")],
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Say what changed between two studies or recorded runs, and what moved the winner."""
    from scorecard.governance.diff.comparison import Diff
    from scorecard.governance.diff.report import as_record, report_of
    from scorecard.selection.report.record import json_text

    plan = next((Path(each) for each in (second, first) if not _RUN.fullmatch(each)), None)
    found = Diff(_snapshot(first, ledger, plan), _snapshot(second, ledger, plan))
    if output is Format.JSON:
        emit(json_text(as_record(found)))
    else:
        print_report(report_of(found), output)


def _snapshot(named: str, typed: Path | None, plan: Path | None) -> "Snapshot":
    from scorecard.governance.checklist import snapshots
    from scorecard.governance.ledger.governed_study import project_at

    if _RUN.fullmatch(named):
        with ledger_at(typed, must_exist=True, plan=plan).reading() as book:
            return snapshots.reopen(book, snapshots.recorded(book, named))
    project = project_at(Path(named))
    return snapshots.as_it_stands(
        printable(named), ledger_at(ledger_path(typed, Path(named)), must_exist=bool(typed)), project
    )
