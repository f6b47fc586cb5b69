"""Aggregates, missing values and errored trials, worked by hand."""

import pytest

from tests import studies
from tests.studies import measured

LOWER, HIGHER = {"better": "lower"}, {"better": "higher"}


def values(*numbers):
    return [f"x,{number}," for number in numbers]


@pytest.mark.parametrize(
    ("aggregate", "count", "expected"),
    [
        ("mean", 4, 2.5),
        ("min", 4, 1),
        ("max", 4, 4),
        ("p50", 4, 2),
        ("P50", 5, 3),
        ("p95", 19, 19),
        ("p95", 20, 19),
        ("p95", 21, 20),
        ("p7", 100, 7),
        ("p99.9", 1000, 999),
        ("p0.1", 1000, 1),
        ("p100", 7, 7),
    ],
)
def test_aggregates_of_1_to_n(aggregate, count, expected):
    assert measured(LOWER | {"aggregate": aggregate}, values(*range(count, 0, -1)))["metrics"]["v"] == expected


@pytest.mark.parametrize(
    ("metric", "numbers", "codes"),
    [
        (LOWER | {"max": 0.1}, (0.1, 0.1, 0.1), []),
        (HIGHER | {"min": 0.7}, (0.7, 0.7, 0.7), []),
        (LOWER | {"max": 0}, (0.1, 0.2, -0.3), []),
        (HIGHER | {"min": 0}, (-0.1, -0.2, 0.3), []),
        (LOWER | {"max": 0.05}, (1000000.1, -1000000), []),
        (LOWER | {"max": 0.1}, (0.1000000000001,), []),
        (LOWER | {"max": 0.1}, (0.100000000001,), ["v_exceeds_limit"]),
        (LOWER | {"max": 0}, (1e-30,), ["v_exceeds_limit"]),
        (HIGHER | {"min": 0}, (-1e-30,), ["v_below_minimum"]),
        (LOWER | {"max": 1e308}, (1e308, 1e308), []),
        (HIGHER | {"min": 2, "max": 3}, (1.5,), ["v_below_minimum"]),
        (HIGHER | {"min": 2, "max": 3}, (4,), ["v_exceeds_limit"]),
    ],
)
def test_limits_are_exact_at_twelve_digits(metric, numbers, codes):
    assert measured(metric, values(*numbers))["gate_failures"] == codes


@pytest.mark.parametrize(
    ("number", "reported"), [(1234.56789012, 1234.56789), (0.123456789, 0.123457), (0.000012345678, 0.0000123457)]
)
def test_figures_keep_six_decimals_or_six_digits(number, reported):
    assert measured(LOWER, values(number))["metrics"]["v"] == reported


@pytest.mark.parametrize(("policy", "expected"), [({}, None), ({"missing": "skip"}, 3), ({"missing": 0}, 2)])
def test_missing_values(policy, expected):
    entry = measured(LOWER | policy, values(2, 4, ""))
    assert entry["metrics"]["v"] == expected
    assert entry["missing_values"] == {"one": 0, "v": 1}


@pytest.mark.parametrize(
    ("metric", "codes"),
    [({"pareto": False}, []), ({}, ["v_unverified"]), ({"pareto": False, "max": 9}, ["v_unverified"])],
)
def test_an_unknown_figure_is_a_gate_only_where_it_is_needed(metric, codes):
    assert measured(LOWER | metric, values(""))["gate_failures"] == codes


def test_an_unknown_figure_that_only_a_scenario_weighs_is_a_gate():
    entry = measured(HIGHER | {"pareto": False}, values(""), scenarios={"s": {"v": 1}})
    assert entry["gate_failures"] == ["v_unverified"]


@pytest.mark.parametrize(
    ("metric", "rows", "expected"),
    [
        (HIGHER, ["x,1,", "x,1,boom"], 0.5),
        (HIGHER, ["x,-2,", "x,5,", "x,,boom"], 0.333333),
        (HIGHER, ["x,3,", "x,-1,boom"], 1),
        (HIGHER, ["x,,boom"], 0),
        (HIGHER | {"scale": {"worst": -5, "best": 0}}, ["x,,boom"], None),
        (HIGHER | {"min": -2}, ["x,,boom"], None),
        (HIGHER | {"missing": "skip"}, ["x,,", "x,,boom"], None),
        (HIGHER | {"missing": 1}, ["x,,", "x,,boom"], 0.5),
        (LOWER, ["x,400,", "x,21,HTTP 500"], 400),
        (LOWER, ["x,400,", "x,5000,timeout"], 2700),
        (LOWER, ["x,400,", "x,,boom"], 400),
        (LOWER, ["x,21,boom"], None),
        (LOWER | {"aggregate": "min"}, ["x,400,", "x,21,boom"], 400),
        (LOWER | {"aggregate": "p50"}, ["x,1,", "x,2,", "x,9,", "x,0,boom", "x,0,boom"], 2),
    ],
)
def test_errored_trials(metric, rows, expected):
    entry = measured(metric, rows)
    assert entry["metrics"]["v"] == expected
    assert entry["errored_trials"] == sum(not row.endswith(",") for row in rows)


@pytest.mark.parametrize(
    "mark", ["", " ", "false", "FALSE", "0", "0.0", "0.00", "[]", "none", "None", "no", "NA", "null"]
)
def test_marks_that_are_no_error(mark):
    assert measured(HIGHER, [f"x,1,{mark}"])["errored_trials"] == 0


@pytest.mark.parametrize(("rows", "rate"), [(["x,1,", "x,1,", "x,1,", "x,,a"], 0.25), (["x,,a", "x,,b"], 1)])
def test_the_error_rate(rows, rate):
    assert measured(LOWER | {"column": "errored"}, rows)["metrics"]["v"] == rate


def test_an_error_rate_without_an_error_column_is_refused_and_never_zero():
    plan = studies.plan(metrics={"errored": LOWER | {"max": 0.1}}, weights={"errored": 1})
    assert "columns: {error: ...}" in studies.one_fault(plan)


@pytest.mark.parametrize(("aggregate", "by_trial", "by_case"), [("mean", 4, 6), ("p50", 2, 3), ("p51", 3, 10)])
def test_common_cases_weighs_cases_and_identical_weighs_trials(aggregate, by_trial, by_case):
    rows, metric = ["x,1,", "x,2,", "x,3,", "y,10,"], LOWER | {"aggregate": aggregate}
    assert measured(metric, rows)["metrics"]["v"] == by_trial
    assert measured(metric, rows, coverage="common-cases")["metrics"]["v"] == by_case


def test_a_cases_weight_is_shared_among_its_trials_that_have_a_value():
    rows = ["x,2,", "x,,", "y,10,", "y,20,", "z,,"]
    assert measured(LOWER | {"missing": "skip"}, rows, coverage="common-cases")["metrics"]["v"] == 8.5
