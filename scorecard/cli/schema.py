"""`scorecard schema`."""

from enum import StrEnum
from typing import Annotated

import typer

from scorecard.cli.running import emit


class Kind(StrEnum):
    PLAN = "plan"
    FIXTURE = "fixture"


def schema(kind: Annotated[Kind, typer.Argument(metavar="plan|fixture", help="The format.")]) -> None:
    """Print a format's JSON Schema, for editors."""
    from scorecard.exports.schemas import json_schema

    emit(json_schema(kind.value))
