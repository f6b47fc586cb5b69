"""The gate on how often each case was run."""

from scorecard.base.columns import NEEDS_SINGLE_TRIALS
from scorecard.base.notices.notice import Notice
from scorecard.base.wording import count, series
from scorecard.gates.gate import MOST_NAMED, Gate
from scorecard.gates.result import GateResult, TrialRows


class TrialsPerCaseGate(Gate):
    name = "trials_per_case"
    label = "Trials per case"
    rests_on_trials = True

    def applies(self) -> bool:
        return bool(self.required.min_trials_per_case)

    @property
    def limit_text(self) -> str:
        return f"≥ {self.required.min_trials_per_case}"

    def depends_on(self, question: Notice) -> bool:
        return question.is_about_rows

    def check(self, candidate: str) -> GateResult:
        needed, short = self.required.min_trials_per_case or 0, self.measurements.short_cases.get(candidate, {})
        fewest = self.measurements.count_of("min_trials_per_case", candidate)
        if fewest is None or (self.study.summaries and needed > fewest):
            return self.unverified(candidate, needed, f"Counting the trials of each case {NEEDS_SINGLE_TRIALS}.")
        reason = f"Every case has at least {count(fewest, 'trial')}; the minimum is {needed:,}."
        if short:
            cases = series([f"{case} has {trials:,}" for case, trials in short.items()], most=4)
            reason = f"Each case needs {count(needed, 'trial')}, and {len(short):,} fell short: {cases}."
        codes = [f"insufficient_trials_per_case:{case}" for case in short]
        return self.decided(candidate, codes, fewest, needed, reason, list(short))

    def change(self, result: GateResult) -> str:
        if self.study.summaries:
            return super().change(result)
        lacking = {case: result.limit - has for case, has in self.measurements.short_cases[result.candidate].items()}
        each = series([f"{trials:,} of {case}" for case, trials in lacking.items()], MOST_NAMED)
        return f"Run {count(sum(lacking.values()), 'more trial')}: {each}."

    def trials_behind(self, result: GateResult) -> TrialRows:
        trials = self.study.trials
        is_short = trials["case"].isin(result.named) & self.compared_trials(result.candidate)
        return TrialRows(trials.index[is_short], "in the cases that have too few")
