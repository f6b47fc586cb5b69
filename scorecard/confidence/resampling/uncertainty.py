"""Would other cases give the same result? Start here for everything that rests on resampling."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scorecard.base import limits
from scorecard.base.categories import categories_of
from scorecard.base.errors import ScorecardError, refusal
from scorecard.base.precision import Flags
from scorecard.base.progress import on_stderr as progress_on_stderr
from scorecard.confidence.resampling.estimator import Progress
from scorecard.confidence.resampling.gate_noise import GateNoise, gate_noise
from scorecard.confidence.resampling.leads import LeadTest, LeadVerdict, score_estimate
from scorecard.confidence.resampling.run import figure_count, panels_of, resample
from scorecard.confidence.resampling.unpaired import Unpaired, UnpairedLead
from scorecard.confidence.resampling.winners import frontier_shares, win_shares
from scorecard.gates.gate import Resampled
from scorecard.metrics.ranges.estimates import Difference, Estimate, difference
from scorecard.metrics.ranges.intervals import Interval
from scorecard.metrics.ranges.panel import Panel
from scorecard.metrics.ranges.runaways import Runaways
from scorecard.selection.outcome import Outcome
from scorecard.selection.scenarios import Scenario
from scorecard.study.study import Study


class Race(NamedTuple):
    """One declared scenario across the resamples. Only the eligible appear, and nobody where cases are too few."""

    scenario: Scenario
    verdict: LeadVerdict | None
    scores: dict[str, Interval]
    wins: dict[str, float]
    lead_test: LeadTest | None = None
    more_cases: int | None = None  # that would probably settle it
    open_metrics: tuple[str, ...] = ()  # weighted percentiles that lack a bound, for one of those who are too close
    unpaired: UnpairedLead | None = None  # in place of the test, for summaries


@dataclass(frozen=True, eq=False, kw_only=True)
class Uncertainty:
    """An outcome across the resamples of its cases."""

    outcome: Outcome
    units: int  # the cases that are compared, or their clusters
    worth: float  # how many units of equal weight those are worth
    resampled: dict[str, Resampled]  # this and the next two lack a candidate whose cases are too few
    gates: dict[str, list[GateNoise]]
    passes: dict[str, float]  # the share of resamples in which it passes every gate
    frontier: dict[str, float]
    races: dict[str, Race]
    unpaired: Unpaired | None = None  # in place of the resamples, for summaries

    @property
    def has_enough(self) -> bool:
        return bool(self.resampled)

    @property
    def has_ranges(self) -> bool:
        return bool(self.unpaired.passes) if self.unpaired else self.has_enough

    def interval(self, candidate: str, metric: str) -> Interval | None:
        if self.unpaired:
            return self.unpaired.interval(candidate, metric)
        return self.resampled[candidate].metrics[metric].interval if candidate in self.resampled else None

    @property
    def runaways(self) -> list[Runaways]:
        """Of every figure that has a range and an allowance for runaways."""
        figures = (each for own in self.resampled.values() for each in own.metrics.values() if each.interval)
        return [tail for each in figures for tail in each.runaways if tail.allowance()]

    def in_noise(self, candidate: str) -> list[GateNoise]:
        return [each for each in self.gates.get(candidate, []) if each.within_noise]

    @property
    def near_misses(self) -> list[str]:
        return [name for name in self.outcome.ineligible if self._could_pass(name)]

    def _could_pass(self, candidate: str) -> bool:
        """Whether all that keeps it out is within noise."""
        close_calls = [
            each for each in self.in_noise(candidate) if each.result.status != "pass" and not each.is_unconfirmed
        ]
        return bool(close_calls) and len(close_calls) == len(self.outcome.failures(candidate))

    def challenger(self, race: Race) -> str | None:
        """The one to set against the incumbent: the eligible challenger with the best score."""
        if not (self.outcome.rules.incumbent and self.resampled):
            return None
        ranked = [race.lead_test.leader, *race.lead_test.leads] if race.lead_test else race.scenario.ranking.index
        return next((name for name in ranked if name != self.outcome.rules.incumbent), None)

    def metric_difference(self, first: str, second: str, metric: str) -> Difference | None:
        is_paired = not self.unpaired and self.outcome.study.coverage.too_few.isdisjoint((first, second))
        if not (is_paired and self.interval(first, metric) and self.interval(second, metric)):
            return None
        own, other = (self.resampled[name].metrics[metric] for name in (first, second))
        return difference(own, other, self.outcome.rules.metrics[metric].sign)

    def score_difference(self, first: str, second: str, scenario: str) -> Difference | None:
        """None unless both are eligible."""
        race = self.races[scenario]
        if not {first, second} <= race.scores.keys():
            return None
        scores = _scores(self.outcome, race.scenario, self.resampled, [first, second])
        value, interval, allowance = difference(scores[first], scores[second])
        return Difference(round(value, 6), interval.within(-1, 1), allowance)


def _units_of_cases(study: Study, panel: Panel) -> int:
    stands_in = categories_of(study.trials["case"])[panel.cases].isin(study.pairs.stand_ins if study.pairs else ())
    return len(np.unique(panel.unit_of_case[~stands_in]))


def uncertainty_of(
    outcome: Outcome, progress: Progress = lambda share: None, resampled: dict[str, Resampled] | None = None
) -> Uncertainty:
    """`resampled` is that of the same trials on another date or with another checklist, which changes no figure."""
    if summaries := outcome.study.summaries:
        return _of_summaries(Unpaired(outcome, summaries.passes))
    panels = list(panels_of(outcome))
    cases = outcome.study.coverage.compared_cases
    units = _units_of_cases(outcome.study, panels[0]) if cases else 0
    large = [panel for panel in panels if panel.is_enough] if cases and panels[0].is_enough else []
    if large and (figures := figure_count(outcome)) > limits.RESAMPLED_FIGURES:
        raise refusal(
            outcome.study.inputs[0].name,
            f"there are {figures:,} figures to resample, counting each candidate's metrics and the slices that "
            f"have a gate, and the limit is {limits.RESAMPLED_FIGURES:,}. Leave out some candidates or slices.",
        )
    # A resample may have nothing to divide by, or overflow. Its figure is then NaN, which each reader allows for.
    with np.errstate(all="ignore"):
        resampled = resampled or (resample(outcome, large, lambda share: progress(0.8 * share)) if large else {})
        noise = {name: gate_noise(outcome, name, resampled) for name in outcome.candidates if name in resampled}
        eligible = outcome.eligible if resampled else []
        passes = np.array([noise[name][1] for name in eligible])
        races = {}
        for done, (name, scenario) in enumerate(outcome.scenarios.items()):
            progress(0.8 + 0.15 * done / len(outcome.scenarios))
            races[name] = _race(outcome, scenario, resampled, passes)
        merits = [
            np.array([metric.sign * resampled[name].metrics[metric.name].draws for name in eligible])
            for metric in outcome.rules.frontier_metrics
        ]
        frontier = frontier_shares(merits, passes).tolist() if eligible else []
    return Uncertainty(
        outcome=outcome,
        units=units,
        worth=panels[0].worth if cases else 0,
        resampled=resampled,
        gates={name: gates for name, (gates, _) in noise.items()},
        passes={name: float(flags.mean()) for name, (_, flags) in noise.items()},
        frontier=dict(zip(eligible, frontier, strict=True)),
        races=races,
    )


def _of_summaries(found: Unpaired) -> Uncertainty:
    outcome = found.outcome

    def race(scenario: Scenario) -> Race:
        lead = found.lead(scenario) if len(outcome.eligible) > 1 else None
        return Race(scenario, lead.verdict if lead else None, {}, {}, unpaired=lead)

    return Uncertainty(
        outcome=outcome,
        units=0,
        worth=0,
        resampled={},
        gates={name: found.gate_noise(name) for name in outcome.candidates},
        passes={},
        frontier={},
        races={name: race(scenario) for name, scenario in outcome.scenarios.items()},
        unpaired=found,
    )


def if_not_too_large(outcome: Outcome) -> Uncertainty | None:
    """For a command, which tells its progress in the terminal."""
    with progress_on_stderr() as tell, suppress(ScorecardError):
        return uncertainty_of(outcome, tell)
    return None


def _scores(outcome: Outcome, scenario: Scenario, of: dict[str, Resampled], names: list[str]) -> dict[str, Estimate]:
    scores = scenario.ranking["score"].to_dict()
    with np.errstate(all="ignore"):
        return {name: score_estimate(outcome.rules, scenario.weights, scores[name], of[name].metrics) for name in names}


def _race(outcome: Outcome, scenario: Scenario, of: dict[str, Resampled], passes: Flags) -> Race:
    scores = _scores(outcome, scenario, of, outcome.eligible if of else [])
    is_a_race = len(outcome.eligible) > 1
    if not scores or any(score.interval is None for score in scores.values()):
        return Race(scenario, "too_few_cases" if is_a_race else None, {}, {})
    intervals = {name: score.bounds for name, score in scores.items()}
    shares = win_shares(np.array([score.draws for score in scores.values()]), passes)
    wins = dict(zip(scores, shares.tolist(), strict=True))
    if not is_a_race:
        return Race(scenario, None, intervals, wins)
    lead_test = LeadTest(scores)
    in_doubt = [lead_test.leader, *lead_test.too_close] if lead_test.too_close else []
    # By how many times the cases must grow before each weighted percentile that is open has both ends.
    closing = {
        name: max(needed / each.size for each in still_open)
        for name, metric in outcome.rules.metrics.items()
        if scenario.weights.get(name) and (needed := metric.aggregate.trials_to_close)
        if (still_open := [of[each].metrics[name] for each in in_doubt if of[each].metrics[name].is_open])
    }
    growth = lead_test.growth(max(closing.values(), default=None))
    more = rounded_up((growth - 1) * outcome.study.coverage.compared_cases) if growth < math.inf else None
    return Race(scenario, lead_test.verdict, intervals, wins, lead_test, more, tuple(closing))


def rounded_up(cases: float) -> int:
    """To two digits, since it is a rough guess."""
    step = 10 ** max(0, len(str(math.ceil(cases))) - 2)
    return int(max(1, math.ceil(cases / step)) * step)
