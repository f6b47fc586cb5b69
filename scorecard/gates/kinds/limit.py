"""The gate on a metric's minimum and maximum. Without either, the figure must still be known if it counts."""

import math
from collections.abc import Mapping
from typing import Any

from scorecard.base.precision import significant
from scorecard.gates.gate import Chance, GateInput, Resampled
from scorecard.gates.metric_gate import (
    MetricGate,
    could_flip,
    just_the_maximum,
    limit_of,
    rule_text,
    shortfall_text,
    within_limits,
)
from scorecard.gates.result import GateResult, TrialRows
from scorecard.metrics.formats import (
    figure_text,
    heading,
    limits_text,
)
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges.intervals import RangeSpec


class LimitGate(MetricGate):
    def __init__(self, given: GateInput, metric: Metric) -> None:
        super().__init__(given, metric)
        self.name = metric.name

    def applies(self) -> bool:
        return bool(self.metric.limits) or self.metric.pareto or self.study.rules.is_weighted(self.metric)

    @property
    def limit_text(self) -> str:
        return limits_text(self.metric)

    @property
    def demand(self) -> str:
        return self.limit_text if self.metric.limits else "must be known"

    def check(self, candidate: str) -> GateResult | None:
        metric, figure = self.metric, self.figure(candidate)
        if math.isnan(figure):
            need = rule_text(metric) or "it is needed to compare the candidates"
            reason = f"{heading(metric)} is unknown, because {self.why_unknown(candidate)}; {need}."
            return self.unverified(candidate, limit_of(metric), reason)
        if not metric.limits:
            return None
        reason = (
            f"{heading(metric)} is {figure_text(metric, figure)}; {rule_text(metric)}{shortfall_text(metric, figure)}."
        )
        if self.measurements.is_maximum[metric.name][candidate]:
            reason += just_the_maximum(metric, int(self.measurements.used[metric.name][candidate]))
        codes = self.codes(metric, figure)
        if metric.form.above_max_code and metric.missed_side(figure) == "max":
            codes = [metric.form.above_max_code]
        return self.decided(candidate, codes, significant(figure), limit_of(metric), reason)

    def needed(self, result: GateResult) -> Any:
        side = self.metric.missed_side(self.figure(result.candidate))
        return self.metric.limit_on(side) if side else result.limit

    def change(self, result: GateResult) -> str:
        if result.status == "unverified":
            return super().change(result)
        return self.change_of_figure(self.metric, result.candidate)

    def trials_behind(self, result: GateResult) -> TrialRows:
        return self.trials_against(self.metric, result, self.compared_trials(result.candidate))

    def by_chance(self, result: GateResult, resampled: Mapping[str, Resampled], spec: RangeSpec) -> Chance:
        estimate, passed = resampled[result.candidate].metrics[self.metric.name], result.status == "pass"
        flips = could_flip(self.metric, estimate.under(spec).bounds, passed=passed)
        passes = within_limits(self.metric, estimate.draws)
        return Chance(passes, flips, passed and estimate.is_open, is_untested=not estimate.interval)
