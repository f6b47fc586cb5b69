"""One cell as a number, in the spellings that people use. Where `1,200` could be two numbers, it is refused."""

import math
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.base import units
from scorecard.plan.models.fields import DECIMAL
from scorecard.readers.cells.texts import NO_VALUE

VERDICTS = {"true": 1.0, "yes": 1.0, "pass": 1.0, "passed": 1.0, "false": 0.0, "no": 0.0, "fail": 0.0, "failed": 0.0}
WORDS = VERDICTS | dict.fromkeys(NO_VALUE, math.nan)
_PLAIN = re.compile(DECIMAL)
_EITHER_WAY = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
# A number as it is spelled with each decimal mark, its thousands grouped or not.
_SPELLED_WITH = {
    ".": re.compile(rf"{DECIMAL}|[-+]?[1-9][0-9]{{0,2}}(?:[, '][0-9]{{3}})+(?:\.[0-9]*)?"),
    ",": re.compile(DECIMAL.replace(r"\.", ",") + r"|[-+]?[1-9][0-9]{0,2}(?:[. '][0-9]{3})+(?:,[0-9]*)?"),
}
_TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u202f": " ", "\u2019": "'"})
_TYPOGRAPHY |= {ord(char) + 0xFEE0: char for char in "0123456789.,-+"}  # the full-width forms
FRACTION = r"[0-9][0-9.,]* ?(?:/| of | out of | von | sur | de ) ?[0-9][0-9.,]*(?: ?\([0-9.,]+ ?%\))?"
FRACTION_FIX = (
    "Write the share, such as 0.9 for 45/50. In a table with one row for each model, you may instead write 45, and 50 "
    'in a column "cases".'
)
TOO_LARGE = "which is too large to hold. Correct it, or leave the cell empty if it is unknown."


def is_number_like(text: str) -> bool:
    """Whether a cell could be read as a number, given the right decimal mark and unit."""
    number = units.split(tidy(text))[0]
    return number.lower() in VERDICTS or any(spelling.fullmatch(number) for spelling in _SPELLED_WITH.values())


def unit_of(text: str) -> str | None:
    return units.split(tidy(text))[1]


def is_verdict(text: str) -> bool:
    return tidy(text).lower() in VERDICTS or bool(re.fullmatch(r"[01]([.,]0+)?", tidy(text)))


def plain_numbers(distinct: "pd.Index[str]") -> "pd.Series[float]":
    """All at once, the texts that can mean only one finite number. NaN for those that need a closer look."""
    texts, numbers = pa.array(distinct, pa.large_string()), np.full(len(distinct), np.nan)
    is_decimal, is_either = (pc.match_substring_regex(texts, f"^(?:{each.pattern})$") for each in (_PLAIN, _EITHER_WAY))
    is_plain = pc.and_not(is_decimal, is_either).fill_null(False)
    numbers[np.asarray(is_plain)] = np.asarray(texts.filter(is_plain)).astype(float)
    return pd.Series(np.where(np.isinf(numbers), np.nan, numbers), index=distinct)


def tidy(text: str) -> str:
    return text.strip() if text.isascii() else text.translate(_TYPOGRAPHY).strip()


def decimal_mark(texts: Iterable[str], shown: set[str]) -> str | None:
    """The mark that the table's numbers show, `both` if they disagree, or None if none of them tells."""
    for text in texts:
        for mark, other in (".,", ",."):
            if mark in shown or (mark not in text and other not in text):
                continue
            if _SPELLED_WITH[mark].fullmatch(text) and not _SPELLED_WITH[other].fullmatch(text):
                shown.add(mark)
    return "both" if len(shown) > 1 else next(iter(shown), None)


def parse(text: str, mark: str | None, point_is_usual: bool) -> float:
    if (word := WORDS.get(text.lower())) is not None:
        return word
    undecided = mark == "both" or (mark is None and ("," in text or not point_is_usual))
    if undecided and _EITHER_WAY.fullmatch(text):
        whole, decimal = re.sub("[.,]", "", text), text.replace(",", ".")
        raise ValueError(f"which could be {whole} or a decimal number. Write {whole}, or {decimal}0.")
    if mark == "both" and "," in text and _SPELLED_WITH[","].fullmatch(text):
        raise ValueError("but other numbers in this file have a decimal point. Use one decimal mark throughout.")
    mark = "," if mark == "," else "."
    if not _SPELLED_WITH[mark].fullmatch(text):
        if text.startswith("#"):
            raise ValueError(
                "which is a spreadsheet's error. Mend the formula, or leave the cell empty if it is unknown."
            )
        if re.fullmatch(FRACTION, text):
            raise ValueError(f"which is two numbers. {FRACTION_FIX}")
        fix = "Write the number alone, without a unit" if re.search("[0-9]", text) else "Write a number"
        raise ValueError(f"expected a number, true or false. {fix}, or leave the cell empty if it is unknown.")
    plain = text if mark == "." and _PLAIN.fullmatch(text) else re.sub(rf"[^-+0-9eE{mark}]", "", text)
    if math.isinf(number := float(plain.replace(",", "."))):
        raise ValueError(TOO_LARGE)
    return number
