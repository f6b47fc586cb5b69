"""The size of a study, from how a pilot's candidates vary together, between its cases and within them."""

import math
from collections.abc import Callable, Iterator, Mapping
from statistics import fmean

import numpy as np
import pandas as pd

from scorecard.base.errors import refusal
from scorecard.base.quantity import is_pass_or_fail
from scorecard.base.wording import count, series
from scorecard.confidence.report.verdicts import why_no_ranges
from scorecard.confidence.resampling.leads import score_estimate
from scorecard.confidence.resampling.uncertainty import Uncertainty
from scorecard.measuring.measurer import counted_values
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges.estimates import Estimate, paired_spread
from scorecard.metrics.ranges.panel import FEWEST_UNITS
from scorecard.planning.power import Contrast, FindALead, Goal, Noise, PassAGate, ShowEqual
from scorecard.planning.sizing import FLAGS, Aim, Price, Sizing, check_passes
from scorecard.selection.rounds.savings import trial_costs
from scorecard.selection.score import scaled_values, scores
from scorecard.study.rounds.progress import LOOKS_AT_THE_END

_RIVALS = 3  # the nearest, over which the pairing is averaged
# A pilot that shows too little variance costs more power than one that shows too much gains. Set by simulation.
_DOUBT = 4  # units
_WITH_A_RATE = "Or size it without a pilot, with --rate."


