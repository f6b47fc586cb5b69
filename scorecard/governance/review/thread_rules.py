"""What holds for a thread wherever it lives, in a ledger or on a pull request."""

from collections.abc import Sequence
from typing import Literal, Protocol, TypeVar

from scorecard.governance.ledger.records import ReplyText
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.steps import OnThread, Reply, Step

MOST_SETBACKS = 3

ThreadStatus = Literal["open", "answered", "resolved", "stale"]
AnyReply = TypeVar("AnyReply", bound=ReplyText)


class AnyThread(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def status(self) -> ThreadStatus: ...

    @property
    def setbacks(self) -> int: ...

    @property
    def why_outdated(self) -> str:
        """Why its reply no longer holds, as a clause. Empty where it does."""


def needs_human(thread: AnyThread) -> bool:
    return thread.setbacks >= MOST_SETBACKS and thread.status != "resolved"


def risk_among(replies: Sequence[AnyReply]) -> AnyReply | None:
    """The one that deferred a thread. An explanation takes no risk away."""
    last = next((reply for reply in reversed(replies) if reply.mode != "clarify"), None)
    return last if last and last.mode == "defer" else None


def have_the_same_words(one: ReplyText, other: ReplyText) -> bool:
    return all(str(getattr(one, key)).split() == str(getattr(other, key)).split() for key in ReplyText.model_fields)


def next_for(thread: AnyThread) -> Obstacle | None:
    if thread.status == "resolved":
        return None
    step: Step = Reply(thread.id)
    if thread.status == "open":
        code, reason = "thread_open", "awaits a reply."
    elif thread.status == "stale":
        code, reason = "thread_stale", f"is stale: {thread.why_outdated}."
    elif thread.why_outdated:
        code, reason = "reply_outdated", f"needs a new reply: {thread.why_outdated}."
    else:
        code, reason, step = "thread_answered", "is answered, and not yet resolved.", OnThread("resolve", thread.id)
    if needs_human(thread):
        code, reason = "needs_human", f"{reason} After {MOST_SETBACKS} replies that did not hold, it needs a human."
    return Obstacle(code, f"{thread.id} {reason}", step, thread=thread.id)


def against_resolving(thread: AnyThread, *, has_a_reply: bool, is_agent: bool) -> Obstacle | None:
    if (left := next_for(thread)) is None:
        return None
    if needs_human(thread) and is_agent:
        reason = f"{thread.id} needs a human, so an agent cannot resolve it. Hand it over."
        return Obstacle("needs_human", reason, OnThread("show", thread.id), thread.id)
    if not has_a_reply or thread.why_outdated:
        return left._replace(code="reply_outdated" if has_a_reply else "no_reply")
    return None
