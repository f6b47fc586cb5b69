"""The plan that a draft makes of its base: the entries, and all that follows from them."""

import copy
from collections.abc import Iterator, Mapping
from typing import Any

from scorecard.base import units
from scorecard.base.notices import questions
from scorecard.base.notices.notice import answer_key
from scorecard.base.precision import significant
from scorecard.importing.offers import is_off_the_frontier
from scorecard.plan.models.validation import Written
from scorecard.selection.scenarios import summing_to_one
from scorecard.workspace.drafts.draft import Aside, Path, entered, entries_of, set_at, value_at, with_entries
from scorecard.workspace.drafts.editable_metric import EditableMetric
from scorecard.workspace.state import Draft

_AMOUNTS: tuple[Path, ...] = (
    *((key,) for key in ("min", "max", "worst_slice", "cap", "missing")),
    *(("scale", "worst"), ("scale", "best"), ("margin", "absolute")),
)
_ONLY_IF = {"verified": ("uri", "expires_on"), "blocked": ("missing_items",)}


def drafted_plan(base: Written, draft: Draft, metrics: Mapping[str, EditableMetric]) -> Written:
    """It may still have faults. Without entries it is the base."""
    plan = with_entries(base, draft)
    _share_out_weights(plan, base)
    _drop_what_has_no_use(plan, base)
    if plan.get("coverage") == "rounds":  # one whose last fact is cleared is still to be run
        plan["candidates"] = {name: {} for name in base.get("candidates", {})} | plan.get("candidates", {})
    for name, metric in plan.get("metrics", {}).items():
        if name in metrics and "better" in metric:
            _complete(plan, base, name, metrics)
    plan |= {"trials": sources_of(plan, draft)} if "trials" in plan else {}
    _rename(plan, {path[1]: name for path, name in entries_of(draft, (Aside.NAME,)) if name})
    if currency := entered(draft, (Aside.CURRENCY,)):
        _convert(plan, currency, metrics)
    return plan


def restated(base: Written, draft: Draft, metrics: Mapping[str, EditableMetric]) -> Written | None:
    """The base in the currency that the draft chooses, if it chooses one."""
    if not (currency := entered(draft, (Aside.CURRENCY,))):
        return None
    plan = copy.deepcopy(base)
    plan["exchange_rates"] = with_entries(base, draft).get("exchange_rates", {}) | base.get("exchange_rates", {})
    _convert(plan, currency, metrics)
    return plan


def weight_paths(plan: Written) -> list[Path]:
    return [("weights",), *(("scenarios", name) for name in plan.get("scenarios", {}))]


def is_weighted(plan: Written, metric: str) -> bool:
    return any(value_at(plan, (*path, metric)) for path in weight_paths(plan))


def _share_out_weights(plan: Written, base: Written) -> None:
    """Points become shares. A set that nobody touched stays as it was written."""
    for path in weight_paths(plan):
        points = {name: each for name, each in (value_at(plan, path) or {}).items() if name in plan.get("metrics", {})}
        if points != value_at(base, path):
            set_at(plan, path, summing_to_one(points) or None)


def _drop_what_has_no_use(plan: Written, base: Written) -> None:
    metrics = plan.get("metrics", {})
    unused: list[Path] = [("weight_ranges", name) for name in plan.get("weight_ranges", {}) if name not in metrics]
    unused += [(key,) for key in ("success_metric", "cost_metric") if plan.get(key) not in metrics]
    unused += [] if plan.get("monthly_requests") else [("cost_metric",)]
    unused += [] if plan.get("coverage") == "common-cases" else [("min_coverage",)]
    unchecked = [name for name, metric in metrics.items() if not metric.get("checked_by")]
    unused += [("metrics", name, "min_agreement") for name in unchecked]
    labels = {metric.get("checked_by") for metric in metrics.values()}
    # A column of labels would be shown as a metric that nobody has a figure for.
    shown = (name for name in unchecked if not (is_weighted(plan, name) or name in base.get("weight_ranges", {})))
    sparse = (name for name in shown if metrics[name].get("column", name) in labels)
    unused += [("metrics", name) for name in sparse if metrics[name].keys() <= {"column", "better", "pareto", "scale"}]
    unused += [("labels",)] if len(unchecked) == len(metrics) else []
    if not plan.get("incumbent"):
        unused += [("switching_margin",), ("requirements", "max_worse_cases")]
        unused += [("metrics", name, "margin") for name in metrics]
    for name in plan.get("candidates", {}):
        path: Path = ("candidates", name, "evidence")
        if (evidence := value_at(plan, path) or {}) != (value_at(base, path) or {}):
            others = (key for status, keys in _ONLY_IF.items() if status != evidence.get("status") for key in keys)
            unused += [(*path, key) for key in others] if "status" in evidence else [path]
    for path in (path for path in unused if value_at(plan, path) is not None):
        set_at(plan, path, None)


