import streamlit as st

from scorecard.dashboard import session, show
from scorecard.dashboard.governance import comments, ledger, strip
from scorecard.dashboard.governance import review as parts
from scorecard.governance.review import gate_report, report
from scorecard.governance.review.gate import what_is_left

show.title("Review")
governed = session.governed(ledger.required("Threads"))
_, state = strip.begin(governed, "review")
if state is None:
    show.note("Until then, the final gate cannot be judged, and nothing can be posted.")
    st.stop()

review = state.review
left = what_is_left(review)
listed = [] if session.is_blind() else [each.reason for each in left if each.thread is None]
finding = gate_report.finding(review, left, is_blind=session.is_blind())
show.finding(finding, "caution" if left else "answer", items=listed)
if session.outcome().is_what_if:
    show.note("The review is about the declared result, and not the what-if.")
if session.is_blind():
    show.note("Objections and replies may name a candidate. Reveal the names to see them, and to comment.")
    st.stop()

with st.container():  # one block, so that the forms below keep their place
    parts.left_to_do(review, left)
with st.expander("Raise an objection", expanded=comments.is_begun(review) or not review.threads):
    comments.form(review)

if review.threads:
    show.titled(report.table(review.threads), whole=True)
    with st.container(border=True, key="conversation"):
        thread = parts.chosen_thread(review)
        parts.conversation(thread, review)
        parts.answer(review, thread)

show.titled(report.risks(review), whole=True)
if not left:
    st.header("Caveats")
    show.bullets(gate_report.caveats(review))
