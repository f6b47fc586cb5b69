"""The Review page's parts: what the final gate still wants, and one thread with the ways to answer it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import streamlit as st

from scorecard.dashboard import choices, show
from scorecard.dashboard.governance import drafts, engineer, ledger
from scorecard.dashboard.governance.comments import CHOSEN_THREAD, thread_at_hand
from scorecard.dashboard.kept import visit
from scorecard.document.blocks import Finding
from scorecard.governance.checklist.actions import save
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.records import ReplyText
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.release.decision.guard import DecisionGuard
from scorecard.governance.review import actions, replies, report
from scorecard.governance.review.actions import ThreadUpdate
from scorecard.governance.review.gate import needs_only_recording
from scorecard.governance.review.replies import ReplyInput
from scorecard.governance.review.state import Review
from scorecard.governance.review.thread_rules import next_for
from scorecard.governance.review.threads import Thread
from scorecard.governance.steps import REPLY_MODES, FreezePlan, RunChecks

_MEANINGS = {
    "accept": "The objection is right, and it has been fixed. The reply will quote the change and what it did.",
    "clarify": "It is a question or a misunderstanding. Explain it; nothing changes.",
    "defer": "The objection is right, but too costly now. It is carried forward as a residual risk.",
}


def left_to_do(review: Review, left: Sequence[Obstacle]) -> None:
    """The ways to do what is about no thread, and has no form on the Checklist page."""
    if left and needs_only_recording(left[0], review):  # any earlier, and the run would not stay current
        _record_button(review.governed)
    steps = (each.step for each in left if not needs_only_recording(each, review))
    typed = (
        step for step in steps if isinstance(step, RunChecks) or (isinstance(step, FreezePlan) and step.new_version)
    )
    engineer.fold(engineer.command(review.governed, step) for step in typed)


def _record_button(governed: GovernedStudy) -> None:
    if not visit.may_record():
        return
    show.note("Recording keeps the plan and the trial files in the ledger for good, with all that they hold.")
    if st.button("Record this run"):
        with ledger.or_refused("It was not recorded."):
            ledger.done(f"Recorded as run {save(governed)[0].number}.")


def chosen_thread(review: Review) -> Thread:
    by_id = {thread.id: thread for thread in review.threads}
    first = next((thread.id for thread in review.threads if thread.status != "resolved"), review.threads[0].id)
    default = thread_at_hand(first)
    default = default if default in by_id else first
    return by_id[choices.one("Thread", list(by_id), CHOSEN_THREAD, default, lambda name: report.label(by_id[name]))]


def conversation(thread: Thread, review: Review) -> None:
    show.subheader(report.headline(thread))
    for post in report.posts(thread, review):
        st.html(show.with_its_lines(show.PARTS.post(post)))
    if (thread.is_outdated or thread.needs_human) and (left := next_for(thread)):
        show.finding(Finding(left.reason), "caution", small=True)
    show.titled(report.moved_figures(thread, review), whole=True)


def answer(review: Review, thread: Thread) -> None:
    # A click is about the thread as the run before drew it. Leaving a box starts a run on the way to the button,
    # and nobody has read what that one drew.
    key = drafts.key(draft := _draft(thread))
    shown = st.session_state.get(f"{draft}:shown", "")
    if not drafts.was_typed_in(draft):
        _count_as_shown(thread)
    if refused := st.session_state.pop("reply-refused", None):
        show.finding(
            Finding("That was refused.", report.setbacks(thread) if thread.setbacks else ""),
            "stop",
            small=True,
            items=refused,
        )
    can_resolve = thread.status == "answered" and not thread.is_outdated
    if thread.status != "open":
        with st.container(horizontal=True):
            is_resolved = can_resolve and st.button("Resolve", key=f"{key}:resolve", type="primary")
            with st.popover("Reopen", key=f"{key}:reopening"):
                reason = st.text_input("Why will the reply not do?", **drafts.box(draft, "reason"))
                is_reopened = st.button("Reopen the thread", key=f"{key}:reopen")
        if is_resolved:
            _act(thread, lambda: actions.resolve(review.governed, thread.id, shown))
        if is_reopened:
            _act(thread, lambda: actions.reopen(review.governed, thread.id, reason, shown))
    if thread.status != "resolved":
        with st.expander("Reply again", drafts.holds(draft, "rationale")) if can_resolve else st.container():
            _reply_form(review, thread, shown)


def _draft(thread: Thread) -> str:
    return f"answer:{thread.id}"


def _count_as_shown(thread: Thread) -> None:
    st.session_state[f"{_draft(thread)}:shown"] = thread.fingerprint


def _reply_form(review: Review, thread: Thread, shown: str) -> None:
    key = drafts.key(draft := _draft(thread))
    mode = st.segmented_control(
        "Reply", REPLY_MODES, format_func=str.capitalize, required=True, key=f"{key}:mode", persist_state="session"
    )
    if mode is None:
        show.bullets(f"{name.capitalize()}: {meaning}" for name, meaning in _MEANINGS.items())
        return
    show.note(_MEANINGS[mode])
    if mode == "defer" and (barred := next(replies.against_deferring(thread, review.now), None)):
        show.finding(Finding(barred.reason), "caution", small=True)
        return
    form = f"{key}:{ledger.writes()}"  # consent to void a decision is not kept
    # A stale deferral may well still hold.
    earlier = thread.risk if mode == "defer" and thread.risk else ReplyText(mode=mode, rationale="")
    reply = ReplyInput(
        mode=mode, rationale=st.text_area("Rationale", **drafts.box(draft, "rationale", earlier.rationale))
    )
    if mode == "defer":
        (one, two), (three, four) = st.columns(2), st.columns(2)
        last = max(choices.LAST_DAY, earlier.due or choices.LAST_DAY)
        due = four.date_input(
            "Due date", None, max_value=last, format="YYYY-MM-DD", **drafts.box(draft, "due", earlier.due)
        )
        reply = replace(
            reply,
            follow_up=one.text_area("Follow-up plan", **drafts.box(draft, "follow-up", earlier.follow_up)),
            trade_off=two.text_area("Trade-off", **drafts.box(draft, "trade-off", earlier.trade_off)),
            owner=three.text_input("Owner", **drafts.box(draft, "owner", earlier.owner)),
            due=str(due or ""),
        )
    guard = DecisionGuard(mode == "defer" and ledger.may_void(form))
    is_sent = st.button("Post the reply", key=f"{key}:post", type="primary")
    # A slip in a form is not worth an event.
    if is_sent and (lacking := replies.read(reply, thread.id, review.governed.ledger.today)[1]):
        show.finding(Finding("Nothing was posted."), "stop", small=True, items=[each.reason for each in lacking])
    elif is_sent:
        _act(thread, lambda: actions.reply(review.governed, thread.id, reply, guard, shown), form)


def _act(thread: Thread, action: Callable[[], ThreadUpdate], form: str = "") -> None:
    _count_as_shown(thread)
    with ledger.or_refused("Nothing was posted.", form):
        done = action()
        if not done.refusals:
            drafts.clear(_draft(thread))
            ledger.done(report.in_brief(done))
        st.session_state["reply-refused"] = [each.reason for each in done.refusals]
        st.rerun()  # the refusal is part of the thread now, and the form stays filled in
