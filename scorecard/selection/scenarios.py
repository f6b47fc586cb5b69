"""Ranking under a set of weights. A tie is reported as a tie, never settled by the alphabet."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np
import pandas as pd

from scorecard.metrics.formats import fixed, score_decimals
from scorecard.plan.rules import Weights
from scorecard.selection.score import scores


@dataclass(frozen=True, eq=False)
class Scenario:
    """The ranking of the eligible under one set of weights."""

    name: str
    weights: Weights
    ranking: pd.DataFrame  # by candidate, best first and then by id: `score`, and `rank` (1, 1, 3 in a tie)
    is_provisional: bool = False  # an answer, more labels or a later round could change it

    @property
    def winners(self) -> list[str]:
        return list(self._winners)

    @cached_property
    def _winners(self) -> tuple[str, ...]:
        return tuple(str(name) for name, place in self.ranking["rank"].items() if place == 1)

    @cached_property
    def decimals(self) -> int:
        """How many its scores are printed with."""
        return score_decimals(self.ranking["score"].tolist())

    def printed_gap(self, first: str, second: str, places: int) -> Decimal:
        """The first score less the second, as a reader who subtracts the printed ones finds it."""
        scores = self.ranking["score"]
        return Decimal(fixed(scores[first], places)) - Decimal(fixed(scores[second], places))


def rank(name: str, weights: Weights, eligible_values: pd.DataFrame) -> Scenario:
    names, found = eligible_values.index, scores(eligible_values, weights).to_numpy()
    order = np.lexsort((names.to_numpy(), -found))
    ranks = np.searchsorted(-found[order], -found[order]) + 1
    return Scenario(name, weights, pd.DataFrame({"rank": ranks, "score": found[order]}, index=names.take(order)))


def is_stable(scenarios: Iterable[Scenario]) -> bool:
    """Whether one and the same candidate wins every scenario alone."""
    winners = {tuple(scenario.winners) for scenario in scenarios}
    return len(winners) == 1 and len(winners.pop()) == 1


def normalised(weights: Weights) -> dict[str, float]:
    """The same proportions, summing to 1. Empty if all are 0."""
    whole = math.fsum(weights.values())
    return {name: weight / whole for name, weight in weights.items()} if whole else {}


def summing_to_one(weights: Weights) -> dict[str, float]:
    """As a plan writes them: rounded, and without those that are 0."""
    return {name: round(share, 12) for name, share in normalised(weights).items() if share}


def with_share(weights: Weights, metric: str, share: float) -> dict[str, float]:
    """The others keep their proportions in what is left, or share it equally if they have none."""
    others = {name: weight for name, weight in weights.items() if name != metric}
    rest = normalised(others) or normalised(dict.fromkeys(others, 1.0))
    return {name: share if name == metric else rest[name] * (1 - share) for name in weights}


def whole_percents(weights: Weights) -> dict[str, int]:
    """Of those above 0. They add up to 100 by largest remainders, unless that would part two equal weights."""
    exact = {name: round(100 * share, 9) for name, share in normalised(weights).items() if share}
    remainders = sorted((round(each % 1, 6) for each in exact.values()), reverse=True)
    spare = 100 - sum(map(math.floor, exact.values()))
    if spare and spare < len(remainders) and remainders[spare - 1] == remainders[spare]:
        return {name: math.floor(each + 0.5) for name, each in exact.items()}
    least = remainders[spare - 1] if spare and exact else math.inf
    return {name: math.floor(each) + (round(each % 1, 6) >= least) for name, each in exact.items()}
