"""What a plan over summaries cannot ask for."""

from collections.abc import Iterator

from scorecard.base.columns import NEEDS_SINGLE_TRIALS
from scorecard.base.places import KeyPath
from scorecard.base.wording import quoted
from scorecard.metrics.aggregates.mean import MEAN
from scorecard.plan.models import summary_titles
from scorecard.plan.models.plan import Plan


def faults_of_summaries(plan: Plan) -> Iterator[tuple[KeyPath, str]]:
    if not plan.is_of_summaries:
        return
    if plan.has_pairs:
        fix = "If its figures are those of one request, give its source case: all, in place of summary."
        yield ("trials",), f"a summary cannot stand beside comparisons. {fix}"
        return
    for path, is_given in _about_cases(plan).items():
        if is_given:
            yield path, f"this {NEEDS_SINGLE_TRIALS}. Remove it, or read the trials themselves."
    for name, metric in plan.metrics.items():
        if not metric.per and metric.aggregate != MEAN:
            what = metric.aggregate.name
            fix = f"Remove the metric. If the column is itself a {what}, remove only the aggregate."
            yield ("metrics", name, "aggregate"), f"a {what} {NEEDS_SINGLE_TRIALS}. {fix}"
        elif not metric.per and (misnamed := _misnamed(plan, name)):
            yield ("metrics", name), misnamed


def _about_cases(plan: Plan) -> dict[KeyPath, bool]:
    given: dict[KeyPath, bool] = {(key,): bool(getattr(plan, key)) for key in ("slices", "cluster", "cases")}
    given["coverage",] = plan.coverage != "identical"
    given["release", "canary"] = bool(plan.release and plan.release.canary)
    for key in ("must_pass", "max_worse_cases"):
        given["requirements", key] = getattr(plan.requirements, key) is not None
    for name, metric in plan.metrics.items():
        given |= {("metrics", name, key): getattr(metric, key) is not None for key in ("worst_slice", "cap")}
    return given


def _misnamed(plan: Plan, name: str) -> str:
    """A metric's name heads its figures everywhere, so it must not say p95 of a column of means."""
    called, column = summary_titles.statistic_called(name), plan.column_of(name)
    for source in (source for source in plan.trials if not source.copy_of):
        title = source.column_of(column)
        is_total = source.is_total(column, plan.answered)
        found = summary_titles.MEAN if is_total else summary_titles.statistic_called(title)
        if called and found and called != found:
            cause = f"the name says {called}, but the summary's column {quoted(title)} gives a {found}."
            return f"{cause} Any other figure needs single trials. Rename the metric, or choose another column."
    return ""
