"""`scorecard schema`."""

from enum import StrEnum
from typing import Annotated

import typer

from scorecard.cli.running import emit


class Kind(StrEnum):
    PLAN = "plan"
    FIXTURE = "fixture"
    RESULT = "result"
    ANALYSIS = "analysis"
    COMPARISON = "comparison"


def schema(
    kind: Annotated[Kind, typer.Argument(metavar="|".join(Kind), help="An input format, or a JSON result.")],
) -> None:
    """Print a JSON Schema, for editors and scripts."""
    from scorecard.exports.schemas import json_schema

    emit(json_schema(kind.value))
