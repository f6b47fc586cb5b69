"""Intervals against SciPy's, where it has one for the same question."""

import math

import numpy as np
import pytest
from scipy import stats

from benchmarks import simulation
from benchmarks.truths import Design
from tests.studies import analysis, candidates, plan, table

RANDOM = np.random.default_rng(7)
TIMES = RANDOM.normal(500, 50, 200).round(3)
SKEWED = RANDOM.lognormal(0, 1, 120).round(4)
HIGHER, LOWER = {"better": "higher"}, {"better": "lower", "unit": "ms"}


def interval(metric, values, per=None):
    ones = [np.ones_like(each).tolist() for each in values]
    document = plan(metrics={"one": HIGHER, "v": metric | {"pareto": False}}, weights={"one": 1})
    trials = table(a={"v": values, "one": ones} | ({} if per is None else {"per": per}))
    return candidates(analysis(document, trials))["a"]["metrics"]["v"]["interval"]


@pytest.mark.parametrize(("passes", "cases"), [(0, 30), (30, 30), (1, 50), (47, 50), (100, 200)])
@pytest.mark.parametrize("metric", [HIGHER, {"better": "lower"}])
def test_a_rate_of_single_trials_has_the_clopper_pearson_interval(metric, passes, cases):
    expected = stats.binomtest(passes, cases).proportion_ci(method="exact")
    assert interval(metric, [1] * passes + [0] * (cases - passes)) == pytest.approx(list(expected), abs=1e-6)


@pytest.mark.parametrize(
    ("metric", "value", "expected"),
    [
        (HIGHER, 1, [0.911903, 1]),  # 0.025 ** (1 / 40): five repeats that agree are worth one trial
        (HIGHER, 0, [0, 0.0880973]),
        (HIGHER | {"aggregate": "pass^3"}, 1, [0.911903, 1]),
        (HIGHER | {"per": "one"}, 1, [0.911903, 1]),
        (HIGHER | {"scale": {"worst": 1, "best": 5}}, 5, [1 + 4 * 0.911903, 5]),
        (HIGHER | {"scale": {"worst": 1, "best": 5}, "unit": "stars"}, 5, [1 + 4 * 0.911903, 5]),
        (HIGHER | {"scale": {"worst": 70, "best": 100}}, 100, [91.190270, 100]),
        (HIGHER | {"unit": "%"}, 100, [91.190270, 100]),
        (HIGHER, 5, [5 * 0.911903, 5]),
        (LOWER | {"unit": "%"}, 0, [0, 0.0880973]),  # a rate, as it would be with any 1 among them
        (LOWER | {"unit": "errors"}, 0, [0, 0.0880973]),
        ({"better": "lower", "scale": {"worst": 5, "best": 1}}, 1, [1, 1 + 4 * 0.0880973]),
        (LOWER | {"unit": "cents"}, 0, [0, 0]),
        (LOWER, 3, [3, 3]),
        (LOWER | {"unit": "USD"}, 0, [0, 0]),  # what is free stays free
    ],
)
def test_a_figure_that_never_varied(metric, value, expected):
    assert interval(metric, [[value] * 5] * 40) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("other", [0.5, 2])
def test_a_rival_that_slips_does_not_make_a_clean_record_certain(other):
    document = plan(metrics={"v": {"better": "lower", "max": 0.01}}, weights={"v": 1})
    found = candidates(analysis(document, table(a={"v": [0] * 40}, b={"v": [0] * 39 + [other]})))["a"]
    assert (found["metrics"]["v"]["interval"], found["gates"][0]["within_noise"]) == ([0, 0.0880973], True)


@pytest.mark.parametrize(
    ("metric", "values"),
    [
        (HIGHER, TIMES / 1000),
        (HIGHER | {"scale": {"worst": 1, "best": 5}}, np.digitize(TIMES, [400, 450, 500, 550]) + 1),
    ],
)
def test_a_similarity_or_a_grade_is_not_taken_for_a_coin_flip(metric, values):
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert interval(metric, values) == pytest.approx(list(expected), abs=0.08 * np.ptp(expected))


@pytest.mark.parametrize(
    ("name", "high"),
    [
        ("totalCost", 0),
        ("avg_cost_usd", 0),
        ("cost_per_call", 0),
        ("price_wrong", 0.0880973),
        ("cost_exceeded", 0.0880973),
    ],
)
def test_only_a_cost_is_sure_to_stay_at_0(name, high):
    record = analysis(
        plan(metrics={name: {"better": "lower", "max": 0.02}}, weights={name: 1}), table(a={name: [0] * 40})
    )
    assert record["eligible"][0]["metrics"][name]["interval"] == [0, high]


def test_repeats_that_are_independent_count_almost_in_full():
    trials = (np.random.default_rng(1).random((300, 5)) < 0.7).astype(int)
    expected = stats.binomtest(trials.sum(), trials.size).proportion_ci()
    assert interval(HIGHER, trials.tolist()) == pytest.approx(list(expected), abs=0.002)