def _complete(plan: Written, base: Written, name: str, metrics: Mapping[str, EditableMetric]) -> None:
    known, metric, before = metrics[name], plan["metrics"][name], value_at(base, ("metrics", name)) or {}
    is_gated = "min" in metric or "max" in metric
    if not is_weighted(plan, name):
        kinds = {each: metrics[each].kind for each in plan["metrics"] if each in metrics}
        is_off = is_off_the_frontier(name, kinds, has_gaps=bool(known.gaps), is_ranked=bool(plan.get("weights")))
        if known.is_offered and is_off and (name == "error_rate" or not is_gated):
            metric.setdefault("pareto", False)
        return
    # Written down, so that moving a limit does not also move the scores.
    is_untouched = not known.is_offered and is_weighted(base, name) and metric.get("max") == before.get("max")
    if not is_untouched and (scale := known.scale_for(metric)) and scale != (0, 1):
        metric.setdefault("scale", scale._asdict())


def excluded_in(plan: Written) -> dict[str, str]:
    return {case: reason for source in plan.get("trials", []) for case, reason in source.get("exclude", {}).items()}


def sources_of(plan: Written, draft: Draft) -> list[Written]:
    """With the cases that the draft leaves out. Those that the plan left out already keep their reasons."""
    sources = [dict(each) for each in plan["trials"]]
    if (cases := entered(draft, (Aside.EXCLUDED,))) is not None:
        reason, earlier = entered(draft, (Aside.REASON,)) or "?", excluded_in(plan)
        added = {case: reason for case in cases if case not in earlier}
        for source in sources:
            left = {case: why for case, why in source.get("exclude", {}).items() if case in cases}
            set_at(source, ("exclude",), left | added or None)
    return sources


def _rename(plan: Written, names: Mapping[str, str]) -> None:
    if not names:
        return
    for source in plan.get("trials", []):
        earlier = source.get("rename", {})
        own = {old: new for old, new in names.items() if old not in earlier}
        source["rename"] = own | {old: names.get(shown, shown) for old, shown in earlier.items()}
    if "candidates" in plan:
        plan["candidates"] = {names.get(name, name): facts for name, facts in plan["candidates"].items()}
    if "incumbent" in plan:
        plan["incumbent"] = names.get(plan["incumbent"], plan["incumbent"])
    for metric in (each for each in plan.get("metrics", {}).values() if "against" in each):
        metric["against"] = names.get(metric["against"], metric["against"])
    keys = {answer_key(questions.ZERO_COST, old): answer_key(questions.ZERO_COST, new) for old, new in names.items()}
    if "answers" in plan:
        plan["answers"] = {keys.get(key, key): answer for key, answer in plan["answers"].items()}


def exchange(unit: str | None, currency: str | None, plan: Written) -> float | None:
    """What an amount in that unit is multiplied by, to be in that currency."""
    factor = unit and currency and units.factor(unit, currency, plan.get("exchange_rates"))
    return float(factor) if factor else None


def _convert(plan: Written, currency: str, metrics: Mapping[str, EditableMetric]) -> None:
    """The limits and scales of each cost are converted with it, so that no gate and no score moves."""
    for name, metric in plan["metrics"].items():
        known = metrics.get(name)
        if known and known.is_money and known.unit != currency and (factor := exchange(known.unit, currency, plan)):
            for path in _AMOUNTS:
                if isinstance(amount := value_at(metric, path), int | float):
                    set_at(metric, path, significant(amount * factor))
            metric["unit"] = currency
            for key, answer in _units_to_state(name, metric, known):
                set_at(plan, ("answers", key), answer)


def _units_to_state(name: str, metric: Written, known: EditableMetric) -> Iterator[tuple[str, Any]]:
    """Or the plan would ask whether the metric's name is right, or take the column to be in the new currency."""
    column = metric.get("column", name)
    if column != name and units.of_title(name):
        yield answer_key(questions.METRIC_UNIT, name), metric["unit"]
    if not units.of_title(column):
        yield answer_key(questions.COLUMN_UNIT, column), known.column_unit or known.unit
