"""A percentile by nearest rank, which is always an observed value."""

import math
import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Self

import numpy as np

from scorecard.base.categories import Integers
from scorecard.base.precision import Floats, significant
from scorecard.base.wording import count
from scorecard.metrics.aggregate import Measure, Sample, Side, Syntax
from scorecard.metrics.aggregates.statistic import Statistic
from scorecard.metrics.aggregates.weighting import shares_of, total_weight
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges import sequences
from scorecard.metrics.ranges.intervals import TAIL, Interval
from scorecard.metrics.ranges.panel import Panel, Readings, Resampler
from scorecard.metrics.ranges.ranks import Ranks
from scorecard.metrics.ranges.spans import Spans


def nearest_rank(count: int, percent: Fraction) -> int:
    """Position of a percentile among `count` sorted values, starting at 1."""
    # Exact, because floats put p7 of 100 values at rank 8.
    return max(1, math.ceil(percent * count / 100))


@dataclass(frozen=True)
class Percentile(Statistic):
    percent: Fraction

    syntax = Syntax("p[0-9.]+", ("p50", "p95"), "a percentile above 0 and up to 100 such as p50 or p99.9")
    works_in_production = True

    @classmethod
    def parse(cls, text: str) -> Self | None:
        if not re.fullmatch(r"p[0-9]{1,3}(\.[0-9]{1,9})?", text) or not 0 < (percent := Decimal(text[1:])) <= 100:
            return None
        return cls(f"p{percent.normalize():f}", Fraction(percent))

    def of_known(self, values: Floats, cases: Integers | None) -> float:
        """The smallest value whose cumulative weight reaches the percentage."""
        shares = None if cases is None else shares_of(cases)
        if shares is None or shares.min() == shares.max():
            position = nearest_rank(len(values), self.percent) - 1
            return float(np.partition(values, position)[position])
        order = np.argsort(values)
        values, ordered = values[order], shares[order]
        needed = total_weight(ordered) * self.percent / 100
        return float(
            values[bisect_left(range(len(values)), needed, key=lambda last: total_weight(ordered[: last + 1]))]
        )

    def formula(self, metric: Metric, *, by_case: bool) -> str:
        percent = self.name.removeprefix("p")
        if by_case:
            reached = f"whose cumulative weight reaches {percent}%, each case with the same weight"
            return f"nearest rank: the smallest {metric.column} {reached}"
        return f"nearest rank: the ceil({percent} × n / 100)-th smallest {metric.column} of n trials"

    def resampler(self, metric: Metric, panel: Panel, readings: Readings, spans: Spans) -> Resampler:
        return Ranks(metric, float(self.percent / 100), panel, readings)

    def sequence(
        self, metric: Metric, sample: Sample, measured: Measure, bounds: Interval | None, alpha: float
    ) -> Interval:
        if self.extreme == "min":
            return Interval(-math.inf, measured.figure)
        if self.extreme == "max":
            return Interval(measured.figure, math.inf)
        return super().sequence(metric, sample, measured, bounds, alpha)

    def sequence_of(self, metric: Metric, values: Floats, bounds: Interval | None, alpha: float) -> Interval:
        return sequences.of_percentile(values, float(self.percent / 100), alpha)

    def has_exact_sequence(self, bounds: Interval | None) -> bool:
        return True

    @property
    def meaning(self) -> str:
        return f"{self.name.removeprefix('p')}% of the trials are at or below this figure"

    @property
    def note(self) -> str:
        if self.percent in (50, 100):
            return "the median" if self.percent == 50 else "the highest"
        return f"{self.name.removeprefix('p')}% are at or below"

    @property
    def extreme(self) -> Side | None:
        if self.percent == 0:
            return "min"
        return "max" if self.percent == 100 else None

    @property
    def fewest_trials(self) -> int:
        return 0 if self.extreme else math.ceil(100 / (100 - self.percent))

    @property
    def trials_to_close(self) -> float:
        if self.extreme:
            return math.inf
        return math.ceil(math.log(TAIL) / math.log1p(-float(min(self.percent, 100 - self.percent) / 100)))

    def change_in_trials(self, metric: Metric, values: Floats, missed: Side) -> str:
        trials, limit = len(values), significant(metric.limit_on(missed))
        rank, ordered = nearest_rank(trials, self.percent), np.sort(values)
        if missed == "min":
            side, now, allowed = "below", bisect_left(ordered, limit, key=significant), rank - 1
        else:
            side, now, allowed = "above", trials - bisect_right(ordered, limit, key=significant), trials - rank
        verb = "is" if now == 1 else "are"
        return f"Of its {count(trials, 'trial')}, {allowed:,} may be {side} that, and {now:,} {verb}."
