"""pass^k, pass@k and must-pass cases."""

import json
from fractions import Fraction
from itertools import combinations, product

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.studies import SHARED, candidates, gate, graded, needs_shared, on_success, one_fault, outcome, result


def figure(aggregate, grades, **metric):
    return outcome(on_success({"aggregate": aggregate} | metric), graded(a=grades)).figures["ok"]["a"]


@needs_shared
def test_the_published_figures_of_tau_bench():
    folder = SHARED / "data" / "tau-bench-airline"
    published = json.loads((folder / "published.json").read_text(encoding="utf-8"))["gpt-4o"]
    document = yaml.safe_load((folder / "study.yaml").read_text(encoding="utf-8")) | {"as_of": "2024-12-01"}
    document["metrics"] |= {
        name: {"column": "task_success", "aggregate": name, "better": "higher"} for name in published
    }
    record = result(document, {"trials.csv": (folder / "trials.csv").read_bytes()})
    found = candidates(record)["gpt-4o"]["metrics"]
    assert [round(found[f"pass^{k}"], 3) for k in (1, 2, 3, 4)] == [
        published[f"pass^{k}"]["value"] for k in (1, 2, 3, 4)
    ]


@given(st.lists(st.text("110e", min_size=3, max_size=6), min_size=1, max_size=4), st.integers(1, 3))
def test_each_is_the_share_of_all_picks_of_k_trials(cases, k):
    for sign, passes in (("^", all), ("@", any)):
        picks = [[passes(grade == "1" for grade in pick) for pick in combinations(case, k)] for case in cases]
        expected = sum(Fraction(sum(own), len(own)) for own in picks) / len(cases)
        assert figure(f"pass{sign}{k}", " ".join(cases)) == float(expected)


def test_they_are_unbiased():
    # With a true rate of one half, each outcome of four trials is as likely as any other.
    every_outcome = " ".join(map("".join, product("01", repeat=4)))
    assert (figure("pass^3", every_outcome), figure("pass@3", every_outcome)) == (1 / 8, 7 / 8)


@pytest.mark.parametrize(
    ("grades", "metric", "words"),
    [
        ("111 11", {}, "1 case has fewer than 3 scored trials (c2)"),
        ("111 11-", {"missing": "skip"}, "1 case has fewer than 3 scored trials (c2)"),
        ("111 ---", {"missing": "skip"}, "1 case has fewer than 3 scored trials (c2)"),
        ("111 111-", {}, "it has no value in 1 of 7 trials"),
    ],
)
def test_a_case_with_fewer_than_k_scored_trials_makes_it_unverified(grades, metric, words):
    record = result(on_success({"aggregate": "pass^3"} | metric), graded(a=grades))
    assert candidates(record)["a"]["gate_failures"] == ["ok_unverified"]
    assert words in gate(record, "a", "ok")["reason"]


def test_gaps_are_skipped_or_filled_as_the_plan_says():
    assert (figure("pass^2", "11-", missing="skip"), figure("pass^2", "11-", missing=0)) == (1, 1 / 3)


def test_the_flaky_cases_are_those_that_both_pass_and_fail():
    record = result(on_success({"aggregate": "PASS ^ 2"}), graded(a="11 10 00 1e", b="11 11 00 ee"))
    assert record["flaky_cases"] == {"ok": {"a": ["c2", "c4"], "b": []}}


@pytest.mark.parametrize(
    ("metric", "words"),
    [
        ({"aggregate": "pass^k"}, "such as pass^3"),
        ({"aggregate": "pass@0"}, "from 1 to 1,000"),
        ({"aggregate": "pass^2", "better": "lower"}, "pass^2 counts successes"),
        ({"aggregate": "pass^2", "missing": 0.5}, 'needs pass or fail, but "ok" also holds 0.5'),
        ({"aggregate": "pass^2", "per": "ok"}, "Remove aggregate or per"),
    ],
)
def test_what_has_no_such_figure_is_refused(metric, words):
    assert words in one_fault(on_success(metric), graded(a="11-"))


def must_pass(rule, metric=None, **changes):
    return on_success(metric, requirements={"must_pass": rule}, **changes)


