"""CSV as spreadsheets save it: any usual separator, a title above the header, empty rows."""

import csv
import hashlib
import io
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

import pandas as pd

from scorecard.sources.files import File
from scorecard.sources.table import Table, locate, too_many_rows
from scorecard.sources.text import decode
from scorecard.study import limits
from scorecard.study.errors import Problems, ScorecardError, refusal
from scorecard.study.fields import as_word
from scorecard.study.wording import count

_SEPARATORS = ",;\t|"
_HEADER_SEARCH_LENGTH = 1_000_000
_ROWS_AT_ONCE = 50_000


def read_csv(file: File, wanted: Collection[str], problems: Problems) -> Table:
    text, notes = decode(file.name, file.data)
    if text.lstrip()[:2].replace(" ", "") in ('{"', "[{", "{\n", "[\n", "{\r", "[\r", "{", "["):
        raise refusal(file.name, "this looks like JSON, expected trials as CSV or Parquet. Convert it to one of those.")
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_LENGTH))
    separator, header_row, header = _find_header(text[:_HEADER_SEARCH_LENGTH], wanted)
    positions = locate(file.name, header, wanted)

    # Python's reader, because in strict mode it refuses a stray quotation mark. The faster ones
    # take the following rows for part of that cell, and trials would vanish.
    rows = _numbered_rows(file.name, text, separator)
    if skipped := sum(any(cells) for _, cells in islice(rows, header_row - 1)):
        notes.append(f"{file.name}: {count(skipped, 'row')} above the header, which is in row {header_row}, not read.")
    next(rows)
    width = max((position + 1 for position, title in enumerate(header) if title.strip()), default=0)
    # An unquoted 1,400 also leaves an empty cell over, if it spills into a last column that nobody reads.
    may_trail = separator != "," or width - 1 in positions.values()
    records = _records(file.name, rows, (width, len(header)), may_trail, problems)
    parts = [pd.DataFrame(columns=list(positions), index=pd.Index([], dtype="int64"), dtype="str")]
    while batch := list(islice(records, _ROWS_AT_ONCE)):
        columns = {column: [cells[position] for _, cells in batch] for column, position in positions.items()}
        parts.append(pd.DataFrame(columns, index=[number for number, _ in batch], dtype="str"))
        if (len(parts) - 2) * _ROWS_AT_ONCE >= limits.TRIALS:
            raise too_many_rows(file.name)
    titles = [title.strip() for title in header if title.strip()]
    content = hashlib.sha256(text.replace("\r\n", "\n").replace("\r", "\n").strip().encode()).digest()
    return Table(file.name, titles, pd.concat(parts), content, decimal_point_is_usual=separator == ",", notes=notes)


def _reader(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    # Through bytes, because a StringIO holds four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_header(start: str, wanted: Collection[str]) -> tuple[str, int, list[str]]:
    """The first row that names two wanted columns, with its separator; failing that, the likeliest row."""
    words = {as_word(column) for column in wanted}
    best: tuple[str, int, list[str]] = (",", 1, [])
    best_fit = (-1, -1)
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            rows = islice(_reader(start, separator, strict=False), limits.ROWS_ABOVE_HEADER + 1)
            for number, cells in enumerate(rows, start=1):
                titles = [as_word(cell) for cell in cells if 0 < len(cell.strip()) <= limits.NAME_LENGTH]
                named = len(words.intersection(titles))
                # A later header must never win, or the trials above it would be taken for a title.
                fit = (2, -number) if named >= 2 else (named, len(titles))
                if fit > best_fit:
                    best, best_fit = (separator, number, cells), fit
    return best


def _numbered_rows(name: str, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, cells in enumerate(_reader(text, separator, strict=True), start=1):
            yield number, cells
    except csv.Error as error:
        message = 'a quotation mark opens a cell and does not close it properly. Inside a cell, write it twice ("").'
        if "field limit" in str(error):
            message = f"a cell is longer than {limits.CELL_LENGTH:,} characters. Shorten it, or close its quotation."
        raise refusal(f"{name}, row {number + 1}", message) from None


def _records(
    name: str, rows: Iterator[tuple[int, list[str]]], widths: tuple[int, int], may_trail: bool, problems: Problems
) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty and fit the header, whose `widths` are without and with its untitled end."""
    least, most = widths
    misfits: list[tuple[int, int]] = []
    trailing: list[tuple[int, int]] = []  # longer than the header, by empty cells
    lengths = set()
    try:
        for number, cells in rows:
            if not "".join(cells).strip():
                continue
            lengths.add(len(cells))
            if len(cells) < least or "".join(cells[most:]).strip():
                misfits.append((number, len(cells)))
                continue
            if len(cells) > most:
                trailing.append((number, len(cells)))
            yield number, cells
    except ScorecardError as error:  # the rows above it are still checked
        problems.include(error)
    if len(lengths) > 1 or not may_trail:
        misfits = sorted(misfits + trailing)
    short = "Complete the row, or remove it if it is no trial."
    long = "Put quotation marks around a cell that holds the separator, or remove the extra one."
    faults = (
        (
            f"{name}, row {number}",
            f"found {count(cells, 'cell')}, expected {least} as in the header. {short if cells < least else long}",
        )
        for number, cells in misfits
    )
    problems.add_many(len(misfits), faults)
