"""A header of two rows: names over blocks of columns, or units under the titles."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import NamedTuple

from scorecard.base import limits, units
from scorecard.readers.cells.number_spelling import is_number_like
from scorecard.readers.cells.titles import names_a_measure
from scorecard.readers.table import title_key


class JoinedTitles(NamedTuple):
    """One title for each column, from several rows."""

    titles: list[str]
    rows: int


def joined_titles(rows: Sequence[list[str]], wanted: Collection[str]) -> JoinedTitles | None:
    """None unless the first two rows are a header together. The rest show what trials are like."""
    width = max(map(len, rows[:2]), default=0)
    if len(rows) < 3 or width > limits.COLUMNS:
        return None
    upper, lower, *below = ([*map(str.strip, cells[:width]), *[""] * (width - len(cells))] for cells in rows)
    # What stands only there is a title. A first trial has cells that later ones have too, and numbers.
    own = {at: cell for at, cell in enumerate(lower) if cell and cell != upper[at]}
    is_like_a_trial = any(cells[at] == cell for cells in below if cells != lower for at, cell in own.items())
    has_a_number = any(is_number_like(cell) and not names_a_measure(cell) for cell in own.values())  # "Passed" is both
    if not own or is_like_a_trial or has_a_number:
        return None
    if all(upper[at] and units.is_known(units.named(cell.strip("()[]"))) for at, cell in own.items()):
        keys = set(map(title_key, wanted))
        if not any(title_key(upper[at]) in keys for at in own):  # or the plan's own title would be lost
            titles = [f"{title} ({own[at].strip('()[]')})" if at in own else title for at, title in enumerate(upper)]
            return JoinedTitles(titles, 2)
        return None
    return _of_blocks(upper, lower, below[0], wanted)


def _of_blocks(upper: list[str], lower: list[str], third: list[str], wanted: Collection[str]) -> JoinedTitles | None:
    names: list[str] = list(accumulate(upper, _this_or_the_last))  # a merged cell is filled only at its start
    uses = Counter(filter(None, lower))
    blocks = {name for name, title in zip(names, lower, strict=True) if uses[title] > 1} - {""}
    if len(blocks) < 2 or len(set(filter(None, upper))) == len(upper):
        return None
    keys = set(map(title_key, wanted))
    titles = [
        f"{name} {title}"
        if name in blocks and title and title != name and not (uses[title] == 1 and title_key(title) in keys)
        else title or above
        for name, above, title in zip(names, upper, lower, strict=True)
    ]
    if len(set(filter(None, titles))) < len(list(filter(None, titles))):
        return None
    # pandas writes the names of the index in a third row.
    start = min(at for at, name in enumerate(names) if name in blocks)
    if start and not any(upper[:start]) and all(third[:start]) and not any(third[start:]):
        return JoinedTitles([*third[:start], *titles[start:]], 3)
    return JoinedTitles(titles, 2)


def _this_or_the_last(last: str, cell: str) -> str:
    return cell or last
