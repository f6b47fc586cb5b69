"""Who comes first in each slice, and where the study's winner does not."""

import math
from typing import NamedTuple

from scorecard.selection.outcome import Outcome
from scorecard.selection.precision import significant
from scorecard.selection.scenarios import Scenario, rank
from scorecard.selection.score import scaled_values
from scorecard.selection.slices import Slice
from scorecard.study.rules import Metric


class Standing(NamedTuple):
    slice: Slice
    scenario: Scenario  # the baseline weights on this slice, among the eligible whose weighted figures are known
    beaten: list[str]  # the study's winners that have a score here, and not the highest


def standings(outcome: Outcome) -> list[Standing]:
    baseline = outcome.baseline
    weighted = [name for name, weight in baseline.weights.items() if weight > 0]
    found = []
    for each in outcome.aggregates.slices:
        # A slice that is left out of the comparison ranks nobody: the candidates ran different cases of it.
        figures = each.figures.loc[outcome.eligible if each.cases else []].dropna(subset=weighted)
        scenario = rank(each.name, baseline.weights, scaled_values(figures, outcome.rules))
        beaten = [name for name in baseline.winners if name in figures.index and name not in scenario.winners]
        found.append(Standing(each, scenario, beaten))
    return found


def ahead_of(outcome: Outcome, within: Slice, metric: Metric, candidate: str) -> list[str]:
    """The eligible rivals with a better figure in that slice, best first."""
    figures = within.figures[metric.name]
    if math.isnan(figures[candidate]) or not within.cases:
        return []
    merit = {
        str(name): metric.sign * significant(figure) for name, figure in figures[outcome.eligible].dropna().items()
    }
    own = metric.sign * significant(figures[candidate])
    return sorted((name for name in merit if merit[name] > own), key=lambda name: -merit[name])


def overtaken_by(outcome: Outcome, within: Slice, metric: Metric, candidate: str) -> list[str]:
    """Those of them who are not ahead over all cases, so that the average hides it."""
    overall = outcome.figures[metric.name]
    own = metric.sign * significant(overall[candidate])
    rivals = ahead_of(outcome, within, metric, candidate)
    return [name for name in rivals if metric.sign * significant(overall[name]) <= own]
