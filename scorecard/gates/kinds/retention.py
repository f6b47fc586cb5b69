"""The gate on how long a provider keeps our data."""

from scorecard.base.wording import count
from scorecard.gates.gate import Gate
from scorecard.gates.result import GateResult


class RetentionGate(Gate):
    name = "retention"
    label = "Retention"

    def applies(self) -> bool:
        return self.required.max_retention_days is not None

    @property
    def _most(self) -> int:
        return self.required.max_retention_days or 0

    @property
    def limit_text(self) -> str:
        return f"≤ {count(self._most, 'day')}"

    def check(self, candidate: str) -> GateResult:
        days, most = self.study.facts[candidate].data_policy.retention_days, self._most
        rule = f"the limit is {count(most, 'day')}"
        if days is None:
            return self.unverified(candidate, most, f"It is not on record how long our data is kept; {rule}.")
        over = f" ({count(days - most, 'day')} over)" if days > most else ""
        codes = ["retention_exceeds_limit"] if over else []
        return self.decided(candidate, codes, days, most, f"Our data is kept for {count(days, 'day')}; {rule}{over}.")

    def change(self, result: GateResult) -> str:
        days, most = result.observed, self._most
        if result.status == "fail":
            return f"Retention must fall by {count(days - most, 'day')}, from {days:,} to {most:,}."
        return f"It must be on record that our data is kept for at most {count(most, 'day')}."
