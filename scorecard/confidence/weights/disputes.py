"""Why two sets of weights pick different winners."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from scorecard.selection.outcome import Outcome
from scorecard.selection.scenarios import Scenario, with_share

_DECIMALS = 12


class Dispute(NamedTuple):
    sides: tuple[Scenario, Scenario]
    choices: tuple[str, str]  # the winner of each
    # The first side sees its choice further ahead than the second does. This splits that exactly, by metric:
    # (difference of the weights) × (difference of the two choices' values). The largest comes first.
    parts: dict[str, float]

    @property
    def metric(self) -> str:
        return next(iter(self.parts))

    @property
    def drivers(self) -> list[str]:
        """The metrics that push the two apart, the strongest first."""
        return [name for name, part in self.parts.items() if round(part, _DECIMALS) > 0]

    @property
    def strongest(self) -> list[str]:
        """Several in a tie."""
        return [name for name, part in self.parts.items() if not round(part - self.parts[self.metric], _DECIMALS)]

    @property
    def has_one_cause(self) -> bool:
        """Whether the strongest pushes more than all the other drivers together."""
        return round(2 * self.parts[self.metric] - sum(self.parts[name] for name in self.drivers), _DECIMALS) > 0


def disputes(outcome: Outcome, scenarios: Sequence[Scenario]) -> list[Dispute]:
    """One for each pair that has no winner in common."""
    return [
        _dispute(outcome, first, second)
        for first, second in combinations(scenarios, 2)
        if set(first.winners).isdisjoint(second.winners)
    ]


def _dispute(outcome: Outcome, first: Scenario, second: Scenario) -> Dispute:
    # Of several that tie, the one that the other side likes best.
    own, other = (
        next(name for name in opposite.ranking.index if name in side.winners)
        for side, opposite in ((first, second), (second, first))
    )
    parts = {
        name: float(outcome.values[name][own] - outcome.values[name][other])
        * (first.weights.get(name, 0) - second.weights.get(name, 0))
        for name in (metric.name for metric in outcome.weighable)
    }
    largest_first = sorted(parts, key=lambda name: -round(parts[name], _DECIMALS))
    return Dispute((first, second), (own, other), {name: parts[name] for name in largest_first})


def with_weight_of(outcome: Outcome, scenario: Scenario, metric: str, weight: float) -> Scenario | None:
    """One weight moved, and the others in their proportions. None where they have none."""
    if not any(own for name, own in scenario.weights.items() if name != metric):
        return None
    return outcome.with_weights(with_share({metric: 0.0, **scenario.weights}, metric, weight))
