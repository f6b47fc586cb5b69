"""CSV as spreadsheets save it: any usual separator, a title above the header, empty rows."""

import codecs
import csv
import hashlib
import io
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.base import limits
from scorecard.base.categories import TEXT
from scorecard.base.errors import Problems, ScorecardError, refusal
from scorecard.base.wording import count
from scorecard.readers.reader import Content, TableFile
from scorecard.readers.sizes import check_csv
from scorecard.readers.table import Table, WantedColumns, locate_columns, rows_above_header, titles_of
from scorecard.readers.tables.header import BY_THE_PLAN, Fit, find_header, is_a_rule, without_headers
from scorecard.readers.tables.plain_csv import PlainCsv, Shape
from scorecard.readers.tables.spreadsheet_guard import unguarded

FORMAT = "csv"
SUFFIXES = (".csv", ".tsv")

_SEPARATORS = ",;\t|"
_HEADER_SEARCH_LENGTH = 1_000_000
_ROWS_TO_JUDGE_BY = 200
_START = 100_000  # characters
_ROWS_AT_ONCE = 50_000
_CELLS_AT_ONCE = 2_000_000
OUR_CSV = "csv that we wrote"
# Of a table of trials, and of one of labels.
_OUR_START = tuple(codecs.BOM_UTF8 + b'"candidate","case",' + third for third in (b'"trial"', b'"answer_sha256"'))


class Layout(NamedTuple):
    """The separator and the header of a CSV file."""

    separator: str
    header_row: int  # the last, if it has several or a rule under it
    header: list[str]
    rows_above: int


class _OddRows:
    """Rows that do not fit. There may be millions, so only the first are kept, each with its number of cells."""

    def __init__(self) -> None:
        self.first: list[tuple[int, int]] = []
        self.total = 0

    def add(self, number: int, cells: int) -> None:
        self.total += 1
        if self.total <= limits.LISTED_PROBLEMS_OF_ONE_KIND:
            self.first.append((number, cells))


def matches(content: Content) -> bool:
    return bool(content.text) and not content.json_values


def read(content: Content) -> TableFile:
    content.memo.get("csv is checked", lambda: check_csv(content.name, content.text))
    return TableFile({None: partial(_table, content)})


def _table(content: Content, wanted: WantedColumns, problems: Problems) -> Table:
    name, text, is_ours = content.name, content.text, content.data.startswith(_OUR_START)
    layout = find_layout(text, wanted)
    # Only in a file that we wrote is a leading apostrophe surely a guard against formulas.
    header = [unguarded(title) for title in layout.header] if is_ours else layout.header
    positions = locate_columns(name, header, wanted)
    used = {at for column, at in positions.items() if wanted.and_the_rest or column in wanted.names}
    has_guards = is_ours and "\"'" in text
    shape = Shape(layout.separator, layout.header_row, len(header))
    plain = content.memo.get(shape, lambda: PlainCsv(text, shape))
    if not has_guards and (cells := plain.cells(positions)) is not None:
        skipped = read_rows(name, plain.top, layout, used, problems)[0]
    else:
        skipped, records = read_rows(name, text, layout, used, problems)
        if has_guards:
            records = ((number, [unguarded(cell) for cell in cells]) for number, cells in records)
        cells = _cells(records, positions, len(header))
    cells, again = without_headers(name, cells, {column: header[at] for column, at in positions.items()})
    notices = [*content.notices, *rows_above_header(name, skipped, layout.rows_above + 1), *again]
    kind = OUR_CSV if is_ours else FORMAT
    return Table(name, titles_of(header), cells, kind, _digest(text), layout.separator == ",", notices)


