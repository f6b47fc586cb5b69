"""JSON Lines, or the records in a JSON document. A dotted path such as `info.cost` names a nested field."""

import re
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from scorecard.base.errors import Problems, ScorecardError
from scorecard.base.notices import notes
from scorecard.base.notices.notice import Notice
from scorecard.base.places import described
from scorecard.readers.documents.json_lines import Batch, UnusualLinesError, batches_of_lines
from scorecard.readers.documents.json_nesting import guessed_path, sums_up_a_run, without_breakdowns
from scorecard.readers.documents.json_records import EVERY, Records, as_pandas_writes, records_at
from scorecard.readers.documents.json_values import decode_strictly, rows_of
from scorecard.readers.reader import Content, NoTrials, TableFile
from scorecard.readers.sizes import check_json
from scorecard.readers.table import Table, WantedColumns, locate_columns
from scorecard.readers.tables.plain_lines import PlainLines
from scorecard.readers.tables.record_columns import RecordColumns, digest_of, in_batches

FORMAT = "json"
SUFFIXES = (".json", ".jsonl", ".ndjson")

Columns = RecordColumns | PlainLines

_MOST_FIELDS_TO_OFFER = 300
_OF_SETTINGS = re.compile(r"(?i)^(config|settings|thresholds?|targets?|gates|limits)$")


def matches(content: Content) -> bool:
    return content.has_many_lines or bool(content.json_values)


def read(content: Content) -> TableFile | NoTrials:
    is_signed = isinstance(first := content.first_json_row, dict) and {"payloadType", "signatures"} <= first.keys()
    if not is_signed and (lines := _of_many_lines(content)):
        return TableFile({None: partial(_table, content.name, lines, frozenset(), list(content.notices))})
    if content.json_values and is_signed:  # a broken line is named first
        return NoTrials("this is a signature, and holds no trials. Name it under the plan's envelopes only.")
    is_lines = content.name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson"))
    document = content.json_document
    if document is None or (is_lines and isinstance(document, dict)):
        return table_in(content, list(content.json_rows.values()), content.json_rows)
    return table_in(content, document, content.json_rows)


def _of_many_lines(content: Content) -> Columns | None:
    """If each line is a trial."""
    if not content.has_many_lines or content.source.records:
        return None
    lines = content.memo.get("lines", lambda: _lines(content))
    if lines and content.is_unplanned:
        # The guess looks at the first records, and at how many there are.
        first = lines.first
        return None if guessed_path(content.name, first + first[-1:] * (len(lines.rows) - len(first))) else lines
    return lines


def _lines(content: Content) -> Columns | None:
    """Without holding all the records at once. None leaves them to the strict reader."""
    check_json(content.name, content.text)
    with suppress(UnusualLinesError):
        return PlainLines(content.text)
    try:
        return RecordColumns(content.name, map(_only_records, batches_of_lines(content.text, decode_strictly)))
    except (UnusualLinesError, ScorecardError):
        return None


def _only_records(batch: Batch) -> Batch:
    if set(map(type, batch[1])) - {dict} or not all(batch[1]):
        raise UnusualLinesError
    return batch


def table_in(content: Content, document: Any, entries: dict[int, Any]) -> TableFile | NoTrials:
    """`entries` are those of a document that is a list, by the numbers that messages give them."""
    name, path, notices = content.name, content.source.records, list(content.notices)
    whole = document
    if not path and (content.is_unplanned or content.source.summary) and sums_up_a_run(document):
        document = without_breakdowns(document)
    rows = None if path else as_pandas_writes(document)
    if content.is_unplanned and not (rows and _are_flat(rows)):
        path = guessed_path(name, document)
    if path:
        records = content.memo.get(("records", path), lambda: records_at(name, document, path))
    elif rows or isinstance(document, list):
        records = Records(rows or entries)
    elif key := _only_list_in(document):
        records = Records(rows_of({1: document[key]}))
        notices.append(Notice(notes.RECORDS_UNDER, file=name, text=key))
    elif sums_up_a_run(document) and not _OF_SETTINGS.search(content.stem):
        run = Records({1: document if content.is_unplanned else whole})  # a plan may name any figure
        read_one = partial(_table_of_rows, content, ("run", content.is_unplanned), run, notices)
        return TableFile({None: lambda wanted, problems: replace(read_one(wanted, problems), is_one_object=True)})
    else:
        records = Records({})
    if not records.rows:
        return NoTrials(
            "no records were found in it that look like trials. Export one record for each trial.",
            f"If they stand deeper, give their path in the plan's source, as in records: results.{EVERY}.cases.",
        )
    return TableFile({None: partial(_table_of_rows, content, path, records, notices)}, records=path)


def _are_flat(rows: dict[int, Any]) -> bool:
    """Or what looks like a table of models by cases has a trial in each cell."""
    first = rows[1]
    return sum(isinstance(cell, dict | list) for cell in first.values()) <= (len(first) - 1) / 2


def _only_list_in(document: Any) -> str | None:
    entries = document.items() if isinstance(document, dict) else ()
    lists = [key for key, inner in entries if isinstance(inner, list) and inner and isinstance(inner[0], dict)]
    return lists[0] if len(lists) == 1 else None


def _table_of_rows(
    content: Content, key: Hashable, found: Records, notices: list[Notice], wanted: WantedColumns, problems: Problems
) -> Table:
    """`key` tells these records from others of the same file."""
    name, rows = content.name, found.rows
    odd = [row for row, record in rows.items() if not isinstance(record, dict)]
    expected = "expected an object with the fields of one trial. Correct it, or remove it."
    problems.add_many(len(odd), ((f"{name}, row {row}", f"found {described(rows[row])}, {expected}") for row in odd))

    def columns() -> RecordColumns:
        return RecordColumns(
            name, in_batches({row: each for row, each in rows.items() if isinstance(each, dict) and each})
        )

    return _table(name, content.memo.get(("columns", key), columns), found.inherited, notices, wanted, problems)


def _table(
    name: str, records: Columns, above: frozenset[str], notices: list[Notice], wanted: WantedColumns, _: Problems
) -> Table:
    is_leaf = records.is_leaf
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
        if column not in found and path[:1] in is_leaf and records.has(path):
            found[column] = path
    header = [title.strip() for title, offered in zip(titles, is_offered, strict=True) if offered]
    inherited = frozenset(column for column, path in found.items() if path[0] in above)
    start = digest_of(name, records.first)
    return Table(name, header, records.cells(found), FORMAT, start, notices=notices, inherited=inherited)
