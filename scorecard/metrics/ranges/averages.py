"""Means, ratios and pass^k in every resample at once: sums for each unit, times how often each is drawn.

Errored trials follow the rules of the mean and of the ratio, applied anew in each resample.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scorecard.base.columns import ERRORED
from scorecard.base.precision import Floats
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges.intervals import Interval, RangeSpec
from scorecard.metrics.ranges.panel import Panel, Readings, Resampler
from scorecard.metrics.ranges.spans import Levels

_ERRORS_AT_ONCE = 1000


class Totals(NamedTuple):
    """A row for each candidate, and a column for each unit."""

    top: Floats
    bottom: Floats
    counted: Floats  # trials that have a value of their own
    observations: Floats  # for each candidate, the most that its trials could be worth, if they were independent
    errors: "_Errors | None" = None


def totals_of(metric: Metric, panel: Panel, readings: Readings) -> Totals:
    """For a mean or a ratio."""
    values, per, errored, answered, _ = readings
    # Where lower is better an error has no value of its own, and the figure rests on the answers.
    counted = answered | errored if metric.better == "higher" or metric.column == ERRORED else answered
    each = counted if per is None else np.where(counted, np.nan_to_num(per), 0.0)
    return Totals(
        top=panel.totals(values, answered),
        bottom=panel.totals(answered if per is None else per, answered),
        counted=panel.unit_sums(panel.case_sums(counted)),
        observations=panel.case_sums(each).sum(axis=1),
        errors=_Errors(metric, panel, readings) if errored.any() else None,
    )


class Averages(Resampler):
    """The resampler of a quotient of totals."""

    def __init__(self, metric: Metric, totals: Totals, levels: Sequence[Levels | None]) -> None:
        self._metric, self._totals, self._levels = metric, totals, levels
        self.weights = totals.errors.bottom if totals.errors and metric.better == "higher" else totals.bottom
        self.units_with_a_value = np.count_nonzero(totals.counted, axis=1)

    def over(self, counts: Floats) -> Floats:
        top, bottom = self._totals.top @ counts, self._totals.bottom @ counts
        answered = _quotient(top, bottom)
        if self._totals.errors is None:
            return answered
        with_errors = self._totals.errors.over(counts, top, bottom)
        if self._metric.column == ERRORED:
            return with_errors
        worse: Floats = (np.fmin if self._metric.better == "higher" else np.maximum)(with_errors, answered)
        return worse

    def interval(
        self, candidate: int, figure: float, draws: Floats, size: float, spec: RangeSpec
    ) -> tuple[Interval, float]:
        if (levels := self._levels[candidate]) is None:
            return super().interval(candidate, figure, draws, size, spec)
        bounds = levels.interval(figure, draws, size, self._totals.observations[candidate], spec)
        return bounds, levels.span.width / size


class _Errors:
    """The figure with the errored trials counted in."""

    def __init__(self, metric: Metric, panel: Panel, readings: Readings) -> None:
        values, per, errored, answered, _ = readings
        counted, below = answered | errored, np.ones(len(values)) if per is None else per
        self._answers = panel.totals(answered, answered)
        self._is_floored = metric.better == "lower" and metric.column != ERRORED
        if self._is_floored:  # at least the usual value, and for a ratio it achieves nothing
            top, below = np.where(errored, 0.0, values), below if per is None else np.where(errored, 0.0, below)
        else:
            top = values if metric.column == ERRORED else np.where(errored, readings.lowest(panel), values)
        self._top, self.bottom = panel.totals(top, counted), panel.totals(np.nan_to_num(below), counted)
        self._as_usual = panel.totals(errored if self._is_floored else errored & np.isnan(below), counted)
        recorded = np.flatnonzero(errored & ~np.isnan(values) & self._is_floored)
        recorded = recorded[np.lexsort((values[recorded], panel.case[recorded], panel.candidate[recorded]))]
        self._owners, self._units = panel.candidate[recorded], panel.unit[recorded]
        self._values, self._weights = values[recorded], panel.weights(counted)[recorded]

    def over(self, counts: Floats, answered_top: Floats, answered_bottom: Floats) -> Floats:
        top, bottom, as_usual = self._top @ counts, self.bottom @ counts, self._as_usual @ counts
        usual = _quotient(answered_top if self._is_floored else answered_bottom, self._answers @ counts)
        if self._is_floored:
            return _quotient(top + usual * as_usual + self._excess(counts, usual), bottom)
        return _quotient(top, bottom + np.nan_to_num(usual) * as_usual)

    def _excess(self, counts: Floats, usual: Floats) -> Floats:
        """By how much errors such as timeouts recorded more than the usual value."""
        excess = np.zeros_like(usual)
        for owner in np.unique(self._owners):
            own = np.flatnonzero((self._owners == owner) & (self._values > np.fmin.reduce(usual[owner])))
            for start in range(0, len(own), _ERRORS_AT_ONCE):
                some = own[start : start + _ERRORS_AT_ONCE]
                above = np.maximum(self._values[some, None] - usual[owner], 0)
                excess[owner] += self._weights[some] @ (above * counts[self._units[some]])
        return excess


def _quotient(top: Floats, bottom: Floats) -> Floats:
    quotient = top / bottom
    return np.where(np.isfinite(quotient), quotient, np.nan)
