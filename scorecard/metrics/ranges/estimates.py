"""A figure with its resamples and its interval, and the difference between two."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scorecard.base.precision import Floats, significant
from scorecard.metrics.ranges.intervals import USUAL, Interval, RangeSpec, Spread, spread_of
from scorecard.metrics.ranges.panel import FEWEST_UNITS
from scorecard.metrics.ranges.runaways import Runaways

_EDGE = 1e-9  # a difference that just equals the allowance does not survive it


class Estimate(NamedTuple):
    """A figure, with its resamples and its range."""

    figure: float
    draws: Floats  # the figure in each resample; NaN where it has none
    bounds: Interval  # however few units there are
    units: int  # that have a value
    size: float  # how many of equal weight those are worth
    unseen: float = 0.0  # how far one unit of a kind that the sample lacks could move it
    beyond: tuple[float, float] = (0.0, 0.0)  # how far below and above a percentile may lie, past what resamples show
    is_open: bool = False  # the trials are too few to bound it on one side
    runaways: tuple[Runaways, ...] = ()  # one for each unbounded mean in it
    looks: float = 1.0  # how often a lead may be tested while people label more, or rounds are run
    remade: "Callable[[RangeSpec], Estimate] | None" = None  # a metric's, with another kind of range

    def under(self, spec: RangeSpec) -> "Estimate":
        return self.remade(spec) if self.remade and spec != USUAL else self

    @property
    def interval(self) -> Interval | None:
        return self.bounds if self.units >= FEWEST_UNITS and not math.isnan(self.figure) else None

    def allowance(self, growth: float = 1.0) -> float:
        """How much worse unseen runaways would make it. Added up, since one that costs more also takes longer."""
        return sum(sorted(tail.allowance(growth) for tail in self.runaways), 0.0)


class Difference(NamedTuple):
    """One estimate less another, with the range of that."""

    value: float
    interval: Interval
    allowance: float = 0.0  # of the better one, which the interval leaves out

    @property
    def within_allowance(self) -> bool:
        """Chance does not explain it, but unseen runaways could."""
        return 0 < max(self.interval.low, -self.interval.high) <= self.allowance * (1 + _EDGE)


def paired_spread(first: Estimate, second: Estimate) -> Spread:
    """Both are from the same resamples, so what makes a case hard for both cancels."""
    with np.errstate(all="ignore"):
        draws = first.draws - second.draws
        spread = spread_of(draws, min(first.size, second.size))
    beyond = math.hypot(first.beyond[0], second.beyond[1]), math.hypot(first.beyond[1], second.beyond[0])
    unseen, looks = math.hypot(first.unseen, second.unseen), max(first.looks, second.looks)
    return spread._replace(unseen=unseen, beyond=beyond, looks=looks)


def difference(first: Estimate, second: Estimate, sign: int = 1) -> Difference:
    """`sign` is -1 where lower is better."""
    value = significant(first.figure) - significant(second.figure)
    better = first if sign * value > 0 else second
    return Difference(value, paired_spread(first, second).around(value), better.allowance() if value else 0.0)
