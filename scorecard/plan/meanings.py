"""From a metric as it is written and its column's values to what it measures, or to a question."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

import pandas as pd

from scorecard.base import units
from scorecard.base.columns import ERRORED
from scorecard.base.notices import questions
from scorecard.base.notices.notice import Notice
from scorecard.base.quantity import RATE, Quantity, QuantityKind, Spelling, is_pass_or_fail, kind_of_unit
from scorecard.base.units import PERCENT
from scorecard.metrics.aggregates.corrected import CORRECTED
from scorecard.metrics.metric import Metric, Scale, default_scale
from scorecard.plan.column_units import kind_of_name, stated_unit, unit_in_name, unit_of_column
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.source import UNKNOWN

_WIDE_MARGIN = 5  # a cost may well be allowed to double, but hardly to grow sixfold
_HIGHEST_GRADE = 10


class Meaning:
    """`rates` names the metrics that are rates, where that was settled on other trials than these."""

    def __init__(
        self, plan: Plan, name: str, values: pd.DataFrame, spelling: Spelling, rates: Collection[str] | None = None
    ) -> None:
        self._plan, self._name, self._spelling, self._answers = plan, name, spelling, plan.answered
        self._is_rate = None if rates is None else name in rates
        entry = plan.metrics[name]
        self._written = Metric(
            **entry.model_dump(exclude={"column", "aggregate", "scale", "margin", "better", "pareto"}),
            better="higher" if entry.better == "higher" else "lower",
            has_direction=entry.better != UNKNOWN,
            pareto=entry.pareto and entry.better != UNKNOWN,
            name=name,
            column=plan.column_of(name),
            aggregate=CORRECTED if entry.checked_by else entry.aggregate,
            margin=entry.margin.as_rule() if entry.margin else None,
            scale=Scale(entry.scale.worst, entry.scale.best) if entry.scale else None,
            label=name,
            scoring_scale=None,
            quantity=Quantity("grade"),
        )
        self._column, self._per = values[self._written.column], values[entry.per] if entry.per else None
        self._held_in = unit_of_column(plan, self._written.column)
        self._unit = stated_unit(plan, name) or self._held_in

    @cached_property
    def metric(self) -> Metric:
        metric = _with_limits_times(self._written, self._limit_factor)
        if self._answers.to(questions.WIDE_MARGIN, self._name) == "percent":
            metric = replace(metric, margins_in_percent=True)
        metric = replace(metric, margin=self._written.margin and metric.in_own_terms(self._written.margin))
        quantity = self._quantity(metric)
        if quantity.kind == "money":
            is_a_tariff = self._plan.is_a_tariff(self._name) or self._plan.may_be_a_sum(self._name)
            quantity = quantity._replace(is_a_tariff=is_a_tariff)
        fits = metric.better == "lower" or self._stays_within_1(metric.missing)
        is_declared = units.named(metric.unit) == quantity.unit
        return replace(
            metric,
            as_written=self._written,
            column=self._converted_column(),
            column_unit=self._held_in,
            factor=float(self._factor or 1),
            quantity=quantity,
            unit=metric.unit if is_declared else None if metric.per and not metric.unit else quantity.unit,
            scoring_scale=metric.scale or (default_scale(metric.better, metric.max) if fits else None),
        )

    def questions(self) -> Iterator[Notice]:
        """They are about every candidate."""
        written, name, title = self._written, self._name, self._written.column
        named, declared = unit_in_name(self._plan, name), units.named(written.unit)
        is_twofold = named and units.is_known(declared) and named != declared and not written.per
        if is_twofold and any(self._bounds) and not self._answers.to(questions.METRIC_UNIT, name):
            yield Notice(questions.METRIC_UNIT, metric=name, unit=str(named), target=str(declared))
        elif self._has_an_unknown_unit:
            yield Notice(
                questions.UNKNOWN_UNIT, metric=name, title=title, text=str(self._unit), unit=str(self._held_in)
            )
        elif self._factor is None:
            yield replace(
                not_converted(title, str(self._held_in), str(self._unit), self._plan.exchange_rates), metric=name
            )
        elif self._may_be_shares and not self._answers.to(questions.FRACTIONS, title):
            yield Notice(questions.FRACTIONS, metric=name, title=title)
        elif (limit := self._limit_above_1) and not self._answers.to(questions.LIMIT_ABOVE_1, name):
            yield Notice(questions.LIMIT_ABOVE_1, metric=name, number=limit)
        elif (limit := self._limit_below_1) and not self._answers.to(questions.LIMIT_BELOW_1, name):
            yield Notice(questions.LIMIT_BELOW_1, metric=name, number=limit)
        if (margin := self._wide_margin) and not self._answers.to(questions.WIDE_MARGIN, name):
            yield Notice(questions.WIDE_MARGIN, metric=name, number=margin)

    # The unit

    @cached_property
    def _factor(self) -> Decimal | None:
        """From the column's unit to the metric's. None where they differ and nothing says by how much."""
        if self._per is not None and self._unit == PERCENT and not self._holds_percent:
            return Decimal(1 if self._counts_shares else 100)
        if not (units.is_known(self._held_in) and units.is_known(self._unit)):
            return self._of_the_divisor
        factor = units.factor(str(self._held_in), self._unit, self._plan.exchange_rates)
        return factor and factor * self._of_the_divisor

    @property
    def _of_the_divisor(self) -> Decimal:
        """Tokens over milliseconds, for a metric in tokens/s."""
        written = self._written
        values = [each.values[title] for each in self._plan.trials for title in written.columns if title in each.values]
        wanted, held_in = units.per_time(written.unit), written.per and unit_of_column(self._plan, written.per)
        is_done_by_hand = any(value.multiply for value in values)
        return (wanted and not is_done_by_hand and units.factor(wanted, held_in)) or Decimal(1)

    @property
    def _has_an_unknown_unit(self) -> bool:
        """Beside a column of time, money or percent, it may be a multiple of that column's."""
        is_a_word = units.is_a_word(self._unit or "")
        is_unknown = is_a_word and not units.is_known(self._unit) and self._per is None
        return bool(is_unknown) and kind_of_unit(self._held_in) not in (None, "count")

    def _converted_column(self) -> str:
        """Metrics share one only if they convert by the same factor."""
        title, divisor = self._written.column, self._of_the_divisor
        times = "" if divisor == 1 else f" × {float(divisor):.12g}"
        while self._factor not in (1, None) and title in self._plan.metric_columns:
            title = f"{title} in {self._unit}{times}"
        return title

    @cached_property
    def _is_pass_or_fail(self) -> bool:
        return is_pass_or_fail(self._column)

    @cached_property
    def _highest(self) -> float:
        return float(self._column.max())

    @cached_property
    def _raw_within_1(self) -> bool:
        return self._is_within_1(self._column)

    def _is_within_1(self, column: "pd.Series[float]") -> bool:
        numbers = column.to_numpy()
        return not ((numbers > (1 if self._per is None else self._per.to_numpy())).any() or (numbers < 0).any())

    def _stays_within_1(self, missing: object) -> bool:
        """Whether the figure must, over any of the trials."""
        if isinstance(missing, float) and not 0 <= missing <= 1 and self._column.hasnans:
            return False
        return (
            self._raw_within_1
            if self._factor in (1, None)
            else self._is_within_1(self._column * float(self._factor or 1))
        )

    @property
    def _holds_percent(self) -> bool:
        """Whether the files or the plan say that the column's numbers are in percent."""
        title = self._written.column
        if title in self._spelling.verdicts:
            return False
        if title in self._spelling.in_percent or self._answers.to(questions.FRACTIONS, title) == "percent":
            return True
        # A title is not believed about an accuracy of 0.85%, or a harm that is 0% or 1% in every trial.
        is_odd = (
            self._raw_within_1 and self._highest > 0 and (self._is_pass_or_fail or self._written.better == "higher")
        )
        return self._is_titled_percent and not is_odd and not self._answers.to(questions.FRACTIONS, title)

    @property
    def _is_titled_percent(self) -> bool:
        return self._written.column in self._spelling.titled_percent

    @cached_property
    def _counts_shares(self) -> bool:
        """Whether a metric in percent reads a column that runs from 0 to 1."""
        if self._unit != PERCENT:
            return False
        if self._is_rate is not None:
            return self._is_rate
        title = self._written.column
        is_said = title in self._spelling.verdicts or self._answers.to(questions.FRACTIONS, title) == "share"
        is_plain = not self._is_titled_percent and (self._is_pass_or_fail or self._per is not None)
        return self._raw_within_1 and not self._holds_percent and (is_said or is_plain)

    @property
    def _may_be_shares(self) -> bool:
        return self._unit == PERCENT and self._raw_within_1 and not (self._holds_percent or self._counts_shares)

    # The limits

    @property
    def _bounds(self) -> list[float]:
        return _bounds_of(self._written)

    @cached_property
    def _limit_factor(self) -> Decimal:
        """What the plan's limits are multiplied by, to be in the terms of the figure."""
        if self._limit_above_1:
            return Decimal("0.01" if self._answers.to(questions.LIMIT_ABOVE_1, self._name) == "percent" else 1)
        are_shares = self._limit_below_1 and self._answers.to(questions.LIMIT_BELOW_1, self._name) == "share"
        return Decimal(100 if are_shares else 1) / (100 if self._counts_shares else 1)

    @cached_property
    def _limit_above_1(self) -> float | None:
        """One that no figure from 0 to 1 can miss or meet, and that may be meant in percent."""
        written, is_verdict = self._written, self._written.column in self._spelling.verdicts
        if self._unit or (self._called and not is_verdict):
            return None
        is_a_rate = self._is_pass_or_fail or self._per is not None
        top = max(written.scale or (0,))
        limits = [*written.limits, written.worst_slice or 0, top if top > _HIGHEST_GRADE else 0]
        high = [limit for limit in limits if limit > 1 and (limit <= 100 or self._is_pass_or_fail)]
        high += [1.0] if written.max == 1 and is_a_rate and written.aggregate.is_average else []
        if self._is_rate is not None:
            return high[0] if high and self._is_rate else None
        is_a_grade = 1 < top <= _HIGHEST_GRADE and not is_verdict
        # Where nothing happened at all, the gate is the same either way.
        decides = bool(self._answers.to(questions.LIMIT_ABOVE_1, self._name)) or self._highest > 0
        return high[0] if high and not is_a_grade and self._raw_within_1 and decides else None

    @cached_property
    def _limit_below_1(self) -> float | None:
        """Nobody asks for a success of 0.8%. A harm of 0.5% is asked for, where the plan says percent."""
        if self._unit != PERCENT:
            return None
        written = self._written
        doubtful = [written.min, written.worst_slice if written.better == "higher" else None]
        doubtful += [max(written.scale)] if written.scale and written.better == "higher" else []
        doubtful += [] if stated_unit(self._plan, self._name) else self._bounds
        return next((limit for limit in doubtful if limit and 0 < limit <= 1), None)

    @property
    def _wide_margin(self) -> float | None:
        canary = self._plan.release and self._plan.release.canary
        in_production = canary.margins.get(self._name) if canary else None
        margins = [each for each in (self._written.margin, in_production.as_rule() if in_production else None) if each]
        least = 1 if self._written.better == "higher" else _WIDE_MARGIN
        return next((amount for kind, amount in margins if kind == "relative" and amount >= least), None)

    # The quantity

    @cached_property
    def _called(self) -> QuantityKind | None:
        """What its words say that it is. `low_cost` may as well be a verdict."""
        kind = kind_of_name(self._plan, self._name) or kind_of_name(self._plan, self._written.column)
        if self._name == self._plan.cost_metric:
            return "money"
        if kind == "count":
            return kind
        is_verdict = self._is_pass_or_fail and self._per is None and self._highest > 0
        return None if kind == "share" or is_verdict or self._written.better == "higher" else kind

    def _quantity(self, metric: Metric) -> Quantity:
        if self._counts_shares or self._limit_factor < 1:
            return RATE
        kind = kind_of_unit(self._unit)
        if kind or (self._called in ("duration", "money") and not self._unit):
            return Quantity(kind or self._called or "grade", self._unit)
        is_within = not self._unit and self._stays_within_1(metric.missing)
        if is_within and all(0 <= bound <= 1 for bound in _bounds_of(metric)):
            if self._is_a_rate(metric):
                return RATE
            if metric.better == "higher" or self._is_pass_or_fail:
                return Quantity("share")
        is_a_count = self._called == "count" or (
            metric.has_direction and metric.better == "lower" and not metric.scale and not self._unit
        )
        return Quantity("count" if is_a_count else "grade", self._unit)

    def _is_a_rate(self, metric: Metric) -> bool:
        if self._is_rate is not None:
            return self._is_rate
        if not (metric.aggregate.is_average or metric.aggregate.repeats):
            return False
        # What is 0 throughout could be a count of anything.
        has_occurred = self._highest >= 1 or (metric.missing == 1 and self._column.hasnans)
        if metric.better == "lower" and metric.column != ERRORED and not has_occurred:
            return False
        return self._is_pass_or_fail if self._per is None else bool((self._column.dropna() % 1 == 0).all())


def not_converted(title: str, unit: str, target: str, rates: units.Rates) -> Notice:
    """The question about a column that is in one unit, where another is wanted."""
    if {unit, target} <= set(units.CURRENCIES):
        has_rate = units.factor(unit, "USD", rates) is not None
        return Notice(questions.EXCHANGE_RATE, title=title, unit=target if has_rate else unit, target=target)
    return Notice(questions.COLUMN_UNIT, title=title, unit=unit, target=target)


def _bounds_of(metric: Metric) -> list[float]:
    return [metric.min or 0, metric.max or 0, metric.worst_slice or 0, *(metric.scale or ())]


def _with_limits_times(metric: Metric, factor: Decimal) -> Metric:
    if factor == 1:
        return metric
    metric = replace(metric, limit_factor=factor)
    times = metric.scaled_limit
    return replace(
        metric,
        min=metric.min and times(metric.min),
        max=metric.max and times(metric.max),
        worst_slice=metric.worst_slice and times(metric.worst_slice),
        cap=metric.cap and times(metric.cap),
        scale=metric.scale and Scale(*map(times, metric.scale)),
        missing=times(metric.missing) if isinstance(metric.missing, float) else metric.missing,
    )
