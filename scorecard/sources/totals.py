"""A row of totals under a table is no trial."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from scorecard.sources.cells import as_text
from scorecard.sources.table import Table
from scorecard.study.errors import Problems
from scorecard.study.wording import quoted

_WORDS = "totals?|subtotal|sum|average|avg|mean|overall|summe|gesamt|gesamtergebnis|mittelwert|moyenne|合计|总计|平均"
_LABEL = rf"(?i)\s*(?:(?:{_WORDS})(?:\s*/\s*(?:{_WORDS}))?|(?P<whose>.{{1,200}}) (?:total|average))\s*:?\s*"
_MOST_SUSPECTS = 200
_FIX = "Remove the row, or leave it out with exclude or where."


def check_totals(
    table: Table, labels: Collection[str], candidates: "pd.Series[str]", values: pd.DataFrame, problems: Problems
) -> list[str]:
    """Refuses a row that sums others up. A case may well be named `sum`, so a label alone only gets a note."""
    suspects: dict[Any, str] = {}
    known = {"grand", *map(str.casefold, candidates.unique())}
    for column in labels:
        cells = as_text(table.cells[column])
        spellings = [text for text in cells.cat.categories if _is_label(text, known)]
        suspects |= cells[cells.isin(spellings)].head(_MOST_SUSPECTS).to_dict()
    if not suspects:
        return []
    others = values.drop(index=list(suspects))
    owners = candidates.drop(index=list(suspects))
    uses = Counter((candidates[row], label) for row, label in suspects.items())
    for row, label in suspects.items():
        if uses[candidates[row], label] > 1:  # a case with repeats
            continue
        if any(_sums_up(values.loc[[row]], rest) for rest in (others, others[owners == candidates[row]])):
            problems.add(f"{table.name}, row {row}", f"{quoted(label)} is a row of totals, not a trial. {_FIX}")
    row, label = next(iter(suspects.items()))
    return [
        f"{table.name}: row {row} is called {quoted(label)} and was read as a trial. If it holds totals, remove it."
    ]


def _is_label(text: str, names: set[str]) -> bool:
    """`model-a total` is one where model-a has other rows; `invoice total` is a case."""
    match = re.fullmatch(_LABEL, text)
    return match is not None and (match["whose"] is None or match["whose"].casefold() in names)


def check_last_row(table: Table, values: pd.DataFrame, problems: Problems) -> None:
    """Without a case column, a row of totals needs no label to pass for a trial."""
    if len(values) > 3 and _sums_up(values.tail(1), values.iloc[:-1], or_averages=False):
        place = f"{table.name}, row {values.index[-1]}"
        problems.add(place, "this row holds the totals of the rows above it, and is no trial. Remove it.")


def _sums_up(row: pd.DataFrame, others: pd.DataFrame, *, or_averages: bool = True) -> bool:
    figures = row.iloc[0].dropna()
    if len(others) < 2 or figures.empty:
        return False
    others = others[figures.index]
    with np.errstate(all="ignore"):
        fits = np.isclose(figures, others.sum(), rtol=0.01 if or_averages else 1e-6, atol=0)
        if or_averages:
            fits |= np.isclose(figures, others.mean(), rtol=0.02, atol=0)
    is_like_no_trial = any(
        figure not in (0, 1) and not (others[name] == figure).any() for name, figure in figures.items()
    )
    return bool(fits.all() and is_like_no_trial)
