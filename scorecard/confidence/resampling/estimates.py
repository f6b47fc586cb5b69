"""Every figure with its resamples and its interval."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.base.precision import SAME, Floats, significant
from scorecard.confidence.resampling.averages import Average, readings_of
from scorecard.confidence.resampling.percentiles import Percentile
from scorecard.confidence.resampling.resamples import FEWEST_UNITS, RESAMPLES, Panel, effective_units
from scorecard.confidence.resampling.spans import Span, Spans
from scorecard.confidence.resampling.tails import Tail, tails_of
from scorecard.metrics.intervals import Interval, Spread, clopper_pearson, effective_trials, spread_of
from scorecard.metrics.metric import Metric
from scorecard.study.study import Study

Progress = Callable[[float], None]  # is told the share of the work that is done
_EDGE = 1e-9  # a difference that just equals the allowance does not survive it


class Estimate(NamedTuple):
    figure: float
    draws: Floats  # the figure in each resample; NaN where it has none
    bounds: Interval  # however few units there are
    units: int  # that have a value
    size: float  # how many of equal weight those are worth
    unseen: float = 0.0  # how far one unit of a kind that the sample lacks could move it
    beyond: tuple[float, float] = (0.0, 0.0)  # how far below and above a percentile may lie, past what resamples show
    is_open: bool = False  # the trials are too few to bound it on one side
    tails: tuple[Tail, ...] = ()  # one for each unbounded mean in it

    @property
    def interval(self) -> Interval | None:
        return self.bounds if self.units >= FEWEST_UNITS and not math.isnan(self.figure) else None

    def allowance(self, growth: float = 1.0) -> float:
        """How much worse unseen runaways would make it. Added up, since one that costs more also takes longer."""
        return sum(sorted(tail.allowance(growth) for tail in self.tails), 0.0)


class Difference(NamedTuple):
    value: float
    interval: Interval
    allowance: float = 0.0  # of the better one, which the interval leaves out

    @property
    def within_allowance(self) -> bool:
        """Chance does not explain it, but unseen runaways could."""
        return 0 < max(self.interval.low, -self.interval.high) <= self.allowance * (1 + _EDGE)


def paired_spread(first: Estimate, second: Estimate) -> Spread:
    """Both are from the same resamples, so what makes a case hard for both cancels."""
    with np.errstate(all="ignore"):
        draws = first.draws - second.draws
        spread = spread_of(draws, min(first.size, second.size))
    beyond = math.hypot(first.beyond[0], second.beyond[1]), math.hypot(first.beyond[1], second.beyond[0])
    return spread._replace(unseen=math.hypot(first.unseen, second.unseen), beyond=beyond)


def difference(first: Estimate, second: Estimate, sign: int = 1) -> Difference:
    """`sign` is -1 where lower is better."""
    value = significant(first.figure) - significant(second.figure)
    better = first if sign * value > 0 else second
    return Difference(value, paired_spread(first, second).around(value), better.allowance() if value else 0.0)


def _levels(metric: Metric, spans: Spans, own: Floats) -> tuple[Span | None, bool]:
    """Its span, and whether it counts successes. Only then is the number of trials a cap on what they are worth."""
    span = spans.of_levels(own)
    return span, span is not None and bool((own % 1 == 0).all() if metric.per else np.isin(own, span).all())


class Estimator:
    """One metric over one panel. It is given every block of resamples, and then gives the estimates."""

    def __init__(self, study: Study, metric: Metric, spans: Spans, panel: Panel, figures: "pd.Series[float]") -> None:
        readings = readings_of(study, metric, panel)
        kind = Average if metric.aggregate == "mean" or metric.repeats else Percentile
        self._statistic: Average | Percentile = kind(metric, panel, readings)
        self._possible, self._candidates = spans.possible, panel.candidates
        answers = (readings.values[part][readings.answered[part]] for part in panel.parts())
        self._levels = [_levels(metric, spans, own) for own in answers] if kind is Average else []
        self._figures: Floats = np.asarray(figures[panel.candidates], dtype=np.float64)
        is_unbounded = metric.aggregate == "mean" and metric.better == "lower" and math.isinf(spans.possible.highest)
        self._tails = tails_of(study, metric, panel, readings, self._figures) if is_unbounded else []
        self._draws = np.empty((len(panel.candidates), RESAMPLES))
        sizes: Floats = np.abs(self._figures)
        if spans.possible.lowest < 0 and kind is Average and not metric.per:  # mixed signs cancel the leading digits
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
        statistic, figure, draws = self._statistic, float(self._figures[at]), self._draws[at]
        units, size = int(statistic.units_with_a_value[at]), effective_units(statistic.weights[at])
        if math.isnan(figure + size):
            return Estimate(figure, draws, Interval(*self._possible), 0, 1.0)

        def estimate(bounds: Interval) -> Estimate:
            low, high = bounds.within(*self._possible)
            held = Interval(min(low, figure), max(high, figure))
            return Estimate(figure, draws, held, units, size, is_open=not all(map(math.isfinite, bounds)))

        if isinstance(statistic, Percentile):
            # No resample goes past the slowest trial that was seen, though other cases would.
            found, shown = estimate(statistic.interval(at)), 2 * spread_of(draws, size).seen
            below, above = (_excess(abs(end - figure), shown) for end in found.bounds)
            return found._replace(beyond=(below, above))
        span, counts_successes = self._levels[at]
        if span is None:
            spread = spread_of(draws, size)
            tails = (self._tails[at]._replace(error=spread.seen),) if self._tails else ()
            return estimate(spread.around(figure))._replace(tails=tails)
        rate, variance = min(max((figure - span.lowest) / span.width, 0), 1), float(np.nanvar(draws / span.width))
        trials = effective_trials(rate, variance, size, statistic.observations[at] if counts_successes else math.inf)
        bounds = Interval(*(span.lowest + share * span.width for share in clopper_pearson(rate, trials)))
        return estimate(bounds)._replace(unseen=span.width / size)


def _excess(reach: float, shown: float) -> float:
    """What must be added to `shown`, as errors add, to make `reach`."""
    return reach * math.sqrt(1 - (shown / reach) ** 2) if reach > shown else 0.0
