"""What a plan with people's labels cannot ask for."""

from collections.abc import Iterator

from scorecard.base import limits
from scorecard.base.columns import ERRORED, NEEDS_SINGLE_TRIALS
from scorecard.base.places import KeyPath
from scorecard.base.wording import quoted
from scorecard.metrics.aggregates.mean import MEAN
from scorecard.plan.models.fields import as_word
from scorecard.plan.models.plan import Plan


def faults_of_labels(plan: Plan) -> Iterator[tuple[KeyPath, str]]:
    if plan.labels and not plan.label_columns:
        yield ("labels",), "no metric is checked by these labels. Give one checked_by: <their column>, or remove this."
    for name, metric in plan.metrics.items():
        if metric.checked_by and (fault := _why_unchecked(plan, name, metric.checked_by)):
            yield ("metrics", name, "checked_by"), fault
        if metric.min_agreement and not metric.checked_by:
            fix = "Add checked_by, or remove it." if can_be_checked(plan, name) else "Remove it."
            yield ("metrics", name, "min_agreement"), f"it needs people's labels of a mean or a rate. {fix}"


def column_for_new_labels(judged: str) -> str:
    """After the judge's column, so that a new name for its metric loses no label."""
    return f"people_{judged}"[: limits.NAME_LENGTH]


def can_be_checked(plan: Plan, name: str) -> bool:
    return plan.metrics[name].aggregate == MEAN and plan.column_of(name) != ERRORED and not plan.is_of_summaries


def _why_unchecked(plan: Plan, name: str, labels: str) -> str:
    metric, canary = plan.metrics[name], plan.release and plan.release.canary
    if plan.is_of_summaries:
        return f"checking a judge {NEEDS_SINGLE_TRIALS}. Remove it, or read the trials themselves."
    if not can_be_checked(plan, name):
        return "labels correct only a mean or a rate of a judge's scores. Remove it here."
    if as_word(labels) in (as_word(plan.column_of(name)), ERRORED):
        return f"{quoted(labels)} cannot hold people's labels. Name a column of their own."
    if plan.column_of(name) in plan.label_columns:
        return "this metric's own column holds people's labels. Remove checked_by here."
    is_limited = (metric.min, metric.max) != (None, None)
    if canary and (name in canary.margins or (is_limited and name not in canary.offline_only)):
        return (
            "production has no labels, so the canary cannot show this figure. List the metric under offline_only, "
            "and let the canary watch a second metric on the judge's column."
        )
    return ""
