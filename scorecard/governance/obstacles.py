"""Why something cannot be done, and what would put that right."""

from collections.abc import Iterable
from typing import NamedTuple

from scorecard.governance.steps import Step


class Obstacle(NamedTuple):
    """A reason for a refusal, or something that is left to do."""

    code: str
    reason: str
    step: Step
    thread: str | None = None
    check: str | None = None


class RefusedError(Exception):
    """A gate said no. The input was fine, and nothing is recorded."""

    def __init__(self, *obstacles: Obstacle) -> None:
        super().__init__(*obstacles)
        self.obstacles = obstacles


def refuse_if_any(obstacles: Iterable[Obstacle]) -> None:
    if found := list(obstacles):
        raise RefusedError(*found)
