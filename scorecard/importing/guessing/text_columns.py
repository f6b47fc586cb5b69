"""A table's cells as text to guess by. They are categories, so that each text is looked at once and not in each row."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from scorecard.base.categories import TEXT, categories_of, codes_of, combined_codes, recoded, sorted_categories
from scorecard.readers.cells.arrow_texts import may_repeat
from scorecard.readers.cells.ids import constant
from scorecard.readers.cells.texts import as_stripped_text, as_text

Texts = Mapping[str, "pd.Series[Any]"]
_MANY = 10_000  # rows. A column in which so many mostly differ stays plain text, which changes only the speed.


def stripped(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    if cells.dtype == bool:
        return pd.Series(recoded(cells.to_numpy(np.int8), pd.Index(["false", "true"])), cells.index, copy=False)
    is_quick_to_spell = cells.dtype == TEXT or cells.dtype.kind in "iu"
    if is_quick_to_spell and len(cells) > _MANY and 2 * cells.head(_MANY).nunique() > _MANY:
        return as_stripped_text(cells)
    texts = as_text(cells)
    if len(categories_of(texts)) > max(_MANY, len(cells) / 2):
        return as_stripped_text(texts)
    if (names := categories_of(texts).str.strip()).equals(categories_of(texts)):
        return texts
    return pd.Series(recoded(codes_of(texts), names), cells.index, copy=False)


def below_each_other(parts: Sequence[tuple[int, Texts]], titles: Sequence[str]) -> pd.DataFrame:
    """Each part comes with its number of rows. Where it lacks a column, the cells are empty."""

    def column(title: str) -> "pd.Series[Any]":
        pieces = [own[title] if title in own else constant("", pd.RangeIndex(rows)) for rows, own in parts]
        if any(piece.dtype == TEXT for piece in pieces):
            return pd.concat([piece.astype(TEXT) for piece in pieces], ignore_index=True)
        whole = union_categoricals(pieces) if len(pieces) > 1 else pieces[0].array
        return sorted_categories(pd.Series(whole, copy=False))

    return pd.DataFrame({title: column(title) for title in titles}, copy=False)


def distinct(cells: "pd.Series[Any]") -> "pd.Series[str]":
    """Of a whole column, since a part of one keeps all the categories."""
    return pd.Series(categories_of(cells)) if cells.dtype == "category" else cells.drop_duplicates()


def counted(cells: "pd.Series[Any]") -> tuple["pd.Index[str]", Any]:
    """Each text that a row has and how many do, the commonest first."""
    if cells.dtype == "category":
        counts = pd.Series(codes_of(cells)).value_counts()
        return categories_of(cells).take(counts.index.to_numpy()), counts.to_numpy()
    counts = cells.value_counts()
    return counts.index.astype(TEXT), counts.to_numpy()


def share_of_repeats(cells: pd.DataFrame, titles: list[str]) -> float:
    """Of rows that are the same as an earlier one in those columns."""
    if (last := cells[titles[-1]]).dtype == TEXT:  # such as ids, which take far longer to compare than to hash
        groups = combined_codes(*(cells[title].astype("category") for title in titles[:-1]))
        return float(cells.loc[may_repeat(last, groups), titles].duplicated().sum() / len(cells))
    return float(np.mean(cells.duplicated(titles)))
