"""A row of totals under a table is no trial."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.base.categories import TEXT, Integers, codes_of
from scorecard.base.precision import Flags
from scorecard.readers.cells.arrow_texts import ends_in_a_digit
from scorecard.readers.cells.texts import as_text

_SUMS = "sum|summe|合计"
_WORDS = (
    f"{_SUMS}|totals?|subtotals?|averages?|avg|mean|median|overall|summary|all cases|pass rate|"
    "durchschnitt|promedio|合計|gesamt|gesamtergebnis|mittelwert|moyenne|总计|平均|"
    "итого|всего|среднее|totale|totaal|합계|평균"
)
_LABEL = rf"(?i)\s*(?:(?:{_WORDS})(?:\s*/\s*(?:{_WORDS}))?|(?P<whose>.{{1,200}}) (?:total|average))\s*[:.]?\s*"
# Under a row of totals. Alone, a case may well be called max.
_IN_A_FOOTER = (
    r"(?i)\s*(min(imum)?|max(imum)?|count|std\.? ?(dev)?|stdev|sd|standard deviation|variance|p[0-9]{2})[\s:.]*"
)
_MOST_SUSPECTS = 200
_ROWS_LOOKED_AT = 100_000
_ENOUGH_WITHOUT_A_LABEL = 5  # trials, so that a sum is no coincidence


class TotalsRow(NamedTuple):
    """A row that may sum up the others."""

    label: str
    is_sure: bool


@np.errstate(over="ignore", invalid="ignore")  # a sum too large to hold equals no cell
def find_totals(labels: Sequence["pd.Series[Any]"], trials: pd.DataFrame, values: pd.DataFrame) -> dict[int, TotalsRow]:
    """By row. A case may well be named `sum`, so it takes both a label and the other rows' figures to be sure."""
    candidates = trials["candidate"]
    suspects: dict[Any, str] = {}
    known = set(map(str.casefold, candidates.unique()))
    for column in labels:
        suspects |= _labels_in(column, known)
    first = min(suspects, default=None)
    for column in labels if suspects else ():
        texts = as_text(column.loc[first:].head(_ROWS_LOOKED_AT))
        names = texts.cat.categories[texts.cat.categories.str.fullmatch(_IN_A_FOOTER)]
        suspects |= texts[texts.isin(names)].head(_MOST_SUSPECTS).to_dict()
    others, owners = values, candidates
    if suspects:
        others, owners = values.drop(index=list(suspects)), candidates.drop(index=list(suspects))
    uses = Counter((candidates[row], label) for row, label in suspects.items())
    found = {}
    for row, label in suspects.items():
        if uses[candidates[row], label] == 1:  # or it is a case with repeats
            may_average = not re.fullmatch(f"(?i){_SUMS}", label.strip())
            rests = (others, others[owners == candidates[row]])
            found[row] = TotalsRow(label.strip(), any(_sums_up(values.loc[[row]], rest, may_average) for rest in rests))
    for row in _last_rows_that_sum_up(owners, others):
        is_one_case = len(trials["case"].cat.categories) == 1
        found[row] = TotalsRow(str(row) if is_one_case else trials["case"][row], is_sure=False)
    return found


def _labels_in(column: "pd.Series[Any]", names: Collection[str]) -> dict[Any, str]:
    if column.dtype.kind in "biuf":
        return {}
    if column.dtype == "str":
        cells = texts = column.dropna() if column.hasnans else column
    else:
        cells = as_text(column)
        texts = pd.Series(cells.cat.categories, dtype=TEXT)
    spellings = labels_among(texts, names)
    return cells[cells.isin(spellings)].head(_MOST_SUSPECTS).to_dict() if spellings else {}


def labels_among(texts: "pd.Series[str]", names: Collection[str] = ()) -> list[str]:
    """Each once. No text may be missing."""
    possible = pa.array(texts).filter(~ends_in_a_digit(texts))
    possible = possible.filter(pc.match_substring_regex(possible, _WORDS, ignore_case=True)).unique()
    return [text for text in possible.to_pylist() if is_label(text, names)]


