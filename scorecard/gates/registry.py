"""The kinds of gate, in the order of the result, and what they say of a candidate."""

from collections.abc import Iterator, Sequence

from scorecard.gates.gate import Gate, GateInput
from scorecard.gates.kinds.agreement import AgreementGate
from scorecard.gates.kinds.capabilities import CapabilitiesGate
from scorecard.gates.kinds.check import CheckGate
from scorecard.gates.kinds.coverage import CoverageGate
from scorecard.gates.kinds.deployment import DeploymentGate
from scorecard.gates.kinds.evidence import EvidenceGate
from scorecard.gates.kinds.limit import LimitGate
from scorecard.gates.kinds.margin import MarginGate
from scorecard.gates.kinds.must_pass import MustPassGate
from scorecard.gates.kinds.retention import RetentionGate
from scorecard.gates.kinds.signature import SignatureGate
from scorecard.gates.kinds.stopped import StoppedGate
from scorecard.gates.kinds.training_use import TrainingUseGate
from scorecard.gates.kinds.trials_per_case import TrialsPerCaseGate
from scorecard.gates.kinds.weights import WeightsGate
from scorecard.gates.kinds.worse_cases import WorseCasesGate
from scorecard.gates.kinds.worst_slice import WorstSliceGate
from scorecard.gates.result import GateResult

KINDS: tuple[type[Gate], ...] = (
    StoppedGate,
    EvidenceGate,
    CapabilitiesGate,
    DeploymentGate,
    TrainingUseGate,
    RetentionGate,
    SignatureGate,
    TrialsPerCaseGate,
    CoverageGate,
    MustPassGate,
    WorseCasesGate,
    CheckGate,
    WeightsGate,
)
KINDS_FOR_EACH_METRIC = (LimitGate, WorstSliceGate, MarginGate, AgreementGate)


def gates_of(given: GateInput) -> list[Gate]:
    gates = [gate for kind in KINDS for gate in kind.all_of(given)]
    gates += [kind(given, metric) for metric in given.study.rules.metrics.values() for kind in KINDS_FOR_EACH_METRIC]
    return [gate for gate in gates if gate.applies()]


def results_of(gates: Sequence[Gate], candidate: str) -> Iterator[GateResult]:
    for gate in gates:
        incumbent = gate.study.rules.incumbent
        if (gate.is_relative and candidate == incumbent) or (result := gate.check(candidate)) is None:
            continue
        whose = {candidate, incumbent} if gate.is_relative else {candidate}
        open_questions = gate.measurements.questions
        if asked := [
            each for each in open_questions if not whose.isdisjoint(each.candidates) and gate.depends_on(each)
        ]:
            reason = f"{gate.subject} is unverified. {' '.join(each.message for each in asked)}"
            plain = f"{gate.subject} is unverified. {' '.join(each.plain_message for each in asked)}"
            result = gate.unverified(candidate, result.limit, reason)._replace(questions=asked, without_typing=plain)
        yield result
