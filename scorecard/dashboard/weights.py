"""Sliders for weights that nobody declared."""

import streamlit as st

from scorecard.dashboard import session, show
from scorecard.metrics.formats import heading
from scorecard.selection.outcome import Outcome
from scorecard.selection.scenarios import Scenario


def sliders(outcome: Outcome, start: Scenario) -> dict[str, float]:
    """One for each metric that can have a weight. Each declared scenario of each study keeps its own set."""
    names = [metric.name for metric in outcome.weighable]
    keys = {name: f"weight:{session.serial()}:{start.name!r}:{name!r}" for name in names}
    declared = {keys[name]: float(start.weights.get(name, 0)) for name in names}
    for key, weight in declared.items():
        st.session_state.setdefault(key, weight)
    weights = {
        name: st.slider(
            show.label(show.short(heading(outcome.rules.metrics[name]))),
            0.0,
            1.0,
            step=0.01,
            key=key,
            persist_state="session",
        )
        for name, key in keys.items()
    }
    st.button("Back to the declared weights", on_click=lambda: st.session_state.update(declared))
    return weights
