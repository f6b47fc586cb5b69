import streamlit as st

from scorecard.dashboard import session, show
from scorecard.dashboard.build import flow
from scorecard.document.blocks import Finding
from scorecard.exports import snippets

show.python(show.title("Build"), snippets.study(session.outcome()))
if session.is_blind():
    show.finding(Finding("This page shows the files as they are. Reveal the names to use it."), small=True)
    st.stop()
flow.page()
