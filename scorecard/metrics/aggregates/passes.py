"""pass^k and pass@k: the chance that all of k runs of a case succeed, and that any does.

Each is the mean over cases of the share of all ways to pick k of a case's trials in which that happens. Unlike the
success rate to the power of k, that is unbiased.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np

from scorecard.base import limits
from scorecard.base.precision import Floats
from scorecard.metrics.aggregate import Aggregate, Measure, Sample, Syntax
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges.averages import Averages, Totals
from scorecard.metrics.ranges.panel import Panel, Readings, Resampler
from scorecard.metrics.ranges.spans import Levels, Spans


@dataclass(frozen=True)
class Passes(Aggregate):
    k: int
    needs_all: bool

    syntax = Syntax(
        "pass[@^][0-9]+",
        ("pass^3", "pass@3"),
        f"pass^ or pass@ and a number of repeats from 1 to {limits.REPEATS:,}, such as pass^3",
    )

    @classmethod
    def parse(cls, text: str) -> Self | None:
        match = re.fullmatch(r"pass ?([@^]) ?([0-9]{1,9})", text)
        if not match or not 1 <= (k := int(match[2])) <= limits.REPEATS:
            return None
        return cls(f"pass{match[1]}{k}", k, needs_all=match[1] == "^")

    def chance(self, trials: int, passes: int) -> Fraction:
        """For one case."""
        if self.needs_all:
            return Fraction(math.comb(passes, self.k), math.comb(trials, self.k))
        return 1 - Fraction(math.comb(trials - passes, self.k), math.comb(trials, self.k))

    def measure(self, metric: Metric, sample: Sample) -> Measure:
        gaps = np.isnan(sample.values) & ~sample.errored
        values = np.where(gaps, metric.missing, sample.values) if isinstance(metric.missing, float) else sample.values
        counted = np.where(sample.errored, 0.0, values)
        codes, position = np.unique(sample.cases, return_inverse=True)
        scored, passed = (
            np.bincount(position[flags], minlength=len(codes)) for flags in (~np.isnan(counted), counted == 1)
        )
        short = codes[scored < self.k]
        if len(short) or (metric.missing is None and gaps.any()):
            return Measure(math.nan, counted, short_cases=short)
        alike = Counter(zip(scored.tolist(), passed.tolist(), strict=True))
        chances = sum(times * self.chance(trials, passes) for (trials, passes), times in alike.items())
        return Measure(float(chances / len(codes)), counted)

    def formula(self, metric: Metric, *, by_case: bool) -> str:
        k = self.k
        if self.needs_all:
            event, chance = f"all {k} of {k} runs pass", f"C(c, {k}) / C(n, {k})"
        else:
            event, chance = f"at least 1 of {k} runs passes", f"1 − C(n − c, {k}) / C(n, {k})"
        return f"the chance that {event}: mean over cases of {chance}, where {metric.column} is 1 in c of n trials"

    def resampler(self, metric: Metric, panel: Panel, readings: Readings, spans: Spans) -> Resampler:
        values, _, errored, answered, _ = readings
        scored, passed = panel.case_sums(answered | errored), panel.case_sums(answered & (values == 1))
        totals = Totals(
            top=panel.unit_sums(np.where(scored > 0, self._chances(scored, passed), 0)),
            bottom=panel.unit_sums(np.sign(scored)),  # a case may have only comparisons
            counted=panel.unit_sums(scored),
            observations=scored.sum(axis=1) / self.k,
        )
        return Averages(metric, totals, [Levels(spans.possible, counts_successes=True)] * len(panel.candidates))

    def _chances(self, scored: Floats, passed: Floats) -> Floats:
        base = int(scored.max()) + 1
        kinds, kind = np.unique((scored * base + passed).astype(np.int64), return_inverse=True)
        pairs = (divmod(each, base) for each in kinds.tolist())
        chances = [float(self.chance(trials, passes)) if trials >= self.k else np.nan for trials, passes in pairs]
        return np.array(chances)[kind].reshape(scored.shape)

    @property
    def repeats(self) -> int:
        return self.k

    @property
    def meaning(self) -> str:
        return f"how often a case passes in {'all' if self.needs_all else 'at least one'} of {self.k} tries"

    @property
    def note(self) -> str:
        return f"{'all' if self.needs_all else 'any'} of {self.k} tries pass"

    @property
    def cause_of_gaps(self) -> str:
        return "a case has too few repeats"
