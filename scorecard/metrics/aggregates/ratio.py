"""A ratio of totals, such as cost per success or recall. A plan asks for it with `per`."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from scorecard.base.categories import Integers
from scorecard.base.columns import ERRORED
from scorecard.base.precision import Flags, Floats, total
from scorecard.metrics.aggregate import Aggregate, Measure, Sample
from scorecard.metrics.aggregates.mean import MEAN
from scorecard.metrics.aggregates.weighting import shares_of, weighted_total
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges import sequences
from scorecard.metrics.ranges.averages import Averages, totals_of
from scorecard.metrics.ranges.intervals import Interval
from scorecard.metrics.ranges.panel import Panel, Readings, Resampler
from scorecard.metrics.ranges.spans import Levels, Spans


@dataclass(frozen=True)
class Ratio(Aggregate):
    per: str  # the column to divide by

    is_average = True
    works_in_production = True

    def measure(self, metric: Metric, sample: Sample) -> Measure:
        above, below, errored, cases = sample.values, np.asarray(sample.per), sample.errored, sample.weighted_cases
        gaps = (np.isnan(above) | np.isnan(below)) & ~errored
        top, bottom = (np.where(gaps | errored, np.nan, values) for values in (above, below))
        if np.isinf(above).any():
            return Measure(math.nan, top, per=bottom, rests_on_a_timeout=True)
        figure = answered = _quotient(top, bottom, cases)
        if errored.any() and metric.column == ERRORED:  # errors per something need no stand-in for an error
            top, bottom = np.where(errored, above, top), _recorded_or_usual(below, bottom, errored, cases)
            figure = _quotient(top, bottom, cases)
        elif errored.any():
            # An error achieves nothing, and uses up what it recorded, or else what a trial usually does.
            if metric.better == "higher":
                lowest = np.nanmin(above, initial=0.0)
                top = np.where(errored, lowest, top)
                bottom = _recorded_or_usual(below, bottom, errored, cases)
            else:
                usual = MEAN.of(top, cases)
                top = np.where(errored, np.maximum(np.nan_to_num(above, nan=usual), usual), top)
                bottom = np.where(errored, 0.0, bottom)
            with_errors = _quotient(top, bottom, cases)
            if metric.better == "lower":
                figure = float(np.maximum(with_errors, answered))
            elif not math.isnan(answered) or (errored.all() and not metric.reaches_below_zero):
                figure = float(np.fmin(with_errors, answered))
        return Measure(math.nan if metric.missing is None and gaps.any() else figure, top, per=bottom)

    def formula(self, metric: Metric, *, by_case: bool) -> str:
        weighed = ", each case with the same weight" if by_case else ""
        return f"total of {metric.column} / total of {self.per}{weighed}"

    def resampler(self, metric: Metric, panel: Panel, readings: Readings, spans: Spans) -> Resampler:
        answers = (readings.values[part][readings.answered[part]] for part in panel.parts())
        span = spans.bounded
        levels = [span and Levels(span, counts_successes=bool((own % 1 == 0).all())) for own in answers]
        return Averages(metric, totals_of(metric, panel, readings), levels)

    def sequence(
        self, metric: Metric, sample: Sample, measured: Measure, bounds: Interval | None, alpha: float
    ) -> Interval:
        known = ~np.isnan(measured.counted)
        figure, above, below = measured.figure, measured.counted[known], np.asarray(measured.per)[known]
        # Only the observations that add to it tell anything of its spread.
        telling, divisor = (above != 0) | (below != 0), float(total(below))
        above, below = above[telling], below[telling]
        spread = sequences.around(figure, (above - figure * below) * len(below) / divisor, alpha)
        if bounds is None or spread == sequences.OPEN:
            return spread if above.any() or metric.quantity.kind == "money" else sequences.OPEN
        # A share with no failure yet has no spread, and is still not certain.
        counted = sequences.of_share(min(max(figure, 0), 1) * len(below), len(below), alpha)
        return Interval(max(min(spread.low, counted.low), 0), min(max(spread.high, counted.high), 1))

    @property
    def cause_of_gaps(self) -> str:
        return f"{self.per} adds up to 0"


def _recorded_or_usual(recorded: Floats, answered: Floats, errored: Flags, cases: Integers | None) -> Floats:
    return np.where(errored, np.nan_to_num(recorded, nan=MEAN.of(answered, cases)), answered)


def _quotient(above: Floats, below: Floats, cases: Integers | None) -> float:
    known = ~(np.isnan(above) | np.isnan(below))
    shares = np.ones(np.count_nonzero(known), dtype=np.intp) if cases is None else shares_of(cases[known])
    with suppress(ZeroDivisionError, OverflowError):
        return float(weighted_total(above[known], shares) / weighted_total(below[known], shares))
    return math.nan
