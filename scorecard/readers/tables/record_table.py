"""JSON Lines, or the records in a JSON document. A dotted path such as `info.cost` names a nested field."""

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
from scorecard.readers.documents.json_nesting import guessed_path
from scorecard.readers.documents.json_records import EVERY, Records, as_pandas_writes, records_at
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
    is_lines = content.name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson"))
    document = content.json_document
    if document is None or (is_lines and isinstance(document, dict)):
        return table_in(content, list(content.json_rows.values()), content.json_rows)
    return table_in(content, document, content.json_rows)


def table_in(content: Content, document: Any, entries: dict[int, Any]) -> TableFile | NoTrials:
    """`entries` are those of a document that is a list, by the numbers that messages give them."""
    name, path, notices = content.name, content.source.records, list(content.notices)
    rows = None if path else as_pandas_writes(document)
    if content.is_unplanned and not (rows and _are_flat(rows)):
        path = guessed_path(document)
    if path:
        records = records_at(name, document, path)
    elif rows or isinstance(document, list):
        records = Records(rows or entries)
    elif key := _only_list_in(document):
        records = Records(rows_of({1: document[key]}))
        notices.append(Notice(notes.RECORDS_UNDER, file=name, text=key))
    else:
        records = Records({})
    if not records.rows:
        return NoTrials(
            "no records were found in it that look like trials. Export one record for each trial.",
            f"If they stand deeper, give their path in the plan's source, as in records: results.{EVERY}.cases.",
        )
    return TableFile({None: partial(_table, name, records, notices)}, records=path)


def _are_flat(rows: dict[int, Any]) -> bool:
    """Or what looks like a table of models by cases has a trial in each cell."""
    first = rows[1]
    return sum(isinstance(cell, dict | list) for cell in first.values()) <= (len(first) - 1) / 2


def _only_list_in(document: Any) -> str | None:
    entries = document.items() if isinstance(document, dict) else ()
    lists = [key for key, inner in entries if isinstance(inner, list) and inner and isinstance(inner[0], dict)]
    return lists[0] if len(lists) == 1 else None


def _table(
    name: str, found_records: Records, notices: list[Notice], wanted: WantedColumns, problems: Problems
) -> Table:
    records, above = found_records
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
    inherited = frozenset(column for column, path in found.items() if path[0] in above)
    return Table(name, header, cells, FORMAT, content.digest(), notices=notices, inherited=inherited)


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
