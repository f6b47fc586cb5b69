"""The gate on a candidate's evidence, such as a contract: it must be verified, and not expired."""

from scorecard.base.wording import count, series
from scorecard.gates.gate import MOST_NAMED, Gate
from scorecard.gates.result import GateResult


class EvidenceGate(Gate):
    name = "evidence"
    label = "Evidence"
    demand = "verified, not expired"

    def applies(self) -> bool:
        return self.required.evidence

    def check(self, candidate: str) -> GateResult:
        evidence, as_of = self.study.facts[candidate].evidence, self.given.as_of
        if evidence is None:
            return self.unverified(candidate, "verified", "No evidence is on record; verified evidence is required.")
        owner = f"Owner: {evidence.owner}."
        if as_of < evidence.checked_on:
            reason = f"The evidence was checked on {evidence.checked_on}, so nothing was known on {as_of}. {owner}"
            return self.unverified(candidate, "verified", reason)
        if evidence.expires_on is None:
            items = sorted(evidence.missing_items)
            codes = ["evidence_status_blocked", *(f"evidence_missing:{item}" for item in items)]
            reason = f"The evidence is blocked; still missing: {series(items, most=len(items))}. {owner}"
            return self.decided(candidate, codes, "blocked", "verified", reason, items)
        if evidence.expires_on < as_of:
            late = count((as_of - evidence.expires_on).days, "day")
            reason = f"The evidence expired on {evidence.expires_on}, {late} before {as_of}. {owner}"
            return self.decided(candidate, ["evidence_expired"], "expired", "verified", reason)
        reason = f"The evidence is verified, and good through {evidence.expires_on}. {owner}"
        return self.decided(candidate, [], "verified", "verified", reason)

    def change(self, result: GateResult) -> str:
        first = f"Supply {series(result.named, MOST_NAMED)}. " if result.named else ""
        action = "be renewed, to be" if result.observed == "expired" else "be verified, and"
        return f"{first}The evidence must {action} good on {self.given.as_of}."
