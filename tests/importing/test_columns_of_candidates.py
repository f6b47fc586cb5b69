"""A column for each candidate: nobody is dropped without a word, and nothing else is taken for one."""

import io

import pandas as pd
import pytest

from tests.importing.test_roles import first, plan_of, winners
from tests.results import refused

CASES = {"case": list("uvwxyz")}
TRUE = ["spam", "safe", "safe", "hate", "spam", "safe"]
SOME, ALL = [1, 0, 1, 0, 1, 0], [1] * 6


def rates(read):
    return read.evaluated().metrics["task_success"].to_dict()


@pytest.mark.parametrize("truth", ["true_label", "moderator_decision"])
def test_any_column_of_the_same_labels_is_a_candidate(truth):
    read = first(CASES | {truth: TRUE, "llama_guard": ["safe"] * 6, "omni_moderation": TRUE})
    assert rates(read) == {"llama_guard": 0.5, "omni_moderation": 1}


def test_an_unknown_name_in_lower_case_stands_beside_known_ones():
    assert winners(first(CASES | {"gpt4": SOME, "claude": SOME, "birch": ALL})) == ["birch"]


@pytest.mark.parametrize("titles", [("GPT-4o", "Claude", "Compass"), ("GPT-4o ok", "Claude ok", "Compass ok")])
def test_a_column_like_the_candidates_that_is_not_read_is_named(titles):
    read = first(CASES | dict(zip(titles, (SOME, SOME, [0, *ALL[1:]]), strict=True)))
    assert "Compass" not in read.imported.candidates
    assert f'like the candidates\': "{titles[2]}"' in read.report


def test_a_pivot_tables_column_of_totals_is_no_candidate():
    read = first({"Row Labels": ["x", "y"], "BERT": [0.8, 0.6], "GPT-4o": [0.9, 0.7], "Grand Total": [0.85, 0.65]})
    assert read.imported.candidates == ["BERT", "GPT-4o"]
    assert "Grand Total" not in read.report


@pytest.mark.parametrize(
    ("passed", "failed"), [("+", "-"), ("да", "нет"), ("Correct", "Missed"), ("Correct", "Partially correct")]
)
def test_grades_as_people_write_them(passed, failed):
    columns = {"GPT-4o": [passed] * 3 + [failed] * 3, "Claude": [passed] * 5 + [failed]}
    assert rates(first(CASES | columns)) == pytest.approx({"Claude": 5 / 6, "GPT-4o": 0.5}, abs=1e-6)


def test_a_dash_without_a_plus_is_no_failure():
    assert "row 3" in refused({"t.csv": "model,case,passed\nm,x,yes\nm,y,-\nn,x,no\nn,y,yes\n"})


def test_an_average_row_that_equals_one_candidates_trial_is_no_question():
    # Claude's mean of 4 is also its figure in the second case.
    text = "case,GPT-4o CER (%),Claude CER (%)\nx,1,3\ny,2,4\nz,4.5,5\nAverage,2.5,4\n"
    result = first(pd.read_csv(io.StringIO(text))).evaluated()
    assert result.metrics["CER (%)"].to_dict() == {"Claude": 4, "GPT-4o": 2.5}
    assert not [each for each in result.to_dict()["notices"] if each["severity"] == "question"]


ACTUAL = [510, 570, 490, 610, 530, 450]
OFF = {"Prophet": [40, 35, 50, 45, 30, 40], "Chronos": [5, -10, 0, 15, -5, 1]}


@pytest.mark.parametrize("truth", ["y", "Actual sales", "My mark"])
def test_forecasts_are_not_ranked_by_their_means(truth):
    days = {"ds": [f"2026-01-0{day}" for day in range(1, 7)], truth: ACTUAL}
    forecasts = {name: [true + off for true, off in zip(ACTUAL, own, strict=True)] for name, own in OFF.items()}
    assert f'predict "{truth}"' in refused({"t.csv": pd.DataFrame(days | forecasts).to_csv(index=False)})


def test_their_absolute_errors_are_read_as_that_refusal_advises():
    read = first(CASES | {"y": ACTUAL} | {f"{name} absolute error": list(map(abs, own)) for name, own in OFF.items()})
    assert read.evaluated().metrics["absolute error"].to_dict() == {"Chronos": 6, "Prophet": 40}
    assert plan_of(read)["metrics"]["absolute error"]["better"] == "lower"


def test_probabilities_are_not_ranked_by_their_means():
    table = CASES | {"pneumonia": SOME, "birch_prob": [0.9, 0.1] * 3, "elm_prob": [0.6, 0.7] * 3}
    assert "probabilities" in refused({"t.csv": pd.DataFrame(table).to_csv(index=False)})


def test_answers_to_sums_are_still_compared():
    read = first(CASES | {"True answer": ACTUAL, "GPT-4o": [*ACTUAL[:5], 451], "Claude": [*ACTUAL[:3], 611, 531, 451]})
    assert rates(read) == pytest.approx({"Claude": 0.5, "GPT-4o": 5 / 6}, abs=1e-6)


def test_a_consensus_or_a_difficulty_is_no_candidate():
    labels = first(CASES | {"label": TRUE, "gpt-4o": TRUE, "claude": ["safe"] * 6, "consensus": TRUE})
    grades = first(CASES | {"gpt-4o": [4, 5, 3] * 2, "claude": [2, 5, 4] * 2, "difficulty": [1, 5, 3] * 2})
    assert labels.imported.candidates == grades.imported.candidates == ["claude", "gpt-4o"]


def test_a_check_by_hand_does_not_displace_the_label():
    table = {"model": list("aabb"), "case": list("xyxy"), "label": list("pqpq"), "manual_check": list("pqqq")}
    assert rates(first(table | {"prediction": list("pqpp")})) == {"a": 1, "b": 0.5}


def test_probabilities_beside_predicted_labels_are_no_obstacle():
    own = {"gpt-4o_pred": SOME, "gpt-4o_prob": [0.9, 0.2] * 3, "claude_pred": ALL, "claude_prob": [0.6, 0.7] * 3}
    assert rates(first(CASES | {"label": SOME} | own)) == {"claude": 0.5, "gpt-4o": 1}
