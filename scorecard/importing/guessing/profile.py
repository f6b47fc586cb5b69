"""What a column's cells look like, to guess what it holds."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from scorecard.base import units as cell_units
from scorecard.importing.guessing.text_columns import counted
from scorecard.importing.guessing.vocabulary import GRADES
from scorecard.readers.cells.number_spelling import is_number_like, is_verdict, parse, plain_numbers, tidy, unit_of
from scorecard.readers.cells.texts import NO_VALUE

_MOST_SPELLINGS = 2000


class ColumnProfile(NamedTuple):
    """What a column's cells look like. A few odd ones change nothing; reading the column then names them."""

    is_empty: bool
    is_numeric: bool
    is_verdict: bool  # pass or fail, in any words that we know
    grades: list[str]  # those of its words that only a map can read
    units: set[str]
    strays: list[str]  # its cells that are no number, no grade and not empty

    @classmethod
    def of(cls, cells: "pd.Series[str]") -> Self:
        texts, times = counted(cells)
        is_filled, plain = ~texts.str.lower().isin(NO_VALUE), plain_numbers(texts).to_numpy()
        unusual = np.flatnonzero(is_filled & np.isnan(plain))[:_MOST_SPELLINGS]
        others = dict(zip(texts[unusual].tolist(), times[unusual].tolist(), strict=True))
        looked_at = int(times[~np.isnan(plain)].sum()) + sum(others.values())
        numbers = looked_at - sum(each for text, each in others.items() if not is_number_like(text))
        # Without a plus beside it, a dash stands for nothing.
        grades = sorted(text for text in others if text.casefold() in GRADES and (text != "-" or "+" in others))
        verdicts = int(times[(plain == 0) | (plain == 1)].sum())
        verdicts += sum(each for text, each in others.items() if is_verdict(text) or text in grades)
        has_other_numbers = numbers > verdicts - sum(others[text] for text in grades)
        return cls(
            is_empty=not is_filled.any(),
            is_numeric=2 * numbers > looked_at,
            is_verdict=2 * verdicts > looked_at and not has_other_numbers,
            grades=grades,
            units={unit for text in others if (unit := unit_of(text))},
            strays=[text for text in others if not is_number_like(text) and text not in grades],
        )


class Profiles(Mapping[str, ColumnProfile]):
    """Of a table's columns. Each is made on first use, which for a million trial ids never comes."""

    def __init__(self, cells: pd.DataFrame) -> None:
        self._cells, self._made = cells, dict[str, ColumnProfile]()

    def __getitem__(self, title: str) -> ColumnProfile:
        if title not in self._made:
            self._made[title] = ColumnProfile.of(self._cells[title])
        return self._made[title]

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells.columns)

    def __len__(self) -> int:
        return len(self._cells.columns)


def _rough_number(text: str) -> float:
    number, unit = cell_units.split(tidy(text))
    return parse(number.replace(",", "."), ".", point_is_usual=True) / (100 if unit == cell_units.PERCENT else 1)


def numbers_in(cells: "pd.Series[str]") -> "pd.Series[float]":
    """Roughly, and only to guess by. A percentage counts as its share, and what is no number as NaN."""
    codes, found = cells.factorize(use_na_sentinel=False)
    distinct = pd.Index(found, dtype="str")
    numbers = plain_numbers(distinct)
    for text in distinct[numbers.isna().to_numpy()][:_MOST_SPELLINGS]:
        with suppress(ValueError):
            numbers[text] = _rough_number(text)
    return pd.Series(numbers.to_numpy()[codes], index=cells.index)


def shares(texts: Iterable[str]) -> dict[str, float] | None:
    """Each cell that has a value, as a number from 0 to 1. None if any is something else."""
    try:
        found = {text: _rough_number(text) for text in texts if text.lower() not in NO_VALUE}
    except ValueError:
        return None
    return found if all(0 <= share <= 1 for share in found.values()) else None


def other_unit(title: str, profile: ColumnProfile) -> str | None:
    """The unit in which to read a column that is none of ours."""
    in_cells = [
        "ms" if unit in cell_units.MILLISECONDS else unit for unit in sorted(profile.units - {cell_units.PERCENT})
    ]
    return cell_units.split_title(title)[1] or next(iter(in_cells), None)
