"""`scorecard schema`."""

from enum import StrEnum
from typing import Annotated

import typer

from scorecard.cli.running import emit


class SchemaName(StrEnum):
    PLAN = "plan"
    FIXTURE = "fixture"
    RESULT = "result"
    ANALYSIS = "analysis"
    COMPARISON = "comparison"
    SIZE = "size"
    NEXT = "next"
    FREEZE = "freeze"
    CHECK = "check"
    ATTEST = "attest"
    DIFF = "diff"
    REVIEW = "review"
    EVIDENCE = "evidence"
    RELEASE = "release"
    LEDGER = "ledger"


def schema(
    kind: Annotated[
        SchemaName, typer.Argument(metavar="KIND", help=f"An input format, or a JSON result: {', '.join(SchemaName)}.")
    ],
) -> None:
    """Print a JSON Schema, for editors and scripts."""
    from scorecard.exports.schemas import json_schema

    emit(json_schema(kind.value))
