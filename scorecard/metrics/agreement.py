"""How far a judge and people agree on the same answers."""

import math
from typing import NamedTuple

import numpy as np

from scorecard.base.categories import Integers
from scorecard.base.precision import Floats, total
from scorecard.metrics.ranges.intervals import Interval, clopper_pearson, effective_trials
from scorecard.metrics.ranges.panel import FEWEST_UNITS, effective_units


class Agreement(NamedTuple):
    """A range is None where the cases are too few for one."""

    answers: int
    share: float
    worth: float | None  # how many independent answers those are worth
    kappa: float  # NaN where both always say the same one thing
    kappa_range: Interval | None

    @property
    def share_range(self) -> Interval | None:
        return clopper_pearson(self.share, self.worth) if self.worth else None


def agreement_of(judge: Integers, people: Integers, units: Integers, *, are_grades: bool = False) -> Agreement:
    """For at least one answer: both verdicts as codes from 0, and its case or cluster.

    Kappa is Cohen's. Between grades it has linear weights, so that 4 for 5 is a smaller miss than 1 for 5.
    """
    codes = np.arange(max(judge.max(), people.max(), 1) + 1)
    apart = np.abs(codes[:, None] - codes)
    misses = apart / codes[-1] if are_grades else np.sign(apart).astype(float)
    of_judge, of_people = (np.bincount(each, minlength=len(codes)) / len(each) for each in (judge, people))
    by_chance = float(of_judge @ misses @ of_people)
    share, worth = _share((judge == people).astype(float), units)
    if not by_chance:
        return Agreement(len(judge), share, worth, math.nan, None)
    missed, misses_worth = _share(misses[judge, people], units)
    missed_range = clopper_pearson(missed, misses_worth) if misses_worth else None
    kappa_range = missed_range and Interval(*(1 - end / by_chance for end in missed_range[::-1])).within(-1, 1)
    return Agreement(len(judge), share, worth, 1 - missed / by_chance, kappa_range)


def _share(values: Floats, units: Integers) -> tuple[float, float | None]:
    """The mean of values from 0 to 1, and how many independent ones they are worth: a unit's may go together."""
    share = float(total(values) / len(values))
    _, unit, sizes = np.unique(units, return_inverse=True, return_counts=True)
    if len(sizes) < FEWEST_UNITS:
        return share, None
    order = np.argsort(values)  # so that the order of the rows changes no last bit
    excess = np.bincount(unit[order], values[order]) - share * sizes
    variance = math.fsum(excess**2) / len(values) ** 2
    most = len(values) if np.isin(values, (0, 1)).all() else math.inf
    return share, effective_trials(share, variance, effective_units(sizes / 1), most)
