"""Promote, hold or roll back. One failed check rolls back, and only when all have passed is it promoted."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from scorecard.base.columns import ERRORED
from scorecard.base.precision import significant
from scorecard.base.wording import count, series
from scorecard.governance.ledger.records import CanaryVerdict
from scorecard.governance.release.canary.arms import Arm, ArmEstimate, bounds_of, estimate_of
from scorecard.metrics.metric import Margin, Metric
from scorecard.metrics.ranges.intervals import Interval
from scorecard.plan.checklist import Status
from scorecard.plan.models.release import Canary, Stage, duration_text, sees_errors

ERROR_BUDGET = 0.05  # for a whole release: every look, stage, metric and arm
_SHIFT = 0.1  # the share of its observations by which one arm may run ahead of the other, beyond chance
_CHANCE = 1.63  # the 1% point of the Kolmogorov distribution


@dataclass(frozen=True)
class Condition:
    """What the data must be, whatever the figures."""

    kind: Literal["question", "never", "errors", "sample", "duration", "period"]
    status: Status
    reason: str


class CanaryComparison(NamedTuple):
    """One metric against one bar. A margin's bar is a range, since the incumbent's figure is."""

    metric: Metric
    kind: Literal["margin", "min", "max"]
    own: ArmEstimate
    bar: Interval
    theirs: ArmEstimate | None = None
    margin: Margin | None = None
    is_comparable: bool = True

    @property
    def gaps(self) -> int:
        return self.own.gaps + (self.theirs.gaps if self.theirs else 0)

    @property
    def status(self) -> Status:
        sign = {"margin": self.metric.sign, "min": 1, "max": -1}[self.kind]
        worst, best = sorted(sign * _exact(end) for end in (self.own.low, self.own.high))
        easiest, hardest = sorted(sign * _exact(end) for end in self.bar)
        if self.is_comparable and best < easiest:
            return "fail"
        is_shown = math.isfinite(worst) and worst >= hardest
        return "pass" if is_shown and self.is_comparable and not self.gaps else "unverified"


class Judgement(NamedTuple):
    conditions: Sequence[Condition]
    comparisons: Sequence[CanaryComparison]
    alpha: float  # of each range
    unjudged: Sequence[str]

    @property
    def verdict(self) -> CanaryVerdict:
        states = {each.status for each in self.conditions} | {each.status for each in self.comparisons}
        return "rollback" if "fail" in states else "hold" if "unverified" in states else "promote"


def _exact(value: float) -> float:
    return significant(value) if math.isfinite(value) else value


def watched(canary: Canary, metrics: Mapping[str, Metric]) -> list[Metric]:
    named = (each for name, each in metrics.items() if name not in canary.offline_only)
    return [each for each in named if each.limits or each.name in canary.margins]


def judge(
    canary: Canary,
    stage: Stage,
    metrics: Mapping[str, Metric],
    own: Arm,
    incumbent: Arm | None,
    intolerable: Mapping[str, int],
) -> Judgement:
    """`incumbent` is None where no other model has traffic. `intolerable` counts over all stages."""
    arms, chosen = [own] if incumbent is None else [own, incumbent], watched(canary, metrics)
    alpha = ERROR_BUDGET / (len(canary.stages) * (len(chosen) + len(canary.margins)))
    period = [_period(own, incumbent)] if incumbent is not None and own.size and incumbent.size else []
    comparisons: list[CanaryComparison] = []
    for metric in chosen:
        bounds = bounds_of(metric, arms)
        reading = estimate_of(metric, own, bounds, alpha)
        if incumbent is not None and metric.name in canary.margins:
            theirs, margin = (
                estimate_of(metric, incumbent, bounds, alpha),
                metric.in_own_terms(canary.margins[metric.name].as_rule()),
            )
            is_comparable = all(each.status == "pass" for each in period)
            bar = _bar(metric, margin, theirs)
            comparisons.append(CanaryComparison(metric, "margin", reading, bar, theirs, margin, is_comparable))
        comparisons += _limits(metric, reading, own)
    never = (_never(column, own, incumbent, intolerable[column]) for column in canary.never)
    is_judged = ERRORED in canary.never or any(sees_errors(each.metric, each.metric.name) for each in comparisons)
    conditions = [*never, _errors(arms, is_judged=is_judged), _sample(stage, arms), _duration(stage, arms), *period]
    return Judgement(conditions, comparisons, alpha, list(_unjudged(canary, metrics, incumbent)))


def _unjudged(canary: Canary, metrics: Mapping[str, Metric], incumbent: Arm | None) -> Iterator[str]:
    if incumbent is None and canary.margins:
        yield "No other model has traffic to compare with, so the margins are not judged."
    if canary.offline_only:
        yield f"The plan says that production cannot show {series(canary.offline_only)}, so only the trials did."
    if sliced := [name for name, metric in metrics.items() if metric.worst_slice is not None]:
        yield f"The worst slice of {series(sliced)} is not judged in production."


def _bar(metric: Metric, margin: Margin, theirs: ArmEstimate) -> Interval:
    """The worst figure that the margin allows, wherever in its range the incumbent's lies."""

    def allowed(figure: float) -> float:
        if margin.kind == "absolute":
            return figure - metric.sign * margin.amount
        factor = 1 - metric.sign * math.copysign(margin.amount, figure)
        return figure * factor if factor else 0.0

    ends = [allowed(end) for end in (theirs.low, theirs.high, min(max(0, theirs.low), theirs.high))]
    return Interval(min(ends), max(ends))


