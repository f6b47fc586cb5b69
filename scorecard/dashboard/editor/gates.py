"""Step 1: what the work needs. A new study is asked this before any result is seen."""

import streamlit as st

from scorecard.base import units
from scorecard.dashboard import show
from scorecard.dashboard.editor.form import Form
from scorecard.dashboard.editor.material import UNTITLED
from scorecard.importing.offers import USUAL
from scorecard.plan.models.source import UNKNOWN

_NO_GATE = "no gate"
_SIDES = {"min": "at least", "max": "at most"}


def step(form: Form) -> None:
    st.caption("Say what the work needs, not what the results happen to reach. Leave empty what you do not need.")
    what, when = st.columns([3, 1])
    with what:
        form.text("What is the model for?", ("task",), if_empty=UNTITLED, placeholder="such as sorting support tickets")
    with when:
        form.day("Judge evidence as of", ("as_of",))
    measured, stated = st.columns(2, border=True)
    with measured:
        st.header("Gates on the trials")
        for name in dict.fromkeys([*(() if form.material.saved else USUAL), *form.plan.get("metrics", {})]):
            limits(form, name)
        form.count(
            "Trials of each case, at least", ("requirements", "min_trials_per_case"), least=1, placeholder=_NO_GATE
        )
    with stated:
        st.header("Gates on facts")
        form.flag("Verified, unexpired evidence is required", ("requirements", "evidence"))
        form.flag("Our data must not be used for training", ("requirements", "no_training"))
        form.words("Required capabilities", ("requirements", "capabilities"), "such as structured-output, tool-calling")
        form.words("Allowed deployments", ("requirements", "deployments"), "such as managed-api, self-hosted")
        form.count(
            "Data retention, at most (days)", ("requirements", "max_retention_days"), least=0, placeholder=_NO_GATE
        )


def limits(form: Form, name: str) -> None:
    """On the metric's bad side, and on the other only where the plan has one there."""
    path, known = ("metrics", name), form.material.metrics[name]
    metric, terms = USUAL.get(name, {}) | form.value(path, {}), form.terms_of(known)
    if metric.get("better") == UNKNOWN:
        return
    bad_side = "min" if metric.get("better") == "higher" else "max"
    titles = {side: f"{known.title}, {words}" for side, words in _SIDES.items() if side == bad_side or side in metric}
    if form.plan.get("slices") or "worst_slice" in metric:
        titles["worst_slice"] = f"In every slice, {_SIDES[bad_side]}"
    # One block with its hint, or the next box would be drawn anew, and lose what is being typed.
    block = st.container()
    for place, (key, title) in zip(
        block.columns(len(titles), vertical_alignment="bottom"), titles.items(), strict=True
    ):
        with place:
            form.number(show.short(title), (*path, key), placeholder=_NO_GATE, **terms)
    if known.unit == units.PERCENT and 0 < (least := metric.get("min", 0) * known.factor) <= 1:
        with block:
            show.note(f"That is {least:g}%. For {100 * least:g}%, write {100 * least:g}.")
