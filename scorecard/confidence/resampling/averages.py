"""Means, ratios and pass^k in every resample at once: sums for each unit, times how often each is drawn.

Errored trials follow the rules of `selection.statistic` and `selection.ratio`, applied anew in each resample.
"""

from typing import NamedTuple

import numpy as np

from scorecard.base.precision import Floats
from scorecard.confidence.resampling.resamples import Panel
from scorecard.measuring.measurer import recorded_values
from scorecard.metrics.metric import ERRORED, Metric
from scorecard.metrics.reliability import chance
from scorecard.metrics.statistic import Flags
from scorecard.study.study import Study

_ERRORS_AT_ONCE = 1000


class Readings(NamedTuple):
    """For each trial of a panel."""

    values: Floats  # with the plan's stand-in for a missing one
    per: Floats | None
    errored: Flags
    answered: Flags  # did not error, and has a value

    def lowest(self, panel: Panel) -> Floats:
        """What an error counts as where higher is better."""
        return np.array([np.nanmin(self.values[part], initial=0.0) for part in panel.parts()])[panel.candidate]


def readings_of(study: Study, metric: Metric, panel: Panel) -> Readings:
    values, errored = recorded_values(study, metric)[panel.rows], study.trials[ERRORED].to_numpy()[panel.rows]
    per = study.values[metric.per].to_numpy()[panel.rows] if metric.per else None
    if metric.column == ERRORED and per is None and not metric.repeats:
        errored = np.zeros_like(errored)
    if isinstance(metric.missing, float):
        values = np.where(np.isnan(values) & ~errored, metric.missing, values)
    return Readings(values, per, errored, ~errored & ~np.isnan(values if per is None else values + per))


class Average:
    """Tables have a row for each candidate and a column for each unit."""

    def __init__(self, metric: Metric, panel: Panel, readings: Readings) -> None:
        self._metric, self._errors = metric, None
        values, per, errored, answered = readings
        if k := metric.repeats:
            scored, passed = panel.case_sums(answered | errored), panel.case_sums(answered & (values == 1))
            self._top = panel.unit_sums(_chances(metric, scored, passed, k))
            self._bottom = panel.unit_sums(np.ones_like(scored))
        else:
            self._top = panel.totals(values, answered)
            self._bottom = panel.totals(answered if per is None else per, answered)
            self._errors = _Errors(metric, panel, readings) if errored.any() else None
        # Where lower is better an error has no value of its own, and the figure rests on the answers.
        counted = answered | errored if metric.better == "higher" or metric.column == ERRORED else answered
        self.weights = self._errors.bottom if self._errors and metric.better == "higher" else self._bottom
        self.units_with_a_value = np.count_nonzero(panel.unit_sums(panel.case_sums(counted)), axis=1)
        # The most that the trials could be worth, if they were all independent.
        each = counted if per is None else np.where(counted, np.nan_to_num(per), 0.0)
        self.observations = panel.case_sums(each).sum(axis=1) / (metric.repeats or 1)

    def over(self, counts: Floats) -> Floats:
        top, bottom = self._top @ counts, self._bottom @ counts
        answered = _quotient(top, bottom)
        if self._errors is None:
            return answered
        with_errors = self._errors.over(counts, top, bottom)
        if self._metric.column == ERRORED:
            return with_errors
        worse: Floats = (np.fmin if self._metric.better == "higher" else np.maximum)(with_errors, answered)
        return worse


class _Errors:
    """The figure with the errored trials counted in."""

    def __init__(self, metric: Metric, panel: Panel, readings: Readings) -> None:
        values, per, errored, answered = readings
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


def _chances(metric: Metric, scored: Floats, passed: Floats, k: int) -> Floats:
    base = int(scored.max()) + 1
    kinds, kind = np.unique((scored * base + passed).astype(np.int64), return_inverse=True)
    pairs = (divmod(each, base) for each in kinds.tolist())
    chances = [float(chance(metric, trials, passes, k)) if trials >= k else np.nan for trials, passes in pairs]
    return np.array(chances)[kind].reshape(scored.shape)
