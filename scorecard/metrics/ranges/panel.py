"""Trials arranged for resampling, and what an aggregate must do with them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scorecard.base.categories import Integers
from scorecard.base.precision import Flags, Floats
from scorecard.metrics.pairs.comparisons import Comparisons
from scorecard.metrics.ranges.intervals import Interval, RangeSpec, spread_of

FEWEST_UNITS = 30  # docs/reference/statistics.md has the simulation that sets it


LEAST_WORTH = 15  # in units of equal weight; the simulation has no more uneven design than that


def effective_units(weights: Floats) -> float:
    """How many units of equal weight these are worth (Kish). One that outweighs the rest leaves about one."""
    shares = weights / weights.sum()
    return float(np.round(1 / (shares @ shares), 9))


@dataclass(frozen=True, eq=False)
class Panel:
    """The trials of candidates who all ran the same cases. Arrays "for each trial" follow `rows`."""

    rows: Integers  # of the study's trials, by candidate
    candidates: list[str]
    candidate: Integers  # for each trial, a position in `candidates`
    cases: Integers  # as the study codes them
    case: Integers  # for each trial, a position in `cases`
    units: Integers  # as the study codes them
    unit_of_case: Integers  # positions in `units`
    by_case: bool  # each case has the same weight, and not each trial
    comparisons: Comparisons | None = None  # all on these cases, whoever was in them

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
        if self.comparisons and len(self.comparisons.case):  # in which no one candidate stands for all
            units = self.unit_of_case[np.searchsorted(self.cases, self.comparisons.case)]
            return effective_units(np.bincount(units).astype(float))
        everything = np.ones(len(self.rows), dtype=bool)
        return effective_units(self.totals(everything, everything)[0])

    @property
    def is_enough(self) -> bool:
        return len(self.units) >= FEWEST_UNITS and self.worth >= LEAST_WORTH

    def weights(self, counted: Flags) -> Floats:
        """For each trial."""
        sizes = np.maximum(self.case_sums(counted), 1)[self.candidate, self.case] if self.by_case else 1.0
        return np.asarray(counted / sizes)


class Readings(NamedTuple):
    """One metric's values, for each trial of a panel."""

    values: Floats  # with the plan's stand-in for a missing one
    per: Floats | None
    errored: Flags
    answered: Flags  # did not error, and has a value
    labels: Floats | None = None  # people's, where they check a judge

    def lowest(self, panel: Panel) -> Floats:
        """What an error counts as where higher is better."""
        return np.array([np.nanmin(self.values[part], initial=0.0) for part in panel.parts()])[panel.candidate]


class Resampler(ABC):
    """One metric of a panel's candidates, in many resamples at once. Arrays have a row for each candidate."""

    weights: Floats  # what each unit weighs in the figure
    units_with_a_value: Integers
    magnitudes: Floats | None = None  # by which the last digits are judged, if not by the figures
    reaches_past_resamples = False  # whether its interval also allows for values beyond those that were seen
    looks = 1.0  # how often a lead may be tested while the sample grows

    @abstractmethod
    def over(self, counts: Floats) -> Floats:
        """The figure in each resample. `counts` says how often each unit (a row) is drawn in each (a column)."""

    def interval(
        self, candidate: int, figure: float, draws: Floats, size: float, spec: RangeSpec
    ) -> tuple[Interval, float]:
        """With how far one unit of a kind that the sample lacks could move the figure. `size` is in equal units."""
        return spread_of(draws, size).around(figure, spec), 0.0
