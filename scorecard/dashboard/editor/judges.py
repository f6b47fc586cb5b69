"""Part of step 2: which scores a model gave, and whose labels check them."""

import streamlit as st

from scorecard.base.columns import ERRORED
from scorecard.dashboard import show
from scorecard.dashboard.editor.form import Form
from scorecard.plan.label_checks import column_for_new_labels
from scorecard.plan.models.validation import Written


def choose(form: Form) -> None:
    metrics = form.plan.get("metrics", {})
    scores = [name for name, metric in metrics.items() if _could_be_judged(form, name, metric)]
    if not scores or form.is_of_summaries:
        return
    with st.expander("Did a model give these scores?"):
        show.note(
            "Then people's labels can correct them. Choose a column only if its cases were drawn at random. The "
            "figure is unverified until 30 cases have labels."
        )
        for name in scores:
            _of_one(form, name, metrics[name])


def _could_be_judged(form: Form, name: str, metric: Written) -> bool:
    is_a_mean = metric.get("aggregate", "mean") == "mean" and "per" not in metric and metric.get("column") != ERRORED
    known = form.material.metrics.get(name)
    is_a_score = metric.get("better") in ("higher", "lower") and known and known.unit in (None, "%")
    return "checked_by" in metric or bool(is_a_mean and is_a_score)


def _of_one(form: Form, name: str, metric: Written) -> None:
    new = column_for_new_labels(own := metric.get("column", name))
    columns = (offer.metric.get("column", title) for title, offer in form.material.offers.items() if not offer.kind)
    labels, agreement = st.columns([2, 1])
    with labels:
        chosen = form.one(
            f"{name} is checked by",
            ("metrics", name, "checked_by"),
            [new, *(column for column in columns if column not in (own, ERRORED))],
            placeholder="nobody",
            format_func=lambda column: "people, on the Label page" if column == new else f"the labels in {column}",
        )
    with agreement:
        if chosen:
            path = ("metrics", name, "min_agreement")
            form.number(f"Least agreement on {name}", path, unit="%", within=(1, 100), factor=100)
