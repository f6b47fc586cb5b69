"""Where a plan's paths lead: to the plan's folder, or to the files uploaded or zipped with it and nowhere else."""

import copy
import hashlib
import os
import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from glob import escape
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Self

from scorecard.base import limits
from scorecard.base.errors import refusal
from scorecard.base.wording import did_you_mean, printable, quoted


class Input(NamedTuple):
    """A file that was read, by its name and its digest."""

    name: str
    sha256: str


@dataclass(frozen=True, repr=False)
class File:
    """A name with its bytes."""

    name: str
    data: bytes

    @cached_property
    def input(self) -> Input:
        return Input(self.name, hashlib.sha256(self.data).hexdigest())


class Files(ABC):
    """Where a plan's paths lead. `opened` has each file that was read from it."""

    def __init__(self) -> None:
        self.opened: dict[str, Input] = {}

    @abstractmethod
    def find(self, pattern: str) -> list[str]:
        """The files that a path or glob matches, sorted. Raises FileNotFoundError with a message for users."""

    @abstractmethod
    def _read(self, name: str) -> File: ...

    @abstractmethod
    def _has(self, name: str) -> bool: ...

    @abstractmethod
    def _last_parts(self, folder: str) -> Iterable[str]:
        """Of the names in that folder, and perhaps of others."""

    def find_if_there(self, pattern: str) -> list[str]:
        """On a copy, so that an upload does not go on to await the file."""
        with suppress(FileNotFoundError):
            return self.afresh().find(pattern)
        return []

    def identity(self, name: str) -> str:
        """Equal for two names of one file."""
        return name

    def read(self, name: str) -> File:
        file = self._read(name)
        self.opened[name] = file.input
        return file

    def afresh(self) -> Self:
        """For a second reading, which must leave the record of the first as it is."""
        again = copy.copy(self)
        again.opened = {}
        return again

    def beside(self, name: str) -> File | None:
        """A file that the plan does not name but that one of its files needs."""
        return self.read(found) if (found := self.name_beside(name)) else None

    def name_beside(self, name: str) -> str | None:
        """A last part that starts with `*` stands for the only file with that ending."""
        folder, slash, last = name.rpartition("/")
        lasts = {last}
        if last.startswith("*"):
            lasts = {each for each in self._last_parts(folder + slash) if each.endswith(last[1:])}
        found = [folder + slash + each for each in lasts if self._has(folder + slash + each)]
        return found[0] if len(found) == 1 else None


def read_file(path: Path, name: str, *, shown_as: Path | None = None) -> File:
    place = printable(str(shown_as or path))
    try:
        if not path.is_file():
            cause = "this is a folder or a device, not a file" if path.exists() else "there is no such file"
            raise refusal(place, f"{cause}. Check the path.")
        if path.stat().st_size > limits.TABLE_BYTES:
            raise refusal(place, f"a file may be up to {limits.TABLE_BYTES // limits.MEGABYTE:,} MB. Split it.")
        return File(printable(name), path.read_bytes())
    except OSError as error:
        raise refusal(place, f"the file cannot be read: {error.strerror}. Check the path and its rights.") from None


def paths_read(study: Path, beside: Files) -> list[Path]:
    return [study, *(study.parent / name for name in beside.opened)]


def _portable(pattern: str) -> PurePosixPath:
    return PurePosixPath(pattern.replace("\\", "/"))


class Folder(Files):
    """The files around a plan on disk."""

    def __init__(self, plan: Path) -> None:
        super().__init__()
        self._plan = plan.absolute()  # the working directory may change before a second reading
        self._as_typed = plan.parent

    @property
    def plan(self) -> Path:
        return self._plan

    def find(self, pattern: str) -> list[str]:
        path, folder = _portable(pattern), self._plan.parent
        if self._holds_trials(str(path)):  # the name as it stands comes first: `runs [final].csv` is no glob
            return [str(path)]
        if found := self._matching(str(path)):
            return found
        beside = self._matching(escape(str(path.parent)) + "/*")
        hint = did_you_mean(path.name, [posixpath.basename(name) for name in beside])
        if os.path.isdir(folder / path):  # noqa: PTH112 (Path's raises on a name that is too long)
            hint = f" This is a folder: for its files, write {quoted(str(path / '*'))}."
        raise FileNotFoundError(f"no file matches {quoted(pattern)}. Paths are relative to the plan.{hint}")

    def _matching(self, pattern: str) -> list[str]:
        from wcmatch import glob  # only where a pattern is met, since most plans have none

        names = glob.glob(_with_plain_brackets(pattern), root_dir=self._plan.parent, flags=glob.GLOBSTAR | glob.FOLLOW)
        return sorted(Path(name).as_posix() for name in names if self._holds_trials(name))

    def _holds_trials(self, name: str) -> bool:
        return self._has(name) and not (self._plan.exists() and (self._plan.parent / name).samefile(self._plan))

    def _has(self, name: str) -> bool:
        return os.path.isfile(self._plan.parent / name)  # noqa: PTH113 (as above)

    def _last_parts(self, folder: str) -> Iterable[str]:
        with suppress(OSError):
            return [path.name for path in (self._plan.parent / folder).iterdir()]
        return []

    def _read(self, name: str) -> File:
        return read_file(self._plan.parent / name, name, shown_as=self._as_typed / name)

    def identity(self, name: str) -> str:
        return str((self._plan.parent / name).resolve())


