"""Translating a plan into the rules that the core knows."""

import re
from collections import Counter

import pandas as pd

from scorecard.study.plan import Plan
from scorecard.study.rules import ERRORED, Metric, Rules, Scale, repeats_in
from scorecard.study.study import is_pass_or_fail
from scorecard.study.value_checks import filled, scoring_scale, stays_within_0_to_1

_SPELLED_OUT = {"avg": "average", "json": "JSON", "ttft": "TTFT", "f1": "F1"}


def rules_of_plan(plan: Plan, values: pd.DataFrame) -> Rules:
    labels = {name: _label(name, metric.unit) for name, metric in plan.metrics.items()}
    uses = Counter(labels.values())
    return Rules(
        requirements=plan.requirements,
        metrics={
            name: _metric(plan, name, label if uses[label] == 1 else name, values) for name, label in labels.items()
        },
        scenarios=plan.weight_sets(),
        coverage=plan.coverage,
        min_coverage=plan.min_coverage,
        incumbent=plan.incumbent,
        switching_margin=plan.switching_margin,
        slices=tuple(plan.slices),
        success_metric=plan.success(),
        monthly_requests=plan.monthly_requests,
        cost_metric=plan.cost() if plan.monthly_requests else None,
        cluster=plan.cluster,
        protocol=plan.protocol,
        trusted_keys=plan.trusted_keys,
        release=plan.release.as_rule() if plan.release else {},
        weight_ranges={
            name: (each.min, each.max) for name, each in plan.weight_ranges.items() if (each.min, each.max) != (0, 1)
        },
    )


def _metric(plan: Plan, name: str, label: str, values: pd.DataFrame) -> Metric:
    written, column = plan.metrics[name], plan.column_of(name)
    scale = Scale(written.scale.worst, written.scale.best) if written.scale else None
    within_0_to_1 = stays_within_0_to_1(plan, name, values)
    bounds = (written.min or 0, written.max or 0, written.worst_slice or 0, *(scale or ()))
    return Metric(
        **written.model_dump(exclude={"column", "scale", "margin"}),
        name=name,
        column=column,
        margin=written.margin.as_rule() if written.margin else None,
        scale=scale,
        label=label,
        scoring_scale=scoring_scale(plan, name, values),
        is_rate=within_0_to_1 and all(0 <= bound <= 1 for bound in bounds) and _counts_a_share(plan, name, values),
    )


def _counts_a_share(plan: Plan, name: str, values: pd.DataFrame) -> bool:
    written, column = plan.metrics[name], values[plan.column_of(name)]
    if written.unit or not (written.aggregate == "mean" or repeats_in(written.aggregate)):
        return False
    # A cost that happens to be 0 throughout is no percentage.
    if written.better == "lower" and column.name != ERRORED and not filled(plan, name, values).max() >= 1:
        return False
    return bool((column.dropna() % 1 == 0).all()) if written.per else is_pass_or_fail(column)


def _label(name: str, unit: str | None) -> str:
    """`avg_cost_usd` in USD reads `average cost`. A name that is no such identifier stays as written."""
    if not re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", name):
        return name
    words = [_SPELLED_OUT.get(word, word) for word in name.split("_")]
    if len(words) > 2 and unit and words[-1] == unit.lower() and len(unit) <= 3:
        words.pop()
    return " ".join(words)
