"""A tool's records, whether they were saved as JSON or as a table, with fields that are checked as they are read."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from scorecard.base import limits
from scorecard.base.columns import RECORD_KEY
from scorecard.base.errors import Problems, ScorecardError, refusal
from scorecard.base.places import described
from scorecard.base.wording import printable
from scorecard.readers.cells.texts import NO_VALUE, as_text
from scorecard.readers.documents.json_records import as_pandas_writes
from scorecard.readers.reader import Content, TableFile
from scorecard.readers.sizes import check_csv
from scorecard.readers.table import ONLY_A_HEADER, WantedColumns, title_key
from scorecard.readers.tables import excel_table, parquet_table
from scorecard.readers.tables.csv_table import find_layout, read_rows
from scorecard.readers.tools.json_fields import mapping, number, sequence, text

_TOP = 200_000  # characters, within which a header stands
_PANDAS_INDEX = re.compile(r"(?i)|unnamed: \d+|index|__index_level_\d+__")
_VERDICTS = dict.fromkeys(("true", "yes", "pass"), 1.0) | dict.fromkeys(("false", "no", "fail"), 0.0)
_WITH_A_COMMA = re.compile(r"-?\d+,\d+")
_GROUPED = re.compile(r"[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Record:
    """An object or a row of a tool's file. A field may be absent, but one of the wrong kind is refused."""

    place: str
    fields: dict[str, Any]

    @classmethod
    def of(cls, place: str, value: Any) -> "Record":
        if not isinstance(value, dict):
            raise refusal(place, f"found {described(value)}, expected an object. Export the file again.")
        return cls(place, value)

    def wrong(self, key: str, expected: str) -> ScorecardError:
        found = described(self.fields[key]) if key in self.fields else "nothing"
        return refusal(f"{self.place}, {printable(key)}", f"found {found}, expected {expected}. Export the file again.")

    def require(self, *keys: str) -> None:
        for key in keys:
            if not self.text(key).strip():
                raise self.wrong(key, "a value")

    def get(self, key: str) -> Any:
        return self.fields.get(key)

    def text(self, key: str) -> str:
        value = self.get(key)
        return "" if isinstance(value, float) and is_blank(value) else text(value)

    def score(self, key: str) -> float | None:
        if (found := as_score(self.get(key))) is None and not is_blank(self.get(key)):
            raise self.wrong(key, "a number")
        return found

    def amount(self, key: str) -> float:
        """A count, a time or a cost, which is 0 where there is none."""
        if (found := self.score(key) or 0.0) < 0 or is_verdict(self.get(key)):
            raise self.wrong(key, "a number of 0 or more")
        return found

    def inner(self, key: str) -> "Record":
        return Record.of(f"{self.place}, {printable(key)}", {} if self.get(key) is None else self.get(key))

    def entries(self, key: str) -> list["Record"]:
        values = [] if self.get(key) is None else self.get(key)
        if not isinstance(values, list):
            raise self.wrong(key, "a list")
        return [Record.of(f"{self.place}, entry {at} of {key}", value) for at, value in enumerate(values, start=1)]


def is_blank(value: Any) -> bool:
    return text(value).strip().lower() in NO_VALUE


def is_verdict(value: Any) -> bool:
    return text(value).strip().lower() in _VERDICTS


def as_score(value: Any) -> float | None:
    if not isinstance(value, str):
        return number(value)
    cell = value.strip().lower()
    return _VERDICTS.get(cell, number(cell))


def unpacked(value: Any) -> Any:
    """What a text holds as JSON, or else the value itself."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def is_left_to_tables(content: Content, tool_format: str, titles: Collection[str] = ()) -> bool:
    """Whether the plan reads it as a plain table. That takes a case, which a tool's reader finds by itself."""
    source = content.source
    if source.format == tool_format or source.success:
        return False
    says_the_case = source.case or "case" not in source.columns.of("case") or "case" in map(title_key, titles)
    return bool(says_the_case or source.records or source.sheet)


def first_json_row(content: Content) -> dict[str, Any]:
    """Without trying to decode a Parquet file as text, which takes longer than reading it."""
    return {} if parquet_table.matches(content) else mapping(content.first_json_row)


def json_records(content: Content) -> list[Record]:
    return [Record.of(f"{content.name}, row {row}", value) for row, value in content.json_rows.items()]


def table_records(content: Content, titles: tuple[str, ...]) -> list[Record]:
    """The rows of a table with those titles, however it was saved. Any other file has none."""
    return content.memo.get(("tool", titles), lambda: _in_json(content, titles) or _in_cells(content, titles))


