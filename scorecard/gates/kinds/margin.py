"""The gate on how much worse than the incumbent's a challenger's figure may be."""

import math
from collections.abc import Mapping

import numpy as np

from scorecard.base.precision import SAME, Floats, as_written, is_above_zero, significant
from scorecard.base.wording import series
from scorecard.gates.gate import Chance, GateInput, Resampled
from scorecard.gates.metric_gate import (
    MetricGate,
)
from scorecard.gates.result import GateResult, TrialRows
from scorecard.metrics.formats import (
    figure_text,
    heading,
    margin_text,
    pair_text,
)
from scorecard.metrics.metric import Margin, Metric
from scorecard.metrics.ranges.estimates import difference, paired_spread
from scorecard.metrics.ranges.intervals import RangeSpec
from scorecard.plan.rules import margin_gate

_LARGEST = 1.7e308


class MarginGate(MetricGate):
    aspect = " against the incumbent"
    is_relative = True

    def __init__(self, given: GateInput, metric: Metric) -> None:
        if metric.aggregate.reads_pairs and metric.aggregate.qualifier:
            self.aspect = ", compared with the incumbent's"
        super().__init__(given, metric)
        self.name, self._margin = margin_gate(metric.name), metric.margin or Margin("absolute", 0.0)
        self._incumbent = str(given.study.rules.incumbent)

    def applies(self) -> bool:
        return bool(self.metric.margin and self.study.rules.incumbent)

    @property
    def limit_text(self) -> str:
        return f"≤ {margin_text(self.metric, self._margin).replace('percentage ', '')} worse"

    def check(self, candidate: str) -> GateResult:
        metric, margin, incumbent = self.metric, self._margin, self._incumbent
        own, theirs, what = self.figure(candidate), self.figure(incumbent), heading(self.metric)
        of_what = " of the incumbent's figure" if margin.kind == "relative" else ""
        rule = f"may be worse by {margin_text(metric, margin)}{of_what}" if margin.amount else "may be no worse"
        if math.isnan(theirs):
            reason = f"{what} is unknown for the incumbent, {incumbent}, because {self.why_unknown(incumbent)}."
            return self.unverified(candidate, None, reason)
        if apart := sorted(self.study.coverage.too_few.intersection((candidate, incumbent))):
            why = "was stopped early" if self.study.rounds else "ran too few cases"
            reason = f"{what} cannot be compared with the incumbent's, because {series(apart)} {why}."
            return self.unverified(candidate, None, reason)

        # A share of 0 is 0: where the incumbent never errs, a relative margin allows no error either.
        exact = as_written(margin.amount) * (abs(as_written(theirs)) if margin.kind == "relative" else 1)
        allowed = float(min(exact, as_written(_LARGEST)))
        terms = (theirs, -metric.sign * allowed)
        has_size = is_above_zero(*terms) or is_above_zero(*(-term for term in terms))
        bound = significant(max(-_LARGEST, min(_LARGEST, sum(terms)))) if has_size else 0.0
        if math.isnan(own):
            return self.unverified(
                candidate, bound, f"{what} is unknown, because {self.why_unknown(candidate)}; it {rule}."
            )
        fails = is_above_zero(metric.sign * theirs, -metric.sign * own, -allowed)
        shown, limit = pair_text(metric, own, bound)
        kind = "minimum" if metric.better == "higher" else "limit"
        if not margin.amount:
            reason = f"{what} is {shown}, against {limit} for the incumbent. It {rule}."
        else:
            reason = f"{what} is {shown}, against {figure_text(metric, theirs)} for the incumbent. "
            reason += f"It {rule}, so the {kind} is {limit}."
        return self.decided(candidate, [f"{self.name}_exceeded"] if fails else [], significant(own), bound, reason)

    def observed_text(self, result: GateResult) -> str:
        return pair_text(self.metric, result.observed, result.limit)[0]

    def change(self, result: GateResult) -> str:
        if result.status == "unverified":
            return super().change(result)
        return self.change_of_figure(self.metric.limited_to(result.limit), result.candidate)

    def trials_behind(self, result: GateResult) -> TrialRows:
        if result.limit is None:  # the incumbent's figure is what is lacking
            rows, which = self.trials_against(self.metric, result, self.compared_trials(self._incumbent))
            return TrialRows(rows, f"of the incumbent, {which}")
        return self.trials_against(self.metric.limited_to(result.limit), result, self.compared_trials(result.candidate))

    def by_chance(self, result: GateResult, resampled: Mapping[str, Resampled], spec: RangeSpec) -> Chance:
        sign, (kind, amount) = self.metric.sign, self._margin
        own, theirs = (
            resampled[name].metrics[self.metric.name].under(spec) for name in (result.candidate, self._incumbent)
        )

        def bound(figures: Floats) -> Floats:
            return figures - sign * amount * (np.abs(figures) if kind == "relative" else 1)

        limit = theirs._replace(figure=float(bound(np.array(theirs.figure))), draws=bound(theirs.draws))
        noise = SAME * np.maximum(np.abs(own.draws), np.abs(theirs.draws))
        low, high = paired_spread(own, limit).around(difference(own, limit).value, spec)
        worst, best = sorted((sign * low, sign * high))
        flips = low < high and (worst < 0 if result.status == "pass" else best >= 0)
        passes, is_open = sign * (own.draws - limit.draws) >= -noise, own.is_open or theirs.is_open
        # Where the incumbent's range has no end, no miss could ever be shown.
        is_untested = not (own.interval and theirs.interval) or (result.status == "fail" and math.isinf(best))
        return Chance(passes, flips, is_open, is_untested=is_untested)
