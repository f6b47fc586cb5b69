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
from scorecard.readers.tables.tidy_table import UNITS, check_all_is_shown, may_name_metrics

_OF_NOTES = re.compile("(note|comment|remark|description|source|unit)s?|#|№|n[or]\\.?|id|bemerkung|kommentar|备注")


def _texts(table: Table) -> dict[str, list[str]]:
    """The filled cells of each column."""
    columns = dict(zip(table.cells.columns, table.cells.to_numpy(object, na_value="").T, strict=True))
    titles = (title for title in table.header if title in columns)
    return {title: list(filter(_is_filled, (str(cell).strip() for cell in columns[title]))) for title in titles}


def column_of_names(table: Table) -> str | None:
    """Of the metrics: one that is called so, or else the first with only words."""
    worded = [title for title, texts in _texts(table).items() if texts and not any(map(is_number_like, texts))]
    return next(filter(may_name_metrics, worded), next(iter(worded), None))


def columns_of_figures(table: Table) -> list[str]:
    """One figure is enough, since a candidate that is passed over may be the winner."""
    titles = (title for title, texts in _texts(table).items() if any(map(is_number_like, texts)))
    return [title for title in titles if not _OF_NOTES.fullmatch(title_key(title))]


def column_of_units(table: Table) -> str | None:
    def holds_units(title: str, texts: list[str]) -> bool:
        return title_key(title) in UNITS or 2 * sum(units.is_known(units.named(text)) for text in texts) > len(texts)

    names = column_of_names(table)
    return next((title for title, texts in _texts(table).items() if title != names and holds_units(title, texts)), None)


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
    if not ((first := column_of_names(table)) and (candidates := columns_of_figures(table))):
        raise refusal(table.name, "expected a column with the metrics' names, and one of numbers for each candidate.")
    figures = table.cells[candidates].astype(object)
    figures = figures[figures.apply(lambda own: as_stripped_text(own) != "").any(axis="columns")]
    titles = _titles(table, first, figures.index)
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


def _titles(table: Table, first: str, rows: "pd.Index[int]") -> dict[str, int]:
    """Each metric's name, with its unit if that has a column, and its row."""
    of_units, titles = column_of_units(table), dict[str, int]()
    names, own_units = (as_stripped_text(table.cells[title]) for title in (first, of_units or first))
    taken = {title_key(COLUMN_TITLE)}
    for row in rows:
        name, place = " ".join(as_name(names[row]).split()), f"{table.name}, row {row}, column {printable(first)}"
        if not name:
            raise refusal(place, "the cell is empty, expected a metric's name. Fill it in, or remove the row.")
        if of_units and own_units[row].strip("-– ") and not units.of_title(name):
            name = f"{name} ({own_units[row]})"
        if title_key(name) in taken:
            raise refusal(place, f"the metric {quoted(name)} stands in two rows. Give each its own name.")
        taken.add(title_key(name))
        titles[name] = row
    return titles
