"""A judge beside the people, in the brief, the result, the gates and the copies."""

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

import scorecard
from scorecard.metrics.agreement import agreement_of
from scorecard.selection.outcome import select
from scorecard.sharing.anonymize import anonymize
from scorecard.sharing.blind import blinded
from tests import studies
from tests.exports.test_notebook import run as run_notebook
from tests.judges.tables import FLATTERED, PLAIN, USUAL, USUAL_FIGURE, judged, plan
from tests.judges.test_labels import IN_A_FILE, LABELS, drawn
from tests.studies import ROOT, table

PAIR = table(flattered=FLATTERED, plain=PLAIN)
JUDGES_LEAD = "is the judge's"


def in_words(document, trials, folder):
    scorecard.export(scorecard.load(studies.write(folder, document, trials)), folder / "memo.md")
    return (folder / "memo.md").read_text(encoding="utf-8").replace("\\", "")


def test_agreement_and_kappa_worked_by_hand():
    own = studies.result(plan(), table(a=USUAL))["judges"][0]["candidates"]["a"]
    found = own["labelled"]
    # 32 of 40 agree, and chance would give 0.6 × 0.5 + 0.4 × 0.5.
    assert (found["agreement"], found["kappa"], own["judge_alone"]) == (0.8, 0.6, 0.7)
    assert (found["judge_kinder"], found["judge_harsher"], found["judge"], found["people"]) == (6, 2, 0.6, 0.5)
    assert found["agreement_range"] == pytest.approx([0.6435, 0.9095], abs=0.004)  # Clopper and Pearson's
    assert found["kappa_range"] == pytest.approx([0.287, 0.819], abs=0.008)


@pytest.mark.parametrize("are_grades", [False, True])
def test_kappa_is_that_of_scikit_learn(are_grades):
    random = np.random.default_rng(0)
    people = random.integers(0, 5, 200)
    judge = np.clip(people + random.integers(-2, 3, 200), 0, 4)
    expected = cohen_kappa_score(judge, people, weights="linear" if are_grades else None)
    assert agreement_of(judge, people, np.arange(200), are_grades=are_grades).kappa == pytest.approx(expected)


def test_answers_to_one_case_that_go_together_widen_the_range_of_agreement():
    judge, people = np.tile([1, 1, 1, 0], 100), np.ones(400, dtype=int)
    apart, together = (
        agreement_of(judge, people, units).share_range for units in (np.arange(400), np.arange(400) % 40)
    )
    assert together.high - together.low > 3 * (apart.high - apart.low)


def test_a_score_from_0_to_1_agrees_with_a_verdict_that_it_rounds_to():
    trials = table(a={"judge": [0.9, 0.6, 0.4, 0.1], "human": [1, 0, 0, 0]})
    assert studies.result(plan(), trials)["judges"][0]["labelled"]["agreement"] == 0.75


def test_the_judge_is_found_to_favour_one_candidate_and_the_brief_says_that_the_choice_changes():
    (found,) = studies.result(plan(), PAIR)["judges"]
    assert ({name: each["amount"] for name, each in found["favoured"].items()}) == {"flattered": 0.4}
    assert found["chosen_by_judges_alone"] == ["flattered"]
    brief = studies.brief(studies.outcome(plan(), PAIR))
    assert "the judge alone would choose flattered" in brief.finding.detail
    assert JUDGES_LEAD not in brief.how_sure


def test_a_judge_that_is_as_kind_to_all_favours_nobody_and_changes_nothing():
    trials = table(a=FLATTERED, b=judged(both=20, only_judge=24, neither=16, passed=44, failed=16))
    assert studies.result(plan(), trials)["judges"][0]["favoured"] == {}
    assert "judge alone" not in studies.brief(studies.outcome(plan(), trials)).finding.detail


def test_a_liking_for_long_answers_is_told_from_long_answers_that_are_better():
    lengths = [900] * 30 + [100] * 30
    better = table(a=judged(both=30, neither=30) | {"answer_chars": lengths})
    liked = table(a={"judge": [1] * 30 + [1, 0] * 15, "human": [1, 0] * 30, "output": ["x" * each for each in lengths]})
    found = [studies.result(plan(), each)["judges"][0]["long_answers"] for each in (better, liked)]
    assert found[0] is None  # no long and short answers were rated alike
    assert (found[1]["amount"], found[1]["beyond_chance"]) == (0.5, True)


