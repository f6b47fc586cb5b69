"""The sheets that hold the trials, in a workbook whose other sheets are a legend, notes or a summary."""

from collections.abc import Mapping

from scorecard.importing.guessing import vocabulary
from scorecard.importing.guessing.profile import ColumnProfile
from scorecard.readers.cells.directions import direction_of
from scorecard.readers.cells.texts import as_text
from scorecard.readers.cells.titles import names_a_measure
from scorecard.readers.table import Table, title_key

_TIMES_LARGER = 4


def main_sheets(tables: Mapping[str, Table]) -> list[str]:
    """One, or one for each candidate. None where sheets that name their models may be months or drafts."""
    main = max(tables.values(), key=lambda table: len(table.cells))
    sheets = [
        each for each, table in tables.items() if table.header == main.header and len(table.cells) == len(main.cells)
    ]
    others = [table for each, table in tables.items() if each not in sheets]
    if any(_TIMES_LARGER * len(other.cells) > len(main.cells) or _is_like(other, main) for other in others):
        return []
    if len(sheets) > 1 and not set(map(title_key, main.header)).isdisjoint(vocabulary.CANDIDATE):
        return []
    profiles = {str(title): ColumnProfile.of(as_text(cells).astype("str")) for title, cells in main.cells.items()}
    figures = [title for title, each in profiles.items() if each.is_numeric or each.is_verdict]
    figures = [title for title in figures if not vocabulary.measures_nothing(title)]
    # A sheet of questions may have one column of numbers too, such as their difficulty.
    return sheets if len(figures) > 1 or any(names_a_measure(each) or direction_of(each) for each in figures) else []


def _is_like(other: Table, main: Table) -> bool:
    return 3 * len(set(other.header) & set(main.header)) >= 2 * len(main.header)
