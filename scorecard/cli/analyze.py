"""`scorecard analyze`."""

from scorecard.cli.governance.options import LedgerOption, load_with_ledger
from scorecard.cli.printing import Format, FormatOption, FullOption, StudyPath, print_brief
from scorecard.cli.running import emit


def analyze(
    study: StudyPath, output: FormatOption = Format.TABLE, full: FullOption = False, ledger: LedgerOption = None
) -> None:
    """Say whether the lead is more than chance, and how far the weights must move to change the winner."""
    from scorecard.base import progress
    from scorecard.base.records import json_text
    from scorecard.confidence.records import analysis
    from scorecard.confidence.study_analysis import analysis_of
    from scorecard.exports.contents import analysis_report
    from scorecard.selection.outcome import select

    with progress.on_stderr() as tell:
        found = analysis_of(select(load_with_ledger(study, ledger)), tell)
    if output is Format.JSON:
        emit(json_text(analysis.as_record(found)))
    else:
        print_brief(analysis_report(found, in_full=full), output)
