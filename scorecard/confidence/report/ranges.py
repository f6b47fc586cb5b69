"""Intervals and shares as text. Rounding never makes a doubt look like a certainty."""

import math

from scorecard.base.precision import significant
from scorecard.metrics.formats import amount_text, fixed, pair_text
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges.intervals import Interval

NO_RANGE = "too few cases"
NO_SPREAD = "spread unknown"
_SCORE_PLACES = 3
_NO_BOUND = "no bound"
_SLIVER = 0.0005  # less than half of a rate's last printed digit


def percent(share: float, places: int = 0) -> str:
    step = 10.0**-places
    if 0 < share * 100 < step:
        return f"under {step:g}%"
    return f"over {100 - step:g}%" if 100 - step < share * 100 < 100 else f"{fixed(share * 100, places)}%"


def figure_range(metric: Metric, interval: Interval) -> str:
    interval = _without_slivers(metric, interval)
    low, high = pair_text(metric, *(end if math.isfinite(end) else math.nan for end in interval))
    if math.isinf(interval.low):
        return _NO_BOUND if math.isinf(interval.high) else f"{high} or less"
    return f"{low} or more" if math.isinf(interval.high) else f"{low} to {high}"


def _without_slivers(metric: Metric, interval: Interval) -> Interval:
    """A wide range of a rate starts at 0% rather than 0.00000163%. It only ever grows, and never across a limit."""
    low, high = interval
    if not metric.is_rate or high - low < 10 * _SLIVER:
        return interval
    if 0 < low < _SLIVER and all(limit > low for limit in metric.limits):
        low = 0.0
    if 1 - _SLIVER < high < 1 and all(limit < high for limit in metric.limits):
        high = 1.0
    return Interval(low, high)


def places_apart(first: float, second: float, least: int) -> int:
    """The fewest decimals at which two numbers that differ look different."""
    apart = (places for places in range(least, 10) if float(fixed(first, places)) != float(fixed(second, places)))
    return next(apart, least)


def _score_text(value: float) -> str:
    """Never 0.000 for a lead that is not 0."""
    if not math.isfinite(value):
        return _NO_BOUND
    return fixed(value + 0.0, places_apart(value, 0, _SCORE_PLACES)).replace("-", "−")


def score_range(interval: Interval) -> str:
    return " to ".join(map(_score_text, interval))


def lead_range(metric: Metric | None, interval: Interval) -> str:
    """A difference in a metric, or without one in the score, as how much better or worse."""
    low, high = sorted(end * (metric.sign if metric else 1) for end in interval)

    def size(end: float) -> str:
        if metric is None:
            return _score_text(abs(end))
        digits = 2 if metric.is_rate and abs(end) < 0.1 else 3
        return amount_text(metric, significant(abs(end), digits)).replace("percentage ", "")

    if low == high:
        return f"{size(low)} {'better' if low > 0 else 'worse'}" if low else "no difference"
    if math.isinf(low) or math.isinf(high):
        end, which = (high, "at best") if math.isinf(low) else (low, "at worst")
        return _NO_BOUND if math.isinf(end) else f"{which} {size(end)} {'better' if end > 0 else 'worse'}"
    if low > 0 or high < 0:
        return f"{size(low)} to {size(high)} better" if low > 0 else f"{size(high)} to {size(low)} worse"
    return f"{size(low)} worse to {size(high)} better"
