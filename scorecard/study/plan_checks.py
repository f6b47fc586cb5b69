"""Checking a plan, on its own and against its trials. Faulty parts are set aside, and the rest is still checked."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from scorecard.study import limits
from scorecard.study.document import Document, KeyPath
from scorecard.study.errors import Problems
from scorecard.study.fields import folded
from scorecard.study.plan import Plan
from scorecard.study.rules import BASELINE, COUNT_KEYS, default_scale
from scorecard.study.validation import validate
from scorecard.study.wording import quoted, suggestion

_ADD_SCALE = "Add scale: {worst: <the value that earns nothing>, best: <the value that earns all>}."
_SECTIONS_OF_ENTRIES = ("metrics", "scenarios", "candidates")
# What stands in for a faulty required key, so that the rest can still be checked.
_STAND_INS = {"format": 2, "version": "?", "task": "?", "as_of": "9999-12-31", "metrics": {}, "weights": {"?": 1}}


@dataclass(frozen=True)
class CheckedPlan:
    """A plan without its faulty parts. Where there are any, it serves only to find more faults."""

    plan: Plan
    document: Document
    faulty: frozenset[str]  # top-level keys
    faulty_sources: frozenset[int]  # positions under `trials`; an empty source holds each one's place
    has_unknown_keys: bool

    def is_sound(self, *keys: str) -> bool:
        """Whether those top-level keys surely say what their author meant."""
        mistyped = self.has_unknown_keys and any(key not in self.document.data for key in keys)
        return not mistyped and self.faulty.isdisjoint(keys)


def check_plan(document: Document, problems: Problems) -> CheckedPlan:
    plan, faults = validate(Plan, document, document.data.get("as_of"), problems)
    faulty = frozenset(str(path[0]) for path in faults if path)
    sources = frozenset(int(path[1]) for path in faults if len(path) > 1 and path[0] == "trials")
    if plan is None:
        sound = _sound_parts(document.data, faults)
        if sources:
            sound["trials"] = [{} if at in sources else entry for at, entry in enumerate(document.data["trials"])]
        plan = Plan.model_validate(sound)
    checked = CheckedPlan(plan, document, faulty, sources, has_unknown_keys=not faulty <= Plan.model_fields.keys())
    _check_names(checked, problems)
    _check_weight_keys(checked, problems)
    _check_scales(checked, problems)
    if "min_coverage" in plan.model_fields_set and plan.coverage == "identical" and checked.is_sound("coverage"):
        problems.add(document.place("min_coverage"), "it needs coverage: common-cases. Add that, or remove it.")
    return checked


def _sound_parts(data: dict[str, Any], faults: list[KeyPath]) -> dict[str, Any]:
    entries = {path[:2] for path in faults if len(path) > 1 and path[0] in _SECTIONS_OF_ENTRIES}
    whole = {path[0] for path in faults if path and path[:2] not in entries}
    sound = {key: value for key, value in data.items() if key in Plan.model_fields and key not in whole}
    for section in sound.keys() & _SECTIONS_OF_ENTRIES:
        kept = {key: entry for key, entry in sound[section].items() if (section, key) not in entries}
        # A section that is too long shows that only once its entries are sound.
        sound[section] = dict(list(kept.items())[: limits.METRICS]) if len(kept) < len(sound[section]) else kept
    return _STAND_INS | sound


def _check_names(checked: CheckedPlan, problems: Problems) -> None:
    plan, place = checked.plan, checked.document.place
    gates = [*plan.requirements.gates(), *(["coverage"] if plan.coverage == "common-cases" else [])]
    for name in plan.metrics:
        if name in COUNT_KEYS or name in gates:
            taken_by = "a count in the result" if name in COUNT_KEYS else "one of this plan's gates"
            problems.add(place("metrics", name), f"{quoted(name)} is the name of {taken_by}. Rename the metric.")
    for name in plan.scenarios:
        if folded(name) == BASELINE:
            problems.add(place("scenarios", name), "baseline is the name of the main weights. Rename the scenario.")


def _check_weight_keys(checked: CheckedPlan, problems: Problems) -> None:
    """On the document as written, so that a wrong sum does not hide a wrong name."""
    data = checked.document.data
    metrics, scenarios = data.get("metrics"), data.get("scenarios")
    if not isinstance(metrics, dict):
        return
    sets: dict[KeyPath, Any] = {("weights",): data.get("weights")}
    if isinstance(scenarios, dict):
        sets |= {("scenarios", name): weights for name, weights in scenarios.items()}
    unknown = [
        (path, key) for path, each in sets.items() if isinstance(each, dict) for key in each if key not in metrics
    ]
    faults = (
        (
            checked.document.place(*path, key),
            f"there is no metric {quoted(key)}. {suggestion(key, list(metrics), 'metrics')}",
        )
        for path, key in unknown
    )
    problems.add_many(len(unknown), faults)


def _check_scales(checked: CheckedPlan, problems: Problems) -> None:
    for name, metric in checked.plan.metrics.items():
        if checked.plan.is_weighted(name) and not metric.scale and not default_scale(metric.better, metric.max):
            cause = "there is no max" if metric.max is None else f"its max is {metric.max:.12g}"
            problems.add(
                checked.document.place("metrics", name),
                f"this metric has a weight but no scale to score it on, because {cause}. " + _ADD_SCALE,
            )


def value_range(plan: Plan, metric: str, values: pd.DataFrame) -> tuple[float, float]:
    """The lowest and highest value that the metric may count. NaN where there is none."""
    column, fill = values[plan.column_of(metric)], plan.metrics[metric].missing
    if isinstance(fill, float):
        column = column.fillna(fill)
    return float(column.min()), float(column.max())


def check_values_fit_scales(checked: CheckedPlan, values: pd.DataFrame, problems: Problems) -> None:
    plan = checked.plan
    for name, metric in plan.metrics.items():
        if metric.scale or metric.better == "lower" or not plan.is_weighted(name):
            continue
        low, high = value_range(plan, name, values)
        if low < 0 or high > 1:
            problems.add(
                checked.document.place("metrics", name),
                f"this metric has a weight, and its values run from {low:.12g} to {high:.12g}, outside the "
                f"default scale of 0 to 1. {_ADD_SCALE}",
            )


def check_candidates_have_trials(checked: CheckedPlan, with_trials: list[str], problems: Problems) -> None:
    known = set(with_trials)
    absent = [name for name in checked.plan.candidates if name not in known]
    faults = (
        (
            checked.document.place("candidates", name),
            f"{quoted(name)} has no trials. {suggestion(name, with_trials, 'candidates with trials')}",
        )
        for name in absent
    )
    problems.add_many(len(absent), faults)
