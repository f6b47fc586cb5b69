"""The genuine files of six tools, against the counts in their truth.json."""

import io
import json
import math

import pandas as pd
import pytest

from tests.results import Read
from tests.studies import SHARED

FOLDER = SHARED / "data" / "tool-exports-2"
pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="the outside data is absent")
TRUTH = json.loads((FOLDER / "truth.json").read_text()) if SHARED.is_dir() else {}
if TRUTH:  # folders that hold the same trials several times
    TRUTH["mlflow"] = TRUTH["mlflow/result-df"]
    TRUTH["phoenix"] = {name: each for key in TRUTH if key.startswith("phoenix/") for name, each in TRUTH[key].items()}


def files_of(key):
    """Without folders, as a browser uploads them."""
    path = FOLDER / key
    return {file.name: file.read_bytes() for file in (path.rglob("*.*") if path.is_dir() else [path])}


def total(cells):
    return cells.sum() if cells is not None and cells.notna().any() else None


@pytest.mark.parametrize("key", TRUTH)
def test_the_counts_tokens_costs_and_latencies_are_true(key):
    read = Read(files_of(key))
    trials = read.imported.values.assign(errored=read.imported.trials["errored"])
    assert len(read.imported.candidates) == len(TRUTH[key])
    for name, true in TRUTH[key].items():
        own = trials[read.imported.trials["candidate"].astype(str).str.endswith(name)]
        fine = own[~own["errored"]]
        assert (len(own), own["task_success"].sum()) == (true["trials"], true["passes"])
        assert fine["task_success"].isna().sum() == true["grader_failures"]
        assert own["errored"].sum() == (0 if key.startswith("ragas") else true["errors"])
        for column in ("cost_usd", "input_tokens", "output_tokens"):
            assert total(own[column]) == (true[column] and pytest.approx(true[column]))
        latency = fine["latency_ms"].mean()
        assert latency == pytest.approx(true["mean_latency_ms"] or math.nan, abs=0.001, nan_ok=True)


@pytest.mark.parametrize("key", ["mlflow/result-df", "deepeval", "pydantic-evals", "phoenix"])
def test_a_second_score_is_missing_only_where_its_grader_or_the_provider_failed(key):
    table = Read(files_of(key)).table.rename(columns=str.lower)
    missing = table["brevity"].isna().groupby(table["candidate"], observed=True).sum().to_dict()
    assert missing == {name: true["errors"] + true["other_grader_failures"] for name, true in TRUTH[key].items()}


def test_an_empty_response_of_ragas_raises_a_question_and_may_be_answered(run, tmp_path):
    assert Read(files_of("ragas")).imported.questions[0].kind.code == "empty_answer"
    run("init", FOLDER / "ragas", "-o", tmp_path / "plan.yaml", "--answer", "empty_answer=failed")
    result = json.loads(run("evaluate", tmp_path / "plan.yaml", "--format", "json")[1])
    rates = {each["id"]: each["metrics"]["error_rate"] for each in result["eligible"] + result["ineligible"]}
    assert rates == {name: true["errors"] / true["trials"] for name, true in TRUTH["ragas"].items()}


def test_every_eval_ever_finds_the_aggregate_of_a_file_that_is_named_alone(run, tmp_path):
    (file,) = FOLDER.glob("every-eval-ever/**/mock/*.jsonl")
    run("init", file, "-o", tmp_path / "plan.yaml")
    (only,) = json.loads(run("evaluate", tmp_path / "plan.yaml", "--format", "json")[1])["eligible"]
    assert (only["id"], only["metrics"]["task_success"]) == ("openai-api/openai-api/mock/birch-medium", 16 / 20)


def test_mlflows_python_literals_say_what_its_json_says():
    files = files_of("mlflow/result-df/cedar-small.csv")
    table = pd.read_csv(io.BytesIO(files["cedar-small.csv"]), dtype=str).drop(columns="trace")
    pd.testing.assert_frame_equal(Read({"cedar-small.csv": table.to_csv()}).table, Read(files).table)


@pytest.mark.parametrize("key", ["ragas/cedar-small.csv", "phoenix/cedar-small.csv"])
@pytest.mark.parametrize(
    ("ending", "save"),
    [
        ("csv", lambda table, to: table.to_csv(to, sep=";", decimal=",", encoding="utf-16", lineterminator="\r\n")),
        ("xlsx", lambda table, to: table.to_excel(to)),
        ("parquet", lambda table, to: table.to_parquet(to)),
        ("jsonl", lambda table, to: table.to_json(to, orient="records", lines=True)),
    ],
)
def test_a_table_that_is_saved_in_another_way_has_the_same_trials(key, ending, save):
    save(pd.read_csv(FOLDER / key), saved := io.BytesIO())
    again, first = (Read(files).imported for files in ({f"cedar-small.{ending}": saved.getvalue()}, files_of(key)))
    pd.testing.assert_frame_equal(again.trials, first.trials)
    pd.testing.assert_frame_equal(again.values, first.values)


@pytest.mark.parametrize("tool", ["ragas", "phoenix", "mlflow/result-df"])
@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records"])
def test_each_of_pandas_json_layouts_has_the_same_figures(tool, orient):
    key = f"{tool}/cedar-small.csv"
    again, first = Read({"cedar-small.json": pd.read_csv(FOLDER / key).to_json(orient=orient)}), Read(files_of(key))
    pd.testing.assert_frame_equal(again.table, first.table)
    assert (len(again.table), again.table["task_success"].sum()) == (20, 7 if tool == "phoenix" else 8)
