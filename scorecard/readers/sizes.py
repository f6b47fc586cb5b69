"""Counting what a text holds before it is parsed, which takes many times its size."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from scorecard.base import limits
from scorecard.base.errors import past_limit
from scorecard.readers.table import too_many_rows

_STEP = 4 * limits.MEGABYTE


def _outside_quotes(text: str, *, has_escapes: bool) -> Iterator[NDArray[np.uint8]]:
    is_inside, escape = False, b""
    for start in range(0, len(text), _STEP):
        piece = escape + text[start : start + _STEP].encode(errors="replace")
        if has_escapes:
            piece = piece.replace(b"\\\\", b"").replace(b'\\"', b"")
            escape = b"\\" if piece.endswith(b"\\") else b""
        codes = np.frombuffer(piece, np.uint8)
        if b'"' in piece:
            inside = np.logical_xor.accumulate(codes == ord('"')) ^ is_inside
            is_inside = bool(inside[-1])
            yield codes[~inside]
        elif not is_inside:
            yield codes


def _count(codes: NDArray[np.uint8], marks: str) -> int:
    return sum(int(np.count_nonzero(codes == ord(mark))) for mark in marks)


def _at_most(text: str, marks: str) -> int:
    """With those in quotes, which is far quicker to count."""
    return sum(text.count(mark) for mark in marks if mark in text)


def check_json_size(name: str, size: int) -> None:
    if size > limits.JSON_BYTES:
        raise past_limit(name, f"a JSON file may be up to {limits.JSON_BYTES // limits.MEGABYTE} MB. Split it.")


def check_json(name: str, text: str) -> None:
    check_json_size(name, len(text))
    if len(text) < limits.JSON_CONTAINERS // 10:
        return
    if _at_most(text, "[{") <= limits.JSON_CONTAINERS and _at_most(text, ",") <= limits.JSON_VALUES:
        return
    containers = values = 0
    for codes in _outside_quotes(text, has_escapes=True):
        containers += _count(codes, "[{")
        values += _count(codes, ",")
        if containers > limits.JSON_CONTAINERS or values > limits.JSON_VALUES:
            most = f"{limits.JSON_VALUES:,} values, and {limits.JSON_CONTAINERS:,} objects and lists"
            raise past_limit(name, f"a JSON file may hold up to {most}. Split it, or keep the trials in Parquet.")


def check_csv(name: str, text: str) -> None:
    """Empty rows count, since each takes its time."""
    most, end = limits.TRIALS + limits.ROWS_ABOVE_HEADER + 1, "\n" if "\n" in text else "\r"
    rows = 0
    for codes in _outside_quotes(text, has_escapes=False) if len(text) > most and _at_most(text, end) > most else ():
        if (rows := rows + _count(codes, end)) > most:
            raise too_many_rows(name)


def check_unpacked_cells(name: str, size: int) -> None:
    """Of a table whose format keeps a repeated value once."""
    if size > limits.TABLE_BYTES:
        most = limits.TABLE_BYTES // limits.MEGABYTE
        raise past_limit(name, f"the cells hold more than {most:,} MB, which is the limit. Use fewer columns or rows.")
