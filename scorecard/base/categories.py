"""Columns of names as categories. pandas' own methods sort or copy every row, which ten million cannot afford."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]
TEXT = pd.api.types.pandas_dtype("str")  # to look it up by name takes longer than to make a short column


def codes_of(names: "pd.Series[Any]") -> Integers:
    """Each row's position among the categories, as a view that cannot be written to."""
    categorical: Any = names.array
    return np.asarray(categorical.codes)


def categories_of(names: "pd.Series[Any]") -> "pd.Index[str]":
    """As `.cat.categories`, without the accessor that pandas builds at each use."""
    categorical: Any = names.array
    categories: pd.Index[str] = categorical.categories
    return categories


def is_filled(names: "pd.Series[Any]") -> NDArray[np.bool_]:
    """The rows whose name is not empty. The names may be categories or text."""
    return np.asarray(names.array != "", dtype=bool)


def recoded(codes: Integers, names: "pd.Index[str]", *, sort: bool = False) -> "pd.Categorical[str]":
    """The names at those positions, where -1 is the last. Equal names merge, and unused ones go."""
    is_used = np.zeros(len(names), dtype=bool)
    # In whichever order a table is sorted, its start or a spread of its rows mostly shows every name.
    for some in (codes[: len(codes) // 16], codes[::31], codes):
        if not is_used.all():
            is_used[some] = True
    used = names if is_used.all() else names[is_used]
    positions, categories = (np.arange(len(used)), used) if used.is_unique else pd.factorize(used)
    if sort and not categories.is_monotonic_increasing:
        order = categories.argsort()
        positions, categories = np.argsort(order)[positions], categories.take(order)
    new = np.zeros(len(names), dtype=np.min_scalar_type(-len(categories) - 2))
    new[is_used] = positions
    is_same = np.array_equal(positions, np.flatnonzero(is_used)) and codes.min(initial=0) >= 0
    return pd.Categorical.from_codes(codes if is_same else new[codes], categories, validate=False)


def sorted_categories(names: "pd.Series[Any]") -> "pd.Series[Any]":
    """The names in the order of their code points, whatever the order of the rows. None may be missing."""
    given = names if isinstance(names.dtype, pd.CategoricalDtype) else names.astype("category")
    return pd.Series(recoded(codes_of(given), categories_of(given), sort=True), names.index, copy=False)


def combined_codes(*columns: "pd.Series[Any]") -> Integers:
    """One number for each combination of names, in the order of the first column, then of the next."""
    combinations = np.prod([len(categories_of(column)) for column in columns], dtype=float)
    codes: Integers = codes_of(columns[0]).astype(np.int32 if combinations < 2**31 else np.int64)
    for column in columns[1:]:
        codes *= len(categories_of(column))
        codes += codes_of(column)
    return codes


def rows_by_name(names: "pd.Series[Any]") -> dict[str, Integers]:
    codes = codes_of(names)
    rows = np.argsort(codes, kind="stable")
    ends = np.searchsorted(codes, np.arange(1, len(names.cat.categories), dtype=codes.dtype), sorter=rows)
    return dict(zip(names.cat.categories, np.split(rows, ends), strict=True))


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts `run 2` before `run 10`."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], name