def test_one_failed_trial_fails_the_gate_and_names_the_case():
    trials = graded(best="111 110 111", errs="11e 111 110", safe="111 111 000")
    record = result(must_pass({"cases": ["c2", "c1"]}), trials)
    assert {name: entry["gate_failures"] for name, entry in candidates(record).items()} == {
        "best": ["must_pass_failed:c2"],
        "errs": ["must_pass_failed:c1"],
        "safe": [],
    }
    assert gate(record, "best", "must_pass")["reason"] == "It fails the must-pass case c2 (1 of 3 trials)."
    assert record["sensitivity"][0]["winners"] == ["safe"]
    found = outcome(must_pass({"cases": "c2"}), trials)
    assert list(found.failures("best")[0].trials()[0]) == [5]


def test_a_case_that_nobody_ran_is_unverified_with_a_hint():
    found = gate(result(must_pass({"cases": ["C2"]}), graded(a="1 1")), "a", "must_pass")
    assert found["codes"] == ["must_pass_unverified"]
    assert 'The nearest id is "c2".' in found["reason"]


@pytest.mark.parametrize(("missing", "status"), [("skip", "unverified"), (1, "unverified"), (0, "fail")])
def test_a_trial_without_a_value_is_never_a_pass(missing, status):
    record = result(must_pass({"cases": ["c1"]}, {"missing": missing}), graded(a="1-", b="0-"))
    assert [gate(record, name, "must_pass")["status"] for name in "ab"] == [status, "fail"]


def test_a_case_that_the_comparison_leaves_out_must_still_pass():
    document = must_pass({"cases": ["c3"]}, coverage="common-cases", min_coverage=0.5)
    record = result(document, graded(fails="1 1 0", passes="1 1 1", skips="1 1 ."))
    assert [gate(record, name, "must_pass")["status"] for name in ("fails", "passes", "skips")] == [
        "fail",
        "pass",
        "unverified",
    ]


MARKED = "candidate,case,ok,error,Risk,team\na,x,0,,High,1\na,y,0,,high ,2.0\na,z,0,,,2\na,w,0,,low,3\n"


@pytest.mark.parametrize(
    ("rule", "cases"),
    [
        ({"where": {"risk": "HIGH"}}, "xy"),
        ({"where": {"risk": ["high", "low"]}}, "wxy"),
        ({"where": {"risk": "high", "team": 2}}, "y"),
        ({"where": {"risk": "low"}, "cases": ["z"]}, "wz"),
    ],
)
def test_cases_are_marked_by_a_columns_value(rule, cases):
    assert gate(result(must_pass(rule), MARKED), "a", "must_pass")["codes"] == [f"must_pass_failed:{c}" for c in cases]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({"where": {"risk": ["high", "lwo"]}}, 'no case has "lwo" in the column "risk". Did you mean "low"?'),
        ({"where": {"risk": "low", "team": 1}}, "in all of these columns at once"),
        ({"where": {"rsk": "low"}}, 'there is no column "rsk". Did you mean "Risk"?'),
        ({}, "it names no case"),
        (["x"], 'expected an object with "cases"'),
    ],
)
def test_a_rule_that_would_mark_nothing_is_refused(rule, words):
    assert words in one_fault(must_pass(rule), MARKED)


def test_partial_credit_is_never_taken_for_a_pass_or_a_failure():
    assert "also holds 0.5" in one_fault(must_pass({"cases": ["x"]}), "candidate,case,ok,error\na,x,0.5,\n")
    lower = must_pass({"cases": ["c1"]}, {"better": "lower", "max": 1}, success_metric="ok")
    assert "in which 1 is a pass" in one_fault(lower, graded(a="1"))


@pytest.mark.parametrize("rule", [{"cases": ["y"]}, {"where": {"risk": "critical"}}])
def test_excluding_a_case_does_not_waive_it(rule):
    document = must_pass(rule, trials=[{"path": "trials.csv", "exclude": {"y": "Flaky."}}], slices=["risk"])
    record = result(document, "candidate,case,ok,risk\na,x,1,critical\na,y,0,Critical\na,z,1,low\n")
    assert candidates(record)["a"]["gate_failures"] == ["must_pass_unverified"]


@pytest.mark.parametrize("rule", [{"risk": "high", "lang": "de"}, {"risk": "high"}])
def test_nor_where_its_marks_are_spread_over_rows_or_it_alone_has_any(rule):
    document = must_pass({"where": rule}, trials=[{"path": "trials.csv", "exclude": {"y": "Flaky."}}])
    record = result(document, "candidate,case,ok,risk,lang\na,x,1,,de\nb,x,1,,de\na,y,0,high,\nb,y,0,,de\n")
    assert [entry["gate_failures"] for entry in record["ineligible"]] == [["must_pass_unverified"]] * 2
