"""Checking a plan. Faulty parts are set aside, and the rest is still checked."""

from dataclasses import dataclass
from typing import Any

from scorecard.base import limits
from scorecard.base.errors import Problems
from scorecard.base.places import KeyPath, ParsedFile
from scorecard.base.wording import no_such, quoted, series, suggestion
from scorecard.metrics.metric import default_scale
from scorecard.plan.label_checks import faults_of_labels
from scorecard.plan.models import answers
from scorecard.plan.models.checks import faults_between
from scorecard.plan.models.fields import as_word, folded
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.release import faults_in
from scorecard.plan.models.validation import validate
from scorecard.plan.pair_checks import faults_of_pairs
from scorecard.plan.rules import BASELINE, COUNT_KEYS, STOPPED, agreement_gate, margin_gate, slice_gate
from scorecard.plan.schedule import faults_of_rounds
from scorecard.plan.summary_checks import faults_of_summaries

ADD_SCALE = "Give it a scale: its worst acceptable value, and its best."
SCALE_TO_TYPE = "Add scale: {worst: <the value that earns nothing>, best: <the value that earns all>}."
_IN_WORDS = {
    "coverage": "a comparison on the common cases",
    "incumbent": "an incumbent, the candidate that is in use today",
    "slices": "slices, the columns that describe a case",
    "monthly_requests": "the number of requests in a month",
    "trusted_keys": "the keys of those who may sign",
}
_SECTIONS_OF_ENTRIES = ("metrics", "scenarios", "candidates")
# What stands in for a faulty required key, so that the rest can still be checked.
_STAND_INS = {"format": 2, "version": "?", "task": "?", "as_of": "9999-12-31", "metrics": {}, "weights": {"?": 1}}


@dataclass(frozen=True)
class CheckedPlan:
    """A plan without its faulty parts. Where there are any, it serves only to find more faults."""

    plan: Plan
    document: ParsedFile
    faulty: frozenset[str]  # top-level keys
    faulty_sources: frozenset[int]  # positions under `trials`; an empty source holds each one's place
    has_unknown_keys: bool

    def is_sound(self, *keys: str) -> bool:
        """Whether those top-level keys surely say what their author meant."""
        mistyped = self.has_unknown_keys and any(key not in self.document.data for key in keys)
        return not mistyped and self.faulty.isdisjoint(keys)


def check_plan(document: ParsedFile, problems: Problems, model: type[Plan] = Plan) -> CheckedPlan:
    plan, faults = validate(model, document, document.data.get("as_of"), problems)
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
    _check_what_keys_need(checked, problems)
    _check_slices(checked, problems)
    _check_roles(checked, problems)
    _check_checklist(checked, problems)
    for path, message in (*faults_of_summaries(plan), *(faults_of_labels(plan) if checked.is_sound("metrics") else ())):
        problems.add(document.place(*path), message)
    for path, message, to_type in faults_of_pairs(plan) if checked.is_sound("metrics", "trials") else ():
        problems.add(document.place(*path), message, to_type)
    for path, message in faults_of_rounds(plan) if checked.is_sound("cases", "candidates") else ():
        problems.add(document.place(*path), message)
    for key, message in answers.faults_in(plan.answers):
        problems.add(document.place("answers", key), message)
    if plan.release and checked.is_sound("metrics", "incumbent"):
        for path, message in faults_in(plan.release, plan.metrics, has_incumbent=bool(plan.incumbent)):
            problems.add(document.place("release", *path), message)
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
    gates += [margin_gate(name) for name, metric in plan.metrics.items() if metric.margin]
    gates += [slice_gate(name) for name, metric in plan.metrics.items() if metric.worst_slice is not None]
    gates += [agreement_gate(name) for name, metric in plan.metrics.items() if metric.min_agreement]
    gates += [STOPPED] if plan.coverage == "rounds" else []
    gates += [] if plan.weights else ["weights"]
    gates += [check.gate for check in plan.checks if check.each_candidate]
    for name in plan.metrics:
        if name in COUNT_KEYS or name in gates:
            taken_by = "a count in the result" if name in COUNT_KEYS else "one of this plan's gates"
            problems.add(place("metrics", name), f"{quoted(name)} is the name of {taken_by}. Rename the metric.")
    if not plan.metrics and checked.is_sound("metrics") and not plan.weights:
        problems.add(place("metrics"), "there is no metric. Add at least one.")
    for name in plan.scenarios:
        if folded(name) == BASELINE:
            problems.add(place("scenarios", name), "baseline is the name of the main weights. Rename the scenario.")


def _check_weight_keys(checked: CheckedPlan, problems: Problems) -> None:
    """On the document as written, so that a wrong sum does not hide a wrong name."""
    data = checked.document.data
    metrics, scenarios = data.get("metrics"), data.get("scenarios")
    if not isinstance(metrics, dict):
        return
    sets: dict[KeyPath, Any] = {(key,): data.get(key) for key in ("weights", "weight_ranges")}
    if isinstance(scenarios, dict):
        sets |= {("scenarios", name): weights for name, weights in scenarios.items()}
    unknown = [
        (path, key) for path, each in sets.items() if isinstance(each, dict) for key in each if key not in metrics
    ]
    faults = ((checked.document.place(*path, key), no_such("metric", key, list(metrics))) for path, key in unknown)
    problems.add_many(len(unknown), faults)


