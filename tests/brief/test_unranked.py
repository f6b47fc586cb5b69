"""The brief of a plan without weights, and of one without gates."""

from scorecard.brief import unranked
from tests import studies
from tests.undecided import METRICS, NO_DIRECTION, NO_WEIGHTS, TABLE


def leaders(metrics, trials=TABLE):
    return unranked.leaders(studies.outcome(studies.plan(metrics=metrics, weights={}), trials))


def test_it_says_who_is_best_on_each_figure_that_has_a_direction():
    detail = studies.brief(studies.outcome(*NO_WEIGHTS)).finding.detail
    assert detail == "As measured, maple is best on faithful; larch is best on cost."


def test_lower_may_be_better_and_a_tie_has_no_leader():
    assert leaders({"faithful": {"better": "lower"}}) == "As measured, larch is best on faithful."
    assert not leaders({"faithful": {"better": "higher"}}, TABLE.replace("0.6", "0.9"))


def test_nobody_is_called_best_beside_a_failed_gate_or_an_unknown_score():
    assert not leaders(METRICS | {"cost_usd": {"better": "lower", "max": 0.015}})
    assert not leaders(METRICS, TABLE.replace("maple,c0,0.9", "maple,c0,"))


def test_the_table_has_the_scores_first_and_keeps_room_for_the_cost():
    metrics = {"n": {"column": "zephyr", "better": "unknown"}, "cost_usd": {"better": "lower"}}
    metrics |= {name: {"column": "faithful", "better": "higher"} for name in "abcde"}
    grid = unranked.table(studies.outcome(studies.plan(metrics=metrics, weights={}), TABLE), 5)
    assert [cell.text for cell in grid.header] == ["Candidate", "A", "B", "C", "D", "Cost"]


def test_without_gates_nobody_is_said_to_qualify_and_a_single_weight_is_named():
    assert studies.brief(studies.outcome(*NO_DIRECTION)).finding.detail.startswith(
        "Of the 2, it does best on faithful."
    )


def test_a_lead_that_the_table_does_not_show_is_not_named():
    assert not leaders({"faithful": {"better": "higher"}}, TABLE.replace("0.6", "0.89999"))


def test_the_cheapest_is_not_named_alone_beside_a_tie_in_the_scores():
    assert not leaders(METRICS, TABLE.replace("0.6", "0.9"))
