"""Standard output and error, which may be closed or full."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

from scorecard.base.errors import refusal


class _Guarded:
    """A lost note changes no exit code, and lost data is said in plain words."""

    def __init__(self, stream: TextIO, *, is_data: bool) -> None:
        self._stream, self._is_data = stream, is_data

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            _discard(self._stream)
            if self._is_data and not isinstance(error, BrokenPipeError):
                cause = f"the result cannot be written: {error.strerror}."
                raise refusal("standard output", f"{cause} Send it to another place.") from None
            if self._is_data:  # no error: a reader such as `head` has simply seen enough
                print("scorecard: the pipe was closed before all of the output was written.", file=sys.stderr)
        return len(text)


def _discard(stream: TextIO) -> None:
    """Or Python fails again as it exits."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)


def _in_utf8(stream: TextIO | None) -> TextIO:
    if isinstance(stream, io.TextIOWrapper):
        # A redirected stream on Windows would otherwise use a code page without most names, and other line ends.
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # One that was closed from the start fails like any other, when it is written to.
    return stream or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w", closefd=False)


@contextmanager
def guarded() -> Iterator[None]:
    with (
        redirect_stdout(cast(TextIO, _Guarded(_in_utf8(sys.stdout), is_data=True))),
        redirect_stderr(cast(TextIO, _Guarded(_in_utf8(sys.stderr), is_data=False))),
    ):
        yield
