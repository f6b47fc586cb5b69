"""The judges that people check, in the JSON result."""

import math

from pydantic import Field

from scorecard.base.precision import six_decimals
from scorecard.base.records import Record
from scorecard.measuring.judge_check import Bias, SideBySide
from scorecard.selection.outcome import Outcome
from scorecard.selection.records.rounding import ends_at_six_decimals, reported_figure
from scorecard.selection.switching import chosen


class LabelledRecord(Record):
    """The answers that both the judge and people scored. A range is null with fewer than 30 cases or clusters."""

    answers: int
    cases: int
    judge: float = Field(description="Its mean on these answers.")
    people: float
    agreement: float
    agreement_range: list[float] | None
    kappa: float | None = Field(description="Null where both always say the same one thing.")
    kappa_range: list[float] | None
    judge_kinder: int = Field(description="The answers that the judge rates better than people do.")
    judge_harsher: int


class BiasRecord(Record):
    """By how much more the judge overrates some answers than the rest, in the metric's unit."""

    amount: float
    range: list[float] | None
    beyond_chance: bool


class JudgedCandidate(Record):
    judge_alone: float | None = Field(description="Its figure without the labels.")
    labels_needed: int = Field(description="On how many more cases, before it has a corrected figure.")
    labelled: LabelledRecord | None


class JudgeRecord(Record):
    """One metric's judge, beside the people."""

    metric: str
    checked_by: str
    chosen_by_judges_alone: list[str] = Field(description="Whom the baseline would recommend without any label.")
    labelled: LabelledRecord | None = Field(description="Of all candidates together. Null without a label.")
    candidates: dict[str, JudgedCandidate]
    favoured: dict[str, BiasRecord] = Field(description="The candidates that it favours by more than chance.")
    long_answers: BiasRecord | None = Field(description="The longer half against the shorter, if lengths are known.")


def judges_of(outcome: Outcome) -> list[JudgeRecord]:
    alone, records = outcome.by_the_judges_alone, []
    for name, check in outcome.measurements.judges.items():
        candidates = {
            candidate: JudgedCandidate(
                judge_alone=reported_figure(check.metric, float(alone.figures[name][candidate])),
                labels_needed=int(outcome.measurements.labels_needed[name][candidate]),
                labelled=_labelled(check.of(candidate)),
            )
            for candidate in outcome.candidates
        }
        records.append(
            JudgeRecord(
                metric=name,
                checked_by=str(check.metric.checked_by),
                chosen_by_judges_alone=chosen(alone),
                labelled=_labelled(check.overall),
                candidates=candidates,
                favoured={candidate: _bias(each) for candidate, each in check.favoured.items()},
                long_answers=_bias(check.for_length) if check.for_length else None,
            )
        )
    return records


def _labelled(found: SideBySide | None) -> LabelledRecord | None:
    if found is None:
        return None
    agreement = found.agreement
    return LabelledRecord(
        answers=agreement.answers,
        cases=found.cases,
        judge=six_decimals(found.judge),
        people=six_decimals(found.people),
        agreement=six_decimals(agreement.share),
        agreement_range=ends_at_six_decimals(agreement.share_range),
        kappa=None if math.isnan(agreement.kappa) else six_decimals(agreement.kappa),
        kappa_range=ends_at_six_decimals(agreement.kappa_range),
        judge_kinder=found.kinder,
        judge_harsher=found.harsher,
    )


def _bias(bias: Bias) -> BiasRecord:
    return BiasRecord(
        amount=six_decimals(bias.amount), range=ends_at_six_decimals(bias.interval), beyond_chance=bias.is_real
    )
