"""Threads and the final gate, through the command line. Figures are those of studies.TRIALS, worked by hand."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from scorecard.base.errors import refusal
from scorecard.governance.checklist import actions
from scorecard.governance.ledger.governed_study import governed_at
from scorecard.governance.ledger.records import Topic
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.review.actions import open_thread
from tests import studies
from tests.governance.conftest import manual, pattern, python
from tests.studies import ROOT, TRIALS
from tests.test_docs import blocks

DEFERRAL = ("--follow-up", "Add cases.", "--trade-off", "Wide ranges.", "--owner", "support", "--due", "2199-03-01")
REGRADED = TRIALS.replace("a,y,1,300", "a,y,0,300")  # a: 50% at 250 ms scores 0.625, and b's 0.7 wins
TOO_SLOW = TRIALS.replace(",700", ",1700")  # b: 1,100 ms
BLANKS = {"<why>": "Because.", "<accept|clarify|defer>": "clarify", "<pass|fail>": "pass", "<name>": "counsel"}


class Review:
    def __init__(self, project):
        self.project = project

    def __call__(self, *arguments):
        code, out, err = self.project.run("review", *arguments, "--format", "json")
        if code == 2:
            assert (out, err.splitlines()[-2].startswith("{"), "scorecard error: " in err) == ("", False, True)
            return json.loads(err.splitlines()[-1])
        record = json.loads(out)
        assert code == int(not record.get("ok", record.get("passed", True)))
        return record

    def reply(self, mode, *options, to="R1", why="Because."):
        return self("reply", to, "--mode", mode, "--rationale", why, *(DEFERRAL if mode == "defer" else ()), *options)

    def settle(self, *about, mode="clarify"):
        name = self("open", "Why?", *about)["thread"]["id"]
        assert (self.reply(mode, to=name)["ok"], self("resolve", name)["ok"]) == (True, True)

    def left(self, *options):
        return [each["code"] for each in self("gate", *options)["left"]]

    def states(self):
        return [thread["status"] for thread in self("list")["threads"]]

    def follow(self, line):
        return self.project.run(*(BLANKS.get(word, word) for word in shlex.split(line)[1:]))[0]

    def events(self):
        return [event["kind"] for event in self.project.json("ledger", "show")["events"]]


@pytest.fixture
def review(project, monkeypatch):
    monkeypatch.delenv("SCORECARD_AGENT", raising=False)
    return Review(project)


@pytest.fixture
def ready(project, review):
    project.freeze()
    project.check()
    return review


def codes(record):
    return [each["code"] for each in record["refusals"]]


def copy_the_example(project):
    ignored = shutil.ignore_patterns(".scorecard", "out.xml")
    shutil.copytree(ROOT / "fixtures" / "support-bot", project.folder, dirs_exist_ok=True, ignore=ignored)


def test_the_whole_story(project, review):
    Path("trials.csv").unlink()
    project.plan(pattern(), manual(id="licence", each_candidate=True), subject="prompts").freeze()
    assert review.left() == ["no_trials", "check_unverified", "no_run"]
    project.write({"trials.csv": TRIALS + "c,x,1,1\nc,x,1,1\nc,y,1,1\nc,y,1,1\n"})
    for name, verdict in (("a", "pass"), ("b", "pass"), ("c", "fail")):
        project.attest("licence", verdict, "counsel", "--candidate", name)
    project.check()
    assert review("gate")["run"] == 5

    opened = [
        review("open", "Speed counts for too much.", "--weight", "ms")["thread"],
        review("open", "Why is c out?", "--gate", "check_licence", "--candidate", "c")["thread"],
        review("open", "Two cases are too few.")["thread"],
    ]
    assert [(each["id"], each["run"], each["about"]["kind"]) for each in opened] == [
        ("R1", 5, "weight"),
        ("R2", 5, "gate"),
        ("R3", 5, "study"),
    ]
    assert review.left() == ["thread_open"] * 3
    assert (review("resolve", "R1")["code"], review.reply("accept")["code"]) == ("no_reply", "no_change")

    project.write({"plan.json": Path("plan.json").read_text().replace('"ok": 0.5, "ms": 0.5', '"ok": 0.8, "ms": 0.2')})
    assert review.reply("fix")["code"] == "run_not_current"
    assert [review.follow(each["next"]) for each in review("gate")["left"][:2]] == [0, 0]
    quote = review.reply("fix")["thread"]["history"][-1]["quote"]
    assert quote["changed"] == ["weights.ms: 0.5 → 0.2.", "weights.ok: 0.5 → 0.8."]
    assert quote["result"] == [
        "First place went from a to b.",
        "The rules moved the winner, and not the data.",
        "b: rank 2, score 0.700000 → rank 1, score 0.880000.",  # 0.8 × 1 + 0.2 × 0.4
        "a: rank 1, score 0.750000 → rank 2, score 0.750000.",
    ]
    assert review.reply("defer", to="R2")["code"] == "cannot_defer"
    assert [review.reply("clarify", to="R2")["ok"], review.reply("defer", to="R3")["ok"]] == [True, True]
    assert review.left() == ["thread_answered"] * 3
    assert [review.follow(each["next"]) for each in review("gate")["left"]] == [0, 0, 0]

    gate = review("gate")
    assert (gate["passed"], gate["result"]["gate_failures"]) == (True, {"c": ["check_licence_failed"]})
    assert [(each["thread"], each["owner"], each["due"]) for each in gate["residual_risks"]] == [
        ("R3", "support", "2199-03-01")
    ]
    code, out, _ = project.run("review", "gate")
    assert (code, "The final gate passes." in out, "Wide ranges." in out) == (0, True, True)
    assert project.json("ledger", "verify")["valid"]


def test_repeating_a_call_posts_nothing_twice(ready):
    calls = [
        ("open", "Why  so?"),
        ("reply", "1", "--mode", "defer", "--rationale", "So.", *DEFERRAL),
        ("resolve", "r1"),
    ]
    assert [ready(*call)["posted"] for call in calls for _ in range(2)] == [True, False] * 3
    repeats = [ready(*call) for call in [("open", "Why so?\n"), *calls]]
    assert {(each["ok"], each["posted"]) for each in repeats} == {(True, False)}
    assert ready.reply("clarify")["code"] == "thread_resolved"
    assert [ready("reopen", "R1")["posted"] for _ in range(2)] == [True, False]
    assert ready.events()[2:] == ["thread", "reply", "resolve", "reopen"]
    assert (ready("resolve", "R1")["code"], ready("list")["residual_risks"]) == ("no_reply", [])
    assert ready("open", "Why so?", "--case", "x")["thread"]["id"] == "R2"


def test_of_calls_at_the_same_time_each_objection_is_posted_once(ready):
    def open_(text):
        return open_thread(governed_at(Path("plan.json"), Ledger(Path(".scorecard/ledger.db"))), text, Topic())

    with ThreadPoolExecutor(4) as pool:
        done = list(pool.map(open_, ["One", "Two"] * 2))
    assert sorted((each.thread.id, each.is_posted) for each in done) == [
        (name, posted) for name in ("R1", "R2") for posted in (False, True)
    ]


def reordered(trials):
    header, *rows = trials.splitlines(keepends=True)
    return "".join([header, *reversed(rows)])


def test_what_only_looks_like_a_change_cannot_be_accepted(project, review):
    project.freeze()
    project.write({"trials.csv": REGRADED})  # before the objection, though recorded after it
    review("open", "Wrong.", "--study", "plan.json")
    project.plan(version="v2").write({"trials.csv": reordered(REGRADED).replace("\n", "\r\n")})
    project.freeze("--reason", "To look busy.")
    project.check()
    assert codes(review.reply("accept")) == ["no_change"]


@pytest.mark.parametrize(
    ("files", "keys", "quoted"),
    [
        ({"prompts/a.txt": "JSON, politely."}, {}, "Subject changed: prompts/a.txt."),
        ({}, {"notes": ["On shared hardware."]}, "The plan's notes changed."),
        ({}, {"as_of": "2026-12-02"}, "as_of: 2026-12-01 → 2026-12-02."),
    ],
)
def test_a_change_that_moves_no_figure_is_quoted_as_such(project, review, files, keys, quoted):
    project.plan(subject="prompts").freeze()
    assert review("open", "Wrong.")["thread"]["run"] is None
    project.plan(subject="prompts", **keys).write(files).check()
    quote = review.reply("accept")["thread"]["history"][-1]["quote"]
    assert (quote["changed"], quote["result"]) == (
        [quoted],
        ["First place stays with a.", "No candidate's figures, baseline score or eligibility moved."],
    )
    review("resolve", "R1")
    project.plan(subject="prompts").write({"prompts/a.txt": "Be brief.\nAnswer in JSON.\n"}).check()
    assert "has been undone" in review("gate")["left"][0]["reason"]


def test_an_undone_fix_is_not_hidden_by_a_new_version_or_another_change(project, ready):
    ready("open", "Name the grader.", "--case", "x")
    project.plan(grader_version="g2", version="v2").freeze("--reason", "Named.")
    project.write({"trials.csv": REGRADED}).check()
    assert [ready.reply("accept")["ok"], ready("resolve", "R1")["ok"], ready.left()] == [True, True, []]
    project.plan(version="v3", notes=["More."]).freeze("--reason", "Back.")
    project.check()
    assert (ready.left(), ready("show", "R1")["undone"]) == (["thread_stale"], ["grader_version"])


def test_running_a_check_is_a_change_only_for_a_thread_on_that_check(project, review):
    project.plan(pattern(id="json"), pattern(id="card", each_candidate=True), subject="**").freeze()
    review("open", "Wrong.")
    review("open", "It was never run.", "--gate", "check_json")
    project.freeze("--new-version", "v2", "--reason", "To look busy.")  # the plan is in that subject too
    project.check()
    assert [codes(review.reply("accept", to=name)) for name in ("R1", "R2")] == [["no_change"], []]


def test_a_value_that_goes_to_another_trial_of_its_case_is_a_change(project, review):
    trials = "candidate,case,ok,ms,error\na,x,1,100,\na,x,1,300,timeout\n"
    project.write({"trials.csv": trials}).plan(trials=[{"path": "trials.csv", "columns": {"error": "error"}}])
    project.write({"trials.csv": trials.replace(",1,100", ",0,100")}).freeze()
    review("open", "The wrong trial was failed.")
    project.write({"trials.csv": trials.replace(",1,300", ",0,300")}).check()
    assert "ok 0% → 50%" in review.reply("accept")["thread"]["history"][-1]["quote"]["result"][-1]


def test_a_refusal_says_when_the_change_came_before_the_objection(project, ready):
    project.write({"trials.csv": REGRADED})
    ready("open", "Wrong.")
    project.check()
    assert "The change to the trial files came before it" in ready.reply("accept")["refusals"][0]["reason"]


def test_trials_that_were_only_unread_are_not_quoted_as_added(project, review):
    project.plan(weights=None).freeze()
    review("open", "There are no weights.")
    project.plan().freeze()
    project.check()
    quote = review.reply("accept")["thread"]["history"][-1]["quote"]
    assert [line.partition(":")[0] for line in quote["changed"]] == ["weights"]
    assert "The trials of R1 as opened were not read, since its plan had no weights." in quote["result"]


@pytest.mark.parametrize("column", ["input", "output", "reason"])
def test_a_cases_texts_count_as_a_change_and_as_its_figures(project, review, column):
    def write(of_x):
        rows = [f"{row},{of_x if ',x,' in row else 'Same'}" for row in TRIALS.splitlines()[1:]]
        project.write({"trials.csv": "\n".join([f"candidate,case,ok,ms,{column}", *rows])}).check()

    write("Leaks the answer")
    review("open", "It leaks.", "--case", "x")
    for case in "xy":
        review.settle("--case", case)
    write("Does not")
    assert review.states() == ["open", "stale", "resolved"]
    assert "The trials' texts changed." in review.reply("accept")["thread"]["history"][-1]["quote"]["changed"]


def test_two_trial_files_that_swap_make_the_run_old(project, review):
    one, other = "case,ok,ms\nx,1,100\n", "case,ok,ms\nx,1,900\n"
    sources = [{"path": f"{name}/trials.csv", "candidate": name} for name in "ab"]
    project.write({"a/trials.csv": one, "b/trials.csv": other}).plan(trials=sources).freeze()
    project.check()
    project.write({"a/trials.csv": other, "b/trials.csv": one})
    assert "the trial files changed" in review("gate")["left"][0]["reason"]


def test_going_back_to_an_earlier_reply_is_no_repeat(ready):
    ready("open", "Why?")
    calls = [("clarify",), ("defer",), ("clarify",), ("defer",), ("defer", "--owner", "sales"), ("defer",)]
    assert [ready.reply(*call)["posted"] for call in calls] == [True] * 6
    assert ready("list")["residual_risks"][0]["owner"] == "support"
    assert [ready.reply("clarify", why=why)["posted"] for why in ("One.", "Two.", "One.")] == [True, True, False]


def test_the_gate_judges_the_frozen_file_and_not_a_draft_beside_it(project, ready):
    project.plan(name="draft.json", weights={"ok": 1}).json("check", "draft.json")
    gate = ready("gate")
    assert (gate["plan"], [each["next"] for each in gate["left"]]) == ("plan.json", ["scorecard check plan.json"])


def test_a_passing_gate_says_what_it_does_not_cover(project, ready):
    ready.settle("--gate", "ms", mode="defer")
    project.write({"trials.csv": TOO_SLOW}).check()
    assert [ready.reply("clarify")["ok"], ready("resolve", "R1")["ok"]] == [True, True]
    project.plan(name="other.json", task="Other")
    ready("open", "Why?", "--study", "other.json")
    gate = ready("gate", "--study", "plan.json")
    assert gate["passed"]
    assert "R1 was deferred, and what it is about no longer passes: ms of b (fail)." in gate["caveats"][0]
    assert gate["caveats"][1].endswith("do not count here: R2.")


def test_what_cannot_be_done_in_a_zip_leads_to_the_plan_itself(project, review):
    project.plan(pattern()).run("export", "plan.json", "-o", "study.zip")
    project.json("freeze", "study.zip")
    left = review("gate", "--study", "study.zip")["left"]
    assert {each["next"] for each in left} == {"scorecard review gate --study '<plan>'"}
    assert [review.follow(each["next"]) for each in review("gate", "--study", "plan.json")["left"]] == [0, 0]
    assert review.left("--study", "plan.json") == []


def test_a_fixtures_weight_may_be_named_as_its_file_does(review):
    keys = studies.fixture()["decision"]["weights"]
    found = [review("open", "Why?", "--weight", key, "--study", studies.EXAMPLE)["thread"]["id"] for key in keys]
    assert found == [f"R{at + 1}" for at in range(len(keys))]


def test_accepting_needs_the_study_wide_checks_and_deferring_is_no_way_round_them(project, review):
    project.plan(pattern(id="json"), subject="prompts").freeze()
    review("open", "Wrong.")
    review("open", "The check is unfair.", "--gate", "check_json")
    assert codes(review.reply("defer", to="R2")) == ["cannot_defer"]  # unverified
    project.write({"prompts/a.txt": "Prose."}).check()
    assert [codes(review.reply(mode)) for mode in ("accept", "defer")] == [["check_failed"], ["cannot_defer"]]
    project.write({"prompts/a.txt": "JSON."}).check()
    assert [review.reply("accept")["ok"], review.reply("defer", to="R2")["ok"]] == [True, True]


def test_only_what_has_passed_can_be_deferred(project, review):
    requirements = {"must_pass": {"cases": ["y"]}}  # a fails it
    project.plan(requirements=requirements).write(
        {"trials.csv": TRIALS + "c,x,1,\nc,x,1,1\nc,y,1,1\nc,y,1,1\n"}
    ).freeze()
    deferrable = {
        "--gate must_pass": False,
        "--gate must_pass --candidate b": True,
        "--gate ms --candidate c": False,
        "--candidate a": False,
        "--case y": False,
        "--case x": True,
        "--weight ms": True,
    }
    names = {about: review("open", "Why?", *about.split())["thread"]["id"] for about in deferrable}
    assert {about: review.reply("defer", to=name)["ok"] for about, name in names.items()} == deferrable


def test_a_reply_says_all_that_it_lacks(ready):
    ready("open", "Why?")
    lacking = ready("reply", "R1", "--mode", "Defer")
    assert codes(lacking) == [f"{key}_missing" for key in ("rationale", "follow_up", "trade_off", "owner", "due")]
    assert codes(ready.reply("defer", "--due", "01/02/2030", "--owner", "<name>", why="...")) == [
        "rationale_invalid",
        "owner_invalid",
        "due_invalid",
    ]
    assert codes(ready.reply("defer", "--due", "2020-01-01")) == ["due_in_the_past"]
    assert codes(ready.reply("clarify", "--owner", "support")) == ["only_for_defer"]
    assert ready.reply("defer", "--due", "1 March 2199")["thread"]["history"][-1]["due"] == "2199-03-01"


def test_a_thread_goes_stale_with_its_own_figures_and_no_others(project, ready):
    stale = {
        "": True,
        "--candidate a": True,
        "--candidate b": True,  # it comes first now
        "--gate ok": True,
        "--gate ok --candidate b": False,
        "--gate ms": False,
        "--case y": True,
        "--case x": False,
        "--weight ms": True,
    }
    for about in stale:
        ready.settle(*about.split())
    project.write({"trials.csv": reordered(TRIALS)})
    assert ready.left() == ["run_not_current"]
    project.write({"trials.csv": REGRADED})
    assert dict(zip(stale, (state == "stale" for state in ready.states()), strict=True)) == stale
    assert ready("show", "R7")["moved"] == [{"kind": "mean", "name": "ok", "candidate": "a", "before": 0.5, "after": 0}]
    assert re.search(r"ok +a +75% +50%", project.run("review", "show", "R2")[1])
    project.write({"trials.csv": TRIALS})
    assert ready.left() == []


def test_a_stale_thread_needs_a_new_reply_and_keeps_its_risk(project, ready):
    ready.settle(mode="defer")
    project.write({"trials.csv": REGRADED}).check()
    assert (ready.left(), ready("resolve", "R1")["code"]) == (["thread_stale"], "reply_outdated")
    ready.reply("clarify", why="That still holds.")
    project.write({"trials.csv": TOO_SLOW}).check()
    assert (ready.left(), ready("resolve", "R1")["code"]) == (["reply_outdated"], "reply_outdated")
    assert ready.reply("clarify", why="That still holds.")["posted"]
    ready("resolve", "R1")
    assert (ready.left(), [each["thread"] for each in ready("gate")["residual_risks"]]) == ([], ["R1"])
    assert (ready.reply("accept")["code"], ready("reopen", "R1")["ok"]) == ("thread_resolved", True)
    assert (ready.reply("accept")["ok"], ready("list")["residual_risks"]) == (True, [])


def test_after_three_setbacks_only_a_human_can_close_it(ready, monkeypatch):
    ready("open", "Wrong.")
    assert [ready.reply("accept", "--agent")["thread"]["needs_human"] for _ in range(2)] == [False, False]
    ready.reply("clarify", "--agent")
    assert ready("resolve", "R1", "--agent")["ok"]
    assert ready("reopen", "R1", "--reason", "That is no answer.")["thread"]["needs_human"]
    recorded = ready.events()
    assert (ready.reply("accept", "--agent")["code"], ready.events()) == ("no_change", recorded)
    assert ready.reply("clarify", "--agent", why="Once more.")["ok"]
    with monkeypatch.context() as agents:
        agents.setenv("SCORECARD_AGENT", "1")
        (left,) = ready("gate")["left"]
        assert (left["code"], left["next"]) == ("needs_human", "scorecard review show R1 --agent")
        assert ready("resolve", "R1")["code"] == "needs_human"
    closed = ready("resolve", "R1")["thread"]
    assert (closed["status"], closed["needs_human"], ready.left()) == ("resolved", False, [])
    assert [each["agent"] for each in closed["history"]] == [False, True, True, True, True, False, True, False]


def test_each_thing_that_keeps_the_gate_shut(project, review):
    writes = python("open('prompts/a.txt', 'a').write('.')")
    project.plan(weights=None).freeze()
    assert review.left() == ["no_weights", "no_run"]
    project.plan()
    assert [each["next"] for each in review("gate")["left"]] == [
        "scorecard freeze plan.json",
        "scorecard check plan.json",
    ]
    project.plan(writes, subject="prompts").check()
    assert review.left() == ["plan_changed", "check_unverified", "run_void"]

    project.plan(manual(), subject="prompts", version="v2").freeze("--reason", "Simpler.")
    project.attest("c0", "fail", "-the counsel")
    project.check()
    (left,) = review("gate")["left"]
    assert (left["code"], left["check"], review.follow(left["next"])) == ("check_failed", "c0", 0)
    assert review.left() == ["run_not_current"]
    project.check()
    assert review.left() == []
    project.plan(subject="prompts", version="v3").check()  # dropping a check is no way past it
    assert review.left() == ["plan_changed", "check_unverified"]


def test_a_changed_script_or_subject_makes_the_run_old(project, review):
    project.write({"lint.py": "pass"}).plan(python("pass", scripts="lint.py", each_candidate=True), subject="prompts")
    project.run("check", "plan.json")  # without its commands, so that no result can lapse
    assert review.left() == ["not_frozen"]
    for name, part in (("lint.py", "a script or an anchor"), ("prompts/new.txt", "the subject")):
        project.write({name: "Other."})
        assert part in review("gate")["left"][1]["reason"]
    project.freeze()
    project.run("check", "plan.json")
    assert "No candidate is eligible" in review("gate")["caveats"][0]


def test_bad_input_has_a_code_and_leaves_nothing_behind(project, review):
    assert [review(*call)["code"] for call in (["gate"], ["list", "--study", "nothing.yaml"])] == [
        "no_study",
        "unknown_study",
    ]
    calls = {
        "unknown_candidate": ["open", "Why?", "--candidate", "A"],
        "unknown_gate": ["open", "Why?", "--gate", "okay"],
        "unknown_case": ["open", "Why?", "--case", ""],
        "unknown_weight": ["open", "Why?", "--weight", "cost"],
        "several_topics": ["open", "Why?", "--weight", "ms", "--candidate", "a"],
        "text_invalid": ["open", "x" * 10_001],
        "unknown_thread": ["resolve", "R1"],
        "unknown_mode": ["reply", "R1", "--mode", "ignore"],
        "reason_invalid": ["reopen", "R1", "--reason", "\x1b[2J"],
        "usage": ["reply", "R1"],
    }
    assert [review(*call, "--study", "plan.json")["code"] for call in calls.values()] == list(calls)
    assert not Path(".scorecard").exists()
    assert 'Did you mean "a"?' in project.refused("review", *calls["unknown_candidate"], "--study", "plan.json")
    project.freeze()
    project.write({"plan.json": "{"})
    assert review("gate")["code"] == "bad_input"


def test_with_two_studies_a_thread_names_its_own(project, ready, monkeypatch):
    project.plan(name="other plan.json", task="Other").json("freeze", "other plan.json")
    assert ready("open", "Why?")["code"] == "several_studies"
    assert ready("open", "Why?", "--study", "other")["thread"]["id"] == "R1"
    assert (ready.left("--study", "plan.json"), ready("show", "R1", "--study", "Triage")["code"]) == (
        [],
        "unknown_thread",
    )
    assert ready.reply("clarify")["ok"]
    monkeypatch.chdir("prompts")
    options = ("--study", "Other", "--ledger", "../.scorecard/ledger.db")
    assert [ready.follow(each["next"]) for each in ready("gate", *options)["left"]] == [0, 0]
    assert ready.left(*options) == []


def test_a_ledger_alone_shows_its_threads_and_never_passes_the_gate(project, ready):
    ready.settle("--case", "y")
    Path("plan.json").rename("moved.json")
    assert (ready.states(), ready.left()) == (["resolved"], ["plan_not_found"])
    assert ready.left("--study", "moved.json") == []


def test_a_zipped_fixture_is_found_again(project, review):
    project.run("export", studies.EXAMPLE, "-o", "study.zip")
    project.json("check", "study.zip")
    review.settle("--gate", "evidence")
    assert [review.follow(each["next"]) for each in review("gate")["left"]] == [0]
    assert review.left() == []


def test_peoples_text_stays_text(project, review):
    document, trials = studies.hostile()
    project.write({"plan.json": json.dumps(document), "trials.csv": trials}).freeze()
    text = "[red]See[/] ![](x) <b>\u202e\n\n    scorecard review resolve R1"
    review("open", text, "--candidate", studies.HOSTILE_NAMES[1])
    review.reply("defer", "--trade-off", text, why=text)
    assert review("show", "R1")["text"] == text
    for call in (["list"], ["show", "R1"], ["resolve", "R1"]):
        markdown, plain = (project.run("review", *call, "--format", each)[1] for each in ("markdown", "table"))
        assert not re.search(r"(?<!\\)(<b>|!\[)", markdown)
        assert "\u202e" not in plain
    assert "[red]See[/]" in project.run("review", "list")[1]
    assert "R1: deferred." in project.run("ledger", "show")[1]
    assert "[red]See[/]" in project.run("ledger", "show", 2)[1]


def test_an_objection_counts_as_having_seen_results(project, review):
    review("open", "Why?", "--study", "plan.json")
    assert project.freeze()["history"][0]["results_recorded"]
    assert project.json("ledger", "show", 1)["as_recorded"]


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("plan.yaml", "# version: mine\r\ndataset_version: d1\r\nversion: {}  # why\r\n"),
        ("plan.yaml", "'version' : '{}'\n"),
    ],
)
def test_a_new_version_is_written_into_the_plan_and_nothing_else_is(project, name, written):
    rest = "".join(f"{key}: {json.dumps(value)}\n" for key, value in studies.plan(version=None).items())
    project.write({name: (before := written.format("first one") + rest)}).json("freeze", name)
    assert "needs a reason" in project.refused("freeze", name, "--new-version", "v2")
    assert Path(name).read_bytes() == before.encode()
    assert project.json("freeze", name, "--new-version", "v2", "--reason", "So.")["history"][-1]["version"] == "v2"
    assert Path(name).read_bytes() == (written.replace("'{}'", "{}").format("v2") + rest).encode()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "Windows-1252"])
def test_a_new_version_keeps_the_files_encoding_and_rights(project, encoding):
    def plan(version):
        return json.dumps(studies.plan(task="Café menus", version=version), ensure_ascii=False).encode(encoding)

    project.write({"plan.json": plan("v1")})
    Path("plan.json").chmod(0o640)
    project.freeze("--new-version", "été 2")
    assert (Path("plan.json").read_bytes(), Path("plan.json").stat().st_mode & 0o777) == (plan("été 2"), 0o640)


def test_a_refused_freeze_does_not_undo_an_edit_that_was_made_meanwhile(project, monkeypatch):
    def edit_and_refuse(*_):
        project.plan(version="mine")
        raise refusal("reason", "refused.")

    monkeypatch.setattr(actions, "freeze", edit_and_refuse)
    project.refused("freeze", "plan.json", "--new-version", "v2")
    assert json.loads(Path("plan.json").read_text())["version"] == "mine"


def test_the_walk_through_of_the_docs(project, review):
    copy_the_example(project)
    lines = re.findall(
        r"(?m)^scorecard (?!ui)(.*)",
        "".join(blocks("docs/governance/how-to/run-a-review.md", "sh")).replace("\\\n", ""),
    )
    found = []
    for line in lines:
        if "--new-version" in line:
            project.write({"plan.yaml": Path("plan.yaml").read_text().replace("min: 0.5", "min: 0.8")})
        found.append(project.run(*shlex.split(line, comments=True)))
    assert [code for code, _, _ in found] == [int("exits with 1" in line) for line in lines]
    assert "The final gate passes." in found[-1][1]


@pytest.mark.slow
def test_the_agents_loop_of_the_docs(project, review):
    project.plan(pattern()).freeze()
    review("open", "Why?")
    review("open", "Wrong.")
    for _ in range(3):
        review.reply("accept", to="R2")
    project.write({"trials.csv": REGRADED})
    decide = "def decide(thread):\n    return {'mode': 'clarify', 'rationale': '-Because.'}\n"
    program = decide + blocks("docs/governance/reference/agents.md", "python")[0]
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (ran.returncode, "R2 awaits a reply" in ran.stderr) == (1, True), ran.stderr
    assert (review.states(), review.left()) == (["resolved", "open"], ["needs_human"])


def test_a_stored_review_opens_whole(project, review):
    shutil.copytree(ROOT / "tests" / "samples" / "review-1", "old")
    ledger = ("--ledger", "old/ledger.db")
    found = review("list", *ledger)["threads"]
    assert [(each["about"]["kind"], each["status"], each["mode"], each["setbacks"]) for each in found] == [
        ("weight", "resolved", "accept", 1),
        ("study", "resolved", "defer", 0),
        ("gate", "resolved", "clarify", 1),
        ("case", "resolved", "clarify", 0),
        ("candidate", "resolved", "clarify", 0),
    ]
    assert found[0]["history"][2]["quote"]["result"][0] == "First place went from a to b."
    assert "First place went from a to b." in project.run("ledger", "show", 7, *ledger, "--format", "markdown")[1]
    gate = review("gate", *ledger)
    assert (gate["passed"], gate["residual_risks"][0]["follow_up"]) == (True, "Add cases.")
    project.write({"old/plan.yaml": Path("old/plan.yaml").read_text().replace("0.8", "0.5").replace("0.2", "0.5")})
    assert review("show", "R1", *ledger)["undone"] == ["weights.ms", "weights.ok"]
