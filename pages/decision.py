import streamlit as st

from scorecard.dashboard import session, show
from scorecard.dashboard.governance import decision as parts
from scorecard.dashboard.governance import engineer, ledger, strip
from scorecard.document.blocks import Finding
from scorecard.governance.release.decision import disclosure_report, report
from scorecard.governance.release.decision.state import against_the_decision
from scorecard.governance.review.gate import what_is_left

show.title("Decision")
governed = session.governed(ledger.required("Decisions"))
progress, state = strip.begin(governed, "decision")
if state is None:
    show.note("Until then, nothing can be decided or approved.")
    st.stop()
if session.is_blind():
    show.note("A decision names a candidate. Reveal the names to see it, or to make one.")
    st.stop()

decided, left = state.decided, what_is_left(state.review)
barred = against_the_decision(state) if decided else left
if decided:
    bars = report.bars(barred)
    show.finding(report.finding(decided), "stop" if barred else report.tone(decided), items=bars)
else:
    why = "That is possible once the final gate passes." if left else "The final gate passes, so the owner can choose."
    show.finding(Finding("Nothing is decided yet.", why), "caution", items=[each.reason for each in left])
if session.outcome().is_what_if:
    show.note("The decision is about the declared result, and not the what-if.")
if progress.command and progress.stage == "decision":
    engineer.fold([engineer.command(governed, progress.command)])
if not left and not decided:
    parts.form(governed, state)
if not decided:
    st.stop()

record = decided.decision
parts.record(decided)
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

if not left:
    with st.expander("Decide again", expanded=bool(barred) or parts.is_begun(governed)):
        show.note("A new decision replaces this one, and needs every approval again.")
        parts.form(governed, state)
with st.expander("The decision's digest"):
    st.code(decided.digest, language=None, wrap_lines=True)
