"""`scorecard compare`."""

from typing import Annotated

import typer

from scorecard.cli.builds import TrialsOption
from scorecard.cli.governance.options import LedgerOption, load_with_ledger
from scorecard.cli.printing import Format, FormatOption, StudyPath, print_report
from scorecard.cli.running import emit


def compare(
    study: StudyPath,
    first: Annotated[str, typer.Argument(metavar="A", help="The candidate that wins or loses, such as a challenger.")],
    second: Annotated[str, typer.Argument(metavar="B", help="The one to compare it with, such as the incumbent.")],
    output: FormatOption = Format.TABLE,
    trials: TrialsOption = None,
    ledger: LedgerOption = None,
) -> None:
    """Set two candidates side by side, and list the cases that A wins and loses."""
    from scorecard.base.records import json_text
    from scorecard.confidence.records.comparison import as_record
    from scorecard.confidence.report.comparison import of_pair, report_of
    from scorecard.selection.outcome import select

    comparison = of_pair(select(load_with_ledger(study, ledger, trials)), ("A", first), ("B", second))
    if output is Format.JSON:
        emit(json_text(as_record(comparison)))
    else:
        print_report(report_of(comparison), output)
