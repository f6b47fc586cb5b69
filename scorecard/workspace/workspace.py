"""All the studies that a dashboard keeps: making one, and finding one by a link, a file or a visitor."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from scorecard.base import bundled, limits
from scorecard.base.errors import ScorecardError, past_limit
from scorecard.workspace.kept_study import KeptStudy, StudyGoneError, new_secrets
from scorecard.workspace.state import Access, State
from scorecard.workspace.storage import STUDY_ID, Disk, Memory, Storage

_TOKEN = re.compile(f"({STUDY_ID})([0-9a-f]{{32}})")


class Found(NamedTuple):
    kept: KeptStudy
    state: State


class Workspace:
    def __init__(self, storage: Storage) -> None:
        self.storage = storage
        self._of_files: dict[str, KeptStudy] = {}  # in memory, this is what makes their links last

    @property
    def keeps_nothing(self) -> bool:
        return isinstance(self.storage, Memory)

    def study(self, study_id: str) -> KeptStudy:
        return KeptStudy(study_id, self.storage.shelf(study_id), self.storage)

    def readable(self) -> Iterator[Found]:
        for kept in map(self.study, self.storage.ids()):
            with suppress(ScorecardError, OSError):  # `scorecard studies list` shows a damaged one
                yield Found(kept, kept.state)

    def create(self, **fields: Any) -> KeptStudy:
        if len(self.storage.ids()) >= limits.KEPT_STUDIES:
            raise past_limit("Kept studies", f"there may be {limits.KEPT_STUDIES:,} of them. Delete some.")
        kept = self.study(secrets.token_hex(6))
        kept.store(State(secrets=new_secrets(), **fields))
        return kept

    @contextmanager
    def creating(self) -> Iterator[Found]:
        """A new study within its `changing`. If the block fails, there is none."""
        kept = self.create()
        try:
            with kept.changing() as state:
                yield Found(kept, state)
        except BaseException:
            kept.delete()
            raise

    def linked(self, token: str) -> tuple[Found, Access] | None:
        """None for a link that is wrong, and for one whose study is gone: a stranger learns nothing from it."""
        if not (parts := _TOKEN.fullmatch(token)):
            return None
        with suppress(StudyGoneError):
            state = (kept := self.study(parts[1])).state
            for access, secret in state.secrets.items():
                if secrets.compare_digest(secret, parts[2]):
                    return Found(kept, state), access
        return None

    def of_file(self, path: Path) -> KeptStudy:
        """The same one whenever that file is served, so that its links and its versions outlast a restart."""
        name = os.path.abspath(path)  # noqa: PTH100 (a plan's paths start at a link to it, and not at its target)
        if not ((kept := self._of_files.get(name)) and kept.shelf.sizes()):
            earlier = (each.kept for each in self.readable() if each.state.path == name)
            kept = self._of_files[name] = next(earlier, None) or self.create(path=name, title=path.name)
        return kept

    def of_example(self, example: str, visitor: str) -> KeptStudy:
        """Each visitor has their own. One that they have changed stays theirs, and they get a fresh one."""
        for kept, state in self.recent(visitor):
            is_untouched = not (state.versions or state.waiting or state.draft.entries or state.meeting.sets)
            if (
                state.example == example
                and is_untouched
                and not state.labelling
                and state.visitors[visitor].access is Access.EDIT
            ):
                return kept
        return self.create(example=example, title=bundled.EXAMPLES[example].title)

    def recent(self, visitor: str) -> list[Found]:
        """What that visitor has opened, the latest first."""
        own = [each for each in self.readable() if visitor in each.state.visitors]
        return sorted(own, key=lambda each: each.state.visitors[visitor].opened_at, reverse=True)


def study_id_in(token: str) -> str | None:
    return parts[1] if (parts := _TOKEN.fullmatch(token)) else None


def served() -> Workspace:
    """That of this process's dashboard."""
    if os.environ.get(bundled.KEEP_NOTHING_VARIABLE):
        return _in_memory()
    return Workspace(Disk())


@cache
def _in_memory() -> Workspace:
    return Workspace(Memory())
