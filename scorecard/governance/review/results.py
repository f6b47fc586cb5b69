"""The JSON of `scorecard review`. docs/governance/reference/agents.md has the keys."""

from collections.abc import Sequence
from typing import Any

from scorecard.governance.checklist.snapshots import summary
from scorecard.governance.ledger.chain import Event
from scorecard.governance.review.actions import ThreadUpdate
from scorecard.governance.review.gate import Obstacle, next_for
from scorecard.governance.review.gate_report import Caller, caveats
from scorecard.governance.review.state import Review
from scorecard.governance.review.threads import Thread

_DEFERRAL = ("follow_up", "trade_off", "owner", "due")
_SAID = ("agent", "run", "text", "mode", "rationale", *_DEFERRAL, "refusals", "reason")


def _obstacle(obstacle: Obstacle, caller: Caller) -> dict[str, Any]:
    code, reason, _, thread, check = obstacle
    return {"code": code, "reason": reason, "next": caller.next_for(obstacle), "thread": thread, "check": check}


def _post(event: Event, review: Review) -> dict[str, Any]:
    record = {"event": event.number, "kind": event.kind, "at": event.at, "actor": event.actor}
    record |= {key: event.data[key] for key in _SAID if key in event.data}
    return record | ({"quote": review.quotes[event.number]} if event.number in review.quotes else {})


def of_thread(thread: Thread, review: Review, caller: Caller) -> dict[str, Any]:
    left = next_for(thread)
    return {
        "id": thread.id,
        "status": thread.status,
        "needs_human": thread.needs_human,
        "setbacks": thread.setbacks,
        "text": thread.text,
        "about": thread.topic._asdict(),
        "run": thread.events[0].data["run"],
        "mode": thread.reply and thread.reply.data["mode"],
        "moved": [each._asdict() | {"candidate": each.candidate or None} for each in thread.moved],
        "undone": list(thread.undone),
        "history": [_post(event, review) for event in thread.events],
        "next": left and caller.next_for(left),
    }


def _of_study(review: Review) -> dict[str, Any]:
    risks = [
        {"thread": thread.id, "text": thread.text, "about": thread.topic._asdict()}
        | {key: reply.data[key] for key in ("rationale", *_DEFERRAL)}
        for thread, reply in review.risks
    ]
    return {"task": review.now.project.task, "version": review.now.project.version, "residual_risks": risks}


def of_list(review: Review, caller: Caller) -> dict[str, Any]:
    return _of_study(review) | {"threads": [of_thread(thread, review, caller) for thread in review.threads]}


def of_action(done: ThreadUpdate, caller: Caller) -> dict[str, Any]:
    return {
        "ok": not done.refusals,
        "code": done.refusals[0].code if done.refusals else None,
        "refusals": [_obstacle(each, caller) for each in done.refusals],
        "posted": done.is_posted,
        "thread": of_thread(done.thread, done.review, caller),
    }


def of_gate(review: Review, left: Sequence[Obstacle], caller: Caller) -> dict[str, Any]:
    return _of_study(review) | {
        "passed": not left,
        "left": [_obstacle(each, caller) for each in left],
        "plan": caller.plan and str(caller.plan),
        "run": review.run and review.run.number,
        "result": summary(review.now.outcome),
        "caveats": list(caveats(review)),
    }
