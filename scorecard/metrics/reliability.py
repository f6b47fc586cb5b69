"""pass^k and pass@k: the chance that all of k runs of a case succeed, and that any does.

Each is the mean over cases of the share of all ways to pick k of a case's trials in which that happens. Unlike the
success rate to the power of k, that is unbiased.
"""

import math
from collections import Counter
from fractions import Fraction

import numpy as np

from scorecard.base.categories import Integers
from scorecard.base.precision import Floats
from scorecard.metrics.metric import Metric
from scorecard.metrics.statistic import Flags, Measure


def reliability(metric: Metric, k: int, recorded: Floats, errored: Flags, cases: Integers) -> Measure:
    gaps = np.isnan(recorded) & ~errored
    values = np.where(gaps, metric.missing, recorded) if isinstance(metric.missing, float) else recorded
    counted = np.where(errored, 0.0, values)
    codes, position = np.unique(cases, return_inverse=True)
    scored, passed = (
        np.bincount(position[flags], minlength=len(codes)) for flags in (~np.isnan(counted), counted == 1)
    )
    short = codes[scored < k]
    if len(short) or (metric.missing is None and gaps.any()):
        return Measure(math.nan, counted, short_cases=short)
    alike = Counter(zip(scored.tolist(), passed.tolist(), strict=True))
    total = sum(times * chance(metric, trials, passes, k) for (trials, passes), times in alike.items())
    return Measure(float(total / len(codes)), counted)


def chance(metric: Metric, trials: int, passes: int, k: int) -> Fraction:
    """For one case."""
    if "^" in metric.aggregate:
        return Fraction(math.comb(passes, k), math.comb(trials, k))
    return 1 - Fraction(math.comb(trials - passes, k), math.comb(trials, k))
