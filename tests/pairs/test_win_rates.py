import json
import math

import choix
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorecard
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from scorecard.exports.notebook import audit_pairs
from scorecard.metrics.pairs.bradley_terry import fit
from tests import studies
from tests.pairs import tables
from tests.pairs.tables import HEADER, plan, rates, records, source
from tests.studies import ROOT, SHARED, gate, needs_shared, result

JUDGED = SHARED / "data" / "judged-pairs"


def by_choix(table, verdict="winner"):
    """Each candidate's chance against each other. Everything counts twice, so that a tie is one win for each."""
    names = sorted({*table["model_a"], *table["model_b"]})
    games = []
    for first, second, said in table[["model_a", "model_b", verdict]].itertuples(index=False):
        won = names.index(first), names.index(second)
        games += {"model_a": [won] * 2, "model_b": [won[::-1]] * 2, "tie": [won, won[::-1]]}.get(said, [])
    strengths = choix.ilsr_pairwise(len(names), games, tol=1e-12, max_iter=1000)
    chances = [
        [choix.probabilities([own, other], strengths)[0] for other in range(len(names))] for own in range(len(names))
    ]
    return pd.DataFrame(chances, names, names)


def against_the_field(chances):
    return ((chances.sum(axis="columns") - 0.5) / (len(chances) - 1)).to_dict()


@needs_shared
@pytest.mark.parametrize("judge", ["judge", "judge_pandalm", "human"])
def test_the_public_comparisons_give_the_reference_figures(judge):
    reference = json.loads((JUDGED / "reference.json").read_text(encoding="utf-8"))
    models, text = reference["bradley_terry"][judge]["models"], (JUDGED / "pairs.csv").read_text(encoding="utf-8")
    trials = [source({"verdict": judge} | ({} if judge == "human" else {"human": "human"}))]
    document = plan(trials=trials)
    document["metrics"]["opt"] = {"aggregate": "win_rate", "against": "opt-7b", "better": "higher"}
    found = result(document, text)
    chances = by_choix(pd.read_csv(JUDGED / "pairs.csv"), judge)
    for name, own in studies.candidates(found).items():
        assert own["metrics"]["win_rate"] == pytest.approx(against_the_field(chances)[name], abs=1e-6)
        gap = models[name]["log_strength"] - models["opt-7b"]["log_strength"]
        assert own["metrics"]["opt"] == pytest.approx(1 / (1 + math.exp(-gap)), abs=1e-6)
        plain = [each for each in found["pairs"]["head_to_head"] if name in (each["candidate"], each["opponent"])]
        won = sum(each["wins" if each["candidate"] == name else "losses"] for each in plain)
        assert (won, sum(each["ties"] for each in plain)) == (models[name]["wins"], models[name]["ties"])
    assert [each["id"] for each in found["sensitivity"][0]["ranking"]] == reference["bradley_terry"][judge]["ranking"]
    assert found["pairs"]["without_verdict"] == reference["verdicts"][judge]["blank"]
    assert found["pairs"]["position"] is None
    if agreement := reference["agreement"].get(f"{judge} vs human"):
        human = found["pairs"]["human"]
        expected = [agreement["n"], agreement["agreement"], agreement["kappa"]]
        assert [human["comparisons"], human["agreement"], human["kappa"]] == pytest.approx(expected, abs=1e-6)


@needs_shared
def test_with_blanks_as_ties_the_agreement_is_the_published_one():
    published = json.loads((JUDGED / "published.json").read_text(encoding="utf-8"))["judge"]["accuracy"]["value"]
    trials = [source({"verdict": "judge", "human": "human", "map": {"": "tie"}})]
    found = result(plan(trials=trials), (JUDGED / "pairs.csv").read_text(encoding="utf-8"))["pairs"]
    assert (found["without_verdict"], round(found["human"]["agreement"], 4)) == (0, published)


