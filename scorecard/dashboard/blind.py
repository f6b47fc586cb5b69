"""The switch for a blind review, and who was who once it is off again."""

import streamlit as st

from scorecard.base.errors import ScorecardError
from scorecard.dashboard import session, show
from scorecard.document.blocks import Finding
from scorecard.document.grid import Cell, Grid

_LONGEST_TITLE = 160
_HELD = "names-stay-hidden"  # the switch follows the address, and the browser's Back button must not reveal anything


def switch() -> None:
    """It must be drawn on every run. Its state is in the address too, so that a reload reveals nothing."""
    if is_held := st.session_state.get(_HELD):
        _turn(is_on=True)
    is_on = st.sidebar.toggle(
        "Hide the names", key=session.BLIND, bind="query-params", on_change=lambda: _turn(is_on=session.is_blind())
    )
    if is_held and not is_on:
        st.rerun()
    st.session_state[_HELD] = is_on
    if is_on:
        st.sidebar.text_input(
            "Neutral title",
            key=session.TITLE,
            max_chars=_LONGEST_TITLE,
            placeholder="in place of the task",
            bind="query-params",
            persist_state="session",
        )
    try:
        outcome = session.outcome()
    except ScorecardError:
        how = "scorecard anonymize says why. Nothing is shown while the switch is on."
        show.finding(Finding("The names of this study cannot be hidden.", how), "stop")
        st.stop()
    with st.sidebar:
        if outcome.study.is_blind and outcome.rules.incumbent:
            show.note("The incumbent is still marked, because the advice rests on it.")
        _who_was_who()


def button() -> None:
    """The same switch, where the sidebar is not shown."""
    is_on = session.is_blind()
    title, icon = ("Reveal the names", "visibility") if is_on else ("Hide the names", "visibility_off")
    st.button(title, icon=f":material/{icon}:", key="stage-blind", on_click=lambda: _turn(is_on=not is_on))
    _who_was_who()


def _turn(*, is_on: bool) -> None:
    st.session_state.update({session.BLIND: is_on, _HELD: is_on})


def _who_was_who() -> None:
    if names := session.revealed_names():
        with st.popover("Who was who"):
            rows = [[Cell(alias), Cell(name)] for alias, name in names.items()]
            show.grid(Grid("Who was who", [Cell("Alias"), Cell("Name")], rows, prose={0, 1}))
