"""A ratio of totals, such as cost per success or recall."""

import math
from contextlib import suppress

import numpy as np

from scorecard.base.categories import Integers
from scorecard.base.precision import Floats
from scorecard.metrics.metric import ERRORED, Metric
from scorecard.metrics.statistic import Flags, Measure, shares_of, statistic, weighted_total


def ratio(metric: Metric, above: Floats, below: Floats, errored: Flags, cases: Integers | None) -> Measure:
    """With `cases`, each case has the same weight; without, each trial has."""
    gaps = (np.isnan(above) | np.isnan(below)) & ~errored
    top, bottom = (np.where(gaps | errored, np.nan, values) for values in (above, below))
    if np.isinf(above).any():
        return Measure(math.nan, top, per=bottom, rests_on_a_timeout=True)
    figure = answered = _quotient(top, bottom, cases)
    if errored.any() and metric.column == ERRORED:  # errors per something need no stand-in for an error
        top, bottom = np.where(errored, above, top), _recorded_or_usual(metric, below, bottom, errored, cases)
        figure = _quotient(top, bottom, cases)
    elif errored.any():
        # An error achieves nothing, and uses up what it recorded, or else what a trial usually does.
        if metric.better == "higher":
            lowest = np.nanmin(above, initial=0.0)
            top = np.where(errored, lowest, top)
            bottom = _recorded_or_usual(metric, below, bottom, errored, cases)
        else:
            usual = statistic(metric, top, cases)
            top = np.where(errored, np.maximum(np.nan_to_num(above, nan=usual), usual), top)
            bottom = np.where(errored, 0.0, bottom)
        with_errors = _quotient(top, bottom, cases)
        if metric.better == "lower":
            figure = float(np.maximum(with_errors, answered))
        elif not math.isnan(answered) or (errored.all() and not metric.reaches_below_zero):
            figure = float(np.fmin(with_errors, answered))
    return Measure(math.nan if metric.missing is None and gaps.any() else figure, top, per=bottom)


def _recorded_or_usual(
    metric: Metric, recorded: Floats, answered: Floats, errored: Flags, cases: Integers | None
) -> Floats:
    return np.where(errored, np.nan_to_num(recorded, nan=statistic(metric, answered, cases)), answered)


def _quotient(above: Floats, below: Floats, cases: Integers | None) -> float:
    known = ~(np.isnan(above) | np.isnan(below))
    shares = shares_of(known, cases)
    with suppress(ZeroDivisionError, OverflowError):
        return float(weighted_total(above[known], shares) / weighted_total(below[known], shares))
    return math.nan
