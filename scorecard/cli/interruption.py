"""Ctrl-C. This module imports little, so that it can stand guard while the others are imported."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130


@contextmanager
def without_a_traceback() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print("scorecard: interrupted. Each file is either as it was, or written whole.", file=sys.stderr)
        sys.exit(INTERRUPTED)
