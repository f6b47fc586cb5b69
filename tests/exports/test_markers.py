"""What leaves, and what does not: a marker is planted in a study's texts, and then looked for."""

import base64
import gzip
import json
import re
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from scorecard.base import limits
from tests import markers, studies
from tests.exports.test_notebook import run as run_notebook
from tests.governance.conftest import project  # noqa: F401
from tests.markers import MARK, marks_in
from tests.results import promptfoo_export, promptfoo_row, workbook, zipped


def test_the_search_finds_what_is_packed():
    text = f"{'filler ' * 9}{MARK.upper()}".encode()
    parquet = pd.DataFrame({"cell": [text.decode()]}).to_parquet(compression="gzip")
    for packed in (gzip.compress(text), parquet, workbook(sheet=[[text.decode()]]), text):
        nested = json.dumps({"source": f'PACKED = "{base64.b64encode(zipped({"member": packed})).decode()}"'})
        assert MARK not in nested.lower()
        assert marks_in(nested)


@pytest.fixture
def everywhere(project):  # noqa: F811
    """Frozen, checked and signed off, and changed since."""
    document, files = markers.in_every_text()
    frozen = re.sub(rf',\s*"{MARK}-absent"', "", document).replace('"min": 0.1', '"min": 0.2')
    project.write({"plan.yaml": frozen, **files})
    for command in ("freeze plan.yaml", "attest plan.yaml @-licence pass --by @2 --note @ --candidate @-a"):
        code, _, err = project.run(*markers.marked(command).split())
        assert code == 0, err
    assert project.write({"plan.yaml": document}).run("check", "plan.yaml")[0] == 1
    return project


def test_a_marker_in_every_text_is_not_in_the_anonymized_copy(everywhere):
    assert everywhere.run("anonymize", "plan.yaml", "-o", "copy.zip", "--key", "key.json")[0] == 0
    assert marks_in(Path("key.json").read_bytes())
    assert marks_in(Path("copy.zip").read_bytes()) == []


def notices(record):
    return sorted((each["code"], each["severity"], each["fields"].get("count", 0)) for each in record["notices"])


def states(record):
    """Of the checks and the freeze, and of each candidate's gates."""
    found, freeze = record["checklist"], record["checklist"]["freeze"]
    gates = sorted(sorted(gate["status"] for gate in each["gates"]) for each in studies.candidates(record).values())
    return sorted((each["status"], each["code"]) for each in found["checks"]), freeze["state"], gates


def test_the_copy_keeps_every_notice_and_the_states_and_the_key_restores_them(everywhere):
    original = everywhere.json("evaluate", "plan.yaml")
    codes = {each["code"] for each in original["notices"]}
    assert codes >= {
        "plan_note",
        "cases_excluded",
        "candidates_left_out",
        "negative",
        "partial_credit",
        "column_absent",
    }
    assert {status for status, _ in states(original)[0]} == {"pass", "fail", "unverified"}
    assert states(original)[1] == "changed"
    everywhere.run("anonymize", "plan.yaml", "-o", "copy.zip", "--key", "key.json")
    everywhere.run("anonymize", "copy.zip", "--restore", "--key", "key.json", "-o", "back.zip")
    copy = everywhere.json("evaluate", "copy.zip")  # beside a ledger, which does not know it
    Path(".scorecard").rename("away")
    back = everywhere.json("evaluate", "back.zip")
    for record in (copy, back):
        assert notices(record) == sorted([*notices(original), ("as_recorded", "note", 0)])
        assert states(record) == states(original)
        assert len(record["eligible"]) == 1
    assert {each["message"] for each in original["notices"] if each["severity"] == "note"} <= set(back["caveats"])
    excluded = 'The plan excludes 1 case, "case-3" (5 trials): [note-'
    assert any(each.startswith(excluded) for each in copy["caveats"])


