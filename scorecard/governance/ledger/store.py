"""One SQLite file of events, and of the files that they refer to. It is only ever added to."""

import getpass
import json
import os
import re
import sqlite3
import zlib
from collections.abc import Callable, Hashable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import ValidationError

from scorecard.base import limits
from scorecard.base.errors import ScorecardError, refusal
from scorecard.base.files.folders import make_folder, mode_of_new
from scorecard.base.places import dotted
from scorecard.base.wording import count, printable
from scorecard.governance.arguments import Argument
from scorecard.governance.ledger.chain import (
    SCHEMA,
    ChainBreak,
    Row,
    StoredEvent,
    as_bytes,
    event_in,
    follow,
    sealed,
    sha256,
)
from scorecard.governance.ledger.clock import now, stamp
from scorecard.governance.ledger.events import AnEvent, Event, Events, adapter, typed_event
from scorecard.plan.checklist import Identity

_APPLICATION = int.from_bytes(b"SCRD")
_PART = 32 * limits.MEGABYTE  # SQLite holds no value above 1 GB
_PATIENCE = 120  # seconds to wait for other writers
_TABLES = {
    "events": "number INTEGER PRIMARY KEY, digest TEXT NOT NULL, record TEXT NOT NULL",
    "files": "digest TEXT NOT NULL, part INTEGER NOT NULL, data BLOB NOT NULL, PRIMARY KEY (digest, part)",
}
_NOT_A_LEDGER = "this is not a Scorecard ledger. Check the path."
_UNFIT = "If a later release wrote it, upgrade Scorecard. The ledger can still be verified and exported."
StoredJson = TypeVar("StoredJson")
_RESTORE = "Restore it from a copy."


class UnusableError(ScorecardError):
    """The ledger is absent, locked, broken or no ledger."""


class DamagedError(UnusableError):
    """It is a ledger, but SQLite cannot read its tables."""


def local_user() -> str:
    with suppress(OSError, KeyError):  # a container's user may have no name
        return printable(os.environ.get("SCORECARD_ACTOR", "").strip() or getpass.getuser())[: limits.NAME_LENGTH]
    return "unknown"


@dataclass(frozen=True)
class Ledger:
    """A ledger's file, and who is acting on it."""

    path: Path
    actor: Callable[[], str] = local_user
    clock: Callable[[], datetime] = now
    is_signed_in: bool = False  # whether a provider has verified the actor
    is_agent: bool = False  # whether the actor has declared itself an AI agent

    def speaker(self, typed: str) -> str:
        """Whoever has signed in speaks only for themselves."""
        return self.actor() if self.is_signed_in else typed

    @property
    def identity(self) -> Identity:
        return "sign-in" if self.is_signed_in else "self-declared"

    @property
    def exists(self) -> bool:
        return os.path.exists(self.path)  # noqa: PTH110 (Path's raises on a name that is too long)

    @property
    def today(self) -> date:
        return self.clock().astimezone(UTC).date()

    def check_exists(self) -> None:
        if not self.exists:
            raise self.unusable("there is no ledger here. Check the path; scorecard freeze or check starts one.")

    def refusal(self, message: str) -> ScorecardError:
        return refusal(printable(str(self.path)), message)

    def unusable(self, message: str) -> UnusableError:
        return UnusableError(self.refusal(message).problems)

    @contextmanager
    def reading(self) -> Iterator["Transaction"]:
        """A ledger that does not exist yet reads as empty, and is not created."""
        with self._transaction("rw" if self.exists else "memory", "BEGIN") as connection:
            yield Transaction(self, connection if self._is_begun(connection) else None)

    @contextmanager
    def writing(self, *, alone: bool = False) -> Iterator["Transaction"]:
        """No one else writes meanwhile, and either all that is added stays or none of it.

        `alone` waits for readers first, so that none can fail the commit once a file has been changed.
        """
        with suppress(OSError):  # it is there already, or connecting fails next and says so
            make_folder(self.path.parent)
            self.path.touch(mode_of_new(self.path) & 0o644, exist_ok=False)  # SQLite's own would be for all to read
        with self._transaction("rwc", "BEGIN EXCLUSIVE" if alone else "BEGIN IMMEDIATE") as connection:
            if not self._is_begun(connection):
                _begin(connection)
            yield Transaction(self, connection)

    @contextmanager
    def has_recorded(self, event: Event | None) -> Iterator[bool]:
        """Whether its commit went through. No one else can commit meanwhile."""
        with self.reading() as tx:
            yield event is not None and any(each.digest == event.digest for each in tx.stored)

    @contextmanager
    def _transaction(self, mode: str, begin: str) -> Iterator[sqlite3.Connection]:
        if self.exists and not self.path.is_file():
            raise self.unusable("this is a folder or a device. Name the ledger's file, such as ledger.db.")
        address = f"{self.path.absolute().as_uri()}?mode={mode}"
        try:
            with closing(sqlite3.connect(address, uri=True, timeout=_PATIENCE, isolation_level=None)) as connection:
                connection.execute(begin)
                yield connection
                connection.execute("COMMIT")
        except UnicodeDecodeError as error:
            if not _is_sqlites(error):
                raise
            raise DamagedError(
                self.refusal(f"the ledger is damaged: its tables cannot be read. {_RESTORE}").problems
            ) from None
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_ERROR")):
                raise DamagedError(self.refusal(f"the ledger is damaged: {error}. {_RESTORE}").problems) from None
            raise self.unusable(_explained(error)) from None

    def _is_begun(self, connection: sqlite3.Connection) -> bool:
        application, schema, tables = (
            connection.execute(query).fetchone()[0]
            for query in ("PRAGMA application_id", "PRAGMA user_version", "SELECT count(*) FROM sqlite_master")
        )
        if application != _APPLICATION and (application or tables):
            raise self.unusable(_NOT_A_LEDGER)
        if schema > SCHEMA:
            raise self.unusable(f"its schema is version {schema}, and this release reads {SCHEMA}. Upgrade Scorecard.")
        return bool(application)


