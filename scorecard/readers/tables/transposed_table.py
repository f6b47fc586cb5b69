"""A summary with a row for each metric and a column for each candidate, turned so that each candidate has a row."""

import re
from dataclasses import replace

import pandas as pd

from scorecard.base import limits, units
from scorecard.base.columns import COLUMN_TITLE
from scorecard.base.errors import refusal
from scorecard.base.wording import printable, quoted
from scorecard.readers.cells.number_spelling import is_number_like
from scorecard.readers.cells.texts import NO_VALUE, as_name, as_stripped_text
from scorecard.readers.table import Table, title_key
from scorecard.readers.tables.tidy_table import UNITS, check_all_is_shown

_OF_NOTES = re.compile("(note|comment|remark|description|source|unit)s?|bemerkung|kommentar|备注")


def columns_of_figures(table: Table) -> list[str]:
    """Of all but the first. One figure is enough, since a candidate that is passed over may be the winner."""

    def holds_figures(title: str) -> bool:
        return any(map(is_number_like, filter(_is_filled, as_stripped_text(table.cells[title]).unique())))

    titles = (title for title in table.header[1:] if title in table.cells and not _OF_NOTES.fullmatch(title_key(title)))
    return list(filter(holds_figures, titles))


def column_of_units(table: Table) -> str | None:
    def holds_units(title: str) -> bool:
        texts = list(filter(None, as_stripped_text(table.cells[title])))
        return title_key(title) in UNITS or 2 * sum(units.is_known(units.named(text)) for text in texts) > len(texts)

    return next((title for title in table.header[1:] if title in table.cells and holds_units(title)), None)


def _is_filled(text: str) -> bool:
    return text.lower() not in NO_VALUE


def transposed(table: Table) -> Table:
    """`table` has all its columns. A row without a figure, such as a heading, gives no column."""
    check_all_is_shown(table)
    if len(table.cells) > limits.COLUMNS:
        cause = f"a table with a column for each candidate may have up to {limits.COLUMNS:,} rows."
        raise refusal(table.name, f"{cause} Keep only the metrics that are needed.")
    if twice := next((title for title in table.header if title not in table.cells), None):
        raise refusal(table.name, f"several columns are called {quoted(twice)}. Give each its own title.")
    if not (candidates := columns_of_figures(table)):
        raise refusal(table.name, "expected the metrics' names in the first column, and numbers in those beside it.")
    figures = table.cells[candidates].astype(object)
    figures = figures[figures.apply(lambda own: as_stripped_text(own) != "").any(axis="columns")]
    titles = _titles(table, figures.index)
    cells = figures.T.set_axis(list(titles), axis="columns").reset_index(names=COLUMN_TITLE)
    cells.index = pd.Index([table.header.index(title) + 1 for title in candidates])
    return replace(
        table,
        header=list(cells.columns),
        cells=cells,
        rows_in_file=len(table.cells),
        rows_of={title: pd.Series(row, cells.index) for title, row in titles.items()},
        columns_of=dict(zip(cells.index, candidates, strict=True)),
    )


def _titles(table: Table, rows: "pd.Index[int]") -> dict[str, int]:
    """Each metric's name, with its unit if that has a column, and its row."""
    first, titles = table.header[0], dict[str, int]()
    of_units = column_of_units(table)
    names, own_units = (as_stripped_text(table.cells[title]) for title in (first, of_units or first))
    taken = {title_key(COLUMN_TITLE)}
    for row in rows:
        name, place = as_name(names[row]), f"{table.name}, row {row}, column {printable(first)}"
        if not name:
            raise refusal(place, "the cell is empty, expected a metric's name. Fill it in, or remove the row.")
        if of_units and own_units[row].strip("-– ") and not units.of_title(name):
            name = f"{name} ({own_units[row]})"
        if title_key(name) in taken:
            raise refusal(place, f"the metric {quoted(name)} stands in two rows. Give each its own name.")
        taken.add(title_key(name))
        titles[name] = row
    return titles
