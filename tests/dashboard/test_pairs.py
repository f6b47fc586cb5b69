import pytest

from tests import studies
from tests.dashboard.test_new_study import built_plan, drop, points
from tests.dashboard.test_pages import PAGES
from tests.pairs import tables
from tests.studies import HOSTILE_NAMES


@pytest.mark.parametrize("beside_trials", [False, True])
def test_every_page_opens_and_keeps_names_as_text(dashboard, beside_trials):
    document, files = tables.whole(HOSTILE_NAMES[:4], beside_trials=beside_trials)
    document["metrics"]["win_rate"]["min"] = 0.3
    dashboard.upload(studies.files(document, files))
    for page in PAGES:
        assert "</script><b>x" not in dashboard.open(page).markup
    assert all("Who beats whom" in dashboard.open(page).text for page in ("appendix", "trials"))
    assert "Win rate against </script><b>x" in dashboard.open("overview").text
    assert len(list(dashboard.slides())) > 1
    for part in ("Files and metrics", "Candidates", "Weights"):
        assert "No changes" in [
            each.value for each in dashboard.open("edit").set("button_group", "Part of the plan", part).app.header
        ]
    dashboard.open("compare").set("selectbox", "Read a case", dashboard.app.selectbox[-1].options[0])
    assert ", shown " in dashboard.text


def test_from_a_table_of_coded_verdicts_to_a_winner(dashboard):
    table = tables.HEADER + "q1,x,y,1\nq2,y,x,2\nq3,x,y,0\nq4,x,y,1\n"
    drop(dashboard, {"votes.csv": table}).click("Next")
    assert "has no verdict that Scorecard knows in 4 rows" in dashboard.text
    for cell, meaning in (("1", "a"), ("2", "b"), ("0", "tie")):
        dashboard.set("selectbox", f'winner says "{cell}" in some rows. What does that mean?', meaning)
    dashboard.set("selectbox", "Win rate: the chance of beating", "y")
    dashboard.set("text_input", "Win rate, at least (%)", "50").click("Next")
    dashboard.set("selectbox", "Candidate", "y").set("text_input", "Name to show", "old").click("Next")
    plan = built_plan(points(dashboard, **{"Win rate": 1}))
    assert plan["metrics"] == {"win_rate": {"aggregate": "win_rate", "against": "old", "better": "higher", "min": 0.5}}
    assert all(words in dashboard.open("overview").text for words in ("Choose x.", "Win rate against old", "87.5%"))

    dashboard.open("edit").set("button_group", "Part of the plan", "Files and metrics").click(
        "Choose the columns again"
    )
    assert dashboard.value("selectbox", 'winner says "2" in some rows. What does that mean?') == "b"
    assert "No changes" in [each.value for each in dashboard.app.header]


def test_costs_from_another_file_stand_beside_the_win_rate(dashboard):
    files = {"votes.csv": tables.records(x_y=(3, 0, 1)), "costs.csv": "model,cost_usd\nx,0.02\ny,0.01\n"}
    drop(dashboard, files).click("Next").click("Next").click("Next")
    assert list(built_plan(points(dashboard, **{"Win rate": 1}))["metrics"]) == ["win_rate", "avg_cost_usd"]
    assert "It costs $0.02 a request" in dashboard.open("overview").text


def test_a_table_with_titles_of_its_own_can_be_called_one_of_comparisons(dashboard):
    drop(dashboard, {"votes.csv": "home,away,better\nx,y,x\ny,x,x\nx,y,y\nx,y,x\n"}).click("Next")
    dashboard.set("checkbox", "Each row compares two candidates", True)
    for label, title in (("First candidate", "home"), ("Second candidate", "away"), ("Who won", "better")):
        dashboard.set("selectbox", label, title)
    assert "kept 4 comparisons: 2 candidates, 4 cases" in dashboard.text
