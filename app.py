"""The dashboard's navigation. Start it with `scorecard ui`, or with `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware
from streamlit.navigation.page import Page

from scorecard.base.bundled import PAGES
from scorecard.dashboard import blind, show, streamlit_internals
from scorecard.dashboard.build import state
from scorecard.dashboard.governance import auth, ledger, sign_in_routes
from scorecard.document.blocks import Finding


def _page(title: str, icon: str) -> Page:
    path = title.lower()
    return st.Page(PAGES / f"{path.replace('-', '_')}.py", title=title, icon=f":material/{icon}:", url_path=path)


def _sections() -> dict[str, list[Page]]:
    overview = st.Page(PAGES / "overview.py", title="Overview", icon=":material/flag:", url_path="start", default=True)
    return {
        "Start here": [
            _page("Study", "upload_file"),
            overview,
            _page("Gates", "rule"),
            _page("Trade-offs", "scatter_plot"),
            _page("Scenarios", "tune"),
            # The default page lives at /, and a link to /overview should find it too.
            st.Page(lambda: st.switch_page(overview), title="Overview", url_path="overview", visibility="hidden"),
        ],
        "Look closer": [
            _page("Confidence", "straighten"),
            _page("Slices", "view_column"),
            _page("Compare", "compare_arrows"),
            _page("Trials", "grid_on"),
        ],
        "Prepare and share": [
            _page("Build", "construction"),
            _page("Stakeholders", "groups"),
            _page("Present", "slideshow"),
            _page("Export", "download"),
        ],
        "Governance": [
            _page("Checklist", "checklist"),
            _page("Review", "forum"),
            _page("Decision", "gavel"),
            _page("Release", "rocket_launch"),
        ],
    }


def main() -> None:
    # Without a page_icon, the browser fetches each page's navigation icon from Google for the tab.
    st.set_page_config(page_title="Scorecard", page_icon="⚖️", layout="wide", initial_sidebar_state=230)
    actor = auth.actor()
    # Without a ledger, the last section has little to show, and is folded away.
    sections = _sections()
    *others, _ = sections.values()
    shown = ledger.is_given() or sum(each.visibility == "visible" for pages in others for each in pages)
    page = st.navigation(sections, position="sidebar" if actor else "hidden", expanded=shown)
    show.begin()
    auth.show_user(actor or auth.deny_access())
    unread = ledger.refresh()
    blind.switch()
    if ledger.is_outdated():
        stale = Finding(
            "The plan or its trials have changed on disk.", "Reload the page: this is still the earlier study."
        )
        show.finding(stale, "stop", small=True)
    if unread:
        show.refusal("The checklist cannot be read, so every check counts as unverified.", unread, may_name=True)
    show.frame(with_notices=page.title != "Present", with_questions=page.title != "Build")
    if page.title not in ("Build", "Present") and state.has_open_questions():
        show.link("build", "Answer with a choice", "The Build page puts the answers into the plan.")
    page.run()


streamlit_internals.keep_private()
# Through st.App, or a deep link on a cold server would run its page without this file.
app = st.App(
    main,
    lifespan=streamlit_internals.ending_expired_sessions,
    secrets=auth.secrets(),
    middleware=[Middleware(auth.require_access), Middleware(sign_in_routes.follow_sign_ins)],
    on_script_error=show.failure,
)
