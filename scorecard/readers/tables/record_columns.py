"""The fields of records, taken out by column. Python's own loops run only over records that bring something new."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import repeat
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from scorecard.base import limits
from scorecard.base.categories import TEXT
from scorecard.base.errors import refusal
from scorecard.readers.documents.json_document import too_deep

FieldPath = tuple[str, ...]
_AT_ONCE = 1_000  # records, so that they stay in the processor's cache from one column to the next
_MOST_KEYS = 100  # of objects that are compared by column. More are ids, each in few records.
_ENCODER = msgspec.json.Encoder(order="sorted", enc_hook=str)


class RecordColumns:
    """Of the rows that are objects with a field. What has been worked out is kept."""

    def __init__(self, name: str, rows: dict[int, Any]) -> None:
        self._name = name
        self.odd: list[int] = []  # the rows that are no objects
        if set(map(type, rows.values())) != {dict} or not all(rows.values()):
            self.odd = [row for row, record in rows.items() if not isinstance(record, dict)]
            rows = {row: record for row, record in rows.items() if isinstance(record, dict) and record}
        self._records = list(rows.values())
        self._index = pd.Index(np.fromiter(rows, np.int64, len(rows)))
        self._columns: dict[FieldPath, pd.Series[Any]] = {}

    def _batches(self) -> Iterator[list[dict[str, Any]]]:
        return (self._records[start : start + _AT_ONCE] for start in range(0, len(self._records), _AT_ONCE))

    @cached_property
    def is_leaf(self) -> dict[FieldPath, bool]:
        """Each field, in the order in which they first occur. False for one that is an object in any record."""
        is_leaf: dict[FieldPath, bool] = {}
        for batch in self._batches():
            for record in () if _are_noted(batch, (), is_leaf) else batch:
                _note_fields(self._name, record, (), is_leaf)
        return is_leaf

    def has(self, path: FieldPath) -> bool:
        return any(_at(record, path) is not None for record in self._records)

    def cells(self, paths: dict[str, FieldPath]) -> pd.DataFrame:
        new: dict[FieldPath, list[Any]] = {path: [] for path in paths.values() if path not in self._columns}
        for batch in self._batches() if new else ():
            for path, values in new.items():
                values += _values(batch, path)
        for path in list(new):
            self._columns[path] = _as_cells(new.pop(path), self._index)
        return pd.DataFrame({column: self._columns[path] for column, path in paths.items()}, index=self._index)

    @cached_property
    def digest(self) -> bytes:
        """The same for any order of the keys, and any spacing."""
        digest = hashlib.sha256()
        try:
            for batch in self._batches():
                digest.update(_as_json(batch))
        except RecursionError:
            raise refusal(self._name, too_deep()) from None
        return digest.digest()


def _are_noted(records: list[dict[str, Any]], above: FieldPath, is_leaf: dict[FieldPath, bool]) -> bool:
    """Whether `_note_fields` would surely find nothing new in them."""
    keys: set[str] = set().union(*records)
    if len(above) > limits.NESTING or len(keys) > _MOST_KEYS or any((*above, key) not in is_leaf for key in keys):
        return False
    for key in keys:
        values, path = list(map(dict.get, records, repeat(key))), (*above, key)
        if any(issubclass(kind, dict) for kind in set(map(type, values))):
            objects = [value for value in values if isinstance(value, dict)]
            if is_leaf[path] or not _are_noted(objects, path, is_leaf):
                return False
    return True


def _note_fields(name: str, record: dict[str, Any], above: FieldPath, is_leaf: dict[FieldPath, bool]) -> None:
    if len(above) > limits.NESTING:
        raise refusal(name, too_deep())
    for key, value in record.items():
        path = (*above, key)
        if path not in is_leaf and above and len(is_leaf) >= limits.RECORD_FIELDS:
            continue  # an object keyed by ids; a plan can still name its fields exactly
        is_leaf[path] = is_leaf.get(path, True) and not isinstance(value, dict)
        if len(is_leaf) > 2 * limits.RECORD_FIELDS:
            raise refusal(name, f"the records have more than {limits.RECORD_FIELDS:,} different fields. Keep fewer.")
        if isinstance(value, dict):
            _note_fields(name, value, path, is_leaf)


def _values(records: list[Any], path: FieldPath) -> Iterable[Any]:
    for step in path:
        try:
            records = list(map(dict.get, records, repeat(step)))
        except TypeError:  # not all are objects
            records = [value if value is None else _at(value, (step,)) for value in records]
    return records


def _at(value: Any, path: FieldPath) -> Any:
    for step in path:
        if isinstance(value, list):
            value = value[int(step)] if step.isdecimal() and int(step) < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def _as_cells(values: list[Any], index: "pd.Index[int]") -> "pd.Series[Any]":
    kinds = set(map(type, values))
    if any(issubclass(kind, dict | list) for kind in kinds):
        values = [json.dumps(each, ensure_ascii=False) if isinstance(each, dict | list) else each for each in values]
    cells = np.fromiter(values, object, len(values))
    if kinds == {str}:
        try:
            return pd.Series(cells, index, dtype=TEXT)
        except UnicodeError:  # Arrow holds no half of a character
            pass
    return pd.Series(cells, index, dtype=object, copy=False)


def _as_json(records: list[dict[str, Any]]) -> bytes:
    try:
        return _ENCODER.encode(records)
    except (UnicodeError, TypeError):  # half of a character, or a key of a YAML file
        return json.dumps(records, sort_keys=True).encode()
