"""Scales, scores, the frontier and scenarios, worked by hand."""

import pytest

from tests import studies
from tests.studies import candidates, measured, plan, result


def field(**rows):
    return "candidate,case,ok,ms\n" + "".join(f"{name},x,{ok},{ms}\n" for name, (ok, ms) in rows.items())


def test_scores_scenarios_and_stability():
    record = result(plan(scenarios={"quality": {"ok": 1}, "also": {"ok": 0, "ms": 1}}))
    assert [(each["name"], each["weights"], each["winners"]) for each in record["sensitivity"]] == [
        ("baseline", {"ok": 0.5, "ms": 0.5}, ["a"]),
        ("quality", {"ok": 1}, ["b"]),
        ("also", {"ok": 0, "ms": 1}, ["a"]),
    ]
    assert record["sensitivity"][0]["ranking"] == [{"id": "a", "score": 0.75}, {"id": "b", "score": 0.7}]
    assert record["winner_stable_across_declared_weights"] is False
    assert result(plan())["winner_stable_across_declared_weights"] is True


@pytest.mark.parametrize(
    ("metric", "value", "score"),
    [
        ({"better": "higher", "scale": {"worst": 1, "best": 5}}, 4, 0.75),
        ({"better": "higher", "scale": {"worst": 1, "best": 5}}, 9, 1),
        ({"better": "higher", "scale": {"worst": 1, "best": 5}}, 0, 0),
        ({"better": "lower", "scale": {"worst": 100, "best": 20}}, 40, 0.75),
        ({"better": "lower", "max": 50, "scale": {"worst": 100, "best": 20}}, 40, 0.75),
        ({"better": "lower", "max": 50}, 40, 0.2),
        ({"better": "higher", "scale": {"worst": -1e308, "best": 1e308}}, 0, 0.5),
    ],
)
def test_scales(metric, value, score):
    assert measured(metric, [f"x,{value},"], weights={"v": 1})["score"] == score


@pytest.mark.parametrize(
    ("metric", "words"),
    [
        ({"better": "lower"}, "there is no max"),
        ({"better": "lower", "max": 0}, "its max is 0"),
        ({"better": "higher"}, "from 100 to 700"),
        ({"better": "higher", "scale": {"worst": 3, "best": 3}}, "empty"),
    ],
)
def test_a_weighted_metric_without_a_usable_scale_is_refused_with_the_line_to_add(metric, words):
    fault = studies.one_fault(plan(metrics={"ms": metric}, weights={"ms": 1}))
    assert words in fault
    assert ('Give "worst" and "best"' if "scale" in metric else "scale: {worst:") in fault


def test_a_metric_with_weight_0_needs_no_scale():
    metrics = {"ok": {"better": "higher"}, "ms": {"better": "lower"}}
    assert candidates(result(plan(metrics=metrics, weights={"ok": 1, "ms": 0})))["a"]["score"] == 0.75


def test_scores_tie_at_six_decimals_and_come_from_unrounded_figures():
    record = result(plan(weights={"ok": 1}), field(c=(0.9000004, 3), b=(0.9000001, 2), a=(0.8999994, 1)))
    assert record["sensitivity"][0]["winners"] == ["b", "c"]
    assert record["winner_stable_across_declared_weights"] is False
    narrow = {"better": "higher", "scale": {"worst": 0.5, "best": 0.500001}}
    assert measured(narrow, ["x,0.50000025,"], weights={"v": 1})["score"] == 0.25


def test_equal_scores_on_a_rounding_edge_tie_however_they_are_reached():
    rows = {f"m{at}": (round(0.600001 + at / 100, 6), 100 + 10 * at) for at in range(30)}  # all 0.7500005
    assert len(result(plan(), field(**rows))["sensitivity"][0]["winners"]) == 30


def test_the_frontier_keeps_equals_and_ignores_the_ineligible():
    record = result(plan(), field(a=(0.8, 500), b=(0.8, 500.00000000001), c=(0.8, 501), d=(0.6, 100), out=(0.4, 1)))
    assert record["pareto_frontier"] == ["a", "b", "d"]
    assert candidates(record)["c"]["dominated_by"] == ["a", "b"]


def test_a_metric_can_be_left_off_the_frontier():
    metrics = {"ok": {"better": "higher"}, "ms": {"better": "lower", "max": 1000, "pareto": False}}
    record = result(plan(metrics=metrics))
    assert record["pareto_frontier"] == ["b"]
    assert any("the winner is a, dominated by b" in caveat for caveat in record["caveats"])


def test_a_tie_that_includes_a_dominated_candidate_says_so():
    record = result(plan(weights={"ok": 1}), field(a=(1, 200), b=(1, 100)))
    assert any("The tie under baseline includes a, dominated by b" in caveat for caveat in record["caveats"])


def test_undeclared_weights_are_scaled_to_one_and_change_nothing():
    outcome = studies.outcome(plan())
    assert outcome.with_weights({"ok": 0.6, "ms": 0.2}).ranking["score"].to_dict() == {"b": 0.85, "a": 0.75}
    assert outcome.with_weights({"ok": 0, "ms": 0}) is None
    assert outcome.baseline.winners == ["a"]


def test_a_large_field_is_compared_at_twelve_digits_too():
    # On the line, none dominates another. Each shadow is a little slower than its own, and the twin differs in noise.
    line = {f"on{at:02}": ((at + 40) / 100 + 0.1, 100 + 10 * at) for at in range(51)}
    shadows = {f"shadow{at:02}": (ok, ms + 1) for at, (ok, ms) in enumerate(line.values())}
    entries = candidates(result(plan(), field(**line, **shadows, twin=(0.50000000000001, 100))))
    assert {name: entry["dominated_by"] for name, entry in entries.items() if not entry["pareto"]} == {
        f"shadow{at:02}": [f"on{at:02}", *(["twin"] if at == 0 else [])] for at in range(51)
    }
