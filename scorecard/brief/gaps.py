"""Who is out only for trials without a value, and would be chosen on the trials that have one."""

from dataclasses import replace

from scorecard.base.wording import count, series
from scorecard.gates.metric_gate import MetricGate
from scorecard.gates.result import GateResult
from scorecard.metrics.metric import Metric
from scorecard.selection.outcome import Outcome, select
from scorecard.selection.switching import chosen
from scorecard.study.study import Study

Gaps = dict[str, list[Metric]]  # for each such candidate, the metrics that lack values

_MOST_TO_TRY = 5  # the best of them, since each takes a whole selection


def deciding_gaps(outcome: Outcome) -> Gaps:
    gaps: Gaps = {}
    for name in outcome.ineligible:
        lacking = [_with_gaps(outcome, result) for result in outcome.failures(name)]
        if all(lacking):
            gaps[name] = list({each.name: each for each in lacking if each}.values())
    if not gaps or outcome.study.summaries:
        return {}
    ranking = select(_skipping(outcome, [each for own in gaps.values() for each in own])).baseline.ranking
    for name in [name for name in ranking.index if name in gaps][:_MOST_TO_TRY]:
        if name in chosen(select(_on_its_cases(_skipping(outcome, gaps[name]), name, gaps))):
            return {name: gaps[name]}
    return {}


def _skipping(outcome: Outcome, metrics: list[Metric]) -> Study:
    skipping = {each.name: replace(each, missing="skip") for each in metrics}
    rules = replace(outcome.rules, metrics={**outcome.rules.metrics, **skipping})
    return replace(outcome.study, rules=rules, as_of=outcome.as_of)


def _on_its_cases(study: Study, candidate: str, gaps: Gaps) -> Study:
    """The cases that it has no value for may be the hard ones, so nobody has one. The others with gaps stay out."""
    cases, names = study.trials["case"], study.trials["candidate"]
    is_in = (names == candidate) | ~names.isin(list(gaps))
    columns = study.values.filter(items=list({each.written.column for each in gaps[candidate]}))
    shared = {
        str(name): own.where(is_in & cases.isin(cases[(names == candidate) & own.notna()].unique()))
        for name, own in columns.items()
    }
    return replace(study, values=study.values.assign(**shared))


def _with_gaps(outcome: Outcome, result: GateResult) -> Metric | None:
    if result.status != "unverified" or result.questions or not isinstance(result.gate, MetricGate):
        return None
    metric = result.gate.metric
    return metric if metric.missing is None and outcome.measurements.missing[metric.name][result.candidate] else None


def who_would_win(outcome: Outcome, gaps: Gaps) -> str:
    if not gaps:
        return ""
    name, metrics = next(iter(gaps.items()))
    lacking = [
        f"no {each.label} in {count(outcome.measurements.missing[each.name][name], 'trial')}" for each in metrics
    ]
    return f"{name} is out only because it has {series(lacking, most=2)}. On the cases with values, it would be chosen."


def to_settle(gaps: Gaps) -> str:
    labels = series(list(dict.fromkeys(each.label for metrics in gaps.values() for each in metrics)), 2, "or")
    return (
        f'Find out why trials have no {labels}. If they may be left out, tick "Use the trials that have a value" in '
        "the editor, or give the metric missing: skip."
    )
