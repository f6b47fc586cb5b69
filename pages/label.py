import streamlit as st

from scorecard.dashboard import session, show
from scorecard.dashboard.kept import opening, visit
from scorecard.dashboard.labelling import labeller, organizer
from scorecard.document.blocks import Finding
from scorecard.workspace.labelling.task import to_label
from scorecard.workspace.state import Access

st.title("Label")
if not (metrics := to_label(session.study())):
    how = "If a model gave some scores, say so on the Edit page, under Files and metrics."
    show.finding(Finding("This study has no judge to check.", how), small=True)
elif not visit.allows(Access.EDIT):
    show.finding(Finding("This link only shows the study.", "Ask for the link for labelling."), small=True)
elif session.is_blind():
    show.finding(Finding("The answers are hidden with the names.", "Reveal the names to label them."), small=True)
elif not opening.is_the_latest():
    show.finding(Finding("Only the latest version can be labelled."), small=True)
elif task := labeller.current_task():
    labeller.label(task)
    organizer.use_the_labels(task)
    organizer.share_the_work()
    with st.expander("What is being labelled"):
        organizer.set_up(metrics, task)
else:
    show.text(
        "People label answers that are drawn at random, without the model's name or the judge's verdict. Their labels "
        "then correct the judge's figures for all answers. It starts with 30 cases, and one key labels an answer."
    )
    organizer.set_up(metrics, None)
