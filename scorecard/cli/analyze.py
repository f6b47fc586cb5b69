"""`scorecard analyze`."""

from scorecard.cli.ledger_options import LedgerOption, load_with_ledger
from scorecard.cli.printing import Format, FormatOption, StudyPath, print_report
from scorecard.cli.running import emit


def analyze(study: StudyPath, output: FormatOption = Format.TABLE, ledger: LedgerOption = None) -> None:
    """Say whether the lead is more than chance, and how far the weights must move to change the winner."""
    from scorecard.analysis.findings import findings_of
    from scorecard.reports import analysis_record, analysis_report, progress
    from scorecard.reports.record import json_text
    from scorecard.selection.outcome import select

    with progress.on_stderr() as tell:
        found = findings_of(select(load_with_ledger(study, ledger)), tell)
    if output is Format.JSON:
        emit(json_text(analysis_record.as_record(found)))
    else:
        print_report(analysis_report.report_of(found), output)
