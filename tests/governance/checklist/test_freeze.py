import hashlib
import json
from pathlib import Path

import pytest

import scorecard
from tests import studies
from tests.governance.conftest import manual, pattern, python, states

METRICS = studies.plan()["metrics"]
STRICTER = METRICS | {"ok": {"better": "higher", "min": 0.8}}
JUDGE = {"kind": "judge", "ask": "Polite?", "anchors": ["REF-1"]}


def freeze_in(project):
    return project.evaluate()["checklist"]["freeze"]


@pytest.mark.parametrize(
    ("changes", "rule"),
    [
        ({"metrics": STRICTER}, "metrics.ok.min"),
        ({"requirements": {"min_trials_per_case": 2}}, "requirements.min_trials_per_case"),
        ({"weights": {"ok": 1}}, "weights.ms weights.ok"),
        ({"scenarios": {"fast": {"ms": 1}}}, "scenarios.fast"),
        ({"trials": [{"path": "trials.csv", "values": {"ok": {"map": {"0": 1}}}}]}, "reading.values"),
        ({"trials": [{"path": "trials.csv", "exclude": {"y": "Too hard."}}]}, "reading.exclude"),
        ({"trials": [{"path": "trials.csv", "where": {"case": "x"}}]}, "reading.where"),
        ({"trials": [{"path": "trials.csv", "copy_of": {"sha256": "0"}}]}, "reading.copy_of"),
        ({"answers": {"zero": "real"}}, "answers.zero"),
        ({"exchange_rates": {"EUR": 1.1}}, "exchange_rates.EUR"),
        ({"success_metric": "ok"}, "success_metric"),
        ({"cases": ["x"]}, "cases"),
        ({"dataset_version": "2"}, "dataset_version"),
        ({"grader_version": "2"}, "grader_version"),
        ({"subject": "prompts"}, "subject"),
        ({"task": "Reworded"}, "task"),
    ],
)
def test_a_changed_rule_is_noticed_and_needs_a_version_and_a_reason(project, changes, rule):
    project.freeze()
    project.plan(**changes)
    freeze = (record := project.evaluate())["checklist"]["freeze"]
    assert (freeze["state"], [each["rule"] for each in freeze["changes"]]) == ("changed", rule.split())
    assert "not the frozen one" in record["caveats"][0]
    assert "Give the plan a new version" in project.refused("freeze", "plan.json", "--reason", "Why not.")
    project.plan(**changes, version="v2")
    assert "needs a reason" in project.refused("freeze", "plan.json", "--reason", " ")
    assert len(project.freeze("--reason", "It was wrong.")["history"]) == 2
    assert freeze_in(project)["state"] == "frozen"


def test_what_is_no_rule_may_change(project):
    first = project.plan(trials=None).freeze()
    project.write({"more.csv": studies.TRIALS.replace("a,", "c,").replace("b,", "d,").replace("candidate", "model")})
    sources = [{"path": "trials.csv"}, {"path": "more.csv", "columns": {"candidate": "model"}}]
    metrics = {"ms": METRICS["ms"] | {"aggregate": "mean"}, "ok": METRICS["ok"]}
    project.plan(trials=sources, metrics=metrics, as_of="2027-01-01", candidates={"a": {"deployment": "local"}})
    assert freeze_in(project) == first == project.freeze()
    assert project.json("ledger", "verify")["events"] == 1


def test_reports_show_what_changed_and_whether_results_had_been_recorded(project):
    project.freeze()
    project.plan(version="v2", dataset_version="d2").freeze("--reason", "A new dataset.")
    project.check()
    project.plan(version="v3", dataset_version="d2", metrics=STRICTER).freeze("--reason", "So that b wins.")
    history = freeze_in(project)["history"]
    assert [step["results_recorded"] for step in history] == [False, False, True]
    assert history[2]["changes"] == [{"rule": "metrics.ok.min", "before": 0.5, "after": 0.8}]
    said = "Version v3 changed metrics.ok.min after results had been recorded. The reason given: So that b wins."
    assert project.evaluate()["caveats"][0] == said
    assert "metrics.ok.min: 0.5 → 0.8" in project.run("evaluate", "plan.json", "--full", "--format", "markdown")[1]
    project.plan(version="V1")
    assert '"V1" is taken' in project.refused("freeze", "plan.json", "--reason", "Back again.")


