"""What the commands that read a study share: its argument, and the formats that they print."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.cli.running import emit

if TYPE_CHECKING:
    from scorecard.document.blocks import Document


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    MARKDOWN = "markdown"


StudyPath = Annotated[Path, typer.Argument(metavar="STUDY", help="A fixture, a plan, or a zipped study.")]
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print it.")]
FullOption = Annotated[bool, typer.Option("--full", help="Print the appendix after the brief. JSON has it all.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace the output file, whatever it holds.")]


def print_sentence(said: str, output: Format) -> None:
    from scorecard.document.markdown import literal

    emit((literal(said) if output is Format.MARKDOWN else said) + "\n")


def print_report(report: "Document", output: Format) -> None:
    if output is Format.MARKDOWN:
        from scorecard.document.markdown import as_markdown

        emit(as_markdown(report))
        return
    from rich.console import Console

    from scorecard.document import terminal

    if sys.stdout.isatty():
        console = Console()
        console.print(terminal.renderable(report, console.width), crop=False)
    else:
        emit(terminal.as_plain_text(report))


def print_brief(brief: "Document", output: Format) -> None:
    print_report(brief, output)
    if output is Format.TABLE and not brief.appendix:
        emit("Add --full for the appendix.\n")
