"""Whether the trials' values are of the kind that the plan's metrics take them for."""

import math

import pandas as pd

from scorecard.study.document import KeyPath
from scorecard.study.errors import Problems
from scorecard.study.margin import PlanMargin
from scorecard.study.plan import Plan
from scorecard.study.plan_checks import ADD_SCALE, CheckedPlan
from scorecard.study.rules import ERRORED, Scale, default_scale, repeats_in
from scorecard.study.study import is_pass_or_fail
from scorecard.study.wording import quoted

_MAKE_PASS_OR_FAIL = "To count only full marks, make a column under values with map: {1: 1}, otherwise: 0."


def filled(plan: Plan, metric: str, values: pd.DataFrame) -> "pd.Series[float]":
    column, fill = values[plan.column_of(metric)], plan.metrics[metric].missing
    return column.fillna(fill) if isinstance(fill, float) else column


def stays_within_0_to_1(plan: Plan, metric: str, values: pd.DataFrame) -> bool:
    """Whether the figure must, over any of the trials."""
    column, per = filled(plan, metric, values), plan.metrics[metric].per
    numbers = column.to_numpy()
    return not ((numbers > (values[per].to_numpy() if per else 1)).any() or (numbers < 0).any())


def check_values(checked: CheckedPlan, values: pd.DataFrame, problems: Problems) -> None:
    plan, place = checked.plan, checked.document.place
    for name, metric in plan.metrics.items():
        if metric.per and (values[metric.per] < 0).any():
            message = f"{quoted(metric.per)} holds {values[metric.per].min():.12g}, and a ratio divides by a count"
            problems.add(place("metrics", name, "per"), f"{message} or an amount of 0 or more. Correct it.")
        elif repeats_in(metric.aggregate) and (found := _other_than_pass_or_fail(plan, name, values)):
            problems.add(place("metrics", name), f"{metric.aggregate} needs pass or fail, {found}")
        elif plan.is_weighted(name) and metric.better == "higher" and not metric.scale:
            _check_default_scale(checked, name, values, problems)
        _check_shares(checked, name, values, problems)
        if metric.cap and (most := float(f"{filled(plan, name, values).max():.12g}")) > metric.cap:
            message = f"found {metric.cap:.12g}, but a trial has {most:.12g}. Raise the cap, or remove it."
            problems.add(place("metrics", name, "cap"), message)
    _check_weight_ranges(checked, values, problems)
    success = plan.success()
    if plan.requirements.must_pass and success in plan.metrics and not plan.metrics[success].per:
        found = _other_than_pass_or_fail(plan, success, values)
        if plan.metrics[success].better == "lower":
            found = f"but lower is better for {quoted(success)}. Name a success_metric in which 1 is a pass."
        if found:
            problems.add(place("requirements", "must_pass"), f"it needs success as pass or fail, {found}")


def scoring_scale(plan: Plan, metric: str, values: pd.DataFrame) -> Scale | None:
    """The declared scale, or the default where the values fit it."""
    written = plan.metrics[metric]
    if written.scale:
        return Scale(written.scale.worst, written.scale.best)
    fits = written.better == "lower" or stays_within_0_to_1(plan, metric, values)
    return default_scale(written.better, written.max) if fits else None


def _check_weight_ranges(checked: CheckedPlan, values: pd.DataFrame, problems: Problems) -> None:
    plan, place, ranges = checked.plan, checked.document.place, checked.plan.weight_ranges
    if not ranges or not checked.is_sound("metrics") or not ranges.keys() <= plan.metrics.keys():
        return
    scaled = [name for name in plan.metrics if scoring_scale(plan, name, values)]
    for name in (name for name in ranges if name not in scaled):
        problems.add(place("weight_ranges", name), f"this metric has no scale, so it can have no weight. {ADD_SCALE}")
    least = math.fsum(each.min for each in ranges.values())
    most = math.fsum(ranges[name].max if name in ranges else 1 for name in scaled)
    if round(least, 9) > 1:
        problems.add(place("weight_ranges"), f"the minimums add up to {least:.12g}, and weights to 1. Lower one.")
    elif round(most, 9) < 1:
        problems.add(place("weight_ranges"), f"the maximums add up to {most:.12g}, and weights to 1. Raise one.")


def _check_shares(checked: CheckedPlan, name: str, values: pd.DataFrame, problems: Problems) -> None:
    """On a rate, a margin of 2 could never fail, and a worst slice of 70 could never decide."""
    metric, canary = checked.plan.metrics[name], checked.plan.release and checked.plan.release.canary
    too_large: dict[KeyPath, float] = {}
    if metric.worst_slice and metric.worst_slice > 1:
        too_large["metrics", name, "worst_slice"] = metric.worst_slice
    margins: dict[KeyPath, PlanMargin | None] = {
        ("metrics", name, "margin"): metric.margin,
        ("release", "canary", "margins", name): canary.margins.get(name) if canary else None,
    }
    for path, margin in margins.items():
        kind, amount = margin.as_rule() if margin else ("", 0)
        if amount >= 1 and (kind == "absolute" or metric.better == "higher"):  # an error rate may well double
            too_large[path] = amount
    for path, amount in too_large.items() if too_large and _is_a_share(checked.plan, name, values) else ():
        problems.add(
            checked.document.place(*path),
            f"found {amount:.12g}, but this metric runs from 0 to 1. For {amount:.12g}%, write "
            f"{amount / 100:.12g}. If it can run higher, give it a scale that says so.",
        )


def _is_a_share(plan: Plan, name: str, values: pd.DataFrame) -> bool:
    metric, column = plan.metrics[name], filled(plan, name, values).dropna()
    bounds = [metric.min or 0, metric.max or 0, *((metric.scale.worst, metric.scale.best) if metric.scale else ())]
    if column.empty or max(bounds) > 1 or metric.unit not in (None, "%") or not stays_within_0_to_1(plan, name, values):
        return False
    is_a_count = is_pass_or_fail(column) and (column.max() == 1 or column.name == ERRORED)
    return bool(is_a_count or (metric.better == "higher" and not metric.unit))


def _other_than_pass_or_fail(plan: Plan, metric: str, values: pd.DataFrame) -> str:
    column = filled(plan, metric, values).dropna()
    if is_pass_or_fail(column):
        return ""
    other = column[~column.isin((0.0, 1.0))].min()
    return f"but {quoted(plan.column_of(metric))} also holds {other:.12g}. {_MAKE_PASS_OR_FAIL}"


def _check_default_scale(checked: CheckedPlan, name: str, values: pd.DataFrame, problems: Problems) -> None:
    if stays_within_0_to_1(checked.plan, name, values):
        return
    column = filled(checked.plan, name, values)
    reach = f"its values run from {column.min():.12g} to {column.max():.12g},"
    problems.add(
        checked.document.place("metrics", name),
        f"this metric has a weight, and {'the ratio can lie' if checked.plan.metrics[name].per else reach} outside "
        f"the default scale of 0 to 1. {ADD_SCALE}",
    )
