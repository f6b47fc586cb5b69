"""What is resampled, and how often each resample holds it.

The unit is a case with all its trials, or a cluster of cases where the plan names one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from scorecard.base.categories import Integers
from scorecard.base.precision import Floats
from scorecard.metrics.statistic import Flags
from scorecard.study.study import Study

RESAMPLES = 2000
SEED = 20261225
FEWEST_UNITS = 30  # docs/reference/statistics.md has the simulation that sets it
LEAST_WORTH = 15  # in units of equal weight; the simulation has no more uneven design than that
_CELLS_IN_A_BLOCK = 4_000_000


@dataclass(frozen=True, eq=False)
class Panel:
    """The trials of candidates who all ran the same cases. Arrays "for each trial" follow `rows`."""

    rows: Integers  # of the study's trials, by candidate
    candidates: list[str]
    candidate: Integers  # for each trial, a position in `candidates`
    cases: Integers  # as the study codes them
    case: Integers  # for each trial, a position in `cases`
    units: Integers  # as `units_of_cases` codes them
    unit_of_case: Integers  # positions in `units`
    by_case: bool  # each case has the same weight, and not each trial

    @property
    def unit(self) -> Integers:
        """For each trial."""
        return self.unit_of_case[self.case]

    def parts(self) -> list[slice]:
        """Each candidate's trials."""
        starts = np.searchsorted(self.candidate, np.arange(len(self.candidates) + 1)).tolist()
        return [slice(*ends) for ends in pairwise(starts)]

    def case_sums(self, values: Floats | Flags) -> Floats:
        """A row for each candidate and a column for each case."""
        cells, shape = self.candidate * len(self.cases) + self.case, (len(self.candidates), len(self.cases))
        if values.dtype != bool:  # in sorted order, so that the order of the rows changes no last bit
            order = np.argsort(values)
            cells, values = cells[order], values[order]
        return np.bincount(cells, values, minlength=shape[0] * shape[1]).astype(float).reshape(shape)

    def unit_sums(self, case_sums: Floats) -> Floats:
        return np.array([np.bincount(self.unit_of_case, row) for row in case_sums], dtype=float)

    def totals(self, values: Floats | Flags, counted: Flags) -> Floats:
        """For each candidate and unit, the weighted sum over the counted trials."""
        sums = self.case_sums(np.where(counted, values, False))
        return self.unit_sums(sums / np.maximum(self.case_sums(counted), 1) if self.by_case else sums)

    @cached_property
    def worth(self) -> float:
        """How many units of equal weight its units are worth."""
        everything = np.ones(len(self.rows), dtype=bool)
        return effective_units(self.totals(everything, everything)[0])

    @property
    def is_enough(self) -> bool:
        return len(self.units) >= FEWEST_UNITS and self.worth >= LEAST_WORTH

    def weights(self, counted: Flags) -> Floats:
        """For each trial."""
        sizes = np.maximum(self.case_sums(counted), 1)[self.candidate, self.case] if self.by_case else 1.0
        return np.asarray(counted / sizes)


def units_of_cases(study: Study) -> Integers:
    """Numbered in the order of their first case, which anonymizing keeps. A case without a cluster is its own."""
    own = np.arange(len(study.trials["case"].cat.categories))
    if study.clusters is None:
        return own
    named = pd.factorize(study.clusters)[0]
    return pd.factorize(np.where(study.clusters == "", -1 - own, named))[0]


def panel_of(study: Study, rows: Integers, units: Integers) -> Panel:
    names = study.trials["candidate"].cat
    codes = names.codes.to_numpy()[rows]
    order = np.argsort(codes, kind="stable")
    rows = rows[order]
    candidates, candidate = _positions(codes[order])
    cases, case = _positions(study.trials["case"].cat.codes.to_numpy()[rows])
    # Among these cases alone, so that one that is left out does not reorder the rest.
    unit_of_case, present = pd.factorize(units[cases])
    by_case = study.rules.coverage == "common-cases"
    return Panel(rows, names.categories[candidates].tolist(), candidate, cases, case, present, unit_of_case, by_case)


def _positions(codes: Integers) -> tuple[Integers, Integers]:
    occurs = np.bincount(codes) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[codes]


def count_blocks(units: int) -> Iterator[tuple[slice, Floats]]:
    """Some of the resamples at a time: how often each unit (a row) is drawn in each (a column)."""
    # The one generator whose stream NumPy promises never to change.
    random, width = np.random.RandomState(SEED), max(1, _CELLS_IN_A_BLOCK // units)
    for start in range(0, RESAMPLES, width):
        block = slice(start, min(start + width, RESAMPLES))
        counts = [np.bincount(random.randint(units, size=units), minlength=units) for _ in range(block.stop - start)]
        yield block, np.ascontiguousarray(np.array(counts, dtype=np.int32).T, dtype=float)


def effective_units(weights: Floats) -> float:
    """How many units of equal weight these are worth (Kish). One that outweighs the rest leaves about one."""
    shares = weights / weights.sum()
    return float(np.round(1 / (shares @ shares), 9))
