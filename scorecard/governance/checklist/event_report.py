"""One event in full: what it records, the study that it keeps, and what its commands printed."""

import re
from typing import Any

from scorecard.base.wording import printable, printable_lines
from scorecard.document.blocks import Finding, Heading, Report
from scorecard.document.grid import Cell, of_words
from scorecard.governance.checklist.snapshots import Snapshot
from scorecard.governance.ledger.events import Event, FreezeEvent, RefusalEvent, ReplyEvent, RunEvent
from scorecard.governance.ledger.records import CommandOutput, Quote
from scorecard.governance.ledger.report import EventRecord, what
from scorecard.governance.ledger.store import Transaction
from scorecard.plan.checklist import check_name
from scorecard.selection.report import checklist, freezes, switching

_STATED = ("anchor", "evidence", "note", "text", "rationale", "follow_up", "trade_off", "owner", "due", "reason")


class PrintedOutput(CommandOutput):
    text: str


class EventDetails(EventRecord):
    outputs: list[PrintedOutput]
    as_recorded: bool | None  # whether the study that it keeps gives the same result again


def printed_in(tx: Transaction, event: Event | None) -> list[PrintedOutput]:
    outputs = event.outputs if isinstance(event, RunEvent) else []
    return [PrintedOutput(**dict(each), text=tx.file(each.sha256).decode(errors="replace")) for each in outputs]


def event_report(tx: Transaction, event: Event, snapshot: Snapshot | None) -> Report:
    """`snapshot` is the study that it keeps, opened again."""
    who = f"{event.actor}, signed in" if event.signed_in else event.actor
    about = f"Event {event.number}, on {freezes.when(event.at)} by {who}."
    detail, grids = [f"Digest: {event.digest}"], []
    if snapshot:
        grids = checklist.tables(snapshot.checklist)
        detail += [str(checklist.finding(snapshot.checklist))] if snapshot.checklist.results else []
    if snapshot and snapshot.outcome:
        same = "is the recorded one" if snapshot.is_as_recorded else "is NOT the recorded one"
        answer = switching.answer(snapshot.outcome).headline
        detail.append(f"Worked out again from the kept files, the result {same}: {answer}")
        if not snapshot.is_as_recorded:
            detail.append("Scorecard's changelog lists the corrections that can cause this.")
    if rows := [[Cell(key), Cell(_in_full(value))] for key, value in _stated(tx, event).items() if value]:
        grids.insert(0, of_words("What it records", ("Key", "Value"), rows))
    found = Finding(printable(what(event)), "\n".join(detail))
    return Report(Heading(event.study, about, f"{event.study}: {about}"), found, grids, [])


def _stated(tx: Transaction, event: Event) -> dict[str, Any]:
    if isinstance(event, FreezeEvent):
        return event.rules.tree
    if isinstance(event, RefusalEvent):
        return {"refusals": " ".join(each.reason for each in event.refusals)}
    fields = event.as_json()
    stated = {key: fields[key] for key in _STATED if key in fields}
    if isinstance(event, ReplyEvent) and event.quote:
        quote = tx.document(event.quote, Quote)
        stated |= {"changed": " ".join(quote.changed), "result": " ".join(quote.result)}
    return stated


def _in_full(value: Any) -> str:
    return printable(" ".join(value.split())) if isinstance(value, str) else freezes.value_text(value)


def title_of(output: CommandOutput) -> str:
    return f"What {check_name(output.id, output.candidate)} printed"


def readable(printed: str) -> str:
    """Without colours, and with escapes for whatever else a terminal would obey."""
    return printable_lines(re.sub(r"\x1b\[[0-9;]*m", "", printed))
