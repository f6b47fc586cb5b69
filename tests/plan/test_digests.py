"""Approvals bind to these bytes. If one of these tests fails, the code is wrong, not the test."""

import hashlib

import pandas as pd
import pytest

import scorecard
from scorecard.plan.digest import canonical_rules
from tests import studies
from tests.studies import plan, result

SAMPLES = studies.ROOT / "tests" / "samples"
PLAN_RULES = (
    '{"coverage":"common-cases","metrics":{'
    '"cost":{"better":"lower","column":"usd","max":2e-05,"missing":0,"unit":"USD"},'
    '"ok":{"better":"higher","min":0.5,"proves":"tool-calling"},'
    '"p90":{"aggregate":"p90","better":"lower","column":"ms","max":3000,"missing":"skip","pareto":false},'
    '"tón":{"better":"higher","column":"tone","scale":{"best":5,"worst":1}}},'
    '"min_coverage":0.5,'
    '"requirements":{"capabilities":["tool-calling","vision"],"deployments":["cloud"],"evidence":true,'
    '"max_retention_days":0,"min_trials_per_case":1,"no_training":true},'
    '"scenarios":{"cheap":{"cost":1}},"weights":{"ok":0.75,"tón":0.25}}'
)
SWITCHING_RULES = (
    '{"incumbent":"b","metrics":{'
    '"ok":{"better":"higher","margin":{"absolute":0},"worst_slice":0.75},'
    '"per_success":{"better":"lower","column":"usd","per":"ok"},'
    '"spend":{"better":"lower","column":"usd","margin":{"relative":0.5},"max":1},'
    '"twice":{"aggregate":"pass^2","better":"higher","column":"ok"}},'
    '"requirements":{"max_worse_cases":0,"must_pass":{"cases":["x"],"where":{"risk":["Critical","high"]}}},'
    '"slices":["language","size"],"success_metric":"ok","switching_margin":0.05,"weights":{"ok":0.5,"spend":0.5}}'
)
FIXTURE_RULES = (
    '{"metrics":{"avg_cost_usd":{"better":"lower","column":"cost_usd","max":0.02,"unit":"USD"},'
    '"p95_latency_ms":{"aggregate":"p95","better":"lower","column":"latency_ms","max":2000,"unit":"ms"},'
    '"structured_output":{"better":"higher","column":"structured_output_valid","min":0.9,'
    '"proves":"structured-output"},'
    '"task_success":{"better":"higher","min":0.5},"tool_success":{"better":"higher"}},'
    '"requirements":{"capabilities":["structured-output"],"deployments":["cloud"],"evidence":true,'
    '"max_retention_days":7,"min_trials_per_case":2},'
    '"scenarios":{"cheap":{"avg_cost_usd":1}},"weights":{"p95_latency_ms":0.5,"task_success":0.5}}'
)


@pytest.mark.parametrize(
    ("sample", "rules", "scores"),
    [
        ("format-1.json", FIXTURE_RULES, {"a": 0.5}),
        ("format-2/plan.yaml", PLAN_RULES, {"a": 0.9375}),
        ("switching/plan.yaml", SWITCHING_RULES, {"a": 0.875}),
    ],
)
def test_the_stored_sample_of_each_format_opens_with_the_same_rules_and_result(sample, rules, scores):
    study = scorecard.load(SAMPLES / sample)
    record = scorecard.evaluate(study).to_dict()
    assert canonical_rules(study.rules) == rules.encode()
    assert record["rules_sha256"] == hashlib.sha256(rules.encode()).hexdigest()
    assert {entry["id"]: entry["score"] for entry in record["eligible"]} == scores
    assert [entry["id"] for entry in record["ineligible"]] == ["b"]


def test_what_is_no_rule_or_at_its_default_leaves_the_digest_alone():
    spelled_out = plan(
        version="v2",
        task="Other",
        as_of="2027-01-01",
        requirements={"evidence": False},
        metrics={
            "ms": {"column": "ms", "better": "lower", "max": 1000.0, "scale": {"worst": 1000, "best": 0}},
            "ok": {"min": 0.5, "better": "higher", "aggregate": "mean", "pareto": True},
        },
        scenarios={},
        coverage="identical",
        candidates={"a": {"deployment": "cloud"}},
        trials=[{"path": "*.csv"}],
    )
    assert result(spelled_out)["rules_sha256"] == result(plan())["rules_sha256"]


def test_inputs_are_the_digests_of_the_files_bytes():
    record = scorecard.evaluate(scorecard.load(SAMPLES / "format-2/plan.yaml")).to_dict()
    assert record["inputs"] == [
        {"name": name, "sha256": hashlib.sha256((SAMPLES / "format-2" / name).read_bytes()).hexdigest()}
        for name in ("plan.yaml", "trials.csv")
    ]


def test_a_dataframe_counts_as_its_canonical_csv(tmp_path):
    table = pd.DataFrame({"ok": [True, False], "ms": [2.0, None], "case": "x", "candidate": ['b,"', "a"], "z": 1e-7})
    canonical = b'candidate,case,ms,ok,z\n"b,""",x,2,true,1e-07\na,x,,false,1e-07\n'
    for same in (table, table.iloc[::-1, ::-1]):
        study = scorecard.load(studies.write(tmp_path, plan()), trials=same)
        expected = {"name": "DataFrame", "sha256": hashlib.sha256(canonical).hexdigest()}
        assert scorecard.evaluate(study).to_dict()["inputs"][1] == expected
