"""The rules of a study, in the one form that the core knows. Both formats are translated into it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple

from scorecard.study.checks import Protocol
from scorecard.study.facts import Requirements
from scorecard.study.notice import Notice
from scorecard.study.quantity import Quantity

BASELINE = "baseline"
ERRORED = "errored"
COUNT_KEYS = ("trial_count", "case_count", "min_trials_per_case")
DEFAULT_MIN_COVERAGE = 0.9

Better = Literal["higher", "lower"]
CoverageMode = Literal["identical", "common-cases"]
Weights = Mapping[str, float]


class Scale(NamedTuple):
    worst: float
    best: float


class Margin(NamedTuple):
    """How much worse than the incumbent a challenger may be."""

    kind: Literal["absolute", "relative"]
    amount: float


def repeats_in(aggregate: str) -> int | None:
    """The k of pass^k and pass@k."""
    return int(aggregate[len("pass^") :]) if aggregate.startswith("pass") else None


def margin_gate(metric: str) -> str:
    return f"{metric}_margin"


def slice_gate(metric: str) -> str:
    return f"{metric}_worst_slice"


def default_scale(better: Better, limit: float | None) -> Scale | None:
    """0 to 1 where higher is better, and the headroom under the limit where lower is."""
    if better == "higher":
        return Scale(0.0, 1.0)
    return Scale(limit, 0.0) if limit is not None and limit > 0 else None


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    column: str
    per: str | None = None  # for a ratio of totals, the column to divide by
    aggregate: str = "mean"
    better: Better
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

    # How it is scored and shown. None of this is a rule of its own.
    label: str
    scoring_scale: Scale | None  # the declared scale, or the default where the values fit it
    quantity: Quantity
    headroom_key: str | None = None  # the result also reports the scaled value, under this key
    above_max_code: str | None = None
    rounding: Literal["decimals", "significant", "none"] = "significant"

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
        return not notice.columns or not set(notice.columns).isdisjoint(self.written.columns)

    @property
    def weight_key(self) -> str:
        return self.headroom_key or self.name

    @property
    def percent(self) -> Fraction | None:
        return Fraction(self.aggregate[1:]) if self.aggregate.startswith("p") and not self.repeats else None

    @property
    def repeats(self) -> int | None:
        return repeats_in(self.aggregate)

    @property
    def is_extreme(self) -> bool:
        return self.aggregate in ("min", "max", "p100")

    @property
    def columns(self) -> list[str]:
        return [self.column] if self.per is None else [self.column, self.per]

    @property
    def sign(self) -> int:
        """Turns a figure so that higher is better."""
        return 1 if self.better == "higher" else -1

    @property
    def limits(self) -> list[float]:
        return [limit for limit in (self.min, self.max) if limit is not None]

    @property
    def case_label(self) -> str:
        """What one case is measured by."""
        return self.label if self.aggregate == "mean" else f"the mean of {self.column}"

    @property
    def reaches_below_zero(self) -> bool:
        return min(self.min or 0, self.worst_slice or 0, self.scale.worst if self.scale else 0) < 0

    def is_too_few(self, trials: int) -> bool:
        """Whether its percentile of that many trials is just their maximum."""
        return self.percent is not None and 0 < trials * (100 - self.percent) < 100

    def limited_to(self, worst: float | None) -> "Metric":
        """The same metric with one limit in place of its own, on its bad side."""
        return replace(self, min=worst, max=None) if self.better == "higher" else replace(self, min=None, max=worst)


@dataclass(frozen=True, kw_only=True)
class Rules:
    requirements: Requirements
    metrics: Mapping[str, Metric]
    scenarios: Mapping[str, Weights]  # the baseline first; weights by metric name
    coverage: CoverageMode = "identical"
    min_coverage: float = DEFAULT_MIN_COVERAGE
    incumbent: str | None = None
    switching_margin: float = 0.0
    slices: tuple[str, ...] = ()  # columns that describe a case
    success_metric: str | None = None  # where the plan leaves no doubt
    protocol: Protocol = field(default_factory=Protocol)
    trusted_keys: Mapping[str, str] = field(default_factory=dict)
    answers: Mapping[str, str] = field(default_factory=dict)
    exchange_rates: Mapping[str, float] = field(default_factory=dict)

    # These change no gate and no score.
    monthly_requests: int | None = None
    cost_metric: str | None = None
    cluster: str | None = None  # a column that groups the cases which are resampled together
    weight_ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # only those narrower than 0 to 1
    release: Mapping[str, Any] = field(default_factory=dict)  # as it enters the digest

    @cached_property
    def success(self) -> Metric:
        """What cases are compared on. Where no gate depends on it, the likeliest metric will do."""
        if self.success_metric:
            return self.metrics[self.success_metric]
        weights = self.scenarios[BASELINE]

        def unlikeliness(metric: Metric) -> tuple[bool, bool, bool, float, str]:
            is_a_burden = metric.better == "lower" and not metric.is_rate
            return is_a_burden, metric.column == ERRORED, bool(metric.per), -weights.get(metric.name, 0), metric.name

        return min(self.metrics.values(), key=unlikeliness)

    @cached_property
    def metric_of_gate(self) -> dict[str, Metric]:
        """Every gate that a metric can give, in the order of the result."""
        gates = {}
        for name, metric in self.metrics.items():
            gates[name] = metric
            if metric.worst_slice is not None:
                gates[slice_gate(name)] = metric
            if metric.margin:
                gates[margin_gate(name)] = metric
        return gates

    @property
    def written_columns(self) -> list[str]:
        """Those that the plan names. The study's values also hold some of them in another unit."""
        return list(dict.fromkeys(column for metric in self.metrics.values() for column in metric.written.columns))

    @property
    def frontier_metrics(self) -> list[Metric]:
        return [metric for metric in self.metrics.values() if metric.pareto]

    def is_weighted(self, metric: Metric) -> bool:
        return any(weights.get(metric.name, 0) > 0 for weights in self.scenarios.values())
