"""A canary's verdict in figures and words, as the ledger keeps it. Every report of it is drawn from that."""

import math
from typing import Literal

from scorecard.base.precision import significant
from scorecard.base.records import Record
from scorecard.base.wording import count, series
from scorecard.confidence.report.ranges import figure_range
from scorecard.governance.ledger.records import CanaryVerdict
from scorecard.governance.release.canary.arms import ArmEstimate
from scorecard.governance.release.canary.verdict import CanaryComparison, Condition, Judgement
from scorecard.metrics.formats import exact_text, figure_text, heading, margin_text
from scorecard.metrics.metric import Better, Metric
from scorecard.metrics.ranges.intervals import Interval
from scorecard.plan.checklist import Status


class RowTally(Record):
    """What became of each row that was read."""

    read: int
    new: int
    completed: int
    repeated: int
    other_manifest: int
    other_stage: int


class ArmFinding(Record):
    """One model's figure, with its range. None stands for what is unknown, or open."""

    figure: float | None
    low: float | None
    high: float | None
    missing: int
    text: str
    range_text: str


class MetricFinding(Record):
    """One metric against one rule."""

    metric: str
    label: str
    better: Better
    unit: str | None
    is_rate: bool
    kind: Literal["margin", "min", "max"]
    rule: str
    status: Status
    reason: str
    canary: ArmFinding
    incumbent: ArmFinding | None
    bar: tuple[float | None, float | None]
    is_exact: bool


class CanaryFindings(Record):
    verdict: CanaryVerdict
    stands_since: int | None  # the event of an earlier verdict to roll back, or of the rollback
    conditions: list[Condition]
    metrics: list[MetricFinding]
    alpha: float
    unjudged: list[str]
    rows: RowTally
    notes: list[str]


def findings_of(judgement: Judgement, stands_since: int | None, rows: RowTally, notes: list[str]) -> CanaryFindings:
    return CanaryFindings(
        verdict="rollback" if stands_since else judgement.verdict,
        stands_since=stands_since,
        conditions=list(judgement.conditions),
        metrics=list(map(_of_metric, judgement.comparisons)),
        alpha=judgement.alpha,
        unjudged=list(judgement.unjudged),
        rows=rows,
        notes=notes,
    )


def _of_arm(metric: Metric, arm: ArmEstimate) -> ArmFinding:
    return ArmFinding(
        figure=_number(arm.figure),
        low=_number(arm.low),
        high=_number(arm.high),
        missing=arm.gaps,
        text=figure_text(metric, arm.figure),
        range_text="as observed" if arm.low == arm.high else figure_range(metric, Interval(arm.low, arm.high)),
    )


def _of_metric(each: CanaryComparison) -> MetricFinding:
    metric = each.metric
    if each.margin:
        rule = f"at most {margin_text(metric, each.margin)} worse than the incumbent"
    else:
        rule = f"{'at least' if each.kind == 'min' else 'at most'} {exact_text(metric, each.bar.low)}"
    return MetricFinding(
        metric=metric.name,
        label=heading(metric),
        better=metric.better,
        unit=metric.unit,
        is_rate=metric.is_rate,
        kind=each.kind,
        rule=rule,
        status=each.status,
        reason=_reason(each, rule),
        canary=_of_arm(metric, each.own),
        incumbent=_of_arm(metric, each.theirs) if each.theirs else None,
        bar=(_number(each.bar.low), _number(each.bar.high)),
        is_exact=each.own.is_exact,
    )


def _number(value: float) -> float | None:
    return significant(value) if math.isfinite(value) else None


def _reason(each: CanaryComparison, rule: str) -> str:
    metric, own = each.metric, each.own
    against = f" against {figure_text(metric, each.theirs.figure)}" if each.theirs else ""
    start = f"{heading(metric)} must be {rule}, and is {figure_text(metric, own.figure)}{against}"
    if each.status == "fail":
        return (
            f"{start}." if own.low == own.high and not each.theirs else f"{start}: it misses that by more than chance."
        )
    if each.gaps:
        lacking = f"{series(metric.columns, last='or')} has no value in {count(each.gaps, 'observation')}"
        return f"{start}, but {lacking}. Send those again once they have one."
    if not each.is_comparable:
        return f"{start}, but the two cannot be compared yet."
    return f"{start}: that holds." if each.status == "pass" else f"{start}: chance could still put it either side."
