"""A metric: which column is aggregated and how, its limits, and its scale."""

from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Literal, NamedTuple

import pandas as pd

from scorecard.base.notices.notice import Notice
from scorecard.base.precision import significant
from scorecard.base.quantity import Quantity
from scorecard.metrics.aggregate import Aggregate, Side

Better = Literal["higher", "lower"]


class Scale(NamedTuple):
    """The figures that earn none and all of a metric's weight."""

    worst: float
    best: float


class Margin(NamedTuple):
    """How much worse than the incumbent a challenger may be."""

    kind: Literal["absolute", "relative"]
    amount: float


class ResultForm(NamedTuple):
    """How the JSON result writes a metric. Only format 1, whose result is fixed, departs from the defaults."""

    headroom_key: str | None = None  # the result also has the scaled value, and the weight, under this key
    above_max_code: str | None = None
    rounding: Literal["decimals", "significant", "none"] = "significant"


def default_scale(better: Better, limit: float | None) -> Scale | None:
    """0 to 1 where higher is better, and the headroom under the limit where lower is."""
    if better == "higher":
        return Scale(0.0, 1.0)
    return Scale(limit, 0.0) if limit is not None and limit > 0 else None


@dataclass(frozen=True, kw_only=True)
class Metric:
    """One figure for each candidate: a column, its aggregate, its limits and its scale."""

    name: str
    column: str
    per: str | None = None  # for a ratio of totals, the column to divide by
    aggregate: Aggregate
    against: str | None = None  # for a win rate, as the plan names it
    better: Better
    has_direction: bool = True  # without one it is only shown, and is measured as if lower were better
    min: float | None = None
    max: float | None = None
    margin: Margin | None = None
    worst_slice: float | None = None  # the limit that holds in every slice
    scale: Scale | None = None  # as declared
    pareto: bool = True
    missing: Literal["skip"] | float | None = None
    proves: str | None = None
    unit: str | None = None
    cap: float | None = None  # the most that one trial can have in `column`
    checked_by: str | None = None  # the column of people's labels, where `column` is a judge's
    min_agreement: float | None = None  # of that judge with them

    # How it is scored and shown. None of this is a rule of its own.
    label: str
    scoring_scale: Scale | None  # the declared scale, or the default where the values fit it
    quantity: Quantity
    form: ResultForm = field(default_factory=ResultForm)

    # The fields above are in the terms of the figure. These lead back to the plan's own.
    as_written: "Metric | None" = None
    column_unit: str | None = None  # of the column that the plan names
    factor: float = 1.0  # from the column that the plan names to `column`, which then is in another unit
    limit_factor: Decimal = Decimal(1)  # from the plan's limits to those above
    margins_in_percent: bool = False  # whether a relative margin of 10 is 10%

    @property
    def written(self) -> "Metric":
        return self.as_written or self

    @property
    def is_rate(self) -> bool:
        return self.quantity.is_rate

    @property
    def is_a_cost(self) -> bool:
        return self.quantity.kind == "money" and self.better == "lower"

    @property
    def waits(self) -> bool:
        """Whether a timeout is the worst that a trial can have."""
        return self.quantity.kind == "duration" and self.better == "lower"

    def scaled_limit(self, limit: float) -> float:
        return float(Decimal(repr(limit)) * self.limit_factor)

    def in_own_terms(self, margin: Margin) -> Margin:
        """One of the plan's margins on this metric."""
        if margin.kind == "absolute":
            return margin._replace(amount=self.scaled_limit(margin.amount))
        return margin._replace(amount=margin.amount / 100) if self.margins_in_percent and margin.amount >= 1 else margin

    def is_touched_by(self, notice: Notice) -> bool:
        if notice.metric:
            return notice.metric == self.name
        return not notice.columns or not set(notice.columns).isdisjoint([*self.written.columns, self.checked_by])

    @property
    def weight_key(self) -> str:
        return self.form.headroom_key or self.name

    @property
    def columns(self) -> list[str]:
        return [self.column] if self.per is None else [self.column, self.per]

    @property
    def sign(self) -> int:
        """Turns a figure so that higher is better."""
        return 1 if self.better == "higher" else -1

    @property
    def way(self) -> str:
        return f"{self.better} is better" if self.has_direction else "no direction stated"

    @property
    def limits(self) -> list[float]:
        return [limit for limit in (self.min, self.max) if limit is not None]

    @property
    def plain_label(self) -> str:
        """Without what its aggregate adds, for speaking of single answers."""
        return self.label.removesuffix(self.aggregate.qualifier)

    @property
    def case_label(self) -> str:
        """What one case is measured by."""
        if self.checked_by:
            return f"{self.plain_label} (the judge's score, unless people labelled the answer)"
        if self.aggregate.reads_pairs:
            return "the result of their direct comparisons"
        return self.label if self.aggregate.is_average else f"the mean of {self.column}"

    @property
    def reaches_below_zero(self) -> bool:
        return min(self.min or 0, self.worst_slice or 0, self.scale.worst if self.scale else 0) < 0

    def is_too_few(self, trials: int) -> bool:
        """Whether its figure of that many trials is just their maximum."""
        return 0 < trials < self.aggregate.fewest_trials

    def limit_on(self, side: Side) -> float:
        """Only for a side on which it has one."""
        return self.limits[0 if side == "min" else -1]

    def missed_side(self, figure: float) -> Side | None:
        """Which of its limits the figure misses, if any."""
        if self.min is not None and significant(figure) < significant(self.min):
            return "min"
        if self.max is not None and significant(figure) > significant(self.max):
            return "max"
        return None

    def limited_to(self, worst: float | None) -> "Metric":
        """The same metric with one limit in place of its own, on its bad side."""
        return replace(self, min=worst, max=None) if self.better == "higher" else replace(self, min=None, max=worst)


def merit_of(metric: Metric, figure: float) -> float:
    """The figure as it is compared with a rival's, turned so that higher is better."""
    return metric.sign * significant(figure)


def filled(metric: Metric, values: "pd.Series[float]") -> "pd.Series[float]":
    """With the number that the metric gives a trial without a value, if it gives one."""
    return values.fillna(metric.missing) if isinstance(metric.missing, float) else values
