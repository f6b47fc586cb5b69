"""Whether to replace the incumbent, and what that costs. It reads the ranking, and never changes it."""

import math
from typing import Literal, NamedTuple

from scorecard.base.precision import as_written, significant
from scorecard.plan.rules import Rules
from scorecard.selection.outcome import Outcome
from scorecard.selection.scenarios import Scenario

SwitchDecision = Literal["switch", "keep", "undecided", "none_eligible"]


class Advice(NamedTuple):
    """Whether to replace the incumbent, and with whom."""

    decision: SwitchDecision
    recommended: list[str]  # several in a tie


def lead(outcome: Outcome, scenario: Scenario, challenger: str) -> float | None:
    """Its score less the incumbent's. None unless both are eligible."""
    scores = scenario.ranking["score"]
    if challenger not in scores.index or outcome.rules.incumbent not in scores.index:
        return None
    return lead_between(scores[challenger], scores[str(outcome.rules.incumbent)])


def lead_between(score: float, other: float) -> float:
    return float(as_written(score) - as_written(other))


def is_enough_to_switch(rules: Rules, ahead: float) -> bool:
    """A lead of exactly the margin is enough, and a tie never is."""
    return ahead > 0 and ahead >= significant(rules.switching_margin)


def is_in_doubt(outcome: Outcome) -> bool:
    """Whether the incumbent is ineligible only for what was not measured. One blank cell is no reason to switch.

    Nor is a bad signature, or any failure in the trials that it was to vouch for.
    """
    missed = outcome.failures(str(outcome.rules.incumbent))
    is_unsigned = any(each.gate.vouches_for_trials for each in missed)
    return {result.status for result in missed} == {"unverified"} or is_unsigned


def is_worth_switching_to(outcome: Outcome, scenario: Scenario, challenger: str) -> bool | None:
    """None where that cannot be said yet."""
    if challenger not in scenario.ranking.index:
        return None if _waits_for_the_incumbent(outcome, challenger) else False
    if (ahead := lead(outcome, scenario, challenger)) is None:
        return None if is_in_doubt(outcome) else True
    return is_enough_to_switch(outcome.rules, ahead)


def _waits_for_the_incumbent(outcome: Outcome, challenger: str) -> bool:
    """Whether all that keeps it out are gates against an incumbent that is in doubt."""
    open_gates = outcome.failures(challenger)
    return is_in_doubt(outcome) and all(
        result.status == "unverified" and result.gate.is_relative for result in open_gates
    )


def advice(outcome: Outcome, scenario: Scenario) -> Advice:
    winners, incumbent = scenario.winners, str(outcome.rules.incumbent)
    if any(is_worth_switching_to(outcome, scenario, name) is None for name in winners or challengers(outcome)):
        return Advice("undecided", [])
    if not winners:
        return Advice("none_eligible", [])
    if is_worth_switching_to(outcome, scenario, winners[0]):
        return Advice("switch", winners)
    return Advice("keep", [incumbent])


def challengers(outcome: Outcome) -> list[str]:
    incumbent = outcome.rules.incumbent
    return [name for name in outcome.by_rank if name != incumbent] if incumbent else []


def monthly_cost(outcome: Outcome, candidate: str) -> float:
    """NaN where it is unknown, or the plan declares no volume."""
    rules = outcome.rules
    if not (rules.cost_metric and rules.monthly_requests):
        return math.nan
    cost = float(outcome.figures[rules.cost_metric][candidate]) * rules.monthly_requests
    return cost if math.isfinite(cost) else math.nan


def monthly_difference(outcome: Outcome, candidate: str, other: str) -> float:
    """What the first costs more. NaN also where their figures are over different cases."""
    own, theirs = monthly_cost(outcome, candidate), monthly_cost(outcome, other)
    if math.isnan(own - theirs) or not outcome.study.coverage.too_few.isdisjoint((candidate, other)):
        return math.nan
    return float(as_written(significant(own)) - as_written(significant(theirs)))


def chosen_under(outcome: Outcome, scenario: Scenario) -> list[str]:
    """Whom it recommends. With an incumbent, that need not be the first."""
    return advice(outcome, scenario).recommended if outcome.rules.incumbent else scenario.winners


def chosen(outcome: Outcome) -> list[str]:
    return chosen_under(outcome, outcome.baseline)
