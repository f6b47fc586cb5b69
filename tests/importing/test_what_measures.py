"""Columns and cells that look like a candidate's figure, and are none."""

import json

import pytest
import yaml

from tests.importing.test_roles import first, plan_of, winners
from tests.results import Read, refused

MODELS, CASES = ["maple"] * 6 + ["larch"] * 6, list("uvwxyz") * 2
PASSED = [1] * 5 + [0] * 4 + [1] * 3
LENGTHS = [9.5, 3.25, 11, 7, 4.5, 8] * 2


def table(**columns):
    return first({"model": MODELS, "case": CASES, "passed": PASSED} | columns)


def test_the_length_of_a_recording_is_no_latency():
    metrics = table(duration_s=LENGTHS, inference_time_s=[1.5] * 6 + [0.25] * 6).evaluated().metrics
    assert metrics["p95_latency_ms"].to_dict() == {"larch": 250, "maple": 1500}
    assert "duration_s" not in metrics


@pytest.mark.parametrize("title", ["price", "Cost ($)", "audio_seconds", "Duration (s)"])
def test_what_all_the_candidates_have_alike_in_each_case_is_no_metric(title):
    assert list(plan_of(table(**{title: LENGTHS}))["metrics"]) == ["task_success"]


@pytest.mark.parametrize(("title", "cells"), [("Duration (s)", [*LENGTHS[:-1], 8.5]), ("Duration (s)", [2] * 12)])
def test_one_difference_or_no_spread_leaves_it_the_latency(title, cells):
    assert "p95_latency_ms" in plan_of(table(**{title: cells}))["metrics"]


def test_a_number_that_stands_only_in_the_first_row_of_each_case_is_no_metric():
    assert list(plan_of(table(Zeile=[1, 2, 3, 4, 5, 6, *[None] * 6]))["metrics"]) == ["task_success"]


def graded(*cells):
    return first({"model": MODELS, "case": CASES, "Status": cells})


def test_cases_that_nobody_ran_are_left_out():
    read = graded("Blocked", *["Pass"] * 4, "Fail", "Not run", "Pass", *["Fail"] * 4)
    assert read.evaluated().metrics["task_success"].to_dict() == {"larch": 0.2, "maple": 0.8}


def test_a_case_that_only_one_did_not_run_is_unknown_and_never_passed_over():
    read = graded("Skipped", *["Pass"] * 5, "Fail", *["Pass"] * 5)
    assert plan_of(read)["trials"][0]["values"]["task_success"]["map"] == {"Skipped": "unknown"}
    assert read.evaluated().metrics["task_success"].isna().to_dict() == {"larch": False, "maple": True}


def test_another_stray_word_is_refused_with_its_row():
    assert "t.csv, row 3" in refused({"t.csv": "model,case,Status\nm,x,Pass\nm,y,Pas\nn,x,Fail\nn,y,Pass\n"})


@pytest.mark.parametrize("other", ["execution_match", "tests_passed", "judge_correct"])
def test_an_exact_match_does_not_decide_beside_another_grader(other):
    read = first({"model": MODELS, "case": CASES, "exact_match": PASSED, other: PASSED[::-1]})
    assert (list(plan_of(read)["metrics"]), winners(read)) == (["exact_match", other], [])


def test_an_exact_match_decides_beside_a_check_of_the_form():
    assert winners(first({"model": MODELS, "case": CASES, "exact_match": PASSED, "valid_json": PASSED[::-1]})) == [
        "maple"
    ]


def test_a_status_message_with_only_rate_limits_holds_the_errors():
    read = table(statusMessage=[""] * 5 + ["429 rate limit"] + [""] * 6)
    assert read.evaluated().metrics["error_rate"].tolist() == pytest.approx([0, 1 / 6], abs=1e-6)


def test_a_throughput_is_better_when_higher_and_no_rival_of_a_score():
    speeds = {"Throughput (req/s)": range(12), "tokens_per_sec": range(12)}
    read = first({"model": MODELS, "case": CASES, "quality": [0.9] * 6 + [0.5] * 6} | speeds)
    assert {each["better"] for each in plan_of(read)["metrics"].values()} == {"higher"}
    assert winners(read) == ["maple"]


@pytest.mark.parametrize(("name", "dump"), [("t.json", json.dumps), ("t.yaml", yaml.safe_dump)])
@pytest.mark.parametrize(
    ("models", "more", "own"),
    [(("a", "b"), {"n_test": 850}, {}), (("a", "b"), {}, {"eval_loss": 0.5}), (("bert-base", "xgboost"), {}, {})],
)
def test_figures_keyed_by_model_are_a_summary(name, dump, models, more, own):
    results = {model: {"f1": f1, "recall": 0.5} | own for model, f1 in zip(models, (0.75, 0.5), strict=True)}
    read = Read({name: dump({"experiment": "invoices", **more, "results": results})})
    assert read.evaluated().metrics["f1"].to_dict() == dict(zip(models, (0.75, 0.5), strict=True))


def test_a_vendor_may_stand_before_the_models_under_any_title():
    read = Read({"t.csv": "Vendor,Option,Accuracy\nOpenAI,gpt-4o,0.9\nOpenAI,o3,0.7\nAnthropic,Claude,0.8\n"})
    assert read.imported.candidates == ["Claude", "gpt-4o", "o3"]


def test_a_few_cases_that_say_they_were_not_run_are_skipped_and_empty_ones_are_not():
    def rates(cell):
        cells = [cell, *["Pass"] * 9, *["Fail"] * 15, *["Pass"] * 15]
        table = {"model": ["maple"] * 20 + ["larch"] * 20, "case": [f"c{at}" for at in range(20)] * 2, "Status": cells}
        return first(table).evaluated().metrics["task_success"].dropna().to_dict()

    assert rates("Blocked") == pytest.approx({"larch": 0.75, "maple": 9 / 19}, abs=1e-6)
    assert rates("") == {"larch": 0.75}


@pytest.mark.parametrize("cases", [{"case": ["x", "y"] * 2, "model": list("aabb")}, {"model": list("abcd")}])
def test_an_accuracy_up_to_ten_is_a_grade_and_no_percentage(cases):
    assert plan_of(first(cases | {"Accuracy": [4, 5, 3, 4]}))["metrics"] == {"Accuracy": {"better": "higher"}}


def test_an_error_rate_up_to_ten_is_a_percentage():
    assert plan_of(first({"model": list("ab"), "Error rate": [4.5, 3]}))["metrics"]["Error rate"]["unit"] == "%"