def test_weights_may_follow_once_and_alone(project):
    assert project.plan(pattern(), weights=None).freeze()["state"] == "awaiting_weights"
    assert project.check()["result"] is None
    project.plan(pattern(), metrics=STRICTER)
    assert "new version" in project.refused("freeze", "plan.json")
    project.plan(pattern(), scenarios={"fast": {"ms": 1}})
    assert [(step["kind"], step["results_recorded"]) for step in project.freeze()["history"]] == [
        ("first", False),
        ("weights", False),
    ]
    project.plan(pattern(), scenarios={"fast": {"ms": 1}}, weights={"ok": 1})
    assert "new version" in project.refused("freeze", "plan.json")


def test_a_frozen_case_that_is_missing_is_noticed_even_once_the_plan_drops_it(project):
    project.plan(cases=["x", "z"]).freeze()
    assert project.evaluate()["declared_cases"] == {"missing": ["z"], "undeclared": ["y"]}
    project.plan(cases=["x", "y"])
    assert freeze_in(project)["missing_cases"] == ["z"]
    for record in (project.check(), project.evaluate(), project.json("analyze", "plan.json")):
        assert 'The trials lack 1 frozen case: "z".' in record["caveats"]


def test_scripts_and_anchors_are_frozen_by_digest_and_the_subject_is_not(project):
    files = {"ci/lint.py": "pass", "ref.md": "Sorry.", "suite/a.cfg": "x", "src/app.py": "pass"}
    command = {"kind": "command", "run": ["python", "ci/lint.py", "src/app.py", "trials.csv"], "scripts": "suite/*"}
    project.write(files).plan(command, JUDGE, subject="src", anchors={"REF-1": "ref.md"})
    del files["src/app.py"]
    assert project.freeze()["files"] == {
        name: hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()
    }
    assert project.write({"src/app.py": "fixed = 1"}).check()["freeze"]["state"] == "frozen"
    changes = project.write({"ref.md": "No.", "suite/b.cfg": "y"}).check()["freeze"]["changes"]
    assert [each["rule"] for each in changes] == ["checks.c0.sha256.suite/b.cfg", "checks.c1.sha256.ref.md"]


def test_an_absent_anchor_is_refused_and_leaves_no_ledger(project):
    project.plan(JUDGE, anchors={"REF-1": "ref.md"})
    assert 'anchors.REF-1: there is no file "ref.md"' in project.refused("freeze", "plan.json")
    assert not Path(".scorecard").exists()


@pytest.mark.parametrize(
    ("waived", "code"),
    [
        ([], "dropped"),
        ([python("pass")], "not_as_frozen"),
        ([python("raise SystemExit(1)", each_candidate=True)], "dropped"),
    ],
)
def test_a_failure_cannot_be_waived_except_in_the_open(project, waived, code):
    project.plan(python("raise SystemExit(1)")).freeze()
    assert not project.check()["passed"]
    record = project.plan(*waived).check()
    assert (record["passed"], states(record)[-1]) == (False, ("unverified", code))
    project.plan(*waived, version="v2").freeze("--reason", "The check was wrong.")
    assert project.check()["passed"]


@pytest.mark.parametrize("key", ["waive", "severity", "allow_failure"])
def test_a_check_has_no_key_that_softens_it(project, key):
    assert f'unknown key "{key}"' in project.plan(manual(**{key: "warning"})).refused("check", "plan.json")


def test_a_fixture_can_be_frozen(project):
    fixture = studies.fixture()
    project.write({"plan.json": json.dumps(fixture)}).freeze()
    fixture["decision"]["max_retention_days"] = 365
    record = project.write({"plan.json": json.dumps(fixture)}).check()
    assert [each["rule"] for each in record["freeze"]["changes"]] == ["requirements.max_retention_days"]


