"""What a reader must know about figures that come from summary tables."""

from collections.abc import Iterator

from scorecard.base.wording import series
from scorecard.metrics.formats import exact_text
from scorecard.selection.outcome import Outcome
from scorecard.study.summaries import Summaries

_FEW_CASES = 30


def to_check(summaries: Summaries) -> str:
    if len(set(summaries.cases.values()) - {None}) > 1:
        return "The summaries count different numbers of cases. Check that the runs can be compared."
    return "The figures are from summaries, which cannot show that all ran the same cases."


def caveats(outcome: Outcome) -> Iterator[str]:
    if not (summaries := outcome.study.summaries):
        return
    yield f"{to_check(summaries)} Each figure is as reported, however its run counted errors and gaps."
    if unknown := [name for name, cases in summaries.cases.items() if not cases]:
        yield f"There is no count of cases for {_who(outcome, unknown)}, so nobody can say how much is chance there."
    if few := [name for name, cases in summaries.cases.items() if cases and cases < _FEW_CASES]:
        yield f"The figures of {_who(outcome, few)} rest on fewer than {_FEW_CASES} cases."
    for metric in outcome.rules.metrics.values():
        if (missing := outcome.measurements.missing[metric.name]).any():
            is_filled = isinstance(metric.missing, float)
            effect = f" The plan counts it as {exact_text(metric, float(metric.missing or 0))}." if is_filled else ""
            yield f"There is no figure of {metric.label} for {_who(outcome, list(missing.index[missing > 0]))}.{effect}"


def _who(outcome: Outcome, names: list[str]) -> str:
    return "these candidates" if len(names) == len(outcome.candidates) > 1 else series(names, most=4)
