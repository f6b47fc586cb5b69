"""Who comes first in a slice, and where the study's winner does not."""

import math
from typing import NamedTuple

import pandas as pd

from scorecard.measuring.slices import Slice
from scorecard.metrics.metric import Metric, merit_of
from scorecard.plan.rules import Rules
from scorecard.selection.scenarios import Scenario, rank
from scorecard.selection.score import scaled_values


class SliceRanking(NamedTuple):
    """The ranking of the eligible within one slice."""

    slice: Slice
    scenario: Scenario  # the baseline weights on this slice, among the eligible whose weighted figures are known
    beaten: list[str]  # the study's winners that have a score here, and not the highest
    rivals: pd.DataFrame  # the figures of the eligible here
    overall: pd.DataFrame  # and over all cases

    def ahead_of(self, candidate: str, metric: Metric) -> list[str]:
        """The eligible rivals with a better figure here, best first."""
        merit = _merit(self.rivals, metric)
        return sorted(
            (name for name in merit if merit[name] > merit.get(candidate, math.inf)), key=lambda name: -merit[name]
        )

    def overtaking(self, candidate: str, metric: Metric) -> list[str]:
        """Those of them who are not ahead over all cases, so that the average hides it."""
        merit = _merit(self.overall, metric)
        return [
            name
            for name in self.ahead_of(candidate, metric)
            if merit.get(name, math.inf) <= merit.get(candidate, -math.inf)
        ]


def rank_slice(within: Slice, rules: Rules, baseline: Scenario, eligible_figures: pd.DataFrame) -> SliceRanking:
    # A slice that is left out of the comparison ranks nobody: the candidates ran different cases of it.
    rivals = within.figures.loc[eligible_figures.index if within.cases else []]
    scored = rivals.dropna(subset=[name for name, weight in baseline.weights.items() if weight > 0])
    scenario = rank(within.name, baseline.weights, scaled_values(scored, rules))
    beaten = [name for name in baseline.winners if name in scored.index and name not in scenario.winners]
    return SliceRanking(within, scenario, beaten, rivals, eligible_figures)


def _merit(figures: pd.DataFrame, metric: Metric) -> dict[str, float]:
    known = ((str(name), figure) for name, figure in figures[metric.name].items() if not math.isnan(figure))
    return {name: merit_of(metric, figure) for name, figure in known}
