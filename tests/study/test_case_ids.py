"""Cases that are known only by their input go by short ids."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

import scorecard
from scorecard.loading import load_uploads
from scorecard.selection.report.case_answers import case_view
from scorecard.selection.trial_tables import matching_rows
from scorecard.study import case_ids
from scorecard.study.trial_texts import read_texts
from tests import studies
from tests.governance.conftest import project  # noqa: F401
from tests.results import Read, lines, promptfoo_row
from tests.studies import ROOT, plan

PARCEL, INVOICE, TWICE = "Where is my parcel 4711?", "Can I pay by invoice?", "Why was my card charged twice?"
CLOSE = "Please close my account today #999b2946"


def short(name):
    return "case-" + hashlib.sha256(name.encode()).hexdigest()[:10]


def cases_under(title, *names):
    table = f"candidate,{title},ok,ms\n" + "".join(f"a,{name},1,5\n" for name in names)
    study = studies.study(plan(trials=[{"path": "trials.csv", "columns": {"case": title.split(",")}}]), table)
    return scorecard.evaluate(study).trials["case"].tolist()


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("question", "Paris"),
        ("User prompt", "hello"),
        ("ticket", "My card is lost"),
        ("anything", "我的包裹在哪里"),
        ("case", "Where is it?"),
        ("case", CLOSE),
        ("Test case", "Hi. I am Jane Doe and want a refund"),
        ("Test case", "Please call Jane Doe back"),
        ("Ticket description", "Card of Jane Doe is lost"),
        ("Customer said", "Card of Jane Doe is lost"),
    ],
)
def test_an_input_gets_a_short_id(title, name):
    assert cases_under(title, name) == [short(name)]


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("question", "q12"),
        ("question_id", "gsm8k-train-0001"),
        ("ticket", "Ticket 12"),
        ("task", "HumanEval/3"),
        ("case", "refund with an expired card"),
        ("Test name", "refund with an expired card"),
        ("Test description", "Type I error in a refund"),
        ("description", "refund with an expired card"),
    ],
)
def test_a_name_stays(title, name):
    assert cases_under(title, name) == [name]


def test_where_most_cases_are_inputs_the_title_does_not_make_names_of_the_rest():
    other = "Refund Jane Doe today"
    inputs = PARCEL, INVOICE, TWICE, other
    assert cases_under("Test case", *inputs, "T4") == [*map(short, inputs), "T4"]
    assert cases_under("Test case", PARCEL, other) == [short(PARCEL), other]


def test_an_input_that_is_a_part_of_the_id_counts_too():
    assert cases_under("suite,question", f"shop,{PARCEL}", "shop,7") == [short(f"shop / {PARCEL}"), "shop / 7"]


def test_a_promptfoo_test_keeps_its_description_and_not_its_variables():
    rows = [promptfoo_row("", question="Please close my account today"), promptfoo_row("Is it polite?", testIdx=1)]
    assert Read({"r.jsonl": lines(rows)}).column("case") == [short(CLOSE), "Is it polite?"]


def test_two_inputs_never_share_an_id(monkeypatch):
    monkeypatch.setattr(case_ids.short_id, "__defaults__", (1,))
    assert len(set(cases_under("question", *(f"What is {number}?" for number in range(40))))) == 40


def table(title, spelled=str, names="ab"):
    grades = {"a": "110", "b": "011"}
    return f"candidate,{title},ok,ms\n" + "".join(
        f"{name},{spelled(case)},{ok},5\n"
        for name in names
        for case, ok in zip((PARCEL, INVOICE, TWICE), grades[name], strict=True)
    )


@pytest.mark.parametrize("in_the_plan", [str, short])
@pytest.mark.parametrize(("title", "in_the_table"), [("question", str), ("case", short)])
def test_a_plan_may_name_a_case_either_way(in_the_plan, title, in_the_table):
    source = {"path": "trials.csv", "columns": {"case": title}, "exclude": {in_the_plan(TWICE): "A test."}}
    document = plan(
        trials=[source],
        cases=[in_the_plan(PARCEL), in_the_plan(INVOICE)],
        requirements={"must_pass": {"cases": [in_the_plan(PARCEL)]}},
    )
    record = studies.result(document, table(title, in_the_table))
    assert [(each["id"], each["metrics"]["ok"]) for each in record["eligible"]] == [("a", 1)]
    assert record["ineligible"][0]["gate_failures"] == [f"must_pass_failed:{short(PARCEL)}"]
    assert record["declared_cases"] == {"missing": [], "undeclared": []}


@pytest.mark.parametrize(("title", "in_the_table"), [("question", str), ("case", short)])
def test_the_plans_own_words_for_a_case_that_is_absent_or_excluded_stay_out_of_the_result(title, in_the_table):
    source = {"path": "trials.csv", "columns": {"case": title}, "exclude": {TWICE: "A test."}}
    document = plan(trials=[source], cases=[PARCEL, INVOICE, "Help"], requirements={"must_pass": {"cases": ["Help"]}})
    record = studies.result(document, table(title, in_the_table))
    assert record["declared_cases"]["missing"] == [short("Help")]
    assert [word for word in ("Help", "charged", "parcel") if word in json.dumps(record)] == []


def test_an_imported_table_and_a_file_with_the_inputs_have_the_same_cases():
    sources = [{"path": "1.csv", "columns": {"case": "question"}}, {"path": "2.csv"}]
    tables = {"1.csv": table("question", names="a"), "2.csv": table("case", short, names="b")}
    assert studies.result(plan(trials=sources), tables)["coverage"]["compared_cases"] == 3


def test_slices_stay_with_their_cases():
    rows = "".join(f"a,What is {at}?,{at % 2},5,{('even', 'odd')[at % 2]}\n" for at in range(12))
    document = plan(trials=[{"path": "trials.csv", "columns": {"case": "question"}}], slices=["kind", "question"])
    trials = scorecard.evaluate(studies.study(document, "candidate,question,ok,ms,kind\n" + rows)).trials
    assert trials.groupby("kind")["ok"].mean().to_dict() == {"even": 0, "odd": 1}
    assert trials["question"].tolist() == [short(f"What is {at}?") for at in range(12)]


def test_the_pages_find_the_input_behind_a_short_id():
    document = plan(trials=[{"path": "trials.csv", "columns": {"case": "question"}}])
    loaded = load_uploads(studies.files(document, table("question")))
    assert case_view(loaded, read_texts(loaded), short(INVOICE), ("a",)).inputs == {INVOICE: ["a"]}
    for typed in ("invoice", short(INVOICE)):
        assert matching_rows(loaded, (), typed, only_troubled=False).tolist() == [1, 4]


@pytest.fixture
def stored(project, monkeypatch):  # noqa: F811
    """Version 0.2.0 wrote it, with the cases' inputs in the plan, the ledger and the bundle."""
    shutil.copytree(ROOT / "tests/samples/cases-by-input", project.folder, dirs_exist_ok=True)
    monkeypatch.setenv("SCORECARD_LEDGER", "ledger.db")
    monkeypatch.delenv("SCORECARD_AGENT", raising=False)
    return project


