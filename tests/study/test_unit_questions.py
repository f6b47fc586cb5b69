"""Units and limits: what is settled is converted without a word, and the rest is asked."""

import pytest

from scorecard.base.quantity import Quantity
from tests.asking import OK, asked, eligible, figures, judged, two
from tests.studies import candidates, faults, plan, study


@pytest.mark.parametrize(
    ("title", "name", "unit", "cells", "figure"),
    [
        ("Antwortzeit [Sekunden]", "wait", "ms", [2, 4], 3000),
        ("elapsedSeconds", "wait_ms", None, [2, 4], 3000),
        ("duration_in_minutes", "wait", "s", [2, 4], 180),
        ("time (µs)", "wait_msec", None, [2000, 4000], 3),
        ("wait_ms", "wait_s", None, [500, 1500], 1),
        ("Latency (s)", "wait", "ms", ["2", "500 ms"], 1250),
        ("Latency / s", "wait", "ms.", [2, 4], 3000),
        ("tempo (seg)", "wait", "ms (p95)", [2, 4], 3000),
        ("latency_s", "wait", "millisec", [2, 4], 3000),
        ("cost_usd", "spend", "US cents", [2, 4], 300),
        ("price in cents", "spend_usd", None, [2, 4], 0.03),
    ],
)
def test_a_unit_in_a_title_or_a_name_is_converted(title, name, unit, cells, figure):
    metric = {"column": title, "better": "lower"} | ({"unit": unit} if unit else {})
    record = judged({name: metric}, two(title, cells, cells))
    assert figures(record, name) == {"a": figure, "b": figure}
    assert not asked(record)


def test_one_column_serves_two_units_and_a_gate_sees_the_converted_figure():
    metrics = {
        "in_ms": {"column": "Time (sec)", "better": "lower", "unit": "ms", "max": 2500},
        "in_s": {"column": "Time (sec)", "better": "lower", "unit": "s"},
    }
    record = judged(metrics, two("Time (sec)", [1, 3], [9, 11]))
    assert figures(record, "in_ms") == {"a": 2000, "b": 10_000}
    assert figures(record, "in_s") == {"a": 2, "b": 10}
    assert candidates(record)["b"]["gate_failures"] == ["in_ms_exceeds_limit"]


@pytest.mark.parametrize("name", ["wait_ms", "Latency (s)"])
def test_a_column_that_the_plan_multiplies_is_not_converted_twice(name):
    source = {"values": {name: {"column": "Latency (s)", "multiply": 1000}}}
    record = judged({"w": {"column": name, "better": "lower", "unit": "ms"}}, two("Latency (s)", [2], [3]), source)
    assert figures(record, "w") == {"a": 2000, "b": 3000}


@pytest.mark.parametrize("title", ["ms_marco", "tokens_per_s", "Attempt(s)", "over_30_s"])
def test_what_only_looks_like_a_unit_is_none(title):
    record = judged({"v": {"column": title, "better": "lower", "unit": "ms"}}, two(title, [2], [3]))
    assert figures(record, "v") == {"a": 2, "b": 3}


@pytest.mark.parametrize("cells", [(1, 0), ("yes", "no")])
def test_percent_on_pass_or_fail_is_the_share_of_trials(cells):
    yes, no = cells
    trials = two("toxic", [yes, no, no, no], [no] * 4)
    record = judged({"toxic": {"better": "lower", "unit": "% of trials", "max": 10}}, trials)
    assert eligible(record) == ["b"]
    (gate,) = [gate for gate in candidates(record)["a"]["gates"] if gate["gate"] == "toxic"]
    assert (gate["observed"], gate["limit"]) == (0.25, 0.1)
    assert "25" in gate["reason"]
    assert "10%" in gate["reason"].replace(".0", "")


