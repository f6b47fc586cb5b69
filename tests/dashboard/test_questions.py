"""Open questions on the pages, and the editor answering them with a click."""

import pytest
import yaml

from tests import studies
from tests.dashboard.test_new_study import built_plan, drop, points
from tests.study.test_questions_in_outputs import PLAN, QUESTION, TRIALS, is_asked_first

VERDICTS = "Model,Ticket,Passed\na,x,Yes\na,y,Y\na,z,Y\nb,x,Yes\nb,y,Yes\nb,z,No\n"
TIMEOUTS = "Model,Ticket,Passed,Latency (s),Error\na,x,yes,1,\na,y,no,,timeout\nb,x,yes,2,\nb,y,no,3,\n"


def test_a_question_stands_before_the_answer_on_every_page(dashboard):
    assert is_asked_first(dashboard.upload(studies.files(PLAN, TRIALS)).open("overview").text)
    for page in (
        "gates",
        "trade_offs",
        "scenarios",
        "confidence",
        "compare",
        "trials",
        "stakeholders",
        "export",
        "present",
    ):
        assert QUESTION in dashboard.open(page).text


def with_yes_as_success(dashboard):
    return drop(dashboard, {"runs.csv": VERDICTS}).click("Next").set("multiselect", "Values that mean success", ["Yes"])


@pytest.mark.parametrize(
    ("button", "answer", "winner"), [("It is a", "pass", "Choose a."), ("It is not", "fail", "Choose b.")]
)
def test_choosing_yes_as_success_asks_about_y(dashboard, button, answer, winner):
    points(with_yes_as_success(dashboard).click(button).click("Next").click("Next"), task_success=1)
    assert built_plan(dashboard)["answers"] == {"pass_word.Y": answer}
    assert winner in dashboard.open("overview").text


def test_a_question_that_was_left_open_is_answered_with_one_click_which_is_no_late_change(dashboard):
    assert "answers" not in built_plan(
        points(with_yes_as_success(dashboard).click("Next").click("Next"), task_success=1)
    )
    assert "Provisional: Choose b." in dashboard.open("overview").text
    text = dashboard.open("edit").click("It is a success").open("appendix").text
    assert ("Choose a." in text, "Provisional" in text, "ranking had been seen" in text) == (True, False, False)
    dashboard.open("edit").set("segmented_control", "Part of the plan", "Files and metrics").click("Take it back")
    assert "ranking had been seen" in dashboard.click("Save as").open("overview").text


def test_what_depends_on_the_metrics_is_asked_once_the_study_is_saved(dashboard):
    drop(dashboard, {"runs.csv": TIMEOUTS}).set("text_input", "p95 latency, at most (ms)", "5000")
    built_plan(points(dashboard.click("Next").click("Next").click("Next"), task_success=1))
    dashboard.open("edit").set("text_input", "The time limit (ms)", "30000")
    assert "leave something open" not in dashboard.click("Save as").text
    assert yaml.safe_load(dashboard.saved().file.data)["answers"] == {"timeout.latency_ms": "30000"}
    assert "30,000 ms" in dashboard.open("gates").text
