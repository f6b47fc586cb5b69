import streamlit as st

from scorecard.dashboard import loading, session, sharing, show
from scorecard.exports import snippets
from scorecard.selection.report import tables

show.python(show.title("Study"), snippets.study(session.outcome()))

with st.container(border=True):
    st.header("Upload")
    loading.uploader()
    loading.upload_report()
    st.caption("Uploads stay in the memory of this browser session. Reloading the page forgets them.")

outcome = session.outcome()
show.link("overview", "See who wins", f"Now loaded: {outcome.study.task}")

examples, templates = st.columns(2, border=True)
with examples:
    st.header("Open a fictional example")
    loading.examples()
with templates:
    st.header("Start from a template")
    st.caption("Fill in the plan and the trials and upload both. With results in hand, the Build page is quicker.")
    loading.templates()

with st.container(border=True):
    st.header("Save this study")
    sharing.as_one_file()
with st.container(border=True):
    st.header("Share it without names")
    sharing.anonymized()

st.header("What expires when")
loading.as_of_control()
evidence = session.cached(tables.evidence, outcome)
if evidence.rows:
    show.grid(evidence)
else:
    show.note("No candidate in this study has evidence on record, so the date changes nothing.")

st.header("Files of this study")
show.grid(tables.inputs(outcome))
