"""A header of two rows: names over blocks of columns, or units under the titles."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import NamedTuple

from scorecard.base import limits, units
from scorecard.readers.cells.number_spelling import is_number_like
from scorecard.readers.cells.texts import NO_VALUE
from scorecard.readers.cells.titles import names_a_measure
from scorecard.readers.table import title_key

_DASHES = ("-", "–")  # under a title that has no unit
_OF_THE_CASES = ("case", "id", "question", "prompt", "task", "test", "item")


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
    own = {at: cell for at, cell in enumerate(lower) if cell not in ("", upper[at], *_DASHES)}
    is_like_a_trial = any(cells[at] == cell for cells in below if cells != lower for at, cell in own.items())
    has_a_number = any(is_number_like(cell) and not names_a_measure(cell) for cell in own.values())  # "Passed" is both
    if not own or is_like_a_trial or has_a_number or not NO_VALUE.isdisjoint(map(str.lower, own.values())):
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
    spans = Counter(name for name, title in zip(names, lower, strict=True) if title)
    is_wide = all(spans[name] > 1 for name in blocks)
    # Otherwise two equal cells under an index are only a first trial on which two candidates agree.
    if len(blocks) < 2 or not (is_wide or (not upper[0] and title_key(lower[0]) in _OF_THE_CASES)):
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
