"""`scorecard evaluate`."""

import sys
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.cli.running import GATE_SAID_NO, emit
from scorecard.study.dates import parse_date
from scorecard.study.errors import refusal
from scorecard.study.wording import quoted, suggestion

if TYPE_CHECKING:
    from scorecard.selection.outcome import Outcome


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    MARKDOWN = "markdown"


def evaluate(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="A fixture, a plan, or a zipped study.")],
    output: Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print it.")] = Format.TABLE,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="A what-if: judge the evidence on this date.")
    ] = None,
    require: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Exit 1 unless this candidate is eligible. May be repeated.")
    ] = None,
) -> None:
    """Apply the gates, score the eligible, and say who wins."""
    day = _day(as_of)
    from scorecard.selection.outcome import select
    from scorecard.sources.load import load_path

    outcome = select(load_path(study), day)
    for candidate in require or []:
        if candidate not in outcome.gates:
            hint = suggestion(candidate, outcome.candidates, "candidates")
            raise refusal("--require", f"there is no candidate {quoted(candidate)}. {hint}")
    _print(outcome, output)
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


def _print(outcome: "Outcome", output: Format) -> None:
    if output is Format.JSON:
        from scorecard.reports.record import as_json

        emit(as_json(outcome))
    elif output is Format.MARKDOWN:
        from scorecard.reports.markdown import as_markdown

        emit(as_markdown(outcome))
    else:
        from rich.console import Console

        from scorecard.reports import terminal

        if sys.stdout.isatty():
            console = Console()
            console.print(terminal.renderable(outcome, console.width))
        else:
            emit(terminal.as_plain_text(outcome))
