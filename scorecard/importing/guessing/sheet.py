"""The sheet that holds the trials, in a workbook whose other sheets are a legend, notes or a summary."""

from collections.abc import Mapping

from scorecard.importing.guessing.profile import ColumnProfile
from scorecard.readers.cells.texts import as_text
from scorecard.readers.cells.titles import names_a_measure
from scorecard.readers.table import Table

_TIMES_LARGER = 4


def main_sheet(tables: Mapping[str, Table]) -> str | None:
    """None where another has much the same columns, as a sheet for each model or each month does."""
    sheet = max(tables, key=lambda each: len(tables[each].cells))
    main, others = tables[sheet], [table for each, table in tables.items() if each != sheet]
    if any(_TIMES_LARGER * len(other.cells) > len(main.cells) or _is_like(other, main) for other in others):
        return None
    measures = (
        ColumnProfile.of(as_text(cells).astype("str"))
        for title, cells in main.cells.items()
        if names_a_measure(str(title))
    )
    return sheet if any(each.is_numeric or each.is_verdict for each in measures) else None


def _is_like(other: Table, main: Table) -> bool:
    return 3 * len(set(other.header) & set(main.header)) >= 2 * len(main.header)
