import pytest

from scorecard.confidence.report import stakeholders
from scorecard.confidence.weights.disputes import disputes
from scorecard.selection.scenarios import rank
from tests import studies
from tests.studies import plan, table

METRICS = {name: {"better": "higher"} for name in ("quality", "speed", "thrift")}
VALUES = {"a": (0.9, 0.5, 0.2), "b": (0.6, 0.6, 0.8), "c": (0.8, 0.5, 0.45)}


def meeting(values=VALUES, changes=(), **weights):
    trials = table(**{name: dict(zip(METRICS, ([each] for each in own), strict=True)) for name, own in values.items()})
    outcome = studies.outcome(plan(metrics=METRICS, weights={"quality": 1}, **dict(changes)), trials)
    return outcome, [rank(name, dict(zip(METRICS, own, strict=True)), outcome.values) for name, own in weights.items()]


def test_a_disagreement_is_split_by_weight_as_by_hand():
    # product: a 0.83, c 0.755, b 0.61. finance: b 0.70, c 0.58, a 0.51.
    found = meeting(product=(0.85, 0.1, 0.05), finance=(0.4, 0.1, 0.5))
    (dispute,) = disputes(*found)
    # a's lead over b swings from 0.215 to -0.19: 0.45 × 0.6 on thrift, and 0.45 × 0.3 on quality.
    assert dispute.parts == pytest.approx({"thrift": 0.27, "quality": 0.135, "speed": 0})
    assert str(stakeholders.finding(*found)) == (
        "They disagree, mostly over the weight of thrift. For product, a wins. For finance, b wins."
    )
    assert stakeholders.agreements(*found) == [
        "They give about the same weight to speed.",
        "Nobody ranks c lower than 2.",
        "Nobody puts c first.",
    ]
    (row,) = stakeholders.causes(*found).rows
    assert [cell.in_one_line for cell in row] == [
        "product and finance (a or b)",
        "Thrift (5% or 50% of the weight)",
        "a has 0.2. b has 0.8.",
        "Yes. If product gave it the weight that finance does, both would put b first.",
    ]


def test_the_cause_is_the_weight_that_matters_and_not_the_one_that_differs_most():
    (dispute,) = disputes(*meeting(product=(0.9, 0.1, 0), risk=(0.3, 0.3, 0.4)))
    assert dispute.metric == "thrift"  # 0.4 × 0.6, against 0.6 × 0.3 on quality


def test_no_weight_is_blamed_for_most_when_it_is_only_the_largest():
    # The parts are 0.4 × 0.4 on quality, and 0.2 × 0.6 each on speed and thrift: 40%, 30% and 30%.
    found = meeting({"a": (0.9, 0.2, 0.2), "b": (0.5, 0.8, 0.8)}, product=(0.8, 0.1, 0.1), finance=(0.4, 0.3, 0.3))
    assert stakeholders.finding(*found).headline == "They disagree over the weights of quality, speed and thrift."


def test_causes_that_tie_are_both_named_and_a_cause_is_never_called_agreed():
    found = meeting({"a": (1, 0, 0.5), "b": (0, 1, 0.5)}, product=(0.42, 0.38, 0.2), finance=(0.38, 0.42, 0.2))
    assert stakeholders.finding(*found).headline == "They disagree over the weights of quality and speed."
    assert stakeholders.agreements(*found) == ["They give about the same weight to thrift."]
    assert [row[-1].text for row in stakeholders.weights(*found).rows] == [*["close, but it matters"] * 2, "agreed"]
    assert stakeholders.causes(*found).rows[0][1].note.endswith("It matters as much as speed")


@pytest.mark.parametrize(
    ("margin", "other", "said"),
    [
        (0.1, (0, 1, 0), "They agree: b comes first for everyone."),
        (
            0.2,
            (0, 1, 0),
            "They agree that b comes first, but not on whether to switch. "
            "For other, the lead is not enough to switch from a.",
        ),
        (0.7, (0, 1, 0), "They agree: b comes first for everyone, but not by enough to switch from a."),
        (
            0.7,
            (1, 0, 0),
            "All would keep a, but on first place they disagree, mostly over the weight of thrift. "
            "For finance, b wins. For other, a wins.",
        ),
    ],
)
def test_first_place_is_not_passed_off_as_advice_to_switch(margin, other, said):
    # b leads a by 0.6 on thrift and by 0.1 on speed, and trails by 0.3 on quality.
    found = meeting(changes={"incumbent": "a", "switching_margin": margin}, finance=(0, 0, 1), other=other)
    assert str(stakeholders.finding(*found)) == said


def test_nor_where_the_incumbent_is_only_unverified():
    found = meeting(VALUES | {"a": (0.9, None, 0.2)}, {"incumbent": "a"}, finance=(0, 0, 1), support=(0, 1, 0))
    assert "But it is too early to say whether to switch from a" in stakeholders.finding(*found).detail


def test_different_weights_may_agree():
    found = meeting(finance=(0, 0, 1), support=(0, 1, 0))
    assert str(stakeholders.finding(*found)) == "They agree: b comes first for everyone."
    assert not stakeholders.causes(*found).rows


def test_a_tie_that_holds_the_others_choice_is_no_disagreement():
    found = meeting(torn=(0.25, 0.75, 0), finance=(0, 0, 1))  # a and b both score 0.6
    assert str(stakeholders.finding(*found)) == (
        "They agree: b comes first for everyone. For torn, a and b tie. For finance, b wins."
    )
