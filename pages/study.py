import streamlit as st

from scorecard.dashboard import session, sharing, show
from scorecard.dashboard.kept import start, visit
from scorecard.exports import snippets
from scorecard.selection.report import tables
from scorecard.workspace.state import Access

outcome = session.outcome()
show.python(show.title("Study"), snippets.study(outcome))
show.link("overview", "See who wins", f"Now loaded: {outcome.study.task}")
start.ways_to_a_study()

with st.container(border=True):
    st.header("Download this study")
    sharing.as_one_file()

with st.container(border=True):
    st.header("Share it without names")
    sharing.anonymized()

st.header("What expires when")
evidence = session.cached(tables.evidence, outcome)
if evidence.rows:
    show.grid(evidence)
    show.link("what_if", "Try another date", "")
else:
    show.note("No candidate in this study has evidence on record.")

st.header("Files of this study")
show.grid(tables.inputs(outcome))
if visit.allows(Access.EDIT):
    start.delete()
