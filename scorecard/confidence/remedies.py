"""What would have to change for an ineligible candidate to pass, gate by gate. It still gets no score."""

import math
from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np

from scorecard.base.precision import Floats, as_written, significant
from scorecard.base.wording import count, series
from scorecard.gates.gate import Gate
from scorecard.gates.metric_gates import breach
from scorecard.gates.registry import WORSE_CASES, questions_behind
from scorecard.measuring.measurer import Measurer, counted_rows
from scorecard.metrics.formats import exact_text, figure_text, gap_text, heading, plain_number
from scorecard.metrics.metric import ERRORED, Metric
from scorecard.metrics.statistic import nearest_rank
from scorecard.plan.rules import margin_gate, slice_gate
from scorecard.selection.outcome import Outcome

_NAMED = 8


class Remedy(NamedTuple):
    gate: Gate
    needed: Any  # the nearest observation that would pass
    change: str


def remedies(outcome: Outcome) -> dict[str, list[Remedy]]:
    rows_of = counted_rows(outcome.study)

    def remedy(candidate: str, gate: Gate) -> Remedy:
        if questions_behind(outcome.study, outcome.aggregates, candidate, gate.gate):
            return Remedy(gate, gate.limit, f"Answer the question, and then it must pass. {gate.reason}")
        if gate.gate in outcome.study.checklist.gates:
            return Remedy(gate, gate.limit, f"It must pass. {gate.reason}")
        if (metric := outcome.rules.metric_of_gate.get(gate.gate)) is None:
            return Remedy(gate, gate.limit, _of_facts(outcome, candidate, gate) or _of_trials(outcome, candidate, gate))
        if gate.status == "unverified":
            return Remedy(gate, gate.limit, _of_a_gap(gate))
        if gate.gate == slice_gate(metric.name):
            return Remedy(gate, gate.limit, _of_slices(outcome, candidate, metric.limited_to(metric.worst_slice)))
        metric = metric.limited_to(gate.limit) if gate.gate == margin_gate(metric.name) else metric
        figure, rows = float(outcome.figures[metric.name][candidate]), rows_of[candidate]
        change = f"{heading(metric)} must {_move(metric, figure)}."
        # An error's stand-in moves with the other trials, except where it is simply a failure.
        has_stand_ins = (
            metric.better == "lower" and metric.column != ERRORED and outcome.study.trials[ERRORED].iloc[rows].any()
        )
        if outcome.rules.coverage == "identical" and not (has_stand_ins or metric.per or metric.repeats):
            values = Measurer(outcome.study, metric).over(rows).counted
            change += _in_trials(metric, figure, values[~np.isnan(values)])
        return Remedy(gate, _missed(metric, figure), change)

    return {name: [remedy(name, gate) for gate in outcome.failures(name)] for name in outcome.ineligible}


def _of_a_gap(gate: Gate) -> str:
    return f"Measure what is missing, and then it must pass. {gate.reason}"


def _is_too_low(metric: Metric, figure: float) -> bool:
    return breach(metric, figure)[0] == "below_minimum"


def _missed(metric: Metric, figure: float) -> float:
    return metric.limits[0 if _is_too_low(metric, figure) else -1]


def _move(metric: Metric, figure: float) -> str:
    limit, way = _missed(metric, figure), "rise" if _is_too_low(metric, figure) else "fall"
    return (
        f"{way} by {gap_text(metric, figure, limit)}, from {figure_text(metric, figure)} to {exact_text(metric, limit)}"
    )


def _in_trials(metric: Metric, figure: float, values: Floats) -> str:
    """The same change as a number of trials, where that is exact."""
    trials, limit, is_low = len(values), _missed(metric, figure), _is_too_low(metric, figure)
    if metric.aggregate == "mean":
        if not (metric.is_rate and np.isin(values, (0, 1)).all()):
            return ""
        now, exact = int(values.sum()), float(as_written(limit) * trials)
        nearest = (math.floor(exact), math.ceil(exact))[:: 1 if is_low else -1]
        passing = [needed for needed in nearest if not breach(metric, needed / trials)[0]]
        if not passing or not 0 <= passing[0] <= trials:
            return ""
        return f" That is {passing[0]:,} of its {count(trials, 'trial')}, where it has {now:,}."
    rank = nearest_rank(trials, metric.percent) if metric.percent else trials if metric.aggregate == "max" else 1
    distinct, times = np.unique(values, return_counts=True)
    edge = bisect_left(
        distinct,
        True,
        key=lambda value: (
            significant(value) >= significant(limit) if is_low else significant(value) > significant(limit)
        ),
    )
    now, allowed = (times[:edge].sum(), rank - 1) if is_low else (times[edge:].sum(), trials - rank)
    side = "below" if is_low else "above"
    return (
        f" Of its {count(trials, 'trial')}, {allowed:,} may be {side} that, and {now:,} {'is' if now == 1 else 'are'}."
    )


