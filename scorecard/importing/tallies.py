"""Rows that tally a group of cases, as in 104 right of 120 questions. A mean of their rates would ignore the sizes."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from scorecard.base.units import spaced
from scorecard.importing.guessing.layouts.summary import is_of_passes, is_the_rate
from scorecard.importing.guessing.scores import names_a_rate, scale_in
from scorecard.readers.cells.directions import direction_of

_HOW_MANY = {"n", "num", "number", "no", "of", "total", "count", "#"}
_CASES = re.compile(r"(question|case|test|sample|item|example|task|problem)s?")
_MOST_COLUMNS = 30  # since each three are tried together

Numbers = Mapping[str, "pd.Series[float]"]


class Tally(NamedTuple):
    """The titles of its columns."""

    passes: str
    total: str
    rates: list[str]  # which only give the same again

    @property
    def is_of_groups(self) -> bool:
        """Or else it counts the parts of one answer, as `Fields correct` and `Total fields` do."""
        shared = set(spaced(self.passes).split()) & set(spaced(self.total).split()) - _HOW_MANY
        return "tests" not in shared and all(map(_CASES.fullmatch, shared))


def tally_in(numbers: Numbers, cases: "pd.Series[str]") -> Tally | None:
    """A column of rates proves it. Without one, the titles must say so, and each case must have one total."""
    if len(numbers) > _MOST_COLUMNS:
        return None
    whole = [title for title, own in numbers.items() if own.max() > 1 and own.min() >= 0 and (own % 1 == 0).all()]
    whole = [title for title in whole if not scale_in(title)]
    scores = [title for title, own in numbers.items() if own.notna().all()]
    found = []
    for passes in (title for title in whole if direction_of(title) != "lower" and not names_a_rate(title)):
        is_called_so = _says_passes(passes)
        proofs = scores if is_called_so else list(filter(_says_passes, scores))
        for total in (title for title in whole if title != passes and (proofs or is_called_so)):
            if not (numbers[total] >= numbers[passes].clip(lower=1)).all():
                continue
            shares = numbers[passes] / numbers[total]
            rates = [title for title in proofs if title not in (passes, total) and is_the_rate(numbers[title], shares)]
            is_titled = is_called_so and _counts_the_same(total, passes)
            if rates or (is_titled and numbers[total].groupby(cases, observed=True).nunique().max() == 1):
                found.append(Tally(passes, total, sorted(rates)))
    return found[0] if len(found) == 1 else None


def _says_passes(title: str) -> bool:
    return direction_of(title) == "higher" and is_of_passes(title)


def _counts_the_same(total: str, passes: str) -> bool:
    """`Total fields` does beside `Fields correct`, and `Word count` does not."""
    known = _HOW_MANY | set(spaced(passes).split())
    return all(word in known or _CASES.fullmatch(word) for word in spaced(total).split())
