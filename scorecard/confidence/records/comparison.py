"""The JSON result of `scorecard compare`."""

from typing import Any

from pydantic import Field

from scorecard.base.records import Record
from scorecard.confidence.records.differences import Differences, differences
from scorecard.confidence.report import comparison
from scorecard.selection.records.parts import NoticeRecord, notices_of
from scorecard.selection.records.rounding import reported_figure, reported_sum
from scorecard.selection.report.caveats import on_reading
from scorecard.selection.switching import monthly_cost


class ComparedCandidate(Record):
    """It has a `score` only if it is eligible, and a `monthly_cost` only if the plan declares a volume."""

    id: str
    metrics: dict[str, float | None]
    gate_failures: list[str]
    score: float | None = None
    monthly_cost: float | None = None


class CaseResults(Record):
    """The ids of the cases, sorted, as seen from candidate `a`."""

    lost: list[str]
    won: list[str]
    tied: list[str]
    unknown: list[str]


class ComparisonRecord(Record):
    """Two candidates side by side. `notices` and `provisional` are as in the result."""

    a: ComparedCandidate
    b: ComparedCandidate
    success_metric: str = Field(description="The metric on which the cases are compared.")
    cases: CaseResults
    differences: Differences | None = Field(description="`a` minus `b`. Null for a study too large to resample.")
    caveats: list[str]
    notices: list[NoticeRecord]
    provisional: bool


def as_record(compared: comparison.Comparison) -> ComparisonRecord:
    outcome, rules = compared.outcome, compared.outcome.rules
    scores = outcome.baseline.ranking["score"].to_dict()

    def candidate(name: str) -> ComparedCandidate:
        optional: dict[str, Any] = {"score": scores[name]} if name in scores else {}
        if rules.monthly_requests:
            optional["monthly_cost"] = reported_sum(monthly_cost(outcome, name))
        figures = {key: reported_figure(metric, outcome.figures[key][name]) for key, metric in rules.metrics.items()}
        return ComparedCandidate(id=name, metrics=figures, gate_failures=outcome.failure_codes(name), **optional)

    return ComparisonRecord(
        a=candidate(compared.first),
        b=candidate(compared.second),
        success_metric=compared.figures.metric.name,
        cases=CaseResults(**{result: sorted(compared.cases(result)) for result in comparison.RESULTS}),
        differences=differences(compared.uncertainty, *compared.pair) if compared.uncertainty else None,
        caveats=[*comparison.caveats(compared), *on_reading(compared.outcome.study)],
        notices=notices_of(outcome),
        provisional=outcome.is_provisional,
    )
