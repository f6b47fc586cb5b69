"""`scorecard evaluate`."""

import sys
from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.base.dates import parse_date
from scorecard.base.errors import check_candidates, refusal
from scorecard.cli.governance.options import LedgerOption, ledger_at, load_with_ledger
from scorecard.cli.printing import Format, FormatOption, FullOption, StudyPath, print_brief
from scorecard.cli.running import GATE_SAID_NO, emit

if TYPE_CHECKING:
    from scorecard.plan.checklist import Checklist
    from scorecard.selection.outcome import Outcome

_NO_LEDGER = (
    "no ledger with a record of this study was read, so --require judges neither the freeze nor the study-wide checks. "
    "Name the ledger with --ledger."
)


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
    ledger: LedgerOption = None,
) -> None:
    """Apply the gates, score the eligible, and say who wins."""
    day = _day(as_of)
    from scorecard.selection.outcome import select

    if require:
        ledger_at(ledger, plan=study)  # refuses if another ledger is known to have the study
    outcome = select(load_with_ledger(study, ledger), day)
    check_candidates((("--require", name) for name in require or []), outcome.candidates)
    if output is Format.JSON:
        from scorecard.selection.records.result import as_json

        emit(as_json(outcome))
    else:
        from scorecard.exports.contents import result_of

        print_brief(result_of(outcome, in_full=full), output)
    if not require:
        return
    checklist = outcome.study.checklist
    refusals = [said for candidate in require if (said := _why_not(outcome, candidate))]
    refusals += _against_the_study(checklist) if checklist.is_on_record else ()
    for said in [*refusals, *([] if checklist.is_on_record else [_NO_LEDGER])]:
        print(f"scorecard: {said}", file=sys.stderr)
    if refusals:
        raise typer.Exit(GATE_SAID_NO)


def _why_not(outcome: "Outcome", candidate: str) -> str:
    if failures := outcome.failures(candidate):
        return f"{candidate} is not eligible. {' '.join(dict.fromkeys(result.reason for result in failures))}"
    questions = " ".join(each.message for each in outcome.questions_about(candidate, outcome.rules.incumbent))
    return questions and f"{candidate} cannot be confirmed while a question is open. {questions}"


def _against_the_study(checklist: "Checklist") -> Iterator[str]:
    from scorecard.selection.report import checklist as words
    from scorecard.selection.report import freezes

    if checklist.freeze and checklist.freeze.state != "frozen":
        yield str(freezes.finding(checklist.freeze))
    if not checklist.holds:
        yield words.what_is_open(checklist)


def _day(text: str | None) -> date | None:
    try:
        return None if text is None else parse_date(text)
    except ValueError as error:
        raise refusal("--as-of", str(error)) from None
