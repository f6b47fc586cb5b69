"""The candidates, in the JSON analysis."""

from typing import Any

from pydantic import Field

from scorecard.base.records import Record
from scorecard.confidence.resampling.uncertainty import Uncertainty
from scorecard.confidence.study_analysis import StudyAnalysis
from scorecard.confidence.weights.least_change import Reach
from scorecard.confidence.weights.rank_shares import standard_error
from scorecard.plan.checklist import Status
from scorecard.selection.records.rounding import Ends, reported_figure, reported_interval, reported_share


class FigureRange(Record):
    value: float | None
    interval: Ends | None


class GateChance(Record):
    gate: str
    status: Status
    pass_share: float | None
    within_noise: bool | None = Field(description="Whether other cases could decide it the other way.")


class AnalyzedCandidate(Record):
    id: str
    metrics: dict[str, FigureRange]
    pass_share: float | None = Field(description="The share of resamples in which it passes every gate.")
    gates: list[GateChance]


class AnalyzedEligible(AnalyzedCandidate):
    frontier_share: float | None = Field(description="The share of resamples in which it is on the frontier.")
    at_best: Reach = Field(description="What the best weights for it give.")
    rank_shares: list[float | None] | None = Field(
        description="Its share of weightings for rank 1, 2 and so on. Null with fewer than two eligible, or if the "
        "plan's ranges need a metric that is unknown."
    )
    rank_share_errors: list[float | None] | None = Field(description="Their standard errors.")


class RemedyRecord(Record):
    """What would pass one gate that a candidate misses. `change` says it in a sentence."""

    gate: str
    status: Status
    observed: Any
    needed: Any
    change: str


class AnalyzedIneligible(AnalyzedCandidate):
    to_pass: list[RemedyRecord]


def eligible_record(found: StudyAnalysis, name: str) -> AnalyzedEligible:
    prospect = found.space.prospects.get(name)
    shares = prospect.rank_shares if prospect else []
    return AnalyzedEligible(
        **dict(_candidate(found.uncertainty, name)),
        frontier_share=reported_share(found.uncertainty.frontier.get(name)),
        at_best=prospect.reach if prospect else "wins",
        rank_shares=[reported_share(share) for share in shares] or None,
        rank_share_errors=[reported_share(standard_error(share)) for share in shares] or None,
    )


def ineligible_record(found: StudyAnalysis, name: str) -> AnalyzedIneligible:
    to_pass = [
        RemedyRecord(gate=result.gate.name, status=result.status, observed=result.observed, **remedy._asdict())
        for result, remedy in found.remedies[name]
    ]
    return AnalyzedIneligible(**dict(_candidate(found.uncertainty, name)), to_pass=to_pass)


def _candidate(found: Uncertainty, name: str) -> AnalyzedCandidate:
    outcome, noise = found.outcome, {each.result.gate: each for each in found.gates.get(name, [])}
    metrics = {
        key: FigureRange(
            value=reported_figure(metric, outcome.figures[key][name]),
            interval=reported_interval(found.interval(name, key), metric),
        )
        for key, metric in outcome.rules.metrics.items()
    }
    gates = [
        GateChance(
            gate=result.gate.name,
            status=result.status,
            pass_share=reported_share(noise[result.gate].share) if result.gate in noise else None,
            within_noise=noise[result.gate].within_noise if result.gate in noise else None,
        )
        for result in outcome.gates[name]
    ]
    return AnalyzedCandidate(id=name, metrics=metrics, pass_share=reported_share(found.passes.get(name)), gates=gates)
