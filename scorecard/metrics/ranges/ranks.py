"""Percentiles and extremes in every resample at once, from trials that are sorted only once."""

import math
from bisect import bisect_left
from itertools import pairwise

import numpy as np
import scipy

from scorecard.base.categories import Integers
from scorecard.base.precision import Floats
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges.intervals import Interval, RangeSpec, clopper_pearson, effective_trials
from scorecard.metrics.ranges.panel import Panel, Readings, Resampler, effective_units

_STANDARD_ERRORS = 4  # how far around its rank a percentile is expected. Beyond that it is only slower.
_CELLS_AT_ONCE = 2_000_000
_ALMOST_ALL = 1 - 1e-12  # weights such as thirds do not add up exactly
_ANY_WEIGHT = 1e-9


class Ranked:
    """One candidate's sorted trials, in bins: narrow ones around the rank, and one for each side of those."""

    def __init__(self, share: float, values: Floats, units: Integers, weights: Floats, unit_count: int) -> None:
        kept = np.flatnonzero(weights > 0)
        order = kept[np.argsort(values[kept])]
        self._share, self._values, self._units, self._weights = share, values[order], units[order], weights[order]
        self.unit_weights = np.bincount(self._units, self._weights, minlength=unit_count).astype(float)
        trials = len(order)
        size = effective_units(self.unit_weights) if trials else 1
        self._rank = self._position(np.cumsum(self._weights), self._weights.sum())
        reach = math.ceil(trials * _STANDARD_ERRORS * (math.sqrt(share * (1 - share) / size) + 1 / size))
        near = range(max(0, self._rank - reach), min(trials, self._rank + reach), math.isqrt(2 * reach) + 1)
        self._edges = np.unique([0, *near, near.stop, trials])
        bins = np.repeat(np.arange(len(self._edges) - 1), np.diff(self._edges))
        self._bins = scipy.sparse.csr_array(
            (self._weights, (bins, self._units)), shape=(len(self._edges) - 1, unit_count)
        )

    def _needed(self, whole: Floats) -> Floats:
        return np.maximum(whole * self._share * _ALMOST_ALL, _ANY_WEIGHT)

    def _position(self, reached: Floats, whole: Floats) -> int:
        return int(np.count_nonzero(reached < self._needed(whole)))

    def over(self, counts: Floats) -> Floats:
        figures = np.full(counts.shape[1], np.nan)
        before = np.cumsum(np.vstack([np.zeros(counts.shape[1]), self._bins @ counts]), axis=0)
        needed = self._needed(before[-1])
        bin_of = np.count_nonzero(before[1:] < needed, axis=0)
        for at, (start, stop) in enumerate(pairwise(self._edges)):
            inside, width = np.flatnonzero(bin_of == at), max(1, _CELLS_AT_ONCE // (stop - start))
            for first in range(0, len(inside), width):
                some = inside[first : first + width]
                drawn = counts[self._units[start:stop, None], some] * self._weights[start:stop, None]
                short = np.count_nonzero(before[at, some] + np.cumsum(drawn, axis=0) < needed[some], axis=0)
                figures[some] = self._values[np.minimum(start + short, stop - 1)]
        return figures

    def interval(self, spec: RangeSpec) -> Interval:
        """Woodruff's: the values below which the percentile's share of all trials may lie. An end may be open."""
        if not (trials := len(self._values)):
            return Interval(math.nan, math.nan)
        whole, figure = self._weights.sum(), self._values[self._rank]
        below = np.bincount(self._units, self._weights * (self._values <= figure), minlength=len(self.unit_weights))
        share = min(1.0, float(below.sum() / whole))
        variance = float(np.square((below - share * self.unit_weights) / whole).sum())
        size = effective_trials(share, variance, effective_units(self.unit_weights), trials)
        shares = np.minimum(np.append(0, np.cumsum(self._weights)) / whole, 1)  # of the trials before each

        def shares_below(at: int) -> Interval:
            return clopper_pearson(shares[at], size, spec)

        low = bisect_left(range(trials), True, key=lambda at: shares_below(at).high > self._share) - 1
        high = bisect_left(range(trials), True, key=lambda at: shares_below(at + 1).low >= self._share)
        return Interval(self._values[low] if low >= 0 else -math.inf, self._values[high] if high < trials else math.inf)


class Ranks(Resampler):
    """The resampler of a percentile. With errors it gives the worse of two: over the answers, and over all trials."""

    reaches_past_resamples = True

    def __init__(self, metric: Metric, share: float, panel: Panel, readings: Readings) -> None:
        values, _, errored, answered, _ = readings
        self._worse = np.fmin if metric.better == "higher" else np.maximum
        # Raising an error to the answers' figure cannot lift the percentile above that figure, so it is not needed.
        stand_in = readings.lowest(panel) if metric.better == "higher" else np.where(np.isnan(values), -np.inf, values)
        versions = [(values, panel.weights(answered))]
        versions.append((np.where(errored, stand_in, values), panel.weights(answered | errored)))
        units = panel.unit
        self._ranked = [
            [
                Ranked(share, each[part], units[part], weights[part], len(panel.units))
                for each, weights in versions[: 1 + int(errored[part].any())]
            ]
            for part in panel.parts()
        ]
        self.weights = np.array([own[-1 if metric.better == "higher" else 0].unit_weights for own in self._ranked])
        self.units_with_a_value = np.count_nonzero(self.weights, axis=1)

    def over(self, counts: Floats) -> Floats:
        return np.array([self._worse.reduce([each.over(counts) for each in own]) for own in self._ranked])

    def interval(
        self, candidate: int, figure: float, draws: Floats, size: float, spec: RangeSpec
    ) -> tuple[Interval, float]:
        return Interval(*self._worse.reduce([each.interval(spec) for each in self._ranked[candidate]]).tolist()), 0.0
