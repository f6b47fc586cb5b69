"""Every way to add to a review, for the command line and the dashboard alike. A repeated call adds nothing.

`shown` is the fingerprint of the thread as a page drew it. The action is refused if that has changed since.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple, TypeVar

from scorecard.base.errors import coded, refusal
from scorecard.base.wording import series
from scorecard.governance.checklist import snapshots
from scorecard.governance.diff.comparison import Diff
from scorecard.governance.diff.report import quote
from scorecard.governance.ledger.context import StudyContext, WriteGuard, writing
from scorecard.governance.ledger.events import (
    PostEvent,
    RefusalEvent,
    ReopenEvent,
    ReplyEvent,
    ResolveEvent,
    ThreadEvent,
)
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.records import CodedReason, ReplyText, Topic
from scorecard.governance.ledger.store import Transaction
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.review import replies
from scorecard.governance.review.changes import replaced_in
from scorecard.governance.review.gate import against_the_run
from scorecard.governance.review.replies import ReplyInput
from scorecard.governance.review.state import Review, review_in
from scorecard.governance.review.thread_rules import MOST_SETBACKS, against_resolving, have_the_same_words
from scorecard.governance.review.threads import Thread
from scorecard.governance.review.topics import checked_topic
from scorecard.governance.steps import OnThread, Reply
from scorecard.plan.models.fields import parse_words

Found = TypeVar("Found")


class ThreadUpdate(NamedTuple):
    """A thread after an action on it."""

    review: Review
    thread: Thread
    event: PostEvent | None = None  # what was recorded, which may be a refusal
    refusals: Sequence[Obstacle] = ()

    @property
    def is_posted(self) -> bool:
        return self.event is not None and not self.refusals


def open_thread(governed: GovernedStudy, text: str, topic: Topic) -> ThreadUpdate:
    """It keeps the study as it stands, so that only a later change can answer it."""
    text, trial_files = _words("text", text), governed.read_trial_files()
    with _reviewing(governed, lambda review: checked_topic(topic, review.now)) as (context, review, about):
        for thread in review.threads:
            if (thread.topic, thread.text.split()) == (about, text.split()) and _is_own(thread.opening, governed):
                return ThreadUpdate(review, thread)
        # Counted across the ledger, so that an id also names its study.
        header = _header(context, review, f"R{1 + len(context.tx.events.of_kind(ThreadEvent))}")
        kept = dict(snapshots.keep(context.tx, review.now, trial_files))
        event = ThreadEvent(**header, **kept, text=text, about=about, unrecorded=list(review.unrecorded))
        return _post(context, review, event)


def reply(
    governed: GovernedStudy, typed: str, given: ReplyInput, guard: WriteGuard, shown: str | None = None
) -> ThreadUpdate:
    with _reviewing(governed, partial(_thread, typed, shown)) as (context, review, thread):
        text, refusals = replies.read(given, thread.id, governed.ledger.today)
        if text and _is_a_repeat(text, thread, governed):  # even once its due date has passed
            return ThreadUpdate(review, thread)
        if thread.status == "resolved":
            reason = f"{thread.id} is resolved. To answer it differently, reopen it first."
            return _refused(review, thread, Obstacle("thread_resolved", reason, OnThread("reopen", thread.id)))
        change: dict[str, Any] = {}
        if given.mode == "defer":
            refusals = list(replies.against_deferring(thread, review.now)) or refusals
        if given.mode == "accept" and not refusals:
            change, refusals = _keep_change(context.tx, review, thread)
        if text and not refusals:
            # Only a deferral can void a decision: it is a risk which that does not have.
            with guard.around(context) if given.mode == "defer" else nullcontext():
                said, figures = text.model_dump(exclude_unset=True), context.tx.keep(review.figures[thread.topic])
                event = ReplyEvent(**_header(context, review, thread.id), **said, **change, figures=figures)
                return _post(context, review, event)
        if thread.setbacks >= MOST_SETBACKS:  # counting on would only fill the ledger
            return ThreadUpdate(review, thread, None, refusals)
        why = [CodedReason(code=each.code, reason=each.reason) for each in refusals]
        refused = RefusalEvent(**_header(context, review, thread.id), mode=given.mode, refusals=why)
        return _post(context, review, refused)._replace(refusals=refusals)


def resolve(governed: GovernedStudy, typed: str, shown: str | None = None) -> ThreadUpdate:
    with _reviewing(governed, partial(_thread, typed, shown)) as (context, review, thread):
        if against := against_resolving(thread, has_a_reply=bool(thread.reply), is_agent=governed.ledger.is_agent):
            return _refused(review, thread, against)
        if thread.status == "resolved" or thread.reply is None:
            return ThreadUpdate(review, thread)
        return _post(context, review, ResolveEvent(**_header(context, review, thread.id), reply=thread.reply.number))


def reopen(governed: GovernedStudy, typed: str, reason: str = "", shown: str | None = None) -> ThreadUpdate:
    reason = reason.strip() and _words("reason", reason)
    with _reviewing(governed, partial(_thread, typed, shown)) as (context, review, thread):
        if thread.status == "open":
            return ThreadUpdate(review, thread)
        return _post(context, review, ReopenEvent(**_header(context, review, thread.id), reason=reason))


@contextmanager
def _reviewing(
    governed: GovernedStudy, find: Callable[[Review], Found]
) -> Iterator[tuple[StudyContext, Review, Found]]:
    """`find` gives what the action is about, or raises."""
    governed.measurements  # noqa: B018 (it can take a while, so it is done before the ledger is locked)
    with writing(governed, precheck=lambda context: find(review_in(context))) as context:
        yield context, (review := review_in(context)), find(review)


def _thread(typed: str, shown: str | None, review: Review) -> Thread:
    if shown not in (None, (thread := review.thread(typed)).fingerprint):
        raise refusal(thread.id, "it or its figures have changed since it was shown. Read it, and try again.")
    return thread


def _header(context: StudyContext, review: Review, thread: str) -> dict[str, Any]:
    """The fields of `PostEvent`."""
    run = review.run.number if review.run else None
    return context.header() | {"thread": thread, "agent": context.governed.ledger.is_agent, "run": run}


def _post(context: StudyContext, before: Review, event: PostEvent) -> ThreadUpdate:
    event, review = context.record(event), review_in(context, before)
    return ThreadUpdate(review, review.thread(event.thread), event)


def _refused(review: Review, thread: Thread, obstacle: Obstacle) -> ThreadUpdate:
    return ThreadUpdate(review, thread, None, [obstacle._replace(thread=thread.id)])


def _words(place: str, typed: str) -> str:
    if not typed.strip():
        raise coded(f"{place}_invalid", place, "it is empty. Write your objection or question.")
    try:
        return parse_words(typed)
    except ValueError as error:
        raise coded(f"{place}_invalid", place, str(error)) from None


def _is_own(event: PostEvent, governed: GovernedStudy) -> bool:
    return (event.actor, event.agent) == (governed.ledger.actor(), governed.ledger.is_agent)


def _is_a_repeat(text: ReplyText, thread: Thread, governed: GovernedStudy) -> bool:
    """Of a reply that still holds, so that saying it again would add nothing."""
    if (last := thread.reply) is None or thread.is_outdated:
        return False
    alike = takewhile(lambda each: (each.mode, each.figures) == (last.mode, last.figures), thread.replies[::-1])
    holding = [last] if last.mode == "defer" else alike  # each deferral replaces the one before
    return any(_is_own(each, governed) and have_the_same_words(each, text) for each in holding)


def _keep_change(tx: Transaction, review: Review, thread: Thread) -> tuple[dict[str, str], list[Obstacle]]:
    """The fields that only an acceptance has, or why there can be none."""
    opened = snapshots.reopen(tx, thread.opening)._replace(name=f"{thread.id} as opened")
    diff = Diff(opened, review.now._replace(name=f"run {review.run.number}" if review.run else "now", event=review.run))
    refusals = against_the_run(review)
    if (replaced := replaced_in(diff, thread.topic)) is None:
        reason = f"Nothing has changed since {thread.id} was opened."
        if earlier := thread.opening.unrecorded:
            reason += f" The change to {series(earlier)} came before it: if that meets it, clarify."
        fix = "Make the change and record it, or clarify or defer."
        refusals.insert(0, Obstacle("no_change", f"{reason} {fix}", Reply(thread.id), thread.id))
    if refusals:
        return {}, refusals
    return {"quote": tx.keep_document(quote(diff)), "replaced": tx.keep_document(replaced)}, []
