"""Cells as text, names and error marks. Each distinct value is looked at once, however many rows hold it."""

import re
from collections.abc import Callable
from types import NoneType
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scorecard.base import limits
from scorecard.base.categories import TEXT, categories_of, codes_of, recoded
from scorecard.base.errors import Problems
from scorecard.plan.models.fields import composed, parse_name
from scorecard.readers.cells.arrow_texts import may_be_no_name
from scorecard.readers.table import Table

NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"})
_MANY = 1_000
_DOUBLE = pd.ArrowDtype(pa.float64())
# Arrow makes a float of a whole number only up to 2**53, and so far both are spelled alike.
_ARROW_TYPES: dict[frozenset[type], Any] = {
    frozenset({bool}): pa.bool_(),
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset({int, float}): pa.float64(),
}


def as_text(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    """Any column as categories of text. A cell with no value is empty text."""
    return _categorical(*_codes_and_texts(cells), cells.index)


def as_stripped_text(cells: "pd.Series[Any]") -> "pd.Series[str]":
    """The same, spelled out in every row and without the space around it."""
    if cells.dtype == TEXT:
        return cells.fillna("").str.strip()
    if cells.dtype.kind in "iu":  # millions of ids would take a gigabyte as Python's texts
        return pd.Series(pd.array(pa.array(cells).cast(pa.large_string()), dtype=TEXT), cells.index).fillna("")
    texts = as_text(cells)
    return pd.Series(categories_of(texts).str.strip().array.take(codes_of(texts)), cells.index)


def _codes_and_texts(cells: "pd.Series[Any]") -> tuple[Any, list[str]]:
    if cells.dtype == object and (found := _of_one_kind(cells.to_numpy())):
        return found
    if cells.dtype == object or (isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.pyarrow_dtype.num_fields):
        # Value by value, since True equals 1 and a list cannot be hashed.
        cells = pd.Series([_text(value) for value in cells], index=cells.index, dtype=TEXT)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes, distinct = codes_of(cells), cells.cat.categories
    elif cells.dtype.kind in "iu" and not cells.hasnans:  # pandas' hash table crashes where memory runs out
        encoded = pa.array(cells.to_numpy()).dictionary_encode()
        codes, distinct = encoded.indices.to_numpy(), pd.Index(encoded.dictionary.to_numpy())
    else:
        codes, distinct = pd.factorize(cells.array if cells.dtype == TEXT else cells)
    if distinct.dtype in (np.float64, _DOUBLE):  # as `_text` spells them, without its detour for 32 bits
        texts = [repr(number).removesuffix(".0") for number in distinct.tolist()]
    else:
        texts = distinct.tolist() if isinstance(distinct.dtype, pd.StringDtype) else [*map(_text, distinct.to_numpy())]
    return codes, [*texts, ""] if codes.min(initial=0) < 0 else texts


def _of_one_kind(values: Any) -> tuple[Any, list[str]] | None:
    """The same as value by value, for many numbers or many booleans with or without gaps."""
    if len(values) < _MANY or (kinds := frozenset(map(type, values)) - {NoneType}) not in _ARROW_TYPES:
        return None
    try:
        encoded = pa.array(values, _ARROW_TYPES[kinds]).dictionary_encode(null_encoding="encode")
    except (pa.ArrowInvalid, OverflowError):  # a whole number that does not fit
        return None
    return encoded.indices.to_numpy(), list(map(_text, encoded.dictionary.to_pylist()))


def _text(value: object) -> str:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="backslashreplace").decode()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        number = float(str(value))  # by its shortest spelling, so that a 32-bit 0.1 stays 0.1
        return "" if np.isnan(number) else repr(number).removesuffix(".0")
    return str(value)


def _categorical(codes: Any, texts: list[str], index: "pd.Index[Any]") -> "pd.Series[Any]":
    return pd.Series(recoded(codes, pd.Index(texts, dtype=TEXT)), index=index, copy=False)


def converted(cells: "pd.Series[Any]", convert: Callable[[str], str]) -> "pd.Series[Any]":
    """As text, with each text converted. Categories that no row has are dropped first."""
    codes, texts = _codes_and_texts(as_text(cells) if cells.dtype == "category" else cells)
    return _categorical(codes, list(map(convert, texts)), cells.index)


def report_cells(
    table: Table, column: str, texts: "pd.Series[Any]", faults: dict[str, str], problems: Problems
) -> None:
    """Report each row that holds one of the faulty texts, with that text's message."""
    if faults:
        rows = texts[texts.isin(faults)]
        first = rows.head(limits.LISTED_PROBLEMS_OF_ONE_KIND)  # going through them would spell out every one
        problems.add_many(len(rows), ((table.place(row, column), faults[text]) for row, text in first.items()))


def as_name(cell: str) -> str:
    return composed(cell.strip())


def as_names(table: Table, column: str, role: str, problems: Problems) -> "pd.Series[Any]":
    names = converted(table.cells[column], as_name)
    empty = f"the cell is empty, expected the {role}'s name. Fill it in, or remove a row of totals or notes."
    faults = name_faults(names) | ({"": empty} if "" in names.cat.categories else {})
    report_cells(table, column, names, faults, problems)
    return names


def name_faults(cells: "pd.Series[Any]") -> dict[str, str]:
    """For each filled cell that is no name, why not."""
    faults = {}
    names = cells.cat.categories
    for text in filter(None, names.array[may_be_no_name(names)]):
        try:
            parse_name(text)
        except ValueError as error:
            faults[text] = str(error)
    return faults


def comparable(text: str) -> str:
    """A cell as `where` compares it: as text, but `TRUE` is `true` and `2.0` is `2`."""
    text = as_name(text)
    return text.lower() if text.lower() in ("true", "false") else re.sub(r"^(-?[0-9]+)\.0+$", r"\1", text)
