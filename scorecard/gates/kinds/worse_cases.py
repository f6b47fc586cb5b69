"""The gate on the number of cases in which a challenger does worse than the incumbent."""

from collections.abc import Mapping, Sequence

from scorecard.base.notices.notice import Notice
from scorecard.base.wording import count, series
from scorecard.gates.gate import Chance, Gate, Resampled
from scorecard.gates.result import GateResult, TrialRows
from scorecard.measuring.measurer import gaps_in
from scorecard.metrics.ranges.intervals import RangeSpec, clopper_pearson


class WorseCasesGate(Gate):
    name = "worse_cases"
    label = "Worse cases"
    is_relative = True
    rests_on_trials = True
    depends_on_chance = True

    def applies(self) -> bool:
        return self.required.max_worse_cases is not None

    @property
    def limit_text(self) -> str:
        return f"≤ {self.required.max_worse_cases}"

    def depends_on(self, question: Notice) -> bool:
        return self.study.rules.success.is_touched_by(question)

    def check(self, candidate: str) -> GateResult:
        pairing, most = self.measurements.against_incumbent[candidate], self.required.max_worse_cases or 0
        worse, success = len(pairing.lost), self.study.rules.success.case_label
        named = f": {series(pairing.lost, most=5)}" if worse else ""
        reason = f"On {success}, it is worse than the incumbent in {count(worse, 'case')}{named}; the limit is {most:,}"
        if worse > most:
            reason += f" ({worse - most:,} over)."
            return self.decided(candidate, ["worse_cases_exceeds_limit"], worse, most, reason)
        if pairing.unknown:
            cases = count(pairing.unknown, "other case")
            reason += f". But in {cases}, one of the two lacks a trial or a value, or errors leave it open."
            return self.unverified(candidate, most, reason)
        return self.decided(candidate, [], worse, most, f"{reason}.")

    def observed_text(self, result: GateResult) -> str:
        return count(result.observed, "case")

    def change(self, result: GateResult) -> str:
        if result.status == "unverified":
            return super().change(result)
        unknown = self.measurements.against_incumbent[result.candidate].unknown
        rest = f" The {count(unknown, 'case')} that cannot be compared must be measured too." if unknown else ""
        cases = f"{result.observed - result.limit:,} of the {count(result.observed, 'case')}"
        return f"It must match the incumbent in {cases} where it is worse.{rest}"

    def trials_behind(self, result: GateResult) -> TrialRows:
        trials, rules = self.study.trials, self.study.rules
        if result.status == "fail":
            is_worse = trials["case"].isin(self.failed_cases(result)) & (trials["candidate"] == result.candidate)
            return TrialRows(trials.index[is_worse], "in the cases that got worse")
        is_theirs = trials["candidate"].isin([result.candidate, rules.incumbent])
        return TrialRows(trials.index[is_theirs & gaps_in(self.study, rules.success)], "of the two with no value")

    def failed_cases(self, result: GateResult) -> Sequence[str]:
        return self.measurements.against_incumbent[result.candidate].lost if result.status == "fail" else ()

    def by_chance(self, result: GateResult, resampled: Mapping[str, Resampled], spec: RangeSpec) -> Chance:
        pairing, draws = self.measurements.against_incumbent[result.candidate], resampled[result.candidate].worse_cases
        if pairing.unknown or draws is None:
            return Chance(passes=False)
        cases = len(pairing.won) + len(pairing.lost) + pairing.tied
        low, high = (cases * share for share in clopper_pearson(len(pairing.lost) / cases, cases, spec))
        could_flip = high >= result.limit + 1 if result.status == "pass" else low <= result.limit
        return Chance(draws <= result.limit, could_flip)
