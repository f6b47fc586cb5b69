"""One sheet of a workbook, written from the top down. Text is never taken for a formula."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from xlsxwriter.utility import xl_rowcol_to_cell

from scorecard.base.wording import printable
from scorecard.document.blocks import (
    Block,
    Bullets,
    Callout,
    Finding,
    Paragraph,
    Section,
)
from scorecard.document.grid import Grid
from scorecard.selection.charts.labels import text_width

_WRAPPED = {"text_wrap": True, "valign": "top"}
_LINE = {"bottom": 1, "bottom_color": "#D9D9E3", "valign": "top"}
_HEAD = _WRAPPED | {"bold": True, "bg_color": "#4F46B8", "font_color": "#FFFFFF"}
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 15},
    "subtitle": {"bold": True, "font_size": 12},
    "text": {},
    "note": {"font_color": "#55546B"},
    "head": _HEAD,
    "head right": _HEAD | {"align": "right"},
    "head indented": _HEAD | {"indent": 1},
    "label": _LINE | _WRAPPED | {"bold": True},
    "prose": _LINE | _WRAPPED,
    "answer": _LINE | {"bold": True, "indent": 1},
    "number": _LINE | _WRAPPED | {"align": "right"},
    "rate": _LINE | {"align": "right", "num_format": "0.0###%"},
    "score": _LINE | {"align": "right", "num_format": "0.000000"},
    "input": _LINE | {"bg_color": "#FFF6D6", "font_color": "#1F3FBF"},
    "pass": _LINE | {"font_color": "#006B4E"},
    "fail": _LINE | {"bg_color": "#C4352B", "font_color": "#FFFFFF", "bold": True},
    "unverified": _LINE | {"bg_color": "#F0B429", "bold": True},
}
_LINE_HEIGHT = 15
_MOST_LINES = 27  # a row can be 409 points high


class Formula(NamedTuple):
    text: str
    result: str | float  # for a viewer that does not calculate


Value = str | float | Formula


class Sheet:
    def __init__(self, book: Any, name: str) -> None:
        self.book, self.raw, self.name, self.row = book, book.add_worksheet(name), name, 0
        self._widths: Sequence[int] = ()
        self._numbers = {style: book.add_format(looks) for style, looks in _STYLES.items()}
        # With the prefix, a name such as =1+1 stays text even when someone edits its cell.
        self._texts = {style: book.add_format(looks | {"quote_prefix": True}) for style, looks in _STYLES.items()}
        self.raw.hide_gridlines(2)
        self.raw.set_landscape()
        self.raw.fit_to_pages(1, 0)

    def widths(self, *widths: int) -> None:
        """The last one holds for every further column."""
        self._widths = widths
        for column, width in enumerate(widths):
            self.raw.set_column(column, column if column < len(widths) - 1 else 255, width)

    def title(self, text: str, *notes: str, style: str = "title") -> None:
        self.row += bool(self.row)
        self.add([" ".join(text.splitlines())], style)
        for note in notes:
            self.add([note], "note")
        self.row += style == "title"

    def across(self, text: str, style: str) -> None:
        """A paragraph as wide as all the columns."""
        looks = self.book.add_format(_STYLES[style] | _WRAPPED | {"quote_prefix": True})
        size = _STYLES[style].get("font_size", 11) / 11
        lines = math.ceil(text_width(text) * size / (sum(self._widths) * 0.53)) or 1
        self.raw.merge_range(self.row, 0, self.row, len(self._widths) - 1, "", looks)
        self._write_text(0, " ".join(text.splitlines()), looks)
        self.raw.set_row(self.row, min(lines * size, _MOST_LINES) * _LINE_HEIGHT)
        self.row += 1

    def add(self, values: Sequence[Value], *styles: str) -> int:
        """Writes the next row, and gives its number. The last style holds for every further cell."""
        lines = 1
        for column, value in enumerate(values):
            style = styles[min(column, len(styles) - 1)]
            self._write(column, value, style)
            if isinstance(value, str) and _STYLES[style].get("text_wrap"):
                room = self._widths[min(column, len(self._widths) - 1)] * 0.53
                lines = max(lines, sum(math.ceil(text_width(line) / room) or 1 for line in value.splitlines()))
        if lines > 1:  # not every program fits a row to its text
            self.raw.set_row(self.row, min(lines, _MOST_LINES) * _LINE_HEIGHT)
        self.row += 1
        return self.row - 1

    def _write(self, column: int, value: Value, style: str) -> None:
        if isinstance(value, Formula):
            # XlsxWriter does not escape a result's characters that XML forbids.
            result = printable(value.result) if isinstance(value.result, str) else value.result
            self.raw.write_formula(self.row, column, value.text, self._numbers[style], result)
        elif not isinstance(value, str):
            self.raw.write_number(self.row, column, value, self._numbers[style])
        else:
            self._write_text(column, value, self._texts[style])

    def _write_text(self, column: int, text: str, looks: Any) -> None:
        if text.startswith("<r>"):  # XlsxWriter would pass this on as XML
            self.raw.write_rich_string(self.row, column, text[0], text[1], text[2:], looks)
        else:
            self.raw.write_string(self.row, column, text, looks)

    def section(self, section: Section) -> None:
        """In two columns: a label, and its text."""
        title = section.title
        for block in section.blocks:
            if isinstance(block, Grid):
                self.grid(block)
            for label, text in labelled_lines(block):
                self.add([label or title, text], "label", "prose")
                title = ""

    def grid(self, grid: Grid) -> None:
        self.title(grid.title, style="subtitle")
        columns = range(len(grid.header))
        self.add(
            [cell.in_lines for cell in grid.header], *("head" if at in grid.prose else "head right" for at in columns)
        )
        for cells in grid.rows:
            styles = ("prose" if at in grid.prose else "number" for at in columns[1:])
            self.add([cell.in_lines for cell in cells], "label", *styles)

    def cell(self, row: int, column: int) -> str:
        return f"{self.name}!{xl_rowcol_to_cell(row, column, row_abs=True, col_abs=True)}"

    def range(self, first: tuple[int, int], last: tuple[int, int]) -> str:
        return f"{self.cell(*first)}:{xl_rowcol_to_cell(*last, row_abs=True, col_abs=True)}"


def labelled_lines(block: Block) -> list[tuple[str, str]]:
    """A block of words as rows. Any other block has none."""
    match block:
        case Callout(Finding(headline, detail), items=items, level="aside") if detail:
            return [(headline, detail), *(("", item) for item in items)]
        case Callout(finding, items=items):
            return [("", text) for text in (str(finding), *items)]
        case Paragraph(text, label):
            return [(label, text)]
        case Bullets(items):
            return [("", item) for item in items]
    return []
