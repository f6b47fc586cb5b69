"""One sheet of an Excel workbook. Formulas count as the results that were saved with them."""

import hashlib
import io
import warnings
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple, cast

import pandas as pd

from scorecard.base import limits
from scorecard.base.errors import Problems, ScorecardError, refusal
from scorecard.base.wording import quoted
from scorecard.readers.archives import Zip
from scorecard.readers.reader import Content, TableFile
from scorecard.readers.sizes import check_unpacked_cells
from scorecard.readers.table import Table, WantedColumns, locate_columns, rows_above_header, titles_of
from scorecard.readers.tables.excel_cells import Rows, as_shown, fill_merged, hidden_rows, uncalculated
from scorecard.readers.tables.excel_parts import measured_copy, too_many_cells
from scorecard.readers.tables.header import find_header, without_headers

FORMAT = "excel"
SUFFIXES = (".xlsx", ".xlsm")

_LAST_ROW = 1_048_576


class _Sheet(NamedTuple):
    rows: Rows
    is_hidden: bool
    hidden_rows: list[int]
    uncalculated: dict[int, list[int]]


def matches(content: Content) -> bool:
    return content.archive is not None and content.archive.is_workbook


def read(content: Content) -> TableFile:
    sheets = content.memo.get("sheets", lambda: _read_sheets(content.name, cast(Zip, content.archive)))
    return TableFile({title: partial(_table, content.name, sheets, title) for title in sheets}, _choices(sheets))


def _choices(sheets: dict[str, _Sheet]) -> list[str]:
    """The sheets that could hold trials. One of notes, in a single column, is no rival to a table."""
    filled = {title: sheet.rows for title, sheet in sheets.items() if len(sheet.rows) > 1 and not sheet.is_hidden}
    wide = [
        title for title, rows in filled.items() if any(len(titles_of(map(_title, row))) > 1 for row in rows.values())
    ]
    return wide or list(filled)


def _table(file: str, sheets: dict[str, _Sheet], sheet: str, wanted: WantedColumns, _: Problems) -> Table:
    rows, _is_hidden, hidden, formulas = sheets[sheet]
    # A workbook keeps each text once, however many cells show it.
    check_unpacked_cells(file, sum(len(cell) for cells in rows.values() for cell in cells if isinstance(cell, str)))
    name = file if len(sheets) == 1 else f"{file}, sheet {quoted(sheet)}"
    top = ([_title(cell) for cell in rows.get(number, [])] for number in range(1, max(rows, default=0) + 1))
    _fit, first_row, last_row, header = find_header(top, wanted)
    below = {number: cells for number, cells in rows.items() if number > last_row}
    positions = locate_columns(name, header, wanted)
    columns = {
        column: [cells[position] if position < len(cells) else None for cells in below.values()]
        for column, position in positions.items()
    }
    cells = pd.DataFrame(columns, index=pd.Index(list(below), dtype="int64"), dtype=object)
    cells, again = without_headers(name, cells, {column: header[at] for column, at in positions.items()})
    return Table(
        name,
        titles_of(header),
        cells,
        FORMAT,
        _digest(rows),
        decimal_point_is_usual=False,  # text that looks like a number may have been typed anywhere
        notices=[*rows_above_header(name, sum(number < first_row for number in rows), first_row), *again],
        hidden=cells.index.intersection(pd.Index(hidden, dtype="int64")),
        uncalculated={column: pd.Index(formulas[at]) for column, at in positions.items() if at in formulas},
    )


def _digest(rows: Rows) -> bytes:
    digest = hashlib.sha256()
    for cells in rows.values():
        digest.update(repr(cells).encode())
    return digest.digest()


def _title(cell: object) -> str:
    return "" if cell is None else str(cell)


def _read_sheets(name: str, archive: Zip) -> dict[str, _Sheet]:
    from openpyxl.cell.read_only import EMPTY_CELL

    sheets: dict[str, _Sheet] = {}
    seen = 0
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and the like, which are not read
            book, paths = _open_book(measured_copy(name, archive))
            with closing(book):
                for sheet in book.worksheets:
                    rows: Rows = {}
                    for number, row in _numbered_rows(sheet):
                        if (seen := seen + len(row)) > limits.SHEET_CELLS or number > _LAST_ROW:
                            raise too_many_cells(name)
                        cells = [None if cell is EMPTY_CELL else as_shown(cell) for cell in row]
                        if any(str(cell).strip() for cell in cells if cell is not None):
                            rows[number] = cells
                    # openpyxl gives merged cells only when it holds the whole workbook, many times the size.
                    fill_merged(rows, written := archive.read(paths[sheet.title]))
                    formulas = uncalculated(written, archive.read("xl/workbook.xml"))
                    sheets[sheet.title] = _Sheet(rows, sheet.sheet_state != "visible", hidden_rows(written), formulas)
                return sheets
    except (ScorecardError, MemoryError):
        raise
    except Exception:  # openpyxl passes on whatever its parsers raise
        raise refusal(name, "this Excel workbook is damaged. Open it in Excel and save it again.") from None


def _open_book(data: io.BytesIO) -> tuple[Any, dict[str, str]]:
    """The workbook, and the part that holds each sheet."""
    # Not a faster reader, because those turn #DIV/0! into an empty cell.
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.styles import cell_style

    # It prints a line about a damaged style. Redirecting stdout would swallow what every other thread prints.
    vars(cell_style)["print"] = lambda *_: None
    reader = ExcelReader(data, read_only=True, data_only=True, keep_links=False)
    reader.read()
    return reader.wb, {sheet.name: part.target for sheet, part in reader.parser.find_sheets()}


def _numbered_rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs declare a size that would cut rows off
    return enumerate(sheet.iter_rows(), start=1)
