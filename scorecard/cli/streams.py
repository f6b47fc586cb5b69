"""Standard output and error, which may be closed, full, or a terminal where someone is waiting."""

import io
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from time import monotonic
from typing import Any, TextIO, cast

from scorecard.base import steps
from scorecard.base.errors import refusal

_PATIENCE = 1.0  # seconds of silence
_TICK = 0.25
_WIDTH = 60  # a line that wraps cannot be written over


class _Ticker:
    """After a silence, one line that says what is under way. Whatever is written next wipes it."""

    def __init__(self, terminal: TextIO) -> None:
        self._terminal = terminal
        self._lock = threading.Lock()
        self._started = self._heard = monotonic()
        self._is_shown = False

    def tick(self, doing: str) -> None:
        with self._lock:
            if monotonic() - self._heard >= _PATIENCE:
                self._is_shown = True
                # In ASCII, because nobody knows how wide another character is drawn.
                self._show(f"{doing.encode('ascii', 'replace').decode():.50}: {monotonic() - self._started:.0f} s")

    def wipe(self) -> None:
        with self._lock:
            self._heard = monotonic()
            if self._is_shown:
                self._is_shown = False
                self._show("")

    def _show(self, line: str) -> None:
        try:
            self._terminal.write(f"{line:<{_WIDTH}}\r")
            self._terminal.flush()
        except OSError:
            _discard(self._terminal)


class _Guarded:
    """A lost note changes no exit code, and lost data is said in plain words."""

    def __init__(self, stream: TextIO, ticker: _Ticker, *, is_data: bool) -> None:
        self._stream, self._ticker, self._is_data = stream, ticker, is_data

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._ticker.wipe()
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
def guarded(*, with_progress: bool) -> Iterator[None]:
    """Progress goes to a terminal only: in a log, an error must be the first thing on standard error."""
    out, err = _in_utf8(sys.stdout), _in_utf8(sys.stderr)
    ticker, is_done = _Ticker(err), threading.Event()

    def keep_ticking() -> None:
        while not is_done.wait(_TICK):
            ticker.tick(["Working", *under_way][-1])

    with (
        redirect_stdout(cast(TextIO, _Guarded(out, ticker, is_data=True))),
        redirect_stderr(cast(TextIO, _Guarded(err, ticker, is_data=False))),
        steps.watched() as under_way,
    ):
        if with_progress and err.isatty():
            threading.Thread(target=keep_ticking, daemon=True).start()
        try:
            yield
        finally:
            is_done.set()
            ticker.wipe()
