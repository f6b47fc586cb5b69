"""Columns as numbers: one decimal mark for the file, units converted, and the plan's map and multiplier applied."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.base import units as cell_units
from scorecard.base.categories import codes_of
from scorecard.base.errors import Problems
from scorecard.base.notices.notice import Notice
from scorecard.base.quantity import Spelling, is_pass_or_fail
from scorecard.base.units import Rates
from scorecard.base.wording import quoted
from scorecard.plan.meanings import not_converted
from scorecard.plan.models.source import UNKNOWN, Value
from scorecard.readers.cells import number_spelling
from scorecard.readers.cells.labels import are_equal
from scorecard.readers.cells.texts import NO_VALUE, as_text, comparable, report_cells
from scorecard.readers.table import Table

RowQuestion = tuple[Notice, "pd.Index[int]"]  # a question, with the rows that it is about


class ValueColumn(NamedTuple):
    """How one column of a table is read as numbers."""

    column: str
    unit: str | None = None  # the one that it is wanted in
    value: Value | None = None
    stated_unit: str | None = None  # of its bare numbers, where the plan overrules the title

    @property
    def own_unit(self) -> str | None:
        return self.stated_unit or cell_units.of_title(self.column)

    def target(self, name: str) -> str | None:
        """What its cells are converted to. A multiplier starts from the file's own unit."""
        if self.value and self.value.multiply:
            return self.own_unit
        return self.unit or (None if name == self.column else cell_units.of_title(name)) or self.own_unit


class NumberColumns(NamedTuple):
    """Columns read as numbers, with how they were spelled and what is open about them."""

    values: pd.DataFrame  # floats, with NaN where a trial has no value
    worded: dict[str, "pd.Index[int]"]  # for each value, the rows that said pass or fail
    spelling: Spelling
    questions: list[RowQuestion]


@np.errstate(over="ignore")  # such a sum is refused below
def as_numbers(
    table: Table,
    readings: dict[str, ValueColumn],
    rows: "pd.Index[int]",
    problems: Problems,
    rates: Rates | None = None,
) -> NumberColumns:
    """Those rows of those columns. All rows help to decide the decimal mark, so that a file has only one."""
    if table.columns_of:  # what is left out was a column, such as that of the weights, with a unit of its own
        table = replace(table, cells=table.cells.loc[rows])
    table, readings = _with_labels_compared(table, readings)
    terms = {
        name: [(column, sign) for column, sign in each.value.terms if column in table.cells]
        for name, each in readings.items()
        if each.value
    }
    own = list(readings)
    # The terms come first, under names that no column has.
    added = {
        f"\0{name}\0{column}": ValueColumn(column, readings[name].target(name))
        for name, each in terms.items()
        for column, _ in each
    }
    readings = added | readings
    texts = {
        name: as_text(table.cells[reading.column])
        for name, reading in readings.items()
        if (reading.value and reading.value.map) or not _is_exact(table.cells[reading.column])
    }
    parsed = {name: number_spelling.plain_numbers(cells.cat.categories) for name, cells in texts.items()}
    # What was a number before it became text surely has a decimal point.
    sure = (
        numbers.dropna().index if _is_text(table.cells[readings[name].column]) else numbers.index
        for name, numbers in parsed.items()
    )
    has_point = any(spellings.str.contains(".", regex=False).any() for spellings in sure)
    unusual = (
        cell_units.split(number_spelling.tidy(text))[0]
        for numbers in parsed.values()
        for text in numbers.index.array[np.isnan(numbers.array)]
    )
    mark = number_spelling.decimal_mark(unusual, {"."} if has_point else set())

    values: dict[str, NDArray[np.float64]] = {}
    worded, questions = {}, list[RowQuestion]()
    in_percent, verdicts, titled = (set[str]() for _ in Spelling._fields)
    for name, reading in readings.items():
        target, whole = reading.target(name), name.split("\0")[1] if name in added else name
        factor, question = _of_bare_numbers(reading, target, rates or {})
        questions += [(replace(question, columns=(whole,)), rows)] if question else []
        verdicts.update([name] if table.cells[reading.column].dtype.kind == "b" else [])
        if reading.own_unit == target == cell_units.PERCENT:
            (in_percent if reading.stated_unit else titled).add(name)
        if name in texts:
            cells = _in_rows(texts[name], rows)
            read = _read_texts(reading, (factor, target), parsed[name], mark, table.decimal_point_is_usual, rates or {})
            report_cells(table, reading.column, cells, read.faults, problems)
            numbers = read.numbers[codes_of(cells)]
            # Pass or fail that is then doubled or added up, as for F1, is no word among measurements.
            is_counted = (
                reading.value and (reading.value.multiply or terms[name]) and is_pass_or_fail(pd.Series(numbers))
            )
            worded[name] = cells.index[cells.isin(read.verdicts)] if read.verdicts and not is_counted else rows[:0]
            verdicts.update([name] if len(worded[name]) else [])
            in_percent.update([name] if target == cell_units.PERCENT and target in read.units else [])
            for unit, spellings in read.unconverted.items():
                question = not_converted(reading.column, unit, str(target), rates or {})
                questions.append((replace(question, columns=(whole,)), cells.index[cells.isin(spellings)]))
        else:
            numbers = _in_rows(table.cells[reading.column], rows).to_numpy(dtype=float, na_value=np.nan)
            numbers = numbers if factor == 1 else numbers * float(factor)
        for column, sign in terms.get(name, []):
            numbers = numbers + sign * np.where(np.isnan(term := values[f"\0{name}\0{column}"]), 0, term)
        if reading.value and reading.value.multiply:
            numbers = _multiplied(numbers, reading.value.multiply)
        if (reading.value or factor != 1) and len(beyond := rows[np.isinf(numbers)]):
            how = "multiplied" if factor != 1 or (reading.value and reading.value.multiply) else "added up"
            problems.add(table.place(beyond[0], reading.column), f"{how}, it is too large to hold. Correct it.")
        values[name] = numbers + 0.0 if np.signbit(numbers).any() else numbers  # adding 0 turns -0 into 0
    frame = pd.DataFrame({name: values[name] for name in own}, index=rows, copy=False)
    spelling = Spelling(*(frozenset(names).intersection(own) for names in (in_percent, verdicts, titled)))
    words = {name: worded[name] for name in own if name in worded}
    return NumberColumns(frame, words, spelling, [each for each in questions if len(each[1])])


