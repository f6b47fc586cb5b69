"""CSV as spreadsheets save it: any usual separator, a title above the header, empty rows."""

import csv
import io
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

import pandas as pd

from scorecard.sources.files import File
from scorecard.sources.table import Table, locate, too_many_rows
from scorecard.sources.text import decode
from scorecard.study import limits
from scorecard.study.errors import Problems, refusal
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
    records = _records(file.name, rows, header, problems)
    parts = [pd.DataFrame(columns=list(positions), index=pd.Index([], dtype="int64"), dtype="str")]
    while batch := list(islice(records, _ROWS_AT_ONCE)):
        columns = {column: [cells[position] for _, cells in batch] for column, position in positions.items()}
        parts.append(pd.DataFrame(columns, index=[number for number, _ in batch], dtype="str"))
        if (len(parts) - 2) * _ROWS_AT_ONCE >= limits.TRIALS:
            raise too_many_rows(file.name)
    titles = [title.strip() for title in header if title.strip()]
    return Table(file.name, titles, pd.concat(parts), decimal_point_is_usual=separator != ";", notes=notes)


def _reader(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    # Through bytes, because a StringIO holds four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_header(start: str, wanted: Collection[str]) -> tuple[str, int, list[str]]:
    """The separator and the first row that name the most wanted columns; failing that, the widest row."""
    words = {as_word(column) for column in wanted}
    best: tuple[str, int, list[str]] = (",", 1, [])
    best_fit = (-1, -1)
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            rows = islice(_reader(start, separator, strict=False), limits.ROWS_ABOVE_HEADER + 1)
            for number, cells in enumerate(rows, start=1):
                titles = [as_word(cell) for cell in cells if 0 < len(cell.strip()) <= limits.NAME_LENGTH]
                fit = (len(words.intersection(titles)), len(titles))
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
    name: str, rows: Iterator[tuple[int, list[str]]], header: list[str], problems: Problems
) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty and fit the header."""
    width = max((position + 1 for position, title in enumerate(header) if title.strip()), default=0)
    misfits: list[tuple[int, int]] = []
    for number, cells in rows:
        if not "".join(cells).strip():
            continue
        if len(cells) < width or "".join(cells[len(header) :]).strip():
            misfits.append((number, len(cells)))
        else:
            yield number, cells
    faults = (
        (
            f"{name}, row {number}",
            f"found {count(cells, 'cell')}, expected {width} as in the header. "
            + (
                "Complete the row, or remove it if it is no trial."
                if cells < width
                else "Put quotation marks around a cell that holds the separator."
            ),
        )
        for number, cells in misfits
    )
    problems.add_many(len(misfits), faults)
