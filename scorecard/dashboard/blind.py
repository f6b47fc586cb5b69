"""The switch for a blind review, and who was who once it is off again."""

from contextlib import nullcontext, suppress

import streamlit as st

from scorecard.base.errors import ScorecardError
from scorecard.dashboard import address, session, show
from scorecard.dashboard.kept import visit
from scorecard.document.blocks import Finding
from scorecard.document.grid import Cell, Grid
from scorecard.workspace.state import Access


def switch() -> None:
    """On every run with a study, before anything of it is shown."""
    here = address.current()
    if visit.allows(Access.READ):
        st.session_state.update({"blind-switch": here.is_blind, "neutral-title": here.title})
        st.sidebar.toggle("Hide the names", key="blind-switch", on_change=_turn, args=(not here.is_blind,))
        if here.is_blind:
            st.sidebar.text_input(
                "Neutral title",
                key="neutral-title",
                max_chars=address.LONGEST_TITLE,
                placeholder="in place of the task",
                on_change=_set_title,
            )
    try:
        # A spinner starts a thread, and the study as it is declared is at hand.
        may_take_time = here.is_blind or address.choice(address.WHAT_IF)
        with st.spinner("Working this out", show_time=True) if may_take_time else nullcontext():
            outcome = session.outcome()
    except ScorecardError:  # its message may name a candidate
        how = "Nothing is shown while the switch is on. With it off, Anonymize on the Study page says why."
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
    if visit.allows(Access.READ):
        st.button(title, icon=f":material/{icon}:", key="stage-blind", on_click=_turn, args=(not is_on,))
    _who_was_who()


def _set_title() -> None:
    address.current().title = st.session_state["neutral-title"]


def _turn(is_on: bool) -> None:
    """A chosen candidate or case is dropped, since the address would give its name away. A what-if is translated."""
    here = address.current()
    if is_on == here.is_blind or not visit.allows(Access.READ):
        return
    view, what_if = here.view_without_names, None
    with suppress(ScorecardError, KeyError):  # the names cannot be hidden, or there is only a draft
        before, own = session.outcome().what_if, session.loaded()
        rules = own.under_aliases(here.title).declared.rules
        plain = [*rules.scenarios, *rules.metrics]
        view |= {key: value for key, value in here.view.items() if value in plain}
        maps = [{new: old for old, new in each.items()} if is_on else each for each in own.real_names]
        what_if = before.renamed(*maps)
    here.is_blind, here.view, here.study = is_on, view, visit.token(Access.BLIND if is_on else Access.READ)
    if what_if:
        session.try_out(what_if)


def _who_was_who() -> None:
    if session.has_study() and (names := session.revealed_names()):
        with st.popover("Who was who"):
            rows = [[Cell(alias), Cell(name)] for alias, name in names.items()]
            show.grid(Grid("Who was who", [Cell("Alias"), Cell("Name")], rows, prose={0, 1}))
