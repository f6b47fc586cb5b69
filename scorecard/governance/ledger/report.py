"""The ledger's events in words, and the JSON of `scorecard ledger`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

from pydantic import ConfigDict, Field

from scorecard.base.records import Record
from scorecard.base.wording import count, printable
from scorecard.document.blocks import Finding, Heading, Report
from scorecard.document.grid import Cell, Grid, of_words
from scorecard.governance.ledger.chain import SHORT, ChainBreak
from scorecard.governance.ledger.events import (
    ApprovalEvent,
    CanaryEvent,
    DecisionEvent,
    EntryEvent,
    Event,
    FreezeEvent,
    ManifestEvent,
    OverruleEvent,
    PostEvent,
    PromoteEvent,
    RefusalEvent,
    RefusedFileEvent,
    ReopenEvent,
    ReplyEvent,
    ResolveEvent,
    RollbackEvent,
    RouteEvent,
    RunEvent,
    SaveEvent,
    ThreadEvent,
    TriageEvent,
    WithdrawalEvent,
)
from scorecard.metrics.formats import plain_number
from scorecard.plan.checklist import Status, check_name
from scorecard.selection.report import freezes
from scorecard.selection.report.sentences import winners_label

VERDICTS = {"promote": "promote", "hold": "hold", "rollback": "roll back"}
_REPLIED = {"accept": "accepted", "clarify": "clarified", "defer": "deferred"}
_ACTS: dict[type[Event], str] = {
    ThreadEvent: "opened",
    RefusalEvent: "a reply was refused",
    ResolveEvent: "resolved",
    ReopenEvent: "reopened",
}
_IN_A_HISTORY = 100


class EventRecord(Record):
    """An event as it is stored."""

    model_config = ConfigDict(serialize_by_alias=True)

    schema_version: int = Field(alias="schema")
    number: int = Field(description="Its place in the ledger, from 1.")
    previous: str | None = Field(description="The digest of the event before.")
    at: str = Field(description="The time in UTC.")
    actor: str
    kind: str
    study: str = Field(description="The study's first task.")
    data: dict[str, Any]
    kept: list[str] = Field(description="The digests of its files.")
    digest: str


class LedgerRecord(Record):
    events: list[EventRecord]
    head: str | None


class LedgerVerification(Record):
    valid: bool
    events: int
    head: str | None
    problem: ChainBreak | None = Field(
        description="Its code is `altered`, `removed`, `reordered`, `altered_file`, `cut` or `damaged`."
    )


def act(event: PostEvent) -> str:
    return _REPLIED[event.mode] if isinstance(event, ReplyEvent) else _ACTS[type(event)]


def what(event: Event) -> str:
    match event:
        case FreezeEvent():
            weights = " without weights" if event.rules.weights is None else ""
            return f"Froze {event.version}{weights}. {' '.join(event.reason.split())}".strip()
        case EntryEvent():
            return f"{event.by} {event.verdict}ed {check_name(event.check, event.candidate)}."
        case OverruleEvent():
            about = f"the failure of {check_name(event.check, event.candidate)} in event {event.entry}"
            return f"{event.by} overruled {about}: {' '.join(event.reason.split())}"
        case RunEvent() | SaveEvent():
            return _run(event)
        case PostEvent():
            return f"{event.thread}: {act(event)}."
        case DecisionEvent():
            return f"{event.by} chose {event.candidate}: decision {event.decision[:SHORT]}."
        case ApprovalEvent(approval=said):
            did = "approved" if said.verdict == "approve" else "rejected"
            return f"{said.by} {did} decision {said.decision[:SHORT]} for {said.role} ({said.identity})."
        case ManifestEvent():
            return f"Signed manifest {event.manifest[:SHORT]}, of {event.model_version}."
        case CanaryEvent():
            return f"The verdict on stage {event.stage}: {VERDICTS[event.verdict]}."
        case PromoteEvent():
            return f"Promoted {event.model_version} to stage {event.stage}: {plain_number(event.traffic)}%."
        case RollbackEvent():
            return f"Rolled {event.model_version} back from stage {event.stage}. {event.reason}".strip()
        case RouteEvent():
            return "Wrote the routing file again."
        case RefusedFileEvent():
            return f"Refused the observations in {event.file}."
        case WithdrawalEvent():
            return f"{event.by} withdrew {event.file}: {' '.join(event.reason.split())}"
        case TriageEvent():
            return f"{event.by} triaged failed cases: {len(event.keep):,} kept, {len(event.drop):,} dropped."
    return "An event of a later release."


def _run(event: RunEvent | SaveEvent) -> str:
    parts = [f"{'Checked' if isinstance(event, RunEvent) else 'Saved'} {event.version}"]
    parts += ["void"] if event.void else []
    parts += ["not as frozen"] if event.freeze == "changed" else []
    if any(event.counts.values()):
        parts.append(", ".join(f"{event.counts[each]:,} {each}" for each in get_args(Status)))
    if event.winners is not None:
        parts.append(f"first: {winners_label(event.winners, most=3)}" if event.winners else "nobody eligible")
    return "; ".join(parts) + "."


def table(events: Sequence[Event]) -> Grid:
    has_several = len({event.study for event in events}) > 1
    rows = [
        [
            Cell(str(event.number)),
            Cell(freezes.when(event.at)),
            Cell(event.actor, note="signed in" if event.signed_in else ""),
            *([Cell(printable(event.study))] if has_several else []),
            Cell(printable(what(event))),
        ]
        for event in events
    ]
    return of_words("Events", ("Event", "When", "Who", *(["Study"] if has_several else []), "What"), rows)


def history(events: Sequence[Event]) -> Grid:
    cut = f" {_IN_A_HISTORY}" if len(events) > _IN_A_HISTORY else ""
    return replace(table(events[: -_IN_A_HISTORY - 1 : -1]), title=f"History, the latest{cut} first")


def report_of(name: str, events: Sequence[Event]) -> Report:
    found = Finding(f"The ledger holds {count(len(events), 'event')}.", f"Head: {events[-1].digest}" if events else "")
    return Report(Heading("Ledger", name, name), found, [table(events)] if events else [], [])