class Pilot:
    """A study that was run already, as a guide to a larger one on the same kind of cases."""

    def __init__(self, found: Uncertainty, metric: Metric) -> None:
        self._found, self._outcome, self._metric = found, found.outcome, metric
        self._study = study = found.outcome.study
        self._place = study.file.name
        if study.summaries or study.pairs:
            raise refusal(self._place, "a pilot needs single trials, and no summaries or pairs.", _WITH_A_RATE)
        if not found.has_enough:
            raise refusal(self._place, f"this pilot is too small. {why_no_ranges(found)} Run more cases.", _WITH_A_RATE)
        runs = study.coverage.runs
        self._repeats = float(runs["trials"][~runs["candidate"].isin(study.coverage.too_few)].mean())
        self._cases_in_a_unit = study.coverage.compared_cases / found.units

    def sizing(
        self, aim: Aim, amount: float, candidates: int | None, repeats: int | None, cost: float | None
    ) -> Sizing:
        metric, rules = self._metric, self._outcome.rules
        weights = self._outcome.baseline.weights
        used = [rules.metrics[name] for name, weight in weights.items() if weight] if aim == "lead" else [metric]
        if aim == "lead" and not weights.get(metric.name):
            raise refusal("--metric", f"{metric.label} has no weight, so a lead in it wins nothing. Name another.")
        names = self._ranked(used, fewest=1 if aim == "gate" else 2)
        whom = {"lead": list(self._study.facts), "equal": names[:2], "gate": names[:1]}[aim]
        candidates, own_repeats = candidates or len(whom), max(1, round(self._repeats))
        knows_repeats = self._repeats > 1 and not any(each.aggregate.repeats for each in used)
        if not knows_repeats and repeats not in (None, own_repeats):
            why = f"this pilot says nothing of other than {count(own_repeats, 'trial')} of each case."
            raise refusal("--repeats", f"{why} Leave it out.", _WITH_A_RATE)
        goal: Goal
        if aim == "gate":
            goal = self._gate(amount, names[0])
        elif aim == "equal":
            estimates = {name: self._found.resampled[name].metrics[metric.name] for name in names}
            goal = ShowEqual(amount, self._contrast(estimates, {metric.name: 1}, used))
        else:
            goal = self._lead(amount, names, used, candidates)
        fewest = rules.requirements.min_trials_per_case or 1
        return Sizing(
            aim,
            amount,
            metric,
            goal,
            candidates,
            repeats or own_repeats,
            self._price(whom, candidates, cost),
            rate=goal.rate if isinstance(goal, PassAGate) else None,
            pilot_cases=self._study.coverage.compared_cases,
            cases_in_a_unit=self._cases_in_a_unit,
            other_repeats=tuple(each for each in sorted({fewest, 3, 5, 10}) if knows_repeats and each >= fewest),
            doubts=tuple(_doubts(goal, used)),
        )

    def _ranked(self, used: list[Metric], fewest: int) -> list[str]:
        """The leader and its nearest rivals, of those who have a range for all that is used."""
        outcome, found, metric = self._outcome, self._found, self._metric
        merits = (metric.sign * outcome.figures[metric.name]).sort_values(ascending=False, kind="stable")
        names = [
            name
            for name in dict.fromkeys([*outcome.baseline.ranking.index, *merits.index])
            if name not in self._study.coverage.too_few and all(found.interval(name, each.name) for each in used)
        ]
        if len(names) < fewest:
            message = f"a pilot needs {count(fewest, 'candidate')} with known figures, and this one has {len(names)}."
            raise refusal(
                self._place, f"{message} One that was stopped early or ran too few cases does not count.", _WITH_A_RATE
            )
        return names[: 1 + _RIVALS]

    def _gate(self, limit: float, name: str) -> PassAGate:
        metric = self._metric
        if not (metric.is_rate and metric.aggregate.is_average):
            fix = "For any other gate, analyze --require gives the cases that would decide it."
            raise refusal(FLAGS["gate"], f"{metric.label} is no rate. Name one with --metric.", fix)
        own = self._found.resampled[name].metrics[metric.name]
        check_passes(metric, own.figure, limit)
        noise = self._split(float(np.nanvar(own.draws)) * own.size, self._within({metric.name: 1})[name])
        return PassAGate(own.figure, limit, noise, is_pass_or_fail(self._study.values[metric.column]))

    def _lead(self, lead: float, names: list[str], used: list[Metric], candidates: int) -> FindALead:
        outcome, rules, weights = self._outcome, self._outcome.rules, self._outcome.baseline.weights
        slopes = {
            each.name: weights[each.name] / (scale.best - scale.worst) for each in used if (scale := each.scoring_scale)
        }
        figures = scores(scaled_values(outcome.figures.loc[names], rules), weights)
        with np.errstate(all="ignore"):
            estimates = {
                name: score_estimate(rules, weights, figures[name], self._found.resampled[name].metrics)
                for name in names
            }
        if (in_score := lead * abs(slopes[self._metric.name])) > weights[self._metric.name]:
            raise refusal(FLAGS["lead"], f"that is more than the whole scale of {self._metric.label}. Lower it.")
        contrast, first = self._contrast(estimates, slopes, used), estimates[names[0]]
        if self._metric.is_rate:  # two that agreed on every case of the pilot cannot go on so, with a lead between them
            least = slopes[self._metric.name] ** 2 * lead * (1 - lead) / self._cases_in_a_unit
            lacking = max(0, least - sum(contrast.noise))
            contrast = contrast._replace(noise=contrast.noise._replace(between=contrast.noise.between + lacking))
        return FindALead(
            in_score, contrast, candidates, allowance=lambda units: first.allowance(units / self._found.units)
        )

    def _contrast(self, estimates: Mapping[str, Estimate], slopes: Mapping[str, float], used: list[Metric]) -> Contrast:
        leader, *rivals = estimates
        spreads, units = [paired_spread(estimates[leader], estimates[name]) for name in rivals], self._found.units
        within = self._within(slopes)
        noise = self._split(
            fmean(each.seen**2 for each in spreads) * units, within[leader] + fmean(within[name] for name in rivals)
        )
        looks = min(self._study.rounds.total, LOOKS_AT_THE_END) if self._study.rounds else spreads[0].looks
        below, above = (fmean(each.beyond[side] for each in spreads) for side in (0, 1))
        unseen = fmean(each.unseen for each in spreads) * units
        return Contrast(noise, unseen, looks, self._reach_of_percentiles(below, above, list(estimates), used))

    def _reach_of_percentiles(
        self, below: float, above: float, names: list[str], used: list[Metric]
    ) -> Callable[[float], tuple[float, float]]:
        """It shrinks as errors do. An open end stays, until twice the cases that close it."""
        pilot = self._found.units
        closing = [
            2 * pilot * needed / own.size
            for each in used
            for own in (self._found.resampled[name].metrics[each.name] for name in names)
            if own.is_open and (needed := each.aggregate.trials_to_close)
        ]

        def reach(units: float) -> tuple[float, float]:
            if closing:
                return (0.0, 0.0) if units >= max(closing) else (below, above)
            return below * math.sqrt(pilot / units), above * math.sqrt(pilot / units)

        return reach

    def _split(self, total: float, within: float) -> Noise:
        within = min(within / self._cases_in_a_unit, total * self._repeats)
        doubt = 1 + _DOUBT / self._found.units
        return Noise(doubt * max(total - within / self._repeats, 0.0), doubt * within)

    def _within(self, slopes: Mapping[str, float]) -> dict[str, float]:
        """Each candidate's variance between the repeats of a case. Only that of plain means is known."""
        study, sums = self._study, pd.Series(0.0, index=self._study.trials.index)
        for name, slope in slopes.items():
            if (metric := study.rules.metrics[name]).aggregate.is_average and not (metric.per or metric.checked_by):
                sums += slope * counted_values(study, metric).values
        cells = sums[study.coverage.counted].groupby([study.trials["candidate"], study.trials["case"]], observed=True)
        means = cells.var().groupby(level=0, observed=True).mean().fillna(0)
        return {str(name): variance for name, variance in means.items()}

    def _price(self, whom: list[str], candidates: int, cost: float | None) -> Price | None:
        costs = trial_costs(self._study)
        if cost is not None:
            return Price(cost * candidates, costs.metric) if costs else Price(cost * candidates)
        if costs is None or math.isnan(mean := fmean(costs.of[name] for name in whom)):
            return None
        return Price(mean * candidates, costs.metric)


def _doubts(goal: Goal, used: list[Metric]) -> Iterator[str]:
    if isinstance(goal, FindALead) and len(used) > 1:
        others = series([each.label for each in used])
        yield f"The lead is tested in the score, where it is worth {goal.lead:.2g}. So the noise of {others} counts."
    if isinstance(goal, FindALead) and goal.allowance(FEWEST_UNITS):
        yield "The lead must also outgrow the allowance for runaways, which more cases shrink and repeats do not."
    if any(each.checked_by for each in used):
        yield "It supposes that people label as large a share of the cases as in the pilot."
