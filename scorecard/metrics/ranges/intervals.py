"""95% intervals. docs/reference/statistics.md names the methods, and how often each covers a known truth."""

import math
from typing import NamedTuple

import numpy as np
import scipy  # it loads each of its parts on first use

from scorecard.base.precision import Floats

LEVEL = 0.95
TAIL = 0.025
_UNSEEN = 0.25  # of a unit that fails throughout, and of one that passes throughout


class Interval(NamedTuple):
    """An infinite end is open: the data sets no bound there."""

    low: float
    high: float

    def within(self, lowest: float, highest: float) -> "Interval":
        return Interval(*(min(max(end, lowest), highest) for end in self))


class RangeSpec(NamedTuple):
    """How often the truth may lie past each end, and how many times as many cases the range supposes."""

    tail: float = TAIL
    growth: float = 1.0


USUAL = RangeSpec()


def clopper_pearson(rate: float, trials: float, spec: RangeSpec = USUAL) -> Interval:
    passes, failures = rate * trials * spec.growth, (1 - rate) * trials * spec.growth
    low = scipy.special.betaincinv(passes, failures + 1, spec.tail) if passes > 0 else 0
    high = scipy.special.betaincinv(passes + 1, failures, 1 - spec.tail) if failures > 0 else 1
    return Interval(float(low), float(high))


def effective_trials(rate: float, variance: float, units: float, most: float) -> float:
    """How many independent trials would give a rate that variance (Korn and Graubard).

    A sample that happens to lack the cases that always fail shows too little variance, and at a rate of 1 none. So
    a fraction of such a unit, and of its opposite, is mixed in.
    """
    mixed = (units * rate + _UNSEEN) / (units + 2 * _UNSEEN)
    squares = units * (units * variance + (rate - mixed) ** 2) + _UNSEEN * (mixed**2 + (1 - mixed) ** 2)
    trials = units * mixed * (1 - mixed) * (units + 2 * _UNSEEN) / squares
    return max(min(trials, most), units)


class Spread(NamedTuple):
    """How a figure varies between resamples."""

    seen: float  # the standard error that the resamples show
    skew: float
    units: float
    unseen: float = 0.0  # how far one unit of a kind that the sample lacks could move it
    beyond: tuple[float, float] = (0.0, 0.0)  # further reach, below and above, that no resample shows
    looks: float = 1.0  # how often a lead may be tested while the sample grows

    @property
    def error(self) -> float:
        """Never 0 for two rates, even where they agree in every case."""
        return max(math.hypot(self.seen, math.sqrt(_UNSEEN) * self.unseen), self.unseen)

    def reach(self, tail: float = TAIL) -> tuple[float, float]:
        """How far below and above the figure the truth may lie: Student's t, and more on the long side."""
        t = float(scipy.special.stdtrit(max(self.units - 1, 1), 1 - tail))
        # The terms for skew in the Cornish-Fisher expansion of a studentized mean.
        lean = self.seen * (abs(self.skew) * (2 * t * t + 1) / 6 + self.skew**2 * 5 * t * (4 * t * t - 1) / 72)
        below, above = (t * self.error + (lean if side * self.skew > 0 else 0) for side in (-1, 1))
        return math.hypot(below, self.beyond[0]), math.hypot(above, self.beyond[1])

    def grown(self, times: float) -> "Spread":
        """With that many times as many units. How far a percentile then reaches is for the caller to say."""
        root = math.sqrt(times)
        return self._replace(
            seen=self.seen / root, skew=self.skew / root, units=self.units * times, unseen=self.unseen / times
        )

    def around(self, figure: float, spec: RangeSpec = USUAL) -> Interval:
        if not math.isfinite(figure + self.seen):
            return Interval(-math.inf, math.inf)
        below, above = self.grown(spec.growth).reach(spec.tail)
        return Interval(figure - below, figure + above)


def spread_of(draws: Floats, units: float) -> Spread:
    """It is without bound where too many resamples have no figure, as when a ratio is left without a divisor."""
    known = draws[np.isfinite(draws)]
    if len(known) < len(draws) * (1 - TAIL) or not units > 1:
        return Spread(math.inf, 0.0, units)
    if not (width := float(np.ptp(known))):
        return Spread(0.0, 0.0, units)
    centred = (known - known.min()) / width  # so that no power overflows
    centred -= centred.mean()
    squares = centred * centred
    deviation = math.sqrt(squares.mean())
    skew = float((squares * centred).mean()) / deviation**3
    return Spread(width * deviation * math.sqrt(units / (units - 1)), min(max(skew, -1), 1), units)
