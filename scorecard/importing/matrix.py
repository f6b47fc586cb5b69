"""A decision matrix: marks for each criterion, beside a column of weights."""

import math
import re

import pandas as pd

from scorecard.base import units
from scorecard.base.columns import COLUMN_TITLE
from scorecard.importing.guessing.layouts.transposed import is_a_weight
from scorecard.importing.guessing.profile import numbers_in
from scorecard.importing.imported import ImportedResults
from scorecard.importing.offers import MetricOffer
from scorecard.readers.cells.directions import direction_of
from scorecard.readers.cells.texts import as_stripped_text

_A_SUM = re.compile(
    r"((weighted|total|overall|final|sum|score|average|rank(ing)?|gesamt\w*|summe|总分|合计) ?)+(out of)?[0-9 /%]*"
)
_NO_MARK = re.compile(
    r"(?i)\b(rank\w*|place|position|low(er)?|per|average|avg|mean|median|p50|p9[059])\b|/ ?1?[km]\b|="
)
_TOPS = (5, 10)


Weights = dict[str, float]


def with_its_own_weights(
    imported: ImportedResults, offers: dict[str, MetricOffer]
) -> tuple[Weights, dict[str, MetricOffer]]:
    """The weights, and the offers with each criterion as a mark. No weights for any other table."""
    weights, top = _matrix(imported) or ({}, 0)
    names = {offer.metric.get("column", name): name for name, offer in offers.items()}
    if not weights.keys() <= names.keys():
        return {}, offers
    # From 0, so that the scores are in proportion to the sheet's own totals.
    marks = {
        names[title]: MetricOffer(offers[names[title]].metric | {"better": "higher"}, [], top, is_score=True)
        for title in weights
    }
    return {names[title]: weight for title, weight in weights.items()}, offers | marks


def _matrix(imported: ImportedResults) -> tuple[Weights, int] | None:
    """With the best mark. None unless every weighted row holds marks, since a latency would count the other way."""
    part, *others = imported.parts
    cells = part.table.cells
    if others or COLUMN_TITLE not in cells or len(rows := cells.index[cells[COLUMN_TITLE].map(is_a_weight)]) != 1:
        return None
    criteria = [str(title) for title in cells if title != COLUMN_TITLE]
    numbers = pd.DataFrame({title: numbers_in(as_stripped_text(cells[title])) for title in criteria})
    weights = numbers.loc[rows[0]]
    while len(weights) and _sums_up(weights):
        weights = weights.iloc[:-1]
    marks = numbers.loc[part.trials.index, weights.index]
    top = next((top for top in _TOPS if marks.isin([half / 2 for half in range(2 * top + 1)]).all(axis=None)), None)
    if (
        not top
        or not all(map(_is_a_mark, weights.index))
        or len(weights) < 2
        or not weights.between(0, 1e9).all()
        or not weights.sum()
    ):
        return None
    return ({str(title): float(f"{weight / weights.sum():.12g}") for title, weight in weights.items()}, top)


def _sums_up(weights: "pd.Series[float]") -> bool:
    """Whether the last row is a total or a rank. Any other that lacks its weight must not be left out."""
    last = weights.iloc[-1]
    return bool(_A_SUM.fullmatch(units.spaced(weights.index[-1]))) and (
        math.isnan(last) or math.isclose(last, weights.iloc[:-1].sum())
    )


def _is_a_mark(title: str) -> bool:
    """Of which more is better. A rank or a risk may run the other way, and a price per token is measured."""
    return not (units.of_title(title) or direction_of(title) == "lower" or _NO_MARK.search(title))
