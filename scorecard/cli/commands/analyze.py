"""`scorecard analyze`."""

from typing import Annotated

import typer

from scorecard.cli.builds import TrialsOption, exit_unless_passed, load_for, print_opening
from scorecard.cli.governance.options import LedgerOption
from scorecard.cli.printing import Format, FormatOption, FullOption, StudyPath, print_brief
from scorecard.cli.running import emit


def analyze(
    study: StudyPath,
    output: FormatOption = Format.TABLE,
    full: FullOption = False,
    require: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID",
            help="Exit 1 where evaluate --require would, unless this candidate misses gates only by as much as chance "
            "explains. May be repeated.",
        ),
    ] = None,
    trials: TrialsOption = None,
    ledger: LedgerOption = None,
) -> None:
    """Say whether the lead is more than chance, and how far the weights must move to change the winner."""
    from scorecard.base import progress
    from scorecard.base.records import json_text
    from scorecard.confidence.records import analysis
    from scorecard.confidence.required import report
    from scorecard.confidence.required.standing import required
    from scorecard.confidence.study_analysis import analysis_of
    from scorecard.exports.contents import analysis_report
    from scorecard.selection.outcome import select

    with progress.on_stderr() as tell:
        found = analysis_of(select(load_for(require or (), study, ledger, trials)), tell)
    build = [required(found.outcome, name, found.uncertainty) for name in dict.fromkeys(require or ())]
    if output is Format.JSON:
        emit(json_text(analysis.as_record(found, list(map(report.as_record, build)))))
    else:
        brief = analysis_report(found, in_full=full)
        if build:
            print_opening(build, output, with_gates=True)
        print_brief(brief, output)
    if build:
        exit_unless_passed(build)
