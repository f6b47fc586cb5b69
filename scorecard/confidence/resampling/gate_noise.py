"""How often a gate is passed across the resamples, and whether other cases could well decide it otherwise."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from scorecard.base.precision import SAME, Floats
from scorecard.confidence.resampling.estimates import Estimate, difference
from scorecard.confidence.resampling.resamples import RESAMPLES
from scorecard.gates.gate import Gate
from scorecard.gates.metric_gates import breach
from scorecard.gates.registry import WORSE_CASES
from scorecard.metrics.intervals import Interval, clopper_pearson
from scorecard.metrics.metric import Margin, Metric
from scorecard.metrics.statistic import Flags
from scorecard.plan.rules import margin_gate, slice_gate
from scorecard.selection.outcome import Outcome

_OFTEN = 0.05


class Resampled(NamedTuple):
    """What one candidate's gates read."""

    metrics: Mapping[str, Estimate]
    slices: Mapping[str, list[Estimate]]  # for each metric with a worst_slice
    worse_cases: Floats | None


class GateNoise(NamedTuple):
    gate: Gate
    share: float  # of the resamples in which it is passed
    within_noise: bool
    is_unconfirmed: bool  # flagged only because a percentile lacks a bound, however far it is from the limit


def gate_noise(outcome: Outcome, candidate: str, of: Mapping[str, Resampled]) -> tuple[list[GateNoise], Flags]:
    """For each of its gates, and in which resamples it passes them all."""
    found, passes_all = [], np.ones(RESAMPLES, dtype=bool)
    for gate in outcome.gates[candidate]:
        passes, could_flip = _passes(outcome, candidate, gate, of)
        share = float(passes.mean())
        flips = round(1 - share if gate.status == "pass" else share, 9) > _OFTEN
        is_unconfirmed = could_flip and not flips and _is_open(outcome, candidate, gate, of)
        found.append(GateNoise(gate, share, could_flip or flips, is_unconfirmed))
        passes_all &= passes
    return found, passes_all


def _is_open(outcome: Outcome, candidate: str, gate: Gate, of: Mapping[str, Resampled]) -> bool:
    if (metric := outcome.rules.metric_of_gate.get(gate.gate)) is None:
        return False
    if gate.gate == margin_gate(metric.name):
        return any(of[name].metrics[metric.name].is_open for name in (candidate, str(outcome.rules.incumbent)))
    own = of[candidate]
    estimates = own.slices[metric.name] if gate.gate == slice_gate(metric.name) else [own.metrics[metric.name]]
    return gate.status == "pass" and any(each.is_open for each in estimates)


def _passes(outcome: Outcome, candidate: str, gate: Gate, of: Mapping[str, Resampled]) -> tuple[Flags, bool]:
    """In which resamples, and whether the interval reaches the other side: a rate of 100% never fails in any."""
    own, metric, passed = of[candidate], outcome.rules.metric_of_gate.get(gate.gate), gate.status == "pass"
    fixed = np.full(RESAMPLES, passed), False
    if gate.status == "unverified":
        return fixed
    if metric is None:
        if gate.gate != WORSE_CASES or own.worse_cases is None:
            return fixed  # facts, counts of trials, and cases that are named and not sampled
        return _worse_cases(outcome, candidate, gate, own.worse_cases)
    if gate.gate == margin_gate(metric.name) and metric.margin:
        theirs = of[str(outcome.rules.incumbent)].metrics[metric.name]
        return _margin(metric, metric.margin, own.metrics[metric.name], theirs, passed)
    if gate.gate == slice_gate(metric.name):
        return _worst_slice(outcome, candidate, metric.limited_to(metric.worst_slice), own, passed)
    estimate = own.metrics[metric.name]
    return _within_limits(metric, estimate.draws), _could_flip(metric, estimate.bounds, passed)


def _worse_cases(outcome: Outcome, candidate: str, gate: Gate, draws: Floats) -> tuple[Flags, bool]:
    pairing = outcome.aggregates.against_incumbent[candidate]
    if pairing.unknown:
        return np.zeros(RESAMPLES, dtype=bool), False
    cases = len(pairing.won) + len(pairing.lost) + pairing.tied
    low, high = (cases * share for share in clopper_pearson(len(pairing.lost) / cases, cases))
    return draws <= gate.limit, high >= gate.limit + 1 if gate.status == "pass" else low <= gate.limit


def _within_limits(metric: Metric, figures: Floats) -> Flags:
    lowest = -np.inf if metric.min is None else metric.min - SAME * abs(metric.min)
    highest = np.inf if metric.max is None else metric.max + SAME * abs(metric.max)
    return (figures >= lowest) & (figures <= highest)


def _could_flip(metric: Metric, bounds: Interval, passed: bool) -> bool:
    inside = _within_limits(metric, np.array(bounds))
    if passed:
        return not inside.all()
    return bool(inside.any()) or any(bounds.low <= limit <= bounds.high for limit in metric.limits)


def _worst_slice(outcome: Outcome, candidate: str, metric: Metric, own: Resampled, passed: bool) -> tuple[Flags, bool]:
    for each in outcome.aggregates.slices:
        figure = float(each.figures[metric.name][candidate])
        if np.isnan(figure) or (not each.cases and breach(metric, figure)[0]):
            return np.zeros(RESAMPLES, dtype=bool), False  # no other sample of the compared cases would mend that
    estimates, passes = own.slices[metric.name], np.ones(RESAMPLES, dtype=bool)
    for estimate in estimates:  # a resample that lacks a small slice is judged on the others
        passes &= _within_limits(metric, estimate.draws) | np.isnan(estimate.draws)
    if passed:
        return passes, any(_could_flip(metric, each.bounds, passed) for each in estimates)
    return passes, all(_could_flip(metric, each.bounds, passed) for each in estimates if breach(metric, each.figure)[0])


def _margin(metric: Metric, margin: Margin, own: Estimate, theirs: Estimate, passed: bool) -> tuple[Flags, bool]:
    def bound(figures: Floats) -> Floats:
        return figures - metric.sign * margin.amount * (np.abs(figures) if margin.kind == "relative" else 1)

    limit = theirs._replace(figure=float(bound(np.array(theirs.figure))), draws=bound(theirs.draws))
    noise = SAME * np.maximum(np.abs(own.draws), np.abs(theirs.draws))
    low, high = difference(own, limit).interval
    worst, best = sorted((metric.sign * low, metric.sign * high))
    return metric.sign * (own.draws - limit.draws) >= -noise, low < high and (worst < 0 if passed else best >= 0)
