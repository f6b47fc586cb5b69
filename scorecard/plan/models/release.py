"""The plan's `release`: who must approve, what is deployed with the model, and the canary."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, field_validator, model_validator

from scorecard.base import limits
from scorecard.base.columns import ERRORED
from scorecard.base.places import KeyPath
from scorecard.base.wording import count, no_such
from scorecard.plan.models.approvers import Approver, Approvers, approvers_in
from scorecard.plan.models.fields import DECIMAL, Key, Names, NumberRule, Paths, as_word, refuse, whole_number
from scorecard.plan.models.margin import PlanMargin
from scorecard.plan.models.source import Source
from scorecard.plan.models.validation import Strict

ALL_TRAFFIC = 100
SETUP = ("prompts", "tools", "settings")
_PERCENT = NumberRule("a percentage of the traffic above 0 and up to 100, such as 5", low=0, high=100, above_low=True)
_SECONDS = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}
_UNITS = {spelling: unit for unit in _SECONDS for spelling in (unit, f"{unit}s", unit[0], unit[:3])}


def _parse_percent(value: object) -> float:
    written = re.fullmatch(rf"({DECIMAL}) ?%", value.strip()) if isinstance(value, str) else None
    return _PERCENT(float(written[1]) if written else value)


def _parse_duration(value: object) -> str:
    found = re.fullmatch(r"([0-9]{1,6}) ?([a-z]+)", value.strip().lower()) if isinstance(value, str) else None
    if not found or found[2] not in _UNITS:
        refuse(value, "a whole number with its unit, such as 30m, 24h or 7d")
    return f"{int(found[1])}{found[2][0]}"


def duration_text(seconds: float) -> str:
    """Rounded down, so that too short a time never reads as long enough."""
    parts, left = [], int(seconds)
    for unit, length in _SECONDS.items():
        number, left = divmod(left, length)
        parts += [count(number, unit)] if number else []
    return " ".join(parts) or "0 seconds"


class Stage(Strict):
    expected: ClassVar[str] = 'a stage, with the keys "traffic", "min_observations" and "min_duration"'

    traffic: Annotated[float, BeforeValidator(_parse_percent), WithJsonSchema({"type": ["number", "string"]})] = Field(
        description="a percentage, such as 5"
    )
    min_observations: Annotated[int, *whole_number(1)] | None = Field(default=None, description="in each arm")
    min_duration: Annotated[str, BeforeValidator(_parse_duration)] | None = None

    @model_validator(mode="after")
    def _has_its_minimums(self) -> Self:
        if self.traffic < ALL_TRAFFIC and None in (self.min_observations, self.min_duration):
            raise ValueError("a stage below 100% needs min_observations and min_duration, such as 1000 and 24h.")
        return self

    @property
    def min_seconds(self) -> int:
        return int(self.min_duration[:-1]) * _SECONDS[_UNITS[self.min_duration[-1]]] if self.min_duration else 0


class Canary(Strict):
    stages: list[Stage] = Field(min_length=2, max_length=limits.STAGES, description="a list of stages")
    margins: dict[Key, PlanMargin] = Field(default_factory=dict, description="how much worse each metric may be")
    never: Names = Field(default_factory=list, description="columns that mark a failure which is never tolerated")
    offline_only: Names = Field(default_factory=list, description="metrics whose limits production cannot show")
    observations: Source = Field(default_factory=Source, description="how their columns are read")

    @field_validator("stages")
    @classmethod
    def _rise_to_all_traffic(cls, stages: list[Stage]) -> list[Stage]:
        if stages[-1].traffic != ALL_TRAFFIC or any(a.traffic >= b.traffic for a, b in pairwise(stages)):
            raise ValueError("the traffic must rise from stage to stage and end at 100. Write 5 for 5%.")
        return stages

    @field_validator("observations")
    @classmethod
    def _names_no_file(cls, source: Source) -> Source:
        if named := [key for key in ("path", "candidate", "case", "exclude", "summary") if getattr(source, key)]:
            raise ValueError(f"{named[0]} does not apply to observations. Remove it.")
        return source


class Release(Strict):
    roles: Names = Field(description="the roles that must approve")
    approvers: dict[Key, Approvers] = Field(
        default_factory=dict, description="a role: e-mail addresses, or each name with its public key or address"
    )
    prompts: Paths = Field(default_factory=list)
    tools: Paths = Field(default_factory=list)
    settings: Paths = Field(default_factory=list)
    canary: Canary | None = None

    def approvers_of(self, role: str) -> list[Approver]:
        """Empty for a role that anyone may fill."""
        return approvers_in(self.approvers.get(role, {}))

    def as_rule(self) -> dict[str, Any]:
        rule = self.model_dump(exclude_defaults=True)
        if self.canary:  # by traffic, since the digest sorts lists
            rule["canary"]["stages"] = {f"{each.pop('traffic'):.12g}": each for each in rule["canary"]["stages"]}
        return rule


def faults_in(release: Release, metrics: Mapping[str, Any], *, has_incumbent: bool) -> Iterator[tuple[KeyPath, str]]:
    """`metrics` are the plan's. A fault found here would otherwise show only once the traffic has moved."""
    if len(set(map(as_word, release.roles))) < len(release.roles):
        yield ("roles",), "a role stands twice. List each once."
    for role, keys in release.approvers.items():
        if role not in release.roles:
            yield ("approvers", role), no_such("role", role, release.roles)
        elif not keys:
            yield (
                ("approvers", role),
                "it lists nobody. Add an address, or a name with its public key, or remove the role here.",
            )
    if canary := release.canary:
        yield from ((("canary", *path), message) for path, message in _canary_faults(canary, metrics, has_incumbent))