def _with_labels_compared(table: Table, readings: dict[str, ValueColumn]) -> tuple[Table, dict[str, ValueColumn]]:
    for name, reading in readings.items():
        if reading.value and reading.value.equals:
            matches = are_equal(table.cells[reading.column], table.cells[reading.value.equals]).astype("boolean")
            table = replace(table, cells=table.cells.assign(**{f"\0{name}": matches}))
            readings = readings | {name: ValueColumn(f"\0{name}", reading.unit)}
    return table, readings


def side_numbers(table: Table, title: str, rows: "pd.Index[int]") -> "pd.Series[float]":
    """Of a column that the plan does not read, and whose faults are therefore none of the study's."""
    return as_numbers(table, {title: ValueColumn(title)}, rows, Problems()).values[title]


def _of_bare_numbers(reading: ValueColumn, target: str | None, rates: Rates) -> tuple[Decimal, Notice | None]:
    """What they are multiplied by, or the question that would say."""
    unit = reading.own_unit
    if unit is None:
        perhaps = cell_units.perhaps_of_title(reading.column)
        is_doubtful = perhaps and perhaps != target and target in cell_units.MILLISECONDS
        return Decimal(1), not_converted(reading.column, str(perhaps), str(target), rates) if is_doubtful else None
    if not cell_units.is_known(target):
        return Decimal(1), None
    factor = cell_units.factor(unit, target, rates)
    return factor or Decimal(1), None if factor else not_converted(reading.column, unit, str(target), rates)


class _ParsedTexts(NamedTuple):
    """What the distinct texts of one column come to."""

    numbers: NDArray[np.float64]  # one for each distinct text
    faults: dict[str, str]
    verdicts: list[str]
    units: set[str]
    unconverted: dict[str, list[str]]  # the texts in each currency that has no rate


