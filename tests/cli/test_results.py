"""init, import, export, anonymize and schema."""

import json
import os

import pandas as pd
import pytest

from tests import studies
from tests.results import as_bytes, inspect_log, inspect_sample, lm_eval_run, lm_eval_sample
from tests.studies import EXAMPLE, TRIALS, candidates, plan

TWO_SCORES = {"grade": {"value": "P"}, "includes": {"value": "C", "explanation": "Found"}}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs").mkdir()
    for model in "mn":
        (tmp_path / "logs" / f"{model}.json").write_bytes(
            as_bytes(inspect_log([inspect_sample(scores=TWO_SCORES)], model=model))
        )
    (tmp_path / "logs" / "README.md").write_text("Notes")
    (tmp_path / "logs" / "cases.csv").write_text("id,question\n1,Why?\n")
    studies.write(tmp_path, plan())
    return tmp_path


def evaluated(run, study):
    code, out, _ = run("evaluate", study, "--format", "json")
    assert code == 0
    return json.loads(out)


def test_init_keeps_the_choice_of_success_and_finds_the_files_from_the_plan(run):
    code, out, err = run("init", "logs", "--success", "includes", "-o", "plans/new/plan.yaml")
    assert (code, out) == (0, "")
    assert "Read 2 rows in 2 files, and kept 2 trials" in err
    assert "Passed over 2 files" in err
    assert [entry["score"] for entry in evaluated(run, "plans/new/plan.yaml")["eligible"]] == [1, 1]


def test_init_writes_no_input_into_the_plans_comments(run, folder):
    (folder / "r.csv").write_text("model,question,passed\na,Where is Jo?,1\nb,Where is Jo?,0\n", encoding="utf-8")
    assert run("init", "r.csv", "-o", "first.yaml")[0] == 0
    text = (folder / "first.yaml").read_text(encoding="utf-8")
    assert ("Where is Jo" in text, "# exclude: {case-" in text) == (False, True)


def test_init_without_results_writes_a_plan_to_fill_in(run, folder):
    assert run("init", "-o", "plan.yaml")[0] == 0
    (folder / "trials.csv").write_bytes((studies.ROOT / "fixtures" / "template" / "trials.csv").read_bytes())
    assert evaluated(run, "plan.yaml")["eligible"]


def test_import_writes_one_table_and_never_takes_it_for_more_trials(run):
    for name in ("logs/all.parquet", "all.csv"):
        assert run("import", "logs", "--success", "grade", "--texts", "-o", name)[0] == 0
    for table in (pd.read_parquet("logs/all.parquet"), pd.read_csv("all.csv")):
        assert table[["candidate", "task_success", "grade", "reason"]].to_numpy().tolist() == [
            [name, 0, 0.5, "includes: Found"] for name in "mn"
        ]


def test_import_finds_the_results_file_beside_the_samples(run, folder):
    files = lm_eval_run("real-name", [lm_eval_sample()])
    for name, content in files.items():
        (folder / name).write_bytes(as_bytes(content))
    assert run("import", max(files), "-o", "t.csv")[0] == 0
    assert pd.read_csv("t.csv")["candidate"].tolist() == ["real-name"]


def test_import_of_a_plan_applies_its_mapping_and_prices(run, folder):
    source = {"path": "trials.csv", "rename": {"a": "z"}, "where": {"case": "x"}}
    studies.write(folder, plan(trials=[source], candidates={"z": {"prices": {"request": 2}}}))
    assert run("import", "study.json", "-o", "t.csv")[0] == 0
    assert pd.read_csv("t.csv")[["candidate", "trial", "ms", "cost_usd"]].to_numpy().tolist()[:2] == [
        ["z", 1, 100, 2],
        ["z", 2, 200, 2],
    ]


def test_import_keeps_labels_and_says_which_columns_it_leaves_out(run, folder):
    rows = (
        f"{name},c{case},1,de,{('Tariffs', 'Roaming')[case % 2]},0.{case},r-{name}{case},{city},Hello{case},Be brief\n"
        for name, city in (("a", "Paris"), ("b", "Lyon"))
        for case in range(4)
    )
    header = "model,case,passed,language,area,tone,request_id,col1,col2,col3\n"
    (folder / "r.csv").write_text(header + "".join(rows), encoding="utf-8")
    code, _, err = run("import", "r.csv", "-o", "t.csv")
    assert (code, err.endswith('which --texts writes too: "col1", "col2" and "col3".\n')) == (0, True)
    assert list(pd.read_csv("t.csv"))[3:] == ["task_success", "language", "area", "tone", "request_id"]


@pytest.mark.parametrize(
    "use",
    [{"cluster": "passage"}, {"cluster": "prompt"}, {"requirements": {"must_pass": {"where": {"prompt": "Hi Jo"}}}}],
)
def test_import_writes_no_prompt_that_the_plan_groups_or_marks_cases_by(run, folder, use):
    document = studies.on_success(trials=[{"path": "trials.csv"}], slices=["question type"], **use)
    passage = "Jo Doe wrote to us on Monday about a lost card"
    rows = "".join(f"a,{case},1,Hi Jo,{passage},Lost or stolen cards\n" for case in "xy")
    (folder / "trials.csv").write_text(f"candidate,case,ok,prompt,passage,question type\n{rows}", encoding="utf-8")
    (folder / "p.json").write_text(json.dumps(document), encoding="utf-8")
    assert run("import", "p.json", "-o", "t.csv")[2].endswith('"prompt" and "passage".\n')
    assert list(pd.read_csv("t.csv"))[3:] == ["ok", "question type"]