def test_overall_and_in_each_slice_it_is_what_choix_finds():
    table = tables.arena()
    found = result(plan(slices=["language"]), table.to_csv(index=False))
    overall = {name: own["metrics"]["win_rate"] for name, own in studies.candidates(found).items()}
    assert overall == pytest.approx(against_the_field(by_choix(table)), abs=1e-6)
    assert [each["value"] for each in found["slices"]] == ["de", "en"]
    for each in found["slices"]:
        expected = against_the_field(by_choix(table[table["language"] == each["value"]]))
        assert {name: own["win_rate"] for name, own in each["metrics"].items()} == pytest.approx(expected, abs=1e-6)


def test_meeting_weak_opponents_earns_nothing():
    # x wins 90% of its comparisons, and y 50%. But x has odds of 9 over w, and z has 19.
    found = rates(plan({"against": "z"}), records(x_w=(18, 0, 2), z_w=(19, 0, 1), y_z=(10, 0, 10)))
    assert found == pytest.approx({"x": 9 / 28, "y": 0.5, "z": 0.5, "w": 0.05}, abs=1e-6)


def test_against_one_baseline_it_is_the_plain_share_and_exact_at_a_limit():
    table = records(x_base=(5, 2, 3), y_base=(0, 0, 10))
    found = result(plan({"min": 0.6}, incumbent="base"), table)
    assert [each["id"] for each in found["eligible"]] == ["x"]
    assert gate(found, "x", "win_rate")["reason"] == "Win rate against base is 60%; the minimum is 60%."
    assert gate(found, "y", "win_rate")["observed"] == pytest.approx(0.5 / 11)  # with one tie added
    assert "y never won or tied. Up to one tie is added, so that the gap stays finite." in found["caveats"]
    assert found["pairs"]["against"] == {"win_rate": "base"}


def test_limits_may_be_in_percent():
    found = result(plan({"min": 65, "unit": "%"}), records(x_y=(7, 0, 3)))
    assert [(each["id"], each["score"]) for each in found["eligible"]] == [("x", 0.7)]


def test_never_winning_is_worse_than_one_tie():
    others = {"x_y": (5, 0, 5), "y_z": (5, 0, 5), "x_w": (9, 0, 0), "y_w": (9, 0, 0)}
    never, once = (rates(plan(), records(**others, z_w=last))["w"] for last in ((9, 0, 0), (8, 1, 0)))
    assert 0 < never < once


def test_groups_that_never_met_are_not_ranked_against_each_other():
    table = records(x_y=(3, 0, 1), v_w=(9, 0, 1)) + "q900,x,v,\n"
    found = result(plan(), table)
    assert (found["eligible"], found["pairs"]["groups"]) == ([], [["v", "w"], ["x", "y"]])
    assert "groups that never met (v and w; x and y)" in gate(found, "v", "win_rate")["reason"]
    assert rates(plan({"against": "y"}), table) == {"x": 0.75, "y": 0.5, "v": None, "w": None}
    assert "it never met y, directly or" in gate(result(plan({"against": "y"}), table), "v", "win_rate")["reason"]


def test_one_without_any_verdict_is_unknown_and_leaves_the_field_to_the_others():
    table = records(x_y=(3, 0, 1)) + "q900,x,z,garbage\n"
    assert rates(plan(), table) == {"x": 0.75, "y": 0.25, "z": None}
    assert rates(plan({"against": "z"}), table) == {"x": None, "y": None, "z": None}
    assert rates(plan(), HEADER + "q1,x,y,\n") == {"x": None, "y": None}


def test_a_slice_that_lacks_a_part_of_the_field_has_no_figure():
    table = tables.arena()
    table = table[(table["language"] == "en") | ((table["model_a"] != "alder") & (table["model_b"] != "alder"))]
    document = plan({"worst_slice": 0.1}, slices=["language"])
    assert gate(result(document, table.to_csv(index=False)), "birch", "win_rate_worst_slice")["status"] == "unverified"
    document["metrics"]["win_rate"]["against"] = "cedar"
    found = uncertainty_of(studies.outcome(document, table.to_csv(index=False)))
    assert (found.passes["alder"], found.passes["birch"] > 0.9) == (0, True)


