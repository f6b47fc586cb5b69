"""The paired differences between two candidates, as JSON."""

from pydantic import Field

from scorecard.base.records import Record
from scorecard.confidence.resampling.uncertainty import Uncertainty
from scorecard.metrics.ranges.estimates import Difference
from scorecard.plan.rules import BASELINE
from scorecard.selection.records.rounding import Ends, reported_interval, reported_sum


class DifferenceRecord(Record):
    value: float | None
    interval: Ends | None
    allowance: float | None = Field(description="The allowance for runaways of the better of the two.")
    within_allowance: bool = Field(description="Whether only that allowance keeps the two from being told apart.")


class Differences(Record):
    """The first less the second, or null where the cases are too few. There is a `score` only if both are eligible."""

    score: DifferenceRecord | None = None
    metrics: dict[str, DifferenceRecord | None]


def differences(found: Uncertainty, first: str, second: str, scenario: str = BASELINE) -> Differences:
    metrics = {name: _record(found.metric_difference(first, second, name)) for name in found.outcome.rules.metrics}
    if not {first, second} <= set(found.outcome.eligible):
        return Differences(metrics=metrics)
    return Differences(score=_record(found.score_difference(first, second, scenario)), metrics=metrics)


def _record(gap: Difference | None) -> DifferenceRecord | None:
    return gap and DifferenceRecord(
        value=reported_sum(gap.value),
        interval=reported_interval(gap.interval),
        allowance=reported_sum(gap.allowance),
        within_allowance=gap.within_allowance,
    )
