"""`scorecard compare`."""

from contextlib import suppress
from typing import Annotated

import typer

from scorecard.cli.printing import Format, FormatOption, StudyPath, check_candidates, print_report
from scorecard.cli.running import emit
from scorecard.study.errors import ScorecardError, refusal
from scorecard.study.wording import quoted


def compare(
    study: StudyPath,
    first: Annotated[str, typer.Argument(metavar="A", help="The candidate that wins or loses, such as a challenger.")],
    second: Annotated[str, typer.Argument(metavar="B", help="The one to compare it with, such as the incumbent.")],
    output: FormatOption = Format.TABLE,
) -> None:
    """Set two candidates side by side, and list the cases that A wins and loses."""
    from scorecard.analysis.uncertainty import uncertainty_of
    from scorecard.reports import progress
    from scorecard.reports.comparison import Comparison, as_record, report_of
    from scorecard.reports.record import json_text
    from scorecard.selection.cases import case_figures
    from scorecard.selection.outcome import select
    from scorecard.sources.load import load_path

    loaded = load_path(study)
    check_candidates([("A", first), ("B", second)], list(loaded.facts))
    if first == second:
        raise refusal("B", f"A is {quoted(first)} too. Name two different candidates.")
    outcome, found = select(loaded), None
    with progress.on_stderr() as tell, suppress(ScorecardError):  # too large to resample, which a caveat says
        found = uncertainty_of(outcome, tell)
    comparison = Comparison(outcome, case_figures(loaded, loaded.rules.success), first, second, found)
    if output is Format.JSON:
        emit(json_text(as_record(comparison)))
    else:
        print_report(report_of(comparison), output)
