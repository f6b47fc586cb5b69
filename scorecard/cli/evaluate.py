"""`scorecard evaluate`."""

import sys
from datetime import date
from typing import Annotated

import typer

from scorecard.cli.ledger_options import LedgerOption, load_with_ledger
from scorecard.cli.printing import Format, FormatOption, StudyPath, print_report
from scorecard.cli.running import GATE_SAID_NO, emit
from scorecard.study.dates import parse_date
from scorecard.study.errors import check_candidates, refusal


def evaluate(
    study: StudyPath,
    output: FormatOption = Format.TABLE,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="A what-if: judge the evidence on this date.")
    ] = None,
    require: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Exit 1 unless this candidate is eligible. May be repeated.")
    ] = None,
    ledger: LedgerOption = None,
) -> None:
    """Apply the gates, score the eligible, and say who wins."""
    day = _day(as_of)
    from scorecard.reports.report import report_of
    from scorecard.selection.outcome import select

    outcome = select(load_with_ledger(study, ledger), day)
    check_candidates((("--require", name) for name in require or []), outcome.candidates)
    if output is Format.JSON:
        from scorecard.reports.record import as_json

        emit(as_json(outcome))
    else:
        print_report(report_of(outcome), output)
    if refused := [candidate for candidate in require or [] if outcome.failures(candidate)]:
        for candidate in refused:
            reasons = " ".join(gate.reason for gate in outcome.failures(candidate))
            print(f"scorecard: {candidate} is not eligible. {reasons}", file=sys.stderr)
        raise typer.Exit(GATE_SAID_NO)


def _day(text: str | None) -> date | None:
    try:
        return None if text is None else parse_date(text)
    except ValueError as error:
        raise refusal("--as-of", str(error)) from None
