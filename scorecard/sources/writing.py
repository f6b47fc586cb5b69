"""Writing a file whole or not at all, and never over one that was read."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scorecard.study.errors import refusal
from scorecard.study.wording import printable


def check_not_an_input(output: Path, inputs: Iterable[Path]) -> None:
    if os.path.realpath(output) in map(os.path.realpath, inputs):
        raise refusal(str(output), "this is also one of the files that the command reads. Choose another name.")


def check_is_new(path: Path, why: str) -> None:
    if os.path.lexists(path):
        raise refusal(printable(str(path)), f"it exists, and {why}. Choose another name.")


@contextmanager
def removed_on_failure(new: Path) -> Iterator[None]:
    """For a file that was just made, and is no use without what follows. Ctrl-C is a failure too."""
    try:
        yield
    except BaseException:
        with suppress(OSError):
            new.unlink()
        raise


def write_whole(path: Path, data: bytes, *, private: bool = False) -> None:
    target = Path(os.path.realpath(path))
    partial = target.parent / f".scorecard-{os.getpid()}.partial"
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
