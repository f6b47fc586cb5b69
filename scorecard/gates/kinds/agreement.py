"""The gate on how often a metric's judge agrees with people about a candidate's answers."""

import math
from collections.abc import Mapping
from dataclasses import replace

from scorecard.base.precision import significant
from scorecard.base.quantity import RATE
from scorecard.base.wording import count
from scorecard.gates.gate import Chance, GateInput, Resampled
from scorecard.gates.metric_gate import MetricGate, could_flip, rule_text
from scorecard.gates.result import GateResult, TrialRows
from scorecard.measuring.judge_check import JudgeCheck
from scorecard.metrics.formats import figure_text, limits_text
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges.intervals import RangeSpec, clopper_pearson
from scorecard.plan.rules import agreement_gate


class AgreementGate(MetricGate):
    def __init__(self, given: GateInput, metric: Metric) -> None:
        super().__init__(given, metric)
        self.name, self.label = agreement_gate(metric.name), f"Agreement on {metric.plain_label}"
        self._share = replace(metric, min=metric.min_agreement, max=None, quantity=RATE, unit=None)

    def applies(self) -> bool:
        return self.metric.min_agreement is not None

    @property
    def noun(self) -> str:
        return f"agreement on {self.metric.plain_label}"

    @property
    def limit_text(self) -> str:
        return limits_text(self._share)

    @property
    def _check(self) -> JudgeCheck:
        return self.measurements.judges[self.metric.name]

    def check(self, candidate: str) -> GateResult:
        least, rule = self.metric.min_agreement, rule_text(self._share)
        if math.isnan(self.figure(candidate)) or not (found := self._check.of(candidate)):
            why = self.measurements.why_unknown.get((candidate, self.metric.name), "it has no answer to label")
            return self.unverified(candidate, least, f"{self.label} is unknown, because {why}; {rule}.")
        share, answers = found.agreement.share, count(found.agreement.answers, "labelled answer")
        reason = (
            f"On {self.metric.plain_label}, the judge agrees with people in {figure_text(self._share, share)} of its "
        )
        codes = self.codes(self._share, share)
        return self.decided(candidate, codes, significant(share), least, f"{reason}{answers}; {rule}.")

    def observed_text(self, result: GateResult) -> str:
        return figure_text(self._share, result.observed)

    def change(self, result: GateResult) -> str:
        if result.status == "unverified":
            return super().change(result)
        return "The judge must agree with people more often. Read the disagreements, mend the judge, and score again."

    def trials_behind(self, result: GateResult) -> TrialRows:
        rows = self._check.rows[self._check.disagreements]
        own = rows[self.compared_trials(result.candidate)[rows]]
        return TrialRows(self.study.trials.index[own], "on which the judge and people disagree")

    def by_chance(self, result: GateResult, resampled: Mapping[str, Resampled], spec: RangeSpec) -> Chance:
        found, passed = self._check.of(result.candidate), result.status == "pass"
        if not (found and (worth := found.agreement.worth)):
            return Chance(passed, could_flip=True, is_untested=True)
        bounds = clopper_pearson(found.agreement.share, worth, spec)
        return Chance(passed, could_flip(self._share, bounds, passed=passed))
