"""The allowance for runaways: rare cases that cost far more than the mean, and that the sample may have missed.

No resample shows them, so a lead must survive a stated share of them.
docs/reference/confidence.md says what that guards against, and docs/reference/statistics.md how well.
"""

import math
from typing import NamedTuple

from scorecard.metrics.metric import Scale

RUNAWAY = 50  # times the mean, on top of the mean


_ONE_IN = 100


_MOST_MISSED = 3  # where more than 3 are to be expected, under 5% of samples have none


# Chosen by simulation, to keep log-normal costs with sigma 2 clear of 5% false leads.
_ERRORS = 1.5  # standard errors added to the mean, which a sample that lacks the tail understates


def runaway_share(units: float) -> float:
    """One unit in a hundred, but at least one and at most three. It never grows with the sample."""
    return min(max(units / _ONE_IN, 1), _MOST_MISSED) / units


class Runaways(NamedTuple):
    """What runaways in one metric would do to one candidate. Amounts are in units of its figure or its score."""

    metric: str
    units: float
    mean: float
    headroom: float  # from the mean up to the cap
    least_headroom: float  # the same, under the lowest cap that the trials permit
    error: float = 0.0  # the standard error of the mean
    slack: float = 0.0  # what a score can lose for free, because the figure is past the best end of its scale
    room: float = math.inf  # the most that a score can lose

    def _uncapped(self, growth: float) -> float:
        return RUNAWAY * (self.mean + _ERRORS * self.error / math.sqrt(growth))

    @property
    def is_capped(self) -> bool:
        return self.headroom < self._uncapped(1)

    def allowance(self, growth: float = 1.0) -> float:
        """With `growth` times as many units."""
        added = runaway_share(self.units * growth) * min(self._uncapped(growth), self.headroom)
        return min(max(0.0, added - self.slack), self.room)

    def at_lowest_cap(self) -> "Runaways":
        return self._replace(headroom=self.least_headroom)

    def in_score(self, weight: float, scale: Scale, highest: float, earned: float) -> "Runaways":
        """`highest` is the bad end of the figure's range, and `earned` its part of the score."""
        worth = weight / 2 / (scale.worst / 2 - scale.best / 2)
        return self._replace(
            mean=worth * self.mean,
            headroom=worth * self.headroom,
            least_headroom=worth * self.least_headroom,
            error=worth * self.error,
            slack=worth * max(scale.best - highest, 0.0),
            room=earned,
        )
