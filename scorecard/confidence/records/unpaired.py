"""The unpaired tests of a study of summaries, in the JSON analysis."""

from pydantic import Field

from scorecard.base.precision import significant
from scorecard.base.records import Record
from scorecard.confidence.resampling.unpaired import Unpaired
from scorecard.selection.records.rounding import reported_sum

_DIGITS = 8


class RivalTestRecord(Record):
    rival: str
    difference: float | None = Field(description="The leader's rate less the rival's.")
    fisher_p: float = Field(description="Two-sided and unpaired, for this pair alone.")
    holm_p: float = Field(description="After Holm's correction over these rivals.")
    told_apart: bool


class RateTestRecord(Record):
    """On one pass rate, the best of the eligible against the others."""

    metric: str
    leader: str
    rivals: list[RivalTestRecord] = Field(description="The nearest first.")
    untested: list[str] = Field(description="The eligible whose figure has no count of passes behind it.")


def rate_tests(found: Unpaired) -> list[RateTestRecord]:
    return [
        RateTestRecord(
            metric=metric,
            leader=test.leader,
            rivals=[
                RivalTestRecord(
                    rival=name,
                    difference=reported_sum(each.difference),
                    fisher_p=significant(each.p, _DIGITS),
                    holm_p=significant(each.holm_p, _DIGITS),
                    told_apart=each.told_apart,
                )
                for name, each in test.rivals.items()
            ],
            untested=test.untested,
        )
        for metric, test in found.tests.items()
    ]
