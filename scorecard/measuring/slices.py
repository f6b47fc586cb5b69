"""Each metric over the cases that share a value, such as one language."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.base.categories import natural_key
from scorecard.base.precision import Flags
from scorecard.base.wording import count
from scorecard.measuring.measurer import Measurer
from scorecard.measuring.win_rates import win_rates
from scorecard.study.study import Study

NO_VALUE = "(no value)"


@dataclass(frozen=True, eq=False, kw_only=True)
class Slice:
    """The cases that share a value in a column, with each candidate's figures there."""

    column: str
    value: str  # empty for the cases that have none
    cases: int  # of those that are compared
    figures: pd.DataFrame  # as those of the whole study
    used: pd.DataFrame  # trials that each figure is taken over

    @property
    def label(self) -> str:
        return self.value or NO_VALUE

    @property
    def name(self) -> str:
        return f"{self.column} = {self.label}"

    @property
    def name_and_size(self) -> str:
        return f"{self.name} ({count(self.cases, 'case') if self.cases else 'left out of the comparison'})"


def slices_of(study: Study) -> list[Slice]:
    return [each for column in study.rules.slices for each in _slices_by(study, column)]


def slice_rows(study: Study, within: Slice) -> Flags:
    """The trials that the slice's figures are taken over."""
    is_inside = (study.case_labels[within.column] == within.value).to_numpy(dtype=bool)[study.trials["case"].cat.codes]
    counted: Flags = is_inside & study.coverage.counted.to_numpy()
    return counted if within.cases else is_inside


def _compared(study: Study) -> Flags:
    """Those who ran too few cases keep figures of their own, but decide nothing for the others."""
    too_few = study.trials["candidate"].isin(study.coverage.too_few).to_numpy()
    compared: Flags = study.coverage.counted.to_numpy() & (~too_few | too_few.all())
    return compared


def _slices_by(study: Study, column: str) -> Iterator[Slice]:
    slice_of_case, values = pd.factorize(study.case_labels[column])
    candidates, cases = (study.trials[key].cat.codes.to_numpy() for key in ("candidate", "case"))
    slices = slice_of_case[cases]
    is_compared = np.bincount(cases[_compared(study)], minlength=len(slice_of_case)) > 0
    is_compared &= ~study.case_labels.index.isin(study.pairs.stand_ins if study.pairs else ())
    sizes = np.bincount(slice_of_case[is_compared], minlength=len(values))
    # A slice that common-cases leaves out whole is judged on each candidate's own trials. Otherwise not running
    # the German cases would be a way past a gate on the worst language.
    is_slice = sizes > 0
    is_slice[slice_of_case[study.case_labels.index.isin(study.coverage.usual_omitted)]] = True
    kept = np.flatnonzero(is_slice[slices] & (study.coverage.counted.to_numpy() | (sizes[slices] == 0)))
    keys = pd.DataFrame({"slice": slices[kept], "candidate": candidates[kept]})
    measurers = [Measurer(study, metric) for metric in study.rules.metrics.values()]
    figures = np.full((len(values), len(study.facts), len(measurers)), math.nan)
    used = np.zeros(figures.shape, dtype=int)
    for group in keys.groupby(["slice", "candidate"]).indices.values():
        rows = kept[group]
        at, candidate = slices[rows[0]], candidates[rows[0]]
        for position, measurer in enumerate(measurers):
            measured = measurer.over(rows)
            figures[at, candidate, position] = measured.figure
            used[at, candidate, position] = measured.used
    for position, metric in enumerate(study.rules.metrics.values()):
        for at in np.flatnonzero(is_slice) if metric.aggregate.reads_pairs else ():
            figures[at, :, position] = list(win_rates(study, metric, slice_of_case == at).values())

    names, metrics = pd.Index(list(study.facts)), pd.Index(list(study.rules.metrics))

    def frame(table: NDArray[Any]) -> pd.DataFrame:
        return pd.DataFrame(table, index=names, columns=metrics)

    for at in sorted(np.flatnonzero(is_slice).tolist(), key=lambda at: (not values[at], natural_key(values[at]))):
        yield Slice(
            column=column, value=values[at], cases=int(sizes[at]), figures=frame(figures[at]), used=frame(used[at])
        )
