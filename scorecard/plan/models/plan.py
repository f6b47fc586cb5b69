"""Format 2: the plan, as it is written."""

import re
from functools import cached_property
from operator import attrgetter
from typing import Annotated, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from scorecard.base import limits
from scorecard.base.columns import COST, SUCCESS, WON
from scorecard.base.quantity import is_called_a_tariff, kind_called, kind_of_unit
from scorecard.base.units import CURRENCIES, named
from scorecard.metrics.aggregate import Aggregate
from scorecard.metrics.aggregates.mean import MEAN
from scorecard.metrics.aggregates.ratio import Ratio
from scorecard.metrics.aggregates.registry import AGGREGATES, aggregate_named
from scorecard.metrics.aggregates.reported import ReportedAs
from scorecard.metrics.metric import Better
from scorecard.plan.models.answers import Answers
from scorecard.plan.models.checks import Check, CheckProtocol
from scorecard.plan.models.facts import Facts, Requirements
from scorecard.plan.models.fields import (
    Answer,
    Boolean,
    Date,
    Key,
    Name,
    Names,
    NotNegative,
    Number,
    NumberRule,
    Paths,
    Positive,
    PositiveRate,
    Rate,
    Text,
    Word,
    as_word,
    check_sum_of_weights,
    checked,
    one_of,
    refuse,
)
from scorecard.plan.models.margin import PlanMargin
from scorecard.plan.models.release import Release
from scorecard.plan.models.signatures import NamedKeys
from scorecard.plan.models.source import UNKNOWN, Source
from scorecard.plan.models.summary_titles import is_called_a_pass_rate, said_of_total, statistic_called
from scorecard.plan.models.validation import Strict
from scorecard.plan.rules import BASELINE, DEFAULT_MIN_COVERAGE, CoverageMode

_FORMAT = NumberRule("2, the plan format that this release reads", low=2, high=2, whole=True)
_FILL = NumberRule("skip, or the number that stands in for a missing value")
_LEAD = NumberRule("a difference of scores from 0 to 1, such as 0.02", low=0, high=1)
_REQUESTS = NumberRule("a whole number of 1 or more, without separators", low=1, high=1e15, whole=True)
_SUCCESS_WORDS = frozenset(("success", "passed", "pass", "correct", "solved", "accuracy", "ok"))


_SYNTAXES = [kind.syntax for kind in AGGREGATES]
_AGGREGATE_SCHEMA = WithJsonSchema(
    {
        "type": "string",
        "pattern": f"^({'|'.join(each.pattern for each in _SYNTAXES)})$",
        "examples": [example for each in _SYNTAXES for example in each.examples],
    }
)


def _parse_aggregate(value: object) -> Aggregate:
    if not (isinstance(value, str) and (aggregate := aggregate_named(value))):
        refuse(value, "; ".join(each.in_words for each in _SYNTAXES[:-1]) + f"; or {_SYNTAXES[-1].in_words}")
    return aggregate


def _without_a_point_for_thousands(value: object) -> object:
    if isinstance(value, str) and re.fullmatch(r"[0-9]+\.[0-9]{3}", value):  # or 100.000 would be 100
        refuse(value, _REQUESTS.expected)
    return value


def _parse_missing(value: object) -> str | float:
    return "skip" if isinstance(value, str) and value.strip().lower() == "skip" else _FILL(value)


def _summing_to_one(weights: dict[str, float]) -> dict[str, float]:
    check_sum_of_weights(weights.values())
    return weights


def _parse_currency(value: object) -> str:
    if (currency := named(value if isinstance(value, str) else None)) not in set(CURRENCIES) - {"USD", "cents"}:
        refuse(value, "a currency other than USD, such as EUR, GBP, JPY or CNY")
    return str(currency)


Currency = Annotated[str, BeforeValidator(_parse_currency)]
WeightSet = Annotated[dict[Key, Rate], AfterValidator(_summing_to_one)]
OpenWeightSet = Annotated[dict[Key, Rate], AfterValidator(lambda weights: weights and _summing_to_one(weights))]


class PlanScale(Strict):
    worst: Number
    best: Number


