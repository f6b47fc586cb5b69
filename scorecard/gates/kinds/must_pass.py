"""The gate on cases that may never fail. It counts every trial, even of a case that the comparison leaves out."""

from collections.abc import Sequence
from functools import cached_property

from scorecard.base.notices.notice import Notice
from scorecard.base.wording import count, near_match, quoted, series
from scorecard.gates.gate import MOST_NAMED, Gate
from scorecard.gates.result import GateResult, TrialRows
from scorecard.measuring.must_pass import must_pass_trials

_NAMED = 5


class MustPassGate(Gate):
    name = "must_pass"
    label = "Must pass"
    noun = "must-pass cases"
    rests_on_trials = True

    def applies(self) -> bool:
        return bool(self.study.must_pass)

    @property
    def limit_text(self) -> str:
        return count(len(self.study.must_pass), "case")

    def depends_on(self, question: Notice) -> bool:
        return self.study.rules.success.is_touched_by(question)

    @cached_property
    def _mistyped(self) -> str:
        known = self.study.trials["case"].cat.categories
        strange = next((case for case in self.study.must_pass if case not in known), None)
        if strange is None:
            return ""
        match = near_match(strange, known[:20_000])
        hint = f" The nearest id is {quoted(match)}." if match else ""
        return f" No candidate has a trial of {quoted(strange)}: check that it is not excluded or mistyped.{hint}"

    def check(self, candidate: str) -> GateResult:
        cases, wanted = self.measurements.must_pass[candidate], self.study.must_pass
        ran, column = set(cases["case"]), self.study.rules.success.column
        doubts = {
            "no trial": [case for case in wanted if case not in ran],
            f"a trial with no value for {column}": list(cases.loc[cases["unscored"], "case"]),
        }
        doubt = " ".join(f"There is {what} in {_named(names)}." for what, names in doubts.items() if names)
        doubt += self._mistyped
        failed = cases[cases["failed"] > 0]
        if names := list(failed["case"]):
            shares = [
                f"{case} ({times:,} of {count(trials, 'trial')})"
                for case, times, trials in zip(names, failed["failed"], failed["trials"], strict=True)
            ]
            codes = [f"must_pass_failed:{case}" for case in names]
            return self.decided(candidate, codes, len(names), 0, f"It fails {_named(shares)}. {doubt}".strip(), names)
        if doubt:
            return self.unverified(candidate, 0, doubt)
        return self.decided(candidate, [], 0, 0, f"On {column}, it passes every trial of {_named(wanted)}.")

    def observed_text(self, result: GateResult) -> str:
        return count(result.observed, "case") if result.observed else ""

    def change(self, result: GateResult) -> str:
        if result.status == "unverified":
            return super().change(result)
        others = " and of every other must-pass case" if len(self.study.must_pass) > result.observed else ""
        return f"It must pass every trial of {series(result.named, MOST_NAMED)}{others}."

    def trials_behind(self, result: GateResult) -> TrialRows:
        runs = must_pass_trials(self.study)
        kind, which = ("failed", "that failed") if result.status == "fail" else ("unscored", "with no value")
        return TrialRows(
            runs.index[(runs["candidate"] == result.candidate) & runs[kind]], f"of must-pass cases {which}"
        )

    def failed_cases(self, result: GateResult) -> Sequence[str]:
        return result.named

    def cases_concerned(self, result: GateResult) -> Sequence[str]:
        return self.study.must_pass if result.status == "unverified" else result.named


def _named(cases: Sequence[str]) -> str:
    if len(cases) == 1:
        return f"the must-pass case {cases[0]}"
    return f"{len(cases):,} must-pass cases: {series(cases, most=_NAMED)}"
