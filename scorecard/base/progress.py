"""Progress, which shows only once the work has taken a second."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

DOING = "Working out how sure the result is"
_PATIENCE = 1.0


def patient(show: Callable[[float], object], every: float) -> Callable[[float], None]:
    """Passes the share that is done on to `show`, with that many seconds between two calls."""
    due = monotonic() + _PATIENCE

    def tell(share: float) -> None:
        nonlocal due
        if (now := monotonic()) >= due:
            due = now + every
            show(share)

    return tell


@contextmanager
def on_stderr() -> Iterator[Callable[[float], None]]:
    """A terminal gets one line that is rewritten and then wiped, and a log a line now and then."""
    stream, width = sys.stderr, 0
    is_terminal = stream is not None and stream.isatty()

    def show(share: float) -> None:
        nonlocal width
        width = len(line := f"{DOING}: {share:.0%}")
        print(line, end="\r" if is_terminal else "\n", file=stream, flush=True)

    try:
        yield patient(show, every=0.1 if is_terminal else 5) if stream else lambda share: None
    finally:
        if is_terminal and width:
            print(" " * width, end="\r", file=stream, flush=True)