def _read_texts(
    reading: ValueColumn,
    conversion: tuple[Decimal, str | None],
    plain: "pd.Series[float]",
    mark: str | None,
    point_is_usual: bool,
    rates: Rates,
) -> _ParsedTexts:
    numbers, texts, (of_bare, target) = np.array(plain, dtype=np.float64), plain.index.tolist(), conversion
    is_open = np.isnan(numbers)
    is_bare = ~is_open
    for position, number in _mapped(texts, reading.value):
        numbers[position], is_open[position], is_bare[position] = number, False, False
    faults, verdicts, units, unconverted = {}, [], set(), defaultdict(list)
    for position in np.flatnonzero(is_open).tolist():
        text, unit = cell_units.split(number_spelling.tidy(texts[position]))
        if unit in cell_units.CURRENCIES and reading.stated_unit in cell_units.CURRENCIES:
            unit = reading.stated_unit  # a sheet's format may show any sign
        # No model answers in 1.200 ms, and whoever writes $1,200 between commas means no decimal comma.
        own_mark = "." if mark is None and unit in ("ms", "USD", "tokens") and point_is_usual else mark
        try:
            numbers[position] = number_spelling.parse(text, own_mark, point_is_usual)
            if unit and (factor := cell_units.factor(unit, target, rates)):
                numbers[position] = _times(numbers[position], factor)
                units.add(unit)
            elif unit and unit in cell_units.CURRENCIES and target in cell_units.CURRENCIES:
                unconverted[unit].append(texts[position])
            elif unit:
                raise ValueError(cell_units.why_not_converted(unit, target))
        except ValueError as error:
            faults[texts[position]] = f"found {quoted(texts[position])}, {error}"
        verdicts += [texts[position]] if text.lower() in number_spelling.VERDICTS else []
        is_bare[position] = not unit and text.lower() not in number_spelling.WORDS and texts[position] not in faults
    if verdicts or (reading.value and {0, 1} <= set((reading.value.map or {}).values())):
        fix = "expected pass or fail. Correct it, or say what it counts as: in the editor, or with a map under values."
        faults |= {text: f"found {quoted(text)}, {fix}" for text in faults if text.replace(" ", "").isalpha()}
    if units and not reading.own_unit and (doubt := cell_units.doubt_about_bare_numbers(units, target)):
        faults |= {texts[at]: f"found {quoted(texts[at])} {doubt}" for at in np.flatnonzero(is_bare & (numbers != 0))}
    if of_bare != 1:
        numbers[is_bare] *= float(of_bare)
    return _ParsedTexts(numbers, faults, verdicts, units, unconverted)


def _mapped(texts: list[str], value: Value | None) -> Iterator[tuple[int, float]]:
    """The position of each text that the plan's map settles, with its number."""
    if not (value and value.map):
        return
    known = {comparable(cell): number for cell, number in value.map.items()}
    for position, text in enumerate(texts):
        cell = comparable(text).casefold()
        # An empty cell is unknown, unless the map itself says what it means.
        number = known.get(cell, known.get("", UNKNOWN) if cell in NO_VALUE else value.otherwise)
        if number is not None:
            yield position, math.nan if isinstance(number, str) else number


def _times(number: float, factor: Decimal) -> float:
    # In decimals, so that 1.1 s is 1100 ms and not 1100.0000000000002.
    product = float(Decimal(repr(float(number))) * factor)
    if math.isinf(product):
        raise ValueError(number_spelling.TOO_LARGE)
    return product


def _multiplied(numbers: NDArray[np.float64], factor: float) -> NDArray[np.float64]:
    distinct, positions = np.unique(numbers, return_inverse=True)
    exact = Decimal(repr(factor))
    return np.array([float(Decimal(repr(number)) * exact) for number in distinct.tolist()])[positions]


def _in_rows(cells: "pd.Series[Any]", rows: "pd.Index[int]") -> "pd.Series[Any]":
    return cells if cells.index.equals(rows) else cells.loc[rows]


def _is_text(cells: "pd.Series[Any]") -> bool:
    return pd.api.types.infer_dtype(cells) in ("string", "categorical")


def _is_exact(cells: "pd.Series[Any]") -> bool:
    """Whether the column already holds finite numbers that need no parsing."""
    return cells.dtype.kind in "biu" or (cells.dtype == np.float64 and not np.isinf(cells).any())
