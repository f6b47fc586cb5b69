"""Large JSON Lines with one value on each line, decoded by msgspec a piece at a time.

This only ever accepts. Anything else is left to the strict reader, with its messages.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import Any

import msgspec
import numpy as np

from scorecard.base import limits

Batch = tuple[Sequence[int], list[Any]]  # values, after their rows

_PIECE = 100_000  # characters, so that the values are used while they are in the processor's cache
_DECODER = msgspec.json.Decoder()


class UnusualLinesError(Exception):
    pass


def batches_of_lines(text: str, strictly: Callable[[str], Any]) -> Iterator[Batch]:
    """`strictly` decodes a line that msgspec cannot vouch for, or raises a ValueError."""
    first, total = 1, 0
    for piece in _pieces(text):
        lines = piece.split("\n")
        rows: Sequence[int] = range(first, first := first + len(lines))
        if "" in lines or "\r" in lines:
            is_filled = [line not in ("", "\r") for line in lines]
            lines, rows = list(compress(lines, is_filled)), list(compress(rows, is_filled))
        if (total := total + len(lines)) > limits.TRIALS:
            raise UnusualLinesError
        try:
            values = _quickly(piece, lines) or list(map(strictly, lines))
        except (ValueError, RecursionError):
            raise UnusualLinesError from None
        yield rows, values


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
