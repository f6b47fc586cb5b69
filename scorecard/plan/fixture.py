"""Format 1: the fixture as it is written, and its translation into rules. Trials are checked by column."""

from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from scorecard.base import limits
from scorecard.base.quantity import RATE, Quantity
from scorecard.metrics.aggregates.mean import MEAN
from scorecard.metrics.aggregates.percentile import Percentile
from scorecard.metrics.metric import Metric, ResultForm, Scale
from scorecard.plan.models.facts import DataPolicy, Evidence, Facts, Requirements
from scorecard.plan.models.fields import (
    Boolean,
    Date,
    Days,
    Name,
    Positive,
    PositiveRate,
    Rate,
    SomeWords,
    Text,
    Word,
    Words,
    check_sum_of_weights,
    folded,
    whole_number,
)
from scorecard.plan.models.validation import Strict
from scorecard.plan.rules import BASELINE, Rules

STRUCTURED_OUTPUT = "structured-output"
TOOL_CALLING = "tool-calling"


class FixtureWeights(Strict):
    task_success: Rate
    structured_output: Rate
    tool_success: Rate
    latency_headroom: Rate
    cost_headroom: Rate

    @model_validator(mode="after")
    def _sum_to_one(self) -> Self:
        check_sum_of_weights(dict(self).values())
        return self


class FixtureScenario(Strict):
    name: Name
    weights: FixtureWeights

    @field_validator("name")
    @classmethod
    def _not_baseline(cls, name: str) -> str:
        if folded(name) == BASELINE:
            raise ValueError("baseline is the name of the main weights. Rename the scenario.")
        return name


class FixtureDecision(Strict):
    task: Text
    as_of: Date
    required_capabilities: SomeWords
    allowed_deployments: SomeWords
    require_no_training: Boolean
    max_retention_days: Days
    max_p95_latency_ms: Positive
    max_avg_cost_usd: Positive
    min_trials_per_case: Annotated[int, *whole_number(2)] = Field(description="a whole number of 2 or more")
    min_task_success_rate: Rate
    min_structured_output_rate: PositiveRate
    min_tool_success_rate: PositiveRate
    weights: FixtureWeights
    sensitivity_weights: list[FixtureScenario] = Field(min_length=1, max_length=limits.SCENARIOS)


class FixtureEvidence(Evidence):
    uri: Text | None = Field(description="a URI, or null if the status is blocked")
    expires_on: Date | None = Field(description="a date, or null if the status is blocked")
    missing_items: Words


class FixtureDataPolicy(DataPolicy):
    training_use: Boolean
    retention_days: Days


class FixtureCandidate(Facts):
    id: Name
    evidence: FixtureEvidence
    deployment: Word
    capabilities: SomeWords
    data_policy: FixtureDataPolicy
    trials: list[Any] = Field(min_length=1, description="a list of trials")


class Fixture(Strict):
    version: Name
    decision: FixtureDecision
    candidates: list[FixtureCandidate] = Field(min_length=2, max_length=limits.CANDIDATES)


def rules_of_fixture(decision: FixtureDecision) -> Rules:
    metrics = _metrics(decision)
    scenarios = {BASELINE: decision.weights} | {each.name: each.weights for each in decision.sensitivity_weights}
    return Rules(
        requirements=Requirements.model_construct(
            evidence=True,
            capabilities=decision.required_capabilities,
            deployments=decision.allowed_deployments,
            no_training=decision.require_no_training,
            max_retention_days=decision.max_retention_days,
            min_trials_per_case=decision.min_trials_per_case,
        ),
        metrics={metric.name: metric for metric in metrics},
        scenarios={
            name: {metric.name: getattr(weights, metric.weight_key) for metric in metrics}
            for name, weights in scenarios.items()
        },
        success_metric="task_success",
    )


def _metrics(decision: FixtureDecision) -> list[Metric]:
    def rate(name: str, column: str, least: float, proves: str | None = None) -> Metric:
        gated = proves is None or proves in decision.required_capabilities
        return Metric(
            name=name,
            column=column,
            aggregate=MEAN,
            better="higher",
            min=least if gated else None,
            proves=proves if gated else None,
            label=name.replace("_", " "),
            scoring_scale=Scale(0.0, 1.0),
            quantity=RATE,
            form=ResultForm(rounding="decimals"),
        )

    return [
        rate("task_success", "task_success", decision.min_task_success_rate),
        rate("structured_output", "structured_output_valid", decision.min_structured_output_rate, STRUCTURED_OUTPUT),
        rate("tool_success", "tool_success", decision.min_tool_success_rate, TOOL_CALLING),
        Metric(
            name="p95_latency_ms",
            column="latency_ms",
            aggregate=Percentile("p95", Fraction(95)),
            better="lower",
            max=decision.max_p95_latency_ms,
            unit="ms",
            quantity=Quantity("duration", "ms"),
            label="p95 latency",
            scoring_scale=Scale(decision.max_p95_latency_ms, 0.0),
            form=ResultForm("latency_headroom", "p95_latency_exceeds_limit", rounding="none"),
        ),
        Metric(
            name="avg_cost_usd",
            column="cost_usd",
            aggregate=MEAN,
            better="lower",
            max=decision.max_avg_cost_usd,
            unit="USD",
            quantity=Quantity("money", "USD"),
            label="average cost",
            scoring_scale=Scale(decision.max_avg_cost_usd, 0.0),
            form=ResultForm("cost_headroom", "average_cost_exceeds_limit"),
        ),
    ]
