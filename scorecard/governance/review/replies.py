"""The three ways to answer, and what each needs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

from scorecard.base.dates import parse_date
from scorecard.base.errors import coded
from scorecard.base.wording import quoted, series
from scorecard.governance.checklist.snapshots import Snapshot
from scorecard.governance.ledger.records import ReplyText, Topic
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.review.threads import Thread
from scorecard.governance.review.topics import checks_of, gates_of
from scorecard.governance.steps import REPLY_MODES, Reply, ReplyMode
from scorecard.plan.models.fields import as_word, parse_name, parse_words

_FIELDS: dict[str, tuple[str, Callable[[str], object]]] = {
    "rationale": ("a rationale", parse_words),
    "follow_up": ("a follow-up plan", parse_words),
    "trade_off": ("the trade-off", parse_words),
    "owner": ("an owner", lambda typed: parse_words(parse_name(typed))),
    "due": ("a due date", parse_date),
}


@dataclass(frozen=True, kw_only=True)
class ReplyInput:
    """A reply, as it was typed."""

    mode: ReplyMode
    rationale: str = ""
    follow_up: str = ""
    trade_off: str = ""
    owner: str = ""
    due: str = ""


def parse_mode(typed: str) -> ReplyMode:
    word = as_word(typed)
    for mode in REPLY_MODES:
        if mode == ("accept" if word == "fix" else word):
            return mode
    raise coded("unknown_mode", "mode", f"found {quoted(typed)}, expected accept (or fix), clarify or defer.")


def read(reply: ReplyInput, thread_id: str, today: date) -> tuple[ReplyText | None, list[Obstacle]]:
    """What it says, if that is whole, and what speaks against it."""
    said: dict[str, Any] = {"mode": reply.mode}
    faults = []
    for field, (words, parse) in _FIELDS.items():
        typed = getattr(reply, field).strip()
        if field != "rationale" and reply.mode != "defer":
            faults += [("only_for_defer", f"Only a deferral takes {words}. Leave it out.")] if typed else []
        elif not typed:
            faults.append((f"{field}_missing", f"To {reply.mode}, give {words}."))
        else:
            try:
                said[field] = parse(typed)
            except ValueError as error:
                faults.append((f"{field}_invalid", f"As {words}: {error}"))
    text = None if faults else ReplyText(**said)
    if said.get("due", today) < today:
        faults.append(("due_in_the_past", f"The due date, {said['due']}, has passed. Give one from {today} on."))
    return text, [Obstacle(*fault, Reply(thread_id, (reply.mode,)), thread_id) for fault in faults]


def against_deferring(thread: Thread, now: Snapshot) -> Iterator[Obstacle]:
    if missed := not_passed(thread.topic, now):
        reason = f"A failed or unverified gate or check cannot be deferred: {series(missed, most=4)}."
        fix = "Fix it and accept, or clarify why it stands."
        yield Obstacle("cannot_defer", f"{reason} {fix}", Reply(thread.id, ("accept", "clarify")), thread.id)


def not_passed(topic: Topic, now: Snapshot) -> list[str]:
    """Nothing tells what the words of a general objection mean, so it might be about any check that has failed."""
    if topic.kind == "study":
        return [f"the check {each.name} (fail)" for each in now.checklist.open if each.verdict.status == "fail"]
    states = [(f"the check {each.name}", each.verdict.status) for each in checks_of(topic, now)]
    states += [(f"{gate.gate.name} of {candidate}", gate.status) for candidate, gate in gates_of(topic, now)]
    return [f"{name} ({status})" for name, status in states if status != "pass"]
