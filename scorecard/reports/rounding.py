"""Figures as JSON holds them. An unknown one is null."""

import math

from scorecard.selection.precision import six_decimals, six_decimals_or_digits
from scorecard.study.rules import Metric

_ROUNDING = {"decimals": six_decimals, "significant": six_decimals_or_digits, "none": float}


def reported_figure(metric: Metric, figure: float) -> float | None:
    return None if math.isnan(figure) else _ROUNDING[metric.rounding](float(figure))


def reported_sum(amount: float) -> float | None:
    return None if math.isnan(amount) else six_decimals_or_digits(amount)
