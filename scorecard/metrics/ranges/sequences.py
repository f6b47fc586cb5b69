"""Confidence sequences: ranges that hold the truth at every look at once, but for a chance of `alpha`.

Each is the set of values that a mixture of likelihood ratios has not refuted (Robbins' method of mixtures). They
depend on the observations only through sums and ranks, so never on their order.
docs/governance/reference/canary.md says how they decide a stage, and how often that goes wrong.
"""

import math
from bisect import bisect_left

import numpy as np
import scipy  # it loads each of its parts on first use

from scorecard.base.precision import Floats
from scorecard.metrics.ranges.intervals import Interval

OPEN = Interval(-math.inf, math.inf)
FEWEST_FOR_A_SPREAD = 100
_PRIOR = 100  # the mixture's weight, in observations. The ranges are narrowest for their size at a few thousand.
_EDGE = 1e-12


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


def log_evidence(share: float, total: float, count: float) -> float:
    """Against `share` as the mean of `count` values from 0 to 1 that add up to `total`."""
    a, b, rest = _PRIOR * share, _PRIOR * (1 - share), count - total
    return _log_beta(a + total, b + rest) - _log_beta(a, b) - total * math.log(share) - rest * math.log1p(-share)


def of_share(total: float, count: float, alpha: float) -> Interval:
    """For the mean of any values from 0 to 1. Exact."""

    def excess(share: float) -> float:
        return log_evidence(share, total, count) + math.log(alpha)

    seen = min(max(total / count, _EDGE), 1 - _EDGE)
    low = scipy.optimize.brentq(excess, _EDGE, seen) if excess(_EDGE) > 0 else 0.0
    high = scipy.optimize.brentq(excess, seen, 1 - _EDGE) if excess(1 - _EDGE) > 0 else 1.0
    return Interval(float(low), float(high))


def of_percentile(values: Floats, share: float, alpha: float) -> Interval:
    """From how many values could lie below the true percentile. Exact, and open at an end that too few bound."""
    count, usual = len(values), round(share * len(values))

    def is_refuted(below: int) -> bool:
        return log_evidence(share, below, count) >= -math.log(alpha)

    fewest = bisect_left(range(usual), True, key=lambda below: not is_refuted(below))
    most = usual + bisect_left(range(usual + 1, count + 1), True, key=is_refuted)
    ordered = np.sort(values)
    return Interval(
        float(ordered[fewest - 1]) if fewest else -math.inf, float(ordered[most]) if most < count else math.inf
    )


def around(figure: float, deviations: Floats, alpha: float) -> Interval:
    """For a mean with no known bounds, or a ratio. It estimates the spread, so it is approximate."""
    if (count := len(deviations)) < FEWEST_FOR_A_SPREAD:
        return OPEN
    with np.errstate(over="ignore", invalid="ignore"):
        spread = math.sqrt(float(np.sort(deviations**2).sum()) / (count - 1))
    reach = spread / count * math.sqrt((count + _PRIOR) * (math.log1p(count / _PRIOR) - 2 * math.log(alpha)))
    return Interval(figure - reach, figure + reach) if math.isfinite(reach) else OPEN
