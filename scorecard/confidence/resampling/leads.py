"""Scores across the resamples, and whether the leader's lead is more than chance."""

import math
from collections.abc import Callable, Mapping
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from scorecard.base.precision import Floats, each_at_six_decimals
from scorecard.metrics.metric import Scale
from scorecard.metrics.ranges.estimates import Estimate, paired_spread
from scorecard.metrics.ranges.intervals import Interval, Spread
from scorecard.metrics.ranges.runaways import Runaways
from scorecard.plan.rules import Rules, Weights

LeadVerdict = Literal["clear_lead", "too_close", "too_few_cases", "untested"]

FALSE_LEADS = 0.04  # aimed at, so that the approximations leave the rate under 5%
FOUR_IN_FIVE = 0.8416  # the 80th percentile of the normal distribution
_ROUNDING = 1e-6  # of two scores, which must not lift a lead that just equals the allowance above it


class Lead(NamedTuple):
    """The leader's score less one rival's."""

    value: float
    interval: Interval
    needed: float  # to rule out chance, allowing for every comparison that could have been made, plus the allowance
    told_apart: bool
    allowance: float  # for the leader's unseen runaways
    within_allowance: bool  # it would be told apart, but for the allowance


def _scaled(figures: Floats, scale: Scale) -> Floats:
    """A resample without a figure earns nothing."""
    values = (figures / 2 - scale.worst / 2) / (scale.best / 2 - scale.worst / 2)
    return np.minimum(np.fmax(values, 0), 1)


def score_estimate(rules: Rules, weights: Weights, score: float, estimates: Mapping[str, Estimate]) -> Estimate:
    """Its interval joins those of its parts by their correlations (Zou and Donner), and so keeps their lean."""
    parts, reaches, unseen, beyond, used = [], [], [], [], []
    runaways: list[Runaways] = []
    for name, weight in weights.items():
        if weight > 0 and (scale := rules.metrics[name].scoring_scale):
            used.append(own := estimates[name])
            parts.append(weight * _scaled(own.draws, scale))
            steps = np.array([-own.unseen, own.unseen, -own.beyond[0], own.beyond[1]])
            points = weight * _scaled(np.array([own.figure, *own.bounds, *(own.figure + steps)]), scale)
            # Each pair as the moves down and up in the score, whichever way is better.
            reach, step, further = np.abs(points[1:] - points[0]).reshape(3, 2)[:, :: rules.metrics[name].sign]
            reaches.append(reach)
            unseen.append(step.max())
            beyond.append(further)
            runaways += [tail.in_score(weight, scale, own.bounds.high, float(points[0])) for tail in own.runaways]
    correlations = _correlations(np.array(parts))
    below, above = (math.sqrt(max(0, reach @ correlations @ reach)) for reach in np.array(reaches).T)
    return Estimate(
        figure=score,
        draws=each_at_six_decimals(np.sum(parts, axis=0)),
        bounds=Interval(score - below, score + above).within(0, 1),
        units=min(each.units for each in used),
        size=min(each.size for each in used),
        unseen=math.hypot(*unseen),
        # Added up, since one unseen tail moves every percentile of its column at once.
        beyond=(math.fsum(each[0] for each in beyond), math.fsum(each[1] for each in beyond)),
        runaways=tuple(runaways),
        looks=max(each.looks for each in used),
    )


def _correlations(parts: Floats) -> Floats:
    centred = parts - parts[:, :1]  # first, so that a constant part is exactly 0
    centred -= centred.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    directions = centred / np.where(lengths > 0, lengths, 1)
    correlations: Floats = directions @ directions.T
    np.fill_diagonal(correlations, 1)
    return correlations


