"""Tables with a row for each metric, and cells such as 45/50."""

import pandas as pd
import pytest

import scorecard
from scorecard.loading import load_study
from scorecard.readers.files import File, FileTree
from scorecard.study.trial_texts import read_texts
from tests.asking import asked, figures, rows, winners
from tests.results import Read, refused, workbook
from tests.studies import one_fault, plan, result

FIGURES = {
    "maple": {"passed": [1, 1, 1, 0], "toxicity": [0.1, 0.1, 0.2, 0.2], "latency_s": [1, 2, 3, 4]},
    "larch": {"passed": [1, 0, 0, 0], "toxicity": [0.9, 0.9, 0.8, 0.8], "latency_s": [5, 6, 7, 8]},
}
TIDY = pd.DataFrame(
    [
        (model, f"q{at}", metric, value)
        for model, own in FIGURES.items()
        for metric, values in own.items()
        for at, value in enumerate(values)
    ],
    columns=["model", "case", "metric", "value"],
)
SOURCE = {"path": "trials.csv", "columns": {"candidate": "model"}}


def csv(frame):
    return frame.to_csv(index=False)


def evaluated(table, name="t.csv"):
    return Read({name: table}).evaluated().to_dict()


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("t.csv", csv(TIDY)),
        ("t.csv", TIDY.sample(frac=1, random_state=1).to_csv()),
        ("t.csv", csv(TIDY.set_axis(["Model", "Frage", "name", "Score"], axis="columns"))),
        ("t.csv", csv(TIDY.set_axis(["model", "case", "evaluator", "score"], axis="columns"))),
        ("t.csv", csv(TIDY.assign(reason=[f"because {at}" for at in range(24)]))),
        ("t.jsonl", TIDY.to_json(orient="records", lines=True)),
        ("t.parquet", TIDY.to_parquet()),
        ("t.xlsx", workbook(runs=[list(TIDY), *TIDY.to_numpy().tolist()])),
    ],
    ids=["plain", "shuffled", "other titles", "evaluators", "reasons", "json", "parquet", "excel"],
)
def test_each_metric_is_a_figure_of_its_own_and_each_trial_counts_once(name, table):
    record = evaluated(table, name)
    assert figures(record, "task_success") == {"larch": 0.25, "maple": 0.75}
    assert figures(record, "toxicity") == {"larch": 0.85, "maple": 0.15}
    assert figures(record, "p95_latency_ms") == {"larch": 8000, "maple": 4000}
    assert figures(record, "trial_count") == {"larch": 4, "maple": 4}
    assert (asked(record), winners(record)) == ({}, ["maple"])


def test_a_dataframe_is_read_alike():
    study = scorecard.load(scorecard.propose(TIDY), trials=TIDY)
    assert scorecard.evaluate(study).metrics["task_success"].to_dict() == {"larch": 0.25, "maple": 0.75}


@pytest.mark.parametrize("numbered", [True, False])
def test_repeats_stay_repeats(numbered):
    twice = pd.concat([TIDY.assign(trial=1), TIDY.assign(trial=2, value=TIDY["value"].where(TIDY["value"] < 1, 1))])
    record = evaluated(csv(twice if numbered else twice.drop(columns="trial")))
    assert figures(record, "min_trials_per_case") == {"larch": 2, "maple": 2}


def test_a_missing_row_is_a_missing_value():
    assert figures(evaluated(csv(TIDY.drop(index=3))), "task_success") == {"larch": 0.25, "maple": None}


def test_an_error_in_any_row_is_the_trials():
    record = evaluated(csv(TIDY.assign(error=["none"] * 7 + ["HTTP 503"] + ["none"] * 16)))
    assert figures(record, "error_rate") == {"larch": 0, "maple": 0.25}


def test_a_column_of_units_converts_each_row():
    lines = ["a,x,passed,1,", "a,x,latency,2,s", "b,x,passed,1,", "b,x,latency,900,ms"]
    assert figures(evaluated(rows("model,case,metric,value,unit", *lines)), "p95_latency_ms") == {"a": 2000, "b": 900}


def test_one_row_for_each_model_and_metric_is_a_summary():
    lines = ["a,accuracy,0.9", "a,n,50", "b,accuracy,0.6", "b,n,50"]
    record = evaluated(rows("model,metric,value", *lines))
    assert (figures(record, "task_success"), figures(record, "case_count")) == (
        {"a": 0.9, "b": 0.6},
        {"a": 50, "b": 50},
    )


def test_the_texts_of_the_trials_are_found():
    read = Read({"t.csv": csv(TIDY.assign(output=TIDY["model"] + " says so"))})
    assert (
        read_texts(load_study(File("plan.yaml", read.plan.encode()), FileTree(read.files)))["output"].tolist()
        == ["maple says so"] * 4 + ["larch says so"] * 4
    )


