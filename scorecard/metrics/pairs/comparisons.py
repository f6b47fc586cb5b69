"""Verdicts on two answers at a time, by column."""

from typing import NamedTuple

import numpy as np

from scorecard.base.categories import Integers
from scorecard.base.precision import Flags, Floats

FIRST_WINS, TIE, SECOND_WINS = 1.0, 0.5, 0.0


class Comparisons(NamedTuple):
    """Each array has an entry for each comparison."""

    names: list[str]  # of all the study's candidates
    first: Integers  # a position in `names`
    second: Integers
    case: Integers
    won: Floats  # by the first. NaN where there is no verdict.
    human: Floats  # the same, as people judged it

    def where(self, chosen: Flags) -> "Comparisons":
        names, first, second, case, won, human = self
        return Comparisons(names, first[chosen], second[chosen], case[chosen], won[chosen], human[chosen])

    @property
    def judged(self) -> "Comparisons":
        return self.where(~np.isnan(self.won))

    def tally(self, of_first: Floats | Flags, of_second: Floats | Flags) -> Floats:
        """For each candidate (a row) against each other, the sum of what it gets in the position that it had."""
        size = len(self.names)
        cells = np.concatenate([self.first * size + self.second, self.second * size + self.first])
        return np.bincount(cells, np.concatenate([of_first, of_second]), size * size).astype(float).reshape(size, size)

    @property
    def wins(self) -> Floats:
        """How often each beat each other. A tie is half a win for both."""
        return self.tally(np.nan_to_num(self.won), np.nan_to_num(1 - self.won))

    @property
    def outright_wins(self) -> Floats:
        return self.tally(self.won == FIRST_WINS, self.won == SECOND_WINS)

    @property
    def ties(self) -> Floats:
        return self.tally(self.won == TIE, self.won == TIE)
