"""The files around a plan on disk, as checks see them. An upload or a zip has no workspace."""

import glob
import hashlib
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from scorecard.sources.files import fits, read_file
from scorecard.study import limits
from scorecard.study.errors import ScorecardError, refusal
from scorecard.study.wording import printable

_CACHES = """
.git .hg .svn .scorecard .venv node_modules .cache __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis
.tox .nox .ipynb_checkpoints .coverage .DS_Store Thumbs.db
"""
CACHES = frozenset(_CACHES.split())


def normalised(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/"))


class Workspace:
    """Names are relative to the plan, with forward slashes."""

    def __init__(self, folder: Path, ledger: Path) -> None:
        self.folder = Path(os.path.realpath(folder))
        self._own = {os.path.realpath(ledger) + ending for ending in ("", "-journal")}

    def has(self, name: str) -> bool:
        return os.path.isfile(self.folder / name)  # noqa: PTH113 (Path's raises on a name that is too long)

    def read(self, name: str) -> bytes:
        return read_limited(self.folder / name, name)

    def digests(self, names: Iterable[str]) -> dict[str, str]:
        digests = {}
        for name in sorted(names):
            try:
                with (self.folder / name).open("rb") as file:
                    digests[printable(name)] = hashlib.file_digest(file, "sha256").hexdigest()
            except OSError as error:
                raise _unreadable(name, error) from None
        return digests

    def matching(self, patterns: Iterable[str], *, with_ignored: bool = False) -> list[str]:
        """A folder stands for all that is in it. Caches never match, and git-ignored files only on request."""
        ignores, found = None if with_ignored else _Ignores(self.folder), set[str]()
        for pattern in patterns:
            for name in self._matches(normalised(pattern), ignores):
                found.add(name)
                if len(found) > limits.SUBJECT_FILES:
                    message = f"it matches more than {limits.SUBJECT_FILES:,} files, which is the limit. Narrow it."
                    raise refusal(printable(pattern), message)
        return sorted(name for name in found if os.path.realpath(self.folder / name) not in self._own)

    def _matches(self, pattern: str, ignores: "_Ignores | None") -> Iterator[str]:
        steps = list(PurePosixPath(pattern).parts)
        # The name as it stands comes first: `prompts [old]` is no glob.
        wild = [] if os.path.lexists(self.folder / pattern) else [at for at, step in enumerate(steps) if _is_wild(step)]
        start, rest = (posixpath.join("", *steps[: wild[0]]), steps[wild[0] :]) if wild else (pattern, ["**"])
        if not wild and self.has(start):
            yield from [] if ignores and ignores.cover(self.folder / start) else [start]
            return
        waiting: list[tuple[list[str], frozenset[str]]] = [([], frozenset())]
        while waiting:
            below, above = waiting.pop()
            place = self.folder.joinpath(start, *below)
            if (real := os.path.realpath(place)) in above:  # a link back to a folder that holds it
                continue
            for entry in _entries(place, posixpath.join(start, *below)):
                path, is_folder = [*below, entry.name], os.path.isdir(entry)  # noqa: PTH112 (as above)
                if entry.name in CACHES or (ignores and ignores.cover(Path(entry.path), is_folder=is_folder)):
                    continue
                if is_folder and (
                    "**" in rest[: len(path)] or (len(path) < len(rest) and fits(path, rest[: len(path)]))
                ):
                    waiting.append((path, above | {real}))
                elif fits(path, rest) and self.has(entry.path):
                    yield normalised(posixpath.join(start, *path))


def read_limited(path: Path, name: str) -> bytes:
    with suppress(OSError):
        if path.stat().st_size > limits.CHECKED_FILE_BYTES:
            most = limits.CHECKED_FILE_BYTES // limits.MEGABYTE
            raise refusal(printable(name), f"a file that a check uses may be up to {most} MB. Use a smaller one.")
    return read_file(path, name, shown_as=Path(name)).data


def _is_wild(step: str) -> bool:
    return glob.escape(step) != step


def _entries(folder: Path, name: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except PermissionError as error:
        raise _unreadable(name or ".", error) from None
    except OSError:
        return []


def _unreadable(name: str, error: OSError) -> ScorecardError:
    return refusal(printable(name), f"it cannot be read: {error.strerror}. Check its rights, or leave it out.")


class _Ignores:
    """What the repository's own ignore files say. Git itself is not run, so a page never starts a program."""

    def __init__(self, folder: Path) -> None:
        self._specs: dict[Path, GitIgnoreSpec] = {}
        self._top = next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), folder)
        if self.cover(folder, is_folder=True):  # a project in a scratch folder of another's repository
            self._top = folder

    def cover(self, path: Path, *, is_folder: bool = False) -> bool:
        path = Path(os.path.normpath(path))
        for folder in path.parents:  # the nearest file that speaks of it decides
            if not folder.is_relative_to(self._top):
                break
            name = path.relative_to(folder).as_posix() + ("/" if is_folder else "")
            if (is_ignored := self._spec(folder).check_file(name).include) is not None:
                return is_ignored
        return False

    def _spec(self, folder: Path) -> GitIgnoreSpec:
        if folder not in self._specs:
            lines = []
            for name in (".git/info/exclude", ".gitignore"):
                with suppress(OSError):
                    lines += (folder / name).read_text(encoding="utf-8-sig", errors="replace").splitlines()
            self._specs[folder] = GitIgnoreSpec.from_lines(filter(_is_a_pattern, lines))
        return self._specs[folder]


def _is_a_pattern(line: str) -> bool:
    """Git passes over a broken line."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True
