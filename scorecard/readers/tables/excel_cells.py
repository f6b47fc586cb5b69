"""What Excel shows in a cell, where that says more than the value."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from decimal import Decimal
from typing import Any

from scorecard.base import units
from scorecard.readers.cells.number_spelling import is_number_like

Rows = dict[int, list[Any]]  # those that are not empty, by their number


_HIDDEN_ROW = re.compile(rb'<row (?=[^>]*\bhidden="(?:1|true)")[^>]*?\br="([0-9]{1,7})"')
_FORMULA = re.compile(
    rb'<c (?=[^>]*?\br="([A-Z]{1,3})([0-9]{1,7})")([^>]*)><f\b[^>]*?(?:/>|>[^<]*</f>)(?:<v>([^<]*)</v>|<v ?/>)?</c>'
)


def hidden_rows(sheet: bytes) -> list[int]:
    """By hand, by a filter or in a folded group."""
    return [int(number) for number in _HIDDEN_ROW.findall(sheet)] if b"hidden=" in sheet else []


def uncalculated(sheet: bytes, workbook: bytes) -> dict[int, list[int]]:
    """By the position of their column, the rows of the formulas that have no result.

    A program that cannot calculate saves none, or else 0 for each, and asks that they be worked out on opening.
    """
    from openpyxl.utils import column_index_from_string

    results: dict[bytes, dict[int, bytes]] = defaultdict(dict)
    for column, row, attributes, result in _FORMULA.findall(sheet) if b"<f" in sheet else ():
        results[column][int(row)] = result or (b"text" if b't="str"' in attributes else b"")
    is_pending = bool(re.search(rb'fullCalcOnLoad="(1|true)"', workbook))
    found = {}
    for column, own in results.items():
        are_all = is_pending and {b"0", b""}.issuperset(own.values())
        if rows := [row for row, result in own.items() if are_all or not result]:
            found[column_index_from_string(column.decode()) - 1] = rows
    return found


def as_shown(cell: Any) -> Any:
    """The value, with the percent sign, the currency or the zeros that its format adds. Never rounded."""
    value = cell.value
    if type(value) not in (int, float) or (style := cell.number_format) == "General":
        return value
    if "%" in re.sub(r'"[^"]*"|\\.', "", style):
        return f"{Decimal(repr(value)).scaleb(2):.12f}%"
    if unit := _unit_in(style):
        # With four decimals, so that nobody takes 1.234 for a thousand.
        whole, _, decimals = f"{Decimal(repr(value)):f}".partition(".")
        return f"{whole}.{decimals:0<4} {unit}"
    if re.fullmatch("00+", style) and value == int(value):
        return f"{int(value):0{len(style)}d}"
    return f"{value:.2f}" if style == "0.00" and round(value, 2) == value else value


def _unit_in(style: str) -> str:
    """What a number format prints beside the number, if that is a unit or a currency other than dollars."""
    pieces = re.findall(r'"([^"]*)"|\[\$([^]-]*)[^]]*]|\[[^]]*]|[_*].|\\(.)|([^\x00-\x7f])', style.partition(";")[0])
    printed = "".join(map("".join, pieces)).strip()
    is_currency = re.fullmatch("[A-Z]{3}", printed) or any(unicodedata.category(char) == "Sc" for char in printed)
    unit = units.split(f"1 {printed}")[1]
    return printed if unit != "USD" and unit != units.PERCENT and (unit or is_currency) else ""


def fill_merged(rows: Rows, sheet: bytes) -> None:
    """A name that is merged down several rows stands in each. A number does not: it may be their total."""
    from openpyxl.utils import column_index_from_string

    numbers = sorted(rows)
    filled_to: dict[int, int] = {}
    merges = re.findall(rb'mergeCell ref="([A-Z]{1,3})([0-9]{1,7}):\1([0-9]{1,7})"', sheet)
    for column, first, last in sorted(
        (column_index_from_string(at.decode()) - 1, int(top), int(end)) for at, top, end in merges
    ):
        name = next(iter(rows.get(first, [])[column : column + 1]), None)
        if not isinstance(name, str) or is_number_like(name) or first <= filled_to.get(column, 0):
            continue
        filled_to[column] = last
        for number in numbers[bisect_right(numbers, first) : bisect_right(numbers, last)]:
            if column < len(rows[number]):
                rows[number][column] = name
