"""Every way to add to a review, for the command line and the dashboard alike. A repeated call adds nothing."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, NamedTuple

from scorecard.base.errors import coded
from scorecard.base.wording import series
from scorecard.governance.checklist import snapshots
from scorecard.governance.diff.comparison import Diff
from scorecard.governance.ledger.chain import Event, as_bytes
from scorecard.governance.ledger.context import StudyContext, take_turn, turn_in
from scorecard.governance.ledger.governed_study import Project
from scorecard.governance.ledger.history import THREAD
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.ledger.watched_files import watch_files
from scorecard.governance.release.decision.guard import unless_it_voids
from scorecard.governance.review import replies
from scorecard.governance.review.changes import replaced_in
from scorecard.governance.review.gate import Obstacle, against_the_run, next_for, to_reply
from scorecard.governance.review.replies import ReplyInput
from scorecard.governance.review.state import Review, read_review, review_in
from scorecard.governance.review.threads import MOST_SETBACKS, REFUSAL, REOPEN, REPLY, RESOLVE, Thread, next_id
from scorecard.governance.review.topics import Topic, checked
from scorecard.plan.models.fields import parse_words

Quote = Callable[[Diff], dict[str, Any]]  # a change in words, which are the reports' job


class ThreadUpdate(NamedTuple):
    review: Review
    thread: Thread
    event: Event | None  # what was recorded, which may be a refusal
    refusals: Sequence[Obstacle] = ()

    @property
    def is_posted(self) -> bool:
        return self.event is not None and not self.refusals


class _Move(NamedTuple):
    turn: StudyContext
    review: Review
    is_agent: bool

    def record(self, kind: str, thread: str, data: dict[str, Any], refusals: Sequence[Obstacle] = ()) -> ThreadUpdate:
        run = self.review.run
        event = self.turn.record(kind, data | {"thread": thread, "agent": self.is_agent, "run": run and run.number})
        review = review_in(turn_in(self.turn.tx, self.turn.around), self.review)
        return ThreadUpdate(review, review.thread(thread), event, refusals)

    def leave(self, thread: Thread, *refusals: Obstacle) -> ThreadUpdate:
        return ThreadUpdate(self.review, thread, None, refusals)

    def has_said(self, event: Event, said: dict[str, Any]) -> bool:
        def plain(value: Any) -> Any:
            return value.split() if isinstance(value, str) else value

        is_own = (event.actor, event.data["agent"]) == (self.turn.tx.ledger.actor(), self.is_agent)
        return is_own and all(plain(event.data.get(key)) == plain(value) for key, value in said.items())


@dataclass(frozen=True)
class Reviewer:
    """Whoever acts on a study's threads. The ledger knows their name."""

    ledger: Ledger
    project: Project
    is_agent: bool = False
    may_void: bool = False  # a deferral is a risk that a standing decision does not have
    # For a page: it raises if the thread is no longer as its reader saw it.
    check_unchanged: Callable[[Thread], None] = lambda _: None

    def read(self) -> Review:
        return read_review(self.ledger, self.project)

    @contextmanager
    def _move(self, guard: Callable[[Review], object]) -> Iterator[_Move]:
        self.project.measurements  # noqa: B018 (it can take a while, so it is done before the ledger is locked)
        around = watch_files(self.project, self.ledger)
        with take_turn(self.ledger, around, lambda _: guard(self.read())) as turn:
            guard(review := review_in(turn))
            yield _Move(turn, review, self.is_agent)

    @contextmanager
    def _on(self, typed: str) -> Iterator[tuple[_Move, Thread]]:
        with self._move(lambda review: self.check_unchanged(review.thread(typed))) as move:
            yield move, move.review.thread(typed)

    def open(self, text: str, topic: Topic) -> ThreadUpdate:
        """It keeps the study as it stands, so that only a later change can answer it."""
        text = _words("text", text)
        files = self.project.read_trial_files()
        with self._move(lambda review: checked(topic, review.now)) as move:
            tx, review = move.turn.tx, move.review
            said = {"text": text, "about": checked(topic, review.now)._asdict()}
            if same := next((each for each in review.threads if move.has_said(each.events[0], said)), None):
                return move.leave(same)
            kept = snapshots.keep(tx, review.now, files) | {"unrecorded": list(review.unrecorded)}
            return move.record(THREAD, next_id(tx.events), said | kept)

    def reply(self, typed: str, reply: ReplyInput, quote: Quote) -> ThreadUpdate:
        with self._on(typed) as (move, thread):
            said, refusals = replies.read(reply, thread, self.ledger.today)
            is_whole = all(each.code == "due_in_the_past" for each in refusals)  # a repeat may come a day later
            if is_whole and not thread.is_outdated and any(move.has_said(each, said) for each in _standing(thread)):
                return move.leave(thread)
            if thread.status == "resolved":
                reason = f"{thread.id} is resolved. To answer it differently, reopen it first."
                return move.leave(
                    thread, Obstacle("thread_resolved", reason, ("review", "reopen", thread.id), thread.id)
                )
            if reply.mode == "defer":
                refusals = list(replies.against_deferring(thread, move.review.now)) or refusals
            if reply.mode == "accept" and not refusals:
                change, refusals = _change_for(thread, move, quote)
                said |= change
            if not refusals:
                figures = move.turn.tx.keep(move.review.figures[thread.topic])
                with unless_it_voids(move.turn, is_confirmed=self.may_void or reply.mode != "defer"):
                    return move.record(REPLY, thread.id, said | {"figures": figures})
            if thread.setbacks >= MOST_SETBACKS:  # counting on would only fill the ledger
                return move.leave(thread, *refusals)
            why = [{"code": each.code, "reason": each.reason} for each in refusals]
            return move.record(REFUSAL, thread.id, {"mode": reply.mode, "refusals": why}, refusals)

    def resolve(self, typed: str) -> ThreadUpdate:
        with self._on(typed) as (move, thread):
            if (left := next_for(thread)) is None:
                return move.leave(thread)
            if thread.needs_human and self.is_agent:
                reason = f"{thread.id} needs a human, so an agent cannot resolve it. Hand it over."
                return move.leave(thread, Obstacle("needs_human", reason, ("review", "show", thread.id), thread.id))
            if thread.reply is None or thread.is_outdated:
                return move.leave(thread, left._replace(code="reply_outdated" if thread.reply else "no_reply"))
            return move.record(RESOLVE, thread.id, {"reply": thread.reply.number})

    def reopen(self, typed: str, reason: str = "") -> ThreadUpdate:
        reason = reason.strip() and _words("reason", reason)
        with self._on(typed) as (move, thread):
            return move.leave(thread) if thread.status == "open" else move.record(REOPEN, thread.id, {"reason": reason})


