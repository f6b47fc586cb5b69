"""Figures as text. A figure gets as many digits as it needs to show on which side of a limit it lies."""

import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Context, Decimal

from scorecard.base.precision import significant
from scorecard.base.quantity import Quantity
from scorecard.metrics.metric import Margin, Metric

_MORE_DIGITS = range(12)


def figure_text(metric: Metric, value: float) -> str:
    if math.isnan(value):
        return "unknown"
    return _with_unit(metric, _rounded(metric, value, _digits_needed(metric, value)))


def exact_text(metric: Metric, value: float) -> str:
    """A limit or the end of a scale, with every digit that counts."""
    return _with_unit(metric, _decimal(value))


def pair_text(metric: Metric, first: float, second: float) -> tuple[str, str]:
    """Two figures, which must look the same only if they are."""
    if math.isnan(first) or math.isnan(second) or significant(first) == significant(second):
        return figure_text(metric, first), figure_text(metric, second)
    more = _digits_apart(metric, first, second)
    return _with_unit(metric, _rounded(metric, first, more)), _with_unit(metric, _rounded(metric, second, more))


def gap_text(metric: Metric, value: float, limit: float) -> str:
    """How far a figure is from a limit, so that it adds up with `figure_text` as printed."""
    return _as_a_gap(metric, abs(_rounded(metric, value, _digits_needed(metric, value)) - _decimal(limit)))


def amount_text(metric: Metric, amount: float) -> str:
    """A declared distance between two figures, such as a margin."""
    return _as_a_gap(metric, _decimal(amount))


def difference_text(metric: Metric, first: float, second: float) -> str:
    """The distance between two figures, so that it adds up with `pair_text` as printed."""
    more = _digits_apart(metric, first, second)
    return _as_a_gap(metric, abs(_rounded(metric, first, more) - _rounded(metric, second, more)))


def money_text(metric: Metric, amount: float) -> str:
    """A sum for a month."""
    return "unknown" if math.isnan(amount) else _as_money(metric, _money(_decimal(amount)))


def money_gap_text(metric: Metric, first: float, second: float) -> str:
    """The distance between two such sums, so that it adds up with them as printed."""
    gap = _money(_decimal(first)) - _money(_decimal(second)) or _decimal(first) - _decimal(second)
    return _as_money(metric, _money(abs(gap)))


def _money(exact: Decimal) -> Decimal:
    """Whole from 100 up, and with cents below that."""
    if 0 < abs(exact) < Decimal("0.01") or exact.adjusted() >= 15:
        return Context(3, ROUND_HALF_UP).plus(exact)
    return exact.quantize(Decimal(1) if abs(exact) >= 100 else Decimal("0.01"), ROUND_HALF_UP)


def _as_money(metric: Metric, amount: Decimal) -> str:
    return _with_unit(replace(metric, quantity=Quantity("money", metric.unit)), amount)


def _as_a_gap(metric: Metric, gap: Decimal) -> str:
    if metric.is_rate:
        return f"{_digits(gap * 100)} percentage point{'' if gap * 100 == 1 else 's'}"
    return _with_unit(metric, gap)


def plain_number(value: float) -> str:
    return _digits(_decimal(value)).replace(",", "")


def fixed(value: float, places: int) -> str:
    """A score or a part of one, rounded as by hand: 0.1375 is 0.138."""
    return f"{_decimal(value).quantize(Decimal(10) ** -places, ROUND_HALF_UP):f}"


def score_decimals(scores: Sequence[float]) -> int:
    """The fewest decimals, three or more, at which scores that differ still look different."""
    distinct = set(scores)
    return next((places for places in (3, 4, 5) if len({fixed(s, places) for s in distinct}) == len(distinct)), 6)


def heading(metric: Metric) -> str:
    """The metric's label at the start of a line. `p95` and users' own spellings keep their case."""
    first = metric.label.split(" ")[0]
    plain = first.isascii() and first.isalpha() and first.islower()
    return metric.label[0].upper() + metric.label[1:] if plain else metric.label


def _decimal(value: float) -> Decimal:
    return Decimal(repr(significant(value)))


def _digits_needed(metric: Metric, value: float) -> int:
    exact = _decimal(value)
    bounds = [_decimal(bound) for bound in (*metric.limits, *((0.0, 1.0) if metric.is_rate else ()))]
    for more in _MORE_DIGITS:
        shown = _rounded(metric, value, more)
        if all(shown.compare(bound) == exact.compare(bound) for bound in bounds):
            return more
    return _MORE_DIGITS[-1]


def _digits_apart(metric: Metric, first: float, second: float) -> int:
    least = max(_digits_needed(metric, first), _digits_needed(metric, second))
    apart = (more for more in _MORE_DIGITS[least:] if _rounded(metric, first, more) != _rounded(metric, second, more))
    return next(apart, _MORE_DIGITS[-1])


def _rounded(metric: Metric, value: float, more: int) -> Decimal:
    exact = _decimal(value)
    if metric.is_rate and exact >= Decimal("0.001"):
        return exact.quantize(Decimal(10) ** -(3 + more), ROUND_HALF_UP)
    return Context(max(3, exact.adjusted() + 1) + more, ROUND_HALF_UP).plus(exact)


def _digits(number: Decimal) -> str:
    number = number.normalize()
    return f"{number:,f}" if -10 < number.adjusted() < 15 else f"{number:e}"


def _with_unit(metric: Metric, number: Decimal) -> str:
    if metric.is_rate:
        return f"{_digits(number * 100)}%"
    if metric.unit == "USD":
        cents = f"{abs(number):,.2f}" if number.normalize().as_tuple().exponent == -1 else _digits(abs(number))
        return f"{'-' if number < 0 else ''}${cents}"
    if metric.unit == "%":
        return f"{_digits(number)}%"
    return f"{_digits(number)} {metric.unit}" if metric.unit else _digits(number)


def margin_text(metric: Metric, margin: Margin) -> str:
    return amount_text(metric, margin.amount) if margin.kind == "absolute" else f"{plain_number(margin.amount * 100)}%"


def limits_text(metric: Metric) -> str:
    limits = {"≥": metric.min, "≤": metric.max}
    return ", ".join(f"{sign} {exact_text(metric, at)}" for sign, at in limits.items() if at is not None) or "no limit"
