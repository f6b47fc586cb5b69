"""Reading a table with one row for each candidate."""

import io

import pandas as pd
import pytest

import scorecard
from scorecard.importing.imported import import_sources
from tests import studies
from tests.asking import asked, eligible, figures, winners
from tests.studies import candidates, one_fault, result
from tests.summaries import METRICS, SOURCE, TABLE, one_column, summary_plan, with_everything, without_counts

NEEDS_TRIALS = "needs single trials"
UNLISTED = {"summary": {"cases": "n", "totals": ["passes"]}}


def test_totals_are_divided_and_each_candidate_has_its_own_count():
    record = result(*with_everything())
    assert figures(record, "success") == {"alder": 0.4, "larch": 0.7, "maple": 0.9}
    assert figures(record, "avg_cost") == {"alder": 0.02, "larch": 0.05, "maple": 0.2}
    assert figures(record, "mean_ms") == {"alder": 300, "larch": 400, "maple": 900}
    assert figures(record, "trial_count") == figures(record, "case_count") == {"alder": 50, "larch": 100, "maple": 200}
    assert {each["id"]: each["score"] for each in record["eligible"]} == {"larch": 0.75, "maple": 0.88}
    assert record["monthly"]["costs"] == {"alder": 20, "larch": 50, "maple": 200}
    assert (record["summaries"], record["coverage"]["compared_cases"], asked(record)) == (True, 50, {})
    assert (
        record["formulas"]["metrics"]["avg_cost"]["figure"] == "the summary's total of total_cost / its count of cases"
    )
    assert record["formulas"]["metrics"]["mean_ms"]["figure"] == "mean_ms as the summary reports it"


def test_what_only_trials_could_tell_is_null():
    record = result(*with_everything())
    maple = record["switching"]["challengers"][1]
    assert (record["switching"]["decision"], maple["id"], maple["monthly_cost_difference"]) == ("switch", "maple", 150)
    assert [maple[key] for key in ("worse_cases", "better_cases", "tied_case_count")] == [None] * 3
    assert candidates(record)["maple"]["errored_trials"] is None


def test_without_a_column_of_cases_the_counts_are_unknown():
    document, table = without_counts()
    record = result(document, table)
    assert winners(record) == ["maple"]
    assert {*figures(record, "trial_count").values(), *figures(record, "case_count").values()} == {None}
    assert studies.study(document, table).size == "3 candidates, summaries with no count of cases"
    gated = result(document | {"requirements": {"min_trials_per_case": 1}}, table)
    assert candidates(gated)["maple"]["gate_failures"] == ["trials_per_case_unverified"]


def test_a_total_without_its_count_is_unknown():
    maple = candidates(result(summary_plan(), TABLE.replace("maple,200", "maple,")))["maple"]
    assert (maple["metrics"]["success"], maple["metrics"]["mean_ms"]) == (None, 900)
    assert "its summary has no count of cases" in maple["gates"][0]["reason"]


def test_repeats_cannot_be_shown_by_a_summary():
    record = result(summary_plan(requirements={"min_trials_per_case": 3}), TABLE)
    gate = candidates(record)["maple"]["gates"][0]
    assert (gate["status"], NEEDS_TRIALS in gate["reason"]) == ("unverified", True)


@pytest.mark.parametrize(
    ("title", "cells", "metric"),
    [
        ("accuracy", ["0.88", "0.8"], {"min": 0.85}),
        ("accuracy", ["88%", "80%"], {"min": 0.85}),
        ("accuracy", ["88.0", "80.0"], {"min": 85, "unit": "%"}),
        ("accuracy", ["88%", "80%"], {"min": 85, "unit": "%"}),
        ("accuracy", ["0.88", "0.8"], {"min": 85, "unit": "%"}),
        ("Accuracy (%)", ["88", "80"], {"min": 85}),
        ("passes", ["198", "180"], {"min": 85, "unit": "%", "totals": ["passes"]}),
    ],
)
def test_a_rate_is_the_same_however_it_is_written(title, cells, metric):
    document, table = one_column(title, cells, **metric)
    record = result(document, table)
    assert (figures(record, title), eligible(record), asked(record)) == ({"a": 0.88, "b": 0.8}, ["a"], {})
    assert record["eligible"][0]["score"] == 0.88
    assert studies.study(document, table).summaries.passes[title] == {"a": (198, 198, 225), "b": (180, 180, 225)}


