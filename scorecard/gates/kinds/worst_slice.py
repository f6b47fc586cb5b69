"""The gate on a limit that a metric must keep in every slice."""

import math
from collections.abc import Mapping

import numpy as np

from scorecard.base.precision import significant
from scorecard.base.wording import count, series
from scorecard.gates.gate import MOST_NAMED, Chance, GateInput, Resampled
from scorecard.gates.metric_gate import (
    MetricGate,
    could_flip,
    just_the_maximum,
    limit_of,
    move_text,
    rule_text,
    shortfall_text,
    within_limits,
)
from scorecard.gates.result import GateResult, TrialRows
from scorecard.measuring.slices import Slice, slice_rows
from scorecard.metrics.formats import (
    figure_text,
    heading,
    limits_text,
)
from scorecard.metrics.metric import Metric, merit_of
from scorecard.metrics.ranges.intervals import RangeSpec
from scorecard.plan.rules import slice_gate


class WorstSliceGate(MetricGate):
    aspect = " in the worst slice"

    def __init__(self, given: GateInput, metric: Metric) -> None:
        super().__init__(given, metric.limited_to(metric.worst_slice))
        self.name = slice_gate(metric.name)

    def applies(self) -> bool:
        return self.metric.worst_slice is not None

    @property
    def limit_text(self) -> str:
        return limits_text(self.metric)

    def _figures(self, candidate: str) -> dict[Slice, float]:
        return {each: float(each.figures[self.metric.name][candidate]) for each in self.measurements.slices}

    def _worst_first(self, figures: Mapping[Slice, float]) -> tuple[list[Slice], list[Slice]]:
        """The slices that have a figure, and those that have none."""
        known = [each for each, figure in figures.items() if not math.isnan(figure)]
        known.sort(key=lambda each: merit_of(self.metric, figures[each]))
        return known, [each for each, figure in figures.items() if math.isnan(figure)]

    def check(self, candidate: str) -> GateResult:
        metric, figures, rule = self.metric, self._figures(candidate), rule_text(self.metric, " in every slice")
        known, unknown = self._worst_first(figures)
        missed = [each.name for each in known if metric.missed_side(figures[each])]
        if unknown and not missed:
            where = series([each.name for each in unknown], most=4)
            causes = ["it has no trial there", "a value is missing", "every trial errored"]
            causes += filter(
                None, ["a timeout has no duration" if metric.waits else "", metric.aggregate.cause_of_gaps]
            )
            reason = f"{heading(metric)} is unknown where {where}, because {series(causes, last='or')}; {rule}."
            return self.unverified(candidate, limit_of(metric), reason)
        worst = known[0]
        figure, trials = figures[worst], int(worst.used[metric.name][candidate])
        reason = f"{heading(metric)} is {figure_text(metric, figure)} in its worst slice, {worst.name_and_size}; "
        reason += f"{rule}{shortfall_text(metric, figure)}."
        if metric.is_too_few(trials):
            reason += just_the_maximum(metric, trials)
        if others := missed[1:]:
            reason += f" It also misses that where {series(others, most=4)}."
        return self.decided(candidate, self.codes(metric, figure), significant(figure), limit_of(metric), reason)

    def observed_text(self, result: GateResult) -> str:
        return figure_text(self.metric, result.observed)

    def change(self, result: GateResult) -> str:
        if result.status == "unverified":
            return super().change(result)
        metric, changes = self.metric, []
        for each, figure in self._figures(result.candidate).items():
            if math.isnan(figure):
                changes.append(f"Where {each.name}, {metric.label} must be measured.")
            elif metric.missed_side(figure):
                changes.append(f"Where {each.name}, {metric.label} must {move_text(metric, figure)}.")
        more = f" So it is in {count(len(changes) - MOST_NAMED, 'more slice')}." if len(changes) > MOST_NAMED else ""
        return " ".join(changes[:MOST_NAMED]) + more

    def trials_behind(self, result: GateResult) -> TrialRows:
        known, unknown = self._worst_first(self._figures(result.candidate))
        worst = (known if result.status == "fail" else unknown)[0]
        own = (self.study.trials["candidate"] == result.candidate).to_numpy() & slice_rows(self.study, worst)
        rows, which = self.trials_against(self.metric, result, own)
        return TrialRows(rows, f"where {worst.name}, {which}")

    def by_chance(self, result: GateResult, resampled: Mapping[str, Resampled], spec: RangeSpec) -> Chance:
        metric, passed = self.metric, result.status == "pass"
        for each, figure in self._figures(result.candidate).items():
            if math.isnan(figure) or (not each.cases and metric.missed_side(figure)):
                return Chance(passes=False, is_untested=True)  # no other sample of the compared cases would mend that
        estimates = [each.under(spec) for each in resampled[result.candidate].slices[metric.name]]
        # A resample that lacks a small slice is judged on the others.
        passes = np.logical_and.reduce([within_limits(metric, each.draws) | np.isnan(each.draws) for each in estimates])
        if passed:
            flips = any(could_flip(metric, each.bounds, passed=True) for each in estimates)
            return Chance(passes, flips, is_open=any(each.is_open for each in estimates), ranges=len(estimates))
        missed = (each for each in estimates if metric.missed_side(each.figure))
        return Chance(
            passes, all(could_flip(metric, each.bounds, passed=False) for each in missed), ranges=len(estimates)
        )