def test_a_faulty_cell_is_named_by_its_own_row():
    table = csv(TIDY).replace("maple,q1,toxicity,0.1", "maple,q1,toxicity,high")
    document = plan(metrics={"toxicity": {"better": "higher"}}, weights={"toxicity": 1}, trials=[SOURCE])
    assert "row 7, column toxicity" in one_fault(document, table)


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (csv(TIDY.rename(columns={"metric": "Größe"})), '"Größe" seems to say which metric'),
        (rows("case,metric,gpt-4,claude", "x,f1,1,0", "x,bias,0,1", "y,f1,1,0.5", "y,bias,0,1"), "which metric"),
        (rows("model,Größe,Zahl", "a,accuracy,0.9", "a,bias,0.1", "b,accuracy,0.5", "b,bias,0.9"), "which metric"),
        (csv(TIDY).replace("maple,q1,passed", "maple,q1,"), "row 3, column metric: the cell is empty"),
        (csv(TIDY).replace("maple,q1,passed", "maple,q1,Passed"), '"passed" cannot be told from "Passed"'),
    ],
    ids=["unknown title", "a column for each model", "no cases", "no name", "two spellings"],
)
def test_what_cannot_be_widened_is_refused(table, said):
    assert said in refused({"t.csv": table})


def test_a_plan_that_averages_over_the_metrics_is_asked_and_one_that_picks_its_rows_is_not():
    def judged(source, **changes):
        metrics = {"value": {"better": "higher"}}
        document = plan(metrics=metrics, weights={"value": 1}, trials=[SOURCE | source], **changes)
        return result(document, csv(TIDY[TIDY["metric"] != "latency_s"]))

    assert (asked(judged({})), winners(judged({}))) == ({"mixed_metrics": ["larch", "maple"]}, [])
    assert figures(judged({}, answers={"mixed_metrics": "together"}), "value") == {"larch": 0.55, "maple": 0.45}
    assert figures(judged({"where": {"metric": "passed"}}), "value") == {"larch": 0.25, "maple": 0.75}


@pytest.mark.parametrize(
    "table",
    [
        rows("model,passed,quality", "a,45/50,0.5", "b,30/50,0.6"),
        rows("model,passed,quality", "a,45 of 50,0.5", "b,45/50 (90%),0.6"),
        rows("model,case,tests,quality", "a,x,45/50,0.5", "a,y,4/5,0.5", "b,x,3/50,0.6", "b,y,1/5,0.6"),
        rows("case,gpt-4,claude", "x,4/5,3/5", "y,5/5,1/5"),
        rows("model,case,score", "a,x,0.5", "a,y,0.5", "b,x,0.25", "b,y,3/4"),
    ],
)
def test_a_fraction_that_may_decide_is_refused(table):
    assert "which is two numbers. Write the share" in refused({"t.csv": table})


def test_a_fraction_beside_success_is_reported_and_one_that_is_an_answer_is_not():
    read = Read({"t.csv": rows("model,case,passed,steps,answer", "a,x,1,3/4,1/2", "b,x,0,1/4,1/3")})
    assert ('"steps" is not read' in read.report, '"answer"' in read.report) == (True, False)


def test_a_file_for_each_metric_is_refused():
    assert "below one header" in refused({f"{name}.csv": csv(own) for name, own in TIDY.groupby("metric")})


def test_the_report_counts_the_rows_of_the_file():
    assert Read({"t.csv": csv(TIDY)}).report.startswith("Read 24 rows in 1 file, and kept 8 trials")


def test_metrics_under_a_graders_title_are_never_averaged_in_silence():
    graded = TIDY[TIDY["metric"] != "latency_s"].set_axis(["model", "case", "Bewerter", "score"], axis="columns")
    assert "which metric each row holds" in refused({"t.csv": csv(graded)})
    unknown = graded.replace({"passed": "tone", "toxicity": "wit"})
    assert 'every value of "Bewerter", and those count as repeats' in Read({"t.csv": csv(unknown)}).report
    assert "repeats" not in Read({"t.csv": csv(unknown[unknown["Bewerter"] == "tone"])}).report


@pytest.mark.parametrize("title", ["scorer", "grader"])
def test_one_scorer_for_each_case_gives_one_metric(title):
    table = f"model,case,{title},score\na,x,exact_match,1\na,y,llm_judge,0\nb,x,exact_match,1\nb,y,llm_judge,1\n"
    assert figures(evaluated(table), "task_success") == {"a": 0.5, "b": 1}


def test_two_judges_of_each_answer_are_repeats():
    table = "model,case,judge_model,passed\na,x,gpt-judge,1\na,x,claude-judge,0\na,y,gpt-judge,1\na,y,claude-judge,1\n"
    assert figures(evaluated(table), "task_success") == {"a": 0.75}
