"""What a plan with comparisons needs, and what it cannot ask for."""

from collections.abc import Iterator

from scorecard.base.columns import WON
from scorecard.base.places import KeyPath
from scorecard.base.units import PERCENT, named
from scorecard.base.wording import quoted
from scorecard.plan.models.plan import Plan

Fault = tuple[KeyPath, str, str]  # with the line to type, if there is one


def faults_of_pairs(plan: Plan) -> Iterator[Fault]:
    win_rates = [name for name, metric in plan.metrics.items() if metric.aggregate.reads_pairs]
    for name in plan.metrics:
        yield from _of_a_win_rate(plan, name) if name in win_rates else _of_another_metric(plan, name)
    if plan.has_pairs and not win_rates:
        message = "a source holds comparisons, and no metric reads them. Add a win rate, or remove that source."
        yield ("metrics",), message, "Write win_rate: {aggregate: win_rate, better: higher}."
    required = plan.requirements
    if required.needs_success and plan.success() in win_rates:
        key = "must_pass" if required.must_pass else "max_worse_cases"
        message = (
            "it needs each case's own success, and a win rate has none. Remove it, or name another metric as success."
        )
        yield ("requirements", key), message, ""
    if required.min_trials_per_case and plan.is_of_pairs_alone:
        message = "it counts single trials, and this study has only comparisons. Remove it."
        yield ("requirements", "min_trials_per_case"), message, ""


def _of_a_win_rate(plan: Plan, name: str) -> Iterator[Fault]:
    metric = plan.metrics[name]
    if not plan.has_pairs:
        message = "a win rate needs a table of comparisons, and no source is one. Add one, or remove the metric."
        yield ("metrics", name), message, "Give its source pairs: {a: model_a, b: model_b, verdict: winner}."
    if metric.column:
        message = "a win rate reads the verdicts that its source names. Remove column."
        yield ("metrics", name, "column"), message, "Name the column with pairs: {verdict: ...}."
    if metric.better != "higher":
        yield ("metrics", name, "better"), "a win rate counts wins, so higher is better. Write higher.", ""
    if metric.missing not in (None, "skip"):
        message = "a comparison without a verdict is left out, since a number cannot stand for both sides. Remove it."
        yield ("metrics", name, "missing"), message, 'To count those as ties, give pairs a map: {"": tie}.'
    if metric.unit and named(metric.unit) != PERCENT:
        yield ("metrics", name, "unit"), "a win rate is a share. Remove the unit, or write % for limits in percent.", ""


def _of_another_metric(plan: Plan, name: str) -> Iterator[Fault]:
    if plan.metrics[name].against:
        message = "only a win rate is measured against a candidate. Remove it, or make this metric one."
        yield ("metrics", name, "against"), message, "Write aggregate: win_rate."
    elif plan.is_of_pairs_alone:
        message = (
            "a table of comparisons gives only win rates. Make this metric one, or add a table with each "
            "candidate's own trials."
        )
        yield ("metrics", name), message, "For a win rate, write aggregate: win_rate."
    elif plan.has_pairs and WON in plan.columns_of(name):
        yield ("metrics", name), f"{quoted(WON)} is where the comparisons' verdicts are held. Rename the column.", ""