def _check_scales(checked: CheckedPlan, problems: Problems) -> None:
    for name, metric in checked.plan.metrics.items():
        if not checked.plan.is_weighted(name):
            continue
        if metric.better == "unknown":
            message = "this metric has a weight, and nothing says which way is better. Choose higher or lower."
            problems.add(checked.document.place("metrics", name, "better"), message)
        elif not metric.scale and not default_scale(metric.better, metric.max):
            cause = "there is no max" if metric.max is None else f"its max is {metric.max:.12g}"
            problems.add(
                checked.document.place("metrics", name),
                f"this metric has a weight but no scale to score it on, because {cause}. " + ADD_SCALE,
                SCALE_TO_TYPE,
            )


def _check_what_keys_need(checked: CheckedPlan, problems: Problems) -> None:
    plan, place = checked.plan, checked.document.place
    needs: list[tuple[KeyPath, bool, str]] = [
        (("min_coverage",), "min_coverage" in plan.model_fields_set, "coverage"),
        (("switching_margin",), "switching_margin" in plan.model_fields_set, "incumbent"),
        (("requirements", "max_worse_cases"), plan.requirements.max_worse_cases is not None, "incumbent"),
        (("cost_metric",), bool(plan.cost_metric), "monthly_requests"),
        (("envelopes",), bool(plan.envelopes), "trusted_keys"),
    ]
    for name, metric in plan.metrics.items():
        needs.append((("metrics", name, "margin"), metric.margin is not None, "incumbent"))
        needs.append((("metrics", name, "worst_slice"), metric.worst_slice is not None, "slices"))
    lacking = {
        "coverage": plan.coverage != "common-cases" and "common-cases",
        "incumbent": not plan.incumbent and "<the candidate that is in use today>",
        "slices": not plan.slices and "[<columns that describe a case>]",
        "monthly_requests": not plan.monthly_requests and "<how many you expect>",
        "trusted_keys": not plan.trusted_keys and "{<who signs>: <their public key>}",
    }
    for path, is_given, key in needs:
        if is_given and lacking[key] and checked.is_sound(key):
            problems.add(
                place(*path), f"it needs {_IN_WORDS[key]}. Add that, or remove it.", f"Write {key}: {lacking[key]}."
            )


def _check_slices(checked: CheckedPlan, problems: Problems) -> None:
    slices, place = checked.plan.slices, checked.document.place("slices")
    if len(slices) > limits.SLICE_COLUMNS:
        problems.add(place, f"found {len(slices):,} columns, and the limit is {limits.SLICE_COLUMNS}. Name fewer.")
    elif len({as_word(column) for column in slices}) < len(slices):
        problems.add(place, "a column stands twice. List each once.")


def _check_roles(checked: CheckedPlan, problems: Problems) -> None:
    """That it is clear which metric is success and which is the cost, where something depends on it."""
    plan, place = checked.plan, checked.document.place
    if not checked.is_sound("metrics", "success_metric", "cost_metric"):
        return
    for key, name in (("success_metric", plan.success_metric), ("cost_metric", plan.cost_metric)):
        if name and name not in plan.metrics:
            problems.add(place(key), no_such("metric", name, list(plan.metrics)))
    success, cost = plan.success(), plan.cost()
    if success in plan.metrics and plan.metrics[success].per:
        message = f"{quoted(success)} is a ratio, which one trial does not have. Name a metric without per."
        problems.add(place("success_metric"), message)
    if not success and plan.requirements.needs_success:
        key = "must_pass" if plan.requirements.must_pass else "max_worse_cases"
        choices = series([name for name, metric in plan.metrics.items() if not metric.per], last="or")
        fix = f"Add success_metric: <{choices}>, or" if choices else "A ratio cannot, so add"
        usual = "task_success: {column: <pass or fail>, better: higher}"
        message = "it is unclear which metric says that a trial succeeded. Name one, or add one."
        problems.add(place("requirements", key), message, f"{fix} the metric {usual}.")
    if plan.monthly_requests and (not cost or (cost in plan.metrics and not plan.could_be_cost(cost))):
        problems.add(
            place("cost_metric" if cost else "monthly_requests"),
            "a monthly cost needs one metric that is the mean cost of a request. Add one, or say which it is.",
            "Write avg_cost_usd: {column: cost_usd, better: lower, unit: USD}, or name it with cost_metric.",
        )


def _check_checklist(checked: CheckedPlan, problems: Problems) -> None:
    plan, place = checked.plan, checked.document.place
    for path, message in faults_between(plan.checks):
        problems.add(place(*path), message)
    # A mistyped name would leave the anchor's file out of the freeze.
    cited = list(dict.fromkeys(anchor for check in plan.checks for anchor in check.anchors))
    for name in (name for name in plan.anchors if name not in cited and checked.is_sound("checks")):
        hint = suggestion(name, cited, "anchors of the checks")
        problems.add(place("anchors", name), f"no judge check has the anchor {quoted(name)}. {hint}")


def check_candidates_have_trials(checked: CheckedPlan, with_trials: list[str], problems: Problems) -> None:
    plan, known = checked.plan, set(with_trials)
    named: dict[KeyPath, str] = {("candidates", name): name for name in plan.candidates}
    named |= {("incumbent",): plan.incumbent} if plan.incumbent else {}
    named |= {("metrics", name, "against"): each.against for name, each in plan.metrics.items() if each.against}
    absent = {path: name for path, name in named.items() if name not in known}
    faults = (
        (
            checked.document.place(*path),
            f"{quoted(name)} has no trials. {suggestion(name, with_trials, 'candidates with trials')}",
        )
        for path, name in absent.items()
    )
    problems.add_many(len(absent), faults)
