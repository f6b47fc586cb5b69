"""`scorecard next`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from scorecard.cli.running import emit


class ListFormat(StrEnum):
    CSV = "csv"
    JSON = "json"


def next_(
    plan: Annotated[Path, typer.Argument(metavar="PLAN", help="A plan with coverage: rounds, with or without trials.")],
    output: Annotated[
        ListFormat, typer.Option("--format", case_sensitive=False, help="How to print them.")
    ] = ListFormat.CSV,
) -> None:
    """List the trials to run now, without those of candidates that are beaten already."""
    from scorecard.base.records import json_text
    from scorecard.loading import locate
    from scorecard.planning.next_trials import as_record, next_of, notes_on
    from scorecard.readers.tables.spreadsheet_guard import guarded

    found = next_of(*locate(plan))
    if output is ListFormat.JSON:
        emit(json_text(as_record(found)))
    else:
        emit(found.rounds.due.astype("str").map(guarded).to_csv(index=False, lineterminator="\n"))
    print(*notes_on(found), sep="\n", file=sys.stderr)
