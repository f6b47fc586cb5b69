"""Cells as numbers. Where `1,200` could be two different numbers, it is refused."""

import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorecard.sources.cells import NO_VALUE, as_text, report_cells
from scorecard.sources.table import Table
from scorecard.study.errors import Problems
from scorecard.study.fields import DECIMAL
from scorecard.study.wording import quoted

_VERDICTS = {"true": 1.0, "yes": 1.0, "pass": 1.0, "passed": 1.0, "false": 0.0, "no": 0.0, "fail": 0.0, "failed": 0.0}
_WORDS = _VERDICTS | dict.fromkeys(NO_VALUE, math.nan)
_PLAIN = re.compile(DECIMAL)
_EITHER_WAY = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
# A number as it is spelled with each decimal mark, its thousands grouped or not.
_SPELLED_WITH = {
    ".": re.compile(rf"{DECIMAL}|[-+]?[1-9][0-9]{{0,2}}(?:[, '][0-9]{{3}})+(?:\.[0-9]*)?"),
    ",": re.compile(DECIMAL.replace(r"\.", ",") + r"|[-+]?[1-9][0-9]{0,2}(?:[. '][0-9]{3})+(?:,[0-9]*)?"),
}
_TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u202f": " ", "\u2019": "'"})
_TYPOGRAPHY |= {ord(char) + 0xFEE0: char for char in "0123456789.,-+"}  # the full-width forms


class Numbers(NamedTuple):
    values: pd.DataFrame  # floats, with NaN where a trial has no value
    worded: dict[str, "pd.Series[Any]"]  # the cells that said pass or fail in words, by column


def as_numbers(table: Table, columns: list[str], rows: "pd.Index[int]", problems: Problems) -> Numbers:
    """Those rows of those columns. All rows help to decide the decimal mark, so that a file has only one."""
    texts = {column: as_text(table.cells[column]) for column in columns if not _is_exact(table.cells[column])}
    parsed = {column: _plain_numbers(cells.cat.categories) for column, cells in texts.items()}
    unusual = {column: list(numbers.index[numbers.isna()]) for column, numbers in parsed.items()}
    # What was a number before it became text surely has a decimal point.
    sure = [
        numbers.dropna().index if _is_text(table.cells[column]) else numbers.index for column, numbers in parsed.items()
    ]
    has_point = any(spellings.str.contains(".", regex=False).any() for spellings in sure)
    mark = _decimal_mark((_tidy(text) for rest in unusual.values() for text in rest), {"."} if has_point else set())

    values, worded = pd.DataFrame(index=rows), {}
    for column in columns:
        if column not in texts:
            values[column] = table.cells[column].loc[rows].to_numpy(dtype=float, na_value=np.nan)
            continue
        distinct, faults = parsed[column].to_numpy(copy=True), {}
        for position, text in zip(np.flatnonzero(np.isnan(distinct)), unusual[column], strict=True):
            try:
                distinct[position] = _parse(_tidy(text), mark, table.decimal_point_is_usual)
            except ValueError as error:
                faults[text] = f"found {quoted(text)}, {error}"
        cells = texts[column].loc[rows]
        report_cells(table, column, cells, faults, problems)
        values[column] = distinct[cells.cat.codes.to_numpy()]
        worded[column] = cells[cells.isin([text for text in unusual[column] if _tidy(text).lower() in _VERDICTS])]
    return Numbers(values + 0.0, worded)  # adding 0 turns -0 into 0


def _is_text(cells: "pd.Series[Any]") -> bool:
    return pd.api.types.infer_dtype(cells) in ("string", "categorical")


def _plain_numbers(distinct: "pd.Index[str]") -> "pd.Series[float]":
    """All at once, the texts that can mean only one finite number. NaN for those that need a closer look."""
    texts = distinct.to_series()
    is_plain = texts.str.fullmatch(DECIMAL) & ~texts.str.fullmatch(_EITHER_WAY.pattern)
    numbers = texts.where(is_plain).astype(float)
    return numbers.where(~np.isinf(numbers))


def _is_exact(cells: "pd.Series[Any]") -> bool:
    """Whether the column already holds finite numbers that need no parsing."""
    return cells.dtype.kind in "biu" or (cells.dtype == np.float64 and not np.isinf(cells).any())


def _tidy(text: str) -> str:
    return text.strip() if text.isascii() else text.translate(_TYPOGRAPHY).strip()


def _decimal_mark(texts: Iterable[str], shown: set[str]) -> str | None:
    """The mark that the table's numbers show, `both` if they disagree, or None if none of them tells."""
    for text in texts:
        for mark, other in (".,", ",."):
            if mark in shown or (mark not in text and other not in text):
                continue
            if _SPELLED_WITH[mark].fullmatch(text) and not _SPELLED_WITH[other].fullmatch(text):
                shown.add(mark)
    return "both" if len(shown) > 1 else next(iter(shown), None)


def _parse(text: str, mark: str | None, point_is_usual: bool) -> float:
    if (word := _WORDS.get(text.lower())) is not None:
        return word
    undecided = mark == "both" or (mark is None and ("," in text or not point_is_usual))
    if undecided and _EITHER_WAY.fullmatch(text):
        whole, decimal = re.sub("[.,]", "", text), text.replace(",", ".")
        raise ValueError(f"which could be {whole} or a decimal number. Write {whole}, or {decimal}0.")
    if mark == "both" and "," in text and _SPELLED_WITH[","].fullmatch(text):
        raise ValueError("but other numbers in this file have a decimal point. Use one decimal mark throughout.")
    mark = "," if mark == "," else "."
    if not _SPELLED_WITH[mark].fullmatch(text):
        fix = (
            "Write the number alone, without a unit"
            if re.search("[0-9]", text) and "#" not in text
            else "Write a number"
        )
        raise ValueError(f"expected a number, true or false. {fix}, or leave the cell empty if it is unknown.")
    plain = text if mark == "." and _PLAIN.fullmatch(text) else re.sub(rf"[^-+0-9eE{mark}]", "", text)
    if math.isinf(number := float(plain.replace(",", "."))):
        raise ValueError("which is too large to hold. Correct it, or leave the cell empty if it is unknown.")
    return number