def test_the_bytes_of_the_rules_keep_the_order_of_a_command():
    checks = [{"id": "t", "owner": "o", "kind": "command", "run": ["z", "a"], "timeout": 5, "requires": ["y", "x"]}]
    written = (
        '{"cases":["x","y"],"checks":{"t":{"kind":"command","owner":"o","requires":["x","y"],"run":["z","a"],'
        '"timeout":5}},"metrics":{"ms":{"better":"lower","max":1000},"ok":{"better":"higher","min":0.5}},'
        '"subject":["src"],"weights":{"ms":0.5,"ok":0.5}}'
    )
    record = studies.result(studies.plan(checks=checks, subject="src", cases=["y", "x"]))
    assert record["rules_sha256"] == hashlib.sha256(written.encode()).hexdigest()


def test_weights_that_follow_the_figures_are_marked(project):
    project.plan(weights=None).freeze()
    project.plan().check()
    project.freeze()
    assert project.evaluate()["caveats"][0] == "The weights of v1 were frozen after results had been recorded."


@pytest.mark.parametrize("waived", [[], [manual()]])
def test_a_frozen_gate_that_is_taken_out_stays_a_gate(project, waived):
    project.plan(manual(each_candidate=True)).freeze()
    code, out, _ = project.plan(*waived).run("evaluate", "plan.json", "--require", "a")
    assert (code, "But: This plan is not the frozen one." in " ".join(out.split())) == (1, True)
    assert [each["gate_failures"] for each in project.evaluate()["ineligible"]] == [["check_c0_unverified"]] * 2
    again = scorecard.evaluate(scorecard.load("plan.json", checks=project.check()["checks"]))
    assert again.rankings.empty


def test_taking_the_subject_away_does_not_mend_a_void_run(project):
    writes = python("open('prompts/a.txt', 'a').write('x')")
    project.plan(writes, subject="prompts").freeze()
    assert states(project.plan(writes).check()) == [("unverified", "not_as_frozen")]
    hiding = python("pass", reports="prompts")
    assert states(project.plan(writes, hiding, subject="prompts").check())[0] == ("unverified", "not_as_frozen")


def test_a_draft_with_another_task_does_not_shed_the_freeze(project):
    project.plan(python("raise SystemExit(1)")).freeze()
    project.plan(name="draft.json", task="Another").json("check", "draft.json")
    assert states(project.plan(task="Another").check()) == [("unverified", "dropped")]


@pytest.mark.parametrize(
    ("command", "frozen"),
    [
        ("sh -e ci/lint trials.csv", ["ci/lint"]),
        ("./ci/lint", ["ci/lint"]),
        ("python3 -m ci.size", ["ci/size.py"]),
        ("python -m ci", ["ci/size.py"]),
        ("python -m pytest ci/size.py::test_it", ["ci/size.py"]),
        ("grep -q x ci/lint", []),
    ],
)
def test_which_files_a_command_names(project, command, frozen):
    project.write({"ci/lint": "", "ci/size.py": ""}).plan({"kind": "command", "run": command.split()})
    assert list(project.freeze()["files"]) == frozen


def test_a_freeze_says_what_it_cannot_hold(project):
    project.plan({"kind": "tests", "run": ["pytest"], "junit": "out.xml"}, JUDGE, subject="promts/**")
    said = " ".join(project.run("freeze", "plan.json")[1].split())
    expected = ("promts/** matches no file", "No file of c0 is frozen", "declares no author", "no file for the anchor")
    assert [words for words in expected if words not in said] == []


def test_a_missing_frozen_case_is_said_beside_the_winner(project):
    project.plan(cases=["x", "y", "z"]).freeze()
    project.run("export", "plan.json", "-o", "memo.md")
    assert "But: The trials lack 1 frozen case." in Path("memo.md").read_text(encoding="utf-8")
