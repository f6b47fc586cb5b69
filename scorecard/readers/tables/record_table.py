"""JSON Lines, or a JSON list of records. A dotted path such as `info.cost` names a nested field."""

import hashlib
import json
from functools import partial
from typing import Any

import pandas as pd

from scorecard.base import limits
from scorecard.base.errors import Problems, refusal
from scorecard.base.notices import notes
from scorecard.base.notices.notice import Notice
from scorecard.base.places import described
from scorecard.readers.documents.json_document import too_deep
from scorecard.readers.documents.json_values import rows_of
from scorecard.readers.reader import Content, NoTrials, TableFile
from scorecard.readers.table import Table, WantedColumns, locate_columns

FORMAT = "json"
SUFFIXES = (".json", ".jsonl", ".ndjson")

FieldPath = tuple[str, ...]
_MOST_FIELDS_TO_OFFER = 300


def matches(content: Content) -> bool:
    return bool(content.json_values)


def read(content: Content) -> TableFile | NoTrials:
    if isinstance(first := content.first_json_row, dict) and {"payloadType", "signatures"} <= first.keys():
        return NoTrials("this is a signature, and holds no trials. Name it under the plan's envelopes only.")
    records, notices = _records_of(content)
    if not records:
        return NoTrials("this JSON holds no list of trials. Export one record for each trial.")
    return TableFile({None: partial(_table, content.name, records, [*content.notices, *notices])})


def _records_of(content: Content) -> tuple[dict[int, Any], list[Notice]]:
    """The rows, with a note if they stood under a key. There are none in an object that only sums a run up."""
    name, only = content.name, content.json_document
    if not isinstance(only, dict) or name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson")):
        return content.json_rows, []
    lists = [key for key, inner in only.items() if isinstance(inner, list) and inner and isinstance(inner[0], dict)]
    if len(lists) != 1:
        return {}, []
    return rows_of({1: only[lists[0]]}), [Notice(notes.RECORDS_UNDER, file=name, text=lists[0])]


def _table(
    name: str, records: dict[int, Any], notices: list[Notice], wanted: WantedColumns, problems: Problems
) -> Table:
    odd = [row for row, record in records.items() if not isinstance(record, dict)]
    expected = "expected an object with the fields of one trial. Correct it, or remove it."
    problems.add_many(len(odd), ((f"{name}, row {row}", f"found {described(records[row])}, {expected}") for row in odd))
    records = {row: record for row, record in records.items() if isinstance(record, dict) and record}

    is_leaf: dict[FieldPath, bool] = {}  # false for one that is an object in any record
    for record in records.values():
        _note_fields(name, record, (), is_leaf)
    paths = list(is_leaf)
    if wanted.and_the_rest and len(paths) > _MOST_FIELDS_TO_OFFER:  # most are then ids, and each in few records
        paths = sorted(paths, key=len)[:_MOST_FIELDS_TO_OFFER]
    titles = [".".join(path).encode(errors="backslashreplace").decode() for path in paths]
    # An error is as often an object as a text.
    is_offered = [is_leaf[path] or path[-1].lower() in ("error", "exception") for path in paths]
    found = {
        column: paths[position]
        for column, position in locate_columns(name, titles, wanted).items()
        if is_offered[position] or column in wanted.names
    }
    for column in wanted.names:  # a path through a list, such as choices.0.text
        path = tuple(column.split("."))
        if (
            column not in found
            and path[:1] in is_leaf
            and any(_at(record, path) is not None for record in records.values())
        ):
            found[column] = path
    columns = {column: [_cell(_at(record, path)) for record in records.values()] for column, path in found.items()}
    cells = pd.DataFrame(columns, index=pd.Index(list(records), dtype="int64"), dtype=object)
    content = hashlib.sha256()
    for record in records.values():
        content.update(_as_json(name, record).encode())
    header = [title.strip() for title, offered in zip(titles, is_offered, strict=True) if offered]
    return Table(name, header, cells, FORMAT, content.digest(), notices=notices)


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


def _at(value: Any, path: FieldPath) -> Any:
    for step in path:
        if isinstance(value, list):
            value = value[int(step)] if step.isdecimal() and int(step) < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _as_json(name: str, record: dict[str, Any]) -> str:
    try:
        return json.dumps(record, sort_keys=True)
    except RecursionError:
        raise refusal(name, too_deep()) from None