def _begin(connection: sqlite3.Connection) -> None:
    connection.execute(f"PRAGMA application_id = {_APPLICATION}")
    connection.execute(f"PRAGMA user_version = {SCHEMA}")
    for table, columns in _TABLES.items():
        connection.execute(f"CREATE TABLE {table} ({columns})")
        for action in ("UPDATE", "DELETE"):
            connection.execute(
                f"CREATE TRIGGER no_{action.lower()}_of_{table} BEFORE {action} ON {table} "
                "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
            )


def _is_sqlites(error: UnicodeDecodeError) -> bool:
    """Python cannot decode SQLite's own message where that quotes the damaged bytes."""
    return error.object.startswith(b"malformed database schema")


def _explained(error: sqlite3.Error) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name == "SQLITE_NOTADB":
        return _NOT_A_LEDGER
    if name.startswith("SQLITE_BUSY"):
        return f"another program has kept the ledger locked for {_PATIENCE} seconds. Close it, and try again."
    return f"the ledger cannot be used: {error}. Nothing was recorded. Check the path, its rights and the free space."


class Transaction:
    """The ledger, for the length of one transaction."""

    def __init__(self, ledger: Ledger, connection: sqlite3.Connection | None) -> None:
        self.ledger = ledger
        self._connection = connection
        self._kept: set[str] = set()
        self._checked: dict[str, bool] = {}

    def _execute(self, query: str, *values: object) -> list[Any]:
        return self._connection.execute(query, values).fetchall() if self._connection else []

    @cached_property
    def rows(self) -> list[Row]:
        stored = self._execute("SELECT number, CAST(digest AS BLOB), CAST(record AS BLOB) FROM events ORDER BY number")
        return [Row(number, (digest or b"").decode("latin-1"), record or b"") for number, digest, record in stored]

    @cached_property
    def stored(self) -> list[StoredEvent]:
        """Nothing is derived from, or added to, a broken chain."""
        events, broken = follow(self.rows)
        if broken:
            raise self.ledger.unusable(f"the ledger does not hold. {broken.reason} {_RESTORE}")
        return events

    @cached_property
    def events(self) -> Events:
        events = Events()
        for stored in self.stored:
            try:
                events.append(typed_event(stored))
            except ValidationError as error:
                raise self._unfit(f"event {stored.number}", error) from None
        return events

    def _unfit(self, what: str, error: ValidationError) -> UnusableError:
        fault = error.errors()[0]
        cause = printable(f"{dotted(fault['loc'])}: {fault['msg']}")
        return self.ledger.unusable(f"{what} is not as this release writes it ({cause}). {_UNFIT}")

    def header(self, study: str) -> dict[str, Any]:
        """The fields of `Event`, for the next one."""
        ledger = self.ledger
        about = {"number": len(self.events) + 1, "at": stamp(ledger.clock()), "actor": ledger.actor()}
        return about | {"study": study, "signed_in": ledger.is_signed_in}

    def append(self, event: AnEvent) -> AnEvent:
        """It is returned with its digest. The files that were kept since the last event belong to it."""
        row = sealed(
            number=event.number,
            previous=self.events[-1].digest if self.events else None,
            at=event.at,
            actor=event.actor,
            kind=event.kind,
            study=event.study,
            data=event.stored_data(),
            kept=sorted(self._kept),
        )
        self._execute("INSERT INTO events VALUES (?, ?, ?)", row.number, row.digest, row.record.decode())
        self._kept = set()
        self.rows.append(row)
        self.stored.append(cast(StoredEvent, event_in(row)))
        self.events.append(event := event.model_copy(update={"digest": row.digest}))
        return event

    def keep(self, data: bytes) -> str:
        self._kept.add(digest := sha256(data))
        if not self._execute("SELECT 1 FROM files WHERE digest = ? LIMIT 1", digest):
            for part, start in enumerate(range(0, len(data) or 1, _PART)):
                self._execute(
                    "INSERT INTO files VALUES (?, ?, ?)", digest, part, zlib.compress(data[start : start + _PART], 3)
                )
        return digest

    def holds(self, digest: str) -> bool:
        if digest not in self._checked:
            self._checked[digest] = self._intact(digest) is not None
        return self._checked[digest]

    def keep_document(self, document: object) -> str:
        """What is large, and often the same as last time, is kept as a file: every read goes through all events."""
        return self.keep(as_bytes(document))

    def document(self, digest: str, kind: type[StoredJson]) -> StoredJson:
        try:
            return cast(StoredJson, adapter(cast(Hashable, kind)).validate_python(json.loads(self.file(digest))))
        except ValidationError as error:
            raise self._unfit(f"the kept file {digest}", error) from None

    def _intact(self, digest: str) -> bytes | None:
        parts = self._execute("SELECT data FROM files WHERE digest = ? ORDER BY part", digest)
        with suppress(zlib.error, TypeError):
            data = b"".join(zlib.decompressobj().decompress(part, _PART) for (part,) in parts)
            return data if parts and sha256(data) == digest else None
        return None

    def file(self, digest: str) -> bytes:
        if (data := self._intact(digest)) is None:
            raise self.ledger.unusable(f"the kept file {digest} was altered or removed. {_RESTORE}")
        return data

    def event(self, number: int) -> Event:
        if not 1 <= number <= len(self.events):
            held = count(len(self.events), "event")
            raise self.ledger.refusal(f"there is no event {number}. It holds {held}: see scorecard ledger show.")
        return self.events[number - 1]

    def first_break(self, head: str | None = None) -> ChainBreak | None:
        """`head` is the digest of an event, kept elsewhere. More may have been added since."""
        if head is not None and not re.fullmatch("[0-9a-f]{64}", head):
            raise refusal(
                Argument.HEAD, "expected the 64 characters of a digest, as scorecard ledger verify prints it."
            )
        events, broken = follow(self.rows)
        for event in events:
            for digest in (digest for digest in event.kept if not self.holds(digest)):
                reason = f"Event {event.number} was altered: its file {digest} has been changed or removed."
                return ChainBreak(event.number, "altered_file", reason)
        if not broken and head and head not in (event.digest for event in events):
            cause = "Its tail was cut off, it was written anew, or the digest is that of another ledger."
            return ChainBreak(
                len(events) + 1, "cut", f"None of its {count(len(events), 'event')} has that digest. {cause}"
            )
        return broken
