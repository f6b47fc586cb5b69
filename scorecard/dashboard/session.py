"""What one browser session has loaded and computed.

All of it lives in `st.session_state`. Streamlit's caches are shared between sessions, and they hash only a
sample of a large table, so they could answer with another study's result.
"""

import os
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import streamlit as st

from scorecard.base import bundled
from scorecard.base.errors import ScorecardError
from scorecard.governance.ledger.governed_study import GovernedStudy, govern
from scorecard.governance.ledger.store import Ledger
from scorecard.plan.checklist import Checklist
from scorecard.selection.outcome import Outcome, select
from scorecard.sharing.blind import blinded
from scorecard.study.load import load_path
from scorecard.study.study import Study

Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")
Views = dict[Hashable, list[tuple[object, Any]]]  # under each name, the latest choices with their results
BLIND = "blind"
TITLE = "title"  # of a blind review
_KEY = "loaded"
_WORKING = "Working this out"
_MOST_CALLS = 8  # of one function, whose results are kept


@dataclass
class LoadedStudy:
    """The study that a session shows, with the views that were worked out from it."""

    outcome: Outcome
    serial: int  # counts this session's studies, for widgets that must start afresh with each
    views: Views = field(default_factory=dict)
    of_trials: Views = field(default_factory=dict)  # which no date and no checklist changes
    blind: "LoadedStudy | None" = None  # the same under aliases, once the names have been hidden
    names: dict[str, str] = field(default_factory=dict)  # behind those aliases
    title: str = ""  # which the presenter gave them
    governed: GovernedStudy | None = None  # once a ledger has been read for it

    def on(self, day: date | None) -> "LoadedStudy":
        return replace(self, outcome=self.outcome.on(day), views={}, blind=self.blind and self.blind.on(day))


def is_blind() -> bool:
    return bool(st.session_state.get(BLIND))


def _loaded() -> LoadedStudy:
    """What the pages show. While the names are hidden, that is a copy which does not have them."""
    loaded = _named()
    if not is_blind():
        return loaded
    title = st.session_state.get(TITLE) or ""
    if loaded.blind is None or title != loaded.title:
        with st.spinner("Hiding the names", show_time=True):
            copy, names = blinded(loaded.outcome.study, title)
            loaded.blind = LoadedStudy(select(copy, loaded.outcome.as_of), loaded.serial)
            loaded.names, loaded.title = names, title
    return loaded.blind


def _named() -> LoadedStudy:
    if _KEY not in st.session_state:
        try:
            with st.spinner("Opening the study", show_time=True):
                use(load_path(Path(os.environ.get(bundled.STUDY_VARIABLE) or bundled.FIRST_EXAMPLE)))
        except ScorecardError as error:  # the file has changed since the server started
            st.session_state["opening_error"] = error
            use(load_path(bundled.FIRST_EXAMPLE))
    return cast(LoadedStudy, st.session_state[_KEY])


def outcome() -> Outcome:
    return _loaded().outcome


def study() -> Study:
    return _loaded().outcome.study


def named() -> Study:
    """With its names, even while they are hidden. For changing the study, never for showing it."""
    return _named().outcome.study


def governed(ledger: Ledger) -> GovernedStudy:
    """With its names, like `named`."""
    loaded = _named()
    if loaded.governed is None or loaded.governed.ledger != ledger:
        loaded.governed = govern(loaded.outcome.study, ledger, loaded.outcome.measurements)
    return loaded.governed


def set_checklist(checklist: Checklist | None) -> None:
    loaded = _named()
    if checklist != loaded.outcome.study.on_record:
        outcome = loaded.outcome.with_checklist(checklist)
        st.session_state[_KEY] = replace(loaded, outcome=outcome, views={}, blind=None)


def revealed_names() -> dict[str, str]:
    """Who was behind each alias. Empty until the names have been hidden and revealed again."""
    return {} if is_blind() else _named().names


def serial() -> int:
    return _named().serial


def opening_error() -> ScorecardError | None:
    """Why the study named on the command line is not the one shown, until another is loaded."""
    return st.session_state.get("opening_error") if serial() == 1 else None


def use(new: Study) -> None:
    earlier = st.session_state.get(_KEY)
    st.session_state[_KEY] = LoadedStudy(select(new), serial=earlier.serial + 1 if earlier else 1)


def set_as_of(day: date | None) -> None:
    """Judge the evidence on another day, or with None on the declared one."""
    st.session_state[_KEY] = _named().on(day)


def view(name: str, choices: object, compute: Callable[[], Value], doing: str = _WORKING) -> Value:
    """A costly view of the outcome, kept until the choices behind it or the outcome change."""
    return _recalled(_loaded().views, name, choices, compute, doing)


def of_trials(name: str, choices: object, compute: Callable[[], Value], doing: str = _WORKING) -> Value:
    """A view of the trials and the rules alone. It outlasts a what-if, and a change in the ledger."""
    return _recalled(_loaded().of_trials, name, choices, compute, doing)


def cached(compute: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
    """The call's result, which nobody may alter. For a function of a module: a page's own are new on each run."""
    return _recalled(_loaded().views, compute, (args, kwargs), lambda: compute(*args, **kwargs), _WORKING, _MOST_CALLS)


def _recalled(
    views: Views, name: Hashable, choices: object, compute: Callable[[], Value], doing: str, most: int = 1
) -> Value:
    for earlier, value in views.get(name, ()):
        if earlier == choices:
            return cast(Value, value)
    # Stored before the spinner ends, which is where another click would interrupt the run.
    with st.spinner(doing, show_time=True) if doing else nullcontext():
        views[name] = [(choices, result := compute()), *views.get(name, ())][:most]
    return result
