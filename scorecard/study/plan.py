"""Format 2: the plan, as it is written."""

import re
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from scorecard.study import limits
from scorecard.study.facts import Facts, Requirements
from scorecard.study.fields import (
    Boolean,
    Date,
    Key,
    Name,
    NotNegative,
    Number,
    NumberRule,
    PositiveRate,
    Rate,
    Text,
    Word,
    check_sum_of_weights,
    checked,
    one_of,
    refuse,
)
from scorecard.study.rules import BASELINE, DEFAULT_MIN_COVERAGE, Better, CoverageMode
from scorecard.study.source import Source
from scorecard.study.validation import Strict

_FORMAT = NumberRule("2, the plan format that this release reads", low=2, high=2, whole=True)
_FILL = NumberRule("skip, or the number that stands in for a missing value")


_AGGREGATE_SCHEMA = WithJsonSchema(
    {"type": "string", "pattern": r"^(mean|min|max|p[0-9.]+)$", "examples": ["mean", "min", "max", "p50", "p95"]}
)


def _parse_aggregate(value: object) -> str:
    text = value.strip().lower() if isinstance(value, str) else ""
    if text in ("mean", "min", "max"):
        return text
    if not re.fullmatch(r"p[0-9]{1,3}(\.[0-9]{1,9})?", text) or not 0 < Decimal(text[1:]) <= 100:
        refuse(value, "mean, min, max, or a percentile above 0 and up to 100 such as p50 or p99.9")
    return f"p{Decimal(text[1:]).normalize():f}"


def _parse_missing(value: object) -> str | float:
    return "skip" if isinstance(value, str) and value.strip().lower() == "skip" else _FILL(value)


def _summing_to_one(weights: dict[str, float]) -> dict[str, float]:
    check_sum_of_weights(weights.values())
    return weights


WeightSet = Annotated[dict[Key, Rate], AfterValidator(_summing_to_one)]


class PlanScale(Strict):
    worst: Number
    best: Number


class PlanMetric(Strict):
    column: Name | None = None
    aggregate: Annotated[str, BeforeValidator(_parse_aggregate), _AGGREGATE_SCHEMA] = "mean"
    better: Annotated[Better, one_of("higher", "lower")] = Field(description="higher or lower")
    min: Number | None = None
    max: Number | None = None
    scale: PlanScale | None = None
    pareto: Boolean = True
    missing: Annotated[Literal["skip"] | float, BeforeValidator(_parse_missing)] | None = None
    proves: Word | None = None
    unit: Name | None = None

    @field_validator("max")
    @classmethod
    def _not_below_min(cls, limit: float, info: ValidationInfo) -> float:
        if (least := info.data.get("min")) is not None and limit < least:
            raise ValueError(f"found {limit:.12g}, which is below min, {least:.12g}. No figure could pass both.")
        return limit

    @field_validator("scale")
    @classmethod
    def _runs_the_better_way(cls, scale: PlanScale, info: ValidationInfo) -> PlanScale:
        if scale.worst == scale.best:
            raise ValueError("the scale is empty. Write scale: {worst: ..., best: ...} with two different values.")
        better = info.data.get("better")
        if better and (scale.best > scale.worst) != (better == "higher"):
            raise ValueError(f"{better} is better, so best must be {better} than worst. Swap them.")
        return scale


class Prices(Strict):
    """In US dollars: for a million tokens of each class, or for each request."""

    input: NotNegative | None = None
    cached_input: NotNegative | None = None
    output: NotNegative | None = None
    request: NotNegative | None = None

    @model_validator(mode="after")
    def _by_token_or_by_request(self) -> Self:
        if self.model_fields_set not in ({"request"}, {"input", "output"}, {"input", "cached_input", "output"}):
            raise ValueError(
                "expected both input and output (and cached_input, if it has one) in USD per million tokens, "
                "or else request alone, in USD."
            )
        return self


class PlanCandidate(Facts):
    prices: Prices | None = None


class Plan(Strict):
    format: Annotated[int, *checked(_FORMAT)] = Field(description="the value 2")
    version: Name
    task: Text
    as_of: Date
    requirements: Requirements = Field(default_factory=Requirements)
    metrics: dict[Key, PlanMetric] = Field(max_length=limits.METRICS, description="at least one metric")
    weights: WeightSet = Field(description="a weight for each metric that counts")
    scenarios: dict[Key, WeightSet] = Field(default_factory=dict, max_length=limits.SCENARIOS)
    candidates: dict[Key, PlanCandidate] = Field(default_factory=dict, max_length=limits.CANDIDATES)
    coverage: Annotated[CoverageMode, one_of("identical", "common-cases")] = "identical"
    min_coverage: PositiveRate = DEFAULT_MIN_COVERAGE
    trials: list[Source] = Field(default_factory=list)
    notes: list[Text] = Field(default_factory=list, description="sentences to show among the caveats")

    def weight_sets(self) -> dict[str, dict[str, float]]:
        return {BASELINE: self.weights, **self.scenarios}

    def is_weighted(self, metric: str) -> bool:
        return any(weights.get(metric, 0) > 0 for weights in self.weight_sets().values())

    @property
    def metric_columns(self) -> list[str]:
        return list(dict.fromkeys(map(self.column_of, self.metrics)))

    @property
    def prices(self) -> dict[str, Prices]:
        return {name: candidate.prices for name, candidate in self.candidates.items() if candidate.prices}

    def column_of(self, metric: str) -> str:
        return self.metrics[metric].column or metric
