"""The switch for a blind review, and who was who once it is off again."""

import streamlit as st

from scorecard.dashboard import session, show
from scorecard.reports.grid import Cell, Grid
from scorecard.reports.sentences import Finding
from scorecard.study.errors import ScorecardError


def switch() -> None:
    """It must be drawn on every run. Its state is in the address too, so that a reload reveals nothing."""
    with st.sidebar:
        st.toggle("Hide the names", key=session.BLIND, bind="query-params")
    try:
        with st.spinner("Hiding the names"):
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
    change = {session.BLIND: not is_on}
    st.button(title, icon=f":material/{icon}:", key="stage-blind", on_click=st.session_state.update, args=(change,))
    _who_was_who()


def _who_was_who() -> None:
    if names := session.revealed_names():
        with st.popover("Who was who"):
            rows = [[Cell(alias), Cell(name)] for alias, name in names.items()]
            show.grid(Grid("Who was who", [Cell("Alias"), Cell("Name")], rows, prose={0, 1}))
