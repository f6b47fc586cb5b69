import pytest

from tests import studies
from tests.studies import candidates, evidence, measured, plan, result

REQUIREMENTS = {
    "evidence": True,
    "capabilities": ["vision", "Tool Calling"],
    "deployments": ["self_hosted"],
    "no_training": True,
    "max_retention_days": 0,
    "min_trials_per_case": 2,
}
FIT = {
    "evidence": evidence(),
    "capabilities": ["tool\u2011calling", "VISION"],
    "deployment": "Self-Hosted",
    "data_policy": {"training_use": False, "retention_days": 0},
}


def test_every_gate_is_listed_in_order_and_passes_at_its_limit():
    entry = candidates(result(plan(requirements=REQUIREMENTS, candidates={"a": FIT}, coverage="common-cases")))["a"]
    assert [(gate["gate"], gate["observed"], gate["limit"]) for gate in entry["gates"]] == [
        ("evidence", "verified", "verified"),
        ("capabilities", ["tool-calling", "vision"], ["tool-calling", "vision"]),
        ("deployment", "self-hosted", ["self-hosted"]),
        ("training_use", False, False),
        ("retention", 0, 0),
        ("trials_per_case", 2, 2),
        ("coverage", 1, 0.9),
        ("ok", 0.75, 0.5),
        ("ms", 250, 1000),
    ]
    assert {gate["status"] for gate in entry["gates"]} == {"pass"}


def test_a_requirement_with_no_fact_is_unverified():
    entry = candidates(result(plan(requirements=REQUIREMENTS)))["a"]
    names = ["evidence", "capabilities", "deployment", "training_use", "retention"]
    assert entry["gate_failures"] == [f"{name}_unverified" for name in names]
    assert [gate["status"] for gate in entry["gates"]] == ["unverified"] * 5 + ["pass"] * 3


def test_every_failure_is_listed():
    unfit = {
        "evidence": {"status": "blocked", "owner": "legal", "checked_on": "2026-11-01", "missing_items": ["z", "A b"]},
        "capabilities": ["audio"],
        "deployment": "consumer-app",
        "data_policy": {"training_use": True, "retention_days": 1},
    }
    metrics = {"ms": {"better": "lower", "max": 249}, "ok": {"better": "higher", "min": 0.76}}
    document = plan(requirements=REQUIREMENTS | {"min_trials_per_case": 3}, candidates={"a": unfit}, metrics=metrics)
    entry = candidates(result(document))["a"]
    assert entry["gate_failures"] == [
        "evidence_status_blocked",
        "evidence_missing:a-b",
        "evidence_missing:z",
        "missing_capability:tool-calling",
        "missing_capability:vision",
        "deployment_not_allowed",
        "training_use_not_allowed",
        "retention_exceeds_limit",
        "insufficient_trials_per_case:x",
        "insufficient_trials_per_case:y",
        "ms_exceeds_limit",
        "ok_below_minimum",
    ]
    assert entry["gates"][0]["reason"] == "The evidence is blocked; still missing: a-b and z. Owner: legal."


def test_a_requirement_set_to_false_is_no_gate():
    entry = candidates(result(plan(requirements={"evidence": False, "no_training": False})))["a"]
    assert [gate["gate"] for gate in entry["gates"]] == ["ok", "ms"]


@pytest.mark.parametrize(
    ("as_of", "codes"),
    [
        ("2026-10-31", ["evidence_unverified"]),
        ("2026-11-01", []),
        ("2027-01-01", []),
        ("2027-01-02", ["evidence_expired"]),
    ],
)
def test_evidence_on_another_date(as_of, codes):
    record = result(plan(requirements={"evidence": True}, candidates={"a": FIT}), as_of=as_of)
    assert candidates(record)["a"]["gate_failures"] == codes
    assert record["as_of"] == as_of
    assert record["caveats"][0].startswith("What-if")


def test_a_fixture_names_its_gates_after_its_metrics():
    document = studies.fixture()
    document["decision"] |= {"required_capabilities": ["structured-output"], "require_no_training": False}
    names = "evidence capabilities deployment retention trials_per_case task_success structured_output"
    gates = [gate["gate"] for gate in candidates(result(document))["candidate-d"]["gates"]]
    assert gates == [*names.split(), "p95_latency_ms", "avg_cost_usd"]


@pytest.mark.parametrize(
    ("metric", "numbers", "reason"),
    [
        ({"max": 3000, "unit": "ms"}, [3420], "V is 3,420 ms; the limit is 3,000 ms (420 ms over)."),
        ({"max": 3000, "unit": "ms"}, [3000.004], "V is 3,000.004 ms; the limit is 3,000 ms (0.004 ms over)."),
        ({"max": 0.02, "unit": "USD"}, [0.02000001], "V is $0.02000001; the limit is $0.02 ($0.00000001 over)."),
        ({"max": 0.66667}, [0.666667], "V is 0.666667; the limit is 0.66667."),
        ({"min": 1, "max": 2}, [1.5], "V is 1.5; the minimum is 1 and the limit is 2."),
        (
            {"better": "higher", "min": 0.667},
            [1, 1, 0],
            "V is 66.67%; the minimum is 66.7% (0.03 percentage points short).",
        ),
        ({"better": "higher", "min": 0.5}, [1] * 2999 + [0], "V is 99.97%; the minimum is 50%."),
        ({"max": 5}, [2, ""], "V is unknown, because it has no value in 1 of 2 trials; the limit is 5."),
    ],
)
def test_a_reason_gives_value_limit_and_shortfall_and_never_rounds_across_the_limit(metric, numbers, reason):
    assert measured({"better": "lower"} | metric, [f"x,{n}," for n in numbers])["gates"][0]["reason"] == reason


@pytest.mark.parametrize(
    ("aggregate", "count", "labelled"), [("p95", 19, True), ("p95", 20, False), ("p99", 99, True), ("p99", 100, False)]
)
def test_a_percentile_of_too_few_trials_is_labelled_as_the_maximum(aggregate, count, labelled):
    entry = measured({"better": "lower", "aggregate": aggregate, "max": 500}, [f"x,{n}," for n in range(count)])
    assert ("just the maximum" in entry["gates"][0]["reason"]) is labelled