def test_import_keeps_ordinary_topics_and_dates_and_no_answer_that_is_a_number(run, folder):
    kinds = ("multi-hop,Shipping (EU)", "lookup,Women's shoes")
    rows = "".join(f"a,{case},1,{kinds[case % 2]},0{case + 1}/12/2026,471{case},4711\n" for case in range(4))
    header = "model,case,passed,question_type,topic,day,model_answer,Expected output\n"
    (folder / "r.csv").write_text(header + rows, encoding="utf-8")
    assert run("import", "r.csv", "-o", "t.csv")[2].endswith('"model_answer" and "Expected output".\n')
    assert list(pd.read_csv("t.csv"))[4:] == ["question_type", "topic", "day"]


def test_import_asks_about_a_message_that_may_be_no_error_before_it_leaves_that_out(run, folder):
    rows = "candidate,case,ok,error\na,x,1,Looks fine to Priya\na,y,0,HTTP 429 for Priya\n"
    (folder / "r.csv").write_text(rows, encoding="utf-8")
    document = studies.on_success(trials=[{"path": "r.csv", "columns": {"error": "error"}}])
    (folder / "p.json").write_text(json.dumps(document), encoding="utf-8")
    code, _, err = run("import", "p.json", "-o", "t.csv")
    assert (code, "Is that an error?" in err) == (2, True)
    (folder / "p.json").write_text(json.dumps(document | {"answers": {"error_word": "no-error"}}), encoding="utf-8")
    assert run("import", "p.json", "-o", "t.csv")[0] == 0
    assert pd.read_csv("t.csv")["error"].fillna("").tolist() == ["", "rate limit"]


def test_export_anonymize_and_restore(run, folder):
    assert run("export", "study.json", "-o", "s.zip")[0] == 0
    assert evaluated(run, "s.zip") == evaluated(run, "study.json")
    assert run("anonymize", "s.zip", "-o", "a.zip", "--key", "key.json")[0] == 0
    assert os.name == "nt" or (folder / "key.json").stat().st_mode & 0o077 == 0
    assert sorted(candidates(evaluated(run, "a.zip"))) == ["candidate-1", "candidate-2"]
    assert run("anonymize", "a.zip", "--restore", "--key", "key.json", "-o", "b.zip")[0] == 0
    assert evaluated(run, "b.zip")["eligible"] == evaluated(run, "study.json")["eligible"]


def test_a_fixture_stays_a_fixture(run, folder):
    assert run("anonymize", EXAMPLE, "-o", "a.json", "--key", "key.json")[0] == 0
    assert list(json.loads((folder / "a.json").read_text())) == ["version", "decision", "candidates"]


def test_schema(run):
    assert json.loads(run("schema", "plan")[1])["required"][0] == "format"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("init logs -o p.yaml", 'The options are "grade" and "includes".'),
        ("init trials.csv -o old.yaml", "may hold your edits"),
        ("init trials.csv -o p.json", "End its name in .yaml"),
        ("init absent.csv -o p.yaml", "no such file"),
        ("init study.json -o p.yaml", "this is a study, not results"),
        ("init trials.csv --sheet A -o p.yaml", "none of the files is an Excel workbook"),
        ("import trials.csv -o trials.csv", "one of the files that the command reads"),
        ("import logs -o logs/cases.csv", "one of the files that the command reads"),
        ("import study.json -o trials.csv", "one of the files that the command reads"),
        ("import trials.csv -o t.xlsx", ".csv or .parquet"),
        (f"import {EXAMPLE.name} -o t.csv", "no plan that names result files"),
        ("export study.json -o s.pdf", "End it in .html, .pptx, .md, .xlsx, .ipynb, .json or .zip. For a PDF"),
        ("export study.json -o study.json", "one of the files that the command reads"),
        ("anonymize study.json -o a.yaml --key k.json", "End its name in .zip"),
        ("anonymize study.json -o a.zip --key old.yaml", "the only key to another copy"),
        ("anonymize study.json -o a.zip --key trials.csv", "one of the files that the command reads"),
        ("anonymize study.json -o a.zip --key a.zip", "Choose another name"),
        ("anonymize study.json -o trials.csv/a.zip --key k.json", "cannot be written"),
        ("evaluate logs/m.json", "scorecard init"),
    ],
)
def test_a_refusal_changes_no_file(run, folder, command, words):
    (folder / "old.yaml").write_text(TRIALS)
    (folder / EXAMPLE.name).write_bytes(EXAMPLE.read_bytes())
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    code, out, err = run(*command.split())
    assert (code, out, err.startswith("scorecard error:")) == (2, "", True)
    assert words in err
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before