class Uploads(Files):
    """Files in memory. A browser sends no folders, so a path is matched by its last part."""

    def __init__(self, files: Mapping[str, bytes], archive: str = "") -> None:
        super().__init__()
        self._files = files
        self._archive = archive
        self._folders: dict[str, PurePosixPath] = {}

    def find(self, pattern: str) -> list[str]:
        path = _portable(pattern)
        found = [path.name] if path.name in self._files else []
        found = found or sorted(name for name in self._files if matches_glob(name, path.name))
        if not found:
            hint = did_you_mean(path.name, list(self._files))
            if self._archive:
                raise FileNotFoundError(f"no file in {self._archive} matches {quoted(pattern)}. Add it there.{hint}")
            raise FileNotFoundError(f"no uploaded file matches {quoted(pattern)}. Upload it with the plan.{hint}")
        for name in found:
            if self._folders.setdefault(name, path.parent) != path.parent:
                raise FileNotFoundError(
                    f"the plan looks for {quoted(name)} in two folders, and an upload has no folders. "
                    "Give the files different names, or zip them with the plan."
                )
        return found

    def _has(self, name: str) -> bool:
        return name in self._files

    def _last_parts(self, folder: str) -> Iterable[str]:
        return self._files

    def _read(self, name: str) -> File:
        return File(printable(name), self._files[name])


class FileTree(Files):
    """Files in memory, in folders. `folder` is the plan's."""

    def __init__(self, files: Mapping[str, bytes], folder: str = "") -> None:
        super().__init__()
        self._files = files
        self._folder = folder

    def find(self, pattern: str) -> list[str]:
        path = str(_portable(pattern))
        if self._has(path):
            return [path]
        found = [name for name in self._files if matches_glob(name, self.identity(path))]
        if not found:
            hint = did_you_mean(posixpath.basename(path), [name.rpartition("/")[2] for name in self._files])
            raise FileNotFoundError(f"no file in the archive matches {quoted(pattern)}. Add it there.{hint}")
        start = "/" if path.startswith("/") else ""
        return sorted(start + posixpath.relpath(f"/{name}", f"/{self._folder}") for name in found)

    def identity(self, name: str) -> str:
        return name if name in self._files and not self._folder else place_in_tree(self._folder, name)

    def _has(self, name: str) -> bool:
        return self.identity(name) in self._files

    def _last_parts(self, folder: str) -> Iterable[str]:
        return (name.rpartition("/")[2] for name in self._files)

    def _read(self, name: str) -> File:
        return File(printable(name), self._files[self.identity(name)])


def place_in_tree(folder: str, path: str) -> str:
    """Where a plan's path leads among folders that have no root. An absolute one starts at the plan."""
    return posixpath.normpath(posixpath.join(folder, re.sub(r"^([A-Za-z]:)?/+", "", path)))


def matches_glob(path: str, pattern: str) -> bool:
    """Both have forward slashes. `**` stands for any number of names, even none, and a backslash for itself."""
    from wcmatch import glob

    patterns = [
        _with_plain_brackets(each.replace("\\", "\\\\")) for each in (pattern, re.sub(r"(/\*\*)+$", "", pattern))
    ]
    return glob.globmatch(path, patterns, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX)


def _with_plain_brackets(pattern: str) -> str:
    """In a plan, only `!` negates a set of characters. wcmatch would also act on `^` and on `[:digit:]`."""
    return re.sub(r"(?<=\[)!?\]?[^\]/]*(?=\])", lambda found: re.sub(r"[\^\[]", r"\\\g<0>", found[0]), pattern)