def _of_slices(outcome: Outcome, candidate: str, metric: Metric) -> str:
    figures = {each.name: float(each.figures[metric.name][candidate]) for each in outcome.aggregates.slices}
    changes = [
        f"Where {name}, {metric.label} must {'be measured' if math.isnan(figure) else _move(metric, figure)}."
        for name, figure in figures.items()
        if math.isnan(figure) or breach(metric, figure)[0]
    ]
    more = f" So it is in {count(len(changes) - _NAMED, 'more slice')}." if len(changes) > _NAMED else ""
    return " ".join(changes[:_NAMED]) + more


def _of_facts(outcome: Outcome, candidate: str, gate: Gate) -> str:
    """Empty for a gate that is not about what a candidate declares."""
    is_known = gate.status == "fail"
    match gate.gate:
        case "evidence":
            first = f"Supply {series(gate.named, _NAMED)}. " if gate.named else ""
            action = "be renewed, to be" if gate.observed == "expired" else "be verified, and"
            return f"{first}The evidence must {action} good on {outcome.as_of}."
        case "signature":
            return f"Its trials must be as a trusted key signed them, and good on {outcome.as_of}. {gate.reason}"
        case "capabilities":
            return f"It must offer and declare {series(gate.named or gate.limit, _NAMED)}."
        case "deployment":
            now = f", and not {gate.observed}" if is_known else ", and be on record"
            return f"Its deployment must be {series(gate.limit, _NAMED, last='or')}{now}."
        case "training_use":
            return (
                "Our data must no longer be used for training."
                if is_known
                else "It must be on record that our data is not used for training."
            )
        case "retention" if is_known:
            days = count(gate.observed - gate.limit, "day")
            return f"Retention must fall by {days}, from {gate.observed:,} to {gate.limit:,}."
        case "retention":
            return f"It must be on record that our data is kept for at most {count(gate.limit, 'day')}."
    return ""


def _of_trials(outcome: Outcome, candidate: str, gate: Gate) -> str:
    if gate.gate == "trials_per_case":
        short = outcome.aggregates.short_cases[candidate]
        each = series([f"{gate.limit - trials:,} of {case}" for case, trials in short.items()], _NAMED)
        return f"Run {count(sum(gate.limit - trials for trials in short.values()), 'more trial')}: {each}."
    if gate.gate == "coverage" and (lacking := outcome.study.checklist.cases_lacking):
        return f"Run the {count(lacking, 'frozen case')} that the trials lack."
    if gate.gate == "coverage" and candidate in outcome.study.coverage.too_few:
        coverage = outcome.study.coverage
        more = math.ceil(as_written(gate.limit) * coverage.usual_cases) - coverage.usual_cases_run[candidate]
        usual = count(coverage.usual_cases, "usual case")
        return f"Run {more:,} more of the {usual}, to reach {plain_number(gate.limit * 100)}%."
    if gate.status == "unverified":
        return _of_a_gap(gate)
    if gate.gate == WORSE_CASES:
        unknown = outcome.aggregates.against_incumbent[candidate].unknown
        rest = f" The {count(unknown, 'case')} that cannot be compared must be measured too." if unknown else ""
        cases = f"{gate.observed - gate.limit:,} of the {count(gate.observed, 'case')}"
        return f"It must match the incumbent in {cases} where it is worse.{rest}"
    others = " and of every other must-pass case" if len(outcome.study.must_pass) > gate.observed else ""
    return f"It must pass every trial of {series(gate.named, _NAMED)}{others}."
