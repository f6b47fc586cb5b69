"""Rows that tally a group of cases, as in 104 right of 120 questions. A mean of their rates would ignore the sizes."""

import re
from collections.abc import Mapping

import pandas as pd

from scorecard.base.units import spaced
from scorecard.importing.guessing.layouts.summary import is_of_passes, is_the_rate
from scorecard.readers.cells.directions import direction_of

_A_COUNT = re.compile(r"^(n|total|count)\b|\b(questions|cases|tests|samples|items|examples|count|total)$")
_MOST_COLUMNS = 30  # since each three are tried together

Numbers = Mapping[str, "pd.Series[float]"]


def tally_in(numbers: Numbers, cases: "pd.Series[str]") -> tuple[str, str, list[str]] | None:
    """The columns of passes and of their totals, and those that only give the same as a rate."""
    if len(numbers) > _MOST_COLUMNS:
        return None
    filled = {title for title, own in numbers.items() if own.notna().all()}
    whole = [title for title, own in numbers.items() if own.max() > 1 and own.min() >= 0 and (own % 1 == 0).all()]
    found = []
    for passes in (title for title in whole if direction_of(title) == "higher" and is_of_passes(title)):
        for total in (title for title in whole if title != passes and (numbers[title] >= numbers[passes]).all()):
            if numbers[total].min() < 1 or numbers[total].groupby(cases, observed=True).nunique().max() > 1:
                continue
            shares, others = numbers[passes] / numbers[total], filled - {passes, total}
            rates = sorted(title for title in others if is_the_rate(numbers[title], shares))
            found += [(passes, total, rates)] if rates or _A_COUNT.search(spaced(total)) else []
    return found[0] if len(found) == 1 else None
