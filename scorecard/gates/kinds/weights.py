"""The gate that holds every candidate back while the plan does not say what decides."""

from scorecard.base.notices.notice import Notice
from scorecard.base.notices.questions import WEIGHTS
from scorecard.gates.gate import Gate
from scorecard.gates.result import GateResult


class WeightsGate(Gate):
    name = "weights"
    label = "Weights"

    def applies(self) -> bool:
        return not self.study.rules.has_weights

    @property
    def subject(self) -> str:
        return "The ranking"

    def depends_on(self, question: Notice) -> bool:
        return question.kind is WEIGHTS

    def check(self, candidate: str) -> GateResult:
        return self.unverified(candidate, None, "The plan has no weights.")