def _in_json(content: Content, titles: Collection[str]) -> list[Record]:
    if parquet_table.matches(content) or not content.is_json:
        return []
    document = content.json_document
    if mapping(document).keys() == {"schema", "data"}:  # pandas' layout `table`
        rows = dict(enumerate(sequence(document["data"]), start=1))
    elif document and all(title in content.text for title in titles) and (turned := as_pandas_writes(document)):
        rows = turned
    else:
        rows = content.json_rows if set(titles) <= first_json_row(content).keys() else {}
    if not set(titles) <= mapping(next(iter(rows.values()), None)).keys():
        return []
    return [_without_index(Record.of(f"{content.name}, row {row}", value)) for row, value in rows.items()]


def _without_index(row: Record) -> Record:
    fields = {key: cell for key, cell in row.fields.items() if key != RECORD_KEY and not _PANDAS_INDEX.fullmatch(key)}
    return Record(row.place, fields)


def _in_cells(content: Content, titles: Collection[str]) -> list[Record]:
    """As text, under titles in lower case."""
    marker = re.compile(min(titles).replace("_", ".?"), re.IGNORECASE)
    if parquet_table.matches(content):
        is_likely = marker.search(content.data[-_TOP:].decode("latin-1"))  # the titles stand at its end
        rows = _sheet_rows(parquet_table.read(content), titles) if is_likely else {}
    elif excel_table.matches(content):
        rows = _sheet_rows(excel_table.read(content), titles) if marker.search(_first_texts(content)) else {}
    else:
        is_likely = marker.search(content.text, 0, _TOP)
        rows = _csv_rows(content, titles) if is_likely and not content.is_json else {}
    return [Record(f"{content.name}, row {row}", cells) for row, cells in rows.items()]


def _keys(header: list[str], titles: Collection[str]) -> dict[int, str]:
    """By position, without pandas' index. There are none unless the header has all those titles."""
    keys = {at: "_".join(title.lower().split()) for at, title in enumerate(header)}
    keys = {at: key for at, key in keys.items() if not _PANDAS_INDEX.fullmatch(header[at].strip())}
    return keys if set(titles) <= set(keys.values()) and len(header) <= limits.COLUMNS else {}


def _csv_rows(content: Content, titles: Collection[str]) -> dict[int, dict[str, str]]:
    layout, problems = find_layout(content.text, WantedColumns(list(titles))), Problems()
    if not (keys := _keys(layout.header, titles)) or len(set(keys.values())) < len(keys):
        return {}
    check_csv(content.name, content.text)
    rows = read_rows(content.name, content.text, layout, set(keys), problems)[1]
    found = {row: {key: cells[at] for at, key in keys.items()} for row, cells in rows if cells != layout.header}
    problems.raise_if_any()
    if not found:
        raise refusal(content.name, ONLY_A_HEADER)
    return _with_decimal_points(found)


def _with_decimal_points(rows: dict[int, dict[str, str]]) -> dict[int, dict[str, str]]:
    """Where a cell such as 0,65 shows that a spreadsheet wrote decimal commas, 20,669 has one too."""
    numbers = {cell for cells in rows.values() for cell in cells.values() if _WITH_A_COMMA.fullmatch(cell)}
    if all(map(_GROUPED.fullmatch, numbers)):
        return rows
    points = {cell: cell.replace(",", ".") for cell in numbers}
    return {row: {key: points.get(cell, cell) for key, cell in cells.items()} for row, cells in rows.items()}


def _first_texts(content: Content) -> str:
    archive = content.archive
    if not archive or archive.size > limits.WORKBOOK_PART_BYTES:
        return ""
    parts = sorted({"xl/sharedStrings.xml", "xl/worksheets/sheet1.xml"}.intersection(archive.names))
    return "".join(archive.read(part)[:_TOP].decode("latin-1") for part in parts)


def _sheet_rows(file: TableFile, titles: Collection[str]) -> dict[int, dict[str, str]]:
    """None of a workbook with several sheets, hidden rows or open formulas, about which the table reader asks."""
    if file.has_sheets and len(file.choices) != 1:
        return {}
    read = file.sheets[file.choices[0] if file.has_sheets else None]
    table = read(WantedColumns([], and_the_rest=True, hints=list(map(title_key, titles))), Problems())
    header = list(table.cells.columns)
    if len(table.hidden) or table.uncalculated or len(header) != len(table.header):
        return {}
    columns = {key: as_text(table.cells[header[at]]).tolist() for at, key in _keys(header, titles).items()}
    rows = zip(table.cells.index, zip(*columns.values(), strict=True), strict=False)
    return {row: dict(zip(columns, cells, strict=True)) for row, cells in rows if any(cells)}
