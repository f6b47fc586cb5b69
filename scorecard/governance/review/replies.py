"""The three ways to answer, and what each needs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, get_args

from scorecard.base.dates import parse_date
from scorecard.base.errors import coded
from scorecard.base.wording import quoted, series
from scorecard.governance.checklist.snapshots import Snapshot
from scorecard.governance.review.gate import Obstacle, to_reply
from scorecard.governance.review.threads import Thread
from scorecard.governance.review.topics import Topic, checks_of, gates_of
from scorecard.plan.models.fields import as_word, parse_name, parse_words

Mode = Literal["accept", "clarify", "defer"]
MODES: tuple[Mode, ...] = get_args(Mode)

_FIELDS: dict[str, tuple[str, Callable[[str], str]]] = {
    "rationale": ("a rationale", parse_words),
    "follow_up": ("a follow-up plan", parse_words),
    "trade_off": ("the trade-off", parse_words),
    "owner": ("an owner", lambda typed: parse_words(parse_name(typed))),
    "due": ("a due date", lambda typed: parse_date(typed).isoformat()),
}


@dataclass(frozen=True, kw_only=True)
class ReplyInput:
    """As it was typed."""

    mode: Mode
    rationale: str = ""
    follow_up: str = ""
    trade_off: str = ""
    owner: str = ""
    due: str = ""


def parse_mode(typed: str) -> Mode:
    word = as_word(typed)
    for mode in MODES:
        if mode == ("accept" if word == "fix" else word):
            return mode
    raise coded("unknown_mode", "mode", f"found {quoted(typed)}, expected accept (or fix), clarify or defer.")


def read(reply: ReplyInput, thread: Thread, today: date) -> tuple[dict[str, Any], list[Obstacle]]:
    """What it says, and what it lacks."""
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
    if "due" in said and date.fromisoformat(said["due"]) < today:
        faults.append(("due_in_the_past", f"The due date, {said['due']}, has passed. Give one from {today} on."))
    return said, [Obstacle(*fault, to_reply(thread, reply.mode), thread.id) for fault in faults]


def against_deferring(thread: Thread, now: Snapshot) -> Iterator[Obstacle]:
    if missed := not_passed(thread.topic, now):
        reason = f"A failed or unverified gate or check cannot be deferred: {series(missed, most=4)}."
        fix = "Fix it and accept, or clarify why it stands."
        yield Obstacle("cannot_defer", f"{reason} {fix}", to_reply(thread, "<accept|clarify>"), thread.id)


def not_passed(topic: Topic, now: Snapshot) -> list[str]:
    """Nothing tells what the words of a general objection mean, so it might be about any check that has failed."""
    if topic.kind == "study":
        return [f"the check {each.name} (fail)" for each in now.checklist.open if each.verdict.status == "fail"]
    states = [(f"the check {each.name}", each.verdict.status) for each in checks_of(topic, now)]
    states += [(f"{gate.gate.name} of {candidate}", gate.status) for candidate, gate in gates_of(topic, now)]
    return [f"{name} ({status})" for name, status in states if status != "pass"]
