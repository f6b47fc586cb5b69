"""Translating a plan into the rules that the core knows."""

import re
from collections import Counter

import pandas as pd

from scorecard.study.plan import Plan
from scorecard.study.plan_checks import value_range
from scorecard.study.rules import ERRORED, Metric, Rules, Scale, default_scale
from scorecard.study.study import is_pass_or_fail

_SPELLED_OUT = {"avg": "average", "json": "JSON", "ttft": "TTFT"}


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
    )


def _metric(plan: Plan, name: str, label: str, values: pd.DataFrame) -> Metric:
    written, column = plan.metrics[name], plan.column_of(name)
    scale = Scale(written.scale.worst, written.scale.best) if written.scale else None
    low, high = value_range(plan, name, values)
    outside_0_to_1 = low < 0 or high > 1
    default = None if written.better == "higher" and outside_0_to_1 else default_scale(written.better, written.max)
    is_rate = (
        written.aggregate == "mean"
        and not (written.unit or outside_0_to_1)
        # A cost that happens to be 0 throughout is no percentage.
        and (written.better == "higher" or column == ERRORED or high == 1)
        and all(0 <= bound <= 1 for bound in (written.min or 0, written.max or 0, *(scale or ())))
        and is_pass_or_fail(values[column])
    )
    return Metric(
        **written.model_dump(exclude={"column", "scale"}),
        name=name,
        column=column,
        scale=scale,
        label=label,
        scoring_scale=scale or default,
        is_rate=is_rate,
    )


def _label(name: str, unit: str | None) -> str:
    """`avg_cost_usd` in USD reads `average cost`. A name that is no such identifier stays as written."""
    if not re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", name):
        return name
    words = [_SPELLED_OUT.get(word, word) for word in name.split("_")]
    if len(words) > 2 and unit and words[-1] == unit.lower() and len(unit) <= 3:
        words.pop()
    return " ".join(words)
