"""The fields of records, taken out by column. Python's own loops run only over records that bring something new."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, repeat
from types import NoneType
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from scorecard.base import limits
from scorecard.base.categories import TEXT
from scorecard.base.errors import refusal
from scorecard.readers.documents.json_document import too_deep
from scorecard.readers.documents.json_lines import Batch

FieldPath = tuple[str, ...]
_AT_ONCE = 1_000  # records, so that they stay in the processor's cache from one column to the next
_MOST_KEYS = 100  # of objects that are taken by column. More are ids, each in few records.
FIRST_KEPT = 200


class _Field(NamedTuple):
    """Its value in each of some records."""

    values: list[Any]
    kinds: set[type]

    @classmethod
    def of(cls, values: list[Any]) -> Self:
        return cls(values, set(map(type, values)))


class _Part:
    """Some records. They are let go once their fields are in columns."""

    def __init__(self, records: list[dict[str, Any]]) -> None:
        self._size, self.fields = len(records), _by_column(records)
        self._records = records if self.fields is None else []

    def at(self, path: FieldPath) -> _Field:
        if self.fields is None:
            return _Field.of(_values(self._records, path))
        top = self.fields.get(path[0]) or _Field.of([None] * self._size)
        return _Field.of(_values(top.values, path[1:])) if path[1:] else top


class RecordColumns:
    """The records of a table. The columns that have been asked for are kept."""

    def __init__(self, name: str, batches: Iterable[Batch]) -> None:
        """Each value must be an object with a field."""
        # Each field, in the order in which they first occur. False for one that is an object in any record.
        self.is_leaf: dict[FieldPath, bool] = {}
        self.first: list[dict[str, Any]] = []  # as they were given
        self._name = name
        self._parts: list[_Part] = []
        self._columns: dict[FieldPath, pd.Series[Any]] = {}
        numbers = [np.zeros(0, np.int64)]
        for rows, records in batches:
            self.first += records[: FIRST_KEPT - len(self.first)]
            self._parts.append(part := _Part(records))
            for record in () if _are_noted(part.fields, (), self.is_leaf) else records:
                _note_fields(name, record, (), self.is_leaf)
            numbers.append(np.fromiter(rows, np.int64, len(rows)))
        self.rows = pd.Index(np.concatenate(numbers), dtype="int64")

    def has(self, path: FieldPath) -> bool:
        return any(part.at(path).kinds - {NoneType} for part in self._parts)

    def cells(self, paths: dict[str, FieldPath]) -> pd.DataFrame:
        for path in set(paths.values()).difference(self._columns):
            try:
                self._columns[path] = _as_cells([part.at(path) for part in self._parts], self.rows)
            except RecursionError:
                raise refusal(self._name, too_deep()) from None
        return pd.DataFrame({column: self._columns[path] for column, path in paths.items()}, self.rows, copy=False)


def in_batches(records: dict[int, Any]) -> Iterator[Batch]:
    rows, values = list(records), list(records.values())
    return ((rows[at : at + _AT_ONCE], values[at : at + _AT_ONCE]) for at in range(0, len(rows), _AT_ONCE))


def _by_column(records: list[dict[str, Any]]) -> dict[str, _Field] | None:
    keys: set[str] = set().union(*records)
    if len(keys) > _MOST_KEYS:
        return None
    return {key: _Field.of(list(map(dict.get, records, repeat(key)))) for key in keys}


def _are_noted(fields: dict[str, _Field] | None, above: FieldPath, is_leaf: dict[FieldPath, bool]) -> bool:
    """Whether `_note_fields` would surely find nothing new in their records."""
    if fields is None or len(above) > limits.NESTING or any((*above, key) not in is_leaf for key in fields):
        return False
    for key, (values, kinds) in fields.items():
        if any(issubclass(kind, dict) for kind in kinds):
            objects, path = [value for value in values if isinstance(value, dict)], (*above, key)
            if is_leaf[path] or not _are_noted(_by_column(objects), path, is_leaf):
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


def _values(records: list[Any], path: FieldPath) -> list[Any]:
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


def _as_cells(parts: list[_Field], rows: "pd.Index[int]") -> "pd.Series[Any]":
    kinds: set[type] = set().union(*(part.kinds for part in parts))
    values: Iterable[Any] = chain.from_iterable(part.values for part in parts)
    if any(issubclass(kind, dict | list) for kind in kinds):
        values = (json.dumps(each, ensure_ascii=False) if isinstance(each, dict | list) else each for each in values)
    cells = np.fromiter(values, object, len(rows))
    if kinds == {str}:
        with suppress(UnicodeError):  # Arrow holds no half of a character
            return pd.Series(pd.array(pa.array(cells, pa.large_string()), dtype=TEXT), rows)
    return pd.Series(cells, rows, dtype=object, copy=False)


def digest_of(name: str, records: list[dict[str, Any]]) -> bytes:
    """The same for any order of the keys, and any spacing."""
    try:
        return hashlib.sha256(json.dumps(records, sort_keys=True, default=str).encode()).digest()
    except RecursionError:
        raise refusal(name, too_deep()) from None
