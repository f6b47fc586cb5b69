"""The controls of a what-if. It stands in the address, and so holds on every page."""

import math
from collections.abc import Callable
from typing import Any

import streamlit as st

from scorecard.base import units
from scorecard.base.errors import ScorecardError
from scorecard.dashboard import choices, session, show
from scorecard.dashboard.kept import saving, visit
from scorecard.dashboard.typed_numbers import as_typed, read_number
from scorecard.document.blocks import Finding
from scorecard.metrics.formats import figure_text, heading, limits_text
from scorecard.selection.break_even import cost_of
from scorecard.selection.outcome import Outcome
from scorecard.selection.scenarios import with_share
from scorecard.selection.what_if import read_what_if
from scorecard.workspace.drafts.editable_metric import of_outcome
from scorecard.workspace.revising.adopting import with_what_if
from scorecard.workspace.revising.revision import revised
from scorecard.workspace.state import Cause


def _try(title: str, change: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    """`change` gives the arguments to replace, from those of the present what-if."""
    now = session.outcome().what_if.arguments
    try:
        session.try_out(read_what_if(session.study(), now | change(now)))
    except (ValueError, ScorecardError) as error:
        why = error.problems[0].message if isinstance(error, ScorecardError) else str(error)
        visit.tell(Finding("That was not tried.", f"{title}: {why}"), "stop")


def _field(
    title: str, key: str, text: str, change: Callable[[dict[str, Any], str], dict[str, Any]], empty: str
) -> None:
    st.session_state[key := f"{session.widget_prefix()}:{key}"] = text
    st.text_input(
        show.label(title),
        key=key,
        placeholder=empty,
        on_change=lambda: _try(title, lambda now: change(now, st.session_state[key])),
    )


def limit(outcome: Outcome) -> None:
    declared, cost = session.declared(), cost_of(outcome.rules)
    usual = next(iter(outcome.what_if.limits), cost.name if cost else outcome.rules.success.name)
    name = choices.metric("The limit on", outcome, "tried_metric", usual)
    metric, known = outcome.rules.metrics[name], session.cached(of_outcome, declared)[name]
    if not metric.has_direction:
        show.note("Nothing says which way is better, so it can have no limit. Say so on the Edit page.")
        return
    side = "min" if metric.better == "higher" else "max"

    def change(now: dict[str, Any], typed: str) -> dict[str, Any]:
        most = 100 if known.unit == units.PERCENT and known.top else math.inf
        number = read_number(typed, factor=known.factor, unit=known.unit, most=most)
        return {"limits": {**now.get("limits", {}), name: {side: number}}}

    title = f"At {'least' if side == 'min' else 'most'}" + (f" ({known.unit})" if known.unit else "")
    _field(title, f"tried-limit:{name}", as_typed(getattr(metric.written, side), known.factor), change, "no gate")
    show.note(f"Declared: {limits_text(declared.rules.metrics[name])}. The scores keep their scale.")


def cost(outcome: Outcome) -> None:
    if (metric := cost_of(outcome.rules)) is None:
        show.note("This study has no cost to try. Add one on the Edit page.")
        return
    declared, factors = session.declared(), outcome.what_if.cost_factors
    usual = next(iter(factors), declared.by_rank[:2][-1])
    name = choices.one("The cost of", declared.candidates, "tried_candidate", usual)

    def change(now: dict[str, Any], typed: str) -> dict[str, Any]:
        factor = read_number(typed, factor=100, unit=units.PERCENT, least=0, most=1e8)
        return {"cost_factors": {**now.get("cost_factors", {}), name: 1 if factor is None else factor}}

    _field("As a share of today's (%)", f"tried-cost:{name}", as_typed(factors.get(name, 1), 100), change, "100")
    today, tried = (figure_text(metric, each.figures[metric.name][name]) for each in (declared, outcome))
    show.note(f"{heading(metric)}: {today}" + (f" today, and {tried} in this what-if." if name in factors else "."))


def weights(outcome: Outcome) -> None:
    """Each slider is a true share. Moving one keeps the others in proportion, as a tipping point does."""
    now = outcome.baseline.weights
    shares = {metric.name: float(now.get(metric.name, 0)) for metric in outcome.weighable}
    if len(shares) < 2:
        show.note("Only one metric can have a weight, since that takes a scale and a figure for everyone eligible.")
        return

    def move(name: str, key: str) -> None:
        _try("Weights", lambda _: {"weights": with_share(shares, name, st.session_state[key] / 100)})

    st.caption("The weights, as shares of the score")
    declared = session.declared().rules
    weighted_first = sorted(shares, key=lambda name: not declared.is_weighted(declared.metrics[name]))
    for start in range(0, len(shares), 2):
        for place, name in zip(st.columns(2), weighted_first[start : start + 2], strict=False):
            st.session_state[key := f"tried-weight:{name}"] = round(100 * shares[name], 1)
            title = show.label(show.short(heading(outcome.rules.metrics[name])))
            place.slider(title, 0.0, 100.0, step=0.1, format="%.1f%%", key=key, on_change=move, args=(name, key))


def day(outcome: Outcome) -> None:
    st.session_state[key := "tried-date"] = outcome.as_of
    st.date_input(
        "Judge the evidence as of",
        key=key,
        min_value=min(outcome.as_of, choices.FIRST_DAY),
        max_value=max(outcome.as_of, choices.LAST_DAY),
        format="YYYY-MM-DD",
        on_change=lambda: _try("The date", lambda _: {"as_of": st.session_state[key]}),
    )


def save(outcome: Outcome) -> None:
    what_if = outcome.what_if.renamed(*session.loaded().real_names) if session.is_blind() else outcome.what_if
    saving.button(
        "Save it as a version", lambda base, past: revised(base, with_what_if(base, what_if), past), Cause.WHAT_IF
    )
