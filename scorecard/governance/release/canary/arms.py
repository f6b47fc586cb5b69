"""One model's production observations, and each metric over them with its confidence sequence."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scorecard.base.precision import Flags, Floats
from scorecard.metrics.aggregate import Sample
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges import sequences
from scorecard.metrics.ranges.intervals import Interval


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
    aggregate, gaps = metric.aggregate, arm.gaps(metric.columns)
    if not arm.size:
        return ArmEstimate(math.nan, *sequences.OPEN, gaps)
    per = arm.values[metric.per] if metric.per else None
    sample = Sample(arm.values[metric.column], per, arm.errored, cases=np.arange(arm.size))
    measured = aggregate.measure(replace(metric, missing="skip"), sample)
    if math.isnan(figure := measured.figure):
        return ArmEstimate(figure, *sequences.OPEN, gaps)
    low, high = aggregate.sequence(metric, sample, measured, bounds, alpha)
    return ArmEstimate(figure, min(low, figure), max(high, figure), gaps, aggregate.has_exact_sequence(bounds))