def test_the_notebook_takes_the_checks_as_recorded_until_a_trial_changes(everywhere):
    everywhere.run("export", "plan.yaml", "-o", "audit.ipynb")
    names = run_notebook(notebook := Path("audit.ipynb").absolute(), stages=True)
    assert set(names["result"].rankings["candidate"]) == {f"{MARK}-a"}
    table = names["FOLDER"] / "trials.csv"
    table.write_bytes(table.read_bytes().replace(b",90,", b",91,", 1))
    with pytest.raises(ValueError, match=r"files: trials\.csv has changed"):
        run_notebook(notebook, stages=True)


@pytest.fixture
def with_texts(project):  # noqa: F811
    document, files = markers.in_prompts_answers_and_errors()
    return project.write({"plan.json": json.dumps(document), **files})


@pytest.fixture
def released(with_texts):
    """With a freeze that changed the cases, and a decision whose record names a failed case and an error."""
    plan = Path("plan.json").read_text(encoding="utf-8")
    with_texts.write({"plan.json": plan.replace("What became of", "Where is")}).freeze()
    plan = json.loads(plan) | {"version": "v2"}
    plan["cases"].pop()
    with_texts.write({"plan.json": json.dumps(plan)}).freeze("--reason", "One case is gone.")
    with_texts.check()
    choice = "--owner Owner --model-version new-2026-11-20 --valid-until 2099-01-01 --rationale Best --trigger News"
    for command in (f"release decide new {choice}", "release approve --role product --by Lead", "evidence keygen -o k"):
        code, out, err = with_texts.run(*command.split())
        assert code == 0, out + err
    return with_texts


def test_a_marker_in_every_prompt_answer_and_error_is_in_no_export_but_the_zip_and_the_bundle(released):
    for name in ("report.html", "memo.md", "scores.xlsx", "audit.ipynb", "result.json"):
        assert released.run("export", "plan.json", "-o", name)[0] == 0
        assert marks_in(Path(name).read_bytes()) == [], name
    memo = Path("memo.md").read_text(encoding="utf-8")
    grounds = memo.replace("\\", "").partition("Why not the others")[2]
    assert ("fails the must-pass case case-" in grounds, "Are those the provider's errors?" in memo) == (True, True)
    run_notebook(Path("audit.ipynb").absolute(), stages=True)
    whole = (
        "export plan.json -o study.zip",
        "ledger export 3 -o run.zip",
        "release manifest --key k.pem -o bundle.zip",
    )
    for command in whole:
        code, out, err = released.run(*command.split())
        assert (code, "with any prompts" in " ".join((out + err).split())) == (0, True)
        assert marks_in(Path(command.split()[-1]).read_bytes())


@pytest.mark.parametrize("results", ["plan.json", "trials.csv", "promptfoo.json"])
@pytest.mark.parametrize("name", ["table.csv", "table.parquet"])
def test_import_writes_the_marker_only_when_asked_for_texts(with_texts, results, name):
    assert with_texts.run("import", results, "-o", name)[0] == 0
    assert marks_in(Path(name).read_bytes()) == []
    assert with_texts.run("import", results, "--texts", "-o", name)[0] == 0
    found = " ".join(marks_in(Path(name).read_bytes()))
    expected = ["My name is", "says old", "HTTP 500 for"] if results != "promptfoo.json" else ["Dear", "Refused for"]
    assert [words for words in expected if words not in found] == []


def test_a_notebook_that_cannot_carry_the_trials_has_no_marker_either(with_texts, monkeypatch):
    monkeypatch.setattr(limits, "NOTEBOOK_TRIALS", 1)
    for name in ("audit.ipynb", "study.zip"):
        with_texts.run("export", "plan.json", "-o", name)
    assert marks_in(Path("audit.ipynb").read_bytes()) == []
    assert "The zip holds the original files, with any prompts" in Path("audit.ipynb").read_text(encoding="utf-8")
    run_notebook(Path("audit.ipynb").absolute())


