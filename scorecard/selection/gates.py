"""The hard gates, in the order of the result. One that is failed or unverified makes a candidate ineligible."""

import math
from collections.abc import Iterator
from datetime import date
from typing import Any

from scorecard.selection.aggregate import Aggregates
from scorecard.selection.fact_gates import fact_gates
from scorecard.selection.gate import Gate, decided, unverified
from scorecard.selection.precision import significant
from scorecard.selection.units import exact_text, figure_text, gap_text, heading, plain_number
from scorecard.study.rules import Metric
from scorecard.study.study import Study
from scorecard.study.wording import count, series


def apply_gates(study: Study, aggregates: Aggregates, as_of: date) -> dict[str, list[Gate]]:
    return {
        candidate: [
            *fact_gates(study.rules.requirements, facts, as_of),
            *_trial_gates(study, aggregates, candidate),
            *_metric_gates(study, aggregates, candidate),
        ]
        for candidate, facts in study.facts.items()
    }


def _trial_gates(study: Study, aggregates: Aggregates, candidate: str) -> Iterator[Gate]:
    if needed := study.rules.requirements.min_trials_per_case:
        fewest = int(aggregates.counts["min_trials_per_case"][candidate])
        yield _trials_per_case(aggregates.short_cases.get(candidate, {}), fewest, needed)
    if study.rules.coverage == "common-cases":
        yield _coverage(study, candidate)


def _trials_per_case(short: dict[str, int], fewest: int, needed: int) -> Gate:
    reason = f"Every case has at least {count(fewest, 'trial')}; the minimum is {needed:,}."
    if short:
        cases = series([f"{case} has {trials:,}" for case, trials in short.items()], most=4)
        reason = f"Each case needs {count(needed, 'trial')}, and {len(short):,} fell short: {cases}."
    codes = [f"insufficient_trials_per_case:{case}" for case in short]
    return decided("trials_per_case", codes, fewest, needed, reason)


def _coverage(study: Study, candidate: str) -> Gate:
    ran, usual, least = (
        study.coverage.usual_cases_run[candidate],
        study.coverage.usual_cases,
        study.rules.min_coverage,
    )
    share = significant(ran / usual) if usual else None
    reason = (
        f"It ran {ran:,} of the {count(usual, 'case')} that at least half the candidates ran; "
        f"the minimum is {plain_number(least * 100)}%."
    )
    if candidate in study.coverage.too_few:
        return unverified("coverage", least, f"{reason} Its figures are over its own cases.", share)
    return decided("coverage", [], share, least, reason)


def _metric_gates(study: Study, aggregates: Aggregates, candidate: str) -> Iterator[Gate]:
    for metric in study.rules.metrics.values():
        figure = float(aggregates.figures[metric.name][candidate])
        if not math.isnan(figure):
            if metric.limits:
                yield _against_limits(metric, figure, _maximum_label(aggregates, metric, candidate))
        elif metric.limits or metric.pareto or study.rules.is_weighted(metric):
            yield unverified(metric.name, _limit(metric), _why_unknown(aggregates, metric, candidate))


def _limit(metric: Metric) -> Any:
    return {"min": metric.min, "max": metric.max} if len(metric.limits) == 2 else next(iter(metric.limits), None)


def _rule(metric: Metric) -> str:
    limits = {"minimum": metric.min, "limit": metric.max}
    return " and ".join(f"the {kind} is {exact_text(metric, at)}" for kind, at in limits.items() if at is not None)


def _against_limits(metric: Metric, figure: float, label: str) -> Gate:
    observed = significant(figure)
    codes, shortfall = [], ""
    if metric.min is not None and observed < significant(metric.min):
        codes, shortfall = ([f"{metric.name}_below_minimum"], f" ({gap_text(metric, figure, metric.min)} short)")
    elif metric.max is not None and observed > significant(metric.max):
        codes = [metric.above_max_code or f"{metric.name}_exceeds_limit"]
        shortfall = f" ({gap_text(metric, figure, metric.max)} over)"
    reason = f"{heading(metric)} is {figure_text(metric, figure)}; {_rule(metric)}{shortfall}.{label}"
    return decided(metric.name, codes, observed, _limit(metric), reason)


def _maximum_label(aggregates: Aggregates, metric: Metric, candidate: str) -> str:
    if not aggregates.is_maximum[metric.name][candidate]:
        return ""
    trials = count(int(aggregates.used[metric.name][candidate]), "trial")
    return f" With {trials}, the {metric.aggregate} is just the maximum."


def _why_unknown(aggregates: Aggregates, metric: Metric, candidate: str) -> str:
    missing, trials = (
        int(aggregates.missing[metric.name][candidate]),
        int(aggregates.counts["trial_count"][candidate]),
    )
    cause = f"{metric.column} has no value in {missing:,} of {count(trials, 'trial')}"
    need = _rule(metric) or "it is needed to compare the candidates"
    return f"{heading(metric)} is unknown, because {cause if missing else 'every trial errored'}; {need}."
