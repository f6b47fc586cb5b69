"""Part of step 2: which figures the candidates are judged by."""

import streamlit as st

from scorecard.base import limits
from scorecard.base.wording import series
from scorecard.dashboard import show
from scorecard.dashboard.editor import gates
from scorecard.dashboard.editor.form import Entry, Form
from scorecard.importing.offers import TITLES, USUAL, is_a_win_rate

_AGGREGATES = {"mean": "The average", "p50": "The median", "p95": "The 95th percentile", "max": "The highest"}
COST = "avg_cost_usd"
_MOST_UNFOLDED = 3


def unmeasured(form: Form) -> list[str]:
    """The metrics that step 1 has a gate on, and that the files do not give."""
    return [name for name, metric in form.plan.get("metrics", {}).items() if "better" not in metric]


def choose(form: Form) -> None:
    material, own = form.material, form.plan.get("metrics", {})
    chosen = [name for name in own if name not in unmeasured(form)]
    read = {metric.get("column", name) for name, metric in own.items() if name in chosen}
    offers = [name for name, each in material.offers.items() if each.metric.get("column", name) not in read]

    def entries(new: list[str]) -> list[Entry]:
        added = [name for name in new if name not in chosen]
        known = {name: each.metric for name, each in material.offers.items()} | material.base.get("metrics", {})
        return [
            *((("metrics", name), None) for name in chosen if name not in new),
            *((("metrics", name), known[name] | own.get(name, {})) for name in added),
        ]

    titles = TITLES | {name: each.title for name, each in material.metrics.items()}
    form.several(
        "Metrics to judge by",
        ("metrics",),
        [*material.base.get("metrics", {}), *offers],
        chosen,
        entries,
        format_func=lambda name: titles.get(name, name),
        max_selections=limits.METRICS,
    )
    settled = material.base.get("metrics", {}) if material.saved else {}
    win_rates = [name for name in chosen if is_a_win_rate(own[name])]
    for name in win_rates:
        _against(form, name)
    new = [name for name in chosen if name not in (*settled, *USUAL, *win_rates)]
    with st.expander("How each of them is judged") if len(new) > _MOST_UNFOLDED else st.container():
        for name in new:
            _define(form, name)
    # A cost may yet come from prices.
    if absent := [TITLES.get(name, name) for name in unmeasured(form) if name != COST]:
        fix = "Choose its column if there is one, or go back and remove the gate."
        if form.is_of_summaries:
            fix = "Go back and remove the gate. You can then set a limit on any of the summary's own columns, above."
        form.hold(f"Step 1 has a gate that these files do not measure: {series(absent)}. {fix}")


def _against(form: Form, name: str) -> None:
    title = f"{TITLES.get(name, name)}: the chance of beating"
    usual = "the model in use today, or else the others on average"
    whom, limit = st.columns([2, 1])
    with whom:
        form.one(title, ("metrics", name, "against"), form.material.candidates, placeholder=usual)
    if not form.material.saved:  # step 1 could not know of it
        with limit:
            gates.limits(form, name)


def direction(form: Form, name: str) -> None:
    form.one("Better is", ("metrics", name, "better"), ["higher", "lower"])


def _define(form: Form, name: str) -> None:
    show.text(name)
    way, figure, limit = st.columns(3)
    with way:
        direction(form, name)
    offered = {"mean": "As the summary reports it"} if form.is_of_summaries else _AGGREGATES
    with figure:
        form.one(
            "The figure is",
            ("metrics", name, "aggregate"),
            list(offered),
            "mean",
            format_func=(_AGGREGATES | offered).get,
        )
    with limit:
        gates.limits(form, name)
