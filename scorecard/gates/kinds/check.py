"""The gate that a plan's check becomes, where it is judged for each candidate."""

from collections.abc import Iterable
from typing import Self

from scorecard.gates.gate import Gate, GateInput
from scorecard.gates.result import GateResult
from scorecard.plan.models.checks import Check


class CheckGate(Gate):
    def __init__(self, given: GateInput, check: Check) -> None:
        super().__init__(given)
        self.name, self.label, self._check = check.gate, f"Check {check.id}", check
        results = given.study.checklist.results
        self._verdicts = {each.candidate: each.verdict for each in results if each.check.id == check.id}

    @classmethod
    def all_of(cls, given: GateInput) -> Iterable[Self]:
        return [cls(given, check) for check in given.study.checklist.gates.values()]

    def applies(self) -> bool:
        return True

    @property
    def noun(self) -> str:
        return f"the check {self._check.id}"

    @property
    def demand(self) -> str:
        return self._check.ask or "must pass"

    def check(self, candidate: str) -> GateResult:
        verdict = self._verdicts[candidate]
        reason, plain = (
            f"{self.label}: {why} Owner: {self._check.owner}." for why in (verdict.reason, verdict.plain_reason)
        )
        if verdict.status == "unverified":
            return self.unverified(candidate, "pass", reason)._replace(without_typing=plain)
        codes = [f"{self.name}_failed"] if verdict.status == "fail" else []
        return self.decided(candidate, codes, verdict.status, "pass", reason)

    def change(self, result: GateResult) -> str:
        return f"It must pass. {result.reason}"
