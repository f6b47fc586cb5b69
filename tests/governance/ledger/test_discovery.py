"""Which ledger a command finds, and what `--require` asks of it."""

import os
import shutil

import pytest

from tests import studies
from tests.governance.conftest import manual, pattern


@pytest.fixture
def nested(project):
    project.write({"evals/trials.csv": studies.TRIALS, "evals/deep/.keep": "", "other/.keep": ""})
    return project.plan(name="evals/plan.json")


def ledgers(project):
    return sorted(path.relative_to(project.folder).as_posix() for path in project.folder.rglob("*.db"))


def test_the_ledger_is_found_from_the_plan_and_from_below(nested, monkeypatch):
    assert "Started a new ledger: .scorecard/ledger.db" in nested.run("freeze", "evals/plan.json")[2]
    nested.run("review", "open", "Too few cases.")
    for folder, plan in (("evals", "plan.json"), ("evals/deep", "../plan.json"), ("other", "../evals/plan.json")):
        monkeypatch.chdir(nested.folder / folder)
        assert "Started" not in nested.run("check", plan)[2]
        assert [each["code"] for each in nested.json("review", "gate")["left"]] == ["thread_open"]
    monkeypatch.chdir(nested.folder.parent)
    assert nested.json("evaluate", nested.folder / "evals/plan.json")["checklist"]["freeze"]["is_frozen"]
    assert ledgers(nested) == [".scorecard/ledger.db"]


def test_from_below_a_plan_the_first_ledger_starts_beside_it(nested, monkeypatch):
    monkeypatch.chdir("evals/deep")
    nested.run("freeze", "../plan.json")
    assert ledgers(nested) == ["evals/.scorecard/ledger.db"]


@pytest.mark.parametrize(
    ("options", "first"), [((), "other/.scorecard/ledger.db"), (("--ledger", "team.db"), "other/team.db")]
)
def test_a_ledger_that_the_plan_does_not_lead_to_gets_no_rival_by_accident(nested, monkeypatch, options, first):
    monkeypatch.chdir("other")
    nested.run("freeze", "../evals/plan.json", *options)
    monkeypatch.chdir("../evals")
    assert f"Name ../{first}" in nested.refused("freeze", "plan.json")
    assert "another ledger" in nested.refused("evaluate", "plan.json", "--require", "b")
    assert "another ledger" in nested.plan(name="evals/next.json", version="v2").refused("freeze", "next.json")
    assert ledgers(nested) == [first]
    assert nested.run("freeze", "plan.json", "--ledger", ".scorecard/ledger.db")[0] == 0
    assert nested.run("check", "plan.json")[0] == 0


def test_of_two_ledgers_the_one_with_the_plans_record_counts_and_two_records_are_refused(nested):
    nested.plan(name="evals/second.json", task="Another").run("freeze", "evals/plan.json")
    nested.run("freeze", "evals/second.json", "--ledger", "evals/.scorecard/ledger.db")
    assert nested.json("evaluate", "evals/plan.json")["checklist"]["freeze"]["is_frozen"]
    nested.plan(name="evals/next.json", version="v2")
    assert nested.json("evaluate", "evals/next.json")["checklist"]["freeze"]["state"] == "changed"
    nested.run("check", "evals/plan.json", "--ledger", "evals/.scorecard/ledger.db")
    assert "each have a record" in nested.refused("evaluate", "evals/plan.json")


def test_a_copy_of_a_project_inside_it_has_its_own_ledger(project):
    project.freeze()
    shutil.copytree(".scorecard", "copy/.scorecard")
    project.write({"copy/trials.csv": studies.TRIALS}).plan(name="copy/plan.json").run("check", "copy/plan.json")
    assert len(project.json("ledger", "show")["events"]) == 1


@pytest.mark.skipif(not hasattr(os, "geteuid"), reason="Windows has no owners to compare")
def test_another_users_ledger_is_used_only_when_it_is_named(project, monkeypatch):
    project.freeze()
    someone_else = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: someone_else)
    for command in (("evaluate", "plan.json"), ("check", "plan.json"), ("review", "gate")):
        assert "belongs to another user" in project.refused(*command)
    assert project.run("check", "plan.json", "--ledger", ".scorecard/ledger.db")[0] == 0


def required(project):
    code, _, err = project.run("evaluate", "plan.json", "--require", "b")
    return code, "no ledger with a record of this study was read" in err


def test_require_says_when_no_ledger_knows_the_study(project):
    assert required(project) == (0, True)
    project.plan(name="other.json", task="Another").run("freeze", "other.json")
    assert required(project.plan(manual())) == (0, True)


def test_require_fails_unless_the_plan_is_the_frozen_one(project):
    project.check()
    assert required(project) == (1, False)
    project.freeze()
    assert required(project) == (0, False)
    assert required(project.plan(weights={"ok": 1})) == (1, False)


def test_require_fails_unless_every_study_wide_check_has_passed(project):
    project.plan(pattern(), subject="prompts/*").freeze()
    assert required(project) == (1, False)  # not run
    project.check()
    assert required(project) == (0, False)
    project.write({"prompts/b.txt": "Anything goes."}).check()
    assert required(project) == (1, False)


@pytest.mark.parametrize("coverage", ["identical", "common-cases"])
def test_a_frozen_case_that_the_trials_lack_leaves_coverage_unverified(project, coverage):
    def failures():
        return [each["gate_failures"] for each in studies.candidates(project.evaluate()).values()]

    project.plan(cases=["x", "y", "z"], coverage=coverage).freeze()
    assert (failures(), required(project)) == ([["coverage_unverified"]] * 2, (1, False))
    project.check()
    assert project.json("ledger", "show", 2)["as_recorded"]
    project.plan(cases=["x", "y"], coverage=coverage)  # dropping it from the plan is no way round
    assert failures() == [["coverage_unverified"]] * 2
    project.freeze("--new-version", "v2", "--reason", "The case was a duplicate.")
    assert (failures(), required(project)) == ([[], []], (0, False))
