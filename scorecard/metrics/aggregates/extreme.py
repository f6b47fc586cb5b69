"""The minimum and the maximum, which are the percentiles 0 and 100."""

from fractions import Fraction
from typing import Self

from scorecard.base.categories import Integers
from scorecard.base.precision import Floats
from scorecard.metrics.aggregate import Syntax
from scorecard.metrics.aggregates.percentile import Percentile
from scorecard.metrics.metric import Metric


class Extreme(Percentile):
    syntax = Syntax("min|max", ("min", "max"), "min; max")

    @classmethod
    def parse(cls, text: str) -> Self | None:
        return {"min": cls("min", Fraction(0)), "max": cls("max", Fraction(100))}.get(text)

    def of_known(self, values: Floats, cases: Integers | None) -> float:
        return float(values.min() if self.extreme == "min" else values.max())

    def formula(self, metric: Metric, *, by_case: bool) -> str:
        return f"{'minimum' if self.extreme == 'min' else 'maximum'} of {metric.column} over trials"
