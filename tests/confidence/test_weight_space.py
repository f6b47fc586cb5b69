"""Tipping points, smallest changes and shares of ranks, against sweeps and hand-worked figures."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import scorecard
from scorecard.confidence.weights.rank_shares import uniform_weights
from scorecard.selection.outcome import select
from tests import studies
from tests.studies import (
    EXAMPLE,
    REAL_STUDIES,
    SHARED,
    TRIAGE,
    analysis,
    candidates,
    needs_shared,
    one_fault,
    plan,
    table,
)


def field(values, weights, **changes):
    """A plan and trials in which the candidates' scaled values are as given."""
    names = "xyzw"[: len(weights)]
    metrics = {name: {"better": "higher"} for name in names}
    trials = table(
        **{key: {name: [value] for name, value in zip(names, row, strict=True)} for key, row in values.items()}
    )
    return plan(**{"metrics": metrics, "weights": dict(zip(names, weights, strict=True))} | changes), trials


def sweep(study):
    """Each tipping point is where the winners change, when the weight is tried in small steps."""
    outcome, checked = select(study), 0
    names = {metric.weight_key: name for name, metric in outcome.rules.metrics.items()}
    values = outcome.values.dropna(axis="columns")
    ids = values.index.to_numpy()
    for scenario in scorecard.analyze(study).to_dict()["scenarios"]:
        declared = outcome.scenarios[scenario["name"]].weights
        for point in scenario["tipping_points"]:
            name, low, high = names[point["metric"]], point["low"], point["high"]
            others = np.array([declared.get(key, 0) * (key != name) for key in values.columns])
            others = others if others.any() else values.columns != name
            own, rest = values[name].to_numpy(), values.to_numpy() @ (others / others.sum())

            def winners(weight, own=own, rest=rest):
                scores = weight * own + (1 - weight) * rest
                return ids[scores >= scores.max() - 1e-13].tolist()

            for weight in np.linspace(0.0005, 0.9995, 1000):
                if min(abs(weight - low), abs(weight - high)) > 1e-8:
                    assert (winners(weight) == scenario["winners"]) == (low < weight < high)
            assert point["below"] == (winners(low - 1e-7) if low > 0 else [])
            assert point["above"] == (winners(high + 1e-7) if high < 1 else [])
            checked += 1
    return checked


@needs_shared
@pytest.mark.parametrize("name", [name for name in REAL_STUDIES if name not in ("tau-bench-airline", "lm-eval-gemma")])
def test_a_sweep_confirms_each_tipping_point_of_a_real_study(name):
    assert sweep(studies.loaded(SHARED / "data" / name / "study.yaml")) >= 4


@pytest.mark.parametrize(("path", "points"), [(EXAMPLE, 15), (TRIAGE, 21)])
def test_a_sweep_confirms_each_tipping_point_of_an_example(path, points):
    assert sweep(studies.loaded(path)) == points


VALUES = st.lists(st.tuples(*[st.sampled_from([0, 0.25, 0.5, 0.75, 1])] * 3), min_size=2, max_size=6)
WEIGHTS = st.sampled_from([(0.5, 0.25, 0.25), (1, 0, 0), (0.2, 0.8, 0), (0.1, 0.3, 0.6)])


@studies.examples(25)
@given(VALUES, WEIGHTS)
def test_a_sweep_confirms_each_tipping_point_among_ties(rows, weights):
    assert sweep(studies.study(*field(dict(zip("abcdef", rows, strict=False)), weights))) == 3


def test_a_tipping_point_by_hand():
    # a = 0.9 w + 0.2 (1 − w) and b = 0.6 w + 0.8 (1 − w) are level at w = 2/3.
    points = analysis(*field({"a": (0.9, 0.2), "b": (0.6, 0.8)}, (0.75, 0.25)))["scenarios"][0]["tipping_points"]
    assert points == [
        {"metric": "x", "weight": 0.75, "low": 0.666666667, "high": 1, "below": ["b"], "above": []},
        {"metric": "y", "weight": 0.25, "low": 0, "high": 0.333333333, "below": [], "above": ["b"]},
    ]


GRID = np.array([(x, y, 120 - x - y) for x, y in itertools.product(range(121), repeat=2) if x + y <= 120]) / 120


@studies.examples(25)
@given(VALUES, WEIGHTS)
def test_no_weights_on_a_grid_beat_the_smallest_change(rows, weights):
    record = analysis(*field(dict(zip("abcdef", rows, strict=False)), weights))
    scores, values = GRID @ np.array(rows).T, np.array(rows)
    for entry in record["scenarios"][0]["ranking"]:
        own, change = "abcdef".index(entry["id"]), entry["least_change"]
        lead = scores[:, own] - np.delete(scores, own, axis=1).max(axis=1)
        at_best = candidates(record)[entry["id"]]["at_best"]
        assert (at_best == "wins") == (lead > 1e-9).any()
        assert (at_best == "never") == (change is None)
        distances = np.abs(GRID[lead > -1e-9] - weights).sum(axis=1)
        if change is None:
            assert not len(distances)
            continue
        moved = np.array([change["weights"][name] for name in "xyz"])
        assert (moved.sum(), np.abs(moved - weights).sum()) == pytest.approx((1, change["total"]), abs=1e-8)
        assert (values @ moved).max() == pytest.approx(values[own] @ moved, abs=1e-8)
        assert change["total"] <= distances.min(initial=2) + 1e-8


