"""The mean."""

import math

import numpy as np

from scorecard.base.categories import Integers
from scorecard.base.precision import Floats, as_written, total
from scorecard.base.wording import count
from scorecard.metrics.aggregate import Side, Syntax
from scorecard.metrics.aggregates.statistic import Statistic
from scorecard.metrics.aggregates.weighting import shares_of, total_weight, weighted_total
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges import sequences
from scorecard.metrics.ranges.averages import Averages, totals_of
from scorecard.metrics.ranges.intervals import Interval
from scorecard.metrics.ranges.panel import Panel, Readings, Resampler
from scorecard.metrics.ranges.spans import Spans


class Mean(Statistic):
    syntax = Syntax("mean", ("mean",), "mean")
    is_average = True
    works_in_production = True

    def of_known(self, values: Floats, cases: Integers | None) -> float:
        if values.max() == math.inf:
            return math.inf
        if cases is None:
            return float(total(values) / len(values))
        shares = shares_of(cases)
        return float(weighted_total(values, shares) / total_weight(shares))

    def formula(self, metric: Metric, *, by_case: bool) -> str:
        return f"mean of {metric.column} over trials" + (", each case with the same weight" if by_case else "")

    def resampler(self, metric: Metric, panel: Panel, readings: Readings, spans: Spans) -> Resampler:
        answers = (readings.values[part][readings.answered[part]] for part in panel.parts())
        levels = [spans.of_levels(own) for own in answers]
        resampler = Averages(metric, totals_of(metric, panel, readings), levels)
        if spans.possible.lowest < 0:  # mixed signs cancel the leading digits
            resampler.magnitudes = np.array(
                [np.nanmax(np.abs(readings.values[part]), initial=0) for part in panel.parts()]
            )
        return resampler

    def sequence_of(self, metric: Metric, values: Floats, bounds: Interval | None, alpha: float) -> Interval:
        # So few say nothing of the spread, nor of whether the bounds that were seen are real.
        if len(values) < sequences.FEWEST_FOR_A_SPREAD and not metric.is_rate:
            return sequences.OPEN
        mean = float(total(values) / len(values))
        if bounds is None:
            is_unseen = not values.any() and metric.quantity.kind != "money"  # a free model is no rare event
            return sequences.OPEN if is_unseen else sequences.around(mean, values - mean, alpha)
        least, width = bounds.low, bounds.high - bounds.low
        share = min(max((mean - least) / width, 0), 1)
        return Interval(*(least + width * end for end in sequences.of_share(share * len(values), len(values), alpha)))

    def has_exact_sequence(self, bounds: Interval | None) -> bool:
        return bounds is not None

    def change_in_trials(self, metric: Metric, values: Floats, missed: Side) -> str:
        if not (metric.is_rate and np.isin(values, (0, 1)).all()):
            return ""
        trials = len(values)
        exact = float(as_written(metric.limit_on(missed)) * trials)
        nearest = sorted((math.floor(exact), math.ceil(exact)), reverse=missed == "max")
        passing = [needed for needed in nearest if not metric.missed_side(needed / trials)]
        if not passing or not 0 <= passing[0] <= trials:
            return ""
        return f"That is {passing[0]:,} of its {count(trials, 'trial')}, where it has {int(values.sum()):,}."


MEAN = Mean("mean")