class LeadTest:
    """The leader against each rival.

    Rivals are tested from the closest up. Each that is too close raises the bar for the rest, to allow for every
    ordered pair of those who are still in, since any of them could have come first. A hopeless one never raises it.
    Every bar also holds the allowance for the leader's unseen runaways. A rival's could only add to the lead.
    """

    def __init__(self, scores: Mapping[str, Estimate]) -> None:
        # In a tie any of the winners would do. Choosing by figures, and not by name, survives anonymizing.
        self.leader = max(scores, key=lambda name: _precedence(scores[name]))
        self._first = first = scores[self.leader]
        rivals = sorted((name for name in scores if name != self.leader), key=lambda name: -scores[name].figure)
        self._values = {name: round(first.figure - scores[name].figure, 6) for name in rivals}
        self.spreads = {name: paired_spread(first, scores[name]) for name in rivals}
        self.allowance = first.allowance()
        self.runaways = [tail for tail in first.runaways if tail.allowance()]
        needed, self.too_close = self._test(self.allowance)
        by_chance = self._test(0.0)[1] if self.allowance else self.too_close
        self.leads = {
            name: Lead(
                value,
                self.spreads[name].around(value).within(-1, 1),
                needed[name],
                told_apart=name not in self.too_close,
                allowance=self.allowance,
                within_allowance=name in self.too_close and name not in by_chance,
            )
            for name, value in self._values.items()
        }

    def _test(self, allowance: float) -> tuple[dict[str, float], list[str]]:
        """The lead needed over each rival, and those who are too close."""
        needed: dict[str, float] = {}
        too_close: list[str] = []
        rounding = _ROUNDING if allowance else 0
        strength = {name: _strength(value - allowance, self.spreads[name]) for name, value in self._values.items()}
        for _, equally_close in groupby(sorted(strength, key=strength.__getitem__), key=strength.__getitem__):
            rivals = len(too_close) + 1
            for name in equally_close:
                needed[name] = bar_for(self.spreads[name], rivals) + allowance
                too_close += [] if self._values[name] > needed[name] + rounding else [name]
        return needed, too_close

    @property
    def within_allowance(self) -> bool:
        """Whether only the allowance keeps the lead from being clear."""
        return bool(self.too_close) and all(self.leads[name].within_allowance for name in self.too_close)

    @property
    def cap_could_settle(self) -> bool:
        lowest = self._first._replace(runaways=tuple(tail.at_lowest_cap() for tail in self.runaways))
        return not self._test(lowest.allowance())[1]

    @property
    def verdict(self) -> LeadVerdict:
        return "too_close" if self.too_close else "clear_lead"

    def growth(self, closing: float | None) -> float:
        """How many times as many cases would make the lead clear 4 times in 5, if it is what it seems.

        `closing` is the growth at which every open percentile has a bound. Infinite if nothing would do.
        """

        def needed(name: str) -> float:
            lead, spread = self.leads[name].value, self.spreads[name]
            allowance = self._first.allowance
            if closing is None:
                return _growth(lead, spread, allowance, is_open=False)
            # The lead must outgrow the open end, or wait until that has closed and left the slowest trial behind.
            closed = max(_growth(lead, spread._replace(beyond=(0, 0)), allowance, is_open=False), 2 * closing)
            return min(_growth(lead, spread, allowance, is_open=True), closed)

        return max(map(needed, self.too_close), default=math.inf)


def _precedence(score: Estimate) -> tuple[float, bytes, Interval, float]:
    return score.figure, score.draws.tobytes(), score.bounds, -score.allowance()


def bar_for(spread: Spread, rivals: int = 1) -> float:
    """The lead that rules out chance, over every ordered pair and every look."""
    return spread.reach(FALSE_LEADS / (rivals * (rivals + 1) * spread.looks))[0]


def _strength(lead: float, spread: Spread) -> tuple[float, float]:
    bar = bar_for(spread)
    return (round(lead / bar, 9) if bar > 0 else math.inf if lead > 0 and bar == 0 else 0), lead


def _growth(lead: float, spread: Spread, allowance: Callable[[float], float], *, is_open: bool) -> float:
    def is_enough(times: float) -> bool:
        root = math.sqrt(times)
        beyond = spread.beyond if is_open else (spread.beyond[0] / root, spread.beyond[1] / root)
        grown = spread.grown(times)._replace(beyond=beyond)
        return lead - allowance(times) >= bar_for(grown) + FOUR_IN_FIVE * grown.seen

    return least_growth(is_enough) if lead > 0 else math.inf


def least_growth(is_enough: Callable[[float], bool], most_doublings: float = 50.0) -> float:
    """The least factor from 1 up that is enough. Infinite if there is none."""
    low, high = 0.0, most_doublings
    if not is_enough(2**high):
        return math.inf
    while high - low > 1e-4:
        middle = (low + high) / 2
        low, high = (low, middle) if is_enough(2**middle) else (middle, high)
    return float(2**high)
