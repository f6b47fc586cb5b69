"""Figures as JSON holds them. An unknown one is null."""

import math

from scorecard.base.precision import six_decimals, six_decimals_or_digits
from scorecard.metrics.metric import Metric

Ends = list[float | None]  # of an interval
_ROUNDING = {"decimals": six_decimals, "significant": six_decimals_or_digits, "none": float}


def reported_figure(metric: Metric, figure: float) -> float | None:
    return None if math.isnan(figure) else _ROUNDING[metric.form.rounding](float(figure))


def reported_sum(amount: float) -> float | None:
    return six_decimals_or_digits(amount) if math.isfinite(amount) else None


def reported_interval(interval: tuple[float, float] | None, metric: Metric | None = None) -> Ends | None:
    """An open end is null. A metric's ends are rounded as its figure is, so that they still hold it."""
    rounded = _ROUNDING[metric.form.rounding] if metric else six_decimals_or_digits
    return None if interval is None else [rounded(float(end)) if math.isfinite(end) else None for end in interval]


def ends_at_six_decimals(interval: tuple[float, float] | None) -> list[float] | None:
    return [*map(six_decimals, interval)] if interval else None


def reported_share(share: float | None) -> float | None:
    return None if share is None else round(share, 6)
