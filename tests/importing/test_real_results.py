"""The readers on genuine files. Expected counts come from the data sets' own notes and tables."""

import re
from functools import cache

import pandas as pd
import pytest

from tests.results import EXPORTS, Read, on_disk, refused
from tests.studies import SHARED, needs_shared

pytestmark = needs_shared
DATA = SHARED / "data"


def documented(section):
    """The table under that heading of the exports' README."""
    text = (EXPORTS / "README.md").read_text(encoding="utf-8").split(f"## {section}/")[1].split("\n## ")[0]
    header, _, *rows = (
        [cell.strip() for cell in line.strip("|").split("|")] for line in re.findall(r"(?m)^\|.*", text)
    )
    return pd.DataFrame(rows, columns=header)


@cache
def export(path, *success):
    """Several tests look at the same one."""
    return Read(on_disk(EXPORTS / path), *success)


def counts(read):
    """Trials, passes, errors and cached of each candidate, by its model's name."""
    table = read.table.assign(errored=read.table.get("error", "") != "", cached=read.table.get("cached", False))
    return sorted(
        (model(name), len(own), int(own["task_success"].sum()), int(own["errored"].sum()), int(own["cached"].sum()))
        for name, own in table.groupby("candidate")
    )


def model(name):
    return re.split(r" [\[(]", name)[0].removeprefix("openai-api/mock/")


def expected(rows):
    return sorted(
        (model(name), *map(int, rest))
        for name, *rest in rows[["candidate", "trials", "passes", "errors", "cached"]].to_numpy()
    )


@pytest.mark.parametrize(
    "name",
    [f"{stem}.{end}" for stem in ("four-models", "same-id") for end in ("json", "jsonl", "csv")]
    + [f"{stem}.{end}" for stem in ("two-prompts", "v0.126-first") for end in ("json", "csv")]
    + ["judge.json", "cache-first.jsonl", "cache-second.json", "v0.126-cached.jsonl"],
)
def test_promptfoo(name):
    read = export(f"promptfoo/{name}")
    rows = documented("promptfoo")
    assert counts(read) == expected(rows[rows["stem"] == name.rpartition(".")[0]])
    assert read.table.groupby(["candidate", "case"]).size().eq(3).all()
    assert read.imported.comparisons == []
    assert len(read.evaluated().rankings) == len(read.trials)


@pytest.mark.parametrize(
    "folder",
    [
        "four-models",
        "cache-first",
        "cache-second",
        "json-errored-sample",
        "same-model",
        "time-limit",
        "cancelled",
        "error-then-retry",
    ],
)
def test_inspect(folder):
    read = export(f"inspect/{folder}", "triage_grade")
    rows = documented("inspect")
    rows = rows[(rows["folder"] == folder) & ~rows["candidate"].str.endswith("(error)")]
    assert counts(read) == expected(rows.assign(errors=3) if folder == "time-limit" else rows)
    assert read.column("triage_grade").count(0.5) == rows["P"].astype(int).sum()
    assert len(read.evaluated().rankings) == len(rows)


def test_an_inspect_log_that_ended_in_an_error():
    read = Read(on_disk(min((EXPORTS / "inspect" / "error-then-retry").iterdir())))
    assert counts(read) == [("cedar-small", 17, 6, 1, 0)]
    assert read.notices["cancelled"].count == 2
    assert [(each.number, each.other) for each in read.notices["not_as_planned"].details] == [(17, 24)]


@pytest.mark.parametrize("kind", ["first", "vote"])
def test_lm_eval(kind):
    read = Read(on_disk(EXPORTS / "lm-eval"), kind)
    assert counts(read) == expected(documented("lm-eval").rename(columns={f"passes, `{kind}`": "passes"}))
    assert "ticket" not in read.table  # the question is no metadata
    assert set(read.table["language"]) >= {"en", "de"}


def test_among_several_scorings_the_user_chooses():
    assert '"exact_match,first" and "exact_match,vote"' in refused(on_disk(EXPORTS / "lm-eval"))
    assert '"triage_grade", "fields.valid_json"' in refused(on_disk(EXPORTS / "inspect" / "four-models"))


@pytest.mark.parametrize(
    ("paths", "trials"),
    [
        # Only birch-medium's four errors were sent anew.
        (["promptfoo/cache-first.jsonl", "promptfoo/cache-second.json"], [24, 24, 24, 28]),
        (["promptfoo/v0.126-first.json", "promptfoo/v0.126-cached.jsonl"], [18, 19, 21]),
        (["inspect/cache-first", "inspect/cache-second"], [24]),
        (["promptfoo/same-id.json", "promptfoo/same-id.jsonl", "promptfoo/same-id.csv"], [15] * 4),
        (["promptfoo/two-prompts.json", "promptfoo/two-prompts.csv"], [24, 24]),
    ],
)
def test_only_requests_that_were_really_sent_count(paths, trials):
    success = ["triage_grade"] if paths[0].startswith("inspect") else []
    assert sorted(Read(on_disk(*(EXPORTS / path for path in paths)), *success).trials.values()) == trials


