"""The bytes of the ledger's events, and the chain of digests that holds them in place."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from scorecard.base.records import Record

SCHEMA = 1

SHORT = 12  # characters of a digest, where people read it


class Row(NamedTuple):
    """A row of the ledger's table of events."""

    number: int
    digest: str
    record: bytes


class StoredEvent(NamedTuple):
    """An event whose bytes match their digest. Its data may be of any kind and any release."""

    schema: int
    number: int
    previous: str | None  # the digest of the event before
    at: str
    actor: str
    kind: str
    study: str
    data: dict[str, Any]
    kept: list[str]  # the digests of the files that belong to it
    digest: str


@dataclass(frozen=True)
class ChainBreak:
    """The first place where a ledger is not as it was written."""

    event: int | None
    code: str
    reason: str


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def as_bytes(value: Any) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), allow_nan=False, default=_plain).encode()


def readable_bytes(value: Any) -> bytes:
    return (json.dumps(value, sort_keys=True, indent=2, allow_nan=False, default=_plain) + "\n").encode()


def _plain(value: Record | date) -> Any:
    # Not in pydantic's JSON mode, which replaces the undecodable bytes of a file's name in a key.
    return value.isoformat() if isinstance(value, date) else value.model_dump(exclude_unset=True)


def digest_of(value: Any) -> str:
    return sha256(as_bytes(value))


def sealed(**fields: Any) -> Row:
    record = as_bytes(fields | {"schema": SCHEMA})
    return Row(fields["number"], sha256(record), record)


def event_in(row: Row) -> StoredEvent | None:
    """None unless the row holds what its digest says. Keys that a later release adds are passed over."""
    try:
        fields = json.loads(row.record) | {"digest": row.digest}
        return StoredEvent(*(fields[key] for key in StoredEvent._fields)) if sha256(row.record) == row.digest else None
    except (ValueError, TypeError, KeyError, RecursionError):
        return None


def follow(rows: Sequence[Row]) -> tuple[list[StoredEvent], ChainBreak | None]:
    """The events up to the first break."""
    events: list[StoredEvent] = []
    for expected, row in enumerate(rows, start=1):
        event = event_in(row)
        if event is None and row.number == expected:
            return events, ChainBreak(
                expected, "altered", f"Event {expected} was altered: it does not match its digest."
            )
        if event is None or event.number != expected or row.number != expected:
            return events, _out_of_place(expected, rows)
        if events and event.previous != events[-1].digest:
            return events[:-1], _replaced(expected - 1)
        events.append(event)
    return events, None


def _out_of_place(expected: int, rows: Sequence[Row]) -> ChainBreak:
    for row in rows:
        if (event := event_in(row)) and event.number == expected:
            return ChainBreak(
                expected, "reordered", f"Event {expected} was reordered: it now stands as number {row.number}."
            )
    return ChainBreak(expected, "removed", f"Event {expected} was removed.")


def _replaced(number: int) -> ChainBreak:
    """An event that is whole in itself shows a change only in the link from the next."""
    reason = f"Event {number} was altered and given a new digest: it is not the one that event {number + 1} follows."
    return ChainBreak(number, "altered", reason)
