"""The highest cost at which a rival would be the choice under the baseline weights.

A cost figure is proportional to the price, so no trial is measured again.
"""

import math
from collections.abc import Iterable
from decimal import ROUND_FLOOR, Context, Decimal
from enum import Enum, auto
from typing import NamedTuple

from scorecard.base.precision import significant, six_decimals
from scorecard.gates.metric_gate import MetricGate
from scorecard.metrics.metric import Metric
from scorecard.plan.rules import Rules
from scorecard.selection.outcome import Outcome
from scorecard.selection.score import scaled
from scorecard.selection.switching import chosen, is_enough_to_switch, is_in_doubt, lead_between
from scorecard.study.cost_factors import cost_columns

_HALVINGS = 24
_PRICE = Context(prec=3, rounding=ROUND_FLOOR)


class BreakEven(NamedTuple):
    """A cost at which the rival wins, to three digits, and its share of today's."""

    price: float
    factor: float


class Obstacle(Enum):
    GATE = auto()
    STOPPED = auto()
    SCORE = auto()
    UNKNOWN = auto()


def cost_of(rules: Rules) -> Metric | None:
    """The metric in which prices are stated: that of a month's cost, or else a mean, if there is one."""
    costs = [metric for metric in rules.metrics.values() if metric.is_a_cost]
    return min(
        costs,
        key=lambda each: (each.name != rules.cost_metric, bool(each.per), not each.aggregate.is_average),
        default=None,
    )


def break_even_prices(outcome: Outcome, cost: Metric, rivals: Iterable[str]) -> dict[str, BreakEven | Obstacle]:
    """A sole winner has none."""
    market, first = _Market(outcome), chosen(outcome)
    return {name: market.break_even(name, cost) for name in rivals if [name] != first}


class _Market:
    """The scores and the gates on cost, as one candidate's price falls."""

    def __init__(self, outcome: Outcome) -> None:
        self._outcome, rules = outcome, outcome.rules
        columns = cost_columns(rules.metrics.values())
        self._costs = {name: each for name, each in rules.metrics.items() if each.written.column in columns}
        self._scores = outcome.baseline.ranking["score"].to_dict()
        self._figures = outcome.figures.to_dict("index")
        # In these studies a lower price may do harm, a figure is not proportional to it, or nobody can be advised.
        self._is_irregular = (
            any(each.better == "higher" or each.min for each in self._costs.values())
            or any(each.missing not in (None, "skip", 0) for each in self._costs.values())
            or any(each.written.per in columns for each in rules.metrics.values())
            or bool(rules.incumbent and is_in_doubt(outcome))
        )

    def break_even(self, name: str, cost: Metric) -> BreakEven | Obstacle:
        outcome, today = self._outcome, self._figures[name][cost.name]
        missed = outcome.failures(name)
        if name in outcome.study.stopped:
            return Obstacle.STOPPED
        if any(
            each.status != "fail" or not isinstance(each.gate, MetricGate) or each.gate.metric.name not in self._costs
            for each in missed
        ):
            return Obstacle.GATE
        has_skipped = any(name in each.not_run_by for each in outcome.study.coverage.omissions)
        if self._is_irregular or has_skipped or not today > 0:
            return Obstacle.SCORE if today == 0 else Obstacle.UNKNOWN
        limits = [(each.limit, each.observed) for each in missed]
        if any(not isinstance(limit, float | int) or limit < 0 for limit, _ in limits):
            return Obstacle.UNKNOWN
        if not self._wins(name, 0):
            return Obstacle.SCORE
        low, high = 0.0, min([1.0, *(limit / observed for limit, observed in limits)])
        for _ in range(0 if self._wins(name, high) else _HALVINGS):
            middle = (low + high) / 2
            low, high = (middle, high) if self._wins(name, middle) else (low, middle)
        # The edge itself may be a round price, which halving only nears from below.
        prices = [float(_PRICE.plus(Decimal(repr(significant(factor * today))))) for factor in (high, low)]
        price = next(each for each in (*prices, 0.0) if self._wins(name, each / today))
        return BreakEven(price, price / today)

    def _score(self, name: str, factor: float) -> float:
        metrics, figures = self._outcome.rules.metrics, self._figures[name]
        parts = (
            weight * scaled(figures[key] * (factor if key in self._costs else 1), scale)
            for key, weight in self._outcome.baseline.weights.items()
            if weight and (scale := metrics[key].scoring_scale)
        )
        return six_decimals(math.fsum(parts))

    def _wins(self, name: str, factor: float) -> bool:
        """At a price at which it passes its gates."""
        rules, score = self._outcome.rules, self._score(name, factor)
        rivals = {rival: theirs for rival, theirs in self._scores.items() if rival != name}

        def is_worth_switching(challenger: float, incumbent: float) -> bool:
            return is_enough_to_switch(rules, lead_between(challenger, incumbent))

        if name == rules.incumbent:
            left = (theirs for rival, theirs in rivals.items() if self._keeps_its_margins(str(rival), name, factor))
            return not is_worth_switching(max(left, default=0.0), score)
        is_first = all(score > theirs for theirs in rivals.values())
        return is_first and (rules.incumbent not in rivals or is_worth_switching(score, rivals[rules.incumbent]))

    def _keeps_its_margins(self, challenger: str, incumbent: str, factor: float) -> bool:
        """A cheaper incumbent lowers what a challenger may cost."""
        for key, metric in self._costs.items():
            theirs = self._figures[incumbent][key] * factor
            if metric.margin:
                kind, amount = metric.margin
                allowed = theirs + amount * (theirs if kind == "relative" else 1)
                if significant(self._figures[challenger][key]) > significant(allowed):
                    return False
        return True
