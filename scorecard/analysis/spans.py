"""What a metric's values can be. Cases that were not seen may lie anywhere in that span."""

import math
import re
from typing import NamedTuple

import numpy as np

from scorecard.selection.precision import Floats
from scorecard.sources import cell_units
from scorecard.study.rules import ERRORED, Metric
from scorecard.study.study import Study, is_pass_or_fail

_MOST_LEVELS = 11  # as in a grade from 0 to 10
_COST = re.compile(r"(?<![a-z])(cost|spend|price)s?($|[ _-]per[ _-])")


class Span(NamedTuple):
    lowest: float
    highest: float

    @property
    def width(self) -> float:
        return self.highest - self.lowest


class Spans:
    def __init__(self, study: Study, metric: Metric) -> None:
        values = study.values[metric.column]
        values = values.fillna(metric.missing) if isinstance(metric.missing, float) else values
        self._metric, self._is_money = metric, _is_money(study, metric)
        self._seen = Span(float(values.min()), float(values.max()))
        self._has_errors = bool(study.trials[ERRORED].any())
        most = max([*metric.limits, *(metric.scale or ()), 0])
        is_a_share = not (values > (study.values[metric.per] if metric.per else 1)).any() and most <= 1
        # No interval reaches beyond this.
        self.possible = Span(-math.inf if self._seen.lowest < 0 else 0.0, math.inf)
        if metric.is_rate or metric.repeats:
            self.possible = Span(0.0, 1.0)
        elif self._seen.lowest < 0 or self._is_money:
            pass
        elif metric.unit == "%" and not metric.per and max(self._seen.highest, most) <= 100:
            self.possible = Span(0.0, 100.0)
        elif is_a_share and not metric.unit and (metric.better == "higher" or is_pass_or_fail(values)):
            self.possible = Span(0.0, 1.0)

    def of_levels(self, own: Floats) -> Span | None:
        """For one candidate's rate, grade or count. None for a measurement, whose own spread says enough.

        Where there are only a few levels, 40 cases can well all show the same one, and the next case another.
        """
        metric, is_bounded = self._metric, math.isfinite(self.possible.width)
        if metric.per or metric.repeats:
            return self.possible if is_bounded else None
        levels = np.unique(own)
        is_coarse = 0 < len(levels) <= _MOST_LEVELS
        if is_bounded:
            return self.possible if is_coarse or np.isin(self.possible, levels).any() else None
        if not is_coarse or self._is_money:
            return None
        if metric.better == "lower":
            best, worst = sorted(metric.scale or (0, math.inf))
            is_a_time = cell_units.named(metric.unit) in cell_units.MILLISECONDS
            if worst - best < _MOST_LEVELS and not is_a_time and (levels % 1 == 0).all():  # such as a severity
                return Span(min(best, self._seen.lowest), max(worst, self._seen.highest))
            # A count of mishaps, and not a latency that never varies.
            return Span(0.0, max(float(levels[-1]), 1.0)) if levels[0] == 0 else None
        # A scale such as 70 to 100 only cuts off the part that earns nothing.
        worst, best = metric.scale or (0.0, 1.0)
        lowest = min(worst if worst <= 1 else 0.0, self._seen.lowest, 0.0 if self._has_errors else 1.0)
        span = Span(lowest, max(best, self._seen.highest))
        return span if math.isfinite(span.width) else None


def _is_money(study: Study, metric: Metric) -> bool:
    """A cost of 0 really is the same in every case. `totalCost` is one, and `cost_exceeded` is not."""
    if metric.better == "higher":
        return False
    titles = metric.name, metric.column
    units = {cell_units.named(metric.unit), *(cell_units.split_title(title)[1] for title in titles)}
    is_called_so = any(_COST.search(re.sub("(?<=[a-z])(?=[A-Z])", " ", title).lower()) for title in titles)
    return is_called_so or metric.name == study.rules.cost_metric or not units.isdisjoint(cell_units.CURRENCIES)
