"""What one browser session has loaded and computed.

All of it lives in `st.session_state`. Streamlit's caches are shared between sessions, and they hash only a
sample of a large table, so they could answer with another study's result.
"""

import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, TypeVar, cast

import streamlit as st

from scorecard import bundled
from scorecard.building.blind import blinded
from scorecard.governance.project import Project, project_of
from scorecard.selection.outcome import Outcome, select
from scorecard.sources.load import Opened, open_path
from scorecard.study.checklist import Checklist
from scorecard.study.errors import ScorecardError

Value = TypeVar("Value")
BLIND = "blind"
_KEY = "loaded"


@dataclass
class Loaded:
    opened: Opened
    outcome: Outcome
    serial: int  # counts this session's studies, for widgets that must start afresh with each
    views: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)
    blind: "Loaded | None" = None  # the same under aliases, once the names have been hidden
    names: dict[str, str] = field(default_factory=dict)  # behind those aliases
    project: Project | None = None  # once a ledger has been read for it

    def on(self, day: date | None) -> "Loaded":
        return replace(self, outcome=self.outcome.on(day), views={}, blind=self.blind and self.blind.on(day))


def is_blind() -> bool:
    return bool(st.session_state.get(BLIND))


def _loaded() -> Loaded:
    """What the pages show. While the names are hidden, that is a copy which does not have them."""
    loaded = _named()
    if not is_blind():
        return loaded
    if loaded.blind is None:
        copy, names = blinded(loaded.opened)
        loaded.blind, loaded.names = Loaded(copy, select(copy.study, loaded.outcome.as_of), loaded.serial), names
    return loaded.blind


def _named() -> Loaded:
    if _KEY not in st.session_state:
        try:
            use(open_path(Path(os.environ.get(bundled.STUDY_VARIABLE) or bundled.FIRST_EXAMPLE)))
        except ScorecardError as error:  # the file has changed since the server started
            st.session_state["opening_error"] = error
            use(open_path(bundled.FIRST_EXAMPLE))
    return cast(Loaded, st.session_state[_KEY])


def outcome() -> Outcome:
    return _loaded().outcome


def opened() -> Opened:
    return _loaded().opened


def named() -> Opened:
    """With its names, even while they are hidden. For changing the study, never for showing it."""
    return _named().opened


def project() -> Project:
    """With its names, like `named`."""
    loaded = _named()
    loaded.project = loaded.project or project_of(loaded.opened)
    return loaded.project


def set_checklist(checklist: Checklist | None) -> None:
    loaded = _named()
    if checklist != loaded.outcome.study.on_record:
        outcome = loaded.outcome.with_checklist(checklist)
        opened = replace(loaded.opened, study=outcome.study)
        st.session_state[_KEY] = replace(loaded, opened=opened, outcome=outcome, views={}, blind=None)


def revealed_names() -> dict[str, str]:
    """Who was behind each alias. Empty until the names have been hidden and revealed again."""
    return {} if is_blind() else _named().names


def serial() -> int:
    return _named().serial


def opening_error() -> ScorecardError | None:
    """Why the study named on the command line is not the one shown, until another is loaded."""
    return st.session_state.get("opening_error") if serial() == 1 else None


def use(opened: Opened) -> None:
    earlier = st.session_state.get(_KEY)
    st.session_state[_KEY] = Loaded(opened, select(opened.study), serial=earlier.serial + 1 if earlier else 1)


def set_as_of(day: date | None) -> None:
    """Judge the evidence on another day, or with None on the declared one."""
    st.session_state[_KEY] = _named().on(day)


def view(name: str, choices: Hashable, compute: Callable[[], Value]) -> Value:
    """A costly view of the outcome, kept until the choices behind it or the outcome change."""
    views = _loaded().views
    if name not in views or views[name][0] != choices:
        views[name] = choices, compute()
    return cast(Value, views[name][1])
