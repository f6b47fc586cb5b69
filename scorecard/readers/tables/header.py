"""Finding a table's header: by the titles that the plan names, or else by the table's shape."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from scorecard.base import limits
from scorecard.readers.cells.number_spelling import is_number_like
from scorecard.readers.table import WantedColumns, title_key

Fit = tuple[int, int]

_ROWS_BELOW = 20  # that show what the cells of a column are like


def find_header(rows: Iterable[list[str]], wanted: WantedColumns) -> tuple[Fit, int, list[str]]:
    """How well it fits, its row and its cells.

    Titles are words that stand once in their column. A trial has numbers, and cells that other trials have too.
    """
    names, hints = ({title_key(title) for title in each} for each in (wanted.names, wanted.hints))
    top: list[list[str]] = []
    for cells in islice(rows, limits.ROWS_ABOVE_HEADER + 1 + _ROWS_BELOW):
        # The first such row: a later one must never win, or the trials above it would be taken for a title.
        if len(top) <= limits.ROWS_ABOVE_HEADER and len(names.intersection(_titles(cells).values())) >= 2:
            return (2, -len(top)), len(top) + 1, cells
        top.append(cells)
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
        return int(2 * len(filled) > usual), 2 * len(fresh) - len(filled) + known

    fits = [fit(cells) if _filled(cells) else (-1, 0) for cells in top[: limits.ROWS_ABOVE_HEADER + 1]]
    best = fits.index(max(fits)) if fits else 0
    return (fits[best], best + 1, top[best]) if fits else ((-1, 0), 1, [])


def _filled(cells: Iterable[str]) -> dict[int, str]:
    return {at: cell.strip() for at, cell in enumerate(islice(cells, limits.COLUMNS + 1)) if cell.strip()}


def _titles(cells: list[str]) -> dict[int, str]:
    return {at: title_key(cell) for at, cell in _filled(cells).items() if len(cell) <= limits.NAME_LENGTH}
