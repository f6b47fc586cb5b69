"""Columns as numbers: one decimal mark for the file, units converted, and the plan's map and multiplier applied."""

import math
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.sources import cell_units, number_spelling
from scorecard.sources.cells import NO_VALUE, as_text, comparable, report_cells
from scorecard.sources.table import Table
from scorecard.study.errors import Problems
from scorecard.study.source import UNKNOWN, Value
from scorecard.study.study import NOT_CONVERTED, is_pass_or_fail
from scorecard.study.wording import quoted, series


class Reading(NamedTuple):
    """How one column of values is read from a table."""

    column: str
    unit: str | None = None  # the one that its metrics declare
    value: Value | None = None


class Numbers(NamedTuple):
    values: pd.DataFrame  # floats, with NaN where a trial has no value
    worded: dict[str, "pd.Index[int]"]  # for each value, the rows that said pass or fail
    notes: list[str]


@np.errstate(over="ignore")  # such a sum is refused below
def as_numbers(table: Table, readings: dict[str, Reading], rows: "pd.Index[int]", problems: Problems) -> Numbers:
    """Those rows of those columns. All rows help to decide the decimal mark, so that a file has only one."""
    terms = {
        name: [(column, sign) for column, sign in each.value.terms if column in table.cells]
        for name, each in readings.items()
        if each.value
    }
    own = list(readings)
    # The terms come first, under names that no column has.
    readings = {f"\0{column}": Reading(column) for each in terms.values() for column, _ in each} | readings
    texts = {
        name: as_text(table.cells[reading.column])
        for name, reading in readings.items()
        if (reading.value and reading.value.map) or not _is_exact(table.cells[reading.column])
    }
    parsed = {name: number_spelling.plain_numbers(cells.cat.categories) for name, cells in texts.items()}
    # What was a number before it became text surely has a decimal point.
    sure = [
        numbers.dropna().index if _is_text(table.cells[readings[name].column]) else numbers.index
        for name, numbers in parsed.items()
    ]
    has_point = any(spellings.str.contains(".", regex=False).any() for spellings in sure)
    unusual = (
        cell_units.split(number_spelling.tidy(text))[0]
        for numbers in parsed.values()
        for text in numbers.index[numbers.isna()]
    )
    mark = number_spelling.decimal_mark(unusual, {"."} if has_point else set())

    values: dict[str, NDArray[np.float64]] = {}
    worded, notes = {}, []
    for name, reading in readings.items():
        if name in texts:
            cells = _in_rows(texts[name], rows)
            read = _read_texts(name, reading, parsed[name], mark, table.decimal_point_is_usual)
            report_cells(table, reading.column, cells, read.faults, problems)
            numbers = read.numbers[cells.cat.codes.to_numpy()]
            # Pass or fail that is then doubled or added up, as for F1, is no word among measurements.
            is_counted = (
                reading.value and (reading.value.multiply or terms[name]) and is_pass_or_fail(pd.Series(numbers))
            )
            worded[name] = cells.index[cells.isin([] if is_counted else read.verdicts)]
            notes += [f"{table.name}: {read.conversion}"] if read.conversion else []
        else:
            numbers = _in_rows(table.cells[reading.column], rows).to_numpy(dtype=float, na_value=np.nan)
        for column, sign in terms.get(name, []):
            numbers = numbers + sign * np.where(np.isnan(term := values[f"\0{column}"]), 0, term)
        if reading.value and reading.value.multiply:
            numbers = _multiplied(numbers, reading.value.multiply)
        if reading.value and len(beyond := rows[np.isinf(numbers)]):
            how = "multiplied" if reading.value.multiply else "added up"
            problems.add(table.place(beyond[0], reading.column), f"{how}, it is too large to hold. Correct it.")
        values[name] = numbers + 0.0 if np.signbit(numbers).any() else numbers  # adding 0 turns -0 into 0
    frame = pd.DataFrame({name: values[name] for name in own}, index=rows, copy=False)
    return Numbers(frame, {name: worded[name] for name in own if name in worded}, notes)


def check_units(table: Table, readings: dict[str, Reading], problems: Problems) -> Iterator[str]:
    """Bare numbers are never converted, so seconds could pass a limit in milliseconds, or euros one in dollars."""
    for name, reading in readings.items():
        own = cell_units.split_title(reading.column)[1]
        meant = cell_units.named(reading.unit) or cell_units.split_title(name)[1]
        if own is None or own == meant or (reading.value and reading.value.multiply):
            continue
        if own in cell_units.MILLISECONDS and meant in cell_units.MILLISECONDS:
            fix = f"multiply: {cell_units.factor(own, meant)}"
        elif own in cell_units.CURRENCIES and meant in cell_units.CURRENCIES:
            fix = "multiply: <the rate>"
        else:
            continue
        if reading.value:
            message = f"it is in {own}, but {name} is in {meant}. Convert it, or add {fix} in the plan."
            problems.add(f"{table.name}, column {reading.column}", message)
        else:
            yield (
                f"{table.name}: column {quoted(reading.column)} seems to be in {own}, but its metric is in {meant}. "
                f"{NOT_CONVERTED}: if they should be, add it under values with {fix}."
            )


class _Read(NamedTuple):
    numbers: NDArray[np.float64]  # one for each distinct text
    faults: dict[str, str]
    verdicts: list[str]
    conversion: str


def _read_texts(
    name: str, reading: Reading, plain: "pd.Series[float]", mark: str | None, point_is_usual: bool
) -> _Read:
    numbers, texts = np.array(plain, dtype=np.float64), plain.index.tolist()
    is_open = np.isnan(numbers)
    is_bare = ~is_open
    for position, number in _mapped(texts, reading.value):
        numbers[position], is_open[position], is_bare[position] = number, False, False

    in_title = cell_units.split_title(reading.column)[1]
    target = in_title
    if not (reading.value and reading.value.multiply):  # a multiplier starts from the file's own unit
        target = cell_units.named(reading.unit) or cell_units.split_title(name)[1] or in_title
    faults, verdicts, units = {}, [], set()
    for position in np.flatnonzero(is_open).tolist():
        text, unit = cell_units.split(number_spelling.tidy(texts[position]))
        # No model answers in 1.200 ms, and whoever writes $1,200 between commas means no decimal comma.
        own_mark = "." if mark is None and unit in ("ms", "USD", "tokens") and point_is_usual else mark
        try:
            numbers[position] = number_spelling.parse(text, own_mark, point_is_usual)
            if unit:
                numbers[position] = _times(numbers[position], cell_units.factor(unit, target))
                units.add(unit)
        except ValueError as error:
            faults[texts[position]] = f"found {quoted(texts[position])}, {error}"
        verdicts += [texts[position]] if text.lower() in number_spelling.VERDICTS else []
        is_bare[position] = not unit and text.lower() not in number_spelling.WORDS and texts[position] not in faults
    if verdicts:
        fix = "expected pass or fail. Say what it counts as: on the Build page, or with a map under values in the plan."
        faults |= {text: f"found {quoted(text)}, {fix}" for text in faults if text.replace(" ", "").isalpha()}
    if units and (doubt := cell_units.doubt_about_bare_numbers(units, target, in_title)):
        faults |= {texts[at]: f"found {quoted(texts[at])} {doubt}" for at in np.flatnonzero(is_bare & (numbers != 0))}
    changed = sorted(unit for unit in units if cell_units.factor(unit, target) != 1)
    result = target or "a share, so 85% is 0.85"
    conversion = f"in column {quoted(reading.column)}, {series(changed)} was converted to {result}." if changed else ""
    return _Read(numbers, faults, verdicts, conversion)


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
