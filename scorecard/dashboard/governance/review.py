"""The Review page's parts: what the final gate still wants, and one thread with the ways to answer it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby

import streamlit as st

from scorecard.base import bundled
from scorecard.base.errors import refusal
from scorecard.dashboard import choices, session, show
from scorecard.dashboard.governance import ledger
from scorecard.dashboard.governance.comments import CHOSEN_THREAD
from scorecard.document import html
from scorecard.document.blocks import Finding
from scorecard.governance.checklist import actions
from scorecard.governance.diff.report import quote
from scorecard.governance.review import gate_report, replies, report
from scorecard.governance.review.actions import Reviewer, ThreadUpdate
from scorecard.governance.review.gate import Obstacle, next_for
from scorecard.governance.review.replies import MODES, ReplyInput
from scorecard.governance.review.state import Review
from scorecard.governance.review.threads import Thread

_MEANINGS = {
    "accept": "The objection is right, and it has been fixed. The reply will quote the change and what it did.",
    "clarify": "It is a question or a misunderstanding. Explain it; nothing changes.",
    "defer": "The objection is right, but too costly now. It is carried forward as a residual risk.",
}


def left_to_do(reviewer: Reviewer, review: Review, left: Sequence[Obstacle]) -> None:
    """What is not about a thread, each with the way to do it here where there is one."""
    caller = gate_report.Caller(reviewer.project.path, reviewer.ledger.path)
    has_one_to_run = not all(each.check.is_by_hand for each in review.now.checklist.having("unverified"))
    for command, group in groupby((each for each in left if each.thread is None), key=lambda each: each.command):
        with st.container(border=True, gap="xsmall"):
            for each in (alike := list(group)):
                show.text(each.reason)
            if command[0] in ("freeze", "attest", "overrule") and "--new-version" not in command:
                title = "Freeze it" if command[0] == "freeze" else "Enter it"
                st.page_link(
                    bundled.PAGES / "checklist.py", label=f"{title} on the Checklist page", icon=":material/checklist:"
                )
            elif all(each.code in ("no_run", "run_not_current") for each in alike) and not has_one_to_run:
                _record_button(reviewer)
            elif command[0] == "freeze" and not reviewer.project.path:
                show.note("Give the plan a new version, upload it again, and freeze it on the Checklist page.")
            else:
                show.note("This takes a terminal:")
                st.code(caller.line(command), language=None, wrap_lines=True)


def _record_button(reviewer: Reviewer) -> None:
    show.note("Recording keeps the plan and the trial files in the ledger for good, with all that they hold.")
    if st.button("Record this run"):
        with ledger.or_refused("It was not recorded."):
            ledger.done(f"Recorded as run {actions.save(reviewer.ledger, reviewer.project)[0].number}.")


def chosen_thread(review: Review) -> Thread:
    by_id = {thread.id: thread for thread in review.threads}
    if wanted := st.session_state.pop(f"{CHOSEN_THREAD}:next", None):
        st.session_state[CHOSEN_THREAD] = wanted
    # It stays while others write, so that no thread changes under a half-written reply.
    first = next((thread.id for thread in review.threads if thread.status != "resolved"), review.threads[0].id)
    default = st.session_state.setdefault(f"{CHOSEN_THREAD}:first:{session.serial()}", first)
    default = default if default in by_id else first
    return by_id[choices.one("Thread", list(by_id), CHOSEN_THREAD, default, lambda name: report.label(by_id[name]))]


def conversation(thread: Thread, review: Review) -> None:
    show.subheader(report.headline(thread))
    for post in report.posts(thread, review):
        parts = [f"<p>{html.element('b', post.act)} {html.element('small', f'{post.who}, {post.when}')}</p>"]
        parts += [html.element("div", post.text)] if post.text else []
        parts += [html.element("small", title) + html.bullets(lines) for title, lines in post.details.items()]
        st.html(show.with_its_lines(f'<div class="sc-post">{"".join(parts)}</div>'))
    if (thread.is_outdated or thread.needs_human) and (left := next_for(thread)):
        show.finding(Finding(left.reason), "caution", small=True)
    show.titled(report.moved_figures(thread, review), whole=True)


def answer(reviewer: Reviewer, review: Review, thread: Thread) -> None:
    reviewer = replace(reviewer, check_unchanged=_as_shown(thread))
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
            _act(lambda: reviewer.resolve(thread.id))
        if is_reopened:
            _act(lambda: reviewer.reopen(thread.id, reason))
    if thread.status != "resolved":
        with st.expander("Reply again") if can_resolve else st.container():
            _reply_form(reviewer, review, thread, key)


def _as_shown(thread: Thread) -> Callable[[Thread], None]:
    """A click is about the thread as the run before drew it."""

    def state(each: Thread) -> object:
        return each.id, each.events[-1].number, each.figures

    shown, st.session_state["thread-shown"] = st.session_state.get("thread-shown"), state(thread)

    def check(fresh: Thread) -> None:
        if state(fresh) != shown:
            raise refusal(fresh.id, "it or its figures have changed since it was shown. Read it, and try again.")

    return check


def _reply_form(reviewer: Reviewer, review: Review, thread: Thread, key: str) -> None:
    mode = st.segmented_control("Reply", MODES, format_func=str.capitalize, key=f"{key}:mode")
    if mode is None:
        show.bullets(f"{name.capitalize()}: {meaning}" for name, meaning in _MEANINGS.items())
        return
    show.note(_MEANINGS[mode])
    if mode == "defer" and (barred := next(replies.against_deferring(thread, review.now), None)):
        show.finding(Finding(barred.reason), "caution", small=True)
        return
    earlier = thread.risk.data if mode == "defer" and thread.risk else {}  # a stale deferral may well still hold
    with st.form(f"{key}:reply", border=False, enter_to_submit=False):
        reply = ReplyInput(
            mode=mode, rationale=st.text_area("Rationale", earlier.get("rationale", ""), key=f"{key}:rationale")
        )
        if mode == "defer":
            (one, two), (three, four) = st.columns(2), st.columns(2)
            then = date.fromisoformat(earlier["due"]) if earlier else None
            last = max(choices.LAST_DAY, then or choices.LAST_DAY)
            due = four.date_input("Due date", then, max_value=last, key=f"{key}:due", format="YYYY-MM-DD")
            reply = replace(
                reply,
                follow_up=one.text_area("Follow-up plan", earlier.get("follow_up", ""), key=f"{key}:follow-up"),
                trade_off=two.text_area("Trade-off", earlier.get("trade_off", ""), key=f"{key}:trade-off"),
                owner=three.text_input("Owner", earlier.get("owner", ""), key=f"{key}:owner"),
                due=str(due or ""),
            )
        reviewer = replace(reviewer, may_void=mode == "defer" and ledger.may_void(key))
        is_sent = st.form_submit_button("Post the reply", type="primary")
    # A slip in a form is not worth an event.
    if is_sent and (lacking := replies.read(reply, thread, reviewer.ledger.today)[1]):
        show.finding(Finding("Nothing was posted."), "stop", small=True, items=[each.reason for each in lacking])
    elif is_sent:
        _act(lambda: reviewer.reply(thread.id, reply, quote), key)


def _act(action: Callable[[], ThreadUpdate], form: str = "") -> None:
    with ledger.or_refused("Nothing was posted.", form):
        done = action()
        if not done.refusals:
            ledger.done(report.in_brief(done))
        st.session_state["reply-refused"] = [each.reason for each in done.refusals]
        st.rerun()  # the refusal is part of the thread now, and the form stays filled in
