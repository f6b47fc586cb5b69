"""A thread, derived from its events.

open ── reply ──▶ answered ── resolve ──▶ resolved ── its figures change ──▶ stale ── reply ──▶ answered
 ▲                   │                       │                                 │
 └───────────────────┴─────── reopen ────────┴─────────────────────────────────┘
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from scorecard.base.errors import coded
from scorecard.base.wording import quoted, series
from scorecard.governance.ledger.chain import Event
from scorecard.governance.ledger.history import THREAD
from scorecard.governance.review.figures import FigureChange
from scorecard.governance.review.topics import Topic

REPLY = "reply"
REFUSAL = "refusal"
RESOLVE = "resolve"
REOPEN = "reopen"
KINDS = (THREAD, REPLY, REFUSAL, RESOLVE, REOPEN)
MOST_SETBACKS = 3

ThreadStatus = Literal["open", "answered", "resolved", "stale"]


@dataclass(frozen=True)
class Thread:
    events: Sequence[Event]  # the first opened it
    figures: str = ""  # the digest of those that it is about, as they are now
    moved: Sequence[FigureChange] = ()  # since its reply
    undone: Sequence[str] = ()  # of what its reply accepted: the parts that are again as they were

    @property
    def id(self) -> str:
        return str(self.events[0].data["thread"])

    @property
    def text(self) -> str:
        return str(self.events[0].data["text"])

    @property
    def topic(self) -> Topic:
        return Topic(**self.events[0].data["about"])

    @property
    def _round(self) -> Sequence[Event]:
        """Its events since it was last opened."""
        return self.events[max(at for at, event in enumerate(self.events) if event.kind in (THREAD, REOPEN)) :]

    @property
    def replies(self) -> list[Event]:
        return [event for event in self._round if event.kind == REPLY]

    @property
    def reply(self) -> Event | None:
        return next(reversed(self.replies), None)

    @property
    def risk(self) -> Event | None:
        """The reply that deferred it. A later explanation does not take the risk away; a fix or a reopening does."""
        last = next((event for event in reversed(self.replies) if event.data["mode"] != "clarify"), None)
        return last if last and last.data["mode"] == "defer" else None

    @property
    def is_outdated(self) -> bool:
        return bool(self.moved or self.undone)

    @property
    def status(self) -> ThreadStatus:
        last = next(event for event in reversed(self._round) if event.kind != REFUSAL)
        if last.kind == RESOLVE:
            return "stale" if self.is_outdated else "resolved"
        return "answered" if last.kind == REPLY else "open"

    @property
    def setbacks(self) -> int:
        return sum(event.kind in (REFUSAL, REOPEN) for event in self.events)

    @property
    def needs_human(self) -> bool:
        return self.setbacks >= MOST_SETBACKS and self.status != "resolved"


def next_id(events: Sequence[Event]) -> str:
    """Across the ledger, so that an id also names its study."""
    return f"R{1 + sum(event.kind == THREAD for event in events)}"


def opening_of(events: Sequence[Event], typed: str, within: str) -> Event:
    openings = {event.data["thread"]: event for event in events if event.kind == THREAD}
    if opening := openings.get(re.sub(r"^#?R?0*", "R", typed.strip().upper())):
        return opening
    known = f"Its latest are {series(list(openings)[-6:])}." if openings else "It has none yet."
    raise coded("unknown_thread", "thread", f"{within} has no thread {quoted(typed)}. {known}")
