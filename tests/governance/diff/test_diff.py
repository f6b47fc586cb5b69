import json

import pytest

from tests import studies
from tests.governance.conftest import manual, pattern, python

# With equal weights a scores 0.75 and b 0.7. With w on success: a 0.75, and b 0.4 + 0.6 w.
TRIALS = studies.TRIALS
A_LITTLE_FASTER = TRIALS.replace("700", "620")  # b: 0.44 + 0.56 w
MUCH_FASTER = TRIALS.replace("700", "100")  # b: 0.7 + 0.3 w


def weights(success):
    return {"weights": {"ok": success, "ms": round(1 - success, 2)}}


def between(project, table, **changes):
    project.check()
    project.write({"trials.csv": table}).plan(**changes).check()
    return project.json("diff", 1, 2)


@pytest.mark.parametrize(
    ("success", "trials", "cause", "crossed"),
    [
        (0.55, TRIALS, None, [None, None]),
        (0.7, TRIALS, "rules", [None, None]),
        (0.5, MUCH_FASTER, "data", [None, None]),
        (0.7, A_LITTLE_FASTER, "rules", [["b"], ["a"]]),
        (0.55, MUCH_FASTER, "data", [["a"], ["b"]]),
        (0.7, MUCH_FASTER, "either", [["b"], ["b"]]),
        (0.57, A_LITTLE_FASTER, "both", [["a"], ["a"]]),
    ],
)
def test_whether_the_rules_or_the_data_moved_the_winner(project, success, trials, cause, crossed):
    found = between(project, trials, **weights(success))
    assert (found["cause"], [found["winners_with_new_rules"], found["winners_with_new_data"]]) == (cause, crossed)
    assert (found["comparable"], found["data"]["candidates"]["changed"]) == (True, ["b"] * (trials != TRIALS))


def test_what_counts_as_success_is_a_rule_and_not_data(project):
    sources = [{"path": "trials.csv", "values": {"ok": {"map": {"0": 1}}}}]
    project.plan(**weights(0.7))
    found = between(project, A_LITTLE_FASTER, trials=sources, **weights(0.7))
    assert (found["cause"], found["winners_with_new_rules"], found["winners_with_new_data"]) == ("rules", ["a"], ["b"])
    assert [each["code"] for each in found["not_comparable"]] == ["different_measure"]


def test_it_does_not_guess_where_the_rules_do_not_fit_the_other_data(project):
    metrics = {"fine": {"better": "higher"}}
    found = between(project, TRIALS.replace("ok", "fine"), metrics=metrics, weights={"fine": 1})
    assert found["cause"] == "unknown"


@pytest.mark.parametrize(
    ("trials", "changes", "code"),
    [
        (TRIALS, {"task": "Other"}, "different_task"),
        (TRIALS.replace(",y,", ",z,"), {}, "different_cases"),
        (TRIALS.replace("a,", "c,").replace("b,", "d,"), {}, "no_common_candidate"),
        (TRIALS, {"dataset_version": "2"}, "different_dataset"),
        (TRIALS, {"grader_version": "2"}, "different_grader"),
        (
            TRIALS,
            {"metrics": studies.plan()["metrics"] | {"ms": {"better": "lower", "max": 1000, "aggregate": "max"}}},
            "different_measure",
        ),
        (TRIALS, {"weights": None}, "no_trials"),
    ],
)
def test_it_says_when_two_runs_are_not_comparable(project, trials, changes, code):
    found = between(project, trials, **changes)
    assert [each["code"] for each in found["not_comparable"]] == [code]
    assert "These two are not comparable." in project.run("diff", 1, 2)[1]


