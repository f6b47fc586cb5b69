"""What a study does not declare, and someone tries: another date, other weights, a limit or a candidate's cost."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from scorecard.base.dates import parse_date
from scorecard.base.errors import Problems
from scorecard.base.units import PERCENT
from scorecard.base.wording import no_such
from scorecard.metrics.aggregate import Side
from scorecard.metrics.conversion import with_converted
from scorecard.metrics.metric import Metric, default_scale
from scorecard.plan.models.fields import ANY_NUMBER, NumberRule, refuse
from scorecard.plan.rules import BASELINE, Weights
from scorecard.selection.scenarios import summing_to_one
from scorecard.study.cost_factors import cost_columns, with_cost_factors
from scorecard.study.study import Study

Limits = Mapping[Side, float | None]  # as the plan would write them. None lifts one.
_WEIGHT = NumberRule("a number of 0 or more", low=0, high=1e15)
_FACTOR = NumberRule("a factor from 0 to 1,000,000, such as 0.5 for half the price", low=0, high=1e6)


@dataclass(frozen=True)
class WhatIf:
    """It holds only what differs from the declared study, so an empty one is false."""

    as_of: date | None = None
    weights: Weights = field(default_factory=dict)  # in place of the baseline
    limits: Mapping[str, Limits] = field(default_factory=dict)
    cost_factors: Mapping[str, float] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.as_of) or self.changes_the_study

    @property
    def changes_the_study(self) -> bool:
        return bool(self.weights or self.limits or self.cost_factors)

    @property
    def arguments(self) -> dict[str, Any]:
        """As `scorecard.evaluate` and `read_what_if` take it."""
        given = vars(self) | {"as_of": self.as_of and self.as_of.isoformat()}
        return {name: value for name, value in given.items() if value}

    def renamed(self, metrics: Mapping[str, str], candidates: Mapping[str, str]) -> "WhatIf":
        return WhatIf(
            self.as_of,
            {metrics[name]: weight for name, weight in self.weights.items()},
            {metrics[name]: own for name, own in self.limits.items()},
            {candidates[name]: factor for name, factor in self.cost_factors.items()},
        )


def tried_on(study: Study, what_if: WhatIf) -> Study:
    """The study with those weights, limits and costs. Its date and its files stay the declared ones."""
    if not what_if.changes_the_study:
        return study
    rules, columns = study.rules, cost_columns(study.rules.metrics.values())
    most = max([1.0, *what_if.cost_factors.values()])
    metrics = {name: _limited(metric, what_if.limits.get(name, {})) for name, metric in rules.metrics.items()}
    metrics |= {
        name: replace(metric, cap=metric.cap * most)
        for name, metric in metrics.items()
        if metric.cap and metric.written.column in columns
    }
    scenarios = {**rules.scenarios, BASELINE: what_if.weights or rules.scenarios[BASELINE]}
    values = with_cost_factors(study.values, study.trials["candidate"], columns, what_if.cost_factors)
    return replace(
        study,
        rules=replace(rules, metrics=metrics, scenarios=scenarios),
        values=with_converted(values, metrics.values()) if what_if.cost_factors else values,
    )


def _limited(metric: Metric, limits: Limits) -> Metric:
    """The gate moves, and a scale that was taken from the old limit stays."""
    if not limits:
        return metric

    def moved(own: Metric, times: Callable[[float], float]) -> Metric:
        new = {side: None if limit is None else times(limit) for side, limit in limits.items()}
        scale = own.scale or (default_scale("lower", own.max) if own.better == "lower" else None)
        return replace(own, min=new.get("min", own.min), max=new.get("max", own.max), scale=scale)

    return replace(moved(metric, metric.scaled_limit), as_written=metric.as_written and moved(metric.written, float))


def read_what_if(study: Study, given: Mapping[str, Any]) -> WhatIf:
    """From the arguments of `scorecard.evaluate`, with every fault at once."""
    rules, problems = study.rules, Problems()
    metrics = {metric.weight_key: metric for metric in rules.metrics.values()} | dict(rules.metrics)

    def entries(argument: str, noun: str, known: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        if not isinstance(own := {} if given.get(argument) is None else given[argument], Mapping):
            problems.add(argument, f"found a {type(own).__name__}, expected a dict with a key for each {noun}.")
            return
        for name, value in own.items():
            if name in known:
                yield name, value
            else:
                problems.add(argument, no_such(noun, str(name), list(known)))

    day, weights, limits, factors = None, {}, {}, {}
    with _noting(problems, "as_of"):
        if (typed := given.get("as_of")) is not None:
            day = parse_date(typed.isoformat()[:10] if isinstance(typed, date) else str(typed))
    for name, value in entries("weights", "metric", metrics):
        with _noting(problems, f"weights, {name}"):
            weights[metrics[name].name] = _weight(metrics[name], value)
    if weights and not any(weights.values()):
        problems.add("weights", "all are 0. Give at least one metric a weight.")
    for name, value in entries("limits", "metric", rules.metrics):
        with _noting(problems, f"limits, {name}"):
            limits[name] = _limits(metrics[name], value)
    for name, value in entries("cost_factors", "candidate", study.facts):
        with _noting(problems, f"cost_factors, {name}"):
            factors[name] = _FACTOR(_number(value))
    if factors and not cost_columns(rules.metrics.values()):
        problems.add("cost_factors", "no metric of this study is a cost. Add one to the plan.")
    problems.raise_if_any()
    shares = summing_to_one(weights)
    return WhatIf(
        None if day == study.as_of else day,
        {} if shares == summing_to_one(rules.scenarios[BASELINE]) else shares,
        {name: own for name, own in limits.items() if own},
        {name: factor for name, factor in factors.items() if factor != 1},
    )


@contextmanager
def _noting(problems: Problems, place: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        problems.add(place, str(error))


def _number(value: Any) -> object:
    """A cell of a DataFrame is one of NumPy's numbers."""
    return value.item() if getattr(value, "shape", None) == () else value


def _weight(metric: Metric, value: object) -> float:
    if (weight := _WEIGHT(_number(value))) and not metric.scoring_scale:
        raise ValueError("this metric has no scale to score it on. Give it one in the plan.")
    return weight


def _limits(metric: Metric, value: object) -> Limits:
    if not metric.has_direction:
        raise ValueError("nothing says which way is better, so it can have no limit. Say so in the plan first.")
    if not isinstance(value, Mapping) or not value or not value.keys() <= {"min", "max"}:
        refuse(value, 'a dict with "min" or "max", such as {"max": 0.8}')
    limits = {side: None if limit is None else _limit(metric, limit) for side, limit in value.items()}
    least, most = limits.get("min", metric.written.min), limits.get("max", metric.written.max)
    if least is not None and most is not None and most < least:
        raise ValueError(f"max, {most:.12g}, is below min, {least:.12g}. No figure could pass both.")
    return {side: limit for side, limit in limits.items() if limit != getattr(metric.written, side)}


def _limit(metric: Metric, value: object) -> float:
    """Where a plan would be asked whether it means percent, a what-if is refused."""
    limit, whole = ANY_NUMBER(_number(value)), float(1 / metric.limit_factor)
    if metric.quantity.is_fraction and not 0 <= limit <= whole:
        refuse(limit, f"a limit from 0 to {whole:g}, as this metric runs. For 80%, write {0.8 * whole:g}")
    if (whole > 1 or metric.unit == PERCENT) and metric.better == "higher" and 0 < limit < 1:
        refuse(limit, "a limit in percent, as the plan has it. For 80%, write 80")
    return limit
