"""Writing a file whole or not at all, and never over someone's work."""

import errno
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from enum import StrEnum
from pathlib import Path

from scorecard.base.errors import ScorecardError, refusal
from scorecard.base.files.folders import data_folder, make_folder, mode_of_new
from scorecard.base.files.partials import partial_in
from scorecard.base.wording import printable


class OutputKind(StrEnum):
    """What a command writes. Each value is part of the receipts that users have, so it stays as it is."""

    EXPORT = "export"
    RESULT = "JSON result"
    TRIALS = "table of trials"
    ANONYMIZED = "anonymized copy"
    RESTORED = "restored copy"
    ENVELOPE = "signature"
    EVENTS = "list of events"
    KEPT_FILE = "file from a ledger"
    FAILED_CASES = "list of failed cases"


# These can have the very bytes of a user's original, so they are Scorecard's own only where it wrote them.
_COPIES = (OutputKind.TRIALS, OutputKind.RESTORED, OutputKind.KEPT_FILE)


def write_output(path: Path, data: bytes, kind: OutputKind, *, force: bool = False, private: bool = False) -> None:
    """Without `force` it replaces only Scorecard's own earlier output of that kind, unchanged since."""
    if not force:
        _check_may_replace(path, data, kind)
    with suppress(OSError):  # without a receipt, it takes --force to replace this file
        _receipt(path, hashlib.sha256(data).hexdigest(), kind).touch()
    write_whole(path, data, private=private)


def _check_may_replace(path: Path, data: bytes, kind: OutputKind) -> None:
    if not os.path.isfile(path) or not path.stat().st_size:  # noqa: PTH113 (Path's raises on a name that is too long)
        return  # an empty file, as mktemp makes it, holds nobody's work
    with suppress(OSError), path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
        if found == hashlib.sha256(data).hexdigest() or _receipt(path, found, kind).exists():
            return
    cause = f"it exists, and is no unchanged {kind} that you made with Scorecard on this machine."
    in_python = " (in Python, force=True)" if kind is OutputKind.EXPORT else ""
    raise refusal(printable(str(path)), f"{cause} Choose another name, or replace it with --force{in_python}.")


def _receipt(path: Path, digest: str, kind: OutputKind) -> Path:
    """An empty file, whose name says that such an output was written. It tells nothing of what that held."""
    place = os.path.realpath(path) if kind in _COPIES else ""
    return data_folder("written") / hashlib.sha256(os.fsencode(f"{kind}\n{digest}\n{place}")).hexdigest()


def check_not_an_input(output: Path, inputs: Iterable[Path]) -> None:
    if any(_is_same_file(output, each) for each in inputs):
        raise refusal(str(output), "this is also one of the files that the command reads. Choose another name.")


def _is_same_file(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return one.samefile(other)  # some disks ignore letter case
    return os.path.realpath(one) == os.path.realpath(other)


def check_is_new(path: Path, why: str) -> None:
    if os.path.lexists(path):
        raise refusal(printable(str(path)), f"it exists, and {why}. Choose another name.")


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if os.path.isfile(path) else None  # noqa: PTH113 (Path's raises on a name that is too long)


@contextmanager
def undone_on_failure(path: Path, data: bytes, unless: AbstractContextManager[bool]) -> Iterator[None]:
    """Around the writing of `data` to `path`, and the step without which that must not stay.

    Ctrl-C is a failure too, and may come just after the step. So `unless` is entered to ask whether it has landed.
    It is left once the file is as it was, so it can hold a lock.
    """
    before = _content(path)
    try:
        yield
    except BaseException:
        with suppress(OSError, ScorecardError), unless as has_landed:
            if not has_landed and _content(path) == data:  # someone else may have written it meanwhile
                if before is None:
                    path.unlink()
                else:
                    write_whole(path, before)
        raise


@contextmanager
def key_written_with(path: Path, data: bytes, key: Path, secret: bytes) -> Iterator[None]:
    """Around the writing of `data` to `path`: both or neither, and the file never without its key."""

    @contextmanager
    def is_written() -> Iterator[bool]:
        yield _content(path) == data

    with undone_on_failure(key, secret, unless=is_written()):
        write_whole(key, secret, private=True)
        yield


def write_whole(path: Path, data: bytes, *, private: bool = False, for_others: bool = False) -> None:
    """It replaces whatever is there. A file that a user names goes through `write_output`, or a check of its own.

    `for_others` keeps a file readable even in a private `.scorecard`.
    """
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not target.is_file():
            raise refusal(str(path), "this is a folder or a device. Name a file to write.")
        make_folder(target.parent)
        mode = 0o666 if for_others else mode_of_new(target)
        with partial_in(target.parent, lambda new: new.touch(0o600 if private else mode, exist_ok=False)) as partial:
            if target.exists() and not private:
                _take_rights(partial, target.stat())
            with partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())  # or a power cut could leave the new name with no content
            partial.replace(target)
    except OSError as error:
        raise refusal(str(path), f"the file cannot be written: {error.strerror}. {_fix(error)}") from None


def _take_rights(partial: Path, earlier: os.stat_result) -> None:
    """Whoever could read the earlier file can read this one, and nobody else."""
    with suppress(OSError):  # not every disk has modes
        partial.chmod(earlier.st_mode & 0o777 | 0o200)
    if sys.platform != "win32":
        with suppress(OSError):  # only a member may give it the group, and only root the owner
            os.chown(partial, earlier.st_uid if os.geteuid() == 0 else -1, earlier.st_gid)


def _fix(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "Make room, or choose another place."
    return "Choose another place."