class WeightRange(Strict):
    expected: ClassVar[str] = "the least and the most weight, such as {min: 0.2, max: 0.6}"

    min: Rate = 0.0
    max: Rate = 1.0

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if self.max < self.min:
            raise ValueError(f"max, {self.max:.12g}, is below min, {self.min:.12g}. Swap them.")
        return self


class PlanMetric(Strict):
    column: Name | None = None
    per: Name | None = Field(default=None, description="the column whose total divides that of `column`")
    aggregate: Annotated[
        Aggregate, PlainValidator(_parse_aggregate), PlainSerializer(attrgetter("name")), _AGGREGATE_SCHEMA
    ] = Field(default="mean", validate_default=True)
    against: Name | None = Field(default=None, description="for a win rate, the candidate to beat")
    better: Annotated[Better | Literal["unknown"], one_of("higher", "lower", UNKNOWN)] = Field(
        description="higher or lower, or unknown for a figure that is only shown"
    )
    min: Number | None = None
    max: Number | None = None
    margin: PlanMargin | None = None
    worst_slice: Number | None = None
    scale: PlanScale | None = None
    pareto: Boolean = True
    missing: Annotated[Literal["skip"] | float, BeforeValidator(_parse_missing)] | None = None
    proves: Word | None = None
    unit: Name | None = None
    cap: Positive | None = Field(default=None, description="the most that one trial can have, in the metric's unit")
    checked_by: Name | None = Field(default=None, description="a column of people's labels, on cases drawn at random")
    min_agreement: PositiveRate | None = Field(default=None, description="of the judge with those labels")

    @field_validator("aggregate")
    @classmethod
    def _per_makes_a_ratio(cls, aggregate: Aggregate, info: ValidationInfo) -> Aggregate:
        if not (per := info.data.get("per")):
            return aggregate
        if aggregate != MEAN:
            raise ValueError(
                f"per divides one total by another, which has no {aggregate.name}. Remove aggregate or per."
            )
        return Ratio(MEAN.name, per)

    @field_validator("better")
    @classmethod
    def _more_passes_are_better(cls, better: Better, info: ValidationInfo) -> Better:
        if better == "lower" and (aggregate := info.data.get("aggregate", MEAN)).repeats:
            raise ValueError(
                f"{aggregate.name} counts successes. Write higher, and give it a column in which 1 is good."
            )
        return better

    @model_validator(mode="after")
    def _is_only_shown_without_a_direction(self) -> Self:
        keys = [
            key for key in ("min", "max", "margin", "worst_slice", "scale", "cap") if getattr(self, key) is not None
        ]
        if self.better == UNKNOWN and (keys or self.aggregate.repeats):
            raise ValueError(
                f"{[*keys, self.aggregate.name][0]} needs to know which way is better. Write higher or lower."
            )
        return self

    @field_validator("missing")
    @classmethod
    def _fills_one_column(cls, missing: str | float, info: ValidationInfo) -> str | float:
        if info.data.get("per") and missing != "skip":
            raise ValueError(
                "a ratio has two columns, and one number cannot stand in for both. Write skip, or say under the "
                "source's values what an empty cell is, with a map."
            )
        return missing

    @field_validator("cap")
    @classmethod
    def _bounds_a_mean(cls, cap: float, info: ValidationInfo) -> float:
        if info.data.get("better") == "higher" or not info.data.get("aggregate", MEAN).is_average:
            raise ValueError("a cap bounds a mean or a ratio where lower is better, such as a cost. Remove it.")
        return cap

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
            raise ValueError('the scale is empty. Give "worst" and "best" two different values.')
        better = info.data.get("better")
        if better and better != UNKNOWN and (scale.best > scale.worst) != (better == "higher"):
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
    cost_factor: NotNegative | None = Field(default=None, description="what the cost of its trials is multiplied by")