def test_how_each_check_moved(project):
    def checks(*words):
        return [pattern(must_match=word) for word in words]

    project.plan(*checks("JSON", "hello", "never", "brief|only", "Hi"), manual(), subject="prompts").attest(
        "c5", "pass", "x"
    )
    project.check()
    project.write({"prompts/a.txt": "hello JSON", "prompts/b.txt": "hello JSON"})
    project.plan(*checks("JSON", "hello", "never", "brief|only", "."), manual(), subject="prompts").check()
    found = project.json("diff", 2, 3)
    assert {move: [each["id"] for each in own] for move, own in found["checks"].items() if own} == {
        "fixed": ["c1", "c4"],
        "still_failing": ["c2"],
        "newly_failing": ["c3"],
        "no_longer_covered": ["c5"],
    }
    assert found["caveats"][0] == "1 fixed check passed only after the check itself had changed: c4."


def test_a_check_that_flips_on_the_same_subject_is_called_out(project):
    project.plan(python("open('once', 'x')"), subject="prompts").check()
    project.check()
    assert "That is not repeatable." in project.json("diff", 1, 2)["caveats"][0]


def test_two_files_need_no_ledger(project):
    fixture = studies.fixture()
    old = project.write({"a.json": json.dumps(fixture)}).json("evaluate", "a.json")["sensitivity"][0]["winners"]
    next(each for each in fixture["candidates"] if [each["id"]] == old)["data_policy"]["training_use"] = True
    fixture["decision"]["max_retention_days"] += 1
    found = project.write({"b.json": json.dumps(fixture)}).json("diff", "a.json", "b.json")
    assert (found["cause"], found["winners_with_new_rules"]) == ("data", old)
    assert [each["rule"] for each in found["data"]["facts"]] == [f"candidates.{old[0]}.data_policy.training_use"]
    assert not (project.folder / ".scorecard").exists()


def test_only_runs_can_be_compared(project):
    project.freeze()
    project.check()
    assert "event 1 is no run" in project.refused("diff", 1, 2)
    assert "there is no event 9" in project.refused("diff", 2, 9)
    assert "no previous run" in project.refused("diff", "previous", "last")
    assert "No rule and no data changed." in project.run("diff", "last", "plan.json")[1]


def test_swapped_files_are_a_change_of_data(project):
    def sources(*names):
        return [{"path": name, "candidate": candidate} for name, candidate in zip(names, "ab", strict=True)]

    project.write({"1.csv": "case,ok,ms\nx,1,100\n", "2.csv": "case,ok,ms\nx,1,200\n"}).plan(
        trials=sources("1.csv", "2.csv")
    )
    found = between(project, TRIALS, trials=sources("2.csv", "1.csv"), **weights(0.6))
    assert (found["cause"], found["data"]["candidates"]["changed"]) == ("data", ["a", "b"])


@pytest.mark.parametrize(
    ("check", "keys", "verdict", "cause", "words"),
    [
        ({}, {}, "fail", "data", "The results of checks moved it."),
        ({"owner": "others"}, {}, "fail", "data", "The data moved the winner"),
        ({}, {"subject": "prompts/a.txt"}, None, "rules", "The rules moved the winner"),
        ({"ask": "Really?"}, {}, "fail", "unknown", "The check c0 changed, and so did its result"),
    ],
)
def test_a_gate_that_moves_the_winner(project, check, keys, verdict, cause, words):
    project.plan(manual(each_candidate=True), subject="prompts").attest("c0", "pass", "x", "--candidate", "a")
    project.check()
    project.plan(manual(each_candidate=True) | check, **{"subject": "prompts"} | keys)
    if verdict:
        project.attest("c0", verdict, "x", "--candidate", "a")
    found, said = (
        project.json("diff", "last", "plan.json"),
        " ".join(project.run("diff", "last", "plan.json")[1].split()),
    )
    assert (found["cause"], words in said, found["data"]["subject"]["removed"]) == (cause, True, [])


def test_a_fix_by_fewer_tests_is_called_out(project):
    case = '<testcase name="a"/>'
    project.plan(
        {"kind": "tests", "junit": "out.xml", "run": python("import shutil; shutil.copy('in', 'out.xml')")["run"]}
    )
    for cases in (f'{case}<testcase name="b"><failure/></testcase>', case):
        project.write({"in": f"<testsuite>{cases}</testsuite>"}).check()
    assert "c0 passes with fewer tests than it ran before: 1, down from 2." in project.json("diff", 1, 2)["caveats"]
