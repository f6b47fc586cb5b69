"""Would other cases give the same result? Start here for everything that rests on resampling."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scorecard.analysis.estimates import Difference, Estimate, Progress, difference
from scorecard.analysis.gate_noise import GateNoise, Resampled, gate_noise
from scorecard.analysis.intervals import Interval
from scorecard.analysis.leads import Contest, Verdict, score_estimate
from scorecard.analysis.resamples import FEWEST_UNITS
from scorecard.analysis.resampling import panels_of, resample
from scorecard.analysis.standings import frontier_shares, win_shares
from scorecard.selection.outcome import Outcome
from scorecard.selection.scenarios import Scenario
from scorecard.selection.statistic import Flags


class Race(NamedTuple):
    """One declared scenario across the resamples. Only the eligible appear, and nobody where cases are too few."""

    scenario: Scenario
    verdict: Verdict | None
    scores: dict[str, Interval]
    wins: dict[str, float]
    contest: Contest | None = None
    more_cases: int | None = None  # that would probably settle it


@dataclass(frozen=True, eq=False, kw_only=True)
class Uncertainty:
    outcome: Outcome
    cases: int  # that are compared
    units: int  # the same, or their clusters
    resampled: dict[str, Resampled]  # this and the next two lack a candidate whose cases are too few
    gates: dict[str, list[GateNoise]]
    passes: dict[str, float]  # the share of resamples in which it passes every gate
    frontier: dict[str, float]
    races: dict[str, Race]

    @property
    def has_enough(self) -> bool:
        return self.units >= FEWEST_UNITS

    def interval(self, candidate: str, metric: str) -> Interval | None:
        return self.resampled[candidate].metrics[metric].interval if candidate in self.resampled else None

    def in_noise(self, candidate: str) -> list[GateNoise]:
        return [each for each in self.gates.get(candidate, []) if each.within_noise]

    def could_pass(self, candidate: str) -> bool:
        """Whether all that keeps it out is within noise."""
        return (
            0
            < len(self.outcome.failures(candidate))
            == sum(each.gate.status != "pass" for each in self.in_noise(candidate))
        )

    def metric_difference(self, first: str, second: str, metric: str) -> Difference | None:
        is_paired = self.outcome.study.coverage.too_few.isdisjoint((first, second))
        if not (is_paired and self.interval(first, metric) and self.interval(second, metric)):
            return None
        return difference(*(self.resampled[name].metrics[metric] for name in (first, second)))

    def score_difference(self, first: str, second: str, scenario: str) -> Difference | None:
        """None unless both are eligible."""
        race = self.races[scenario]
        if not {first, second} <= race.scores.keys():
            return None
        value, interval = difference(*_scores(self.outcome, race.scenario, self.resampled, [first, second]).values())
        return Difference(round(value, 6), interval.within(-1, 1))


def uncertainty_of(outcome: Outcome, progress: Progress = lambda share: None) -> Uncertainty:
    panels = list(panels_of(outcome))
    cases = outcome.study.coverage.compared_cases
    units = len(panels[0].units) if cases else 0
    large = [panel for panel in panels if min(units, len(panel.units)) >= FEWEST_UNITS]
    # A resample may have nothing to divide by, or overflow. Its figure is then NaN, which each reader allows for.
    with np.errstate(all="ignore"):
        resampled = resample(outcome, large, lambda share: progress(0.8 * share))
        noise = {name: gate_noise(outcome, name, resampled) for name in outcome.candidates if name in resampled}
        eligible = outcome.eligible if resampled else []
        passes = np.array([noise[name][1] for name in eligible])
        races = {}
        for done, (name, scenario) in enumerate(outcome.scenarios.items()):
            progress(0.8 + 0.15 * done / len(outcome.scenarios))
            races[name] = _race(outcome, scenario, _scores(outcome, scenario, resampled, eligible), passes)
        merits = [
            np.array([metric.sign * resampled[name].metrics[metric.name].draws for name in eligible])
            for metric in outcome.rules.frontier_metrics
        ]
        frontier = frontier_shares(merits, passes).tolist() if eligible else []
    return Uncertainty(
        outcome=outcome,
        cases=cases,
        units=units,
        resampled=resampled,
        gates={name: gates for name, (gates, _) in noise.items()},
        passes={name: float(flags.mean()) for name, (_, flags) in noise.items()},
        frontier=dict(zip(eligible, frontier, strict=True)),
        races=races,
    )


def _scores(outcome: Outcome, scenario: Scenario, of: dict[str, Resampled], names: list[str]) -> dict[str, Estimate]:
    scores = scenario.ranking["score"].to_dict()
    with np.errstate(all="ignore"):
        return {name: score_estimate(outcome.rules, scenario.weights, scores[name], of[name].metrics) for name in names}


def _race(outcome: Outcome, scenario: Scenario, scores: dict[str, Estimate], passes: Flags) -> Race:
    is_a_race = len(outcome.eligible) > 1
    if not scores or any(score.interval is None for score in scores.values()):
        return Race(scenario, "too_few_cases" if is_a_race else None, {}, {})
    intervals = {name: score.bounds for name, score in scores.items()}
    shares = win_shares(np.array([score.draws for score in scores.values()]), passes)
    wins = dict(zip(scores, shares.tolist(), strict=True))
    if not is_a_race:
        return Race(scenario, None, intervals, wins)
    contest = Contest(scores)
    growth = contest.growth()
    more = _rounded_up((growth - 1) * outcome.study.coverage.compared_cases) if growth else None
    return Race(scenario, contest.verdict, intervals, wins, contest, more)


def _rounded_up(cases: float) -> int:
    """To two digits, since it is a rough guess."""
    step = 10 ** max(0, len(str(math.ceil(cases))) - 2)
    return int(max(1, math.ceil(cases / step)) * step)
