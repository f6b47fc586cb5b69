"""The share of all weightings under which each candidate takes each rank (SMAA-2, Lahdelma and Salminen)."""

import math
from functools import lru_cache

import numpy as np
import pandas as pd
import scipy

from scorecard.base.precision import Floats, each_at_six_decimals
from scorecard.confidence.resampling.resamples import SEED

WEIGHTINGS = 40_000
_AT_ONCE = 2000
_NO_ROOM = 1e-9


def rank_shares(values: Floats, lowest: Floats, highest: Floats) -> Floats:
    """A row for each candidate and a column for each rank. Those who tie share the better rank, as in a scenario."""
    size = len(values)
    counts = np.zeros(size * size)
    for weights in np.split(_cached_weights(tuple(lowest), tuple(highest)), WEIGHTINGS // _AT_ONCE):
        scores = pd.DataFrame(each_at_six_decimals(weights @ values.T))
        ranks = scores.rank(axis="columns", method="min", ascending=False).to_numpy(dtype=int) - 1
        counts += np.bincount((np.arange(size) * size + ranks).ravel(), minlength=size * size)
    return counts.reshape(size, size) / WEIGHTINGS


@lru_cache(maxsize=4)
def _cached_weights(lowest: tuple[float, ...], highest: tuple[float, ...]) -> Floats:
    """They depend on the ranges alone, which seldom change between two analyses."""
    return uniform_weights(np.array(lowest), np.array(highest))


def standard_error(share: float) -> float:
    return math.sqrt(share * (1 - share) / WEIGHTINGS)


def uniform_weights(lowest: Floats, highest: Floats) -> Floats:
    """Independent, and exactly uniform over the weights that lie within their ranges and add up to 1.

    Rejecting plain draws from the simplex would never end for narrow ranges. Here all weights but the widest are
    drawn from exponentials that are cut to their ranges, with one rate that makes the total about right. Their joint
    density then depends only on what is left for the last weight, and rejection on that evens it out.
    """
    widths, start, way = highest - lowest, lowest, 1
    spare = 1 - lowest.sum()
    if spare > widths.sum() / 2:  # count down from the maximums, so that the rate is positive
        start, way, spare = highest, -1, highest.sum() - 1
    if spare < _NO_ROOM:
        return np.tile(start, (WEIGHTINGS, 1))
    widths = np.minimum(widths, spare)
    free, last = widths[widths > 0], int(widths.argmax())

    def surplus(rate: float) -> float:
        return float((1 / rate - free / np.expm1(np.minimum(rate * free, 700))).sum() - spare)

    least = 1e-3 / spare
    rate = scipy.optimize.brentq(surplus, least, 2 * len(free) / spare) if surplus(least) > 0 else least
    random, kept = np.random.RandomState(SEED), np.empty((0, len(widths)))
    while len(kept) < WEIGHTINGS:
        uniform = random.random_sample((WEIGHTINGS, len(widths)))
        parts = -np.log1p(uniform * np.expm1(-rate * widths)) / rate
        parts[:, last] = 0
        parts[:, last] = rest = spare - parts.sum(axis=1)
        fits = (rest >= 0) & (rest <= widths[last]) & (uniform[:, last] < np.exp(-rate * np.abs(rest)))
        kept = np.vstack([kept, parts[fits]])
    return start + way * kept[:WEIGHTINGS]
