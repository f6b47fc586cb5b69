"""Large JSON Lines with one value on each line, decoded by msgspec.

This only ever accepts. Anything else is left to the strict reader, with its messages.
"""

import re
from collections.abc import Callable, Iterator
from itertools import compress
from typing import Any

import msgspec
import numpy as np

from scorecard.base import limits

_PIECE = 200_000  # characters, so that the values are checked while they are in the processor's cache
_SECOND_RECORD = re.compile(r"\{.*\}[ \t\r]*\n\s*\{")
_DECODER = msgspec.json.Decoder()


def read_lines(text: str, strictly: Callable[[str], Any]) -> dict[int, Any] | None:
    """Each value by its line. `strictly` decodes a line that msgspec cannot vouch for, or raises a ValueError."""
    if not _SECOND_RECORD.match(text):
        return None
    values: dict[int, Any] = {}
    first = 1
    for piece in _pieces(text):
        lines = piece.split("\n")
        numbers: Any = range(first, first := first + len(lines))
        if "" in lines or "\r" in lines:
            is_filled = [line not in ("", "\r") for line in lines]
            lines, numbers = list(compress(lines, is_filled)), compress(numbers, is_filled)
        if len(values) + len(lines) > limits.TRIALS:
            return None
        try:
            values.update(zip(numbers, _quickly(piece, lines) or map(strictly, lines), strict=True))
        except (ValueError, RecursionError):
            return None
        except MemoryError:
            values.clear()  # or there is no room to report it
            raise
    return values


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while (end := text.find("\n", start + _PIECE)) >= 0:
        yield text[start:end]
        start = end + 1
    yield text[start:]


def _quickly(piece: str, lines: list[str]) -> list[Any] | None:
    try:
        values = list(map(_DECODER.decode, lines))
    except msgspec.DecodeError:  # also for NaN and for half a character, which Python's decoder takes
        return None
    return values if _has_every_key(piece.encode(), values) else None


def _has_every_key(written: bytes, values: list[Any]) -> bool:
    """msgspec keeps the last of two equal keys. The other would leave a colon and quotation marks unaccounted for."""
    if set(map(type, values)) == {dict} and sum(map(len, values)) == _count(written, ":"):
        return True
    has_hidden_marks = b"\\" in written and b"\\u0022" in written
    return not has_hidden_marks and _count(msgspec.json.encode(values), '"') == _count(written, '"')


def _count(data: bytes, mark: str) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(mark)))
