"""Whether the trials' values are of the kind that the plan's metrics take them for."""

import math
from collections.abc import Mapping

import pandas as pd

from scorecard.base.errors import Problems
from scorecard.base.places import KeyPath
from scorecard.base.quantity import is_pass_or_fail
from scorecard.base.wording import quoted
from scorecard.metrics.aggregates.reported import reported
from scorecard.metrics.metric import Margin, Metric, filled
from scorecard.plan.checking import ADD_SCALE, SCALE_TO_TYPE, CheckedPlan

_MAKE_PASS_OR_FAIL = "To count only full marks, let the plan map 1 to a pass, and all else to a failure."
_IN_A_SUMMARY = (
    "If they are percentages, give it the unit %. If they count passes, list the column under the summary's totals. "
    "Otherwise give it a scale."
)
_AS_A_MAP = "Make a column under values with map: {1: 1}, otherwise: 0."


def check_values(checked: CheckedPlan, metrics: Mapping[str, Metric], values: pd.DataFrame, problems: Problems) -> None:
    plan, place = checked.plan, checked.document.place
    for name, metric in metrics.items():
        if metric.per and (values[metric.per] < 0).any():
            message = f"{quoted(metric.per)} holds {values[metric.per].min():.12g}, and a ratio divides by a count"
            problems.add(place("metrics", name, "per"), f"{message} or an amount of 0 or more. Correct it.")
        elif metric.aggregate.repeats and (found := _other_than_pass_or_fail(metric, values)):
            problems.add(place("metrics", name), f"{metric.aggregate.name} needs pass or fail, {found}", _AS_A_MAP)
        elif plan.is_weighted(name) and metric.better == "higher" and not metric.scoring_scale:
            problems.add(place("metrics", name), _outside_the_default_scale(metric, values), SCALE_TO_TYPE)
        _check_margins(checked, metric, values, problems)
        if metric.cap and (most := float(f"{filled(metric, values[metric.column]).max():.12g}")) > metric.cap:
            message = f"found {metric.cap:.12g}, but a trial has {most:.12g}. Raise the cap, or remove it."
            problems.add(place("metrics", name, "cap"), message)
    _check_weight_ranges(checked, metrics, problems)
    if plan.requirements.must_pass and (success := metrics.get(plan.success() or "")) and not success.per:
        found, to_type = _other_than_pass_or_fail(success, values), _AS_A_MAP
        if success.better == "lower":
            found = f"but lower is better for {quoted(success.name)}. Choose a metric in which 1 is a pass."
            to_type = "Name it with success_metric."
        if found:
            problems.add(place("requirements", "must_pass"), f"it needs success as pass or fail, {found}", to_type)


def _check_weight_ranges(checked: CheckedPlan, metrics: Mapping[str, Metric], problems: Problems) -> None:
    place, ranges = checked.document.place, checked.plan.weight_ranges
    if not ranges or not checked.is_sound("metrics") or not ranges.keys() <= metrics.keys():
        return
    scaled = [name for name, metric in metrics.items() if metric.scoring_scale]
    for name in (name for name in ranges if name not in scaled):
        problems.add(
            place("weight_ranges", name),
            f"this metric has no scale, so it can have no weight. {ADD_SCALE}",
            SCALE_TO_TYPE,
        )
    least = math.fsum(each.min for each in ranges.values())
    most = math.fsum(ranges[name].max if name in ranges else 1 for name in scaled)
    if round(least, 9) > 1:
        problems.add(place("weight_ranges"), f"the minimums add up to {least:.12g}, and weights to 1. Lower one.")
    elif round(most, 9) < 1:
        problems.add(place("weight_ranges"), f"the maximums add up to {most:.12g}, and weights to 1. Raise one.")


def _check_margins(checked: CheckedPlan, metric: Metric, values: pd.DataFrame, problems: Problems) -> None:
    """On a share, a margin of 2 could never fail."""
    is_a_share = metric.is_rate or (metric.quantity.is_fraction and metric.better == "higher")
    if not is_a_share or values[metric.column].isna().all():
        return
    canary = checked.plan.release and checked.plan.release.canary
    margins: dict[KeyPath, Margin | None] = {("metrics", metric.name, "margin"): metric.margin}
    if canary and metric.name in canary.margins:
        margins["release", "canary", "margins", metric.name] = metric.in_own_terms(
            canary.margins[metric.name].as_rule()
        )
    for path, margin in margins.items():
        kind, amount = margin or ("", 0)
        if amount >= 1 and (kind == "absolute" or metric.better == "higher"):  # an error rate may well double
            problems.add(
                checked.document.place(*path),
                f"found {amount:.12g}, but this metric runs from 0 to 1. For {amount:.12g}%, write "
                f"{amount / 100:.12g}. If it can run higher, give it a scale that says so.",
            )


def _other_than_pass_or_fail(metric: Metric, values: pd.DataFrame) -> str:
    column = filled(metric, values[metric.column]).dropna()
    if is_pass_or_fail(column):
        return ""
    other = column[~column.isin((0.0, 1.0))].min()
    return f"but {quoted(metric.column)} also holds {other:.12g}. {_MAKE_PASS_OR_FAIL}"


def _outside_the_default_scale(metric: Metric, values: pd.DataFrame) -> str:
    column = filled(metric, values[metric.column])
    reach = "the ratio can lie" if metric.per else f"its values run from {column.min():.12g} to {column.max():.12g},"
    fix = _IN_A_SUMMARY if metric.aggregate == reported("rate") else ADD_SCALE
    return f"this metric has a weight, and {reach} outside the default scale of 0 to 1. {fix}"
