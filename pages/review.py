import streamlit as st

from scorecard.dashboard import session, show
from scorecard.dashboard.governance import comments, ledger
from scorecard.dashboard.governance import review as parts
from scorecard.governance.review import gate_report, report
from scorecard.governance.review.gate import what_is_left

show.title("Review")
governed = session.governed(ledger.required("Threads"))
if ledger.is_unreadable() or ledger.is_outdated():  # the notice above says which
    show.note("Until then, the final gate cannot be judged, and nothing can be posted.")
    st.stop()

review = None
with ledger.or_refused("The review cannot be read."):
    review = ledger.review(governed)
if review is None:
    st.stop()

left = what_is_left(review)
show.finding(gate_report.finding(review, left, is_blind=session.is_blind()), "caution" if left else "answer")
if session.outcome().is_what_if:
    show.note("The review is about the declared result, and not the what-if.")
if session.is_blind():
    show.note("Objections and replies may name a candidate. Reveal the names to see them, and to comment.")
    st.stop()

with st.expander("Raise an objection", expanded=bool(comments.started()) or not review.threads):
    comments.form(review)

if any(each.thread is None for each in left):
    st.header("Still to do")
    parts.left_to_do(review, left)

if review.threads:
    show.titled(report.table(review.threads), whole=True)
    with st.container(border=True, key="conversation"):
        thread = parts.chosen_thread(review)
        parts.conversation(thread, review)
        parts.answer(review, thread)

show.titled(report.risks(review), whole=True)
if not left:
    show.link("decision", "Decide", "A named owner can now choose among the eligible.")
    st.header("Caveats")
    show.bullets(gate_report.caveats(review))
