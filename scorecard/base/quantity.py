"""What a metric measures. It is settled once, on loading, so that nothing later asks a name what it means."""

import re
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from scorecard.base import units

QuantityKind = Literal["share", "duration", "money", "count", "grade"]

_VERDICT_ON_IT = r"\w+ed|ok|over|flag|rate|ratio|score|wrong|bad|(in)?correct|(in)?valid|error|mismatch|missing"
_CALLED: dict[QuantityKind, re.Pattern[str]] = {
    "share": re.compile(r"\b(rate|share|fraction|proportion)$"),
    # `cost_exceeded` and `latency_ok` are verdicts on one.
    "money": re.compile(rf"\b(costs?|spend|prices?|kosten)\b(?! ({_VERDICT_ON_IT})\b)"),
    "duration": re.compile(
        r"(latenc[yie]+s?|duration|elapsed|(?<!on )(?<![a-z])(run|wall)?time|clock|ttft|latenz|dauer|zeit|延迟|耗时)\b"
        rf"(?! ({_VERDICT_ON_IT}|outs?|steps?)\b)"
    ),
    "count": re.compile(r"\b(tokens|count|num|n|number|retries|attempts|calls|turns|steps)\b(?! (per|rate))"),
}
_A_TARIFF = re.compile(
    r"(\bper|/) ([0-9]|[mk]?tok|char|succe|solved|correct|([mk]|million|thousand|word|page|pass|seat|user)\b|"
    r"(sec(ond)?|min(ute)?|h(our)?|day|week|mo(nth)?|year)\b)|\b(1[km]|1000|mtok|hourly|daily|monthly|yearly|annual)\b"
)


class Quantity(NamedTuple):
    kind: QuantityKind
    unit: str | None = None  # of its figures. A share without one runs from 0 to 1.
    is_rate: bool = False  # a share of trials or of a count, which is shown in percent
    is_a_tariff: bool = False  # money for something other than one request, such as a million tokens, or perhaps a run

    @property
    def is_fraction(self) -> bool:
        """A share that runs from 0 to 1."""
        return self.kind == "share" and self.unit is None

    @property
    def is_amount(self) -> bool:
        """Time or money: never below 0, and with no most."""
        return self.kind in ("duration", "money")


RATE = Quantity("share", is_rate=True)


def kind_of_unit(unit: str | None) -> QuantityKind | None:
    if unit in units.MILLISECONDS:
        return "duration"
    if unit in units.CURRENCIES:
        return "money"
    return "share" if unit == units.PERCENT else "count" if unit == units.TOKENS else None


def kind_called(title: str) -> QuantityKind | None:
    """By the unit in a name or a title, or else by its words."""
    words = units.spaced(title)
    by_words = (kind for kind, pattern in _CALLED.items() if pattern.search(words))
    return kind_of_unit(units.of_title(title)) or next(by_words, None)


def is_called_a_tariff(title: str) -> bool:
    return bool(_A_TARIFF.search(units.spaced(title)))


class Spelling(NamedTuple):
    """The columns of values whose cells or titles say what their numbers are."""

    in_percent: frozenset[str] = frozenset()  # by their cells
    verdicts: frozenset[str] = frozenset()  # written as pass or fail, and not as 0 and 1
    titled_percent: frozenset[str] = frozenset()


def is_pass_or_fail(values: "pd.Series[float]") -> bool:
    """Whether every value that there is, is 0 or 1."""
    numbers = values.to_numpy(dtype=float)
    # Most columns of measurements give themselves away at once.
    return all(((some == 0) | (some == 1) | np.isnan(some)).all() for some in (numbers[:1000], numbers))
