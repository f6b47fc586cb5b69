"""The rules of a study, in the one form that the core knows. Both formats are translated into it."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

from scorecard.study.facts import Requirements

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


def default_scale(better: Better, limit: float | None) -> Scale | None:
    """0 to 1 where higher is better, and the headroom under the limit where lower is."""
    if better == "higher":
        return Scale(0.0, 1.0)
    return Scale(limit, 0.0) if limit is not None and limit > 0 else None


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    column: str
    aggregate: str = "mean"
    better: Better
    min: float | None = None
    max: float | None = None
    scale: Scale | None = None  # as declared
    pareto: bool = True
    missing: Literal["skip"] | float | None = None
    proves: str | None = None
    unit: str | None = None

    # How it is scored and shown. None of this is a rule of its own.
    label: str
    scoring_scale: Scale | None  # the declared scale, or the default where the values fit it
    is_rate: bool = False
    headroom_key: str | None = None  # the result also reports the scaled value, under this key
    above_max_code: str | None = None
    rounding: Literal["decimals", "significant", "none"] = "significant"

    @property
    def weight_key(self) -> str:
        return self.headroom_key or self.name

    @property
    def percent(self) -> Fraction | None:
        return Fraction(self.aggregate[1:]) if self.aggregate.startswith("p") else None

    @property
    def limits(self) -> list[float]:
        return [limit for limit in (self.min, self.max) if limit is not None]


@dataclass(frozen=True, kw_only=True)
class Rules:
    requirements: Requirements
    metrics: Mapping[str, Metric]
    scenarios: Mapping[str, Weights]  # the baseline first; weights by metric name
    coverage: CoverageMode = "identical"
    min_coverage: float = DEFAULT_MIN_COVERAGE

    @property
    def frontier_metrics(self) -> list[Metric]:
        return [metric for metric in self.metrics.values() if metric.pareto]

    def is_weighted(self, metric: Metric) -> bool:
        return any(weights.get(metric.name, 0) > 0 for weights in self.scenarios.values())
