"""Who wins as one weight runs from 0 to 1, and the others keep their proportions.

Each score is then a straight line in that weight, so the winner changes exactly where two lines cross.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scorecard.base.precision import Flags, Floats
from scorecard.confidence.weights.weight_table import WeightTable
from scorecard.selection.scenarios import Scenario

_SAME = 1e-12
_DECIMALS = 9


class Stretch(NamedTuple):
    start: float
    end: float
    winners: list[str]


class Tipping(NamedTuple):
    """Who wins along the range of one weight."""

    metric: str
    weight: float
    below: list[Stretch]  # from 0 up
    stays: Stretch  # of the declared winners. It has no length where any move breaks their tie.
    above: list[Stretch]

    @property
    def stretches(self) -> list[Stretch]:
        return [*self.below, self.stays, *self.above]

    @property
    def flips(self) -> list[float]:
        """The weights at which others take over."""
        return [at for at, beyond in ((self.stays.start, self.below), (self.stays.end, self.above)) if beyond]


def tipping(table: WeightTable, scenario: Scenario, metric: str) -> Tipping:
    weights, at = table.vector(scenario.weights), table.metrics.index(metric)
    is_other = np.arange(len(weights)) != at
    others = weights * is_other if (weights * is_other).any() else is_other  # with no proportions, equal shares
    slopes = table.values[:, at] - table.values @ (others / others.sum())
    scores, is_winner = table.values @ weights, np.isin(table.candidates, scenario.winners)
    scores[is_winner] = scores.max()  # they tie at 6 decimals, which is what counts
    weight = round(float(weights[at]), _DECIMALS)

    def stretches(way: int, room: float) -> list[Stretch]:
        found = []
        for near, far, first in _walk(scores, way * slopes, is_winner, room):
            start, end = sorted(abs(round(float(weights[at] + way * distance), _DECIMALS)) for distance in (near, far))
            if start < end:
                found.append(Stretch(start, end, sorted(np.array(table.candidates, dtype=object)[first])))
        return found

    down, up, winners = stretches(-1, weights[at]), stretches(1, 1 - weights[at]), sorted(scenario.winners)
    start = down.pop(0).start if down and down[0].winners == winners else weight
    end = up.pop(0).end if up and up[0].winners == winners else weight
    return Tipping(metric, weight, down[::-1], Stretch(start, end, winners), up)


def _walk(scores: Floats, slopes: Floats, first: Flags, room: float) -> Iterator[tuple[float, float, Flags]]:
    """Along the top of the lines. Of those who are level, the steepest goes on, until a steeper one catches it."""
    distance = 0.0
    while distance < room:
        slope = slopes[first].max()
        first = first & (slopes >= slope - _SAME)
        steeper, crossings = slopes > slope + _SAME, np.full(len(scores), np.inf)
        crossings[steeper] = (scores[first].max() - scores[steeper]) / (slopes[steeper] - slope)
        crossing = max(distance, float(crossings.min()))
        yield distance, min(crossing, room), first
        distance, first = crossing, crossings <= crossing + _SAME
