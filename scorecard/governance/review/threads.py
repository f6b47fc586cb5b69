"""A thread, derived from its events.

open ── reply ──▶ answered ── resolve ──▶ resolved ── its figures change ──▶ stale ── reply ──▶ answered
 ▲                   │                       │                                 │
 └───────────────────┴─────── reopen ────────┴─────────────────────────────────┘
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from scorecard.base.wording import printable, series
from scorecard.governance.ledger.events import (
    Events,
    PostEvent,
    RefusalEvent,
    ReopenEvent,
    ReplyEvent,
    ResolveEvent,
    ThreadEvent,
)
from scorecard.governance.ledger.records import Topic
from scorecard.governance.review.figures import FigureChange
from scorecard.governance.review.thread_rules import ThreadStatus, needs_human, risk_among


@dataclass(frozen=True)
class Thread:
    """An objection, with all that was posted on it."""

    opening: ThreadEvent
    events: Sequence[PostEvent]  # from the opening on
    figures: str = ""  # the digest of those that it is about, as they are now
    moved: Sequence[FigureChange] = ()  # since its reply
    undone: Sequence[str] = ()  # of what its reply accepted: the parts that are again as they were

    @property
    def id(self) -> str:
        return self.opening.thread

    @property
    def text(self) -> str:
        return self.opening.text

    @property
    def topic(self) -> Topic:
        return self.opening.about

    @property
    def fingerprint(self) -> str:
        """It changes with every post, and with its figures."""
        return f"{self.id} {self.events[-1].number} {self.figures}"

    @property
    def _round(self) -> Events:
        """Its events since it was last opened."""
        start = max(at for at, event in enumerate(self.events) if isinstance(event, ThreadEvent | ReopenEvent))
        return Events(self.events[start:])

    @property
    def replies(self) -> list[ReplyEvent]:
        return self._round.of_kind(ReplyEvent)

    @property
    def reply(self) -> ReplyEvent | None:
        return self._round.last(ReplyEvent)

    @property
    def risk(self) -> ReplyEvent | None:
        return risk_among(self.replies)

    @property
    def is_outdated(self) -> bool:
        return bool(self.moved or self.undone)

    @property
    def why_outdated(self) -> str:
        if self.undone:
            return f"a change that it accepted, to {printable(series(self.undone, most=3))}, has been undone since"
        return "its figures have changed since it was answered" if self.moved else ""

    @property
    def status(self) -> ThreadStatus:
        last = self._round.last(ReplyEvent, ResolveEvent)
        if isinstance(last, ResolveEvent):
            return "stale" if self.is_outdated else "resolved"
        return "answered" if last else "open"

    @property
    def setbacks(self) -> int:
        return sum(isinstance(event, RefusalEvent | ReopenEvent) for event in self.events)

    @property
    def needs_human(self) -> bool:
        return needs_human(self)


def threads_in(events: Events) -> list[Thread]:
    posts = defaultdict[str, list[PostEvent]](list)
    for event in events.of_kind(PostEvent):
        posts[event.thread].append(event)
    return [Thread(opening, posts[opening.thread]) for opening in events.of_kind(ThreadEvent)]
