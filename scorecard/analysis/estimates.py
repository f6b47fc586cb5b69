"""Every figure with its resamples and its interval."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.analysis.averages import Average, readings_of
from scorecard.analysis.intervals import Interval, Spread, clopper_pearson, effective_trials, spread_of
from scorecard.analysis.percentiles import Percentile
from scorecard.analysis.resamples import FEWEST_UNITS, RESAMPLES, Panel, effective_units
from scorecard.selection.precision import Floats, significant
from scorecard.study.rules import ERRORED, Metric
from scorecard.study.study import Study, is_pass_or_fail

Progress = Callable[[float], None]  # is told the share of the work that is done
SAME = 5e-13  # half a unit of the 12th digit, at most
_BEYOND_AN_EXTREME = 1.25  # standard errors; without it the simulation finds too many false leads


class Estimate(NamedTuple):
    figure: float
    draws: Floats  # the figure in each resample; NaN where it has none
    bounds: Interval  # however few units there are
    units: int  # that have a value
    size: float  # how many of equal weight those are worth
    unseen: float  # how far one unit of a kind that the sample lacks could move it

    @property
    def interval(self) -> Interval | None:
        return self.bounds if self.units >= FEWEST_UNITS and not math.isnan(self.figure) else None


class Difference(NamedTuple):
    value: float
    interval: Interval


def paired_spread(first: Estimate, second: Estimate) -> Spread:
    """Both are from the same resamples, so what makes a case hard for both cancels."""
    with np.errstate(all="ignore"):
        draws = first.draws - second.draws
        return spread_of(draws, min(first.size, second.size), math.hypot(first.unseen, second.unseen))


def difference(first: Estimate, second: Estimate) -> Difference:
    value = significant(first.figure) - significant(second.figure)
    return Difference(value, paired_spread(first, second).around(value))


class Limits(NamedTuple):
    """What a metric's values can be."""

    lowest: float
    highest: float

    @property
    def width(self) -> float:
        return self.highest - self.lowest


def limits_of(study: Study, metric: Metric) -> Limits:
    """Both are finite for a rate, and for a grade that stays on its scale."""
    values, scale = study.values[metric.column], metric.scoring_scale
    if isinstance(metric.missing, float):
        values = values.fillna(metric.missing)
    open_ended = Limits(-math.inf if (values < 0).any() else 0.0, math.inf)
    if metric.is_rate or metric.repeats:
        return Limits(0.0, 1.0)
    if metric.unit not in (None, "%"):
        return open_ended
    is_a_share = open_ended.lowest == 0 and not (values > (study.values[metric.per] if metric.per else 1)).any()
    could_be_more = max([*metric.limits, *(metric.scale or ()), 0]) > 1
    if is_a_share and not could_be_more and (metric.better == "higher" or is_pass_or_fail(values)):
        return Limits(0.0, 1.0)
    if (
        metric.better == "higher"
        and scale
        and not metric.per
        and not ((values < scale.worst) | (values > scale.best)).any()
    ):
        return Limits(min(scale.worst, 0.0) if study.trials[ERRORED].any() else scale.worst, scale.best)
    return open_ended


class Estimator:
    """One metric over one panel. It is given every block of resamples, and then gives the estimates."""

    def __init__(self, study: Study, metric: Metric, limits: Limits, panel: Panel, figures: "pd.Series[float]") -> None:
        readings = readings_of(study, metric, panel)
        kind = Average if metric.aggregate == "mean" or metric.repeats else Percentile
        self._statistic: Average | Percentile = kind(metric, panel, readings)
        self._metric, self._limits, self._candidates = metric, limits, panel.candidates
        self._figures: Floats = np.asarray(figures[panel.candidates], dtype=np.float64)
        self._draws = np.empty((len(panel.candidates), RESAMPLES))
        sizes: Floats = np.abs(self._figures)
        if limits.lowest < 0 and kind is Average and not metric.per:  # mixed signs cancel the leading digits
            sizes[:] = [np.nanmax(np.abs(readings.values[part]), initial=0) for part in panel.parts()]
        self._noise = SAME * sizes

    def add(self, block: slice, counts: Floats) -> None:
        draws, figures = self._statistic.over(counts), self._figures[:, None]
        # What is unknown in the study stays so, even in a resample that misses the gap.
        self._draws[:, block] = np.where(
            np.isnan(figures) | (np.abs(draws - figures) <= self._noise[:, None]), figures, draws
        )

    def estimates(self) -> dict[str, Estimate]:
        return {name: self._estimate(at) for at, name in enumerate(self._candidates)}

    def _estimate(self, at: int) -> Estimate:
        statistic, limits, figure, draws = self._statistic, self._limits, float(self._figures[at]), self._draws[at]
        units, size = int(statistic.units_with_a_value[at]), effective_units(statistic.weights[at])
        if math.isnan(figure + size):
            return Estimate(figure, draws, Interval(*limits), 0, 1.0, 0.0)
        unseen = 0.0
        if isinstance(statistic, Percentile):
            bounds = statistic.interval(at)
            # No resample goes beyond the extreme that was seen, though other cases would.
            unseen = _BEYOND_AN_EXTREME * spread_of(draws, size).seen if self._metric.is_extreme else 0.0
        elif math.isfinite(limits.width):
            rate = min(max((figure - limits.lowest) / limits.width, 0), 1)
            variance = float(np.nanvar(draws / limits.width))
            shares = clopper_pearson(rate, effective_trials(rate, variance, size, statistic.observations[at]))
            bounds = Interval(*(limits.lowest + share * limits.width for share in shares))
            unseen = limits.width / size
        else:
            bounds = spread_of(draws, size).around(figure)
        low, high = bounds.within(*limits)
        return Estimate(figure, draws, Interval(min(low, figure), max(high, figure)), units, size, unseen)
