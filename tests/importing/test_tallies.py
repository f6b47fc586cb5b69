"""Passes beside their total, and numbers that only look like that."""

import pytest

from tests.importing.test_roles import first, plan_of, winners
from tests.importing.test_what_measures import CASES, MODELS

GROUPS = {"model": ["maple"] * 2 + ["larch"] * 2, "topic": list("xyxy")}


def test_tallies_of_groups_count_by_their_sizes():
    # maple has 100 of 120 and larch 90, though the means of their rates are 50% and 85%.
    table = {"Modelo": ["maple"] * 2 + ["larch"] * 2, "Tema": list("xyxy"), "Preguntas": [100, 20] * 2}
    read = first(table | {"Aciertos": [100, 0, 70, 20], "% Acierto": [100, 0, 70, 100]})
    assert read.evaluated().metrics["Aciertos"].to_dict() == pytest.approx({"larch": 0.75, "maple": 5 / 6}, abs=1e-6)
    assert (list(plan_of(read)["metrics"]), winners(read)) == (["Aciertos"], ["maple"])


def test_a_larger_number_beside_the_passes_is_no_total():
    read = first({"model": MODELS, "case": CASES, "Fields correct": [3, 4, 2] * 4, "Pages": [9, 8, 7] * 4})
    assert "per" not in plan_of(read)["metrics"]["Fields correct"]


@pytest.mark.parametrize(
    ("passes", "other"),
    [("Correctness (1-5)", "Total"), ("accuracy", "total_input_chars"), ("correct_fields", "word_count")],
)
def test_a_grade_is_not_divided_by_a_count_of_something_else(passes, other):
    read = first({"model": MODELS, "case": CASES, passes: [3, 4, 2] * 4, other: [90, 80, 70] * 4})
    assert "per" not in plan_of(read)["metrics"][passes]


def test_a_column_of_rates_proves_a_tally_under_any_title_and_with_uneven_totals():
    read = first(GROUPS | {"Right": [99, 0, 70, 20], "Asked": [99, 21, 100, 20], "Accuracy": [1, 0, 0.7, 1]})
    assert read.evaluated().metrics["Right"].to_dict() == {"larch": 0.75, "maple": 0.825}


def test_the_cost_of_a_group_is_not_called_that_of_a_request():
    read = first(GROUPS | {"correct": [100, 0, 70, 20], "total": [100, 20] * 2, "cost_usd": [1, 0.2, 2, 0.4]})
    assert (list(plan_of(read)["metrics"]), winners(read)) == (["correct"], ["maple"])


def test_the_cost_of_one_answer_stays_beside_a_tally_of_its_parts():
    read = first(GROUPS | {"Fields correct": [9, 0, 7, 2], "Total fields": [10, 2] * 2, "cost_usd": [1, 0.2, 2, 0.4]})
    assert read.evaluated().metrics["avg_cost_usd"].to_dict() == {"larch": 1.2, "maple": 0.6}
