"""The gate on the capabilities that a candidate declares."""

from scorecard.base.wording import series
from scorecard.gates.gate import MOST_NAMED, Gate
from scorecard.gates.result import GateResult


class CapabilitiesGate(Gate):
    name = "capabilities"
    label = "Capabilities"

    def applies(self) -> bool:
        return bool(self.required.capabilities)

    @property
    def demand(self) -> str:
        return series(self.required.capabilities or [], most=3)

    def check(self, candidate: str) -> GateResult:
        declared, required = self.study.facts[candidate].capabilities, sorted(self.required.capabilities or [])
        if declared is None:
            return self.unverified(candidate, required, f"No capabilities are on record; required: {series(required)}.")
        lacking = [word for word in required if word not in declared]
        reason = f"Required but not declared: {series(lacking)}." if lacking else f"It declares {series(required)}."
        codes = [f"missing_capability:{word}" for word in lacking]
        return self.decided(candidate, codes, sorted(declared), required, reason, lacking)

    def change(self, result: GateResult) -> str:
        return f"It must offer and declare {series(result.named or result.limit, MOST_NAMED)}."