def test_a_plan_may_gate_on_agreement():
    trials = table(flattered=FLATTERED, plain=PLAIN, unlabelled=judged(both=5, passed=115))
    outcome = studies.outcome(plan({"min_agreement": 0.8}), trials)
    gates = {name: results[-1] for name, results in outcome.gates.items()}
    assert [(each.codes, each.observed) for each in gates.values()] == [
        (["quality_agreement_below_minimum"], 0.6),
        ([], 1),
        (["quality_agreement_unverified"], None),
    ]
    assert len(gates["flattered"].trials().rows) == 24


def test_the_brief_says_once_that_an_unchecked_lead_is_the_judges(tmp_path):
    assert in_words(plan({"checked_by": None}), PAIR, tmp_path).count(JUDGES_LEAD) == 1


def test_without_labels_the_brief_says_how_many_are_needed():
    trials = table(a=judged(both=4, passed=56), b=judged(both=4, failed=56))
    assert str(studies.brief(studies.outcome(plan(), trials)).finding) == (
        "It is too early to choose. To check the judge, people must first label 26 more cases for each candidate."
    )


@pytest.mark.parametrize("title", ["correct", "human_judge", "judgement"])
def test_a_study_without_a_judge_shows_none_of_this(title, tmp_path):
    document, trials = plan({"checked_by": None, "column": title}), PAIR.replace("judge", title)
    said = in_words(document, trials, tmp_path)
    assert not any(words in said for words in ("the judge", "A model gave", "label"))
    assert "judges" not in studies.result(document, trials)


def test_the_memo_sets_the_judge_beside_the_people(tmp_path):
    said = in_words(plan(), PAIR, tmp_path)
    assert "The judge favours flattered" in said
    assert "| flattered | 90% | 50% | 60 | 60% (" in said
    assert "| c0030 | flattered | pass | fail |" in said


def test_copies_have_the_labels_within_them_and_the_same_result():
    study = studies.study(IN_A_FILE | {"answers": {}}, drawn())
    for copy in (anonymize(study).copy.load(), blinded(study).study):
        outcome = select(copy)
        assert (outcome.figures.iloc[0, 0], outcome.questions) == (pytest.approx(USUAL_FIGURE), [])
        assert len(copy.judged_metrics) == 1


def test_a_copy_keeps_an_open_question_and_knows_an_unchecked_judge():
    asked = anonymize(studies.study(plan(answers=None), PAIR)).copy.load()
    assert [each.kind.code for each in select(asked).questions] == ["labels_not_random"]
    unchecked = anonymize(studies.study(plan({"checked_by": None}), PAIR)).copy.load()
    assert JUDGES_LEAD in studies.brief(select(unchecked)).how_sure


@pytest.mark.parametrize("trials", [table(a=USUAL), drawn()], ids=["a column", "a file"])
def test_the_notebook_works_the_corrected_figure_out_again(trials, tmp_path):
    document = IN_A_FILE if isinstance(trials, dict) else plan()
    scorecard.export(scorecard.load(studies.write(tmp_path, document, trials)), tmp_path / "audit.ipynb")
    assert run_notebook(tmp_path / "audit.ipynb")["figures"].iloc[0, 0] == pytest.approx(USUAL_FIGURE)


def test_labels_need_a_signature_where_the_trials_do():
    document = IN_A_FILE | {"requirements": {"signatures": True}}
    signatures = studies.result(document, drawn())["signatures"]
    assert [(each["file"], each["candidates"]) for each in signatures] == [("labels.csv", ["a"]), ("trials.csv", ["a"])]


def test_the_rules_digest_tells_a_checked_judge_from_an_unchecked_one():
    metrics = [{"checked_by": None}, {}, {"min_agreement": 0.5}]
    assert len({studies.result(plan(each), PAIR)["rules_sha256"] for each in metrics}) == 3


def test_the_stored_sample_still_gives_its_figures():
    found = scorecard.evaluate(scorecard.load(ROOT / "tests" / "samples" / "labels" / "plan.yaml")).to_dict()
    # By hand, from labels.csv: every answer has a label, and two people differ on one of b's.
    assert {name: each["metrics"]["correct"] for name, each in studies.candidates(found).items()} == {
        "a": 0.75,
        "b": 0.375,
    }