def test_a_frontier_candidate_that_no_weights_make_win():
    given = field({"a": (1, 0), "b": (0, 1), "hollow": (0.4, 0.4)}, (0.7, 0.3))
    assert "hollow" in studies.result(*given)["pareto_frontier"]
    changes = {each["id"]: each["least_change"] for each in analysis(*given)["scenarios"][0]["ranking"]}
    assert changes == {
        "a": {"total": 0, "weights": {"x": 0.7, "y": 0.3}},
        "b": {"total": 0.4, "weights": {"x": 0.5, "y": 0.5}},
        "hollow": None,
    }
    assert "Never (though it is on the frontier)" in repr(scorecard.analyze(studies.study(*given)))


def test_one_who_ties_at_six_decimals_under_some_weights_is_not_said_never_to():
    found = candidates(analysis(*field({"a": (0.500002, 0.5000004), "b": (0.5, 0.4999999)}, (0.3, 0.7))))["b"]
    assert (found["at_best"], found["rank_shares"][0]) == ("ties", pytest.approx(1 / 16, abs=0.005))


def test_shares_of_ranks_by_hand():
    # With w on x, a scores w, b scores 1 − w, and c is first between 0.4 and 0.6 and else second.
    found = candidates(analysis(*field({"a": (1, 0), "b": (0, 1), "c": (0.6, 0.6)}, (0.5, 0.5))))
    assert found["a"]["rank_shares"] == pytest.approx([0.4, 0.1, 0.5], abs=0.008)
    assert found["c"]["rank_shares"] == pytest.approx([0.2, 0.8, 0], abs=0.008)
    assert found["c"]["rank_share_errors"] == pytest.approx([0.002, 0.002, 0], abs=1e-4)


def test_shares_of_ranks_are_uniform_on_the_simplex():
    # A weight is above a half on a quarter of the triangle. Normalised uniform numbers would give a sixth.
    found = candidates(analysis(*field({"a": (1, 0, 0), "b": (0, 1, 1)}, (0.2, 0.3, 0.5))))
    assert found["a"]["rank_shares"][0] == pytest.approx(0.25, abs=0.008)


@pytest.mark.parametrize(
    ("lowest", "highest"),
    [([0, 0, 0, 0], [1, 1, 1, 1]), ([0.3, 0, 0.1, 0], [0.6, 0.2, 1, 0.3]), ([0] * 4, [0.3, 0.3, 0.4, 0.35])],
)
def test_weights_within_ranges_are_those_of_plain_rejection(lowest, highest):
    plain = np.random.default_rng(1).dirichlet(np.ones(4), 400_000)
    plain = plain[((plain >= lowest) & (plain <= highest)).all(axis=1)]
    ours = uniform_weights(np.array(lowest, dtype=float), np.array(highest, dtype=float))
    assert min(stats.ks_2samp(ours[:, at], plain[:, at]).pvalue for at in range(4)) > 0.001


@pytest.mark.parametrize(
    ("lowest", "highest"),
    [
        ([0.0499] * 20, [0.0502] * 20),
        ([0.5, 0.5, 0], [1, 1, 1]),
        ([0, 0], [0.4, 0.6]),
        ([0.3, 0], [0.3, 1]),
        ([0], [1]),
    ],
)
def test_narrow_ranges_still_give_weights(lowest, highest):
    weights = uniform_weights(np.array(lowest, dtype=float), np.array(highest, dtype=float))
    assert np.allclose(weights.sum(axis=1), 1)
    assert ((weights >= np.array(lowest) - 1e-12) & (weights <= np.array(highest) + 1e-12)).all()


@pytest.mark.parametrize(
    ("ranges", "message"),
    [
        ({"okk": {"min": 0.1}}, 'there is no metric "okk". Did you mean "ok"?'),
        ({"ok": {"min": 0.6, "max": 0.4}}, "max, 0.4, is below min, 0.6. Swap them."),
        ({"ok": {"min": 0.6}, "ms": {"min": 0.5}}, "the minimums add up to 1.1"),
        ({"ok": {"max": 0.4}, "ms": {"max": 0.5}}, "the maximums add up to 0.9"),
        ({"ok": {"max": 60}}, "weight_ranges.ok.max: found 60"),
        ({"raw": {"max": 0.5}}, "this metric has no scale"),
        ({"ok": [0.2, 0.6]}, "{min: 0.2, max: 0.6}"),
    ],
)
def test_faulty_ranges_are_refused(ranges, message):
    metrics = plan()["metrics"] | {"raw": {"column": "ms", "better": "lower"}}
    assert message in one_fault(plan(metrics=metrics, weight_ranges=ranges))


def test_ranges_that_need_an_unknown_figure_give_no_shares():
    metrics = {"x": {"better": "higher"}, "y": {"better": "higher", "pareto": False}}
    record = analysis(*field({"a": (1, None), "b": (0, 1)}, (1, 0), metrics=metrics, weight_ranges={"y": {"min": 0.2}}))
    assert [each["rank_shares"] for each in record["eligible"]] == [None, None]
    assert any("no shares of ranks" in caveat for caveat in record["caveats"])
