"""A pass rate that is known only by its counts: its exact interval, and unpaired tests between two."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import scipy  # it loads each of its parts on first use

from scorecard.metrics.ranges.intervals import USUAL, Interval, RangeSpec, clopper_pearson

_SLACK = 1e-6  # of one pass, for the floats
_NEAR_ENOUGH = 3  # counts that round to one figure, of which the nearest is taken


class PassCount(NamedTuple):
    """So many passes in so many cases. `fewest` and `most` differ only where a rate was rounded coarsely."""

    fewest: int
    most: int
    cases: int

    def interval(self, spec: RangeSpec = USUAL) -> Interval:
        low, high = (clopper_pearson(passes / self.cases, self.cases, spec) for passes in (self.fewest, self.most))
        return Interval(low.low, high.high)


def count_behind(share: float, cases: int, rounding: float) -> PassCount | None:
    """None where no whole count gives that share, to within `rounding` either way."""
    fewest = max(math.ceil((share - rounding) * cases - _SLACK), 0)
    most = min(math.floor((share + rounding) * cases + _SLACK), cases)
    if fewest > most:
        return None
    if most - fewest < _NEAR_ENOUGH:
        fewest = most = round(share * cases)
    return PassCount(fewest, most, cases)


def fisher_p(first: PassCount, second: PassCount) -> float:
    """Two-sided, on the counts that bring the two closest."""
    low, high = sorted((first, second), key=lambda each: (each.fewest / each.cases, each))
    if low.most * high.cases >= high.fewest * low.cases:
        return 1.0
    table = [[low.most, low.cases - low.most], [high.fewest, high.cases - high.fewest]]
    return float(scipy.stats.fisher_exact(table).pvalue)


def holm(p_values: Mapping[str, float]) -> dict[str, float]:
    adjusted, highest = {}, 0.0
    for done, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        adjusted[name] = highest = max(highest, min(1.0, (len(p_values) - done) * p_values[name]))
    return adjusted
