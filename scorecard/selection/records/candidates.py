"""The candidates, in the JSON result."""

from typing import Any

from pydantic import Field

from scorecard.base.precision import six_decimals
from scorecard.base.records import Record
from scorecard.gates.result import GateResult
from scorecard.plan.checklist import Status
from scorecard.plan.rules import COUNT_KEYS
from scorecard.selection.outcome import Outcome
from scorecard.selection.records.rounding import reported_figure
from scorecard.selection.score import scaled


class GateRecord(Record):
    """One candidate at one gate. Scripts should read `codes`, since `reason` is for people."""

    gate: str
    status: Status
    codes: list[str]
    observed: Any = Field(description="What was found. A figure has the 12 digits that were compared.")
    limit: Any = Field(description="`{min, max}` where a metric has both. For a margin, the worst figure allowed.")
    reason: str


class CandidateRecord(Record):
    """A candidate's figures and gates. An unverified figure is null."""

    id: str
    metrics: dict[str, int | float | None] = Field(
        description="Each metric's figure, with `trial_count`, `case_count` and `min_trials_per_case`. A fixture "
        "adds its two headrooms."
    )
    gates: list[GateRecord] = Field(description="Every gate, also those that it passes.")
    gate_failures: list[str] = Field(description="The codes of its failed and unverified gates, in order.")
    errored_trials: int | None = Field(description="How many of its compared trials errored. Null for a summary.")
    left_out_trials: int = Field(description="How many of its trials the coverage left out.")
    missing_values: dict[str, int | None] = Field(
        description="By metric, the trials with no error and no value. Null for a summary."
    )


class EligibleRecord(CandidateRecord):
    """Only a candidate that passes every gate has a score."""

    score: float = Field(description="Under the baseline weights.")
    pareto: bool = Field(description="Whether it is on the frontier.")
    dominated_by: list[str]


def gate_record(result: GateResult) -> GateRecord:
    return GateRecord(
        gate=result.gate.name,
        status=result.status,
        codes=result.codes,
        observed=result.observed,
        limit=result.limit,
        reason=result.reason,
    )


def reported_metrics(outcome: Outcome, candidate: str) -> dict[str, float | None]:
    reported: dict[str, float | None] = {key: outcome.measurements.count_of(key, candidate) for key in COUNT_KEYS}
    headrooms = {}
    for name, metric in outcome.rules.metrics.items():
        figure = float(outcome.figures[name][candidate])
        reported[name] = reported_figure(metric, figure)
        if metric.form.headroom_key and metric.scoring_scale:
            headrooms[metric.form.headroom_key] = six_decimals(scaled(figure, metric.scoring_scale))
    return reported | headrooms


def candidate_record(outcome: Outcome, candidate: str) -> CandidateRecord:
    counts, missing = outcome.measurements.counts, outcome.measurements.missing
    has_trials = not outcome.study.summaries
    return CandidateRecord(
        id=candidate,
        metrics=reported_metrics(outcome, candidate),
        gates=[gate_record(result) for result in outcome.gates[candidate]],
        gate_failures=outcome.failure_codes(candidate),
        errored_trials=int(counts["errored_trials"][candidate]) if has_trials else None,
        left_out_trials=int(counts["left_out_trials"][candidate]),
        missing_values={name: int(missing[name][candidate]) if has_trials else None for name in outcome.rules.metrics},
    )


def eligible_records(outcome: Outcome) -> list[EligibleRecord]:
    scores = outcome.baseline.ranking["score"].to_dict()
    return [
        EligibleRecord(
            **dict(candidate_record(outcome, name)), score=scores[name], pareto=not rivals, dominated_by=rivals
        )
        for name, rivals in outcome.dominated_by.items()
    ]
