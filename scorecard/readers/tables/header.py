"""Finding a table's header: by the titles that the plan names, or else by the table's shape."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import pandas as pd

from scorecard.base import limits
from scorecard.base.columns import UNTITLED
from scorecard.base.errors import refusal
from scorecard.base.notices import notes
from scorecard.base.notices.notice import Notice
from scorecard.readers.cells.number_spelling import is_number_like
from scorecard.readers.table import WantedColumns, title_key
from scorecard.readers.tables.header_rows import joined_titles

Fit = tuple[int, int]

BY_THE_PLAN = 2  # the first part of a fit, where the plan's own titles were found
_ROWS_BELOW = 20  # that show what the cells of a column are like
_RULE_CELL = re.compile(r"'?[ :+|]*[-=_–—─][-=_–—─ :+|]*")  # a spreadsheet may put an apostrophe before = or -


class Header(NamedTuple):
    """A table's titles, and the rows that they stand in."""

    fit: Fit
    first_row: int
    last_row: int  # with any rule under the titles
    titles: list[str]


def find_header(rows: Iterable[list[str]], wanted: WantedColumns) -> Header:
    top = dict(enumerate(islice(rows, limits.ROWS_ABOVE_HEADER + 1 + _ROWS_BELOW), start=1))
    # Without the rules, which would pass for titles, or hide what the first trial shows about the header.
    numbers = [number for number, cells in top.items() if not is_a_rule(cells)]
    header = _header_in([top[number] for number in numbers], wanted)
    if not numbers:
        return header
    first, last = numbers[header.first_row - 1], numbers[header.last_row - 1]
    for number in range(last + 1, len(top) + 1):
        if is_a_rule(top[number]):
            last = number
        elif _filled(top[number]):
            break
    return header._replace(first_row=first, last_row=last)


def is_a_rule(cells: Sequence[str]) -> bool:
    """A line drawn with dashes or the like, such as `---,---`, `|:--|--:|` or `====`."""
    if not all(_RULE_CELL.fullmatch(cell.strip()) for cell in cells if cell.strip()):
        return False
    filled = list(_filled(cells).values())
    # One or two lone dashes may be the values of a trial without ids, unless Markdown's bars frame them.
    return len(filled) > 2 or any(len(cell) > 1 for cell in filled) or (len(filled) == 2 and not cells[0])


def _header_in(top: list[list[str]], wanted: WantedColumns) -> Header:
    fit, row, titles = _best_row(top, wanted)
    header = Header(fit, row, row, titles)
    for first in (first for first in (row - 1, row) if first):
        joined = joined_titles(top[first - 1 :], wanted.names)
        if joined and _named_among(joined.titles, wanted) >= _named_among(titles, wanted):
            header = Header(fit, first, first + joined.rows - 1, joined.titles)
            break
    has_an_index = any(cells and cells[0].strip() for cells in top[header.last_row : header.last_row + 1])
    if has_an_index and len(header.titles) > 1 and not header.titles[0].strip():
        return header._replace(titles=[UNTITLED, *header.titles[1:]])
    return header


def _named_among(titles: list[str], wanted: WantedColumns) -> int:
    return len(set(map(title_key, wanted.names)).intersection(_titles(titles).values()))


def without_headers(name: str, cells: pd.DataFrame, titles: Mapping[str, str]) -> tuple[pd.DataFrame, list[Notice]]:
    """The rows that are no header again, as where two files were joined. `titles` has each column's own."""
    titles = {column: title.strip() for column, title in titles.items() if title != UNTITLED}
    known = {spelled for title in titles.values() for spelled in (title, f"\ufeff{title}", f'\ufeff"{title}"')}
    if len(set(titles.values())) < 2:
        return cells, []
    again = cells
    for column in titles:
        if (again := again[again[column].isin(known)]).empty:
            return cells, []
    for row, *own in again[list(titles)].itertuples():
        if [cell.strip('\ufeff"') for cell in own] != list(titles.values()):
            message = "the header stands here again, with its columns in another order. Save each part as its own file."
            raise refusal(f"{name}, row {row}", message)
    below = cells.loc[cells.index.intersection(again.index + 1), list(titles)]
    rules = [row for row, *own in below.itertuples() if is_a_rule(["" if cell is None else str(cell) for cell in own])]
    return cells.drop(index=[*again.index, *rules]), [Notice(notes.HEADER_AGAIN, file=name, count=len(again))]


def _best_row(top: list[list[str]], wanted: WantedColumns) -> tuple[Fit, int, list[str]]:
    """How well it fits, its row and its cells.

    Titles are words that stand once in their column. A trial has numbers, and cells that other trials have too.
    """
    names, hints = ({title_key(title) for title in each} for each in (wanted.names, wanted.hints))
    for above, cells in enumerate(top[: limits.ROWS_ABOVE_HEADER + 1]):
        # The first such row: a later one must never win, or the trials above it would be taken for a title.
        if len(names.intersection(_titles(cells).values())) >= 2:
            return (BY_THE_PLAN, -above), above + 1, cells
    # A header may stand again further down, so equal rows count once.
    uses = Counter(cell for row in set(map(tuple, top)) for cell in _filled(row).items())
    widths = Counter(len(filled) for row in top if (filled := _filled(row)))
    usual = max(widths, key=lambda width: (widths[width], width), default=0)

    def fit(cells: list[str]) -> Fit:
        filled = _filled(cells)
        fresh = [
            title
            for at, title in _titles(cells).items()
            if uses[at, filled[at]] == 1 and not is_number_like(filled[at])
        ]
        known = sum(title in hints for title in fresh) + 2 * len(names.intersection(_titles(cells).values()))
        has_an_index = 0 not in filled and len(filled) == usual - 1  # whose title is empty
        return int(2 * len(filled) > usual), 2 * len(fresh) - len(filled) + known + has_an_index

    fits = [fit(cells) if _filled(cells) else (-1, 0) for cells in top[: limits.ROWS_ABOVE_HEADER + 1]]
    best = fits.index(max(fits)) if fits else 0
    return (fits[best], best + 1, top[best]) if fits else ((-1, 0), 1, [])


def _filled(cells: Iterable[str]) -> dict[int, str]:
    return {at: cell.strip() for at, cell in enumerate(islice(cells, limits.COLUMNS + 1)) if cell.strip()}


def _titles(cells: list[str]) -> dict[int, str]:
    return {at: title_key(cell) for at, cell in _filled(cells).items() if len(cell) <= limits.NAME_LENGTH}
