"""Steps that take a person, or a confirmation."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from scorecard.base.errors import refusal
from scorecard.cli.running import GATE_SAID_NO

VOID_DECISION = "--void-decision"

# Not for typing: it is there for the variable by which an agent declares itself in a review.
DeclaredAgent = Annotated[bool, typer.Option("--agent", envvar="SCORECARD_AGENT", hidden=True)]
VoidOption = Annotated[bool, typer.Option(VOID_DECISION, help="Go ahead even if this voids a decision that stands.")]


def check_is_a_person(agent: bool, does: str) -> None:
    if agent:
        raise refusal("SCORECARD_AGENT", f"only a person {does}. Hand this step over.")


@contextmanager
def asking_before_voiding(otherwise: str = "") -> Iterator[None]:
    from scorecard.governance.release.decision.guard import WouldVoidError

    try:
        yield
    except WouldVoidError as error:
        fix = f"Nothing was recorded. {otherwise}To go ahead, add {VOID_DECISION}."
        print(f"scorecard: {error.obstacles[0].reason} {fix}", file=sys.stderr)
        raise typer.Exit(GATE_SAID_NO) from None
