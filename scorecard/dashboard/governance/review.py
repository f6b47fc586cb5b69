"""The Review page's parts: what the final gate still wants, and one thread with the ways to answer it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

import streamlit as st

from scorecard.base import bundled
from scorecard.cli.governance.spelling import Caller
from scorecard.dashboard import choices, session, show
from scorecard.dashboard.governance import ledger
from scorecard.dashboard.governance.comments import CHOSEN_THREAD
from scorecard.dashboard.kept import visit
from scorecard.document.blocks import Finding
from scorecard.governance.checklist.actions import save
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.records import ReplyText
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.release.decision.guard import DecisionGuard
from scorecard.governance.review import actions, replies, report
from scorecard.governance.review.actions import ThreadUpdate
from scorecard.governance.review.gate import next_for
from scorecard.governance.review.replies import ReplyInput
from scorecard.governance.review.state import Review
from scorecard.governance.review.threads import Thread
from scorecard.governance.steps import REPLY_MODES, Attest, FreezePlan, Overrule

_MEANINGS = {
    "accept": "The objection is right, and it has been fixed. The reply will quote the change and what it did.",
    "clarify": "It is a question or a misunderstanding. Explain it; nothing changes.",
    "defer": "The objection is right, but too costly now. It is carried forward as a residual risk.",
}


def left_to_do(review: Review, left: Sequence[Obstacle]) -> None:
    """What is not about a thread, each with the way to do it here where there is one."""
    governed = review.governed
    has_one_to_run = not all(each.check.is_by_hand for each in review.now.checklist.having("unverified"))
    for step, group in groupby((each for each in left if each.thread is None), key=lambda each: each.step):
        with st.container(border=True, gap="xsmall"):
            for each in (alike := list(group)):
                show.text(each.reason)
            match step:
                case FreezePlan(new_version=None):
                    _checklist_link("Freeze it")
                case Attest() | Overrule():
                    _checklist_link("Enter it")
                case FreezePlan() if not governed.path:
                    show.note("Give the plan a new version, upload it again, and freeze it on the Checklist page.")
                case _ if all(each.code in ("no_run", "run_not_current") for each in alike) and not has_one_to_run:
                    _record_button(governed)
                case _:
                    show.note("This takes a terminal:")
                    st.code(Caller(governed.path, governed.ledger.path).command(step), language=None, wrap_lines=True)


def _checklist_link(action: str) -> None:
    st.page_link(bundled.PAGES / "checklist.py", label=f"{action} on the Checklist page", icon=":material/checklist:")


def _record_button(governed: GovernedStudy) -> None:
    if not visit.may_record():
        return
    show.note("Recording keeps the plan and the trial files in the ledger for good, with all that they hold.")
    if st.button("Record this run"):
        with ledger.or_refused("It was not recorded."):
            ledger.done(f"Recorded as run {save(governed)[0].number}.")


def chosen_thread(review: Review) -> Thread:
    by_id = {thread.id: thread for thread in review.threads}
    # It stays while others write, so that no thread changes under a half-written reply.
    first = next((thread.id for thread in review.threads if thread.status != "resolved"), review.threads[0].id)
    default = st.session_state.setdefault(f"{CHOSEN_THREAD}:first:{session.serial()}", first)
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
    # A click is about the thread as the run before drew it.
    shown, st.session_state["thread-shown"] = st.session_state.get("thread-shown", ""), thread.fingerprint
    key = f"answer:{thread.id}:{ledger.writes()}"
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
            with st.popover("Reopen", key=f"{key}:reopening"), st.form(f"{key}:reopen", border=False):
                reason = st.text_input("Why will the reply not do?", key=f"{key}:reason")
                is_reopened = st.form_submit_button("Reopen the thread")
        if is_resolved:
            _act(lambda: actions.resolve(review.governed, thread.id, shown))
        if is_reopened:
            _act(lambda: actions.reopen(review.governed, thread.id, reason, shown))
    if thread.status != "resolved":
        with st.expander("Reply again") if can_resolve else st.container():
            _reply_form(review, thread, key, shown)


def _reply_form(review: Review, thread: Thread, key: str, shown: str) -> None:
    mode = st.segmented_control("Reply", REPLY_MODES, format_func=str.capitalize, key=f"{key}:mode")
    if mode is None:
        show.bullets(f"{name.capitalize()}: {meaning}" for name, meaning in _MEANINGS.items())
        return
    show.note(_MEANINGS[mode])
    if mode == "defer" and (barred := next(replies.against_deferring(thread, review.now), None)):
        show.finding(Finding(barred.reason), "caution", small=True)
        return
    # A stale deferral may well still hold.
    earlier = thread.risk if mode == "defer" and thread.risk else ReplyText(mode=mode, rationale="")
    with st.form(f"{key}:reply", border=False, enter_to_submit=False):
        reply = ReplyInput(mode=mode, rationale=st.text_area("Rationale", earlier.rationale, key=f"{key}:rationale"))
        if mode == "defer":
            (one, two), (three, four) = st.columns(2), st.columns(2)
            last = max(choices.LAST_DAY, earlier.due or choices.LAST_DAY)
            due = four.date_input("Due date", earlier.due, max_value=last, key=f"{key}:due", format="YYYY-MM-DD")
            reply = replace(
                reply,
                follow_up=one.text_area("Follow-up plan", earlier.follow_up, key=f"{key}:follow-up"),
                trade_off=two.text_area("Trade-off", earlier.trade_off, key=f"{key}:trade-off"),
                owner=three.text_input("Owner", earlier.owner, key=f"{key}:owner"),
                due=str(due or ""),
            )
        guard = DecisionGuard(mode == "defer" and ledger.may_void(key))
        is_sent = st.form_submit_button("Post the reply", type="primary")
    # A slip in a form is not worth an event.
    if is_sent and (lacking := replies.read(reply, thread, review.governed.ledger.today)[1]):
        show.finding(Finding("Nothing was posted."), "stop", small=True, items=[each.reason for each in lacking])
    elif is_sent:
        _act(lambda: actions.reply(review.governed, thread.id, reply, guard, shown), key)


def _act(action: Callable[[], ThreadUpdate], form: str = "") -> None:
    with ledger.or_refused("Nothing was posted.", form):
        done = action()
        if not done.refusals:
            ledger.done(report.in_brief(done))
        st.session_state["reply-refused"] = [each.reason for each in done.refusals]
        st.rerun()  # the refusal is part of the thread now, and the form stays filled in
