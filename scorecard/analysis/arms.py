"""One model's production observations, and each metric over them with its confidence sequence."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scorecard.analysis import sequences
from scorecard.analysis.intervals import Interval
from scorecard.selection.precision import Floats
from scorecard.selection.ratio import ratio
from scorecard.selection.statistic import Flags, Measure, measure
from scorecard.study.columns import COST
from scorecard.study.rules import Metric


class Arm(NamedTuple):
    times: Floats  # in seconds
    errored: Flags
    values: Mapping[str, Floats]  # by column; NaN where there is none

    @property
    def size(self) -> int:
        return len(self.times)

    def gaps(self, columns: Sequence[str]) -> int:
        """The observations that did not error and lack a value."""
        lacking = np.logical_or.reduce([np.isnan(self.values[column]) for column in columns])
        return int(np.count_nonzero(lacking & ~self.errored))


class Reading(NamedTuple):
    """Over the observations that have a value."""

    figure: float
    low: float
    high: float
    gaps: int
    is_exact: bool = True


def bounds_of(metric: Metric, arms: Sequence[Arm]) -> Interval | None:
    """What each value of a mean must lie within, where that is known."""
    values = np.concatenate([arm.values[metric.column] for arm in arms])
    values = values[~np.isnan(values)]
    is_a_count = not metric.unit and metric.column != COST and bool(np.isin(values, (0, 1)).all())
    if metric.is_rate or (is_a_count and not metric.scale and not metric.per):
        return Interval(0, 1)
    if metric.better == "higher" and (scale := metric.scoring_scale) and not metric.per:
        low = min(scale.worst, 0) if any(arm.errored.any() for arm in arms) else scale.worst  # an error counts as 0
        return Interval(low, scale.best) if ((low <= values) & (values <= scale.best)).all() else None
    return None


def reading_of(metric: Metric, arm: Arm, bounds: Interval | None, alpha: float) -> Reading:
    """Errors count as they do in the selection. The plan's `missing` does not apply: a gap stays a gap."""
    skipping, own, gaps = replace(metric, missing="skip"), arm.values[metric.column], arm.gaps(metric.columns)
    if not arm.size:
        return Reading(math.nan, *sequences.OPEN, gaps)
    if metric.per:
        measured = ratio(skipping, own, arm.values[metric.per], arm.errored, None)
    else:
        measured = measure(skipping, own, arm.errored, None)
    if math.isnan(figure := measured.figure):
        return Reading(figure, *sequences.OPEN, gaps)
    low, high = _range(metric, measured, bounds, alpha)
    is_exact = metric.aggregate != "mean" or (bounds is not None and not metric.per)
    return Reading(figure, min(low, figure), max(high, figure), gaps, is_exact)


def _range(metric: Metric, measured: Measure, bounds: Interval | None, alpha: float) -> Interval:
    known, figure = ~np.isnan(measured.counted), measured.figure
    values = measured.counted[known]
    if metric.is_extreme:
        return Interval(-math.inf, figure) if metric.aggregate == "min" else Interval(figure, math.inf)
    if metric.percent is not None:
        return sequences.of_percentile(values, float(metric.percent / 100), alpha)
    if measured.per is not None:
        return _of_ratio(figure, values, measured.per[known], bounds is not None, alpha)
    if bounds is None:
        return sequences.around(figure, values - figure, alpha)
    least, width = bounds.low, bounds.high - bounds.low
    share = min(max((figure - least) / width, 0), 1)
    return Interval(*(least + width * end for end in sequences.of_share(share * len(values), len(values), alpha)))


def _of_ratio(figure: float, above: Floats, below: Floats, is_a_share: bool, alpha: float) -> Interval:
    """Only the observations that add to it tell anything of its spread."""
    telling, total = (above != 0) | (below != 0), math.fsum(below.tolist())
    above, below = above[telling], below[telling]
    spread = sequences.around(figure, (above - figure * below) * len(below) / total, alpha)
    if not is_a_share:
        return spread
    # A share with no failure yet has no spread, and is still not certain.
    counted = sequences.of_share(min(max(figure, 0), 1) * len(below), len(below), alpha)
    return Interval(max(min(spread.low, counted.low), 0), min(max(spread.high, counted.high), 1))
