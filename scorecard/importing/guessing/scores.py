"""What a title says of a score's scale."""

import re

import pandas as pd

from scorecard.base.units import spaced

_SCALE = re.compile(
    r"(?<![0-9.])(?:(?P<low>[01])[ _]?(?:-|–|~|〜|\.\.|to|bis|à|a)[ _]?|(?:/|out[ _]of|von|sur|sobre)[ _]?)"
    r"(?P<high>[3-7]|10|20|100)(?![0-9a-z])"
)
_HIGHEST_GRADE = 10
_OF_A_RATE = re.compile(
    r"\brate\b(?! (the|this|it|how)\b)|accura|\bacc\b|percent|\bpct\b|pass 1|genauigkeit|exactitud|准确率|通过率"
)


def scale_in(title: str) -> tuple[int, int] | None:
    """`Rating (1-5)`, `score_0_to_100` or `Mark /20`."""
    found = _SCALE.search(title.lower())
    return (int(found["low"] or 0), int(found["high"])) if found else None


def has_no_most(title: str) -> bool:
    """Even where its values happen to stay within 0 to 1."""
    return bool(
        re.search(
            r"\b([wct]er|loss|mae|r?mse)\b|distance|perplexity|error rate|(abs(olute)?|squared?) err", spaced(title)
        )
    )


def names_a_rate(title: str) -> bool:
    """Whose figures up to 100 are percentages."""
    return bool(_OF_A_RATE.search(spaced(title)))


def is_in_hundreds(title: str, numbers: "pd.Series[float]") -> bool:
    """An accuracy of 4.5 is a grade rather than 4.5%, which an error rate may well be."""
    least = 1 if re.search(r"rate\b|percent|pct|pass", spaced(title)) else _HIGHEST_GRADE
    return names_a_rate(title) and not scale_in(title) and least < numbers.max() <= 100
