"""The columns of imported results that could slice the cases."""

from collections import defaultdict

import pandas as pd

from scorecard.building.imports import Imported
from scorecard.sources.cells import as_text, comparable
from scorecard.sources.table import squashed
from scorecard.study import limits
from scorecard.study.columns import KEYS, STANDARD, TEXTS
from scorecard.study.fields import NOT_IN_A_NAME, folded

_MOST_SLICES = 60


def slice_columns(imported: Imported) -> list[str]:
    """Those that have one value for each case, and sort the cases into a few groups."""
    taken = {squashed(title) for title in (*STANDARD, *TEXTS)}
    for part in imported.parts:
        ids = (part.source.columns.of(role) for role in KEYS)
        taken |= {squashed(titles[0]) for titles in ids if len(titles) == 1}
        taken |= {squashed(part.source.column_of(name)) for name in part.values.columns}
    spellings: dict[str, list[str]] = defaultdict(list)
    for part in imported.parts:
        for title in (title for title in part.table.header if title in part.table.cells and _is_name(title)):
            spellings[squashed(title)].append(title)
    return [
        titles[0] for word, titles in spellings.items() if word not in taken and _groups_cases(imported, set(titles))
    ]


def _groups_cases(imported: Imported, titles: set[str]) -> bool:
    pairs = pd.concat(
        pd.DataFrame({"case": part.trials["case"], "label": as_text(part.table.cells[title].loc[part.trials.index])})
        .drop_duplicates()
        .astype("str")
        for part in imported.parts
        for title in titles.intersection(part.table.cells.columns)
    )
    if pairs["label"].nunique() > limits.SLICES:
        return False
    pairs["label"] = pairs["label"].map(lambda label: folded(comparable(label)))
    pairs = pairs[pairs["label"] != ""].drop_duplicates()
    cases, labels = len(imported.trials["case"].cat.categories), pairs["label"].unique()
    groups = len(labels) + (len(pairs) < cases)
    return pairs["case"].is_unique and 1 < groups <= min(_MOST_SLICES, cases - 1) and all(map(_is_name, labels))


def _is_name(text: str) -> bool:
    return len(text) <= limits.NAME_LENGTH and not NOT_IN_A_NAME.search(text)