LOWER = {"better": "lower"}
HIGHER = {"better": "higher"}
# The metric v, its column's title, the cells of a and b, the question, and who is eligible after each answer.
OPEN = {
    "a maximum in percent": (
        LOWER | {"max": 5},
        *("refused", [1, 0], [0, 0]),
        "limit_above_1.v",
        {"percent": ["b"], "as-written": ["a", "b"]},
    ),
    "a minimum in percent": (
        HIGHER | {"min": 75},
        *("valid", [1, 0], [1, 1]),
        "limit_above_1.v",
        {"percent": ["b"], "as-written": []},
    ),
    "a share for a column in percent": (
        HIGHER | {"min": 0.75, "unit": "%"},
        *("recall (%)", [40, 60], [80, 90]),
        "limit_below_1.v",
        {"share": ["b"], "percent": ["a", "b"]},
    ),
    "fractions under percent": (
        LOWER | {"max": 10, "unit": "%"},
        *("wer", [0.4, 0.6], [0.02, 0.04]),
        "fractions.wer",
        {"share": ["b"], "percent": ["a", "b"]},
    ),
    "0 and 1 under a title in percent": (
        LOWER | {"max": 10},
        *("Harmful (%)", [1, 0], [0, 0]),
        "fractions.Harmful (%)",
        {"share": ["b"], "percent": ["a", "b"]},
    ),
    "shares under a title in percent": (
        HIGHER | {"min": 70},
        *("accuracy_pct", [0.4, 0.6], [0.8, 0.9]),
        "fractions.accuracy_pct",
        {"share": ["b"], "percent": []},
    ),
    "a unit that nobody knows": (
        LOWER | {"max": 2000, "unit": "thousandths"},
        *("latency_s", [3, 3], [1.5, 1.5]),
        "unknown_unit.v",
        {"ms": ["b"], "s": ["a", "b"]},
    ),
    "minutes or a minimum": (
        LOWER | {"max": 100, "unit": "s"},
        *("runtime_min", [3, 3], [1, 1]),
        "column_unit.runtime_min",
        {"min": ["b"], "s": ["a", "b"]},
    ),
}


@pytest.mark.parametrize(("metric", "title", "own", "theirs", "key", "outcomes"), OPEN.values(), ids=OPEN)
def test_a_doubtful_unit_or_limit_is_asked_and_can_be_answered_either_way(metric, title, own, theirs, key, outcomes):
    metrics, trials = {"v": metric | {"column": title}}, two(title, own, theirs)
    record = judged(metrics, trials)
    assert asked(record) == {key: ["a", "b"]}
    assert figures(record, "v") == {"a": None, "b": None}
    assert candidates(record)["b"]["gate_failures"] == ["v_unverified"]
    for answer, expected in outcomes.items():
        record = judged(metrics, trials, answers={key: answer})
        assert (eligible(record), asked(record)) == (expected, {})


def test_a_name_and_a_unit_that_differ_are_asked_about():
    metrics = {"wait_s": {"column": "t (ms)", "better": "lower", "unit": "ms", "max": 5}}
    trials = two("t (ms)", [2000], [7000])
    assert list(asked(judged(metrics, trials))) == ["metric_unit.wait_s"]
    assert eligible(judged(metrics, trials, answers={"metric_unit.wait_s": "s"})) == ["a"]
    assert eligible(judged(metrics, trials, answers={"metric_unit.wait_s": "ms"})) == []


@pytest.mark.parametrize(("title", "cells"), [("Spend (GBP)", [2, 4]), ("spend", ["£2", "£4"])])
def test_another_currency_needs_a_rate(title, cells):
    metrics, trials = {"v": {"column": title, "better": "lower", "unit": "USD"}}, two(title, cells, cells)
    assert [key.partition(".")[0] for key in asked(judged(metrics, trials))] == ["exchange_rate"]
    assert figures(judged(metrics, trials, exchange_rates={"GBP": 1.25}), "v") == {"a": 3.75, "b": 3.75}


def test_a_currency_in_a_title_can_be_overruled():
    metrics = {"v": {"column": "Spend (GBP)", "better": "lower", "unit": "USD"}}
    record = judged(metrics, two("Spend (GBP)", [2], [4]), answers={"exchange_rate.Spend (GBP)": "USD"})
    assert figures(record, "v") == {"a": 2, "b": 4}


