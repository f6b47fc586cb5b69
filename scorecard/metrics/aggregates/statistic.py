"""What the aggregates of one column share: how gaps and errors count."""

import math
from abc import abstractmethod

import numpy as np

from scorecard.base.categories import Integers
from scorecard.base.columns import ERRORED
from scorecard.base.precision import Floats
from scorecard.metrics.aggregate import Aggregate, Measure, Sample
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges import sequences
from scorecard.metrics.ranges.intervals import Interval


class Statistic(Aggregate):
    """An aggregate that is a function of one column's values."""

    @abstractmethod
    def of_known(self, values: Floats, cases: Integers | None) -> float:
        """Of at least one value. With `cases`, each case has the same weight; without, each trial has."""

    def of(self, values: Floats, cases: Integers | None) -> float:
        """Of the values that are not NaN."""
        known = ~np.isnan(values)
        if not known.any():
            return math.nan
        if known.all():
            return self.of_known(values, cases)
        return self.of_known(values[known], None if cases is None else cases[known])

    def measure(self, metric: Metric, sample: Sample) -> Measure:
        errored, cases = sample.errored, sample.weighted_cases
        if metric.column == ERRORED:
            errored = np.zeros_like(errored)  # the error rate needs no stand-in for an error
        gaps = np.isnan(sample.values) & ~errored
        values = np.where(gaps, metric.missing, sample.values) if isinstance(metric.missing, float) else sample.values
        answered = self.of(np.where(errored, np.nan, values) if errored.any() else values, cases)
        unknown = (metric.missing is None and gaps.any()) or (math.isnan(answered) and not errored.all())
        if not errored.any():
            return Measure(math.nan if unknown else answered, values)

        # An error is the candidate's failure, and never leaves the figure better than the other trials make it.
        if metric.better == "higher":
            counted = np.where(errored, np.nanmin(values, initial=0.0), values)
            # Where figures run below 0, a stand-in of 0 would make nothing but errors look good.
            unknown |= math.isnan(answered) and metric.reaches_below_zero
            figure = np.fmin(self.of(counted, cases), answered)
        else:
            counted = np.where(errored, np.maximum(np.where(np.isnan(values), answered, values), answered), values)
            figure = np.maximum(self.of(counted, cases), answered)
            if math.isinf(figure):
                return Measure(math.nan, counted, rests_on_a_timeout=not unknown)
        return Measure(math.nan if unknown else float(figure), counted)

    def sequence_of(self, metric: Metric, values: Floats, bounds: Interval | None, alpha: float) -> Interval:
        """`sequence`, for values with no gap and no error among them."""
        return sequences.OPEN

    def sequence(
        self, metric: Metric, sample: Sample, measured: Measure, bounds: Interval | None, alpha: float
    ) -> Interval:
        known = ~np.isnan(measured.counted)
        if metric.better == "higher" or metric.column == ERRORED:
            return self.sequence_of(metric, measured.counted[known], bounds, alpha)

        # An error counts as at least the figure of the other requests, which is itself known only within a range.
        # Copies of its estimate would pass for observations, and shrink the range onto it. So each end stands in.
        recorded, errored = sample.values[known], sample.errored[known]
        answered = self.sequence_of(metric, recorded[~errored], bounds, alpha / 2)
        if not errored.any():
            return answered

        def end(at: int) -> float:
            if math.isinf(stand_in := answered[at]):
                return stand_in
            counted = np.where(errored, np.fmax(recorded, stand_in), recorded)
            return max(stand_in, self.sequence_of(metric, counted, bounds, alpha / 2)[at])

        return Interval(end(0), end(1))
