"""Where kept studies lie: each in a private folder, or for a server that keeps nothing, in memory."""

import re
import shutil
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

from filelock import FileLock

from scorecard.base.errors import ScorecardError, refusal
from scorecard.base.files.folders import data_folder, make_folder
from scorecard.base.files.writing import write_whole

STUDY_ID = "[0-9a-f]{12}"


class Shelf(ABC):
    """The files of one study, under names that Scorecard chooses."""

    @abstractmethod
    def read(self, name: str) -> bytes | None: ...

    @abstractmethod
    def write(self, name: str, data: bytes) -> None:
        """Whole or not at all."""

    @abstractmethod
    def remove(self, name: str) -> None: ...

    @abstractmethod
    def sizes(self) -> dict[str, int]: ...

    @abstractmethod
    def locked(self) -> AbstractContextManager[object]:
        """Against every other tab and process."""

    @abstractmethod
    def clear(self) -> None: ...


class Storage(ABC):
    @abstractmethod
    def ids(self) -> list[str]: ...

    @abstractmethod
    def shelf(self, study_id: str) -> Shelf:
        """An empty one for an unknown id. Nothing is stored until it is written to."""


class DiskShelf(Shelf):
    def __init__(self, folder: Path) -> None:
        self.folder, self._lock = folder, folder.with_suffix(".lock")

    def read(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return (self.folder / name).read_bytes()
        return None

    def write(self, name: str, data: bytes) -> None:
        make_folder(self.folder, mode=0o700)
        try:
            write_whole(self.folder / name, data, private=True)
        except ScorecardError as error:
            with suppress(OSError):
                self.folder.rmdir()  # if this was its first file
            # Without its path, which is no visitor's business.
            raise refusal("The dashboard's data folder", error.problems[0].message) from None

    def remove(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)

    def sizes(self) -> dict[str, int]:
        found = {}
        for file in self.folder.glob("*"):
            with suppress(FileNotFoundError):  # another tab has just removed it
                found[file.name] = file.stat().st_size
        return found

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            with FileLock(self._lock, mode=0o600):
                yield
        finally:
            if not self.folder.exists():
                self._lock.unlink(missing_ok=True)

    def clear(self) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder)


class Disk(Storage):
    @property
    def folder(self) -> Path:
        return data_folder("studies")

    def ids(self) -> list[str]:
        return sorted(
            each.name for each in self.folder.iterdir() if re.fullmatch(STUDY_ID, each.name) and each.is_dir()
        )

    def shelf(self, study_id: str) -> DiskShelf:
        return DiskShelf(self.folder / study_id)


class MemoryShelf(Shelf):
    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}
        self._lock = threading.Lock()

    def read(self, name: str) -> bytes | None:
        return self._files.get(name)

    def write(self, name: str, data: bytes) -> None:
        self._files[name] = data

    def remove(self, name: str) -> None:
        self._files.pop(name, None)

    def sizes(self) -> dict[str, int]:
        return {name: len(data) for name, data in self._files.copy().items()}

    def locked(self) -> AbstractContextManager[object]:
        return self._lock

    def clear(self) -> None:
        self._files.clear()


class Memory(Storage):
    """A study lasts only as long as some tab's session holds it."""

    def __init__(self) -> None:
        self._shelves = WeakValueDictionary[str, MemoryShelf]()

    def ids(self) -> list[str]:
        return sorted(self._shelves.copy())

    def shelf(self, study_id: str) -> MemoryShelf:
        return self._shelves.setdefault(study_id, MemoryShelf())