def test_a_small_rate_in_percent_is_not_guessed():
    document, table = one_column("error_rate", ["0.5", "0.2"], 1000, better="lower", max=2, unit="%")
    assert list(asked(result(document, table))) == ["fractions.error_rate"]
    answered = result(document | {"answers": {"fractions.error_rate": "percent"}}, table)
    assert figures(answered, "error_rate") == {"a": 0.005, "b": 0.002}


def test_a_column_called_total_is_asked_about():
    record = result(summary_plan(UNLISTED), TABLE)
    assert asked(record) == {"run_total.total_cost": ["alder", "larch", "maple"]}
    assert set(figures(record, "avg_cost").values()) == {None}
    for answer, cost in (("total", 0.2), ("per-case", 40)):
        assert (
            figures(result(summary_plan(UNLISTED, answers={"run_total": answer}), TABLE), "avg_cost")["maple"] == cost
        )


def test_a_total_is_listed_in_any_spelling_that_finds_its_column():
    record = result(summary_plan({"summary": {"cases": "N", "totals": ["Passes", "Total Cost"]}}), TABLE)
    assert (figures(record, "success")["maple"], figures(record, "avg_cost")["maple"]) == (0.9, 0.2)


def test_a_ratio_does_not_divide_only_one_of_two_sums():
    metrics = {"per_pass": {"column": "total_cost", "per": "passes", "better": "lower", "max": 1, "unit": "USD"}}
    keys = {"metrics": metrics, "weights": {"per_pass": 1}}
    half = summary_plan({"summary": {"cases": "n", "totals": ["total_cost"]}}, **keys)
    assert list(asked(result(half, TABLE))) == ["run_total.passes"]
    for document in (summary_plan(**keys), half | {"answers": {"run_total.passes": "total"}}):
        assert figures(result(document, TABLE), "per_pass")["alder"] == 0.05


def test_percentages_without_their_unit_are_refused_with_the_fix():
    assert "give it the unit %" in one_fault(*one_column("pass_rate", [88.0, 80.0]))


def test_a_sum_that_stays_one_is_no_cost_of_a_request():
    metrics = {"success": METRICS["success"], "total_cost": {"better": "lower", "max": 50, "unit": "USD"}}
    keys = {"metrics": metrics, "weights": {"success": 1}, "answers": {"run_total": "whole-run"}}
    shown = repr(scorecard.evaluate(studies.study(summary_plan(UNLISTED, **keys), TABLE)))
    assert "total cost $40" in " ".join(shown.split())
    assert "a request" not in shown
    assert "mean cost of a request" in one_fault(summary_plan(UNLISTED, monthly_requests=10, **keys), TABLE)
    divided = studies.study(summary_plan(metrics=metrics, weights={"success": 1}), TABLE)
    assert divided.rules.metrics["total_cost"].label == "total cost per case"


def test_a_plain_cost_gives_a_months_cost_only_once_it_is_known_what_it_is():
    metrics = {"success": METRICS["success"], "cost": {"better": "lower", "unit": "USD"}}
    table, keys = TABLE.replace("total_cost", "cost"), {"metrics": metrics, "weights": {"success": 1}}
    assert studies.study(summary_plan(UNLISTED, **keys), table).rules.request_cost is None
    monthly = summary_plan(UNLISTED, monthly_requests=10, **keys)
    assert list(asked(result(monthly, table))) == ["run_total.cost"]
    for said, month in (
        ({"answers": {"run_total.cost": "total"}}, 2),
        ({"answers": {"run_total.cost": "per-case"}}, 400),
        ({"cost_metric": "cost"}, 400),
    ):
        assert result(monthly | said, table)["monthly"]["costs"]["maple"] == month


def test_a_plain_cost_is_asked_about_where_the_runs_differ_in_size():
    metrics = {"success": METRICS["success"], "cost": {"better": "lower", "max": 50, "unit": "USD"}}
    document = summary_plan(UNLISTED, metrics=metrics, weights={"success": 1})
    assert list(asked(result(document, "model,n,passes,cost\na,200,180,4\nb,400,360,6\n"))) == ["run_total.cost"]
    assert not asked(result(document, "model,n,passes,cost\na,200,180,4\nb,200,160,6\n"))


def test_a_reported_p95_is_a_plain_metric_and_no_mean():
    document, table = one_column("p95_cost", ["0.5", "0.2"], better="lower", max=1, unit="USD")
    study = studies.study(document, table)
    assert figures(result(document, table), "p95_cost") == {"a": 0.5, "b": 0.2}
    assert study.rules.request_cost is None


