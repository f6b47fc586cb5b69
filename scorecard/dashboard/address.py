"""The address of the page, which holds the study's token and the view. It is all that a tab needs to come back."""

import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, cast

import streamlit as st

from scorecard.workspace.workspace import study_id_in

_KEY, _DRAWN, _IS_DUE = "address-now", "address-drawn", "address-rerun-is-due"
_OPENED_BY = "address-first-token"
_PARAMETERS = ("study", "blind", "title", "view")
LONGEST_TITLE = 160
_LONGEST_VIEW = 20_000
# The choices that name nothing in the study.
SLIDE, VERSION, TRIED_ON = "slide", "version", "tried_on"
WHAT_IF = "what_if"


@dataclass
class Address:
    study: str = ""
    is_blind: bool = False
    title: str = ""  # of a blind review
    view: dict[str, Any] = field(default_factory=dict)  # only what someone chose. Anyone may have typed it.

    @property
    def parameters(self) -> dict[str, str]:
        view = json.dumps(self.view, separators=(",", ":"), sort_keys=True) if self.view else ""
        return dict(zip(_PARAMETERS, (self.study, "true" if self.is_blind else "", self.title, view), strict=True))

    @property
    def view_without_names(self) -> dict[str, Any]:
        return {key: value for key, value in self.view.items() if key in (SLIDE, VERSION) and type(value) is int}


def read() -> None:
    """At the start of each run. Streamlit keeps a parameter across pages only if a widget is bound to it."""
    if earlier := st.session_state.get(_KEY):
        st.session_state.update(earlier.parameters)  # after the Back button, Streamlit overrules this
    with st.container(key="address"):
        drawn = {name: st.text_input(name, key=name, bind="query-params") for name in _PARAMETERS}
        _set_a_timer()
    # The browser's Back button must not reveal anything.
    is_blind = drawn["blind"].lower() not in ("", "false", "0") or bool(earlier and earlier.is_blind)
    new = Address(drawn["study"], is_blind, drawn["title"][:LONGEST_TITLE], _view(drawn["view"]))
    st.session_state[_OPENED_BY] = "" if earlier else new.study
    if earlier and is_blind and drawn != earlier.parameters:
        new = _after_going_back(earlier, new)
    st.session_state.update({_KEY: new, _DRAWN: drawn})


def _after_going_back(earlier: Address, older: Address) -> Address:
    """While the names are hidden, since an older address may hold them."""
    if not earlier.is_blind or study_id_in(older.study) != study_id_in(earlier.study):
        return replace(older, view=older.view_without_names)
    return (
        replace(earlier, view=earlier.view | {SLIDE: slide})
        if (slide := older.view_without_names.get(SLIDE))
        else earlier
    )


def _set_a_timer() -> None:
    """Only with one does a browser ask for a run on reconnecting. Without that, a new session drops an entry."""
    if is_waiting := _IS_DUE in st.session_state:
        st.session_state[_IS_DUE] = False
    st.fragment(_rerun_if_due, run_every=0.2 if is_waiting else 24 * 3600)()


def _rerun_if_due() -> None:
    """It is first called with the page, and then by the timer."""
    if st.session_state.get(_IS_DUE):
        del st.session_state[_IS_DUE]
        st.rerun()
    elif _IS_DUE in st.session_state:
        st.session_state[_IS_DUE] = True


def _view(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if len(text) <= _LONGEST_VIEW and isinstance(view := json.loads(text), dict):
            json.dumps(view, ensure_ascii=False).encode()  # which fails on half of a surrogate pair
            return view
    return {}


def write() -> None:
    """The widgets stand at the top of the page, so a change since takes another run."""
    # Streamlit changes the address only in a run that the browser asked for. A link to edit must not stay in view.
    if st.session_state[_OPENED_BY] not in ("", current().study):
        st.session_state[_IS_DUE] = False
    if current().parameters != st.session_state[_DRAWN]:
        st.rerun()


def current() -> Address:
    """A change to it shows in the browser with the next run."""
    return cast(Address, st.session_state.get(_KEY) or Address())


def choice(key: str) -> Any:
    return current().view.get(key)


def number(key: str, least: int, most: int) -> int | None:
    return value if type(value := choice(key)) is int and least <= value <= most else None


def choose(key: str, value: Any) -> None:
    if value in (None, [], {}, ""):
        current().view.pop(key, None)
    else:
        current().view[key] = value
