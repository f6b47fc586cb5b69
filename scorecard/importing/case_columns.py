"""The columns of imported results that could slice or cluster the cases."""

from collections import defaultdict

import pandas as pd

from scorecard.base import limits
from scorecard.base.columns import KEYS, STANDARD, TEXTS
from scorecard.importing.imports import Imported
from scorecard.plan.models.fields import NOT_IN_A_NAME, folded
from scorecard.readers.cells.texts import as_text, comparable
from scorecard.readers.table import squashed

_MOST_SLICES = 60


def slice_columns(groups: dict[str, int]) -> list[str]:
    """Of the grouping columns, those with only a few groups."""
    return [title for title, size in groups.items() if size <= _MOST_SLICES]


def grouping_columns(imported: Imported) -> dict[str, int]:
    """Those that have one value for each case and sort the cases into groups, with the number of groups."""
    taken = {squashed(title) for title in (*STANDARD, *TEXTS)}
    for part in imported.parts:
        ids = (part.source.columns.of(role) for role in KEYS)
        taken |= {squashed(titles[0]) for titles in ids if len(titles) == 1}
        taken |= {squashed(part.source.column_of(name)) for name in part.values.columns}
    spellings: dict[str, list[str]] = defaultdict(list)
    for part in imported.parts:
        for title in (title for title in part.table.header if title in part.table.cells and _is_name(title)):
            spellings[squashed(title)].append(title)
    groups = {titles[0]: _groups(imported, set(titles)) for word, titles in spellings.items() if word not in taken}
    return {title: size for title, size in groups.items() if size > 1}


def _groups(imported: Imported, titles: set[str]) -> int:
    """0 for a column that does not group cases."""
    cases = len(imported.trials["case"].cat.categories)
    pairs = pd.concat(
        pd.DataFrame({"case": part.trials["case"], "label": as_text(part.table.cells[title].loc[part.trials.index])})
        .drop_duplicates()
        .astype("str")
        for part in imported.parts
        for title in titles.intersection(part.table.cells.columns)
    )
    if pairs["label"].nunique() > max(cases, limits.SLICES):
        return 0
    pairs["label"] = pairs["label"].map(lambda label: folded(comparable(label)))
    pairs = pairs[pairs["label"] != ""].drop_duplicates()
    labels = pairs["label"].unique()
    groups = len(labels) + (len(pairs) < cases)
    return groups if pairs["case"].is_unique and groups < cases and all(map(_is_name, labels)) else 0


def _is_name(text: str) -> bool:
    return len(text) <= limits.NAME_LENGTH and not NOT_IN_A_NAME.search(text)
