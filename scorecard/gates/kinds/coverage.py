"""The gate on whether a candidate ran enough of the cases, and whether the trials have every frozen case."""

import math

from scorecard.base.notices.notice import Notice
from scorecard.base.precision import as_written, significant
from scorecard.base.wording import count
from scorecard.gates.gate import Gate
from scorecard.gates.result import GateResult
from scorecard.metrics.formats import plain_number


class CoverageGate(Gate):
    name = "coverage"
    label = "Coverage"
    rests_on_trials = True

    def applies(self) -> bool:
        has_trials = not self.study.pairs or bool(self.study.pairs.singles)
        return bool(self.study.checklist.cases_lacking) or (self.study.rules.coverage == "common-cases" and has_trials)

    @property
    def _least(self) -> str:
        return f"{plain_number(self.study.rules.min_coverage * 100)}%"

    @property
    def limit_text(self) -> str:
        return "every frozen case" if self.study.checklist.cases_lacking else f"≥ {self._least}"

    def check(self, candidate: str) -> GateResult | None:
        if candidate in self.study.stopped:
            return None
        if lacking := self.study.checklist.cases_lacking:
            fix = "Run what is missing, or freeze a new version with a reason."
            return self.unverified(candidate, 1.0, f"The trials lack {count(lacking, 'frozen case')}. {fix}")
        coverage, least = self.study.coverage, self.study.rules.min_coverage
        ran, usual = coverage.usual_cases_run[candidate], coverage.usual_cases
        share = significant(ran / usual) if usual else None
        reason = (
            f"It ran {ran:,} of the {count(usual, 'case')} that at least half the candidates ran; "
            f"the minimum is {self._least}."
        )
        if candidate in coverage.too_few:
            return self.unverified(candidate, least, f"{reason} Its figures are over its own cases.", share)
        if usual and not ran:  # it has only comparisons
            return self.unverified(candidate, least, reason, share)
        return self.decided(candidate, [], share, least, reason)

    def out_for_skipping(self, result: GateResult, question: Notice, *, is_open: bool) -> GateResult:
        """For a candidate that comes first only because the cases that it did not run are left out."""
        settled = f"It did not run {count(question.count, 'case')}, without which it would come first. Run them."
        reason, plain = (question.message, question.plain_message) if is_open else (settled, "")
        return self.unverified(result.candidate, result.limit, reason, result.observed)._replace(without_typing=plain)

    def change(self, result: GateResult) -> str:
        if lacking := self.study.checklist.cases_lacking:
            return f"Run the {count(lacking, 'frozen case')} that the trials lack."
        coverage = self.study.coverage
        if result.candidate not in coverage.too_few:
            return super().change(result)
        more = math.ceil(as_written(result.limit) * coverage.usual_cases) - coverage.usual_cases_run[result.candidate]
        return f"Run {more:,} more of the {count(coverage.usual_cases, 'usual case')}, to reach {self._least}."
