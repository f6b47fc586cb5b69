"""Ranking under a set of weights. A tie is reported as a tie, never settled by the alphabet."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from scorecard.selection.score import scores
from scorecard.study.rules import Weights


@dataclass(frozen=True, eq=False)
class Scenario:
    name: str
    weights: Weights
    ranking: pd.DataFrame  # by candidate, best first and then by id: `score`, and `rank` (1, 1, 3 in a tie)

    @property
    def winners(self) -> list[str]:
        return list(self.ranking.index[self.ranking["rank"] == 1])


def rank(name: str, weights: Weights, eligible_values: pd.DataFrame) -> Scenario:
    ordered = scores(eligible_values, weights).sort_index().sort_values(ascending=False, kind="stable")
    ranks = ordered.rank(method="min", ascending=False).astype(int)
    return Scenario(name, weights, pd.DataFrame({"rank": ranks, "score": ordered}))


def is_stable(scenarios: Iterable[Scenario]) -> bool:
    """Whether one and the same candidate wins every scenario alone."""
    winners = {tuple(scenario.winners) for scenario in scenarios}
    return len(winners) == 1 and len(winners.pop()) == 1


def normalised(weights: Weights) -> dict[str, float]:
    """The same proportions, summing to 1. Empty if all are 0."""
    whole = math.fsum(weights.values())
    return {name: weight / whole for name, weight in weights.items()} if whole else {}
