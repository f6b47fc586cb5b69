"""Widgets whose value stands in the address. One that does not fit the study gives way to its default."""

import math
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

import streamlit as st

from scorecard.base import limits
from scorecard.dashboard import address, session, show
from scorecard.metrics.formats import heading
from scorecard.selection.charts import style
from scorecard.selection.charts.labels import text_width
from scorecard.selection.outcome import Outcome

FIRST_DAY, LAST_DAY = date(1990, 1, 1), date(2199, 12, 31)  # Streamlit would offer only ten years each way
MOST_TO_OFFER = 2000
_MOST_BUTTONS = 6
_LONGEST_BUTTON = 40


def _bound(key: str, value: Any) -> dict[str, Any]:
    """The arguments of a widget that shows this value, and puts a change into the address."""
    st.session_state[own := f"choice:{key}"] = value
    return {"key": own, "on_change": lambda: address.choose(key, st.session_state[own])}


def _offered(key: str, options: Sequence[str], default: str | None) -> dict[str, Any]:
    return _bound(key, chosen if (chosen := address.choice(key)) in list(options) else default)


def one(label: str, options: Sequence[str], key: str, default: str, name: Callable[[str], str] = str) -> str:
    short = show.shortener()
    chosen = st.selectbox(label, options, format_func=lambda each: short(name(each)), **_offered(key, options, default))
    return chosen or default


def one_or_none(label: str, options: Sequence[str], key: str, placeholder: str) -> str | None:
    bound = _offered(key, options, None)
    chosen: str | None = st.selectbox(
        label, options, index=None, format_func=show.shortener(), placeholder=placeholder, **bound
    )
    return chosen


def some(label: str, options: Sequence[str], key: str, placeholder: str) -> list[str]:
    chosen = given if isinstance(given := address.choice(key), list) else []
    bound = _bound(key, [each for each in chosen if each in list(options)])
    return st.multiselect(label, options, format_func=show.shortener(), placeholder=placeholder, **bound)


def buttons(label: str, options: Sequence[str], key: str, default: str, name: Callable[[str], str] = str) -> str:
    bound = _offered(key, options, default)
    chosen = st.segmented_control(
        label, options, required=True, format_func=lambda each: show.label(name(each)), **bound
    )
    return chosen or default


def toggle(label: str, key: str, *, default: bool = False) -> bool:
    return st.toggle(label, **_bound(key, chosen if isinstance(chosen := address.choice(key), bool) else default))


def text(label: str, key: str) -> str:
    typed: str = st.text_input(label, max_chars=limits.NAME_LENGTH, **_bound(key, str(address.choice(key) or "")))
    return typed.strip()


def tabs(titles: list[str], key: str) -> Sequence[Any]:
    return st.tabs(titles, **_offered(key, titles, titles[0]))


def metric(label: str, outcome: Outcome, key: str, default: str) -> str:
    metrics = outcome.rules.metrics
    return one(label, list(metrics), key, default, name=lambda name: heading(metrics[name]))


def scenario(outcome: Outcome, room: float = math.inf) -> str:
    """`room` is the width that the names may take together, in multiples of the font's size."""
    names = list(outcome.scenarios)
    if len(names) > _MOST_BUTTONS or max(map(len, names)) > _LONGEST_BUTTON or sum(map(text_width, names)) > room:
        return one("Declared scenario", names, "scenario", names[0])
    return buttons("Declared scenario", names, "scenario", names[0])


def log_scale(outcome: Outcome, metric: str, axis: str) -> bool:
    """On at first where the figures span decades."""
    return toggle("Log scale", f"log {axis} {metric}", default=style.spans_decades(outcome.figures[metric]))


def clickable(figure: Any, shows: str, into: str) -> None:
    """A chart whose clicked point sets another widget, by the id that the point carries."""
    # A fresh key after each choice: a chart that remembered its last click would ignore that point next time.
    key = f"chart:{session.serial()}:{address.choice(into)!r}"

    def choose() -> None:
        for point in st.session_state[key]["selection"]["points"]:
            if ids := point.get("customdata"):
                address.choose(into, next(iter(ids.values() if isinstance(ids, dict) else ids)))

    show.chart(figure, key, shows, on_select=choose)