@given(st.lists(st.sampled_from([0, 0, 0, 0.5, 1, 7, 20_000]), min_size=25, max_size=25))
def test_on_any_table_the_fit_is_finite_and_the_audit_finds_the_same(cells):
    wins = np.reshape(cells, (5, 5)) * (1 - np.eye(5))
    found = fit(wins)
    ours = np.where(found.linked, found.chances, np.nan)
    assert ((found.chances > 0) & (found.chances <= 1)).all()
    np.testing.assert_allclose(ours, audit_pairs.chances_of(pd.DataFrame(wins)), rtol=5e-10)


def test_the_first_position_is_measured_with_both_orders_weighted_alike():
    # x is first three times as often, and stronger: it wins 9 of 12 from there and 2 of 4 from behind.
    position = result(plan(), records(x_y=(9, 0, 3), y_x=(2, 0, 2)))["pairs"]["position"]
    assert position == {"comparisons": 16, "first_wins": 0.625, "interval": None, "on_the_same_cases": False}


@pytest.mark.parametrize(("swayed", "is_real"), [(0, False), (20, True)])
def test_a_judge_that_favours_the_first_is_named_in_the_brief(swayed, is_real):
    rows = (f"q{at},x,y,A\nq{at},y,x,{'A' if at < swayed else 'B'}\n" for at in range(40))
    outcome = studies.outcome(plan(), HEADER + "".join(rows))
    position = studies.record_of(outcome)["pairs"]["position"]
    assert (position["first_wins"], position["on_the_same_cases"]) == (0.5 + swayed / 80, True)
    checks = studies.brief(outcome).to_check
    assert ("The judge favours the first answer: the first wins 75.0%." in checks) == is_real


def test_human_verdicts_are_compared_and_correct_nothing():
    table = "question,model_a,model_b,winner,human\n1,x,y,A,A\n2,x,y,A,B\n3,x,y,B,y\n4,x,y,A,x\n5,x,y,A,\n6,x,y,,B\n"
    found = result(plan(trials=[source({"human": "human"})]), table)
    # By chance they would agree in 3/4 × 1/2 + 1/4 × 1/2.
    assert [found["pairs"]["human"][key] for key in ("comparisons", "agreement", "kappa")] == [4, 0.75, 0.5]
    assert studies.candidates(found)["x"]["metrics"]["win_rate"] == 0.8
    assert any("do not correct the win rate" in each for each in found["caveats"])


def test_cases_are_won_and_lost_only_where_the_two_met():
    table = HEADER + "q1,x,base,A\nq2,base,x,A\nq3,x,y,A\nq3,base,y,B\nq4,x,base,A\nq4,base,x,A\n"
    (own,) = [each for each in result(plan(incumbent="base"), table)["switching"]["challengers"] if each["id"] == "x"]
    assert (own["better_cases"], own["worse_cases"]) == (["q1"], ["q2"])


def test_the_stored_sample_opens():
    found = scorecard.evaluate(scorecard.load(ROOT / "tests/samples/pairs/plan.yaml")).to_dict()
    # birch won 3 of 4: 0.8 × 0.75 + 0.2 × 0.5. alder: 0.8 × 0.5 + 0.2 × 0.75. cedar has one tie in three.
    assert {each["id"]: each["score"] for each in found["eligible"]} == {"birch": 0.7, "alder": 0.55}
    assert found["ineligible"][0]["metrics"]["win_rate"] == 0.166667
    assert found["rules_sha256"] == "1e5e371223957c1cc5d62d9df63781c9c034d9eef4a12d520013d9616de338ef"


def test_the_one_to_beat_has_no_figure_in_a_slice_where_it_met_nobody():
    table = tables.arena()
    table = table[(table["language"] == "en") | ((table["model_a"] != "alder") & (table["model_b"] != "alder"))]
    found = result(plan({"worst_slice": 0.1, "against": "alder"}, slices=["language"]), table.to_csv(index=False))
    assert gate(found, "alder", "win_rate_worst_slice")["status"] == "unverified"


def test_both_orders_under_one_id_are_one_case():
    rows = "".join(f"{at},x,y,{'ab'[at % 5 < 2]}\n{at},y,x,{'ba'[at % 5 < 2]}\n" for at in range(60))
    found = studies.analysis(plan(), "id,model_a,model_b,winner\n" + rows)
    assert found["verdict"] == "too_close"  # 36 of 60, where 72 of 120 would be clear