@pytest.mark.parametrize(
    ("name", "metric"),
    [
        ("slow", {"column": "mean_ms", "aggregate": "p95", "better": "lower"}),
        ("slow", {"column": "mean_ms", "aggregate": "max", "better": "lower"}),
        ("reliable", {"column": "passes", "aggregate": "pass^3", "better": "higher"}),
        ("p95_latency_ms", {"column": "mean_ms", "better": "lower"}),
        ("median_cost", {"column": "total_cost", "better": "lower"}),
        ("capped", {"column": "mean_ms", "better": "lower", "cap": 5000}),
    ],
)
def test_a_mean_is_never_called_anything_else(name, metric):
    assert NEEDS_TRIALS in one_fault(summary_plan(metrics=METRICS | {name: metric}), TABLE)


@pytest.mark.parametrize(
    "keys",
    [
        {"slices": ["model"]},
        {"cluster": "model"},
        {"cases": ["x"]},
        {"coverage": "common-cases"},
        {"requirements": {"must_pass": {"cases": ["x"]}}, "success_metric": "success"},
        {"requirements": {"max_worse_cases": 0}, "incumbent": "larch"},
        {"source": {"exclude": {"x": "Wrong."}}},
        {"source": {"columns": {"candidate": "model", "case": "n"}}},
    ],
)
def test_what_needs_cases_says_so(keys):
    assert NEEDS_TRIALS in studies.faults(summary_plan(**keys), TABLE)[0]


@pytest.mark.parametrize(
    ("source", "table", "said"),
    [
        ({}, TABLE + "maple,10,9,1,5\n", 'row 5: "maple" is already in trials.csv, row 2.'),
        ({}, TABLE.replace(",200,", ",0,"), "row 2, column n: found 0, expected the count of cases"),
        ({}, TABLE.replace(",200,", ",200.5,"), "found 200.5, expected the count of cases"),
        ({"summary": {"cases": "size"}}, TABLE, 'there is no column "size" (summary names it)'),
        ({"summary": {"totals": ["passes"]}}, TABLE, "Name its column with cases."),
        ({"values": {"total_cost": {"plus": "mean_ms"}}}, TABLE, "mixes a total with a mean"),
    ],
)
def test_a_faulty_summary_is_refused(source, table, said):
    assert said in one_fault(summary_plan(source), table)


def test_summaries_and_single_trials_do_not_mix():
    files = {"trials.csv": TABLE, "more.csv": "candidate,case,passes,total_cost,mean_ms\noak,x,1,0.1,5\n"}
    assert "one study cannot hold both" in one_fault(summary_plan(trials=[SOURCE, {"path": "more.csv"}]), files)


def test_a_row_of_averages_is_no_candidate():
    record = result(summary_plan(), TABLE + "Average,116.7,90,15.3,533\n")
    assert list(figures(record, "success")) == ["alder", "larch", "maple"]


def test_a_question_counts_rows_and_no_trials():
    (question,) = studies.study(summary_plan(), TABLE.replace(",900", ",0")).questions
    assert "is 0 in 1 row of maple" in question.message


def test_a_plan_without_summary_is_offered_it():
    source = {"path": "trials.csv", "columns": {"candidate": "model"}, "case": "all"}
    (question,) = studies.study(summary_plan(trials=[source], weights={"avg_cost": 1}), TABLE).questions
    assert 'summary: {cases: "n"}' in question.message


def test_a_data_frame_and_an_import_read_it_too():
    study = scorecard.load(summary_plan(), trials=pd.read_csv(io.StringIO(TABLE)))
    assert scorecard.evaluate(study).trials["cases"].tolist() == [200, 100, 50]
    imported = import_sources(
        [SOURCE | {"values": {"task_success": {"column": "passes"}}}], {"trials.csv": TABLE.encode()}
    )
    assert (imported.values["task_success"].tolist(), imported.questions) == ([0.9, 0.7, 0.4], [])


@pytest.mark.parametrize("name", ["plan.yaml", "anonymized.zip"])
def test_the_stored_summary_opens(name):
    study = scorecard.load(studies.ROOT / "tests/samples/summary" / name)
    figures = scorecard.evaluate(study).metrics[["case_count", *study.rules.metrics]]
    assert sorted(figures.to_numpy().tolist()) == [[20, 0.5, 0.05, 3], [50, 0.8, 0.1, 12]]
    assert [each.quantity.is_a_tariff for each in study.rules.metrics.values()] == [False, False, True]
