"""The parts of a document."""

from typing import Literal, NamedTuple

from scorecard.document.grid import Grid

Tone = Literal["answer", "caution", "stop"]


class Finding(NamedTuple):
    headline: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}".strip()


class Asked(NamedTuple):
    finding: Finding
    questions: list[str]  # each with the line that answers it


class Heading(NamedTuple):
    title: str
    about: str
    in_one_line: str
    asked: Asked | None = None


class Report(NamedTuple):
    heading: Heading
    finding: Finding
    grids: list[Grid]
    caveats: list[str]