def beside_pairs(**metrics):
    verdicts = "model_a,model_b,judge,case\n" + "".join(f"a,b,{'ab'[at % 4 == 0]},c{at:04}\n" for at in range(100))
    sources = [
        {"path": "trials.csv"},
        {"path": "pairs.csv", "pairs": {"a": "model_a", "b": "model_b", "verdict": "judge"}},
    ]
    document = plan({"missing": 0}, trials=sources, labels="labels.csv")
    document["metrics"]["wins"] = {"aggregate": "win_rate", "better": "higher"} | metrics
    labels = "candidate,case,human\n" + "".join(f"{name},{case},{label}\n" for name in "ab" for case, label in LABELS)
    trials = table(a={"judge": USUAL["judge"]}, b={"judge": USUAL["judge"]})
    return document | {"weights": {"quality": 0.5, "wins": 0.5}}, {
        "trials.csv": trials,
        "pairs.csv": verdicts,
        "labels.csv": labels,
    }


def test_a_checked_judge_stands_beside_a_win_rate_whose_judge_nobody_checked(tmp_path):
    outcome = studies.outcome(*beside_pairs())
    assert outcome.figures.loc["a"].tolist() == pytest.approx([USUAL_FIGURE, 0.75])
    assert "Any lead in win" in studies.brief(outcome).how_sure
    assert select(anonymize(outcome.study).copy.load()).figures.min().tolist() == pytest.approx([USUAL_FIGURE, 0.25])
    scorecard.export(scorecard.load(studies.write(tmp_path, *beside_pairs())), tmp_path / "audit.ipynb")
    assert run_notebook(tmp_path / "audit.ipynb")["figures"].shape == (2, 2)


def test_labels_do_not_correct_a_win_rate():
    assert "labels correct only a mean or a rate" in studies.one_fault(*beside_pairs(checked_by="human"))


def test_agreement_is_on_peoples_own_steps_whatever_another_candidate_gets():
    graded = {"judge": [0.3, 0.45, 0.7, 0.2], "human": [0.25, 0.5, 0.75, 0.75]}
    for others in ({}, {name: {"judge": [1] * 4, "human": [1] * 4} for name in "bcd"}):
        found = studies.result(plan(), table(a=graded, **others))["judges"][0]
        assert found["candidates"]["a"]["labelled"]["agreement"] == 0.75


def test_an_empty_column_of_peoples_verdicts_checks_no_win_rate():
    rows = "".join(f"a,b,a,,q{at}\n" for at in range(5))
    source = {"path": "trials.csv", "pairs": {"a": "x", "b": "y", "verdict": "judge", "human": "human"}}
    metrics = {"wins": {"aggregate": "win_rate", "better": "higher"}}
    outcome = studies.outcome(
        studies.plan(metrics=metrics, weights={"wins": 1}, trials=[source]), "x,y,judge,human,case\n" + rows
    )
    assert JUDGES_LEAD in studies.brief(outcome).how_sure


def test_whoever_happens_to_have_enough_labels_is_not_chosen():
    trials = table(a=judged(neither=30, failed=30), b=judged(both=29, passed=31))
    outcome = studies.outcome(plan(), trials)
    assert str(studies.brief(outcome).finding) == (
        "It is too early to choose. To check the judge, people must first label 1 more case for b."
    )
    assert studies.record_of(outcome)["provisional"]
    too_dear = plan(requirements={"no_training": True}, candidates={"a": {"data_policy": {"training_use": False}}})
    assert studies.brief(studies.outcome(too_dear, trials)).finding.headline == "Choose a."


def test_a_gate_calls_the_figure_corrected():
    (gate,) = studies.candidates(studies.result(plan({"min": 0.6}), table(a=USUAL)))["a"]["gates"]
    assert gate["reason"].startswith("Quality (corrected) is 57.1%")


@pytest.mark.parametrize(("who", "is_said"), [("gpt-4o", True), ("user_17", False)])
def test_comparisons_whose_judge_is_a_model_by_name(who, is_said):
    source = {"path": "trials.csv", "pairs": {"a": "x", "b": "y", "verdict": "winner"}}
    document = studies.plan(
        metrics={"wins": {"aggregate": "win_rate", "better": "higher"}}, weights={"wins": 1}, trials=[source]
    )
    outcome = studies.outcome(document, f"x,y,winner,judge\np,q,p,{who}\nq,p,q,{who}\n")
    assert (JUDGES_LEAD in studies.brief(outcome).how_sure) == is_said