def _cells(records: Iterator[tuple[int, list[str]]], positions: dict[str, int], width: int) -> pd.DataFrame:
    parts = []
    while batch := list(islice(records, min(_ROWS_AT_ONCE, _CELLS_AT_ONCE // (width + 1)))):
        columns = {column: [cells[position] for _, cells in batch] for column, position in positions.items()}
        parts.append(pd.DataFrame(columns, index=np.array([number for number, _ in batch]), dtype=TEXT))
    return pd.concat(parts or [pd.DataFrame(columns=list(positions), index=pd.Index([], dtype="int64"), dtype=TEXT)])


def _digest(text: str) -> bytes:
    """Of its start, without the space around it, and with any line ends."""
    start = text[: 4 * _START].replace("\r\n", "\n").replace("\r", "\n").lstrip()
    return hashlib.sha256(start[:_START].rstrip().encode()).digest()


def read_rows(
    name: str, text: str, layout: Layout, used: set[int], problems: Problems
) -> tuple[int, Iterator[tuple[int, list[str]]]]:
    """How many rows stand above the header, and those below it. `used` are the positions that will be read."""
    # Python's reader, because in strict mode it refuses a stray quotation mark. The faster ones
    # take the following rows for part of that cell, and trials would vanish. They get only plain CSV.
    rows = _numbered_rows(name, text, layout.separator)
    skipped = sum(any(cells) for _, cells in islice(rows, layout.rows_above))
    deque(islice(rows, layout.header_row - layout.rows_above), maxlen=0)
    width = _width(layout.header)
    # An unquoted 1,400 also leaves an empty cell over, if it spills into a last column that nobody reads.
    may_trail = layout.separator != "," or width - 1 in used
    return skipped, _records(name, rows, (width, len(layout.header)), may_trail, problems)


def _reader(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    # Through bytes, because a StringIO holds four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    length = 0

    def bounded() -> Iterator[str]:
        nonlocal length
        while line := lines.readline(limits.ROW_LENGTH + 1):
            if (length := length + len(line)) > limits.ROW_LENGTH:
                raise csv.Error("row limit")
            yield line

    for cells in csv.reader(bounded(), delimiter=separator, skipinitialspace=True, strict=strict):
        length = 0
        yield cells


def find_layout(text: str, wanted: WantedColumns) -> Layout:
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_LENGTH))
    start = text[:_HEADER_SEARCH_LENGTH]
    separators = (each for each in _SEPARATORS if each in start or each == ",")
    return max((_judged(start, separator, wanted) for separator in separators), key=lambda each: each[0])[1]


def _judged(start: str, separator: str, wanted: WantedColumns) -> tuple[tuple[bool, bool, float, Fit], Layout]:
    """Under the right separator, the rows are as wide as the header. Under a wrong one, a line is a single cell."""
    rows = list(islice(_lenient_rows(start, separator), _ROWS_TO_JUDGE_BY))
    header = find_header(rows, wanted)
    least = _width(header.titles)
    filled = [cells for cells in rows if "".join(cells).strip() and not is_a_rule(cells)]
    even = sum(_width(cells) <= len(header.titles) and len(cells) >= least for cells in filled) / max(len(filled), 1)
    merit = len(titles_of(header.titles)) > 1, header.fit[0] == BY_THE_PLAN, even, header.fit
    return merit, Layout(separator, header.last_row, header.titles, header.first_row - 1)


def _width(cells: list[str]) -> int:
    """Without the empty cells at the end."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _lenient_rows(start: str, separator: str) -> Iterator[list[str]]:
    with suppress(csv.Error):
        yield from _reader(start, separator, strict=False)


def _numbered_rows(name: str, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, cells in enumerate(_reader(text, separator, strict=True), start=1):
            yield number, cells
    except csv.Error as error:
        message = 'a quotation mark opens a cell and does not close it properly. Inside a cell, write it twice ("").'
        if "row limit" in str(error):
            message = f"a row is longer than {limits.ROW_LENGTH:,} characters. Shorten it, or close its quotation."
        raise refusal(f"{name}, row {number + 1}", message) from None


def _records(
    name: str, rows: Iterator[tuple[int, list[str]]], widths: tuple[int, int], may_trail: bool, problems: Problems
) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty and fit the header, whose `widths` are without and with its untitled end."""
    least, most = widths
    misfits, trailing = _OddRows(), _OddRows()  # the latter are longer than the header, by empty cells
    lengths = set()
    try:
        for number, cells in rows:
            if not "".join(cells).strip():
                continue
            lengths.add(len(cells))
            if len(cells) < least or "".join(cells[most:]).strip():
                misfits.add(number, len(cells))
                continue
            if len(cells) > most:
                trailing.add(number, len(cells))
                del cells[most:]
            yield number, cells
    except ScorecardError as error:  # the rows above it are still checked
        problems.include(error)
    odd = [misfits, trailing] if len(lengths) > 1 or not may_trail else [misfits]
    short = "Complete the row, or remove it if it is no trial."
    long = "Put quotation marks around a cell that holds the separator, or remove the extra one."
    faults = (
        (
            f"{name}, row {number}",
            f"found {count(cells, 'cell')}, expected {least} as in the header. {short if cells < least else long}",
        )
        for number, cells in sorted(row for each in odd for row in each.first)
    )
    problems.add_many(sum(each.total for each in odd), faults)
