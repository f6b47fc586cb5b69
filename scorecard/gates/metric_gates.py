"""Gates on one metric: its limits, its worst slice, and its margin to the incumbent."""

import math
from collections.abc import Iterator
from typing import Any

from scorecard.base.precision import as_written, is_above_zero, significant
from scorecard.base.wording import count, series
from scorecard.gates.gate import Gate, decided, unverified
from scorecard.measuring.measurements import Aggregates
from scorecard.measuring.slices import Slice
from scorecard.metrics.formats import amount_text, exact_text, figure_text, gap_text, heading, pair_text, plain_number
from scorecard.metrics.metric import Margin, Metric, merit_of
from scorecard.plan.rules import margin_gate, slice_gate
from scorecard.study.study import Study

_LARGEST = 1.7e308


def metric_gates(study: Study, aggregates: Aggregates, metric: Metric, candidate: str) -> Iterator[Gate]:
    figure = float(aggregates.figures[metric.name][candidate])
    if not math.isnan(figure):
        if metric.limits:
            yield _against_limits(metric, figure, _maximum_label(aggregates, metric, candidate))
    elif metric.limits or metric.pareto or study.rules.is_weighted(metric):
        need = _rule(metric) or "it is needed to compare the candidates"
        reason = f"{heading(metric)} is unknown, because {aggregates.why_unknown[candidate, metric.name]}; {need}."
        yield unverified(metric.name, _limit(metric), reason)
    if metric.worst_slice is not None:
        yield _worst_slice(metric.limited_to(metric.worst_slice), aggregates.slices, candidate)
    if metric.margin and (incumbent := study.rules.incumbent) and candidate != incumbent:
        yield _margin(study, aggregates, metric, metric.margin, (candidate, incumbent))


def _limit(metric: Metric) -> Any:
    return {"min": metric.min, "max": metric.max} if len(metric.limits) == 2 else next(iter(metric.limits), None)


def _rule(metric: Metric, scope: str = "") -> str:
    limits = {"minimum": metric.min, "limit": metric.max}
    rules = (f"the {kind}{scope} is {exact_text(metric, at)}" for kind, at in limits.items() if at is not None)
    return " and ".join(rules)


def breach(metric: Metric, figure: float) -> tuple[str, str]:
    """How a figure misses the metric's limits: the end of the code, and the distance in words. Empty if it does not."""
    if metric.min is not None and significant(figure) < significant(metric.min):
        return "below_minimum", f" ({gap_text(metric, figure, metric.min)} short)"
    if metric.max is not None and significant(figure) > significant(metric.max):
        return "exceeds_limit", f" ({gap_text(metric, figure, metric.max)} over)"
    return "", ""


def _against_limits(metric: Metric, figure: float, label: str) -> Gate:
    how, shortfall = breach(metric, figure)
    code = metric.above_max_code if how == "exceeds_limit" and metric.above_max_code else f"{metric.name}_{how}"
    reason = f"{heading(metric)} is {figure_text(metric, figure)}; {_rule(metric)}{shortfall}.{label}"
    return decided(metric.name, [code] if how else [], significant(figure), _limit(metric), reason)


def _maximum_label(aggregates: Aggregates, metric: Metric, candidate: str) -> str:
    if not aggregates.is_maximum[metric.name][candidate]:
        return ""
    return _just_the_maximum(metric, int(aggregates.used[metric.name][candidate]))


def _just_the_maximum(metric: Metric, trials: int) -> str:
    return f" With {count(trials, 'trial')}, the {metric.aggregate} is just the maximum."


def worst_first(metric: Metric, slices: list[Slice], candidate: str) -> tuple[list[Slice], list[Slice]]:
    """The slices in which the candidate has a figure, and those in which it has none."""
    figures = {each: float(each.figures[metric.name][candidate]) for each in slices}
    known = [each for each in slices if not math.isnan(figures[each])]
    known.sort(key=lambda each: merit_of(metric, figures[each]))
    return known, [each for each in slices if math.isnan(figures[each])]