def _limits(metric: Metric, reading: ArmEstimate, own: Arm) -> Iterator[CanaryComparison]:
    """A limit that one observation can break for good has no noise to allow for, and no sample could prove it."""
    seen = reading if math.isnan(reading.figure) else reading._replace(low=reading.figure, high=reading.figure)
    is_a_mean = metric.aggregate.is_average
    if metric.min is not None:
        is_absolute = metric.aggregate.extreme == "min" or (is_a_mean and metric.is_rate and metric.min == 1)
        yield CanaryComparison(metric, "min", seen if is_absolute else reading, Interval(metric.min, metric.min))
    if metric.max is not None:
        is_absolute = metric.aggregate.extreme == "max" or (
            is_a_mean and metric.max == 0 and not (own.values[metric.column] < 0).any()
        )
        yield CanaryComparison(metric, "max", seen if is_absolute else reading, Interval(metric.max, metric.max))


def _never(column: str, own: Arm, incumbent: Arm | None, times: int) -> Condition:
    if times:
        return Condition(
            "never", "fail", f"{column} is never tolerated, and occurred in {count(times, 'observation')}."
        )
    if gaps := own.gaps([column]):
        return Condition(
            "never", "unverified", f"{column} has no label in {count(gaps, 'observation')}. Send those again with one."
        )
    theirs = 0 if incumbent is None else np.count_nonzero(incumbent.values[column] > 0)
    reason = f"{column} has not occurred with the canary."
    if theirs:
        reason += f" It has with the incumbent, in {count(int(theirs), 'observation')}, which is not judged."
    return Condition("never", "pass" if own.size else "unverified", reason)


def _errors(arms: Sequence[Arm], *, is_judged: bool) -> Condition:
    found = [
        f"{np.count_nonzero(arm.errored):,} of the {whose}'s {arm.size:,}"
        for arm, whose in zip(arms, ("canary", "incumbent"), strict=False)
    ]
    reason = f"Requests that the log marks as errors: {series(found)}."
    if is_judged or not arms[0].errored.any():
        has_errors = any(arm.errored.any() for arm in arms)
        return Condition("errors", "pass", f"{reason} They count in the figures." if has_errors else reason)
    return Condition("errors", "unverified", f"{reason} No rule of this stage notices them, so a person must judge.")


def _sample(stage: Stage, arms: Sequence[Arm]) -> Condition:
    least = stage.min_observations or 1
    sizes = " and the incumbent ".join(f"{arm.size:,}" for arm in arms)
    needs = f"needs {count(least, 'observation')}{' of each' if len(arms) > 1 else ''}"
    reason = f"The stage {needs if stage.min_observations else 'has no minimum sample'}: the canary has {sizes}."
    return Condition("sample", "pass" if min(arm.size for arm in arms) >= least else "unverified", reason)


def _duration(stage: Stage, arms: Sequence[Arm]) -> Condition:
    """By the observations, since a day in which nothing was observed shows nothing."""
    span = 0.0
    if all(arm.size for arm in arms):
        span = max(0, min(arm.times.max() for arm in arms) - max(arm.times.min() for arm in arms))
    needs = f"needs {duration_text(stage.min_seconds)}" if stage.min_seconds else "has no minimum duration"
    reason = f"The stage {needs}: the observations span {duration_text(span)}."
    return Condition("duration", "pass" if span >= stage.min_seconds else "unverified", reason)


def _period(own: Arm, incumbent: Arm) -> Condition:
    """Shares are fixed within a stage, so the two arms' times must be spread alike."""
    one, other = np.sort(own.times), np.sort(incumbent.times)
    moments = np.concatenate([one, other])
    ahead = np.searchsorted(one, moments, "right") / len(one) - np.searchsorted(other, moments, "right") / len(other)
    is_alike = np.abs(ahead).max() <= _SHIFT + _CHANCE * math.sqrt(1 / len(one) + 1 / len(other))
    if is_alike and max(one[0], other[0]) <= min(one[-1], other[-1]):
        return Condition("period", "pass", "The observations of both are from the same period.")
    fix = "Add the missing ones, so that both cover the same hours."
    return Condition("period", "unverified", f"The incumbent's observations are from another period. {fix}")
