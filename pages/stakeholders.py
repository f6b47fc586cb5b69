import streamlit as st

from scorecard.base.wording import series
from scorecard.confidence.report import stakeholders as reports
from scorecard.dashboard import session, show
from scorecard.dashboard.kept import visit
from scorecard.dashboard.meeting import presenter
from scorecard.document.blocks import Finding
from scorecard.exports import snippets
from scorecard.selection.report.caveats import dominated_winners
from scorecard.selection.rounds.report import left_out
from scorecard.workspace.state import Access

outcome = session.outcome()
show.python(show.title("Stakeholders"), snippets.stakeholders(outcome))
if outcome.is_what_if:
    show.finding(
        Finding("Weights are given for the study as it is declared. Discard the what-if, or save it."), small=True
    )
    st.stop()
if not outcome.eligible:
    show.finding(Finding("No candidate is eligible, so there is nothing to weigh."), "stop", small=True)
    st.stop()

if not (sets := presenter.compared_sets(outcome)):
    if not visit.allows(Access.EDIT):
        show.finding(Finding("No weights are being compared.", "The presenter has the link to the form."), small=True)
        st.stop()
    how = "Answer on your phones, or take turns at this screen. Nobody sees a ranking or another's points meanwhile."
    show.finding(Finding("What matters to each of you?", how), small=True)
    entry, phones, waiting = st.columns([4, 3, 2], gap="medium")
    with entry:
        presenter.at_this_screen(outcome)
    with phones:
        presenter.way_to_the_form()
    with waiting:
        presenter.handed_in()
    st.stop()

late = sorted(name for name, each in visit.here().state.meeting.sets.items() if each.is_late)
doubts = [doubt for each in sets for doubt in dominated_winners(outcome, each)]
doubts += [f"Handed in after the comparison had been seen: {series(late, most=12)}."] if late else []
doubts += filter(None, [left_out(outcome.study)])
show.finding(reports.finding(outcome, sets), items=[*reports.agreements(outcome, sets), *doubts])
show.titled(reports.causes(outcome, sets))
show.titled(reports.weights(outcome, sets))
show.titled(
    reports.rankings(outcome, sets), "No lead here is tested against chance. Save the sets, and see Confidence."
)
show.titled(reports.advice(outcome, sets))
if visit.allows(Access.EDIT):
    st.header("Make them count")
    presenter.adopting(outcome)
    presenter.ways_back()