def _worst_slice(metric: Metric, slices: list[Slice], candidate: str) -> Gate:
    gate, rule = slice_gate(metric.name), _rule(metric, " in every slice")
    known, unknown = worst_first(metric, slices, candidate)
    figures = [float(each.figures[metric.name][candidate]) for each in known]
    how, shortfall = breach(metric, figures[0]) if known else ("", "")
    if unknown and not how:
        where = series([each.name for each in unknown], most=4)
        causes = ["it has no trial there", "a value is missing", "every trial errored"]
        causes += ["a timeout has no duration"] if metric.waits else []
        causes += (
            [f"{metric.per} adds up to 0"] if metric.per else ["a case has too few repeats"] if metric.repeats else []
        )
        reason = f"{heading(metric)} is unknown where {where}, because {series(causes, last='or')}; {rule}."
        return unverified(gate, _limit(metric), reason)
    worst, trials = known[0], int(known[0].used[metric.name][candidate])
    reason = f"{heading(metric)} is {figure_text(metric, figures[0])} in its worst slice, {worst.name_and_size}; "
    reason += f"{rule}{shortfall}.{_just_the_maximum(metric, trials) if metric.is_too_few(trials) else ''}"
    if others := [each.name for each, figure in zip(known[1:], figures[1:], strict=True) if breach(metric, figure)[0]]:
        reason += f" It also misses that where {series(others, most=4)}."
    return decided(gate, [f"{gate}_{how}"] if how else [], significant(figures[0]), _limit(metric), reason)


def margin_text(metric: Metric, margin: Margin) -> str:
    return amount_text(metric, margin.amount) if margin.kind == "absolute" else f"{plain_number(margin.amount * 100)}%"


def _margin(study: Study, aggregates: Aggregates, metric: Metric, margin: Margin, pair: tuple[str, str]) -> Gate:
    gate, (candidate, incumbent) = margin_gate(metric.name), pair
    own, theirs = (float(aggregates.figures[metric.name][name]) for name in pair)
    of_what = " of the incumbent's figure" if margin.kind == "relative" else ""
    rule = f"may be worse by {margin_text(metric, margin)}{of_what}" if margin.amount else "may be no worse"
    if math.isnan(theirs):
        why = aggregates.why_unknown[incumbent, metric.name]
        return unverified(gate, None, f"{heading(metric)} is unknown for the incumbent, {incumbent}, because {why}.")
    if apart := sorted(study.coverage.too_few.intersection(pair)):
        reason = (
            f"{heading(metric)} cannot be compared with the incumbent's, because {series(apart)} ran too few cases."
        )
        return unverified(gate, None, reason)

    # A share of 0 is 0: where the incumbent never errs, a relative margin allows no error either.
    exact = as_written(margin.amount) * (abs(as_written(theirs)) if margin.kind == "relative" else 1)
    allowed = float(min(exact, as_written(_LARGEST)))
    terms = (theirs, -metric.sign * allowed)
    has_size = is_above_zero(*terms) or is_above_zero(*(-term for term in terms))
    bound = significant(max(-_LARGEST, min(_LARGEST, sum(terms)))) if has_size else 0.0
    if math.isnan(own):
        why = aggregates.why_unknown[candidate, metric.name]
        return unverified(gate, bound, f"{heading(metric)} is unknown, because {why}; it {rule}.")
    fails = is_above_zero(metric.sign * theirs, -metric.sign * own, -allowed)
    shown, limit = pair_text(metric, own, bound)
    kind = "minimum" if metric.better == "higher" else "limit"
    if not margin.amount:
        reason = f"{heading(metric)} is {shown}, against {limit} for the incumbent. It {rule}."
    else:
        reason = f"{heading(metric)} is {shown}, against {figure_text(metric, theirs)} for the incumbent. "
        reason += f"It {rule}, so the {kind} is {limit}."
    return decided(gate, [f"{gate}_exceeded"] if fails else [], significant(own), bound, reason)
