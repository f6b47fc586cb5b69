"""Arithmetic that is exact at the edge, and the same for any order of its input."""

import math
from contextlib import suppress
from decimal import ROUND_HALF_EVEN, Context, Decimal, localcontext
from fractions import Fraction
from operator import mul

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

SAME = 5e-13  # relative: half a unit of the 12th digit, at most
_COMPARED_DIGITS = 12
_SCORE_DECIMALS = 6
_FEW_TO_ADD = 500
_ROOM_TO_ADD = 1e290
_ANY_SUM = Context(prec=700)  # holds the sum of the largest and the smallest float


def as_written(value: float) -> Fraction:
    """The decimal that a float stands for: one tenth for 0.1, not its binary neighbour."""
    return Fraction(repr(float(value)))


def total(values: Floats) -> Fraction:
    """A sum that is right to 15 significant digits."""
    if values.min() >= 0 or values.max() <= 0:
        with suppress(OverflowError):
            return Fraction(math.fsum(_with_the_same_sum(values)))
    # Mixed signs cancel the leading digits, and would leave 0.1 + 0.2 - 0.3 above a limit of 0.
    distinct, times = np.unique(values, return_counts=True)
    with localcontext(_ANY_SUM):
        return Fraction(sum(map(mul, map(Decimal, map(repr, distinct.tolist())), times.tolist()), Decimal(0)))


def _with_the_same_sum(values: Floats) -> list[float]:
    """A few numbers whose exact sum is that of the many.

    Adding a large power of two and taking it away again leaves each value's leading bits, on a grid so coarse that
    they add up without rounding, in any order. The rest of each value is exact too, and goes round again.
    """
    parts: list[float] = []
    while len(values) > _FEW_TO_ADD and 0 < (largest := max(values.max(), -values.min())) < _ROOM_TO_ADD:
        power = math.ldexp(2, math.frexp(largest)[1] + len(values).bit_length())
        leading = values + power
        leading -= power
        parts.append(float(leading.sum()))
        values = values - leading
    return [*parts, *values[values != 0].tolist()]


def significant(value: float, digits: int = _COMPARED_DIGITS) -> float:
    """The value as it is compared with a limit or a rival."""
    # By way of 15 digits, so that noise in the last bit cannot decide which way a half goes.
    rounded = float(Context(prec=digits, rounding=ROUND_HALF_EVEN).create_decimal(f"{value:.15g}"))
    return value if math.isinf(rounded) else rounded


def is_above_zero(*terms: float) -> bool:
    """Whether their sum is, at the 12th digit of the largest: 0.1 + 0.2 − 0.3 is not."""
    largest = float(max(map(abs, terms)))
    return round(sum(map(as_written, terms), Fraction(0)), _COMPARED_DIGITS - 1 - Decimal(repr(largest)).adjusted()) > 0


def six_decimals(value: float) -> float:
    """A score or a rate as it is reported and ranked."""
    return float(round(round(as_written(value), 13), _SCORE_DECIMALS))


def each_at_six_decimals(scores: Floats) -> Floats:
    """For ranking many at once."""
    return scores.round(13).round(_SCORE_DECIMALS)


def six_decimals_or_digits(value: float) -> float:
    return significant(value, 6) if abs(value) < 0.1 else six_decimals(value)