def test_namesakes_are_told_apart_by_what_differs():
    names = Read(on_disk(EXPORTS / "inspect" / "same-model")).table.groupby("candidate")["task_success"].sum()
    assert names.to_dict() == {
        "openai-api/mock/aster-large [temperature=0]": 21,
        "openai-api/mock/aster-large [temperature=1]": 14,
    }
    names = export("promptfoo/same-id.json").table.groupby("candidate")["task_success"].sum()
    assert names["openai:chat:dune-local [temperature=1]"] == 7


@pytest.mark.parametrize("path", ["promptfoo/four-models.json", "inspect/four-models"])
def test_tokens_at_the_documented_prices_give_the_recorded_cost(path):
    table = export(path, *(["triage_grade"] if "inspect" in path else [])).table
    aster = table[table["candidate"].str.endswith("aster-large")]
    assert list((5 * aster["input_tokens"] + 15 * aster["output_tokens"]) / 1e6) == pytest.approx(
        list(aster["cost_usd"])
    )
    assert table.loc[table["candidate"].str.endswith("dune-local"), ["cost_usd", "input_tokens"]].isna().all(axis=None)


def test_the_graders_tokens_are_left_out():
    judged = export("promptfoo/judge.json").table
    assert judged.loc[judged["candidate"].str.endswith("birch-medium"), "input_tokens"].sum() == 381  # not 4,634
    (log,) = (DATA / "inspect-r-eval" / "raw" / "eval").glob("*security-guide*")
    assert Read(on_disk(log)).table.set_index("case").loc["1", "input_tokens"] == 61  # not model_usage's 312


@pytest.mark.parametrize(
    ("name", "folder", "same_names"),
    [
        ("inspect-r-eval", "raw/json", False),
        ("llmperf-70b", "raw/individual", False),
        ("lm-eval-gemma", "raw/mmlu_pro_plus", True),
        ("promptfoo-multiplication", "raw", True),
        ("tau-bench-airline", "raw", False),
    ],
)
@pytest.mark.slow
def test_raw_files_give_the_successes_of_their_data_set(name, folder, same_names):
    read = Read(on_disk(DATA / name / folder))
    truth = pd.read_csv(DATA / name / "trials.csv", dtype=str)
    truth["task_success"] = truth["task_success"].isin(["true", "1.0"])

    def by_case(table):
        cases = table["case"] if table["case"].nunique() > 1 else table["case"].map(lambda _: "the load")
        sums = table.groupby(["candidate", cases])["task_success"].agg(["sum", "size"]).astype(int)
        return {name: list(own.droplevel(0).itertuples(name=None)) for name, own in sums.groupby("candidate")}

    assert sorted(by_case(read.table).values()) == sorted(by_case(truth).values())
    assert not same_names or by_case(read.table) == by_case(truth)
    assert len(read.evaluated().rankings) == truth["candidate"].nunique()


@pytest.mark.slow
def test_seconds_become_milliseconds_in_the_load_test():
    table = Read(on_disk(DATA / "llmperf-70b" / "raw" / "individual")).table
    truth = pd.read_csv(DATA / "llmperf-70b" / "trials.csv")
    assert sorted(table.loc[table["error"] == "", "latency_ms"]) == pytest.approx(sorted(truth["latency_ms"].dropna()))


@pytest.mark.slow
def test_the_quirks_of_the_real_sets_are_reported():
    read = Read(on_disk(DATA / "promptfoo-multiplication" / "raw"))
    assert (read.table["latency_ms"].notna().sum(), (read.table["error"] != "").sum()) == (14, 0)
    assert "cost_usd" not in read.table
    assert 'always fails 1 case: "987,654,321 x 123,456,789"' in read.report
    assert "3 of 100" in Read(on_disk(DATA / "lm-eval-gemma" / "raw" / "mmlu_pro_plus")).report
    assert "grader_called_otherwise" in Read(on_disk(DATA / "inspect-r-eval" / "raw" / "json")).notices
    questions = Read(on_disk(DATA / "inspect-r-eval" / "raw" / "eval")).imported.questions
    assert [each.kind.code for each in questions] == ["unlike_grading"]
    assert "cost_usd" not in Read(on_disk(DATA / "tau-bench-airline" / "raw")).table  # it is the simulated user's
