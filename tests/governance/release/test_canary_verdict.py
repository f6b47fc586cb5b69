"""Confidence sequences against their definitions, and the verdict against the truth."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks import canary as simulation
from scorecard.base.quantity import Spelling
from scorecard.governance.release.canary.arms import Arm
from scorecard.governance.release.canary.verdict import judge
from scorecard.metrics.ranges import sequences
from scorecard.plan.meanings import Meaning
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.release import Canary
from scorecard.plan.to_rules import rules_of_plan
from tests import studies

STAGES = [{"traffic": 5, "min_observations": 1, "min_duration": "0s"}, {"traffic": 100}]


def evidence(share, total, count):
    """The beta-binomial's probability over the binomial's, by SciPy."""
    return stats.betabinom.pmf(total, count, 100 * share, 100 * (1 - share)) / stats.binom.pmf(total, count, share)


@pytest.mark.parametrize(("total", "count"), [(85, 100), (4250, 5000), (5, 2000)])
def test_the_ends_of_a_share_are_where_the_evidence_reaches_one_over_alpha(total, count):
    low, high = sequences.of_share(total, count, 0.01)
    assert low < total / count < high
    assert [evidence(end, total, count) for end in (low, high)] == pytest.approx([100, 100], rel=1e-5)


@pytest.mark.parametrize("share", [0.01, 0.5, 0.85])
def test_the_exact_chance_of_ever_missing_a_share_is_within_alpha(share):
    """Over every sequence of 150 trials, looking after each."""
    alive, alpha = np.array([1.0]), 0.2
    for count in range(1, 151):
        alive = np.convolve(alive, [1 - share, share])
        for total in np.flatnonzero(alive > 1e-9):
            low, high = sequences.of_share(int(total), count, alpha)
            alive[total] *= low <= share <= high
    assert 0.001 < 1 - alive.sum() <= alpha


@pytest.mark.parametrize(("count", "share"), [(30, 0.95), (400, 0.95), (1000, 0.5), (300, 0.01), (1, 0.5)])
def test_a_percentile_lies_between_the_ranks_that_are_not_refuted(count, share):
    with np.errstate(all="ignore"):
        ranks = np.flatnonzero(evidence(share, np.arange(count + 1), count) < 100)
    expected = (ranks[0] or -math.inf, ranks[-1] + 1 if ranks[-1] < count else math.inf)
    assert sequences.of_percentile(np.arange(count, 0.0, -1), share, 0.01) == expected


def test_an_unbounded_mean_by_hand():
    # s² = 100/99; 200 × (ln 2 + 2 ln 20) = 1336.92; √(1336.92 × 100/99) / 100 = 0.36748
    deviations = np.array([1.0, -1.0] * 50)
    assert sequences.around(5, deviations, 0.05) == pytest.approx((4.63252, 5.36748), abs=1e-5)
    assert sequences.around(5, deviations[1:], 0.05) == (-math.inf, math.inf)


def judged(metric, own, theirs=None, margin=None, trials=(0, 1), errors=0):
    def arm(values):
        columns = {
            name: np.asarray(each, float)
            for name, each in (values if isinstance(values, dict) else {"m": values}).items()
        }
        return Arm(np.linspace(0, 1, size := len(columns["m"])), np.arange(size) < errors, columns)

    plan = Plan.model_validate(studies.plan(metrics={"m": metric}, weights={"m": 1}))
    values = pd.DataFrame({"m": trials, "n": max(trials)}, dtype=float)
    metrics = rules_of_plan(plan, [Meaning(plan, "m", values, Spelling()).metric]).metrics
    canary = Canary.model_validate({"stages": STAGES, "margins": {"m": margin} if margin else {}})
    return judge(canary, canary.stages[0], metrics, arm(own), None if theirs is None else arm(theirs), {})


@pytest.mark.parametrize(
    ("metric", "values", "trials", "verdict"),
    [
        ({"better": "higher", "min": 1}, [1] * 50, (0, 1), "promote"),
        ({"better": "higher", "min": 1}, [1] * 5000 + [0], (0, 1), "rollback"),
        ({"better": "lower", "max": 0}, [0] * 5000 + [1], (0, 0), "rollback"),
        ({"better": "lower", "aggregate": "max", "max": 9}, [1, 9], (1, 5), "promote"),
        ({"better": "lower", "aggregate": "max", "max": 9}, [1] * 500 + [10], (1, 5), "rollback"),
        # No spread is no certainty: 0.99^150 is 22%.
        ({"better": "higher", "min": 0.99}, [1] * 150, (0, 1), "hold"),
        ({"better": "higher", "min": 0.99}, [1] * 5000, (0, 1), "promote"),
        ({"better": "lower", "max": 0.01}, [0] * 150, (0, 0), "hold"),
        ({"better": "higher", "min": 4.96, "scale": {"worst": 1, "best": 5}}, [5] * 150, (1, 5), "hold"),
        ({"better": "higher", "min": 0.99, "per": "n"}, {"m": [2] * 150, "n": [2] * 150}, (0, 2), "hold"),
        ({"better": "lower", "max": 0.01, "scale": {"worst": 0.01, "best": 0}}, [0] * 150, (0, 0), "hold"),
        ({"better": "lower", "max": 0.01, "per": "n"}, {"m": [0] * 150, "n": [1] * 150}, (0, 0), "hold"),
        ({"better": "lower", "max": 0.01, "unit": "leaks"}, [0] * 150, (0, 0), "hold"),
        ({"better": "lower", "max": 0.01, "unit": "EUR"}, [0] * 150, (0, 0), "promote"),  # free, as in dollars
        # A count that has only been 0 or 1 so far is no rate.
        ({"better": "higher", "min": 1}, [1, 0, 1], (0, 4), "hold"),
        ({"better": "higher", "min": 1.2}, [1], (0, 4), "hold"),
        ({"better": "lower", "aggregate": "p99", "max": 9}, [1] * 150, (1, 5), "hold"),
    ],
)
def test_limits_at_the_edges(metric, values, trials, verdict):
    assert judged(metric, values, trials=trials).verdict == verdict


@pytest.mark.parametrize(
    ("better", "margin", "theirs", "bar"),
    [
        ("lower", {"relative": 0.1}, 200, 220),
        ("lower", {"absolute": 30}, 200, 230),
        ("higher", {"relative": 0.1}, 200, 180),
        ("higher", {"relative": 0.1}, -200, -220),
    ],
)
def test_the_bar_of_a_margin_is_met_exactly_and_broken_just_past_it(better, margin, theirs, bar):
    metric, past = {"better": better, "unit": "ms"}, bar + (0.01 if better == "lower" else -0.01)
    verdicts = [judged(metric, [own] * 100, [theirs] * 100, margin, trials=(5, 9)).verdict for own in (bar, past)]
    assert verdicts == ["promote", "rollback"]


@pytest.mark.parametrize("aggregate", ["p50", "p95", "mean"])
def test_fast_errors_make_no_range_narrower_than_the_answers_alone(aggregate):
    metric, answers = {"better": "lower", "max": 1, "aggregate": aggregate, "unit": "ms"}, list(range(100, 2100))
    alone, mixed = (
        judged(metric, [1] * errors + answers, trials=(5, 9), errors=errors).comparisons[0].own for errors in (0, 500)
    )
    assert mixed.low == alone.low < alone.figure < alone.high <= mixed.high


def test_the_budget_is_shared_among_stages_metrics_and_arms():
    found = judged({"better": "higher", "min": 0.1}, [0, 1], [0, 1], {"absolute": 0.1})
    assert found.alpha == 0.05 / (2 * 2)


@given(st.lists(st.floats(0, 1e6), min_size=100, max_size=130), st.sampled_from(["mean", "p50"]), st.randoms())
def test_the_order_of_observations_changes_nothing(values, aggregate, chance):
    metric = {"better": "lower", "max": 1000, "aggregate": aggregate, "unit": "ms"}
    one, other = (
        judged(metric, each, trials=(5, 9)).comparisons[0].own for each in (values, chance.sample(values, len(values)))
    )
    assert one == other
    assert one.low <= one.figure <= one.high


@pytest.mark.slow
@pytest.mark.parametrize("title", ["equal; success alone", "success worse by 5.1 points"])
def test_a_short_simulation_meets_the_bounds(title):
    (design,) = (each for each in simulation.DESIGNS if each.title == title)
    assert list(simulation.misses(design, simulation.simulate(design, 40))) == []
