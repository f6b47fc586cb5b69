"""A tidy table has a row for each metric of each trial. It is turned into one with a column for each metric."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorecard.base import limits, units
from scorecard.base.categories import Integers, categories_of, codes_of
from scorecard.base.errors import refusal
from scorecard.base.wording import quoted
from scorecard.readers.cells import titles
from scorecard.readers.cells.directions import direction_of
from scorecard.readers.cells.errors import as_likely_errors
from scorecard.readers.cells.texts import as_name, as_stripped_text, as_text, converted
from scorecard.readers.table import Table, title_key

_NAMES = titles.words("metric metricname measure criterion kpi metrik kennzahl métrique métrica metrica 指标 指標")
_PERHAPS_NAMES = titles.words("variable key name scorename dimension aspect")
_SCORERS = titles.words("evaluator evaluatorname evalname scorer feedbackkey")
_VALUES = titles.words("value metricvalue val score scorevalue result rating wert valeur valor valore 值 値")
UNITS = ("unit", "units")
_MOST_WORDS = 4


class TidyColumns(NamedTuple):
    name: str
    value: str


def may_name_metrics(title: str) -> bool:
    return title_key(title) in (*_NAMES, *_PERHAPS_NAMES, *_SCORERS)


def are_metrics(title: str, cells: "pd.Series[Any]") -> bool:
    """By a title that leaves no doubt, or else by most of the cells."""
    if title_key(title) in _NAMES:
        return True
    if len(names := categories_of(as_text(cells))) > limits.METRICS:
        return False
    # `passage 1` and `passage 2` are cases.
    telling = {name.rstrip("0123456789") for name in names if len(name.split()) <= _MOST_WORDS and is_a_metric(name)}
    return 2 * len(telling) > len(names)


def names_metrics(title: str, value: str, cells: pd.DataFrame) -> bool:
    """Where each case has one scorer that suits it, they all give the same metric."""
    if not are_metrics(title, cells[title]):
        return False
    if title_key(title) not in _SCORERS:
        return True
    rows = pd.DataFrame({each: codes_of(as_text(own)) for each, own in cells.items() if each != value})
    return bool(rows.drop(columns=title).duplicated().sum() > rows.duplicated().sum())


def is_a_metric(name: str) -> bool:
    return bool(titles.names_a_measure(name) or direction_of(name) or units.of_title(name))


def value_column(header: Sequence[str]) -> str | None:
    """Only beside a column that may name metrics."""
    keys = {title_key(title): title for title in header}
    return next((keys[word] for word in _VALUES if word in keys), None) if any(map(may_name_metrics, header)) else None


def tidy_columns(table: Table) -> TidyColumns | None:
    if table.from_tool or not (value := value_column(table.header)) or table.header.count(value) > 1:
        return None
    names = (title for title in table.header if title in table.cells and may_name_metrics(title))
    return next((TidyColumns(name, value) for name in names if names_metrics(name, value, table.cells)), None)


def metric_names(table: Table, tidy: TidyColumns) -> "pd.Series[Any]":
    return converted(table.cells[tidy.name], as_name)


def widened(table: Table, tidy: TidyColumns, ids: Collection[str]) -> Table:
    """Rows with the same ids are one trial. Where a metric comes again under them, so does the trial."""
    names = metric_names(table, tidy)
    cells = table.cells.drop(
        columns=[title for title in table.cells.columns if title_key(title) in map(title_key, tidy)]
    )
    _check(table, tidy, names, cells.columns)
    keys = [codes_of(converted(cells[title], as_name)) for title in ids if title in cells]
    repeat = names.groupby([*keys, codes_of(names)]).cumcount().to_numpy()
    trial = names.groupby([*keys, repeat], sort=False).ngroup().to_numpy()
    firsts = np.unique(trial, return_index=True)[1]
    rows, values = cells.index[firsts], _with_units(table, tidy)
    shared = {str(title): cells[title].iloc[firsts] for title in cells if title in ids}
    shared |= {
        str(title): own.set_axis(rows)
        for title in cells
        if title not in ids and (own := _of_each_trial(str(title), cells[title], trial)) is not None
    }
    places = {name: np.flatnonzero(names == name) for name in sorted(categories_of(names))}

    def spread(column: "pd.Series[Any]", at: Integers) -> "pd.Series[Any]":
        return column.iloc[at].set_axis(rows[trial[at]]).reindex(rows)

    numbers = pd.Series(cells.index, dtype="Int64")
    return replace(
        table,
        header=[*(title for title in table.header if title in shared), *places],
        cells=pd.DataFrame(shared | {name: spread(values, at) for name, at in places.items()}, index=rows),
        rows_in_file=len(cells),
        rows_of={name: spread(numbers, at).dropna() for name, at in places.items()},
    )


def check_all_is_shown(table: Table) -> None:
    """The questions about such rows could not follow them into a column."""
    if len(table.hidden) or table.uncalculated:
        cause = "it has a row for each metric, and hidden rows or formulas without a result."
        raise refusal(table.name, f"{cause} Show all its rows in a spreadsheet, and save it again.")


def _check(table: Table, tidy: TidyColumns, names: "pd.Series[Any]", others: Collection[str]) -> None:
    check_all_is_shown(table)
    if len(categories_of(names)) > limits.METRICS:
        cause = f"the column {quoted(tidy.name)} names more than {limits.METRICS} metrics."
        raise refusal(table.name, f"{cause} Keep the rows of fewer, or rename the column if it holds something else.")
    taken = {title_key(title): title for title in others}
    for name in sorted(categories_of(names)):
        if not name:
            fault = "the cell is empty, expected a metric's name. Fill it in, or remove the row."
        elif title_key(name) in taken:
            rival = quoted(taken[title_key(name)])
            fault = f"the metric {quoted(name)} cannot be told from {rival}. Spell them the same, or rename one."
        else:
            taken[title_key(name)] = name
            continue
        raise refusal(table.place(names.index[names == name][0], tidy.name), fault)


def _with_units(table: Table, tidy: TidyColumns) -> "pd.Series[Any]":
    """A column of units joins the numbers, since it may say ms in one row and s in the next."""
    values = table.cells[tidy.value]
    if not (title := next((title for title in table.cells.columns if title_key(title) in UNITS), None)):
        return values.astype(object) if values.dtype.kind in "biu" else values  # so that it can have gaps
    texts = as_stripped_text(values)
    unit = converted(table.cells[title], lambda cell: cell if units.is_known(units.named(cell.strip())) else "")
    return texts.mask(texts.str.fullmatch("[-+0-9.,eE ]*[0-9]") & (unit != ""), texts + " " + unit.astype("str"))


def _of_each_trial(title: str, cells: "pd.Series[Any]", trial: Integers) -> "pd.Series[Any] | None":
    """None for a column that differs between a trial's rows, such as a reason. An error in any row counts."""
    texts = as_stripped_text(cells)
    filled = texts.mask(texts == "").groupby(trial)
    if not titles.may_hold_errors(title):
        return filled.first().fillna("") if filled.nunique().max() <= 1 else None
    failures = texts.where(as_likely_errors(title, texts, is_said=True).astype("str") != "")
    return failures.groupby(trial).first().fillna(filled.first()).fillna("")
