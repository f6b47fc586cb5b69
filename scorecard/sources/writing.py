"""Writing a file whole or not at all, and never over one that was read."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from scorecard.study.errors import ScorecardError, refusal
from scorecard.study.wording import printable


def check_not_an_input(output: Path, inputs: Iterable[Path]) -> None:
    if os.path.realpath(output) in map(os.path.realpath, inputs):
        raise refusal(str(output), "this is also one of the files that the command reads. Choose another name.")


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


def write_with_key(path: Path, data: bytes, key: Path, secret: bytes) -> None:
    """Both or neither, and the file never without its key."""

    @contextmanager
    def is_written() -> Iterator[bool]:
        yield _content(path) == data

    with undone_on_failure(key, secret, unless=is_written()):
        write_whole(key, secret, private=True)
        write_whole(path, data)


def write_whole(path: Path, data: bytes, *, private: bool = False) -> None:
    target = Path(os.path.realpath(path))
    # Not by the process id: threads share it, and in a container so does a killed run whose file anyone may read.
    partial = target.parent / f".scorecard-{os.urandom(6).hex()}.partial"
    try:
        if target.exists() and not target.is_file():
            raise refusal(str(path), "this is a folder or a device. Name a file to write.")
        target.parent.mkdir(parents=True, exist_ok=True)
        partial.touch(mode=0o600 if private else 0o666)
        if target.exists() and not private:  # a file that was kept from others stays so
            with suppress(OSError):  # not every disk has modes
                partial.chmod(target.stat().st_mode & 0o777 | 0o200)
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave the new name with no content
        partial.replace(target)
    except OSError as error:
        raise refusal(str(path), f"the file cannot be written: {error.strerror}. {_fix(error)}") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def _fix(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "Make room, or choose another place."
    return "Choose another place."
