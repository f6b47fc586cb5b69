"""From one metric's resamples to each candidate's estimate."""

import math
from collections.abc import Callable
from functools import partial
from statistics import NormalDist

import numpy as np
import pandas as pd

from scorecard.base.columns import ERRORED
from scorecard.base.precision import SAME, Floats
from scorecard.confidence.resampling.resamples import RESAMPLES
from scorecard.confidence.resampling.runaway_sizes import runaways_of
from scorecard.measuring.measurer import labels_of, recorded_values
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges.estimates import Estimate
from scorecard.metrics.ranges.intervals import TAIL, USUAL, Interval, RangeSpec, spread_of
from scorecard.metrics.ranges.panel import Panel, Readings, effective_units
from scorecard.metrics.ranges.spans import Spans
from scorecard.study.study import Study

Progress = Callable[[float], None]  # is told the share of the work that is done


class Estimator:
    """One metric over one panel. It is given every block of resamples, and then gives the estimates."""

    def __init__(self, study: Study, metric: Metric, spans: Spans, panel: Panel, figures: "pd.Series[float]") -> None:
        readings = readings_of(study, metric, panel)
        self._resampler = metric.aggregate.resampler(metric, panel, readings, spans)
        self._looks = self._resampler.looks * (study.rounds.looks if study.rounds else 1)
        self._possible, self._candidates = spans.possible, panel.candidates
        self._figures: Floats = np.asarray(figures[panel.candidates], dtype=np.float64)
        is_unbounded = metric.aggregate.is_average and metric.better == "lower" and math.isinf(spans.possible.highest)
        self._tails = runaways_of(study, metric, panel, readings, self._figures) if is_unbounded else []
        self._draws = np.empty((len(panel.candidates), RESAMPLES))
        is_foreign = study.foreign_to(metric)
        self._own_units = None if is_foreign is None else np.unique(panel.unit[~is_foreign[panel.rows]])
        magnitudes = self._resampler.magnitudes
        self._noise = SAME * (np.abs(self._figures) if magnitudes is None else magnitudes)

    def add(self, block: slice, counts: Floats) -> None:
        draws, figures = self._resampler.over(counts), self._figures[:, None]
        if self._own_units is not None:  # missing a load test's one case among many questions is no miss of its gates
            draws = np.where(counts[self._own_units].any(axis=0), draws, figures)
        # What is unknown in the study stays so, even in a resample that misses the gap.
        self._draws[:, block] = np.where(
            np.isnan(figures) | (np.abs(draws - figures) <= self._noise[:, None]), figures, draws
        )

    def estimates(self) -> dict[str, Estimate]:
        return {name: self._estimate(at) for at, name in enumerate(self._candidates)}

    def _estimate(self, at: int, spec: RangeSpec = USUAL) -> Estimate:
        resampler, figure, draws = self._resampler, float(self._figures[at]), self._draws[at]
        units, size = int(resampler.units_with_a_value[at]), effective_units(resampler.weights[at])
        if math.isnan(figure + size):
            return Estimate(figure, draws, Interval(*self._possible), 0, 1.0)
        bounds, unseen = resampler.interval(at, figure, draws, size, spec)
        low, high = bounds.within(*self._possible)
        held, is_open = Interval(min(low, figure), max(high, figure)), not all(map(math.isfinite, bounds))
        found = Estimate(figure, draws, held, units, size, unseen, is_open=is_open, looks=self._looks)
        found = found._replace(remade=partial(self._estimate, at))
        if resampler.reaches_past_resamples:
            # No resample goes past the slowest trial that was seen, though other cases would.
            errors = 2 * NormalDist().inv_cdf(spec.tail) / NormalDist().inv_cdf(TAIL)
            shown = errors * spread_of(draws, size).grown(spec.growth).seen
            below, above = (_excess(abs(end - figure), shown) for end in held)
            return found._replace(beyond=(below, above))
        if self._tails and not unseen:
            return found._replace(runaways=(self._tails[at]._replace(error=spread_of(draws, size).seen),))
        return found


def _excess(reach: float, shown: float) -> float:
    """What must be added to `shown`, as errors add, to make `reach`."""
    return reach * math.sqrt(1 - (shown / reach) ** 2) if reach > shown else 0.0


def readings_of(study: Study, metric: Metric, panel: Panel) -> Readings:
    values, errored = recorded_values(study, metric)[panel.rows], study.trials[ERRORED].to_numpy()[panel.rows]
    per = study.values[metric.per].to_numpy()[panel.rows] if metric.per else None
    if metric.column == ERRORED and per is None and not metric.aggregate.repeats:
        errored = np.zeros_like(errored)
    if isinstance(metric.missing, float):
        values = np.where(np.isnan(values) & ~errored, metric.missing, values)
    if (is_foreign := study.foreign_to(metric)) is not None:
        values, errored = np.where(is_foreign[panel.rows], np.nan, values), errored & ~is_foreign[panel.rows]
    answered, labels = ~errored & ~np.isnan(values if per is None else values + per), labels_of(study, metric)
    return Readings(values, per, errored, answered, None if labels is None else labels[panel.rows])