def test_a_mean_has_the_t_interval_of_its_case_means():
    trials = TIMES[:60, None] + np.random.default_rng(2).normal(0, 20, (60, 3)).round(3)
    expected = stats.ttest_1samp(trials.mean(axis=1), 0).confidence_interval()
    assert interval(LOWER, trials.tolist()) == pytest.approx(list(expected), abs=0.04 * np.ptp(expected))


def test_a_skewed_ratio_is_near_the_bca_interval_and_leans_as_that_does():
    per = np.random.default_rng(3).integers(1, 4, len(SKEWED))
    expected = stats.bootstrap(
        (SKEWED, per), lambda top, bottom, axis: top.sum(axis) / bottom.sum(axis), paired=True, rng=1
    ).confidence_interval
    low, high = interval(LOWER | {"per": "per"}, SKEWED, per)
    assert [low, high] == pytest.approx(list(expected), abs=0.13 * np.ptp(expected))
    assert low < expected.low < SKEWED.sum() / per.sum() < (low + high) / 2


@pytest.mark.parametrize(
    ("percent", "cases"), [(50, 31), (50, 200), (90, 200), (95, 200), (95, 72), (95, 71), (10, 80)]
)
def test_a_percentile_of_single_trials_has_the_exact_interval(percent, cases):
    expected = stats.quantile_test(TIMES[:cases], p=percent / 100).confidence_interval()
    found = interval(LOWER | {"aggregate": f"p{percent}"}, TIMES[:cases])
    assert found == [None if math.isnan(end) else end for end in expected]


def test_an_extreme_is_bounded_on_one_side_only():
    assert interval(LOWER | {"aggregate": "max"}, TIMES) == [TIMES.max(), None]
    assert interval(HIGHER | {"aggregate": "min"}, TIMES - 500) == [None, pytest.approx(TIMES.min() - 500)]


def test_errors_that_count_as_the_figure_do_not_narrow_its_interval():
    def found(errors):
        columns = {"one": 1, "ms": [*TIMES[:100], *[5] * errors], "error": [""] * 100 + ["boom"] * errors}
        metrics = {"one": HIGHER, "mean": LOWER | {"column": "ms"}, "p80": LOWER | {"column": "ms", "aggregate": "p80"}}
        document = plan(
            metrics=metrics, weights={"one": 1}, trials=[{"path": "trials.csv", "columns": {"error": "error"}}]
        )
        return analysis(document, table(a=columns))["eligible"][0]["metrics"]

    clean, with_errors = found(0), found(100)
    assert with_errors["p80"] == clean["p80"]
    assert with_errors["mean"]["interval"] == pytest.approx(clean["mean"]["interval"], abs=1)


def test_a_figure_that_few_cases_have_gets_no_interval_and_no_verdict():
    metrics = {"ok": HIGHER, "ms": LOWER | {"max": 1000, "missing": "skip"}}
    trials = table(a={"ok": [1] * 50, "ms": [*TIMES[:29], *[None] * 21]}, b={"ok": [0] * 50, "ms": TIMES[:50]})
    record = analysis(plan(metrics=metrics, scenarios={"quality": {"ok": 1}}), trials)
    assert candidates(record)["a"]["metrics"]["ms"]["interval"] is None
    assert [each["verdict"] for each in record["scenarios"]] == ["too_few_cases", "clear_lead"]


def test_a_ratio_that_often_has_no_divisor_is_left_open():
    assert interval(LOWER | {"per": "per"}, TIMES[:40], [1, 1] + [0] * 38) == [0, None]


def test_the_interval_of_a_score_is_that_of_its_only_metric_on_the_scale():
    document = plan(metrics={"ok": HIGHER | {"scale": {"worst": 0.5, "best": 1}}}, weights={"ok": 1})
    expected = stats.binomtest(45, 50).proportion_ci()
    (entry,) = analysis(document, table(a={"ok": [1] * 45 + [0] * 5}))["scenarios"][0]["ranking"]
    assert entry["interval"] == pytest.approx([2 * end - 1 for end in expected], abs=1e-6)


def test_the_interval_of_a_score_is_the_t_interval_of_its_cases_scores():
    first, second = TIMES[:100], TIMES[100:] / 2 + TIMES[:100] / 2
    document = plan(metrics=dict.fromkeys("xy", LOWER | {"max": 1000}), weights={"x": 0.3, "y": 0.7})
    expected = stats.ttest_1samp(1 - (0.3 * first + 0.7 * second) / 1000, 0).confidence_interval()
    (entry,) = analysis(document, table(a={"x": first, "y": second}))["scenarios"][0]["ranking"]
    assert entry["interval"] == pytest.approx(list(expected), abs=0.04 * np.ptp(expected))


@pytest.mark.slow
def test_a_short_simulation_covers_the_truth():
    # `make simulate` holds the bounds. With 500 studies, 92% is three standard errors under 95%.
    shares = simulation.coverage(Design(50), 500)
    assert all(share >= 0.92 for name, share in shares.items() if name != "open"), shares
    assert max(shares["0.5"], shares["0.8"]) < 0.985
