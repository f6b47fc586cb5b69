"""The gate on whether a trusted key signed a candidate's trial files."""

from scorecard.base.wording import count, series
from scorecard.gates.gate import Gate
from scorecard.gates.result import GateResult

_FILES_NAMED = 3


class SignatureGate(Gate):
    name = "signature"
    label = "Signature"
    demand = "by a trusted key"
    vouches_for_trials = True

    def applies(self) -> bool:
        return self.required.signatures

    def check(self, candidate: str) -> GateResult:
        files = [each.on(self.given.as_of) for each in self.study.signings if candidate in each.candidates]
        if not files:
            return self.unverified(candidate, "valid", "No signature was read for its trials.")
        faulty = [each for each in files if each.state != "valid"]
        states, told = sorted({each.state for each in faulty}), faulty or files
        more = f" And so on for {count(len(told) - _FILES_NAMED, 'more file')}." if len(told) > _FILES_NAMED else ""
        reason = " ".join(map(str, told[:_FILES_NAMED])) + more
        codes = [f"signature_{state}" for state in states]
        return self.decided(candidate, codes, series(states) or "valid", "valid", reason)

    def change(self, result: GateResult) -> str:
        return f"Its trials must be as a trusted key signed them, and good on {self.given.as_of}. {result.reason}"
