"""Exact sums in which each case has the same weight, however many trials it has."""

from fractions import Fraction

import numpy as np

from scorecard.base.categories import Integers
from scorecard.base.precision import Floats, total


def shares_of(cases: Integers) -> Integers:
    """For each trial, among how many its case's weight is split."""
    _, position, sizes = np.unique(cases, return_inverse=True, return_counts=True)
    return sizes[position]


def weighted_total(values: Floats, shares: Integers) -> Fraction:
    parts = (total(values[shares == share]) / share for share in np.flatnonzero(np.bincount(shares)).tolist())
    return sum(parts, Fraction(0))


def total_weight(shares: Integers) -> Fraction:
    trials = np.bincount(shares)
    return sum((Fraction(int(trials[share]), share) for share in np.flatnonzero(trials).tolist()), Fraction(0))
