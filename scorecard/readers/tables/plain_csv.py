"""Plain CSV, parsed by column with Arrow: each row is as wide as the header, and only whole cells are quoted.

This only ever accepts. Arrow drops the rows after a stray quotation mark without a word, so it is given only text that
has been checked. Anything else is left to the strict reader, with its messages.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from scorecard.base import limits
from scorecard.base.categories import TEXT

_LARGE = 100_000  # characters. Below it, there is nothing to gain.
_PIECE = 1_000_000
_TOP = 100_000
_MOST_COLUMNS = 1_000  # Arrow sets aside room for a thousand rows of each
_MOST_CELLS = 10_000_000  # of a piece, where Arrow makes a whole row of each empty line
_LINE_END = r"(?:\r\n|\n|\r)"
# All that `str.strip` removes.
_SPACES = "".join(filter(str.isspace, map(chr, range(ord("\u3000") + 1))))


class Shape(NamedTuple):
    """How the rows below a header are laid out."""

    separator: str
    header_row: int
    width: int


class _NotPlainError(Exception):
    pass


class PlainCsv:
    """The rows below the header. The columns that have been parsed are kept."""

    def __init__(self, text: str, shape: Shape) -> None:
        self._text, self._shape = text, shape
        self.top = _top(text, shape) if len(text) >= _LARGE and 0 < shape.width <= _MOST_COLUMNS else ""
        self._is_plain = bool(self.top)
        self._columns = pd.DataFrame()

    def cells(self, positions: Mapping[str, int]) -> pd.DataFrame | None:
        """Of the rows that are not empty, by their numbers. None if the text is not plain."""
        if self._is_plain and not set(positions.values()) <= set(self._columns):
            try:
                self._columns = _columns(self._text, len(self.top), self._shape, set(positions.values()))
            except (_NotPlainError, pa.ArrowInvalid):
                self._is_plain = False
        if not self._is_plain or not positions or self._columns.empty:
            return None
        return self._columns[list(positions.values())].set_axis(list(positions), axis="columns")


def _row(separator: str, indent: str = "") -> str:
    """A pattern. The strict reader skips the spaces before a cell, and Arrow would keep them."""
    cell = rf'{indent}(?:"[^"]*(?:""[^"]*)*"|[^ "\r\n{separator}][^"\r\n{separator}]*|)'
    return rf"{cell}(?:[{separator}]{cell})*"


def _top(text: str, shape: Shape) -> str:
    """The header and all above it, or nothing if they are not plain."""
    row, end = re.compile(_row(shape.separator, indent=" *") + _LINE_END), 0
    for _ in range(shape.header_row):
        if not (found := row.match(text, end, _TOP)) or (end := found.end()) == _TOP:
            return ""
    return text[:end] if end <= limits.ROW_LENGTH else ""


def _columns(text: str, start: int, shape: Shape, positions: set[int]) -> pd.DataFrame:
    chunks: dict[int, list[Any]] = {at: [] for at in positions}
    numbers, first = [np.zeros(0, np.int64)], shape.header_row + 1
    for piece in _pieces(text, start):
        table = _parsed(piece, shape)
        rows, first = np.arange(first, first + len(table)), first + len(table)
        if (is_empty := _is_empty(table)).any():
            table, rows = table.filter(~is_empty), rows[~is_empty]
        numbers.append(rows)
        for at, own in chunks.items():
            own += _packed(table.column(at), own)
    columns = {at: _joined(chunks.pop(at)) for at in positions}
    pa.default_memory_pool().release_unused()
    return pd.DataFrame(columns, index=np.concatenate(numbers), copy=False)


def _packed(texts: Any, earlier: list[Any]) -> list[Any]:
    """As dictionaries, unless the column's first texts mostly differ."""
    if earlier and not pa.types.is_dictionary(earlier[0].type):
        return list(texts.chunks)
    packed = texts.dictionary_encode()
    is_worth_it = earlier or 2 * sum(len(chunk.dictionary) for chunk in packed.chunks) <= len(texts)
    return list((packed if is_worth_it else texts).chunks)


def _joined(chunks: list[Any]) -> Any:
    if not chunks or not pa.types.is_dictionary(chunks[0].type):
        return pd.array(pa.chunked_array(chunks, pa.large_string()), dtype=TEXT)
    whole = pa.chunked_array(chunks).unify_dictionaries().combine_chunks()
    texts = pd.Index(pd.array(whole.dictionary, dtype=TEXT))
    return pd.Categorical.from_codes(whole.indices.to_numpy(), texts, validate=False)


def _pieces(text: str, start: int) -> Iterator[str]:
    """Whole rows, if the text is plain. A piece that ends within a cell is found not to be."""
    while start < len(text):
        end = _line_end(text, start + _PIECE)
        is_open = '"' in (piece := text[start:end]) and piece.count('"') % 2
        while is_open and end - start <= limits.ROW_LENGTH:
            if (closing := text.find('"', end)) < 0:
                raise _NotPlainError
            end, last = _line_end(text, closing), end
            is_open ^= text.count('"', last, end) % 2
        if end - start > limits.ROW_LENGTH:
            raise _NotPlainError
        yield piece if len(piece) == end - start else text[start:end]
        start = end


def _line_end(text: str, start: int) -> int:
    return text.find("\n", start) + 1 or len(text)


def _parsed(piece: str, shape: Shape) -> Any:
    from pyarrow import csv

    data = piece.encode()
    if piece.startswith("\ufeff") or not _has_plain_cells(data, shape.separator):  # Arrow would drop that mark
        raise _NotPlainError
    lines = (data.count(b"\n") + data.count(b"\r")) if len(data) * shape.width > _MOST_CELLS else 0
    if lines * shape.width > _MOST_CELLS:
        raise _NotPlainError
    names = list(map(str, range(shape.width)))
    return csv.read_csv(
        pa.BufferReader(data),
        # As one block, since Arrow loses half of a quoted CRLF that falls between two.
        csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
        csv.ParseOptions(delimiter=shape.separator, newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    )


def _has_plain_cells(data: bytes, separator: str) -> bool:
    if b'"' not in data and b" " not in data:
        return True
    rows = rf"\A(?:{_row(separator)}{_LINE_END})*{_row(separator)}\z"
    return bool(pc.match_substring_regex(pa.scalar(data, pa.large_binary()), rows).as_py())


def _is_empty(table: Any) -> NDArray[np.bool_]:
    is_empty = np.ones(len(table), dtype=bool)
    for column in table.columns:
        is_empty &= pc.binary_length(pc.utf8_ltrim(column, _SPACES)).to_numpy() == 0
        if not is_empty.any():
            break
    return is_empty
