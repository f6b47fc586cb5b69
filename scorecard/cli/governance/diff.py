"""`scorecard diff`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.base.wording import printable
from scorecard.cli.governance.calls import print_json
from scorecard.cli.governance.options import LedgerOption, ledger_at, ledger_path
from scorecard.cli.printing import Format, FormatOption, print_report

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

    plan = next((Path(each) for each in (second, first) if not _RUN.fullmatch(each)), None)
    found = Diff(_snapshot(first, ledger, plan), _snapshot(second, ledger, plan))
    if output is Format.JSON:
        print_json(as_record(found))
    else:
        print_report(report_of(found), output)


def _snapshot(named: str, typed: Path | None, plan: Path | None) -> "Snapshot":
    from scorecard.governance.checklist import snapshots
    from scorecard.governance.ledger.context import reading
    from scorecard.governance.ledger.governed_study import governed_at

    if _RUN.fullmatch(named):
        with ledger_at(typed, must_exist=True, plan=plan).reading() as tx:
            return snapshots.reopen(tx, snapshots.recorded(tx, named))
    ledger = ledger_at(ledger_path(typed, Path(named)), must_exist=bool(typed))
    with reading(governed_at(Path(named), ledger)) as context:
        return snapshots.snapshot_of(context, printable(named))
