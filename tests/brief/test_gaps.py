"""A candidate that only empty cells keep from being chosen."""

from scorecard.brief import recommendation
from tests import studies

METRICS = {"score": {"better": "higher"}, "ms": {"better": "lower", "max": 1000}}


def brief(scores, ms=100, rival=(0.6,) * 40, **changes):
    trials = studies.table(maple={"score": scores, "ms": ms}, larch={"score": list(rival), "ms": 100})
    return studies.brief(studies.outcome(studies.plan(metrics=METRICS, weights={"score": 1}, **changes), trials))


def test_the_choice_is_provisional_where_the_better_one_is_out_for_a_few_empty_cells():
    found = brief([None] * 4 + [0.9] * 36)
    assert found.finding.headline == "Provisional: Choose larch."
    assert "maple is out only because it has no score in 4 trials." in found.finding.detail
    assert recommendation.tone(found.choice) == "caution"
    assert "missing: skip" in found.to_check[0]


def test_it_is_not_where_that_one_would_lose_anyway():
    for found in (brief([None] * 4 + [0.5] * 36), brief([None] * 4 + [0.9] * 36, ms=2000), brief([None] * 40)):
        assert (found.finding.headline, found.choice.gaps) == ("Choose larch.", {})


def test_a_lead_within_the_switching_margin_would_change_nothing():
    scores = [None] * 4 + [0.65] * 36
    assert brief(scores, incumbent="larch", switching_margin=0.1).finding.headline == "Keep larch."
    assert brief(scores, incumbent="larch", switching_margin=0.01).finding.headline == "Provisional: Keep larch."


def test_nor_is_it_where_the_empty_cells_are_the_hard_cases():
    found = brief([None] * 10 + [0.8] * 30, rival=[0.1] * 10 + [0.9] * 30)  # 0.7 in all, and 0.9 on those 30
    assert (found.finding.headline, found.choice.gaps) == ("Choose larch.", {})


def test_a_second_candidate_with_empty_cells_hides_nothing():
    scores = {"alder": [None] * 15 + [0.9] * 25, "birch": [None] * 4 + [0.5] * 11 + [0.95] * 25, "cedar": [0.4] * 40}
    trials = studies.table(**{name: {"score": own, "ms": 100} for name, own in scores.items()})
    found = studies.brief(studies.outcome(studies.plan(metrics=METRICS, weights={"score": 1}), trials))
    assert found.finding.headline == "Provisional: Choose cedar."
