"""A table of plain text, which the terminal, Markdown, notebooks and pages each draw their way."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from scorecard.base.wording import printable, series

SYMBOLS = {"pass": "✓", "fail": "✕", "unverified": "?"}
_MOST_IN_FULL = 500


@dataclass(frozen=True)
class Cell:
    """One cell of a table."""

    text: str
    note: str = ""  # smaller, under the text
    tone: str = ""  # a gate's status, or `winner`, `ahead`, `behind` or `digest`
    tip: str = ""
    candidate: bool = False  # the text is a candidate's id
    in_full: str = ""  # what a shortened text unfolds to, where it can

    @property
    def in_lines(self) -> str:
        return f"{self.text}\n{self.note}".strip()

    @property
    def in_one_line(self) -> str:
        return f"{self.text} ({self.note})" if self.note else self.text


@dataclass(frozen=True)
class Grid:
    """A table of text for people to read. A table of trials is a `readers.table.Table`."""

    title: str
    header: list[Cell]
    rows: list[list[Cell]]
    prose: set[int] = field(default_factory=set)  # columns of words, where the others hold figures
    about: str = ""  # small print, for the media that have it

    def noted(self, about: str) -> "Grid":
        return replace(self, about=about)

    def with_columns(self, columns: Sequence[int]) -> "Grid":
        header, *rows = ([cells[at] for at in columns] for cells in (self.header, *self.rows))
        return replace(
            self, header=header, rows=rows, prose={new for new, at in enumerate(columns) if at in self.prose}
        )


def named(candidate: str, note: str = "") -> Cell:
    return Cell(candidate, note=note, candidate=True)


def listed(names: Sequence[str], most: int) -> Cell:
    return Cell(series(names, most) or "none", in_full=series(names, _MOST_IN_FULL) if len(names) > most else "")


def in_one_line(text: str) -> Cell:
    return Cell(printable(" ".join(text.split())))


def of_words(title: str, header: Sequence[str], rows: list[list[Cell]]) -> Grid:
    return Grid(title, [*map(Cell, header)], rows, prose=set(range(len(header))))
