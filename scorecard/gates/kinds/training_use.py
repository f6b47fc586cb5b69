"""The gate on whether a provider trains on our data."""

from scorecard.gates.gate import Gate
from scorecard.gates.result import GateResult


class TrainingUseGate(Gate):
    name = "training_use"
    label = "No training"
    demand = "on our data"

    def applies(self) -> bool:
        return self.required.no_training

    def check(self, candidate: str) -> GateResult:
        trains = self.study.facts[candidate].data_policy.training_use
        if trains is None:
            return self.unverified(candidate, False, "It is not on record whether our data is used for training.")
        if trains:
            reason = "Our data is used for training, which is not allowed."
            return self.decided(candidate, ["training_use_not_allowed"], True, False, reason)
        return self.decided(candidate, [], False, False, "Our data is not used for training.")

    def change(self, result: GateResult) -> str:
        if result.status == "fail":
            return "Our data must no longer be used for training."
        return "It must be on record that our data is not used for training."