def _canary_faults(canary: Canary, metrics: Mapping[str, Any], has_incumbent: bool) -> Iterator[tuple[KeyPath, str]]:
    for key, names in (("margins", canary.margins), ("offline_only", canary.offline_only)):
        for name in (name for name in names if name not in metrics):
            yield (key, name), no_such("metric", name, list(metrics))
    judged = set(canary.margins)
    for name, metric in metrics.items():
        is_watched = (metric.min, metric.max) != (None, None) and name not in canary.offline_only
        judged |= {name} if is_watched else set()
        if is_watched and not metric.aggregate.works_in_production:
            lack = "has no repeats" if metric.aggregate.repeats else f"has no range for a {metric.aggregate.name}"
            yield (), f'production {lack}, so it cannot show the limit of {name}. List it under "offline_only".'
        if name in canary.margins and (fault := _margin_fault(canary, name, metric)):
            yield ("margins", name), fault
    if has_incumbent and not canary.margins:
        yield (), 'say under "margins" how much worse than the incumbent it may be, for at least one metric.'
    elif ERRORED not in canary.never and not any(sees_errors(metrics[name], name) for name in judged & metrics.keys()):
        yield (), "no rule would notice errors. Give success, or a metric on errored, a margin or a limit."


def sees_errors(metric: Any, name: str) -> bool:
    """Whether errors make its figure worse. A fast failure leaves a latency or a cost as it is."""
    return bool((metric.column or name) == ERRORED or (metric.better == "higher" and metric.aggregate.is_average))


def _margin_fault(canary: Canary, name: str, metric: Any) -> str | None:
    kind, amount = canary.margins[name].as_rule()
    if name in canary.offline_only:
        return "this metric is offline_only, so production does not measure it. Keep one of the two."
    if metric.aggregate.extreme or not metric.aggregate.works_in_production:
        return (
            f"production cannot compare a {metric.aggregate.name}. Put the margin on a mean, a ratio or a percentile."
        )
    if not amount:
        return "no sample can show that an equal model is not worse at all, so it would wait for ever. Allow a little."
    if kind == "relative" and amount >= 1 and metric.better == "higher":
        return f"it allows a figure of 0, so it could never fail. For {amount:.12g}%, write {amount / 100:.12g}."
    return None
