"""The rules of a study, in the one form that the core knows. Both formats are translated into it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from scorecard.base.columns import COST, ERRORED
from scorecard.metrics.metric import Metric
from scorecard.plan.models.checks import CheckProtocol
from scorecard.plan.models.facts import Requirements

BASELINE = "baseline"
STOPPED = "stopped"  # the gate, and its code
COUNT_KEYS = ("trial_count", "case_count", "min_trials_per_case")
DEFAULT_MIN_COVERAGE = 0.9

CoverageMode = Literal["identical", "common-cases", "rounds"]
Weights = Mapping[str, float]


def margin_gate(metric: str) -> str:
    return f"{metric}_margin"


def slice_gate(metric: str) -> str:
    return f"{metric}_worst_slice"


def agreement_gate(metric: str) -> str:
    return f"{metric}_agreement"


@dataclass(frozen=True, kw_only=True)
class Rules:
    """All that decides a study's outcome, apart from its trials and its candidates' facts."""

    requirements: Requirements
    metrics: Mapping[str, Metric]
    scenarios: Mapping[str, Weights]  # the baseline first; weights by metric name
    coverage: CoverageMode = "identical"
    min_coverage: float = DEFAULT_MIN_COVERAGE
    incumbent: str | None = None
    switching_margin: float = 0.0
    slices: tuple[str, ...] = ()  # columns that describe a case
    success_metric: str | None = None  # where the plan leaves no doubt
    protocol: CheckProtocol = field(default_factory=CheckProtocol)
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
            is_a_burden = not metric.has_direction or (metric.better == "lower" and not metric.is_rate)
            return is_a_burden, metric.column == ERRORED, bool(metric.per), -weights.get(metric.name, 0), metric.name

        return min(self.metrics.values(), key=unlikeliness)

    @cached_property
    def request_cost(self) -> Metric | None:
        """The whole cost of one request, on average. None where the money comes in parts, or per something else."""
        if self.cost_metric:
            return self.metrics[self.cost_metric]
        costs = [metric for metric in self.metrics.values() if metric.is_a_cost]
        columns = {metric.written.column for metric in costs}
        whole = [metric for metric in costs if metric.written.column == COST or len(columns) == 1]
        means = (metric for metric in whole if metric.aggregate.is_average and not metric.per)
        return next((each for each in means if not each.quantity.is_a_tariff), None)

    @property
    def written_columns(self) -> list[str]:
        """Those that the plan names. The study's values also hold some of them in another unit."""
        own = (column for metric in self.metrics.values() for column in metric.written.columns)
        return list(dict.fromkeys([*own, *(str(metric.checked_by) for metric in self.checked_metrics)]))

    @property
    def checked_metrics(self) -> list[Metric]:
        """Those whose judge people check."""
        return [metric for metric in self.metrics.values() if metric.checked_by]

    @property
    def frontier_metrics(self) -> list[Metric]:
        return [metric for metric in self.metrics.values() if metric.pareto]

    @property
    def has_weights(self) -> bool:
        return bool(self.scenarios[BASELINE])

    def is_weighted(self, metric: Metric) -> bool:
        return any(weights.get(metric.name, 0) > 0 for weights in self.scenarios.values())
