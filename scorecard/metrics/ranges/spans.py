"""What a metric's values can be. Cases that were not seen may lie anywhere in that span."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.base.precision import Floats
from scorecard.metrics.metric import Metric, filled
from scorecard.metrics.ranges.intervals import Interval, RangeSpec, clopper_pearson, effective_trials

_MOST_LEVELS = 11  # as in a grade from 0 to 10


class Span(NamedTuple):
    lowest: float
    highest: float

    @property
    def width(self) -> float:
        return self.highest - self.lowest


class Levels(NamedTuple):
    """The span of a rate, a grade or a count."""

    span: Span
    counts_successes: bool  # only then is the number of trials a cap on what they are worth

    def interval(
        self, figure: float, draws: Floats, units: float, trials: float, spec: RangeSpec, unseen: float = 0.0
    ) -> Interval:
        """As for a rate, along the span. `unseen` is the least standard error, as a share of the span."""
        span, most = self.span, trials if self.counts_successes else math.inf
        if np.isnan(scaled := draws / span.width).all():  # as where the sums overflow
            return Interval(-math.inf, math.inf)
        rate = min(max((figure - span.lowest) / span.width, 0), 1)
        variance = max(float(np.nanvar(scaled)), unseen**2)
        shares = clopper_pearson(rate, effective_trials(rate, variance, units, most), spec)
        return Interval(*(span.lowest + share * span.width for share in shares))


class Spans:
    """What one metric's values can be, by its quantity and by all candidates' trials."""

    def __init__(self, metric: Metric, values: "pd.Series[float]", *, has_errors: bool) -> None:
        values = filled(metric, values)
        self._metric, self._is_money = metric, metric.quantity.kind == "money" and metric.better == "lower"
        self._seen = Span(float(values.min()), float(values.max()))
        self._has_errors = has_errors
        # No interval reaches beyond this.
        self.possible = Span(-math.inf if self._seen.lowest < 0 else 0.0, math.inf)
        if metric.aggregate.repeats or metric.quantity.is_fraction:
            self.possible = Span(0.0, 1.0)
        elif metric.quantity.kind == "share" and not metric.per:
            highest = max([self._seen.highest, *metric.limits, *(metric.scale or ())])
            self.possible = Span(0.0, 100.0) if self._seen.lowest >= 0 and highest <= 100 else self.possible

    @property
    def bounded(self) -> Span | None:
        return self.possible if math.isfinite(self.possible.width) else None

    def of_levels(self, own: Floats) -> Levels | None:
        """For one candidate's mean. None for a measurement, whose own spread says enough.

        Where there are only a few levels, 40 cases can well all show the same one, and the next case another.
        """
        levels = np.unique(own)
        span = self._span_of(levels)
        return span and Levels(span, counts_successes=bool(np.isin(levels, span).all()))

    def _span_of(self, levels: Floats) -> Span | None:
        metric = self._metric
        is_coarse = 0 < len(levels) <= _MOST_LEVELS
        if self.bounded:
            return self.possible if is_coarse or np.isin(self.possible, levels).any() else None
        if not is_coarse or self._is_money:
            return None
        if metric.better == "lower":
            best, worst = sorted(metric.scale or (0, math.inf))
            is_a_time = metric.quantity.kind == "duration"
            if worst - best < _MOST_LEVELS and not is_a_time and (levels % 1 == 0).all():  # such as a severity
                return Span(min(best, self._seen.lowest), max(worst, self._seen.highest))
            # A count of mishaps, and not a latency that never varies.
            return Span(0.0, max(float(levels[-1]), 1.0)) if levels[0] == 0 else None
        # A scale such as 70 to 100 only cuts off the part that earns nothing.
        worst, best = metric.scale or (0.0, 1.0)
        lowest = min(worst if worst <= 1 else 0.0, self._seen.lowest, 0.0 if self._has_errors else 1.0)
        span = Span(lowest, max(best, self._seen.highest))
        return span if math.isfinite(span.width) else None
