"""Judges' verdicts and people's sign-offs."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import scorecard
from tests.governance.conftest import manual, pattern, states
from tests.studies import plan

JUDGE = {"kind": "judge", "ask": "Polite?", "anchors": ["REF-1"], "each_candidate": True}
KEYS = {"subject": "prompts", "author": "Bot Team", "anchors": {"REF-1": "ref.md"}}
GROUNDS = ["--anchor", "REF-1", "--evidence", "review.md"]
HEADER, *ROWS = [
    "candidate,case,ok,ms,output\n",
    "a,x,1,100,Sorry\n",
    "a,y,1,300,Yes\n",
    "b,x,1,500,No\n",
    "b,y,0,700,Yes\n",
]
TRIALS = HEADER + "".join(ROWS)


@pytest.fixture
def judged(project):
    project.write({"ref.md": "Say sorry.", "review.md": "They do.", "trials.csv": TRIALS}).plan(JUDGE, **KEYS)
    for candidate in "ab":
        project.attest("c0", "pass", "critic", "--candidate", candidate, *GROUNDS)
    return project


def eligible(project):
    return "".join(each["id"] for each in project.evaluate()["eligible"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("c0 --by x --candidate a --evidence review.md", "It cites none. Cite REF-1."),
        ("c0 --by x --candidate a --evidence review.md --anchor REF-2", '"REF-2" is not one of them'),
        ("c0 --by x --candidate a --anchor REF-1", "only with a file that shows its grounds"),
        ("c0 --by x --candidate a --anchor REF-1 --evidence empty", "empty is empty"),
        ("c0 --by x --candidate a --anchor REF-1 --evidence absent", "there is no such file"),
        ("c0 --by x --candidate a --anchor REF-1 --evidence ref.md", "this is the anchor itself"),
        ("c0 --by BOT_team --candidate a --anchor REF-1 --evidence review.md", "is a declared author"),
        ("c0 --by x --anchor REF-1 --evidence review.md", "name the one that it is about"),
        ("c1 --by x --candidate a", "is about the whole study"),
        ("c1 --by=\u200b", "say whose verdict it is"),
        ("c2 --by x", "only scorecard check can pass or fail"),
        ("c3 --by x", 'the plan has no check "c3"'),
    ],
)
def test_an_entry_that_would_not_count_is_refused(project, options, message):
    project.write({"ref.md": "x", "review.md": "y", "empty": ""}).plan(JUDGE, manual(), pattern(), **KEYS)
    check, *rest = options.split(" ")
    assert message in project.refused("attest", "plan.json", check, "pass", *rest)
    assert not Path(".scorecard").exists()


@pytest.mark.parametrize(
    ("files", "left"),
    [
        ({"prompts/a.txt": "Other."}, ""),
        ({"prompts/new.txt": ""}, ""),
        ({"ref.md": "Be blunt."}, ""),
        ({"trials.csv": TRIALS.replace("500", "501")}, "a"),
        ({"trials.csv": TRIALS.replace("Sorry", "Go away")}, "b"),
        ({"trials.csv": TRIALS.replace("Sorry", "Go away").replace("output", "said")}, ""),
        ({"trials.csv": HEADER + "".join(reversed(ROWS)) + "c,x,1,1,Hi\nc,y,1,1,Hi\n"}, "ab"),
        ({"review.md": "Edited afterwards.", "unrelated.txt": ""}, "ab"),
    ],
)
def test_a_verdict_lapses_when_what_it_judged_changes(judged, files, left):
    assert eligible(judged) == "ab"
    assert eligible(judged.write(files)) == left


@pytest.mark.parametrize(
    ("check", "keys", "left"),
    [
        ({"ask": "Rude?"}, {}, ""),
        ({}, {"author": "Critic"}, ""),
        ({}, {"candidates": {"a": {"deployment": "elsewhere"}}}, "b"),
        ({"owner": "others"}, {"metrics": {"ok": {"better": "higher"}}, "weights": {"ok": 1}}, "ab"),
    ],
)
def test_and_when_the_plan_changes_what_it_means(judged, check, keys, left):
    assert eligible(judged.plan(JUDGE | check, **KEYS | keys)) == left


def test_a_sign_off_lapses_too_and_one_before_the_trials_survives_them(project):
    project.plan(manual(each_candidate=True), manual(), subject="prompts", candidates={"a": {}}, trials=None)
    project.attest("c0", "pass", "counsel", "--candidate", "a")
    project.attest("c1", "pass", "counsel")
    project.plan(manual(each_candidate=True), manual(), subject="prompts")
    assert states(project.check()) == [("pass", "passed"), ("unverified", "no_entry"), ("pass", "passed")]
    assert states(project.write({"prompts/a.txt": ""}).check())[2] == ("unverified", "lapsed")


def test_only_whoever_failed_it_can_take_that_back(project):
    project.plan(manual())
    turns = [("fail", "Counsel"), ("pass", "manager"), ("pass", "counsel"), ("fail", "manager")]
    assert [project.attest("c0", *turn)["status"] for turn in turns] == ["fail", "fail", "pass", "fail"]


def test_dropping_the_author_from_a_frozen_plan_does_not_let_them_judge(judged):
    judged.freeze()
    judged.plan(JUDGE, **KEYS | {"author": None})
    assert judged.attest("c0", "pass", "Bot Team", "--candidate", "a", *GROUNDS)["code"] == "not_as_frozen"


def test_no_pass_without_its_evidence(judged):
    judged.run("ledger", "export", 1, "-o", "kept.md")
    assert Path("kept.md").read_text(encoding="utf-8") == "They do."
    with closing(sqlite3.connect(".scorecard/ledger.db")) as connection:
        connection.executescript("DROP TRIGGER no_delete_of_files; DELETE FROM files")
    assert states(judged.check()) == [("unverified", "evidence_lost")] * 2


def test_python_reads_a_ledger_or_takes_results_only_when_told_to(judged):
    def winners(**options):
        return scorecard.evaluate(scorecard.load("plan.json", **options)).to_dict()["sensitivity"][0]["winners"]

    rows = judged.check()["checks"]
    assert (winners(), winners(ledger=".scorecard/ledger.db"), winners(checks=rows[1:])) == ([], ["a"], ["b"])
    for wrong in ([{"id": "c0"}], "pass", [rows[0] | {"status": True}]):
        with pytest.raises(scorecard.ScorecardError, match="checks: "):
            winners(checks=wrong)
    with pytest.raises(scorecard.ScorecardError, match="entry 2, status"):
        winners(checks=[rows[0], rows[1] | {"status": "good"}])


def test_a_zip_is_judged_as_the_ledger_last_saw_the_subject(judged):
    judged.run("export", "plan.json", "-o", "study.zip")
    assert len(judged.json("evaluate", "study.zip")["eligible"]) == 2
    judged.write({"prompts/a.txt": "Other."}).check()
    assert judged.json("evaluate", "study.zip")["eligible"] == []


def test_a_metric_cannot_take_the_name_of_a_checks_gate(project):
    keys = plan(metrics={"check_x": {"column": "ok", "better": "higher"}}, weights={"check_x": 1})
    keys["checks"] = [manual(id="x", owner="o", each_candidate=True)]
    assert "one of this plan's gates" in project.write({"plan.json": json.dumps(keys)}).refused("evaluate", "plan.json")


@pytest.mark.parametrize("first", ["counsel", "manager"])
def test_a_lapsed_failure_brings_back_no_older_pass_and_is_remembered(project, first):
    check, about = manual(each_candidate=True), ("--candidate", "a")
    project.plan(check, candidates={"a": {}}, trials=None).attest("c0", "pass", first, *about)
    project.plan(check).attest("c0", "fail", "counsel", *about)
    assert states(project.write({"trials.csv": TRIALS}).check())[0] == ("unverified", "lapsed")
    reason = project.attest("c0", "pass", "third", *about)["reason"]
    assert reason == "third passed it. An earlier failure by counsel has lapsed (event 2)."


def test_a_verdict_from_before_the_trials_were_read_lapses_with_them(judged):
    judged.plan(JUDGE, **KEYS, weights=None, candidates={"a": {}}).attest(
        "c0", "pass", "critic", "--candidate", "a", *GROUNDS
    )
    assert eligible(judged.plan(JUDGE, **KEYS)) == "b"


def test_neither_naming_a_critic_an_author_nor_reordering_sheds_a_failure(judged):
    judged.plan(JUDGE | {"anchors": ["REF-1", "REF-2"]}, **KEYS).attest(
        "c0", "fail", "critic", "--candidate", "a", *GROUNDS
    )
    judged.attest("c0", "pass", "critic", "--candidate", "b", *GROUNDS)
    judged.plan(JUDGE | {"anchors": ["REF-2", "REF-1"]}, **KEYS | {"author": "critic"})
    assert states(judged.check()) == [("fail", "rejected"), ("unverified", "by_author")]


def test_a_dataframe_cannot_borrow_a_verdict_on_other_answers(judged):
    frame = pd.read_csv("trials.csv").assign(output="Go away")
    assert scorecard.evaluate(scorecard.load("plan.json", trials=frame, ledger=".scorecard/ledger.db")).rankings.empty
