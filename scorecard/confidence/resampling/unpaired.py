"""Summaries have no cases to resample. Their pass rates get exact intervals and unpaired tests, and the rest none."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from scorecard.confidence.resampling.gate_noise import GateNoise
from scorecard.confidence.resampling.leads import LeadVerdict
from scorecard.gates.kinds.limit import LimitGate
from scorecard.gates.kinds.margin import MarginGate
from scorecard.gates.metric_gate import could_flip
from scorecard.gates.result import GateResult
from scorecard.metrics.metric import Metric, merit_of
from scorecard.metrics.ranges.intervals import USUAL, Interval, RangeSpec
from scorecard.metrics.ranges.pass_counts import PassCount, fisher_p, holm
from scorecard.selection.outcome import Outcome
from scorecard.selection.scenarios import Scenario

SIGNIFICANCE = 0.05


class RivalTest(NamedTuple):
    """The leader against one rival."""

    difference: float  # the leader's rate less the rival's
    p: float  # Fisher's, two-sided
    holm_p: float  # allowing for the leader's other rivals

    @property
    def told_apart(self) -> bool:
        return self.holm_p < SIGNIFICANCE


class RateTest(NamedTuple):
    """On one pass rate, the best of the eligible against the others."""

    metric: Metric
    leader: str
    rivals: dict[str, RivalTest]  # the nearest first
    untested: list[str]  # the eligible whose figure has no count behind it

    @property
    def too_close(self) -> list[str]:
        return [name for name, test in self.rivals.items() if not test.told_apart]


class UnpairedLead(NamedTuple):
    """A lead in score, which is tested only where the score rests on one pass rate."""

    weighted: list[Metric]
    test: RateTest | None
    too_close: list[str]  # with the leader; empty if nobody is

    @property
    def verdict(self) -> LeadVerdict:
        if self.too_close:
            return "too_close"
        return "clear_lead" if self.test and not self.test.untested else "untested"


@dataclass(frozen=True, eq=False)
class Unpaired:
    """What chance could do to an outcome of summaries."""

    outcome: Outcome
    passes: Mapping[str, Mapping[str, PassCount]]  # by metric and candidate

    def count(self, candidate: str, metric: str) -> PassCount | None:
        """None also where a question leaves the figure unverified."""
        is_known = not math.isnan(self.outcome.figures[metric][candidate])
        return self.passes.get(metric, {}).get(candidate) if is_known else None

    def interval(self, candidate: str, metric: str, spec: RangeSpec = USUAL) -> Interval | None:
        return count.interval(spec) if (count := self.count(candidate, metric)) else None

    def p_value(self, first: str, second: str, metric: str) -> float | None:
        """For a pair that was chosen in advance."""
        own, other = self.count(first, metric), self.count(second, metric)
        return fisher_p(own, other) if own and other else None

    @cached_property
    def tests(self) -> dict[str, RateTest]:
        """For each pass rate on which two of the eligible can be compared."""
        found = (self._test(metric) for metric in self.outcome.rules.metrics.values() if metric.name in self.passes)
        return {test.metric.name: test for test in found if test}

    def _test(self, metric: Metric) -> RateTest | None:
        known = self.outcome.figures[metric.name][self.outcome.eligible].dropna()
        figures = {str(name): float(figure) for name, figure in known.items()}
        counts = {name: count for name in figures if (count := self.count(name, metric.name))}

        def precedence(name: str) -> tuple[float, int]:
            """By figures, and not by name, which survives anonymizing."""
            return merit_of(metric, figures[name]), counts[name].cases if name in counts else 0

        ranked = sorted(figures, key=precedence, reverse=True)
        if len(counts) < 2 or ranked[0] not in counts:
            return None
        leader, *others = ranked
        p_values = {name: fisher_p(counts[leader], counts[name]) for name in others if name in counts}
        adjusted = holm(p_values)
        rivals = {name: RivalTest(figures[leader] - figures[name], p, adjusted[name]) for name, p in p_values.items()}
        return RateTest(metric, leader, rivals, [name for name in self.outcome.eligible if name not in counts])

    def lead(self, scenario: Scenario) -> UnpairedLead:
        weighted = [self.outcome.rules.metrics[name] for name, weight in scenario.weights.items() if weight > 0]
        test = self.tests.get(weighted[0].name) if len(weighted) == 1 else None
        # Rates beyond the end of their scale tie in score, however far apart they are.
        group = {*scenario.winners, *(test.too_close if test else ())}
        return UnpairedLead(
            weighted, test, [name for name in scenario.ranking.index if name in group and len(group) > 1]
        )

    def gate_noise(self, candidate: str) -> list[GateNoise]:
        """Only for its gates on a figure that has a range."""
        flips = ((result, self.could_flip(result, USUAL)) for result in self.outcome.gates[candidate])
        return [GateNoise(result, None, could, is_unconfirmed=False) for result, could in flips if could is not None]

    def could_flip(self, result: GateResult, spec: RangeSpec) -> bool | None:
        """None where no range says."""
        gate, passed = result.gate, result.status == "pass"
        if result.status == "unverified" or not isinstance(gate, LimitGate | MarginGate):
            return None
        metric, incumbent = gate.metric, str(self.outcome.rules.incumbent)
        if not (own := self.interval(result.candidate, metric.name, spec)):
            return None
        if isinstance(gate, LimitGate):
            return could_flip(metric, own, passed=passed)
        if not (theirs := self.interval(incumbent, metric.name, spec)):
            return None
        # The limit moves with the incumbent's figure, so the two ranges add as errors do.
        figure, base = gate.figure(result.candidate), gate.figure(incumbent)
        below, above = (
            math.hypot(figure - own.low, theirs.high - base),
            math.hypot(own.high - figure, base - theirs.low),
        )
        return could_flip(metric.limited_to(result.limit), Interval(figure - below, figure + above), passed=passed)
