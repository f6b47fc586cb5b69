"""Reading a file with every quick way switched on, however small it is, or with all of them off."""

import sys
from contextlib import contextmanager

import pytest

from scorecard.base.errors import Problems, ScorecardError
from scorecard.plan.models.source import Source
from scorecard.readers.cells import texts
from scorecard.readers.documents import json_lines, json_values
from scorecard.readers.files import File
from scorecard.readers.formats import read_results
from scorecard.readers.reader import TableFile
from scorecard.readers.tables import plain_csv, record_columns


@contextmanager
def quickly(piece=40):
    with pytest.MonkeyPatch.context() as patch:
        for module in (plain_csv, json_values):
            patch.setattr(module, "_LARGE", 0)
        for module in (plain_csv, json_lines):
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
        "cells": [(title, list(map(repr, cells))) for title, cells in table.cells.items()],
        "texts": [texts.as_text(cells).tolist() for _, cells in table.cells.items()],
        "about": (found.records, table.format, table.content, table.decimal_point_is_usual, table.notices),
        "problems": problems.error().problems if problems else [],
    }
