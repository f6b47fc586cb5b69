"""How far must the priorities move before the winner changes? The figures are taken as they were measured."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scorecard.confidence.resampling.estimator import Progress
from scorecard.confidence.weights.least_change import Challenger, Reach, WeightChange
from scorecard.confidence.weights.rank_shares import rank_shares
from scorecard.confidence.weights.tipping import Tipping, tipping
from scorecard.confidence.weights.weight_table import WeightTable, weight_table
from scorecard.selection.outcome import Outcome
from scorecard.selection.scenarios import Scenario


class Prospect(NamedTuple):
    """What other weights could do for one eligible candidate."""

    reach: Reach
    changes: dict[str, WeightChange | None]  # from each declared scenario
    rank_shares: list[float]  # empty where the plan's ranges leave no weighting


@dataclass(frozen=True, eq=False, kw_only=True)
class WeightSpace:
    """An outcome under all other weights. It is empty with fewer than two eligible candidates."""

    outcome: Outcome
    metrics: list[str]  # that can be weighed, in the plan's order
    tipping: dict[str, list[Tipping]]  # by scenario
    prospects: dict[str, Prospect]


def tipping_points(outcome: Outcome, scenario: Scenario) -> list[Tipping]:
    return _tipping_points(outcome, weight_table(outcome), scenario) if len(outcome.eligible) > 1 else []


def _tipping_points(outcome: Outcome, table: WeightTable, scenario: Scenario) -> list[Tipping]:
    names = [name for name in outcome.rules.metrics if name in table.metrics]
    return [tipping(table, scenario, name) for name in names] if len(names) > 1 else []


def weight_space_of(outcome: Outcome, progress: Progress) -> WeightSpace:
    if len(outcome.eligible) < 2:
        return WeightSpace(outcome=outcome, metrics=[], tipping={name: [] for name in outcome.scenarios}, prospects={})
    table = weight_table(outcome)
    shares, prospects = _rank_shares(outcome, table), {}
    for done, name in enumerate(outcome.eligible):
        progress(done / len(outcome.eligible))
        challenger = Challenger(table, name)
        changes = {key: challenger.least_change(scenario) for key, scenario in outcome.scenarios.items()}
        prospects[name] = Prospect(_reach(outcome, name, challenger.reach), changes, shares.get(name, []))
    return WeightSpace(
        outcome=outcome,
        metrics=[name for name in outcome.rules.metrics if name in table.metrics],
        tipping={name: _tipping_points(outcome, table, scenario) for name, scenario in outcome.scenarios.items()},
        prospects=prospects,
    )


def _reach(outcome: Outcome, candidate: str, solved: Reach) -> Reach:
    """Within a millionth, rounding decides a tie. What a declared scenario shows to be possible is possible."""
    return "wins" if any(each.winners == [candidate] for each in outcome.scenarios.values()) else solved


def _rank_shares(outcome: Outcome, table: WeightTable) -> dict[str, list[float]]:
    ranges = outcome.rules.weight_ranges
    lowest, highest = np.array([ranges.get(name, (0.0, 1.0)) for name in table.metrics]).T
    needs_an_unknown = any(low > 0 for name, (low, _) in ranges.items() if name not in table.metrics)
    if needs_an_unknown or round(highest.sum(), 9) < 1:
        return {}
    return dict(zip(table.candidates, rank_shares(table.values, lowest, highest).tolist(), strict=True))
