"""The dashboard's navigation. Start it with `scorecard ui`, or with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from scorecard.dashboard import server, show

PAGES = Path(__file__).resolve().parent / "pages"


def main() -> None:
    st.set_page_config(page_title="Scorecard", layout="wide", initial_sidebar_state=230)
    page = st.navigation(
        [
            st.Page(PAGES / "study.py", title="Study", icon=":material/upload_file:"),
            st.Page(PAGES / "overview.py", title="Overview", icon=":material/flag:", default=True),
            st.Page(PAGES / "gates.py", title="Gates", icon=":material/rule:"),
            st.Page(PAGES / "trade_offs.py", title="Trade-offs", icon=":material/scatter_plot:", url_path="trade-offs"),
            st.Page(PAGES / "scenarios.py", title="Scenarios", icon=":material/tune:"),
            st.Page(PAGES / "trials.py", title="Trials", icon=":material/grid_on:"),
        ]
    )
    show.frame()
    page.run()


server.keep_private()
# Through st.App, or a deep link on a cold server would run its page without this file.
app = st.App(main)
