"""What must hold for every kind of gate, including one that is added later."""

from scorecard.gates.registry import KINDS, KINDS_FOR_EACH_METRIC
from scorecard.plan.models.facts import Requirements
from tests import studies

REQUIREMENTS = {
    "evidence": True,
    "signatures": True,
    "capabilities": ["vision"],
    "deployments": ["eu"],
    "no_training": True,
    "max_retention_days": 0,
    "min_trials_per_case": 3,
    "must_pass": {"cases": ["y"]},
    "max_worse_cases": 0,
}
METRICS = {
    "ok": {"better": "higher", "min": 0.9, "margin": {"absolute": 0.1}, "worst_slice": 0.9},
    "ms": {"better": "lower", "max": 1000},
    "judged": {"column": "ok", "better": "higher", "checked_by": "human", "min_agreement": 0.8, "pareto": False},
}


def with_every_gate():
    document = studies.plan(
        requirements=REQUIREMENTS,
        metrics=METRICS,
        incumbent="b",
        slices=["case"],
        coverage="common-cases",
        checks=[{"id": "tone", "kind": "manual", "owner": "risk", "ask": "Is it polite?", "each_candidate": True}],
    )
    return studies.outcome(document)


def test_this_plan_has_every_kind_and_every_requirement():
    assert set(REQUIREMENTS) == set(Requirements.model_fields)
    gates = [*with_every_gate().all_gates, *studies.outcome(studies.plan(weights={})).all_gates]
    gates += studies.outcome(
        studies.plan(
            coverage="rounds", cases=["x", "y"], candidates={"a": {}, "b": {}}, requirements={"min_trials_per_case": 2}
        )
    ).all_gates
    assert set(map(type, gates)) == {*KINDS, *KINDS_FOR_EACH_METRIC}


def test_no_metric_may_take_the_name_of_a_gate():
    names = [gate.name for gate in with_every_gate().all_gates]
    assert len(names) == len(set(names))
    assert set(Requirements.model_validate(REQUIREMENTS).gates()) < set(names)


def test_each_gate_says_what_it_asks_for_and_what_would_pass():
    outcome = with_every_gate()
    assert all(gate.label and gate.noun and gate.demand for gate in outcome.all_gates)
    missed = outcome.failures("a")
    assert [result.gate.name for result in outcome.gates["a"] if result not in missed] == ["coverage", "ms"]
    assert all(result.codes and result.reason and result.remedy().change for result in missed)
