"""The hidden file or folder that a write fills before it takes its name. A lock tells that its writer is alive."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

if sys.platform != "win32":
    import fcntl

_LONGEST_WRITE = 3600  # seconds; it counts only on Windows, which has no such locks


@contextmanager
def partial_in(folder: Path, create: Callable[[Path], None]) -> Iterator[Path]:
    """A new one, which is gone afterwards. So are those that killed writes have left in that folder."""
    for left in folder.glob(".scorecard-*.partial"):
        with suppress(OSError):  # it is under way, or another user's
            _remove_if_abandoned(left)
    with ExitStack() as stack:
        while True:
            # Not by the process id: threads share it, and in a container so does a killed run.
            partial = folder / f".scorecard-{os.urandom(6).hex()}.partial"
            stack.callback(_remove, partial)
            create(partial)
            with suppress(OSError):  # not every disk has locks, and there nothing counts as abandoned
                stack.enter_context(_locked(partial, by_its_writer=True))
            if partial.exists():  # until it was locked, another write could take it for abandoned
                break
        yield partial


def _remove_if_abandoned(partial: Path) -> None:
    if sys.platform == "win32" and time.time() - partial.stat().st_mtime < _LONGEST_WRITE:
        return
    with _locked(partial, by_its_writer=False):
        _remove(partial)


@contextmanager
def _locked(partial: Path, *, by_its_writer: bool) -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    # NFS gives an exclusive lock only on a file that is open for writing.
    access = os.O_WRONLY if by_its_writer and partial.is_file() else os.O_RDONLY
    descriptor = os.open(partial, access | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX if by_its_writer else fcntl.LOCK_SH | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _remove(partial: Path) -> None:
    with suppress(OSError):
        if partial.is_dir():
            shutil.rmtree(partial)
        else:
            partial.unlink()
