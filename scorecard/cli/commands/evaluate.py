"""`scorecard evaluate`."""

from datetime import date
from typing import Annotated

import typer

from scorecard.base.dates import parse_date
from scorecard.base.errors import refusal
from scorecard.cli.builds import TrialsOption, exit_unless_passed, load_for, print_opening
from scorecard.cli.governance.options import LedgerOption
from scorecard.cli.printing import Format, FormatOption, FullOption, StudyPath, print_brief
from scorecard.cli.running import emit


def evaluate(
    study: StudyPath,
    output: FormatOption = Format.TABLE,
    full: FullOption = False,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="A what-if: judge the evidence on this date.")
    ] = None,
    require: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID",
            help="Exit 1 unless this candidate is eligible, no open question touches it or the incumbent, and the "
            "ledger, if it knows the study, has this plan frozen and its study-wide checks passed. May be repeated.",
        ),
    ] = None,
    trials: TrialsOption = None,
    ledger: LedgerOption = None,
) -> None:
    """Apply the gates, score the eligible, and say who wins."""
    day = _day(as_of)
    from scorecard.selection.outcome import select

    outcome, build = select(load_for(require or (), study, ledger, trials), day), []
    if require:
        from scorecard.confidence.required.report import refusals
        from scorecard.confidence.required.standing import required

        build = [required(outcome, name, None) for name in dict.fromkeys(require)]
        if output is Format.MARKDOWN and refusals(build):
            print_opening(build, output, with_gates=False)
    if output is Format.JSON:
        from scorecard.selection.records.result import as_json

        emit(as_json(outcome))
    else:
        from scorecard.exports.contents import result_of

        print_brief(result_of(outcome, in_full=full), output)
    if build:
        exit_unless_passed(build)


def _day(text: str | None) -> date | None:
    try:
        return None if text is None else parse_date(text)
    except ValueError as error:
        raise refusal("--as-of", str(error)) from None
