"""One model's production observations, and each metric over them with its confidence sequence."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scorecard.base.precision import Floats, total
from scorecard.governance.release.canary import sequences
from scorecard.metrics.intervals import Interval
from scorecard.metrics.metric import ERRORED, Metric
from scorecard.metrics.ratio import ratio
from scorecard.metrics.statistic import Flags, measure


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


class ArmEstimate(NamedTuple):
    """Over the observations that have a value."""

    figure: float
    low: float
    high: float
    gaps: int
    is_exact: bool = True


def bounds_of(metric: Metric, arms: Sequence[Arm]) -> Interval | None:
    """What each value of a mean lies within. Only for a rate is that known; otherwise it is what has been seen."""
    if metric.is_rate:
        return Interval(0, 1)
    values = np.concatenate([arm.values[metric.column] for arm in arms])
    whole = np.concatenate([arm.values[metric.per] for arm in arms]) if metric.per else 1
    if not (metric.unit or metric.quantity.is_amount) and bool(
        (np.isnan(values) | (np.isin(values, (0, 1)) & ~(values > whole))).all()
    ):
        return Interval(0, 1)  # such as a failure too rare to have been in the trials
    if metric.better == "higher" and (scale := metric.scoring_scale) and not metric.per:
        low = min(scale.worst, 0) if any(arm.errored.any() for arm in arms) else scale.worst  # an error counts as 0
        return None if ((values < low) | (values > scale.best)).any() else Interval(low, scale.best)
    return None


def estimate_of(metric: Metric, arm: Arm, bounds: Interval | None, alpha: float) -> ArmEstimate:
    """Errors count as they do in the selection. The plan's `missing` does not apply: a gap stays a gap."""
    skipping, own, gaps = replace(metric, missing="skip"), arm.values[metric.column], arm.gaps(metric.columns)
    if not arm.size:
        return ArmEstimate(math.nan, *sequences.OPEN, gaps)
    if metric.per:
        measured = ratio(skipping, own, arm.values[metric.per], arm.errored, None)
    else:
        measured = measure(skipping, own, arm.errored, None)
    if math.isnan(figure := measured.figure):
        return ArmEstimate(figure, *sequences.OPEN, gaps)
    known = ~np.isnan(measured.counted)
    if metric.is_extreme:
        low, high = (-math.inf, figure) if metric.aggregate == "min" else (figure, math.inf)
    elif measured.per is not None:
        low, high = _of_ratio(metric, figure, measured.counted[known], measured.per[known], bounds, alpha)
    elif metric.better == "lower" and metric.column != ERRORED:
        low, high = _with_errors(metric, own[known], arm.errored[known], bounds, alpha)
    else:
        low, high = _of_values(metric, measured.counted[known], bounds, alpha)
    is_exact = metric.aggregate != "mean" or (bounds is not None and not metric.per)
    return ArmEstimate(figure, min(low, figure), max(high, figure), gaps, is_exact)


def _with_errors(metric: Metric, recorded: Floats, errored: Flags, bounds: Interval | None, alpha: float) -> Interval:
    """An error counts as at least the figure of the other requests, which is itself known only within a range.

    Copies of its estimate would pass for observations, and shrink the range onto it. So each end stands in in turn.
    """
    answered = _of_values(metric, recorded[~errored], bounds, alpha / 2)
    if not errored.any():
        return answered

    def end(at: int) -> float:
        if math.isinf(stand_in := answered[at]):
            return stand_in
        counted = np.where(errored, np.fmax(recorded, stand_in), recorded)
        return max(stand_in, _of_values(metric, counted, bounds, alpha / 2)[at])

    return Interval(end(0), end(1))


def _of_values(metric: Metric, values: Floats, bounds: Interval | None, alpha: float) -> Interval:
    if metric.percent is not None:
        return sequences.of_percentile(values, float(metric.percent / 100), alpha)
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


def _of_ratio(
    metric: Metric, figure: float, above: Floats, below: Floats, bounds: Interval | None, alpha: float
) -> Interval:
    """Only the observations that add to it tell anything of its spread."""
    telling, divisor = (above != 0) | (below != 0), float(total(below))
    above, below = above[telling], below[telling]
    spread = sequences.around(figure, (above - figure * below) * len(below) / divisor, alpha)
    if bounds is None or spread == sequences.OPEN:
        return spread if above.any() or metric.quantity.kind == "money" else sequences.OPEN
    # A share with no failure yet has no spread, and is still not certain.
    counted = sequences.of_share(min(max(figure, 0), 1) * len(below), len(below), alpha)
    return Interval(max(min(spread.low, counted.low), 0), min(max(spread.high, counted.high), 1))
