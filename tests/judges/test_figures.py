"""The corrected figure and its range, against hand work, ppi-python and the public answers."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ppi_py import ppi_mean_pointestimate

import scorecard
from scorecard.confidence.resampling.resamples import count_blocks
from scorecard.confidence.resampling.uncertainty import uncertainty_of
from scorecard.exports.notebook import audit
from scorecard.metrics.ranges.corrections import round_ends
from scorecard.selection.outcome import select
from tests import studies
from tests.judges.tables import FLATTERED, PLAIN, RANDOM, USUAL, USUAL_FIGURE, figure, judged, plan
from tests.studies import SHARED, examples, needs_shared, table

ANSWERS = SHARED / "data" / "judged-answers"
WITH_ERRORS = [{"path": "trials.csv", "columns": {"error": "error"}}]
GRADES = {"scale": {"worst": 1, "best": 5}}


def bounds(document, trials):
    return uncertainty_of(studies.outcome(document, trials)).interval("a", "quality")


def test_a_figure_worked_by_hand():
    assert figure(plan(), table(a=USUAL)) == pytest.approx(USUAL_FIGURE, rel=1e-12)


@examples(40)
@given(st.integers(0, 2**32), st.integers(30, 55), st.sampled_from([1, 4]), st.floats(0, 1))
def test_it_is_the_estimate_of_ppi_python_for_verdicts_and_for_grades(seed, labelled, steps, noise):
    random = np.random.default_rng(seed)
    people = random.integers(0, steps + 1, 60)
    judge = np.where(random.random(60) < noise, random.integers(0, steps + 1, 60), people)
    expected = ppi_mean_pointestimate(people[:labelled] / 1, judge[:labelled] / 1, judge[labelled:] / 1)[0]
    trials = table(a={"judge": judge.tolist(), "human": [*people[:labelled].tolist(), *[None] * (60 - labelled)]})
    document = plan({"scale": {"worst": 0, "best": steps}})
    assert figure(document, trials) == pytest.approx(np.clip(expected, 0, steps), abs=1e-9)


def test_with_every_answer_labelled_it_is_the_mean_of_the_labels_even_in_a_small_study():
    assert figure(plan(), table(a=judged(both=1, only_judge=2, neither=1))) == 0.25


def test_a_judge_that_says_nothing_leaves_the_mean_of_the_labels():
    assert figure(plan(), table(a=judged(both=10, only_judge=30, passed=60))) == 0.25


def test_too_few_labels_leave_it_unverified_and_say_how_many_more():
    found = studies.result(plan(), table(a=judged(both=10, neither=8, passed=82), b=USUAL))
    (gate,) = studies.candidates(found)["a"]["gates"]
    assert (gate["status"], found["judges"][0]["candidates"]["a"]["labels_needed"]) == ("unverified", 12)
    assert "people must label 12 more cases" in gate["reason"]


def test_repeats_of_one_case_do_not_stand_in_for_labelled_cases():
    trials = table(a={"judge": [[1, 0, 1]] * 50, "human": [[1, 0, 1]] * 10 + [None] * 40})
    assert math.isnan(figure(plan(), trials))


def test_a_labelled_trial_carries_the_weight_of_its_whole_case():
    # Each of 15 cases has three trials that people would fail, and each of 15 has one that they pass.
    trials = table(a={"judge": [[1, 1, 1]] * 15 + [[1]] * 15, "human": [[0, None, None]] * 15 + [[1]] * 15})
    assert figure(plan(), trials) == 0.25
    assert figure(plan(coverage="common-cases"), trials) == 0.5


def test_an_error_fails_whatever_the_judge_or_people_said_of_it():
    columns = {key: [*own, *[1] * 25] for key, own in USUAL.items()} | {"error": [""] * 100 + ["boom"] * 25}
    assert figure(plan(trials=WITH_ERRORS), table(a=columns)) == pytest.approx(USUAL_FIGURE * 0.8)
    harm = plan({"better": "lower", "max": 0.9}, trials=WITH_ERRORS)
    assert figure(harm, table(a=columns)) == pytest.approx(USUAL_FIGURE)


def test_a_gap_in_the_judges_scores_is_a_gap_as_ever():
    columns = {"judge": [*USUAL["judge"], None], "human": [*USUAL["human"], 1]}
    assert math.isnan(figure(plan(), table(a=columns)))
    assert figure(plan({"missing": "skip"}), table(a=columns)) == pytest.approx(USUAL_FIGURE)


def test_a_rate_stays_within_0_to_1():
    # Unclipped, it would be 0.95 + 0.0475 × 0.99/0.0196 × 0.03, which is 1.02. λ itself then stops it at 1.
    trials = table(a=judged(both=38, neither=2, passed=60))
    assert figure(plan(), trials) == pytest.approx(1)
    assert figure(plan(), trials) <= 1
    assert bounds(plan(), trials).high == 1


def test_labels_that_all_pass_leave_the_exact_range_of_that_many():
    low, high = bounds(plan(), table(a=judged(both=40, passed=160)))
    assert (low, high) == (pytest.approx(0.025 ** (1 / 40), abs=0.002), 1)


def test_labels_that_all_agree_with_the_judge_do_not_make_it_certain():
    # By the rule of three, 50 labels leave room for a judge that errs in 6% of the answers.
    low, high = bounds(plan(), table(a=judged(both=25, neither=25, passed=1000, failed=1000)))
    assert low < 0.44 < 0.56 < high


def test_a_good_judge_narrows_the_range_of_the_labels_alone():
    good = judged(both=48, only_judge=2, only_people=2, neither=48, passed=450, failed=450)
    low, high = bounds(plan(), table(a=good))
    assert high - low < 0.14  # Wilson's range of 50 in 100 is 0.192 wide


def test_gates_scores_and_the_frontier_use_the_corrected_figure():
    trials = table(flattered=FLATTERED, plain=PLAIN)
    assert studies.result(plan({"checked_by": None}), trials)["pareto_frontier"] == ["flattered"]
    assert studies.result(plan(), trials)["pareto_frontier"] == ["plain"]
    found = studies.candidates(studies.result(plan({"min": 0.55}), trials))
    assert (found["flattered"]["gate_failures"], found["plain"]["score"]) == (["quality_below_minimum"], 0.6)


def test_a_label_overrules_the_judge_in_a_must_pass_case():
    document = plan(requirements={"must_pass": {"cases": ["c0018", "c0024"]}})
    assert studies.candidates(studies.result(document, table(a=USUAL)))["a"]["gate_failures"] == [
        "must_pass_failed:c0018"
    ]


def test_a_slice_with_too_few_labels_is_unverified():
    trials = table(a=USUAL | {"language": ["en"] * 35 + ["de"] * 65})
    (*_, gate) = studies.candidates(studies.result(plan({"worst_slice": 0.1}, slices=["language"]), trials))["a"][
        "gates"
    ]
    assert gate["status"] == "unverified"
    assert "language = de" in gate["reason"]
    assert "fewer than 30" in gate["reason"]


def ragged(seed):
    """Grades with repeats, gaps, errors and clusters."""
    random = np.random.default_rng(seed)
    rows = pd.DataFrame({"case": np.repeat(np.arange(100, 190), random.integers(1, 4, 90)), "candidate": "a"})
    people, size = random.integers(1, 6, len(rows)), len(rows)
    return rows.assign(
        judge=np.where(random.random(size) < 0.05, np.nan, np.clip(people + random.integers(-1, 2, size), 1, 5)),
        human=np.where((rows["case"] < 180) & (random.random(size) < 0.8), people, np.nan),
        error=np.where(random.random(size) < 0.1, "boom", ""),
        document=rows["case"] // 2,
    )


def of_frame(rows, better, coverage):
    scale = GRADES if better == "higher" else {"scale": {"worst": 5, "best": 1}}
    document = plan(scale | {"better": better, "missing": "skip"}, coverage=coverage, cluster="document")
    return select(scorecard.load(document | {"trials": [{"columns": {"error": "error"}}]}, trials=rows))


@pytest.mark.parametrize("coverage", ["identical", "common-cases"])
@pytest.mark.parametrize("better", ["higher", "lower"])
def test_a_resample_is_the_figure_of_its_clusters_and_the_audit_agrees(better, coverage):
    rows = ragged(1)
    outcome = of_frame(rows, better, coverage)
    found, draws = outcome.figures["quality"]["a"], uncertainty_of(outcome).resampled["a"].metrics["quality"].draws
    counts = next(count_blocks(45))[1]
    for at in range(2):
        copies = [
            rows[rows["document"] == 50 + unit].assign(case=lambda own, copy=copy: own["case"] + 1000 * copy)
            for unit in range(45)
            for copy in range(int(counts[unit, at]))
        ]
        again = of_frame(pd.concat(copies, ignore_index=True), better, coverage).figures["quality"]["a"]
        assert draws[at] == pytest.approx(again, rel=1e-10)
    assert of_frame(rows.sample(frac=1, random_state=0), better, coverage).figures["quality"]["a"] == found
    trials = rows.assign(failed=rows["error"] != "", unit=rows["case"] if coverage == "common-cases" else rows.index)
    settings = {"column": "judge", "checked_by": "human", "aggregate": "mean", "missing": "skip", "better": better}
    assert audit.of_a_checked_judge(trials, rows, settings) == pytest.approx(found, rel=1e-10)


def test_rounds_double_until_every_case_is_labelled():
    assert [round_ends(cases) for cases in (12, 30, 301)] == [[12], [30], [30, 60, 120, 240, 301]]


def test_a_lead_must_be_larger_where_it_may_be_tested_after_each_round():
    better, worse = judged(both=210, neither=90), judged(both=204, neither=96)
    for columns in (better, worse):
        columns["judge"] = columns["human"]
    trials = table(a=better, b=worse)
    by_people = studies.plan(metrics={"human": {"better": "higher"}}, weights={"human": 1})
    assert studies.analysis(by_people, trials)["verdict"] == "clear_lead"
    assert studies.analysis(plan(), trials)["verdict"] == "too_close"


@needs_shared
@pytest.mark.parametrize("judge", ["judge", "judge_bem", "exact_match"])
def test_the_public_answers_give_the_reference_figures(judge):
    reference = json.loads((ANSWERS / "reference.json").read_text(encoding="utf-8"))["judges"][judge]
    rows = pd.read_csv(ANSWERS / "answers.csv")
    rows[judge] = rows[judge].where(rows["human"].notna())  # the reference leaves out what nobody labelled
    metric = {"column": judge, "better": "higher", "missing": "skip"}
    metrics = {"few": metric | {"checked_by": "human_subset"}, "all": metric | {"checked_by": "human"}}
    document = studies.plan(metrics=metrics, weights={"few": 1}, trials=None)
    found = scorecard.evaluate(scorecard.load(document, trials=rows)).to_dict()
    assert [each["id"] for each in found["sensitivity"][0]["ranking"]] == reference["ranking_by_ppi_on_subset"]
    with_all = found["judges"][1]
    pooled = [with_all["labelled"][key] for key in ("answers", "agreement", "kappa")]
    assert pooled == pytest.approx([reference["pooled"][key] for key in ("n", "agreement", "kappa")], abs=1e-6)
    for name, expected in reference["candidates"].items():
        figures, own = studies.candidates(found)[name]["metrics"], with_all["candidates"][name]
        assert [figures["few"], figures["all"], own["judge_alone"]] == pytest.approx(
            [expected["subset"]["ppi_estimate"], expected["human_all"], expected["judge_only"]], abs=1e-6
        )
        assert [own["labelled"][key] for key in ("agreement", "kappa")] == pytest.approx(
            [expected["agreement"], expected["kappa"]], abs=1e-6
        )
    assert RANDOM.keys().isdisjoint(each["code"] for each in found["notices"])
