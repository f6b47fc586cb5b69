"""Widgets whose value survives a change of page, and resets when it does not fit a new study."""

import math
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

import streamlit as st

from scorecard.dashboard import session, show
from scorecard.metrics.formats import heading
from scorecard.selection.charts import style
from scorecard.selection.charts.labels import text_width
from scorecard.selection.outcome import Outcome

FIRST_DAY, LAST_DAY = date(1990, 1, 1), date(2199, 12, 31)  # Streamlit would offer only ten years each way
MOST_TO_OFFER = 2000
_MOST_BUTTONS = 6
_LONGEST_BUTTON = 40


def _keep_if_offered(key: str, options: Sequence[str], default: str | None) -> None:
    """Only a choice that the user made is kept. A default gives way to the next study's default."""
    previous_default = st.session_state.get(f"{key}:default")
    current = st.session_state.get(key)
    # Set on every run: a widget of the same key on another page would otherwise show no choice.
    st.session_state[key] = default if current not in options or (current == previous_default != default) else current
    st.session_state[f"{key}:default"] = default


def one(label: str, options: Sequence[str], key: str, default: str, name: Callable[[str], str] = str) -> str:
    _keep_if_offered(key, options, default)
    short = show.shortener()
    return st.selectbox(label, options, key=key, format_func=lambda each: short(name(each)), persist_state="session")


def one_or_none(label: str, options: Sequence[str], key: str, placeholder: str) -> str | None:
    _keep_if_offered(key, options, None)
    return st.selectbox(
        label,
        options,
        index=None,
        key=key,
        format_func=show.shortener(),
        placeholder=placeholder,
        persist_state="session",
    )


def some(label: str, options: Sequence[str], key: str, placeholder: str) -> list[str]:
    st.session_state[key] = [choice for choice in st.session_state.get(key, []) if choice in options]
    return st.multiselect(
        label, options, key=key, format_func=show.shortener(), placeholder=placeholder, persist_state="session"
    )


def metric(label: str, outcome: Outcome, key: str, default: str) -> str:
    metrics = outcome.rules.metrics
    return one(label, list(metrics), key, default, name=lambda name: heading(metrics[name]))


def scenario(outcome: Outcome, room: float = math.inf) -> str:
    """`room` is the width that the names may take together, in multiples of the font's size."""
    names = list(outcome.scenarios)
    if len(names) > _MOST_BUTTONS or max(map(len, names)) > _LONGEST_BUTTON or sum(map(text_width, names)) > room:
        return one("Declared scenario", names, "scenario", names[0])
    return buttons("Declared scenario", names, "scenario", names[0])


def buttons(label: str, options: Sequence[str], key: str, default: str, name: Callable[[str], str] = str) -> str:
    _keep_if_offered(key, options, default)
    chosen = st.segmented_control(
        label, options, key=key, required=True, format_func=lambda each: show.label(name(each)), persist_state="session"
    )
    return chosen or default


def log_scale(outcome: Outcome, metric: str, axis: str) -> bool:
    """On at first where the figures span decades."""
    key = f"log:{session.serial()}:{axis}:{metric!r}"
    return st.toggle("Log scale", value=style.spans_decades(outcome.figures[metric]), key=key, persist_state="session")


def clickable(figure: Any, shows: str, into: str) -> None:
    """A chart whose clicked point sets another widget, by the id that the point carries."""
    # A fresh key after each choice: a chart that remembered its last click would ignore that point next time.
    key = f"chart:{session.serial()}:{st.session_state.get(into)!r}"

    def choose() -> None:
        for point in st.session_state[key]["selection"]["points"]:
            if ids := point.get("customdata"):
                st.session_state[into] = next(iter(ids.values() if isinstance(ids, dict) else ids))

    show.chart(figure, key, shows, on_select=choose)
