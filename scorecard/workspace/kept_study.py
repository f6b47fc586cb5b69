"""One kept study: its state, which is changed only under its lock, and its links."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from scorecard.base import bundled, limits
from scorecard.base.errors import ScorecardError, past_limit, refusal
from scorecard.workspace.state import Access, State, Visitor, now
from scorecard.workspace.storage import Shelf, Storage

_STATE = "state.json"
_MOST_VISITORS = 1000


class StudyGoneError(ScorecardError):
    """It has been deleted."""


@dataclass(frozen=True)
class KeptStudy:
    id: str
    shelf: Shelf
    storage: Storage

    @property
    def state(self) -> State:
        """As it is now."""
        if (data := self.shelf.read(_STATE)) is None:
            raise StudyGoneError(refusal("The study", "it has been deleted.").problems)
        try:
            return State.model_validate(json.loads(data))
        except ValueError:
            cause = "it is damaged, or a later release of Scorecard wrote it."
            raise refusal(f"{self.id}/{_STATE}", f"{cause} The zips beside it still open on their own.") from None

    def store(self, state: State) -> None:
        self.shelf.write(_STATE, json.dumps(state.model_dump(), indent=1).encode())

    @contextmanager
    def changing(self) -> Iterator[State]:
        """What the block does to the state is stored in one write. A file counts only once the state lists it.

        A block whose last step cannot be undone stores the state before that step. If it fails, that is taken back.
        """
        with self.shelf.locked():
            before = (state := self.state).model_copy(deep=True)
            try:
                yield state
                if state != self.state:
                    self.store(state)
            except BaseException:
                if before != self.state:
                    self.store(before)
                raise
            finally:
                self._remove_unlisted()

    def _remove_unlisted(self) -> None:
        state = self.state
        listed = {_STATE, *(each.file_name for each in state.versions), *(each.stored_as for each in state.waiting)}
        for name in self.shelf.sizes().keys() - listed:
            if name.startswith(("version-", "waiting-")):
                self.shelf.remove(name)

    def read(self, name: str) -> bytes:
        if (data := self.shelf.read(name)) is None:
            raise refusal(f"{self.id}/{name}", "this file is no longer there. Reload the page, or upload it again.")
        return data

    def add_file(self, name: str, data: bytes) -> None:
        """Within `changing`."""
        check_room(self.storage, len(data))
        self.shelf.write(name, data)

    def delete(self) -> None:
        with self.shelf.locked():
            self.shelf.remove(_STATE)  # first, so that no link leads to half a study
            self.shelf.clear()

    def token(self, state: State, access: Access) -> str:
        return self.id + state.secrets[access]

    def record_visit(self, visitor: str, access: Access) -> None:
        """It puts the study on that visitor's list, and a reload then gives them as much again."""
        with self.changing() as state:
            state.visitors.pop(visitor, None)
            state.visitors[visitor] = Visitor(access=access, opened_at=now())
            readers = [name for name, each in state.visitors.items() if each.access is not Access.EDIT]
            for name in readers[:-_MOST_VISITORS]:
                del state.visitors[name]


def check_room(storage: Storage, more: int) -> None:
    used = sum(size for each in storage.ids() for size in storage.shelf(each).sizes().values())
    if used + more > limits.KEPT_BYTES:
        most = f"{limits.KEPT_BYTES // limits.MEGABYTE:,} MB"
        fix = "Delete a study that you no longer need, or ask whoever runs this dashboard to."
        raise past_limit("Kept studies", f"together they may take {most}, and this does not fit. {fix}")


def new_secrets() -> dict[Access, str]:
    """Drawn apart, so that no link tells anything of another."""
    return {access: secrets.token_hex(16) for access in Access}


def origin_of(state: State) -> Path | None:
    """The server's file that it stands on. No upload can set it."""
    if state.example:
        return bundled.EXAMPLES[state.example].path if state.example in bundled.EXAMPLES else None
    return Path(state.path) if state.path else None
