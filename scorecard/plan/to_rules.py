"""Translating a plan into the rules that the core knows."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from scorecard.base.quantity import Spelling
from scorecard.base.units import CURRENCIES, PERCENT
from scorecard.metrics.aggregates.reported import reported
from scorecard.metrics.metric import Metric
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.summary_titles import statistic_called
from scorecard.plan.rules import Rules
from scorecard.plan.summary_meanings import meaning_in

_SPELLED_OUT = {"avg": "average", "json": "JSON", "ttft": "TTFT", "f1": "F1"}


def rules_without_trials(plan: Plan, rates: Collection[str] | None = None) -> Rules:
    """`rates` names the metrics that are rates, where trials have shown that before."""
    columns = plan.metric_columns
    no_values = pd.DataFrame(np.empty((0, len(columns))), columns=columns)
    spelling = Spelling(titled_percent=frozenset(each for each in columns if plan.answered.unit_of(each) == PERCENT))
    meanings = (meaning_in(plan, name)(plan, name, no_values, spelling, rates) for name in plan.metrics)
    return rules_of_plan(plan, [each.metric for each in meanings])


def rules_of_plan(plan: Plan, metrics: Sequence[Metric]) -> Rules:
    labels = {each.name: _label(each.name, each.unit) + _divisor(each) + each.aggregate.qualifier for each in metrics}
    uses = Counter(labels.values())
    return Rules(
        requirements=plan.requirements,
        metrics={
            metric.name: replace(metric, label=labels[metric.name]) if uses[labels[metric.name]] == 1 else metric
            for metric in metrics
        },
        answers=plan.answers,
        exchange_rates=plan.exchange_rates,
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


def _divisor(metric: Metric) -> str:
    """A metric called total_cost is no longer one, once a summary's total is divided by its cases."""
    return " per case" if metric.aggregate == reported("total") and not statistic_called(metric.name) else ""


def _label(name: str, unit: str | None) -> str:
    """`avg_cost_usd` in USD reads `average cost`. A name that is no such identifier stays as written."""
    if not re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", name):
        return name
    words = [_SPELLED_OUT.get(word, word) for word in name.split("_")]
    is_converted = {words[-1].upper(), unit} <= set(CURRENCIES)
    if len(words) > 1 and unit and (words[-1] == unit.lower() or is_converted) and len(unit) <= 3:
        words.pop()
    return " ".join(words)
