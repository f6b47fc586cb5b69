"""Whether a judge favours the answer that it is shown first."""

import math
from typing import NamedTuple

import numpy as np

from scorecard.base.categories import Integers
from scorecard.base.precision import Floats, significant
from scorecard.metrics.pairs.comparisons import Comparisons
from scorecard.metrics.ranges.intervals import Interval, clopper_pearson, effective_trials
from scorecard.metrics.ranges.panel import FEWEST_UNITS, effective_units


class PositionEffect(NamedTuple):
    """Over the pairs that were judged in both orders."""

    comparisons: int
    first_wins: float  # with both orders weighted alike, so that strength cancels. A tie is half.
    interval: Interval | None  # None where the cases are too few
    on_the_same_cases: bool  # or else the two orders were shown on different ones

    @property
    def is_real(self) -> bool:
        return bool(self.interval and not self.interval.low <= 0.5 <= self.interval.high)


def position_effect(comparisons: Comparisons, unit_of_case: Integers) -> PositionEffect | None:
    """None where no pair was judged in both orders."""
    judged, size = comparisons.judged, len(comparisons.names)
    pair = np.minimum(judged.first, judged.second) * size + np.maximum(judged.first, judged.second)
    by_pair, by_case = (_weights(judged, groups) for groups in (pair, judged.case * size * size + pair))
    if not by_pair.any():
        return None
    # Where the order was drawn at random, a few cases have both by accident, and must not stand for the rest.
    is_most = 2 * np.count_nonzero(by_case) >= np.count_nonzero(by_pair)
    on_the_same_cases = bool(is_most or len(np.unique(judged.case[by_case > 0])) >= FEWEST_UNITS)
    weights = by_case if on_the_same_cases else by_pair
    used = np.flatnonzero(weights)
    used = used[np.lexsort((judged.won[used], weights[used]))]  # so that the order of the rows changes no last bit
    won, weights = judged.won[used], weights[used] / math.fsum(weights)
    share = significant(math.fsum(won * weights))
    _, unit = np.unique(unit_of_case[judged.case[used]], return_inverse=True)
    interval = None
    if unit.max() + 1 >= FEWEST_UNITS:
        variance = math.fsum(np.bincount(unit, weights * (won - share)) ** 2)
        units = effective_units(np.bincount(unit, weights).astype(float))
        interval = clopper_pearson(share, effective_trials(share, variance, units, math.inf))
    return PositionEffect(len(used), share, interval, on_the_same_cases)


def _weights(judged: Comparisons, groups: Integers) -> Floats:
    """Within a group, each order weighs as much as the rarer one. A group with one order weighs nothing."""
    distinct, group = np.unique(groups, return_inverse=True)
    order = (judged.first < judged.second).astype(int)
    sizes = np.bincount(2 * group + order, minlength=2 * len(distinct)).reshape(-1, 2)
    return np.asarray(sizes.min(axis=1)[group] / sizes[group, order])
