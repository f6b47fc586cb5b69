"""How many cases it takes until our own verdict is likely. docs/reference/size.md has the method."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import scipy

from scorecard.base import limits
from scorecard.confidence.resampling.leads import bar_for
from scorecard.metrics.ranges.intervals import Spread, clopper_pearson, effective_trials
from scorecard.metrics.ranges.panel import FEWEST_UNITS

POWER = 0.8
_LONGEST_STEP = 1000  # cases, between one more failure that a gate can bear and the next
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(48)


class Noise(NamedTuple):
    """The variance of a figure on one case: what repeats cannot remove, and what they divide."""

    between: float
    within: float

    def of(self, units: float, repeats: int) -> float:
        return (self.between + self.within / repeats) / units


class Contrast(NamedTuple):
    """How the difference between two candidates varies."""

    noise: Noise
    unseen: float  # how far one unit of an unseen kind could move it, were it the only unit
    looks: float = 1.0
    beyond: Callable[[float], tuple[float, float]] = lambda units: (0.0, 0.0)  # of its percentiles

    def spread(self, units: int, repeats: int) -> Spread:
        error = math.sqrt(self.noise.of(units, repeats))
        return Spread(error, 0.0, units, self.unseen / units, self.beyond(units), self.looks)


class Goal(ABC):
    """What a study is to show. Its units are cases, or clusters of them."""

    noise: Noise

    @abstractmethod
    def power(self, units: int, repeats: int) -> float:
        """How often a study of that size shows it."""

    def units_needed(self, repeats: int) -> int | None:
        """None past the most cases that a study may have."""
        return least(lambda units: self.power(units, repeats) >= POWER, FEWEST_UNITS, limits.CASES)


def least(is_enough: Callable[[int], bool], low: int, high: int) -> int | None:
    if not is_enough(high):
        return None
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if is_enough(middle) else (middle + 1, high)
    return low


@dataclass
class FindALead(Goal):
    """One candidate is that far ahead of all the others, which is the hardest case for a lead of that size."""

    lead: float
    contrast: Contrast
    candidates: int
    leaders_share: float = 0.5  # of the variance, which all its comparisons have in common
    allowance: Callable[[float], float] = lambda units: 0.0  # for its runaways

    def __post_init__(self) -> None:
        self.noise = self.contrast.noise

    def power(self, units: int, repeats: int) -> float:
        spread = self.contrast.spread(units, repeats)
        to_spare = self.lead - self.allowance(units) - bar_for(spread)
        if not spread.seen:
            return float(to_spare > 0)
        own, theirs = (spread.seen * math.sqrt(share) for share in (self.leaders_share, 1 - self.leaders_share))
        each = scipy.special.ndtr((to_spare + own * _NODES) / theirs)
        return float(each ** (self.candidates - 1) @ _WEIGHTS / _WEIGHTS.sum())


@dataclass
class ShowEqual(Goal):
    """Two are truly equal, and the range of their difference is to lie within the margin on both sides."""

    margin: float
    contrast: Contrast

    def __post_init__(self) -> None:
        self.noise = self.contrast.noise

    def power(self, units: int, repeats: int) -> float:
        spread = self.contrast.spread(units, repeats)
        if (to_spare := self.margin - max(spread.reach())) <= 0:
            return 0.0
        return 2 * NormalDist().cdf(to_spare / spread.seen) - 1 if spread.seen else 1.0


@dataclass
class PassAGate(Goal):
    """The range of a rate is to lie on the same side of a limit as the rate."""

    rate: float
    limit: float
    noise: Noise
    is_pass_or_fail: bool = True

    def power(self, units: int, repeats: int, *, in_whole_passes: bool = False) -> float:
        rate, limit = (self.rate, self.limit) if self.rate > self.limit else (1 - self.rate, 1 - self.limit)
        variance = self.noise.of(units, repeats)
        worth = effective_trials(rate, variance, units, units * repeats if self.is_pass_or_fail else math.inf)
        if clopper_pearson(1, worth).low < limit:
            return 0.0
        needed = scipy.optimize.brentq(lambda seen: clopper_pearson(seen, worth).low - limit, 0, 1)
        if not variance:
            return float(rate >= needed)
        trials = rate * (1 - rate) / variance
        passes = math.ceil(needed * units) if in_whole_passes else min(needed * trials + 0.5, trials)
        return float(scipy.special.betainc(passes, trials - passes + 1, rate))

    def units_needed(self, repeats: int) -> int | None:
        """With one trial of each case, passes come whole, so that one more case can lower the chance."""
        units = super().units_needed(repeats)
        are_whole = self.is_pass_or_fail and math.isclose(self.noise.of(1, repeats), self.rate * (1 - self.rate))
        if not (units and are_whole):
            return units
        nearby = count(max(FEWEST_UNITS, units - min(units // 2, _LONGEST_STEP)))
        return next(each for each in nearby if self.power(each, repeats, in_whole_passes=True) >= POWER)
