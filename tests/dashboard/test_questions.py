"""Open questions on the pages, and Build asking them with a choice."""

import pytest
import yaml

from tests import studies
from tests.dashboard.test_build import built_plan, drop, points
from tests.study.test_questions_in_outputs import PLAN, QUESTION, TRIALS, is_asked_first

VERDICTS = "Model,Ticket,Passed\na,x,Yes\na,y,Y\na,z,Y\nb,x,Yes\nb,y,Yes\nb,z,No\n"
TIMEOUTS = "Model,Ticket,Passed,Latency (s),Error\na,x,yes,1,\na,y,no,,timeout\nb,x,yes,2,\nb,y,no,3,\n"


def choose(dashboard, answer):
    dashboard.app.radio[-1].set_value(answer)
    return dashboard.run()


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


@pytest.mark.parametrize(("answer", "winner"), [("pass", "a wins"), ("fail", "b wins")])
def test_choosing_yes_as_success_asks_about_y(dashboard, answer, winner):
    drop(dashboard, {"runs.csv": VERDICTS}).click("Next").set("multiselect", "Values that mean success", ["Yes"])
    assert "still to be answered" in dashboard.click("Next").text
    points(choose(dashboard, answer).click("Next").click("Next"), task_success=1)
    assert built_plan(dashboard)["answers"] == {"pass_word.Y": answer}
    assert winner in dashboard.open("overview").text


def test_a_question_may_be_left_open(dashboard):
    drop(dashboard, {"runs.csv": VERDICTS}).click("Next").set("multiselect", "Values that mean success", ["Yes"])
    choose(dashboard, dashboard.app.radio[-1].options[-1])
    assert "answers" not in built_plan(points(dashboard.click("Next").click("Next"), task_success=1))
    assert "Provisional: b wins" in dashboard.open("overview").text


def test_what_depends_on_the_metrics_is_asked_once_the_study_is_loaded(dashboard):
    drop(dashboard, {"runs.csv": TIMEOUTS}).set("text_input", "p95 latency, at most (ms)", "5000")
    built_plan(points(dashboard.click("Next").click("Next").click("Next"), task_success=1))
    assert "still to be answered" in dashboard.click("Load the study with").text
    choose(dashboard, "<the time limit in ms>").set("text_input", "The time limit (ms)", "30000")
    assert "leave something open" not in dashboard.click("Load the study with").text
    assert yaml.safe_load(dashboard.app.code[-1].value)["answers"] == {"timeout.latency_ms": "30000"}
    assert "30,000 ms" in dashboard.open("gates").text
