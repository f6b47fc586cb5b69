"""What keeps a table from being read until a person settles it: stray words, and rows that are no trials."""

from typing import NamedTuple

import pandas as pd

from scorecard.base.columns import FILE_NAME, SUCCESS
from scorecard.importing.guessing.choices import ColumnChoices
from scorecard.importing.guessing.layouts.blocks import StackedGroup
from scorecard.importing.survey import TableGroup
from scorecard.readers.cells.directions import direction_of
from scorecard.readers.cells.totals import is_label

_MOST = 30


class Cell(NamedTuple):
    """A text in a column, wherever it stands there."""

    title: str
    text: str


def _as_in_the_file(group: TableGroup, choices: ColumnChoices) -> tuple[TableGroup, list[str]]:
    """The table before its blocks were stacked, and its columns of ids."""
    table = group.wide if isinstance(group, StackedGroup) else group
    ids = (*choices.candidate, *choices.case)
    return table, [title for title in ids if title != FILE_NAME and title in table.cells]


def rows_of_totals(group: TableGroup, choices: ColumnChoices) -> dict[str, list[str]]:
    """Those without an id, whose label stands in another column. Reading finds the rest by itself."""
    table, ids = _as_in_the_file(group, choices)
    cells = table.cells
    if not (lacks_an_id := (cells[ids] == "").any(axis="columns")).any():
        return {}
    lacking, found = cells[lacks_an_id].head(_MOST), {}
    for title in (title for title in cells if title not in (*ids, FILE_NAME)):
        labels = filter(is_label, lacking[title].unique())
        if only_there := [text for text in labels if lacks_an_id[cells[title] == text].all()]:
            found[str(title)] = only_there
    return found


def rows_to_offer(group: TableGroup, choices: ColumnChoices) -> list[Cell]:
    """Each stands for the rows that have it: those without an id, the last one, and those of each candidate."""
    table, ids = _as_in_the_file(group, choices)
    cells = table.cells
    lacking = cells[(cells[ids] == "").any(axis="columns")].head(_MOST)
    found = [_telling(table, row) for _, row in lacking.iterrows()]
    found += [Cell(title, text) for title in ids for text in cells[title].tail(_MOST).unique() if is_label(text)]
    found += [Cell(title, cells[title].iloc[-1]) for title in ids]
    found += [
        Cell(title, text) for title in ids if title in choices.candidate for text in cells[title].unique()[:_MOST]
    ]
    return [each for each in dict.fromkeys(found) if each and each.text]


def _telling(group: TableGroup, row: "pd.Series[str]") -> Cell | None:
    """The word in it that the fewest other rows have."""
    words = (Cell(title, row[title]) for title in group.header if row[title] and not group.profiles[title].is_numeric)
    anything = (Cell(title, row[title]) for title in group.header if row[title])
    return min(list(words) or anything, key=lambda cell: (group.cells[cell.title] == cell.text).sum(), default=None)


def stray_words(group: TableGroup, choices: ColumnChoices) -> list[Cell]:
    """Among the numbers of the chosen columns and of the scores, in the rows that are kept."""
    is_settled = choices.successes is not None or choices.expected
    chosen = [title for name, title in choices.measures.items() if name != SUCCESS or not is_settled]
    scores = [title for title in group.header if title not in choices.taken and direction_of(title)]
    kept = group.cells
    for title, texts in choices.left_out.items():
        kept = kept[~kept[title].isin(texts)] if title in kept else kept
    found = []
    for title in dict.fromkeys([*chosen, *scores]):
        if (profile := group.profiles[title]).strays and (profile.is_numeric or profile.is_verdict):
            found += [Cell(title, text) for text in sorted(kept[title][kept[title].isin(profile.strays)].unique())]
    return found[:_MOST]
