"""Widgets whose answers outlive them, since only one step is drawn at a time."""

import math
import re
from collections.abc import Callable, Collection
from datetime import date
from typing import Any

import streamlit as st

from scorecard.base.wording import quoted, series
from scorecard.dashboard import choices, show
from scorecard.dashboard.build.state import current
from scorecard.document.blocks import Finding
from scorecard.readers.cells import number_spelling


def ask(widget: Callable[..., Any], title: str, name: str, default: Any = None, **options: Any) -> Any:
    build = current()
    key = f"build:{build.serial}:{name}"
    build.about_the_work.update([] if build.step else [name])
    st.session_state[key] = answer(name, default, options.get("options"))
    return widget(title, key=key, on_change=lambda: build.answers.update({name: st.session_state[key]}), **options)


def answer(name: str, default: Any = None, options: Collection[Any] | None = None) -> Any:
    """Without what is no longer among the options."""
    given = current().answers.get(name, default)
    if options is None:
        return given
    if isinstance(given, list):
        return [each for each in given if each in options]
    return given if given in options or given is None else default


def ask_number(
    title: str, name: str, default: str = "", *, placeholder: str = "", most: float = math.inf
) -> float | None:
    # As text, because a browser's number box drops the comma of 0,002 and leaves 2.
    ask(st.text_input, title, name, default, placeholder=placeholder)
    return number(title, name, default, most)


def number(title: str, name: str, default: str = "", most: float = math.inf) -> float | None:
    """None if it is empty. What is no number is noted, and holds the step back."""
    text = number_spelling.tidy(answer(name, default))
    text = text.removesuffix("%").strip() if "(%)" in title else text
    if not text:
        return None
    try:
        if not any(char.isdigit() for char in text):
            raise ValueError("expected a number.")
        given = number_spelling.parse(text, number_spelling.decimal_mark([text], set()), point_is_usual=True)
        if given > most or (given < 0 and most < math.inf):
            raise ValueError(f"expected at least 0 and at most {most:g}.")
    except ValueError as error:
        current().unreadable[name] = f"{title}: found {quoted(text)}, {str(error).partition(', true or false')[0]}"
        return None
    return given


def ask_day(title: str, name: str, default: date | None = None) -> date | None:
    span = {"min_value": choices.FIRST_DAY, "max_value": choices.LAST_DAY}
    day: date | None = ask(st.date_input, title, name, default, value=None, format="YYYY-MM-DD", **span)
    return day


def ask_count(title: str, name: str, *, placeholder: str) -> int | None:
    """A whole number above 0. As text, because a browser's number box reads 100.000 as 100."""
    text = number_spelling.tidy(ask(st.text_input, title, name, "", placeholder=placeholder))
    if re.fullmatch(r"[1-9][0-9]{0,13}|[1-9][0-9]{0,2}([,.' ][0-9]{3}){1,4}", text):
        return int(re.sub("[^0-9]", "", text))
    if text:
        current().unreadable[name] = f"{title}: found {quoted(text)}, expected a whole number above 0, such as 100,000."
    return None


def are_all_still_there(
    given: Collection[str], options: Collection[str], what: str, forget: Callable[[], None]
) -> bool:
    """A gate or a fact must never go just because other files or columns changed the names."""
    if not (lost := sorted(set(given).difference(options))):
        return True
    detail = "The files or columns have changed since. Enter it again where it belongs."
    show.finding(
        Finding(f"What you entered for the {what} {series(lost)} no longer applies.", detail), "caution", small=True
    )
    st.button("Understood: forget it", key=f"forget {what}", on_click=forget)
    return False


def is_choice_still_there(name: str, options: Collection[str], what: str) -> bool:
    """For a choice of one or of several."""
    given, kept = answer(name) or [], answer(name, options=options)
    chosen = given if isinstance(given, list) else [given]
    return are_all_still_there(chosen, options, what, lambda: current().answers.update({name: kept}))
