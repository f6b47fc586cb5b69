"""The files around a plan on disk, as checks see them. An upload or a zip has no such folder."""

import glob
import hashlib
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from scorecard.base import limits
from scorecard.base.errors import ScorecardError, refusal
from scorecard.base.wording import printable
from scorecard.readers.files import matches_glob, read_file

_CACHES = """
.git .hg .svn .scorecard .venv node_modules .cache __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis
.tox .nox .ipynb_checkpoints .coverage .DS_Store Thumbs.db
"""
CACHES = frozenset(_CACHES.split())


def normalised(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/"))


class PlanFolder:
    """The folder of a plan on disk. Names are relative to it, with forward slashes."""

    def __init__(self, folder: Path, ledger: Path) -> None:
        self.path = Path(os.path.realpath(folder))
        real = os.path.realpath(ledger)
        self._own = {Path(path).name: path for path in (real, f"{real}-journal")}
        self._ignores = _Ignores(self.path)

    def has(self, name: str) -> bool:
        return os.path.isfile(self.path / name)  # noqa: PTH113 (Path's raises on a name that is too long)

    def read(self, name: str) -> bytes:
        return read_limited(self.path / name, name)

    def digests(self, names: Iterable[str]) -> dict[str, str]:
        digests = {}
        for name in sorted(names):
            try:
                with (self.path / name).open("rb") as file:
                    digests[printable(name)] = hashlib.file_digest(file, "sha256").hexdigest()
            except OSError as error:
                raise _unreadable(name, error) from None
        return digests

    def matching(self, patterns: Iterable[str], *, with_ignored: bool = False) -> list[str]:
        """A folder stands for all that is in it. Caches never match, and git-ignored files only on request."""
        ignores, found = None if with_ignored else self._ignores, set[str]()
        for pattern in patterns:
            for name in self._matches(normalised(pattern), ignores):
                found.add(name)
                if len(found) > limits.SUBJECT_FILES:
                    message = f"it matches more than {limits.SUBJECT_FILES:,} files, which is the limit. Narrow it."
                    raise refusal(printable(pattern), message)
        return sorted(name for name in found if not self._is_the_ledger(name))

    def _is_the_ledger(self, name: str) -> bool:
        own = self._own.get(posixpath.basename(name))
        return own is not None and own == os.path.realpath(self.path / name)

    def _matches(self, pattern: str, ignores: "_Ignores | None") -> Iterator[str]:
        steps = list(PurePosixPath(pattern).parts)
        # The name as it stands comes first: `prompts [old]` is no glob.
        wild = [] if os.path.lexists(self.path / pattern) else [at for at, step in enumerate(steps) if _is_wild(step)]
        start, rest = (posixpath.join("", *steps[: wild[0]]), steps[wild[0] :]) if wild else (pattern, ["**"])
        if not wild and self.has(start):
            file = self.path / start
            yield from [] if ignores and ignores.cover(file.parent, file.name) else [start]
            return
        waiting: list[tuple[list[str], frozenset[str]]] = [([], frozenset())]
        while waiting:
            below, above = waiting.pop()
            place = self.path.joinpath(start, *below)
            if (real := os.path.realpath(place)) in above:  # a link back to a folder that holds it
                continue
            for name, is_folder in _entries(place, posixpath.join(start, *below)):
                path = [*below, name]
                if name in CACHES or not (_may_hold_a_match(path, rest) if is_folder else _matches(path, rest)):
                    continue
                if ignores and ignores.cover(place, f"{name}/" if is_folder else name):
                    continue
                if is_folder:
                    waiting.append((path, above | {real}))
                else:
                    yield posixpath.normpath(posixpath.join(start, *path))


def _matches(names: list[str], steps: list[str]) -> bool:
    return matches_glob("/".join(names), "/".join(steps))


def _may_hold_a_match(folder: list[str], steps: list[str]) -> bool:
    return "**" in steps[: len(folder)] or (len(folder) < len(steps) and _matches(folder, steps[: len(folder)]))


def read_limited(path: Path, name: str) -> bytes:
    with suppress(OSError):
        if path.stat().st_size > limits.CHECKED_FILE_BYTES:
            most = limits.CHECKED_FILE_BYTES // limits.MEGABYTE
            raise refusal(printable(name), f"a file that a check uses may be up to {most} MB. Use a smaller one.")
    return read_file(path, name, shown_as=Path(name)).data


def _is_wild(step: str) -> bool:
    return glob.escape(step) != step


def _entries(folder: Path, name: str) -> list[tuple[str, bool]]:
    """Its files and folders, each with whether it is a folder. Pipes, devices and dead links are left out."""
    try:
        with os.scandir(folder) as entries:
            return [(entry.name, is_folder) for entry in entries if (is_folder := _is_folder(entry)) is not None]
    except PermissionError as error:
        raise _unreadable(name or ".", error) from None
    except OSError:
        return []


def _is_folder(entry: os.DirEntry[str]) -> bool | None:
    with suppress(OSError):  # a link to itself
        return entry.is_dir() if entry.is_dir() or entry.is_file() else None
    return None


def _unreadable(name: str, error: OSError) -> ScorecardError:
    return refusal(printable(name), f"it cannot be read: {error.strerror}. Check its rights, or leave it out.")


class _Ignores:
    """What the repository's own ignore files say. Git itself is not run, so a page never starts a program."""

    def __init__(self, folder: Path) -> None:
        self._specs: dict[Path, list[tuple[str, GitIgnoreSpec]]] = {}
        self._top = next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), folder)
        if self.cover(folder.parent, f"{folder.name}/"):  # a project in a scratch folder of another's repository
            self._top, self._specs = folder, {}

    def cover(self, folder: Path, name: str) -> bool:
        """A folder's name ends in a slash. The nearest file that speaks of it decides."""
        for way, spec in self._over(folder):
            if (is_ignored := spec.check_file(way + name).include) is not None:
                return is_ignored
        return False

    def _over(self, folder: Path) -> list[tuple[str, GitIgnoreSpec]]:
        """Each ignore file at or above the folder, with the way from it down to there."""
        if folder not in self._specs:
            plain, found = Path(os.path.normpath(folder)), []
            if plain.is_relative_to(self._top):
                found = [("", GitIgnoreSpec.from_lines(lines))] if (lines := _patterns_in(plain)) else []
                above = self._over(plain.parent) if plain != self._top else []
                found += [(f"{way}{plain.name}/", spec) for way, spec in above]
            self._specs[folder] = found
        return self._specs[folder]


def _patterns_in(folder: Path) -> list[str]:
    lines = []
    for name in (".git/info/exclude", ".gitignore"):
        with suppress(OSError):
            lines += (folder / name).read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return list(filter(_is_a_pattern, lines))


def _is_a_pattern(line: str) -> bool:
    """Git passes over a broken line."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True