def _words(place: str, typed: str) -> str:
    if not typed.strip():
        raise coded(f"{place}_invalid", place, "it is empty. Write your objection or question.")
    try:
        return parse_words(typed)
    except ValueError as error:
        raise coded(f"{place}_invalid", place, str(error)) from None


def _standing(thread: Thread) -> list[Event]:
    """The replies that still hold, so that saying one again would add nothing."""
    if (last := thread.reply) is None or last.data["mode"] == "defer":  # each deferral replaces the one before
        return thread.replies[-1:]
    return list(
        takewhile(
            lambda each: all(each.data[key] == last.data[key] for key in ("mode", "figures")), thread.replies[::-1]
        )
    )


def _change_for(thread: Thread, move: _Move, quote: Quote) -> tuple[dict[str, str], list[Obstacle]]:
    """What an acceptance records, or why there can be none."""
    tx, review = move.turn.tx, move.review
    opened = snapshots.reopen(tx, thread.events[0])._replace(name=f"{thread.id} as opened")
    diff = Diff(opened, review.now._replace(name=f"run {review.run.number}" if review.run else "now", event=review.run))
    refusals = list(against_the_run(review))
    if (replaced := replaced_in(diff, thread.topic)) is None:
        reason = f"Nothing has changed since {thread.id} was opened."
        if earlier := thread.events[0].data["unrecorded"]:
            reason += f" The change to {series(earlier)} came before it: if that meets it, clarify."
        fix = "Make the change and record it, or clarify or defer."
        refusals.insert(0, Obstacle("no_change", f"{reason} {fix}", to_reply(thread), thread.id))
    if refusals:
        return {}, refusals
    return {"quote": tx.keep(as_bytes(quote(diff))), "replaced": tx.keep(as_bytes(replaced))}, []
