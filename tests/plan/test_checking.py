import pytest

from tests.studies import TRIALS, candidates, evidence, faults, one_fault, plan, result

YAML = """\
format: 2
version: 1.10
task: no
as_of: 2026-12-01
metrics:
  ok: {better: higher, min: 5e-1}
  ms: {better: lower, max: 01000}
weights: {ok: 0.5, ms: .5}
trials:
  - path: trials.csv
"""


def test_yaml_scalars_are_read_by_what_the_field_expects():
    document = YAML + "scenarios:\n  2026-12-01: {ok: 1}\nrequirements: {no_training: yes}\n"
    document += "candidates:\n  007: {data_policy: {training_use: no}}\n  no: {}\n"
    record = result(document, TRIALS.replace("\na,", "\n007,").replace("\nb,", "\nno,"))
    assert (record["fixture_version"], record["task"], record["sensitivity"][1]["name"]) == ("1.10", "no", "2026-12-01")
    assert [(entry["id"], entry["score"]) for entry in record["eligible"]] == [("007", 0.75)]


def test_anchors_and_merges_share_facts():
    document = YAML + "requirements: {deployments: [cloud]}\ncandidates:\n"
    document += "  a: &usual {deployment: cloud, capabilities: [x]}\n  b: {<<: *usual, deployment: edge}\n"
    assert [entry["gate_failures"] for entry in candidates(result(document)).values()] == [
        [],
        ["deployment_not_allowed"],
    ]


def test_faults_in_the_plan_and_in_the_trials_come_in_one_run():
    assert faults(YAML.replace("max:", "maks:"), TRIALS.replace("a,y,0", "a,y,free")) == [
        'study.yaml, line 7, metrics.ms.maks: unknown key "maks". Did you mean "max"?',
        'trials.csv, row 5, column ok: found "free", expected a number, true or false. '
        "Write a number, or leave the cell empty if it is unknown.",
    ]


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (YAML + "task: again\n", 'line 11, task: the key "task" stands twice'),
        (YAML.replace("01000", ""), "line 7, metrics.ms.max: found no value"),
        (YAML.replace("01000", '"1000"'), "Remove the quotation marks"),
        (YAML.replace("01000", ".inf"), "expected a number"),
        (YAML.replace("01000", "1e999"), "expected a number"),
        (YAML.replace("format: 2\n", ""), 'missing key "format"'),
        (YAML.replace("format: 2", "format: 3"), "the plan format that this release reads"),
        (YAML.replace("task: no", "task: !!python/name:os.system x"), "tag"),
        (YAML.replace("task: no", "task: a: b"), "line 3: this is not valid YAML"),
        (YAML.replace("task: no", 'task: "\\ud83d"'), "broken escape"),
        (YAML.replace("  ok:", "\tok:"), "not tabs"),
        (YAML.replace("format: 2", "format:\xa02"), "non-breaking space"),
        (f"```yaml\n{YAML}```\n", "code fence"),
        (YAML.replace("trials:", "trails:"), 'Did you mean "trials"?'),
        (YAML + "---\nformat: 2\n", "second YAML document"),
        (YAML + "x: &x [*x]\n", "no anchor"),
        (YAML + "x: " + "[" * 1000 + "]" * 1000, "nested more than 30"),
        (YAML + BOMB, "aliases expanded"),
        (YAML + "#" * 6_000_000, "up to 5 MB"),
    ],
    ids=lambda value: value[-25:],
)
def test_faults_of_yaml(text, words):
    assert words in one_fault(text)


