"""What-ifs against figures worked by hand, against the plan that declares them, and break-even prices against both."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorecard
from scorecard.selection.break_even import BreakEven, Obstacle, break_even_prices, cost_of
from scorecard.selection.outcome import select
from scorecard.selection.switching import chosen
from scorecard.selection.what_if import WhatIf, read_what_if
from scorecard.sharing.anonymize import anonymize
from scorecard.workspace.revising.adopting import with_what_if
from scorecard.workspace.revising.fixture_plan import with_a_plan
from scorecard.workspace.revising.revision import Past, revised
from tests import studies
from tests.studies import EXAMPLE, plan

COST = {"better": "lower", "max": 1, "unit": "USD"}


def priced(figures, cost=COST, **more):
    """`figures` has each candidate's quality and cost."""
    document = plan(metrics={"ok": {"better": "higher"}, "cost": cost}, weights={"ok": 0.6, "cost": 0.4}) | more
    rows = "".join(f"{name},x,{ok},{cost}\n" for name, (ok, cost) in figures.items())
    return studies.study(document, "candidate,case,ok,cost\n" + rows)


def scores(study, **what_if):
    rankings = scorecard.evaluate(study, **what_if).rankings.query("scenario == 'baseline'")
    return rankings.set_index("candidate")["score"].to_dict()


@pytest.fixture(scope="module")
def three():
    return priced({"a": (0.5, 0.2), "b": (0.8, 0.9), "c": (1, 1.2)})


def test_a_limit_moves_the_gate_and_no_score(three):
    assert scores(three) == {"a": 0.62, "b": 0.52}
    assert scores(three, limits={"cost": {"max": 2}}) == {"a": 0.62, "b": 0.52, "c": 0.6}
    assert scores(three, limits={"cost": {"max": None}}) == {"a": 0.62, "b": 0.52, "c": 0.6}
    assert scores(three, limits={"cost": {"max": 0.8}}) == {"a": 0.62}


def test_a_cost_and_weights_in_any_proportion(three):
    assert scores(three, cost_factors={"c": np.float64(0.5)}) == {"c": 0.76, "a": 0.62, "b": 0.52}
    assert scores(three, weights={"ok": 3, "cost": 1}) == {"b": 0.625, "a": 0.575}
    assert scores(three) == {"a": 0.62, "b": 0.52}


def test_it_is_marked_and_has_other_rules_but_what_the_study_declares_is_no_what_if(three):
    declared, tried = (scorecard.evaluate(three, limits={"cost": {"max": most}}).to_dict() for most in (1, 2))
    assert declared == scorecard.evaluate(three).to_dict()
    assert tried["caveats"][0] == "What-if: the gate on cost is ≤ $2, and the study declares ≤ $1."
    assert tried["rules_sha256"] != declared["rules_sha256"]


@pytest.mark.parametrize(
    ("what_if", "place", "words"),
    [
        ({"weights": {"okk": 1}}, "weights", 'Did you mean "ok"'),
        ({"weights": {"ok": 0}}, "weights", "all are 0"),
        ({"weights": {"ok": -1}}, "weights, ok", "0 or more"),
        ({"weights": [1]}, "weights", "expected a dict"),
        ({"limits": {"cost": 0.8}}, "limits, cost", '{"max": 0.8}'),
        ({"limits": {"cost": {"min": 5}}}, "limits, cost", "is below min"),
        ({"limits": {"ok": {"min": 80}}}, "limits, ok", "For 80%, write 0.8"),
        ({"cost_factors": {"a": float("nan")}}, "cost_factors, a", "such as 0.5"),
        ({"cost_factors": {"z": 0.5}}, "cost_factors", "candidate"),
    ],
)
def test_refusals(three, what_if, place, words):
    with pytest.raises(scorecard.ScorecardError) as caught:
        scorecard.evaluate(three, **what_if)
    assert [(each.place, words in each.message) for each in caught.value.problems] == [(place, True)]


def test_a_limit_is_written_as_its_plan_writes_it():
    metrics = {"ok": {"better": "higher", "unit": "%", "min": 50}}
    study = studies.study(plan(metrics=metrics, weights={"ok": 1}), studies.TRIALS)
    assert list(scores(study, limits={"ok": {"min": 80}})) == ["b"]
    with pytest.raises(scorecard.ScorecardError, match="For 80%, write 80"):
        scores(study, limits={"ok": {"min": 0.8}})


def test_the_other_exports_take_it_and_an_audit_refuses_it(three, tmp_path):
    scorecard.export(three, tmp_path / "memo.md", cost_factors={"c": 0.5})
    assert all(words in (tmp_path / "memo.md").read_text() for words in ("A what-if, not the declared", "c wins"))
    with pytest.raises(scorecard.ScorecardError, match="save it as a version"):
        scorecard.export(three, tmp_path / "audit.ipynb", cost_factors={"c": 0.5})


def test_a_copy_has_a_cost_factor_once(tmp_path):
    study = priced({"a": (0.5, 0.2), "b": (1, 1.2)}, candidates={"b": {"cost_factor": 0.5}})
    assert sorted(scores(anonymize(study).copy.load()).values()) == sorted(scores(study).values()) == [0.62, 0.76]


@given(
    limit=st.sampled_from([None, 0.004, 0.012, 0.05]),
    weight=st.integers(0, 4),
    factor=st.sampled_from([0, 0.25, 1, 3]),
)
def test_saving_it_gives_the_result_that_it_showed(limit, weight, factor):
    fixture = studies.loaded(EXAMPLE)
    asked = {"limits": {"avg_cost_usd": {"max": limit}}, "cost_factors": {"candidate-a": factor}}
    asked |= {"weights": {"task_success": weight, "cost_headroom": 1}}
    base = with_a_plan(fixture)
    saved = revised(base, with_what_if(base, read_what_if(fixture, asked)), Past()).study
    assert scorecard.evaluate(saved).rankings.equals(scorecard.evaluate(fixture, **asked).rankings)


def test_the_prices_at_which_rivals_would_win(three):
    """a has 0.62. b has 0.48 and c 0.6 for quality, and a dollar is worth 0.4: they tie at $0.65 and $0.95."""
    outcome = select(three)
    assert {name: each.price for name, each in break_even_prices(outcome, cost_of(outcome.rules), "abc").items()} == {
        "b": 0.649,
        "c": 0.949,
    }


figures = st.tuples(st.sampled_from([0.3, 0.5, 0.55, 0.9, 1]), st.sampled_from([0.1, 0.35, 0.4, 0.9, 1, 1.7]))


@studies.examples(100)
@given(
    field=st.fixed_dictionaries(dict.fromkeys("abc", figures)),
    terms=st.sampled_from([{}, {"incumbent": "a"}, {"incumbent": "a", "switching_margin": 0.05}]),
    margin=st.sampled_from([{}, {"margin": {"relative": 0.5}}, {"margin": {"absolute": 0.1}}]),
)
def test_a_rival_wins_at_its_price_and_not_a_little_above_it(field, terms, margin):
    outcome = select(priced(field, COST | (margin if terms else {}), **terms))

    def wins(name, factor):
        return chosen(outcome.trying(WhatIf(cost_factors={name: factor}))) == [name]

    for name, found in break_even_prices(outcome, cost_of(outcome.rules), "abc").items():
        if isinstance(found, BreakEven):
            assert (wins(name, found.factor), wins(name, found.factor * 1.011 + 1e-4)) == (True, False)
        else:
            assert (found, wins(name, 0)) == (Obstacle.SCORE, False)
