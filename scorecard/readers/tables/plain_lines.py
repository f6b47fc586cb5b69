"""Plain JSON Lines, parsed by column with Arrow: no field is nested, and each holds the kind that it starts with.

This only ever accepts. Arrow crashes the process on a line that says null, so it is given only text with one flat
object on each line. Anything else is left to the reader of any records, and then to the strict one.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.base import limits
from scorecard.base.categories import TEXT
from scorecard.readers.documents.json_lines import UnusualLinesError
from scorecard.readers.documents.json_values import decode_strictly
from scorecard.readers.tables.record_columns import FIRST_KEPT, FieldPath

_PIECE = 1_000_000  # characters
_MOST_FIELDS = 100
_LARGEST_WHOLE = 2**53  # from which on a float would spell a whole number otherwise
_RECORD = r"""\{(?:"(?:[^"\\\n]|\\.)*"|[^"{}\[\]\n])*\}\r?"""
_LINES = rf"\A(?:{_RECORD}\n)*{_RECORD}\z"
_TYPES = {str: pa.large_string(), bool: pa.bool_(), int: pa.float64(), float: pa.float64()}


class PlainLines:
    """The records of a table, as `RecordColumns` gives them."""

    def __init__(self, text: str) -> None:
        try:
            lines = (line for piece in _pieces(text) for line in text[piece].split("\n"))
            self.first = list(map(decode_strictly, islice(lines, FIRST_KEPT)))
            schema = _schema(self.first)
            with ThreadPoolExecutor(2) as pool:  # Arrow lets go of Python's lock
                self._table = pa.concat_tables(pool.map(lambda piece: _parsed(text[piece], schema), _pieces(text)))
        except (ValueError, RuntimeError):  # Arrow's refusal, too deep a line, or no room for a thread
            raise UnusualLinesError from None
        if len(self._table) > limits.TRIALS:
            raise UnusualLinesError
        self.is_leaf: dict[FieldPath, bool] = {(key,): True for key in schema.names}
        self.rows = pd.Index(np.arange(1, len(self._table) + 1))

    def has(self, path: FieldPath) -> bool:
        return len(path) == 1 and self._table[path[0]].null_count < len(self._table)

    def cells(self, paths: dict[str, FieldPath]) -> pd.DataFrame:
        columns = {column: _as_cells(self._table[key]) for column, (key,) in paths.items()}
        return pd.DataFrame(columns, self.rows, copy=False)


def _pieces(text: str) -> Iterator[slice]:
    """Whole lines, without the last line's end."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _PIECE) + 1 or len(text)
        yield slice(start, end - (text[end - 1] == "\n"))
        start = end


def _schema(records: list[Any]) -> Any:
    """Given, since Arrow would turn texts into dates. A field without a value so far is taken for a text."""
    kinds: dict[str, Any] = {}
    for record in records:
        if not isinstance(record, dict) or any(isinstance(value, dict | list) for value in record.values()):
            raise UnusualLinesError
        kinds |= {key: _TYPES.get(type(value)) for key, value in record.items() if kinds.get(key) is None}
    if not 0 < len(kinds) <= min(_MOST_FIELDS, limits.RECORD_FIELDS):
        raise UnusualLinesError
    return pa.schema({key: kind or _TYPES[str] for key, kind in kinds.items()})


def _parsed(piece: str, schema: Any) -> Any:
    from pyarrow import json

    data = piece.encode()
    if not pc.match_substring_regex(pa.scalar(data, pa.large_binary()), _LINES).as_py():
        raise UnusualLinesError
    table = json.read_json(
        pa.BufferReader(data),
        json.ReadOptions(use_threads=False, block_size=len(data) + 1),
        json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
    )
    table.validate(full=True)  # an escape may spell half a character
    if not _has_plain_values(table):
        raise UnusualLinesError
    return table


def _has_plain_values(table: Any) -> bool:
    """No record is empty, and each number is spelled as Python would spell it."""
    numbers = (pc.drop_null(column).to_numpy() for column in table.columns if column.type == _TYPES[float])
    if not all((np.abs(own) < _LARGEST_WHOLE).all() and not np.signbit(own[own == 0]).any() for own in numbers):
        return False
    return not np.all([column.is_null().to_numpy() for column in table.columns], axis=0).any()


def _as_cells(column: Any) -> Any:
    if column.type == _TYPES[bool]:
        words = column.combine_chunks().dictionary_encode()
        texts = pd.Index([str(each).lower() for each in words.dictionary.to_pylist()], dtype=TEXT)
        return pd.Categorical.from_codes(words.indices.fill_null(-1).to_numpy(), texts)
    return pd.array(column, dtype=TEXT if column.type == _TYPES[str] else pd.ArrowDtype(column.type))