def metric(**changes):
    return {"metrics": plan()["metrics"] | {"ok": {"better": "higher"} | changes}}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"metrics": {"ok": {}}, "weights": {"ok": 1}}, 'missing key "better". Add it, with higher or lower'),
        (metric(better="hihger"), 'Did you mean "higher"?'),
        (metric(aggregate="median"), "such as p50"),
        (metric(aggregate="p0"), "above 0"),
        (metric(aggregate="p101"), "up to 100"),
        (metric(missing="drop"), "skip, or the number"),
        (metric(missing=2) | {"trials": [{"path": "trials.csv", "columns": {"x": "y"}}]}, 'unknown key "x"'),
        (metric(min=0.9, max=0.1), "No figure could pass both"),
        (metric(scale={"worst": 1, "best": 0}), "Swap them"),
        (metric(scale={"worst": 0, "bets": 1}), 'Did you mean "best"?'),
        (metric(column="okay"), 'no column "okay" in trials.csv. Did you mean "ok"?'),
        ({"metrics": plan()["metrics"] | {"case_count": {"column": "ok", "better": "higher"}}}, "a count"),
        (
            {"metrics": plan()["metrics"] | {"coverage": {"column": "ok", "better": "higher"}}}
            | {"coverage": "common-cases"},
            "one of this plan's gates",
        ),
        ({"metrics": {f"m{n}": {"better": "higher"} for n in range(101)}, "weights": {"m0": 1}}, "more than 100"),
        ({"weights": {"ok": 0.5, "mss": 0.5}}, 'weights.mss: there is no metric "mss". Did you mean "ms"?'),
        ({"weights": {"ok": 0.5}}, "sum to 0.5"),
        ({"weights": None}, 'missing key "weights"'),
        ({"scenarios": {"s": {"ok": 2}}}, "scenarios.s.ok: found 2"),
        ({"scenarios": {"Baseline": {"ok": 1}}}, "main weights"),
        ({"scenarios": {"s ": {"ok": 1}}}, "spaces at its ends"),
        ({"requirements": {"no_trainig": True}}, 'Did you mean "no_training"?'),
        ({"candidates": {"aa": {}}}, '"aa" has no trials. Did you mean "a"?'),
        ({"candidates": {"a": {"data_policy": {"retention": 1}}}}, 'Did you mean "retention_days"?'),
        (
            {"candidates": {"a": {"evidence": evidence(checked_on="2026-12-02")}}},
            "no later than the study's date (as_of)",
        ),
        ({"candidates": {"a": {"evidence": evidence(missing_items=["x"])}}}, "no missing items"),
        ({"min_coverage": 0.5}, "Write coverage: common-cases"),
        ({"coverage": "common", "min_coverage": 0.5}, 'Did you mean "common-cases"?'),
        ({"trials": None}, "names no trials"),
        ({"trials": [{}]}, 'missing key "path"'),
        ({"trials": [{"path": "trials.csv", "candidate": "a", "columns": {"candidate": "m"}}]}, "Keep one"),
    ],
)
def test_one_fault_in_a_plan_gives_one_message(changes, words):
    assert words in one_fault(plan(**changes))


def test_a_faulty_part_hides_no_fault_in_another():
    changes = metric(minn=1) | {"version": 1, "scenarios": {"s": {"nope": 1}}, "candidates": {"zzz": {}}}
    places = [
        fault.split(": ")[0].removeprefix("study.json, ") for fault in faults(plan(**changes), TRIALS + "a,z,1,1")
    ]
    assert places == ["version", "metrics.ok.minn", "scenarios.s.nope", "candidates.zzz", "coverage"]


@pytest.mark.parametrize(
    ("changes", "trials"),
    [
        ({"trials": [{"path": "trials.csv"}, {"paht": "b.csv"}]}, TRIALS.replace("300", "slow")),
        ({"weights": {"ok": 0.5, "mss": 0.4}}, TRIALS),
        ({}, TRIALS + ",x,1,1\nA,x,1,1\n"),
    ],
)
def test_two_faults_are_both_found(changes, trials):
    assert len(faults(plan(**changes), trials)) == 2


def test_a_comma_in_a_number_is_explained():
    assert "without a comma" in one_fault(YAML.replace("01000", "3,000"))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"weight_ranges": {"ok": 5}}, "the least and the most weight, such as {min: 0.2, max: 0.6}"),
        (
            {"requirements": {"must_pass": 5}},
            'an object with "cases", a list of their ids, or "where", a column with its value',
        ),
        (
            {"release": {"roles": "risk", "canary": {"stages": [5, {"traffic": 100}]}}},
            'a stage, with the keys "traffic", "min_observations" and "min_duration"',
        ),
        ({"candidates": {"a": {"prices": 5}}}, "an object of keys and values"),
        ({"trials": [{"path": "trials.csv", "values": {"ms": 5}}]}, "an object of keys and values"),
        ({"scenarios": 5}, "an object of keys and values"),
    ],
)
def test_a_number_in_place_of_an_object_is_told_the_shape(changes, expected):
    assert one_fault(plan(**changes)).endswith(f": found 5, expected {expected}.")
