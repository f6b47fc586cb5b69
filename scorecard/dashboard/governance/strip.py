"""The strip at the top of the four governance pages: where the study stands, whose turn it is, and what is next."""

from functools import partial
from pathlib import Path

import streamlit as st

from scorecard.base import bundled
from scorecard.base.errors import ScorecardError
from scorecard.base.wording import printable, series
from scorecard.dashboard import address, session, show
from scorecard.dashboard.governance import auth, comments, ledger
from scorecard.document import html
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.progress import OUTDATED, STAGES, UNREADABLE, Progress, Stage, progress_of
from scorecard.governance.release.decision.state import ReleaseState
from scorecard.governance.release.next_steps import next_steps

_PARTS = html.macros("dashboard/governance/strip.html")
_STYLESHEET = Path(__file__).with_name("strip.css")


def read(governed: GovernedStudy) -> tuple[Progress, ReleaseState | ScorecardError | None]:
    """With the state that the page is drawn from, or the fault. None where a notice above the page says why not."""
    if ledger.is_unreadable():
        return UNREADABLE, None
    if ledger.is_outdated():
        return OUTDATED, None
    try:
        with st.spinner("Reading the ledger", show_time=True):
            state = ledger.release(governed)
            return progress_of(state, next_steps(state), auth.owners()), state
    except ScorecardError as error:
        return UNREADABLE, error


def begin(governed: GovernedStudy, page: Stage) -> tuple[Progress, ReleaseState | None]:
    progress, state = read(governed)
    draw(progress, page)
    if isinstance(state, ScorecardError):
        show.refusal("The ledger cannot be read.", state, may_name=True)
        return progress, None
    return progress, state


def draw(progress: Progress, page: Stage) -> None:
    if session.is_blind():
        progress = progress.without_names()
    who = f"{series(progress.names, most=4)} ({progress.role})" if progress.names else progress.role
    action = f"{progress.action} ({progress.about})" if progress.about else progress.action
    st.html(_STYLESHEET)
    with st.container(border=True, key="path", gap="xsmall"):
        st.html(_PARTS.stages(STAGES, progress))
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(_PARTS.turn(progress.standing, *(show.short(printable(each)) for each in (who, action))))
            _link(progress, page)


def _link(progress: Progress, page: Stage) -> None:
    if progress.stage is None:
        return
    target, icon = bundled.PAGES / f"{progress.stage}.py", ":material/arrow_forward:"
    is_here, thread = progress.stage == page, None if session.is_blind() else progress.thread
    if thread and not (is_here and comments.thread_at_hand(thread) == thread):  # a link could not choose it
        choose = partial(address.choose, comments.CHOSEN_THREAD, thread)
        if st.button(f"Go to {thread}", "path-thread", on_click=choose, icon=icon, type="tertiary") and not is_here:
            st.switch_page(target)
    elif is_here:
        with st.container(width="content"):
            show.note("On this page")
    else:
        st.page_link(target, label=f"Go to {progress.stage.capitalize()}", icon=icon)