def test_a_stored_plan_keeps_its_digest_its_freeze_and_its_sign_offs(stored):
    record = stored.json("evaluate", "plan.yaml")
    assert record["rules_sha256"] == "36d6d2ec556ceb1f05a807d6f06fb1df5277c3354b99b24304b1d198ea0889eb"
    assert (record["checklist"]["freeze"]["state"], record["checklist"]["pass_rate"]) == ("frozen", 1)
    assert [(each["id"], each["score"]) for each in record["eligible"]] == [("new", 1), ("old", 0.8)]
    assert set(record["ineligible"][0]["gate_failures"]) == {
        f"must_pass_failed:{short(each)}" for each in (TWICE, CLOSE)
    }


def test_a_stored_bundle_verifies_and_its_decision_stands(stored):
    found = stored.json("release", "verify", "bundle.zip", "--key", "release.pub")
    assert [each["code"] for each in found["problems"] if each["code"] != "decision_expired"] == []
    assert stored.json("release", "status")["decision"]["changed"] == []
    assert stored.run("review", "gate")[0] == 0


def test_a_stored_decision_is_exported_with_short_ids(stored):
    stored.run("export", "plan.yaml", "-o", "memo.md")
    grounds = Path("memo.md").read_text(encoding="utf-8").partition("Why not the others")[2]
    assert (short(TWICE) in grounds, "charged" in grounds, "my account" in grounds) == (True, False, False)


@pytest.mark.parametrize("typed", [TWICE, short(TWICE)])
def test_a_new_thread_names_its_case_by_the_short_id(stored, typed):
    assert stored.run("review", "open", "It is graded wrongly.", "--case", typed)[0] == 0
    assert json.loads(stored.run("ledger", "export")[1].splitlines()[-1])["data"]["about"]["name"] == short(TWICE)
    deferral = "--mode defer --rationale Later --follow-up Regrade --trade-off Little --owner Lead --due 2099-01-01"
    assert stored.run("review", "reply", "R2", *deferral.split())[0] == 1  # slow fails that must-pass case
