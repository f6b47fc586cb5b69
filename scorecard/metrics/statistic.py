"""A mean, an extreme or a percentile over one candidate's trials."""

import math
from bisect import bisect_left
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorecard.base.categories import Integers
from scorecard.base.precision import Floats, total
from scorecard.metrics.metric import ERRORED, Metric

Flags = NDArray[np.bool_]


class Measure(NamedTuple):
    figure: float  # NaN where it is not known
    counted: Floats  # what each trial counts as; NaN for one that is left out
    per: Floats | None = None  # for a ratio, what each adds to the denominator
    short_cases: Integers | None = None  # for pass^k, those with fewer than k scored trials
    rests_on_a_timeout: bool = False  # which has no duration, so that the figure is not known

    @property
    def used(self) -> int:
        """How many trials the figure is taken over."""
        return int(np.count_nonzero(~np.isnan(self.counted)))


def nearest_rank(count: int, percent: Fraction) -> int:
    """Position of a percentile among `count` sorted values, starting at 1."""
    # Exact, because floats put p7 of 100 values at rank 8.
    return math.ceil(percent * count / 100)


def with_timeouts(recorded: Floats, timed_out: Flags) -> Floats:
    """A timeout without a duration ranks above every finished trial."""
    return np.where(timed_out & ~(recorded > 0), np.inf, recorded)


def measure(metric: Metric, recorded: Floats, errored: Flags, cases: Integers | None) -> Measure:
    """With `cases`, each case has the same weight; without, each trial has."""
    if metric.column == ERRORED:
        errored = np.zeros_like(errored)  # the error rate needs no stand-in for an error
    gaps = np.isnan(recorded) & ~errored
    values = np.where(gaps, metric.missing, recorded) if isinstance(metric.missing, float) else recorded
    answered = statistic(metric, np.where(errored, np.nan, values) if errored.any() else values, cases)
    unknown = (metric.missing is None and gaps.any()) or (math.isnan(answered) and not errored.all())
    if not errored.any():
        return Measure(math.nan if unknown else answered, values)

    # An error is the candidate's failure, and never leaves the figure better than the other trials make it.
    if metric.better == "higher":
        counted = np.where(errored, np.nanmin(values, initial=0.0), values)
        # Where figures run below 0, a stand-in of 0 would make nothing but errors look good.
        unknown |= math.isnan(answered) and metric.reaches_below_zero
        figure = np.fmin(statistic(metric, counted, cases), answered)
    else:
        counted = np.where(errored, np.maximum(np.where(np.isnan(values), answered, values), answered), values)
        figure = np.maximum(statistic(metric, counted, cases), answered)
        if math.isinf(figure):
            return Measure(math.nan, counted, rests_on_a_timeout=not unknown)
    return Measure(math.nan if unknown else float(figure), counted)


def statistic(metric: Metric, values: Floats, cases: Integers | None) -> float:
    known = ~np.isnan(values)
    values = values if known.all() else values[known]
    if not len(values):
        return math.nan
    if metric.aggregate in ("min", "max"):
        return float(values.min() if metric.aggregate == "min" else values.max())
    if metric.percent is None and values.max() == math.inf:
        return math.inf
    if cases is None:
        return float(total(values) / len(values)) if metric.percent is None else _at_rank(values, metric.percent)
    shares = shares_of(known, cases)
    if metric.percent is not None:
        return _percentile(values, shares, metric.percent)
    return float(weighted_total(values, shares) / _weight(shares))


def weighted_total(values: Floats, shares: Integers) -> Fraction:
    parts = (total(values[shares == share]) / share for share in np.flatnonzero(np.bincount(shares)).tolist())
    return sum(parts, Fraction(0))


def shares_of(known: Flags, cases: Integers | None) -> Integers:
    """For each known trial, among how many its case's weight is split. 1 where each trial has the same weight."""
    if cases is None:
        return np.ones(np.count_nonzero(known), dtype=np.intp)
    _, position, sizes = np.unique(cases[known], return_inverse=True, return_counts=True)
    return sizes[position]


def _weight(shares: Integers) -> Fraction:
    trials = np.bincount(shares)
    return sum((Fraction(int(trials[share]), share) for share in np.flatnonzero(trials).tolist()), Fraction(0))


def _at_rank(values: Floats, percent: Fraction) -> float:
    position = nearest_rank(len(values), percent) - 1
    return float(np.partition(values, position)[position])


def _percentile(values: Floats, shares: Integers, percent: Fraction) -> float:
    """The smallest value whose cumulative weight reaches the percentage. Always an observed value."""
    if shares.min() == shares.max():
        return _at_rank(values, percent)
    order = np.argsort(values)
    values, shares = values[order], shares[order]
    needed = _weight(shares) * percent / 100
    return float(values[bisect_left(range(len(values)), needed, key=lambda last: _weight(shares[: last + 1]))])
