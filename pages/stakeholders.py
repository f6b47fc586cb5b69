import streamlit as st

from scorecard.base.wording import series
from scorecard.confidence.report import stakeholders as reports
from scorecard.dashboard import session, show, stakeholders
from scorecard.document.blocks import Finding
from scorecard.exports import snippets
from scorecard.selection.report.caveats import dominated_winners

outcome = session.outcome()
show.python(show.title("Stakeholders"), snippets.stakeholders(outcome))
if outcome.is_what_if:
    show.finding(Finding("Weights are declared for the study's own date. Go back to it first."), small=True)
    st.stop()
if not outcome.eligible:
    show.finding(Finding("No candidate is eligible, so there is nothing to weigh."), "stop", small=True)
    st.stop()

meeting = stakeholders.current()
if not meeting.is_shown:
    how = "Take turns at this screen. It shows no ranking and nobody else's points, until you compare the sets."
    show.finding(Finding("What matters to each of you?", how), small=True)
    entry, waiting = st.columns([5, 2], gap="large")
    with entry:
        if len(meeting.points) < stakeholders.MOST:
            stakeholders.form(outcome, meeting)
        else:
            show.text(f"Up to {stakeholders.MOST} sets are compared. Withdraw one to add another.")
    with waiting:
        stakeholders.handed_in(meeting)
    st.stop()

sets = meeting.scenarios(outcome)
late = [f"Handed in after the comparison had been seen: {series(sorted(meeting.late), most=12)}."] * bool(meeting.late)
doubts = [doubt for each in sets for doubt in dominated_winners(outcome, each)]
show.finding(reports.finding(outcome, sets), items=[*reports.agreements(outcome, sets), *doubts, *late])
show.titled(reports.causes(outcome, sets))
show.titled(reports.weights(outcome, sets))
show.titled(
    reports.rankings(outcome, sets), "No lead here is tested against chance. Save the sets, and see Confidence."
)
show.titled(reports.advice(outcome, sets))

st.header("Keep these weights")
stakeholders.saving(meeting)
with st.container(horizontal=True):
    if not meeting.is_saved:
        st.button("Change the sets", on_click=meeting.turn, kwargs={"is_shown": False})
    st.button("Start afresh", on_click=stakeholders.start_afresh)
