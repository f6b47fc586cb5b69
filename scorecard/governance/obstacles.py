"""A step that a gate refuses. The input was fine, and nothing is recorded."""

from collections.abc import Iterable

from scorecard.governance.review.gate import Command, Obstacle

DECIDE: Command = (
    *("release", "decide", "<candidate>", "--owner", "<name>", "--model-version", "<version>"),
    *("--rationale", "<why>", "--valid-until", "<date>", "--trigger", "<event>"),
)
MAKE_MANIFEST: Command = ("release", "manifest", "--key", "<key>", "-o", "<bundle>")
OBSERVE: Command = ("release", "canary", "<observations>")
MOVE_ON: Command = ("release", "promote")
ROLL_BACK: Command = ("release", "rollback", "--reason", "<why>")
SIGN_IN: Command = ("ui", "--sign-in", "<file>")
STATUS: Command = ("release", "status")


class RefusedError(Exception):
    def __init__(self, *obstacles: Obstacle) -> None:
        super().__init__(*obstacles)
        self.obstacles = obstacles


def refuse_if_any(obstacles: Iterable[Obstacle]) -> None:
    if found := list(obstacles):
        raise RefusedError(*found)
