"""The comparisons of two candidates at a time, in the JSON result."""

import math

import numpy as np
from pydantic import Field

from scorecard.base.precision import six_decimals
from scorecard.base.records import Record
from scorecard.measuring.win_rates import linked_groups, opponent_of, win_rate_metrics
from scorecard.metrics.agreement import Agreement
from scorecard.metrics.pairs.comparisons import TIE, Comparisons
from scorecard.metrics.pairs.position import PositionEffect
from scorecard.selection.outcome import Outcome
from scorecard.selection.records.rounding import ends_at_six_decimals


class HeadToHeadRecord(Record):
    """One candidate's verdicts against one opponent, in either order."""

    candidate: str
    opponent: str
    wins: int
    ties: int
    losses: int


class PositionRecord(Record):
    """Over the pairs that were judged in both orders."""

    comparisons: int
    first_wins: float = Field(description="With both orders weighted alike, and a tie as half. 0.5 is no preference.")
    interval: list[float] | None = Field(description="Its 95% range. Null where the cases are too few.")
    on_the_same_cases: bool = Field(description="False where the two orders were shown on different cases.")


class HumanAgreementRecord(Record):
    """Over the comparisons with a verdict from both the judge and people. It corrects no figure."""

    comparisons: int
    agreement: float
    agreement_interval: list[float] | None
    kappa: float | None = Field(description="Cohen's. Null where both always say the same one thing.")
    kappa_interval: list[float] | None


class PairsRecord(Record):
    """The comparisons behind the win rates."""

    comparisons: int
    without_verdict: int
    ties: int
    against: dict[str, str | None] = Field(description="For each win rate, the candidate to beat. Null is the field.")
    groups: list[list[str]] = Field(description="Those who met, directly or by way of others.")
    head_to_head: list[HeadToHeadRecord] = Field(description="Each pair that has a verdict, once, sorted by id.")
    position: PositionRecord | None = Field(description="Null where no pair was judged in both orders.")
    human: HumanAgreementRecord | None = Field(description="Null without human verdicts.")


def pairs_record(outcome: Outcome, comparisons: Comparisons) -> PairsRecord:
    names, won = comparisons.names, comparisons.won
    wins, ties = comparisons.outright_wins, comparisons.ties
    position, agreement = outcome.judge_of_pairs
    return PairsRecord(
        comparisons=len(won),
        without_verdict=int(np.isnan(won).sum()),
        ties=int((won == TIE).sum()),
        against={metric.name: opponent_of(metric) for metric in win_rate_metrics(outcome.study)},
        groups=linked_groups(comparisons),
        head_to_head=[
            HeadToHeadRecord(
                candidate=names[own],
                opponent=names[other],
                wins=int(wins[own, other]),
                ties=int(ties[own, other]),
                losses=int(wins[other, own]),
            )
            for own, other in np.argwhere(np.triu(wins + wins.T + ties))
        ],
        position=_position(position) if position else None,
        human=_human(agreement) if agreement else None,
    )


def _position(effect: PositionEffect) -> PositionRecord:
    return PositionRecord(
        comparisons=effect.comparisons,
        first_wins=six_decimals(effect.first_wins),
        interval=ends_at_six_decimals(effect.interval),
        on_the_same_cases=effect.on_the_same_cases,
    )


def _human(found: Agreement) -> HumanAgreementRecord:
    return HumanAgreementRecord(
        comparisons=found.answers,
        agreement=six_decimals(found.share),
        agreement_interval=ends_at_six_decimals(found.share_range),
        kappa=None if math.isnan(found.kappa) else six_decimals(found.kappa),
        kappa_interval=ends_at_six_decimals(found.kappa_range),
    )