def is_label(text: str, names: Collection[str] = ()) -> bool:
    """`model-a total` is one where model-a has other rows; `invoice total` is a case."""
    match = re.fullmatch(_LABEL, text)
    if match is None:
        return False
    whose = match["whose"]
    return whose is None or whose.casefold() == "grand" or whose.casefold() in names


def _equals_as_printed(printed: pd.DataFrame, exact: "pd.DataFrame | pd.Series[float]") -> pd.DataFrame:
    def half_a_digit(figure: float) -> float:
        return float(0.5000001 * 10.0 ** -next((digits for digits in range(9) if round(figure, digits) == figure), 9))

    return (printed - exact).abs() <= printed.map(half_a_digit, na_action="ignore")


def _sums_up(row: pd.DataFrame, others: pd.DataFrame, may_average: bool) -> bool:
    row = row.dropna(axis="columns")
    if len(others) < 2 or row.empty:
        return False
    others = others[row.columns]
    fits = _equals_as_printed(row, others.sum()) | (_equals_as_printed(row, others.mean()) & may_average)
    is_like_no_trial = any(
        figure not in (0, 1) and not (others[name] == figure).any() for name, figure in row.iloc[0].items()
    )
    return bool(fits.all(axis=None) and is_like_no_trial)


def _a_last_row_stands_out(owners: Integers, values: pd.DataFrame, is_last: Flags) -> bool:
    """Some rows are enough to rule out a sum or a rate. Adding up all of ten million takes seconds."""
    last, some = np.flatnonzero(is_last), np.arange(0, len(values), len(values) // _ROWS_LOOKED_AT + 1)
    some = some[~is_last[some]]
    rows = values.take(np.append(some, last)).to_numpy(dtype=float)
    numbers, figures = rows[: len(some)], rows[len(some) :]
    highest = np.full((int(owners.max(initial=0)) + 1, values.shape[1]), -np.inf)
    np.fmax.at(highest, owners[some], numbers)
    is_rate = (np.isin(numbers, (0, 1)) | np.isnan(numbers)).all(axis=0)
    is_between = ~np.isin(figures, (0, 1)) & ~np.isnan(figures)
    return bool(((figures > 2 * highest[owners[last]]) | (is_rate & is_between)).any())


def _last_rows_that_sum_up(candidates: "pd.Series[str]", values: pd.DataFrame) -> list[int]:
    """Whatever they are called, of each candidate's last row."""
    owners = candidates.cat.codes  # pandas cannot reindex by categories whose codes differ in width
    is_last = ~owners.duplicated(keep="last").to_numpy()
    if not _a_last_row_stands_out(codes_of(candidates), values, is_last):
        return []
    if owners.value_counts().max() <= _ENOUGH_WITHOUT_A_LABEL:
        return []
    last, rest = values[is_last], values[~is_last].groupby(owners[~is_last])

    def of_the_others(figures: pd.DataFrame) -> pd.DataFrame:
        return figures.reindex(owners[is_last]).set_axis(last.index)

    is_long = of_the_others(rest.count()) >= _ENOUGH_WITHOUT_A_LABEL
    highest = of_the_others(rest.max())
    is_sum, is_mean = (_equals_as_printed(last, of_the_others(figures)) for figures in (rest.sum(), rest.mean()))
    fits = (is_sum | is_mean | last.isna()).all(axis="columns")
    is_near = (last - of_the_others(rest.sum())).abs() <= last.abs() / 20  # a 1 is no total of 0.5, rounded
    sums = fits & (is_sum & is_near & is_long & (last > 2 * highest)).any(axis="columns")
    is_rate = (values[~is_last].isin((0, 1)) | values[~is_last].isna()).all() & ~last.isin((0, 1))
    rates = fits & ~sums & (is_mean & is_long & is_rate).any(axis="columns")
    return last.index[sums | rates].tolist()