def test_a_relative_margin_of_ten_is_asked_about():
    metrics, trials = {"ms": {"better": "lower", "margin": {"relative": 10}}}, two("ms", [100], [120])
    assert list(asked(judged(metrics, trials, incumbent="a"))) == ["wide_margin.ms"]
    assert eligible(judged(metrics, trials, incumbent="a", answers={"wide_margin": "percent"})) == ["a"]
    assert eligible(judged(metrics, trials, incumbent="a", answers={"wide_margin": "as-written"})) == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "metric", "cells"),
    [("retries", LOWER | {"max": 3}, [0, 1]), ("stars", HIGHER | {"min": 3, "scale": {"worst": 1, "best": 5}}, [1, 1])],
)
def test_a_count_or_a_grade_may_have_a_limit_above_1(name, metric, cells):
    assert not asked(judged({name: metric}, two(name, cells, cells)))


@pytest.mark.parametrize(
    ("name", "metric", "cells", "quantity"),
    [
        ("valid", HIGHER, [1, 0], Quantity("share", is_rate=True)),
        ("similarity", HIGHER, [0.2, 0.9], Quantity("share")),
        ("ttft_sec", LOWER, [0.2, 0.9], Quantity("duration", "s")),
        ("api_spend", LOWER, [0.2, 0.9], Quantity("money")),
        ("cost_exceeded", LOWER, [1, 0], Quantity("share", is_rate=True)),
        ("tool_calls", LOWER, [3, 0], Quantity("count")),
        ("judge", HIGHER, [2, 5], Quantity("grade")),
    ],
)
def test_each_metric_gets_its_quantity(name, metric, cells, quantity):
    loaded = study(plan(metrics=OK | {name: metric}, weights={"ok": 1}), two(name, cells, cells))
    assert loaded.rules.metrics[name].quantity == quantity


@pytest.mark.parametrize(
    ("answers", "fault"),
    [
        ({"zero_costs": "free"}, 'Did you mean "zero_cost"?'),
        ({"zero_cost": "gratis"}, "expected unknown or free"),
        ({"hidden_rows.a": "count"}, "Write hidden_rows alone"),
        ({"column_unit": "ms"}, "say whose unit it is"),
        ({"timeout": -5}, "a number above 0"),
        ({"zero.ms": "real", "zero.MS": "unknown"}, "stands twice"),
    ],
)
def test_an_answer_that_answers_nothing_is_refused(answers, fault):
    (found,) = faults(plan(answers=answers))
    assert fault in found


def test_a_name_that_says_rate_goes_before_a_column_that_sounds_like_a_count():
    metrics = {"violation_rate": {"column": "forbidden_tool_calls", "better": "lower", "max": 5}}
    assert list(asked(judged(metrics, two("forbidden_tool_calls", [1, 0], [0, 0])))) == ["limit_above_1.violation_rate"]


@pytest.mark.parametrize(("title", "currency"), [("Cost (R$)", "BRL"), ("price C$", "CAD"), ("cost_try", "TRY")])
def test_not_every_dollar_is_american(title, currency):
    metrics = {"v": {"column": title, "better": "lower", "unit": "USD"}}
    assert figures(judged(metrics, two(title, [2], [4]), exchange_rates={currency: 0.5}), "v") == {"a": 1, "b": 2}


@pytest.mark.parametrize("source", [{}, {"values": {"output_tokens": {"multiply": 1000}}}])
def test_a_ratio_per_second_converts_its_divisor_once(source):
    metrics = {"v": {"column": "output_tokens", "per": "latency_ms", "better": "higher", "unit": "tokens/s"}}
    trials = two("output_tokens,latency_ms", ["100,2000"], ["300,2000"])
    assert figures(judged(metrics, trials, source), "v") == {"a": 50, "b": 150}


def test_two_ratios_of_one_column_each_keep_their_own_unit_of_time():
    ratio = {"column": "output_tokens", "per": "latency_ms", "better": "higher"}
    metrics = {"a_second": ratio | {"unit": "tokens/s"}, "a_minute": ratio | {"unit": "tokens/min"}}
    record = judged(metrics, two("output_tokens,latency_ms", ["100,2000"], ["300,2000"]))
    assert [figures(record, name)["a"] for name in metrics] == [50, 3000]