class Plan(Strict):
    """A study's plan, as it is written in format 2."""

    format: Annotated[int, *checked(_FORMAT)] = Field(description="the value 2")
    version: Name
    task: Text
    as_of: Date
    requirements: Requirements = Field(default_factory=Requirements)
    metrics: dict[Key, PlanMetric] = Field(max_length=limits.METRICS, description="at least one metric")
    weights: OpenWeightSet = Field(description="a weight for each metric that counts, or {} while nobody has said")
    scenarios: dict[Key, WeightSet] = Field(default_factory=dict, max_length=limits.SCENARIOS)
    candidates: dict[Key, PlanCandidate] = Field(default_factory=dict, max_length=limits.CANDIDATES)
    coverage: Annotated[CoverageMode, one_of("identical", "common-cases", "rounds")] = "identical"
    min_coverage: PositiveRate = DEFAULT_MIN_COVERAGE
    incumbent: Name | None = Field(default=None, description="the candidate that is in use today")
    switching_margin: Annotated[float, *checked(_LEAD)] = 0.0
    slices: Names = Field(default_factory=list, description="columns that describe a case, such as its language")
    monthly_requests: Annotated[int, *checked(_REQUESTS), BeforeValidator(_without_a_point_for_thousands)] | None = None
    success_metric: Name | None = Field(default=None, description="the metric that says whether a trial succeeded")
    cost_metric: Name | None = Field(default=None, description="the metric that is the mean cost of a request")
    cluster: Name | None = Field(default=None, description="a column that groups related cases, such as a document")
    weight_ranges: dict[Key, WeightRange] = Field(
        default_factory=dict, max_length=limits.METRICS, description="the weights that anyone would argue for"
    )
    trials: list[Source] = Field(default_factory=list)
    labels: Paths = Field(default_factory=list, description="files of people's labels, for the metrics' checked_by")
    answers: dict[Text, Answer] = Field(default_factory=dict, description="a question's key: its answer")
    exchange_rates: dict[Currency, Positive] = Field(default_factory=dict, description="a currency: US dollars for one")
    notes: list[Text] = Field(default_factory=list, description="sentences to show among the caveats")
    checks: list[Check] = Field(default_factory=list, max_length=limits.CHECKS)
    subject: Paths = Field(default_factory=list, description="the files that the checks judge")
    author: Names = Field(default_factory=list, description="who made the subject, and so may not be its judge")
    anchors: dict[Key, Text] = Field(default_factory=dict, description="a reference that judges cite: its file")
    cases: Names = Field(default_factory=list, description="the ids of all the cases that are to be run")
    dataset_version: Name | None = None
    grader_version: Name | None = None
    trusted_keys: NamedKeys = Field(default_factory=dict, description="who may sign trial files: their public key")
    envelopes: Paths = Field(default_factory=list, description="the signatures of the trial files")
    release: Release | None = None

    @cached_property
    def answered(self) -> Answers:
        return Answers(self.answers)

    @property
    def protocol(self) -> CheckProtocol:
        return CheckProtocol(
            checks=tuple(self.checks),
            subject=tuple(self.subject),
            authors=tuple(self.author),
            anchors=self.anchors,
            cases=tuple(sorted(set(self.cases))),
            dataset_version=self.dataset_version,
            grader_version=self.grader_version,
        )

    def weight_sets(self) -> dict[str, dict[str, float]]:
        return {BASELINE: self.weights, **self.scenarios}

    def is_weighted(self, metric: str) -> bool:
        return any(weights.get(metric, 0) > 0 for weights in self.weight_sets().values())

    @property
    def metric_columns(self) -> list[str]:
        own = (column for metric in self.metrics for column in self.columns_of(metric))
        return list(dict.fromkeys([*own, *self.label_columns]))

    @property
    def label_columns(self) -> dict[str, str]:
        """Each column of people's labels, with the judge's column that it checks."""
        return {each.checked_by: self.column_of(name) for name, each in self.metrics.items() if each.checked_by}

    @property
    def case_columns(self) -> list[str]:
        must_pass = self.requirements.must_pass
        return list(
            dict.fromkeys([*self.slices, *(must_pass.where if must_pass else ()), *filter(None, [self.cluster])])
        )

    @property
    def prices(self) -> dict[str, Prices]:
        return {name: candidate.prices for name, candidate in self.candidates.items() if candidate.prices}

    @property
    def cost_factors(self) -> dict[str, float]:
        return {name: each.cost_factor for name, each in self.candidates.items() if each.cost_factor is not None}

    def column_of(self, metric: str) -> str:
        return WON if self.metrics[metric].aggregate.reads_pairs else self.metrics[metric].column or metric

    def columns_of(self, metric: str) -> list[str]:
        return [self.column_of(metric), *filter(None, [self.metrics[metric].per])]

    def success(self) -> str | None:
        """The metric that says whether a trial succeeded, where the plan alone leaves no doubt."""
        if self.success_metric:
            return self.success_metric
        fit = [name for name, metric in self.metrics.items() if metric.better == "higher" and not metric.per]
        called = [name for name in fit if not _SUCCESS_WORDS.isdisjoint(map(as_word, (name, self.column_of(name))))]
        weighted = {self.column_of(name) for name in fit if self.is_weighted(name)}
        if weighted and weighted.isdisjoint(map(self.column_of, called)):
            called = []  # an `ok` that nobody weights may only say that the call went through
        return self._on_one_column(
            [name for name in fit if name == SUCCESS],
            [name for name in fit if self.column_of(name) == SUCCESS],
            called,
            fit if len(self.metric_columns) - len(self.label_columns) <= 1 else [],
        )

    def cost(self) -> str | None:
        """The metric that is the mean cost of a request, where the plan leaves no doubt."""
        if self.cost_metric:
            return self.cost_metric
        fit = [name for name in self.metrics if self.could_be_cost(name) and not self.is_a_tariff(name)]
        return self._on_one_column(
            [name for name in fit if self.column_of(name) == COST],
            [name for name in fit if (kind_of_unit(named(self.metrics[name].unit)) or kind_called(name)) == "money"],
            [name for name in fit if kind_called(self.column_of(name)) == "money"],
        )

    def is_a_tariff(self, name: str) -> bool:
        """Whether a metric of money is the price of something else than a request, by its column or its unit."""
        column = self.column_of(name)
        if any(name in source.copy_of.tariffs for source in self.trials if source.copy_of):
            return True
        titles = [source.column_of(column) for source in self.trials if not source.converts(column)]
        return any(map(is_called_a_tariff, [column, *titles, self.metrics[name].unit or ""]))

    def may_be_a_sum(self, name: str) -> bool:
        """Whether a summary's figure may be that of the whole run, as a plain `Cost` on a leaderboard often is."""
        if not self.is_of_summaries or name == self.cost_metric or any(source.copy_of for source in self.trials):
            return False
        column = self.column_of(name)
        titles = [source.column_of(column) for source in self.trials]
        is_said = any(map(statistic_called, [name, column, *titles]))
        is_answered = any(said_of_total(title, self.answered) for title in titles)
        return self.reported_as(name) == "mean" and not (is_said or is_answered or self.metrics[name].per)

    def could_be_cost(self, name: str) -> bool:
        metric = self.metrics[name]
        is_a_mean = metric.aggregate == MEAN and not (self.is_of_summaries and self.reported_as(name) == "other")
        return metric.better == "lower" and is_a_mean

    @property
    def is_of_summaries(self) -> bool:
        return any(source.summary for source in self.trials)

    @property
    def has_pairs(self) -> bool:
        return any(source.pairs for source in self.trials)

    @property
    def is_of_pairs_alone(self) -> bool:
        return self.has_pairs and all(source.pairs for source in self.trials)

    def reported_as(self, metric: str) -> ReportedAs:
        """What a metric's figure is in a summary, as far as the plan's words and the columns' titles say."""
        for source in self.trials:
            if source.copy_of and metric in source.copy_of.reported:
                return source.copy_of.reported[metric]
        column = self.column_of(metric)
        titles = [source.column_of(column) for source in self.trials]
        names = [metric, column, *titles, *([SUCCESS] if metric == self.success_metric else [])]
        is_rate = is_called_a_pass_rate(*names)
        if all(source.is_total(column, self.answered) for source in self.trials):
            return "passes" if is_rate else "total"
        stays_a_sum = any(said_of_total(title, self.answered) == "whole-run" for title in titles)
        if stays_a_sum or any(statistic_called(each) not in (None, MEAN.name) for each in names):
            return "other"
        return "rate" if is_rate else "mean"

    def _on_one_column(self, *likeliest_first: list[str]) -> str | None:
        names = next(filter(None, likeliest_first), [])
        if len({self.column_of(name) for name in names}) != 1:
            return None
        return min(names, key=lambda name: (not self.metrics[name].aggregate.is_average, name))


class UnweightedPlan(Plan):
    """Enough to freeze and to check, since the weights may follow later."""

    weights: OpenWeightSet = Field(default_factory=dict)
