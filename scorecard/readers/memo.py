"""What has been parsed of a file, kept for a command that reads it several times."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from scorecard.base import limits

_T = TypeVar("_T")
_MOST_BYTES = 256 * limits.MEGABYTE  # of the files together. Parsed, they take several times as much.


class Memo:
    """Of one file. Its values are shared by every reading of that file."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}

    def get(self, key: Hashable, make: Callable[[], _T]) -> _T:
        if key not in self._values:
            self._values[key] = make()
        value: _T = self._values[key]
        return value


_kept: ContextVar[dict[tuple[str, bytes], Memo] | None] = ContextVar("kept", default=None)


@contextmanager
def parsing_once() -> Iterator[None]:
    """Within it, a table's file that is read again is not parsed again."""
    token = _kept.set({})
    try:
        yield
    finally:
        _kept.reset(token)


def memo_of(name: str, data: bytes) -> Memo:
    kept = _kept.get()
    return kept.get((name, data), Memo()) if kept else Memo()


def keep(name: str, data: bytes, memo: Memo) -> None:
    kept = _kept.get()
    if kept is not None and len(data) + sum(len(each) for _, each in kept) <= _MOST_BYTES:
        kept[name, data] = memo
