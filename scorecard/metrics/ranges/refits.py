"""Win rates in every resample: the model is fitted again to the comparisons of the cases that are drawn."""

import numpy as np
import scipy

from scorecard.base.precision import Floats
from scorecard.metrics.pairs.bradley_terry import fit
from scorecard.metrics.pairs.comparisons import TIE, Comparisons
from scorecard.metrics.ranges.intervals import Interval, RangeSpec, clopper_pearson, effective_trials, spread_of
from scorecard.metrics.ranges.panel import LEAST_WORTH, Panel, Resampler, effective_units

_CELLS_AT_ONCE = 100_000  # of the tables of wins, which then stay in the processor's cache


class Refits(Resampler):
    """The resampler of a win rate."""

    def __init__(self, panel: Panel, comparisons: Comparisons, against: str | None) -> None:
        judged, size = comparisons.judged, len(comparisons.names)
        self._size, self._against = size, None if against is None else judged.names.index(against)
        self._rows = np.array([judged.names.index(name) for name in panel.candidates])
        own, other = np.append(judged.first, judged.second), np.append(judged.second, judged.first)
        unit, units = np.tile(panel.unit_of_case[np.searchsorted(panel.cases, judged.case)], 2), len(panel.units)
        won = np.append(judged.won, 1 - judged.won)
        self._wins = scipy.sparse.csr_array((won, (own * size + other, unit)), shape=(size * size, units))
        played = scipy.sparse.csr_array((np.ones(len(own)), (own, unit)), shape=(size, units))
        self.weights, cases = played[self._rows].toarray(), played.count_nonzero(axis=1)

        # Resamples cannot show that a long way round, or a few clean sweeps, say little. The model's own error can.
        decided = max(int((judged.won != TIE).sum()), 1) / max(len(judged.won), 1)  # a tie varies less
        # It is also taken as if all were equal, since a sweep of six looks as sure as one of six hundred.
        worths = (fit(wins).worth(self._against) for wins in (judged.wins, (judged.wins + judged.wins.T) / 2))
        self._worth = (np.minimum(*worths) / decided)[self._rows]
        is_the_reference = self._rows == self._against
        self._units = np.where(is_the_reference, np.inf, self._worth)
        if self._against is not None and cases[self._against]:
            cases = np.minimum(cases, cases[self._against])
            self._units = np.minimum(self._units, effective_units(played[[self._against]].toarray()[0]))
        self.units_with_a_value = np.where(is_the_reference | (self._worth >= LEAST_WORTH), cases[self._rows], 0)

    def over(self, counts: Floats) -> Floats:
        width, draws = max(1, _CELLS_AT_ONCE // self._size**2), []
        for start in range(0, counts.shape[1], width):
            wins = np.ascontiguousarray((self._wins @ counts[:, start : start + width]).T)
            draws.append(fit(wins.reshape(-1, self._size, self._size)).win_rates(self._against)[:, self._rows])
        return np.concatenate(draws).T

    def interval(
        self, candidate: int, figure: float, draws: Floats, size: float, spec: RangeSpec
    ) -> tuple[Interval, float]:
        if self._rows[candidate] == self._against:
            return Interval(figure, figure), 0.0
        units = min(size, float(self._units[candidate]))
        if not np.isfinite(error := spread_of(draws, units).seen):
            return Interval(0.0, 1.0), 1.0
        trials = effective_trials(figure, error**2, units, float(self._worth[candidate]))
        if error:  # unlike a rate, it can vary more than its units would on their own
            trials = min(trials, max(figure * (1 - figure) / error**2, 1))
        return clopper_pearson(figure, trials, spec), 1 / units
