import streamlit as st

from scorecard.dashboard import session, show
from scorecard.dashboard.governance import decision as parts
from scorecard.dashboard.governance import ledger
from scorecard.document.blocks import Finding
from scorecard.governance.release.decision import disclosure_report, report
from scorecard.governance.release.decision.state import against_the_decision
from scorecard.governance.review.gate import what_is_left
from scorecard.governance.steps import MakeManifest

show.title("Decision")
governed, state = session.governed(ledger.required("Decisions")), None
if ledger.is_unreadable() or ledger.is_outdated():  # the notice above says which
    show.note("Until then, nothing can be decided or approved.")
    st.stop()
if session.is_blind():
    show.note("A decision names a candidate. Reveal the names to see it, or to make one.")
    st.stop()
with ledger.or_refused("The decision cannot be read."):
    state = ledger.release(governed)
if state is None:
    st.stop()

decided, left = state.decided, what_is_left(state.review)
barred = against_the_decision(state) if decided else left
if decided:
    show.finding(report.finding(decided), "stop" if barred else report.tone(decided), items=report.bars(barred))
else:
    why = "That is possible once the final gate passes." if left else "The final gate passes, so the owner can choose."
    show.finding(Finding("Nothing is decided yet.", why), "caution", items=[each.reason for each in left])
if session.outcome().is_what_if:
    show.note("The decision is about the declared result, and not the what-if.")
if left:
    show.link("review", "See what is left", "The final gate does not pass.")
elif not decided:
    parts.form(governed, state)
if not decided:
    st.stop()

record = decided.decision
show.titled(report.record(record, decided.digest))
for grid in disclosure_report.tables(record.candidate, decided.disclosure):
    show.titled(grid, whole=True)
show.titled(report.risks(record), whole=True)
show.titled(report.not_chosen(record))
if doubts := list(report.caveats(record, decided.approvals)):
    st.header("Caveats")
    show.bullets(doubts)

show.titled(report.approvals(record, decided.approvals, is_void=bool(decided.changed)))
if state.release and decided.is_in_force:
    with st.expander("Approve or reject", expanded=bool(decided.awaited)):
        parts.answer_form(governed, decided, state.release)

if (made := state.rollouts.latest) and made.manifest.decision == decided.digest:
    parts.manifest(governed, made)
    show.link("release", "See the release", "Its stages, its canary and its history.")
elif decided.state == "approved" and not barred:
    st.header("The manifest")
    show.text("Signing it takes the release key, and so a terminal. It can then be downloaded here.")
    parts.in_a_terminal(governed, MakeManifest())

if not left:
    with st.expander("Decide again", expanded=bool(barred)):
        show.note("A new decision replaces this one, and needs every approval again.")
        parts.form(governed, state)
