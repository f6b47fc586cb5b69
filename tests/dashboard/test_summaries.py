"""A study of summaries on the pages."""

import pytest

import scorecard
from tests import studies
from tests.dashboard.test_editor import part
from tests.dashboard.test_pages import PAGES
from tests.summaries import AS_A_TRIAL, TABLE, summary_plan, with_everything, without_counts


@pytest.mark.parametrize("study", [with_everything(), without_counts()])
def test_no_page_takes_a_row_for_a_trial(dashboard, study):
    dashboard.upload(studies.files(*study))
    for page in PAGES:
        assert AS_A_TRIAL.findall(dashboard.open(page).text) == [], page
    for page in ("compare", "slices", "trials"):
        assert "needs single trials" in dashboard.open(page).text
    assert [found for each in dashboard.slides() for found in AS_A_TRIAL.findall(each.text)] == []
    for title in ("Files and metrics", "Candidates", "Weights"):
        part(dashboard, title)


def test_its_tests_and_ranges_are_called_unpaired(dashboard):
    dashboard.upload(studies.files(*with_everything()))
    assert "The lead of maple on success (90%), unpaired" in dashboard.open("confidence").text
    assert "The bars are unpaired." in dashboard.open("trade_offs").set("toggle", "Show error bars", True).text
    assert "real (unpaired)" in dashboard.set("toggle", "Hide the names", True).open("overview").text


def test_it_stays_a_summary_when_a_question_is_answered_and_a_limit_moved(dashboard):
    dashboard.upload(studies.files(summary_plan({"summary": {"cases": "n", "totals": ["passes"]}}), TABLE))
    dashboard.open("edit").click("It is a sum, to be divided")
    dashboard.open("edit").set("text_input", "Success, at least (%)", "80").click("Save as")
    result = scorecard.evaluate(dashboard.saved())
    assert result.metrics.loc["maple", ["avg_cost", "case_count"]].tolist() == [0.2, 200]
    assert result.rankings["candidate"].tolist() == ["maple"]