def test_the_notebook_carries_only_the_columns_that_the_plan_reads(with_texts):
    with_texts.run("export", "plan.json", "-o", "audit.ipynb")
    folder = run_notebook(Path("audit.ipynb").absolute())["FOLDER"]
    table = pd.read_csv(folder / "trials.csv")
    assert list(table) == ["candidate", "case", "trial", "task_success", "latency_ms", "error"]
    assert sorted(table["error"].dropna()) == ["error", "error", "timeout"]
    assert sorted(zipfile.ZipFile(f"{folder}.zip").namelist()) == ["study.yaml", "trials.csv"]


@pytest.mark.parametrize("results", ["promptfoo.json", "trials.csv"])
def test_a_prompt_that_tells_candidates_apart_is_in_no_export(project, results):  # noqa: F811
    prompts = [f"{MARK} asks for {style}: {{{{q}}}}" for style in ("less", "more")]
    rows = [
        promptfoo_row(case, model="m", index=at, testIdx=number, id=f"{at}{case}", prompt={"label": each, "raw": each})
        for at, each in enumerate(prompts)
        for number, case in enumerate("xy")
    ]
    table = "model,prompt,case,passed\n" + "".join(f"m,{each},{case},1\n" for each in prompts for case in "wxyz")
    project.write({"promptfoo.json": json.dumps(promptfoo_export(rows, ("m", "m"))), "trials.csv": table})
    assert project.run("init", results, "-o", "first.yaml")[0] == 0
    names = studies.candidates(project.json("evaluate", "first.yaml"))
    assert [bool(re.fullmatch(r"m \[prompt-[0-9a-f]{6}\]", name)) for name in names] == [True, True]
    for name in ("table.csv", "report.html", "memo.md", "scores.xlsx", "audit.ipynb", "result.json"):
        command = ("import", results) if name == "table.csv" else ("export", "first.yaml")
        assert (project.run(*command, "-o", name)[0], marks_in(Path(name).read_bytes())) == (0, []), name


def test_the_notebook_and_the_copy_know_of_a_frozen_case_that_the_trials_lack(project):  # noqa: F811
    project.plan(cases=["x", "y", MARK]).freeze()
    project.run("export", "plan.json", "-o", "audit.ipynb")
    project.run("anonymize", "plan.json", "-o", "copy.zip", "--key", "key.json")
    assert project.json("evaluate", "copy.zip")["eligible"] == marks_in(Path("copy.zip").read_bytes()) == []
    assert run_notebook(Path("audit.ipynb").absolute(), stages=True)["result"].rankings.empty


def exports_with_the_marker(project):  # noqa: F811
    names = ("report.html", "memo.md", "scores.xlsx", "audit.ipynb", "result.json")
    assert [project.run("export", "plan.json", "-o", name)[0] for name in names] == [0] * len(names)
    return [name for name in names if marks_in(Path(name).read_bytes())]


def test_a_rule_that_quotes_a_message_or_a_prompt_is_in_no_export_once_it_has_changed(project):  # noqa: F811
    table = f"candidate,case,ok,error,prompt,risk\na,x,1,Looks fine to {MARK},Is {MARK} in?,very high\n"
    document = studies.on_success(trials=[{"path": "trials.csv", "columns": {"error": "error"}}])
    project.write({"plan.json": json.dumps(document), "trials.csv": table}).freeze()
    marks = {"where": {"prompt": f"Is {MARK} in?", "risk": "very high"}}
    document |= {"answers": {f"error_word.Looks fine to {MARK}": "no-error"}, "requirements": {"must_pass": marks}}
    assert exports_with_the_marker(project.write({"plan.json": json.dumps(document)})) == []
    project.write({"plan.json": json.dumps(document | {"version": "v2"})}).freeze("--reason", "It is answered.")
    assert exports_with_the_marker(project) == []
    memo = Path("memo.md").read_text(encoding="utf-8")
    assert ("answers.error_word." in memo, "very high" in memo) == (True, True)


def test_a_decision_quotes_no_message_after_its_question_has_been_answered(released):
    document = json.loads(Path("plan.json").read_text(encoding="utf-8")) | {"answers": {"error_column": "ignore"}}
    assert exports_with_the_marker(released.write({"plan.json": json.dumps(document)})) == []
