"""What the weights multiply, in an order that no renaming or reordering changes."""

from typing import NamedTuple

import numpy as np

from scorecard.base.precision import Floats
from scorecard.plan.rules import Weights
from scorecard.selection.outcome import Outcome
from scorecard.selection.scenarios import normalised


class WeightTable(NamedTuple):
    """The eligible candidates' scaled values, which the weights multiply."""

    candidates: list[str]  # the eligible
    metrics: list[str]  # those that have a scale, and a figure for each of them
    values: Floats  # a row for each candidate

    def vector(self, weights: Weights) -> Floats:
        shares = normalised(weights)
        return np.array([shares.get(name, 0.0) for name in self.metrics])


def weight_table(outcome: Outcome) -> WeightTable:
    """Sorted by content, since random weights and a solver's choice among equal answers follow the order."""
    values, rules = outcome.values.dropna(axis="columns"), outcome.rules
    profiles = [sorted(row) for row in values.to_numpy().tolist()]

    def content(name: str) -> tuple[object, ...]:
        weights = [each.get(name, 0) for each in rules.scenarios.values()]
        column = sorted(zip(values[name], profiles, strict=True))
        return column, weights[0], sorted(weights), rules.weight_ranges.get(name, (0, 1)), name

    metrics = sorted(values.columns, key=content)
    values = values.sort_values(metrics, kind="stable")[metrics]
    return WeightTable(list(values.index), metrics, values.to_numpy(dtype=float))
