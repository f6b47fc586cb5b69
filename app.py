"""The dashboard's navigation. Start it with `scorecard ui`, or with `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from scorecard.bundled import PAGES
from scorecard.dashboard import blind, door, ledger, server, show
from scorecard.reports.sentences import Finding


def main() -> None:
    # Without a page_icon, the browser fetches each page's navigation icon from Google for the tab.
    st.set_page_config(page_title="Scorecard", page_icon="⚖️", layout="wide", initial_sidebar_state=230)
    actor = door.actor()
    overview = st.Page(PAGES / "overview.py", title="Overview", icon=":material/flag:", url_path="start", default=True)
    present = st.Page(PAGES / "present.py", title="Present", icon=":material/slideshow:")
    page = st.navigation(
        [
            st.Page(PAGES / "study.py", title="Study", icon=":material/upload_file:"),
            st.Page(PAGES / "build.py", title="Build", icon=":material/construction:"),
            overview,
            st.Page(PAGES / "gates.py", title="Gates", icon=":material/rule:"),
            st.Page(PAGES / "trade_offs.py", title="Trade-offs", icon=":material/scatter_plot:", url_path="trade-offs"),
            st.Page(PAGES / "scenarios.py", title="Scenarios", icon=":material/tune:"),
            st.Page(PAGES / "confidence.py", title="Confidence", icon=":material/straighten:"),
            st.Page(PAGES / "slices.py", title="Slices", icon=":material/view_column:"),
            st.Page(PAGES / "compare.py", title="Compare", icon=":material/compare_arrows:"),
            st.Page(PAGES / "trials.py", title="Trials", icon=":material/grid_on:"),
            st.Page(PAGES / "stakeholders.py", title="Stakeholders", icon=":material/groups:"),
            st.Page(PAGES / "checklist.py", title="Checklist", icon=":material/checklist:"),
            st.Page(PAGES / "review.py", title="Review", icon=":material/forum:"),
            st.Page(PAGES / "decision.py", title="Decision", icon=":material/gavel:"),
            st.Page(PAGES / "release.py", title="Release", icon=":material/rocket_launch:"),
            present,
            st.Page(PAGES / "export.py", title="Export", icon=":material/download:"),
            # The default page lives at /, and a link to /overview should find it too.
            st.Page(lambda: st.switch_page(overview), title="Overview", url_path="overview", visibility="hidden"),
        ],
        position="sidebar" if actor else "hidden",
        expanded=True,
    )
    show.stylesheets()
    door.name_plate(actor or door.turn_away())
    unread = ledger.refresh()
    blind.switch()
    if ledger.is_outdated():
        stale = Finding(
            "The plan or its trials have changed on disk.", "Reload the page: this is still the earlier study."
        )
        show.finding(stale, "stop", small=True)
    if unread:
        show.refusal("The checklist cannot be read, so every check counts as unverified.", unread, may_name=True)
    show.frame(with_notices=page.url_path != present.url_path)
    page.run()


server.keep_private()
# Through st.App, or a deep link on a cold server would run its page without this file.
app = st.App(
    main, secrets=door.secrets(), middleware=[Middleware(door.keep_strangers_out)], on_script_error=show.failure
)
