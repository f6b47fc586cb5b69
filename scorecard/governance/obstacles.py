"""Why something cannot be done, and what would put that right."""

from collections.abc import Iterable
from enum import StrEnum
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


class Argument(StrEnum):
    """The place of bad input that an argument puts right. The command line shows it as that argument's flag."""

    BY = "by"
    CANNOT_PIN = "cannot pin"
    HEAD = "head"
    KEY = "key"
    LEDGER = "ledger"
    MANIFEST = "manifest"
    REASON = "reason"
    ROUTING = "routing"
    STUDY = "study"
