"""The smallest change of weights that brings a candidate to the top, by linear programming."""

from typing import Literal, NamedTuple

import numpy as np
import scipy

from scorecard.base.precision import Floats
from scorecard.confidence.weights.weight_table import WeightTable
from scorecard.selection.scenarios import Scenario

Reach = Literal["wins", "ties", "never"]

_TIE = 1e-6  # scores that are closer than this can be equal at 6 decimals
_DECIMALS = 9
_TOLERANCES = {"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9}


class WeightChange(NamedTuple):
    """The nearest weights under which a candidate comes first."""

    total: float  # the sum of the weights' moves, up and down
    weights: dict[str, float]  # at which it draws level


class Challenger:
    def __init__(self, table: WeightTable, candidate: str) -> None:
        at = table.candidates.index(candidate)
        self._table, self._candidate = table, candidate
        self._behind = np.delete(table.values, at, axis=0) - table.values[at]  # a row for each rival
        self._best_lead = _best_lead(self._behind)

    @property
    def reach(self) -> Reach:
        """The best that any weights do for it."""
        return "wins" if self._best_lead > _TIE else "ties" if self._best_lead >= -_TIE else "never"

    def least_change(self, scenario: Scenario) -> WeightChange | None:
        declared = self._table.vector(scenario.weights)
        if self._candidate in scenario.winners:
            return self._change(declared, declared)
        if self.reach == "never":
            return None
        # The unknowns are what each weight gains, and then what each loses.
        size, behind = len(declared), self._behind
        moves = _minimise(
            np.ones(2 * size),
            at_most=(np.hstack([behind, -behind]), max(0.0, -self._best_lead) + 1e-12 - behind @ declared),
            exactly=(np.repeat([1.0, -1.0], size), 0),
            bounds=[(0, None)] * size + [(0, weight) for weight in declared],
        )
        return self._change(declared, declared + moves[:size] - moves[size:])

    def _change(self, declared: Floats, weights: Floats) -> WeightChange:
        rounded = np.abs(weights).round(_DECIMALS).tolist()
        total = round(float(np.abs(weights - declared).sum()), _DECIMALS)
        return WeightChange(total, dict(zip(self._table.metrics, rounded, strict=True)))


def _best_lead(behind: Floats) -> float:
    """The most by which any weights put it ahead of every rival. Where that is clearly below 0, only a bound."""
    if (bound := -float(behind.min(axis=1).max())) < -_TIE:
        return bound  # one rival is better on every metric
    rivals, size = behind.shape
    best = _minimise(
        np.append(np.zeros(size), -1),
        at_most=(np.hstack([behind, np.ones((rivals, 1))]), np.zeros(rivals)),
        exactly=(np.append(np.ones(size), 0), 1),
        bounds=[(0, None)] * size + [(None, None)],
    )
    return -float((behind @ best[:size]).max())


def _minimise(
    costs: Floats,
    *,
    at_most: tuple[Floats, Floats],
    exactly: tuple[Floats, float],
    bounds: list[tuple[float | None, float | None]],
) -> Floats:
    solved = scipy.optimize.linprog(
        costs, *at_most, [exactly[0]], [exactly[1]], bounds, method="highs-ds", options=_TOLERANCES
    )
    if not solved.success:
        raise ArithmeticError(f"a linear programme that has a solution was not solved: {solved.message}")
    return np.asarray(solved.x)
