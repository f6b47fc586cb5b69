"""The gate on where a candidate runs."""

from scorecard.base.wording import series
from scorecard.gates.gate import MOST_NAMED, Gate
from scorecard.gates.result import GateResult


class DeploymentGate(Gate):
    name = "deployment"
    label = "Deployment"

    def applies(self) -> bool:
        return bool(self.required.deployments)

    @property
    def demand(self) -> str:
        return series(self.required.deployments or [], most=3, last="or")

    def check(self, candidate: str) -> GateResult:
        deployment, allowed = self.study.facts[candidate].deployment, sorted(self.required.deployments or [])
        rule = f"allowed: {series(allowed, last='or')}."
        if deployment is None:
            return self.unverified(candidate, allowed, f"No deployment is on record; {rule}")
        codes = [] if deployment in allowed else ["deployment_not_allowed"]
        return self.decided(candidate, codes, deployment, allowed, f"The deployment is {deployment}; {rule}")

    def change(self, result: GateResult) -> str:
        now = f"not {result.observed}" if result.status == "fail" else "be on record"
        return f"Its deployment must be {series(result.limit, MOST_NAMED, last='or')}, and {now}."
