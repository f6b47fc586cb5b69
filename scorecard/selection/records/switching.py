"""The advice on switching, in the JSON result."""

from pydantic import Field

from scorecard.base.records import Record
from scorecard.selection.outcome import Outcome
from scorecard.selection.records.rounding import reported_sum
from scorecard.selection.switching import SwitchDecision, advice, is_worth_switching_to, lead, monthly_difference


class ScenarioAdvice(Record):
    name: str
    decision: SwitchDecision
    recommended: list[str]


class ChallengerRecord(Record):
    """One challenger against the incumbent."""

    id: str
    switch: bool | None = Field(description="Whether it is worth switching to. Null while undecided.")
    score_lead: float | None = Field(description="Null unless both are eligible.")
    monthly_cost_difference: float | None
    worse_cases: list[str] | None = Field(description="This and the next three are null for summaries.")
    better_cases: list[str] | None
    tied_case_count: int | None
    unknown_case_count: int | None


class SwitchingRecord(Record):
    """Whether to replace the incumbent, under the baseline weights."""

    incumbent: str
    incumbent_eligible: bool
    switching_margin: float
    success_metric: str
    decision: SwitchDecision = Field(description="`undecided` means that the incumbent is only unverified.")
    recommended: list[str] = Field(description="There are several in a tie.")
    scenarios: list[ScenarioAdvice]
    challengers: list[ChallengerRecord] = Field(description="Sorted by id.")


def switching_of(outcome: Outcome, incumbent: str) -> SwitchingRecord:
    baseline = outcome.baseline
    return SwitchingRecord(
        incumbent=incumbent,
        incumbent_eligible=incumbent in outcome.dominated_by,
        switching_margin=outcome.rules.switching_margin,
        success_metric=outcome.rules.success.name,
        **advice(outcome, baseline)._asdict(),
        scenarios=[
            ScenarioAdvice(name=name, **advice(outcome, each)._asdict()) for name, each in outcome.scenarios.items()
        ],
        challengers=[_challenger(outcome, name, incumbent) for name in outcome.candidates if name != incumbent],
    )


def _challenger(outcome: Outcome, name: str, incumbent: str) -> ChallengerRecord:
    pairing = outcome.measurements.against_incumbent.get(name)
    return ChallengerRecord(
        id=name,
        switch=is_worth_switching_to(outcome, outcome.baseline, name),
        score_lead=lead(outcome, outcome.baseline, name),
        monthly_cost_difference=reported_sum(monthly_difference(outcome, name, incumbent)),
        worse_cases=sorted(pairing.lost) if pairing else None,
        better_cases=sorted(pairing.won) if pairing else None,
        tied_case_count=pairing.tied if pairing else None,
        unknown_case_count=pairing.unknown if pairing else None,
    )
