"""Reading a file with every quick way switched on, however small it is, or with all of them off."""

import sys
from contextlib import contextmanager

import pytest

from scorecard.base.errors import Problems, ScorecardError
from scorecard.plan.models.source import Source
from scorecard.readers.cells import texts
from scorecard.readers.cells.numbers import ValueColumn, as_numbers
from scorecard.readers.documents import json_lines, json_values
from scorecard.readers.files import File
from scorecard.readers.formats import read_results
from scorecard.readers.reader import TableFile
from scorecard.readers.tables import plain_csv, plain_lines, record_columns


@contextmanager
def quickly(piece=40):
    with pytest.MonkeyPatch.context() as patch:
        for module in (plain_csv, json_values):
            patch.setattr(module, "_LARGE", 0)
        for module in (plain_csv, json_lines, plain_lines):
            patch.setattr(module, "_PIECE", piece)
        patch.setattr(record_columns, "_AT_ONCE", 2)
        patch.setattr(texts, "_MANY", 0)
        yield patch


@contextmanager
def strictly():
    with pytest.MonkeyPatch.context() as patch:
        for module in (plain_csv, json_values):
            patch.setattr(module, "_LARGE", sys.maxsize)
        patch.setattr(record_columns, "_MOST_KEYS", -1)  # so record by record
        patch.setattr(record_columns, "_values", lambda rows, path: [record_columns._at(row, path) for row in rows])
        patch.setattr(texts, "_MANY", sys.maxsize)
        yield patch


def reading(name, data, wanted):
    """All that can be told of the table, or of the refusal. Where no column is named, the file has no plan yet."""
    problems = Problems()
    try:
        found = read_results(File(name, data), Source() if wanted.names else None, lambda _: None)
        if not isinstance(found, TableFile):
            return found
        table = found.sheets[None](wanted, problems)
    except ScorecardError as error:
        return error.problems
    return {
        "header": table.header,
        "rows": table.cells.index.tolist(),
        "titles": list(table.cells),
        "numbers": _as_numbers(table),
        "texts": [texts.as_text(cells).tolist() for _, cells in table.cells.items()],
        "about": (found.records, table.format, table.start, table.decimal_point_is_usual, table.notices),
        "problems": problems.error().problems if problems else [],
    }


def _as_numbers(table):
    """The readers keep numbers in different types, which must come to the same figures, verdicts and faults."""
    problems = Problems()
    read = as_numbers(table, {title: ValueColumn(title) for title in table.cells}, table.cells.index, problems)
    worded = {title: rows.tolist() for title, rows in read.worded.items()}
    return read.values.to_numpy().tobytes(), worded, read.spelling, problems.error().problems if problems else []
