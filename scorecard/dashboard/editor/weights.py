"""Step 4: the weights, and the scales that they score on."""

from collections.abc import Iterator

import streamlit as st

from scorecard.base.errors import ScorecardError
from scorecard.base.wording import series
from scorecard.dashboard import address, choices, show
from scorecard.dashboard.editor.form import Form
from scorecard.dashboard.editor.metrics import COST, direction, unmeasured
from scorecard.dashboard.kept import visit
from scorecard.dashboard.typed_numbers import as_typed
from scorecard.metrics.metric import Scale
from scorecard.plan.models.source import UNKNOWN
from scorecard.plan.rules import BASELINE
from scorecard.selection.scenarios import summing_to_one
from scorecard.workspace.drafts.draft import Path
from scorecard.workspace.drafts.drafted_plan import is_weighted
from scorecard.workspace.revising.revision import unused_name

_SET = "edited_weights"


def step(form: Form) -> None:
    st.caption("Give points to what matters; only their proportion counts. A scenario is another set of points.")
    path, names = _chosen_set(form), _measured(form)
    for name in names:
        points, scale = st.columns([1, 3], gap="medium")
        with points:
            title = f"Points for {show.short(form.material.metrics[name].title)}"
            form.number(title, (*path, name), factor=100, within=(0, 1e6), decimals=5, placeholder="0")
        with scale:
            _scale_and_gaps(form, name)
    if shares := summing_to_one({name: form.value((*path, name), 0) for name in names}):
        parts = [f"{round(100 * share, 1):g}% {form.material.metrics[name].title}" for name, share in shares.items()]
        show.text(f"That is {series(parts, most=12)}.")
    for why in unfinished(form):
        form.hold(why)


def _measured(form: Form) -> list[str]:
    return [name for name in form.plan.get("metrics", {}) if name not in unmeasured(form)]


def _chosen_set(form: Form) -> Path:
    names = [BASELINE, *form.plan.get("scenarios", {})]

    def add() -> None:
        try:
            name = unused_name("New scenario", st.session_state["new-scenario"], names, "a set of weights")
        except ScorecardError as error:
            visit.tell(error)
            return
        form.enter((("scenarios", name), form.plan.get("weights") or dict.fromkeys(_measured(form)[:1], 0)))
        address.choose(_SET, name)

    which, new, gone = st.columns(3, vertical_alignment="bottom")
    with which:
        chosen = choices.one("Set of weights", names, _SET, BASELINE)
    with new:
        st.session_state["new-scenario"] = ""
        st.text_input("Add a scenario", key="new-scenario", on_change=add, max_chars=60, placeholder="its name")
    if chosen == BASELINE:
        return ("weights",)
    gone.button("Remove this scenario", on_click=form.enter, args=((("scenarios", chosen), None),))
    return "scenarios", chosen


def _scale_and_gaps(form: Form, name: str) -> None:
    path, known = ("metrics", name), form.material.metrics[name]
    metric, is_scored = form.value(path), is_weighted(form.plan, name)
    if is_scored and metric["better"] == UNKNOWN:
        direction(form, name)
    elif is_scored:
        _scale(form, name)
    if not known.gaps:
        return
    unknown = f"Unknown in some or all trials of {series(known.gaps, most=4)}"
    cure = " Prices in step 3 would give a cost." if name == COST else ""
    if isinstance(metric.get("missing"), int | float):
        show.note(f"{unknown}. The plan counts those as {as_typed(metric['missing'], known.factor)}.")
    elif is_scored or "min" in metric or "max" in metric or not known.is_offered:
        show.note(f"{unknown}. That can make them ineligible.{cure}")
        form.flag("Use the trials that have a value", (*path, "missing"), on="skip")
    else:
        show.note(f"{unknown}, so it will not count for the frontier.{cure}")


def _scale(form: Form, name: str) -> None:
    path, known = ("metrics", name, "scale"), form.material.metrics[name]
    scale, terms = known.scale_for(form.value(path[:-1])), form.terms_of(known)
    ends = scale._asdict() if scale else {}
    *places, words = st.columns([1, 1, 2], vertical_alignment="bottom")
    for place, (end, title) in zip(places, (("best", "Best"), ("worst", "Worst acceptable")), strict=True):
        with place:
            # Entering one end writes down the other as it was proposed.
            others = [((*path, other), value) for other, value in ends.items() if other != end]
            form.number(title, (*path, end), default=ends.get(end), also=others, **terms)
    if scale:
        with words:
            show.note(_in_words(known.title, scale, terms["factor"], terms["unit"]))


def _in_words(title: str, scale: Scale, factor: float, unit: str | None) -> str:
    def amount(value: float) -> str:
        text = as_typed(value, factor)
        return f"${text}" if unit == "USD" else f"{text}%" if unit == "%" else f"{text} {unit or ''}".strip()

    return f"{title} earns all its points at {amount(scale.best)}, and none at {amount(scale.worst)}."


def unfinished(form: Form) -> Iterator[str]:
    if not (names := _measured(form)):
        yield "There is nothing to judge by. Choose a success column or more metrics, in step 2."
    elif not any(form.value(("weights", name)) for name in names):
        yield "Give points to at least one metric."
    for scenario, points in form.plan.get("scenarios", {}).items():
        if not any(map(points.get, names)):
            yield f"Give points in the scenario {scenario}, or remove it."
    for name in (name for name in names if is_weighted(form.plan, name)):
        known, metric = form.material.metrics[name], form.value(("metrics", name))
        if metric["better"] == UNKNOWN:
            yield f"Say whether a higher or a lower {known.title} is better."
        elif not known.scale_for(metric):
            yield f"Say which {known.title} is the best, and which is the worst acceptable."
    if COST in unmeasured(form):
        fix = "Give prices in step 3, choose its column or metric in step 2, or remove the gate."
        yield f"Step 1 has a gate on the cost, and no metric measures it. {fix}"
