"""Each guess stands on the user's own rows, and is corrected on the page."""

import pytest

import scorecard
from tests import studies
from tests.dashboard.test_editor import part
from tests.dashboard.test_new_study import built_plan, drop, points
from tests.dashboard.test_pages import PAGES
from tests.exports.test_undecided import A_VERDICT
from tests.importing.test_roles import LEGEND, RUNS
from tests.results import workbook
from tests.undecided import NO_DIRECTION, NO_WEIGHTS


def saved_figures(dashboard, name="task_success"):
    built_plan(points(dashboard.click("Next").click("Next"), task_success=1))
    return scorecard.evaluate(dashboard.saved()).metrics[name].to_dict()


def test_the_preview_says_what_each_column_holds_and_follows_a_correction(dashboard):
    drop(dashboard, {"t.csv": "Modell,Fall,Bestanden,Kurz\na,x,ja,ja\na,y,nein,ja\nb,x,ja,nein\nb,y,ja,nein\n"})
    preview = dashboard.click("Next").app.dataframe[0].value
    assert list(preview) == ["Candidate ← Modell", "Case ← Fall", "Success ← Bestanden", "Kurz"]
    assert preview.iloc[1].tolist() == ["a", "y", "nein", "ja"]
    assert "Success ← Kurz" in dashboard.set("selectbox", "Success", "Kurz").app.dataframe[0].value
    assert saved_figures(dashboard) == {"a": 1, "b": 0}


@pytest.mark.parametrize(("meaning", "rate"), [("A failure", 0.5), ("A success", 0.75)])
def test_a_stray_word_is_settled_on_the_page(dashboard, meaning, rate):
    drop(dashboard, {"t.csv": "model,case,passed\na,w,yes\na,x,yes\na,y,no\na,z,maybe\n"}).click("Next")
    dashboard.set("selectbox", 'passed says "maybe" in some rows. What does that mean?', meaning)
    assert saved_figures(dashboard) == {"a": rate}


def test_a_row_that_is_no_trial_is_left_out_on_the_page(dashboard):
    drop(dashboard, {"t.csv": "model,case,passed\na,w,1\na,x,1\na,y,0\na,z,0\n,Schnitt,0.5\n"}).click("Next")
    dashboard.set("multiselect", "Rows to leave out, such as an average", ["case: Schnitt"])
    dashboard.set("selectbox", "Success", "passed")
    assert saved_figures(dashboard) == {"a": 0.5}


def test_blocks_of_columns(dashboard):
    text = "Question,maple passed,maple latency (s),larch passed,larch latency (s)\nWhy?,yes,1,no,3\nHow?,yes,2,yes,4\n"
    drop(dashboard, {"t.csv": text}).click("Next")
    assert dashboard.value("checkbox", "Each candidate has its own columns: maple and larch")
    assert saved_figures(dashboard, "p95_latency_ms") == {"larch": 4000, "maple": 2000}


def test_a_summary(dashboard):
    drop(dashboard, {"t.csv": "Model,n,passed,total_cost\nmaple,50,40,5\nlarch,20,10,1\n"}).click("Next")
    assert dashboard.value("checkbox", "Each row sums up one candidate's whole run")
    assert saved_figures(dashboard, "avg_cost_usd") == {"larch": 0.05, "maple": 0.1}


@pytest.mark.parametrize("title", ["Latency (ms)", "Avg latency (s)"])
def test_a_summary_without_a_count_of_cases(dashboard, title):
    drop(dashboard, {"t.csv": f"Model,Accuracy,{title}\nmaple,0.9,5\nlarch,0.8,1\n"}).click("Next")
    assert saved_figures(dashboard, title) == {"larch": 1, "maple": 5}


@pytest.mark.parametrize("title", ["Cost (USD)", "cost_usd"])
@pytest.mark.parametrize(("of", "cost"), [("one case", 5), ("the whole run", 0.1)])
def test_a_summarys_cost_waits_until_it_is_said_what_it_is_for(dashboard, title, of, cost):
    drop(dashboard, {"t.csv": f"Model,n,passed,{title}\nmaple,50,40,5\nlarch,20,10,1\n"}).click("Next")
    dashboard.set("selectbox", "Cost (USD), of a case or in total", title)
    assert "still to be answered" in dashboard.click("Next").text
    dashboard.set("selectbox", "That is the cost of", of)
    assert saved_figures(dashboard, "avg_cost_usd")["maple"] == cost


def test_a_limit_on_a_summarys_count_of_failures_is_typed_in_percent(dashboard):
    drop(dashboard, {"t.csv": "Model,n,passed,Failed\nmaple,50,45,5\nlarch,20,16,4\n"}).click("Next")
    saved_figures(dashboard.set("text_input", "Failed, at most (%)", "15"))
    assert scorecard.evaluate(dashboard.saved()).rankings["candidate"].tolist() == ["maple"]


PLAIN_COST = {"t.csv": "Model,n,passed,Cost\nmaple,500,400,4\nlarch,200,100,1\n"}  # $0.008 and $0.005 a case


def test_the_scale_that_is_proposed_for_a_total_fits_the_divided_figures(dashboard):
    drop(dashboard, PLAIN_COST).click("Next").set(
        "multiselect", "Columns that are totals over all the cases", ["passed", "Cost"]
    )
    plan = built_plan(points(dashboard.click("Next").click("Next"), task_success=1, Cost=1))
    assert plan["metrics"]["Cost"]["scale"] == {"worst": 0.01, "best": 0}


def test_a_limit_and_a_scale_for_sums_are_entered_again_once_those_are_divided(dashboard):
    drop(dashboard, PLAIN_COST).click("Next").set("text_input", "Cost, at most", "3")
    built_plan(points(dashboard.click("Next").click("Next"), task_success=1, Cost=1))
    said = dashboard.open("edit").click("It is a sum, to be divided").text
    assert "its limit for one case. It was 3." in said
    assert "its worst acceptable figure for one case. It was 3." in said
    assert not dashboard.saved().rules.answers
    dashboard.set("text_input", "Cost, at most", "0.006").click("Take them back").click("Save as")
    assert scorecard.evaluate(dashboard.saved()).rankings["candidate"].tolist() == ["larch"]


def test_a_total_that_counts_no_cases_is_typed_as_it_is(dashboard):
    drop(dashboard, {"t.csv": "Model,n,passed,Tool calls\nmaple,50,40,150\nlarch,20,10,50\n"}).click("Next")
    dashboard.set("multiselect", "Columns that are totals over all the cases", ["passed", "Tool calls"])
    dashboard.set("selectbox", "Better is", "lower").set("text_input", "Tool calls, at most", "2.8")
    saved_figures(dashboard)
    assert scorecard.evaluate(dashboard.saved()).rankings["candidate"].tolist() == ["larch"]


def test_prices_give_a_summary_its_cost(dashboard):
    drop(dashboard, {"t.csv": "Model,n,passed\nmaple,50,40\n"}).click("Next").click("Next")
    built_plan(points(dashboard.set("text_input", "Or: each request (USD)", "0.25").click("Next"), task_success=1))
    assert scorecard.evaluate(dashboard.saved()).metrics["avg_cost_usd"].tolist() == [0.25]


def test_a_guessed_sheet_can_be_changed(dashboard):
    other = [["who", "case", "ok"], ["larch", "x", 1]]
    drop(dashboard, {"b.xlsx": workbook(Legend=LEGEND, Results=RUNS, Other=other)}).click("Next")
    assert dashboard.value("multiselect", "Which sheets hold the trials?") == ["Results"]
    assert "kept 1 trial:" in dashboard.set("multiselect", "Which sheets hold the trials?", ["Other"]).text


@pytest.mark.parametrize("study", [NO_WEIGHTS, NO_DIRECTION])
def test_every_page_opens_before_the_plan_says_what_decides(dashboard, study):
    dashboard.upload(studies.files(*study))
    texts = [dashboard.open(page).text for page in (*PAGES, "appendix")] + [each.text for each in dashboard.slides()]
    assert bool(A_VERDICT.search(" ".join(texts))) == (study is NO_DIRECTION)


def test_the_weights_are_given_in_the_editor(dashboard):
    dashboard.upload(studies.files(*NO_WEIGHTS))
    part(dashboard, "Weights")
    points(dashboard, Faithful=1).click("Save as")
    assert "Choose maple." in dashboard.open("overview").text


def test_an_answer_is_compared_with_the_column_that_is_chosen(dashboard):
    drop(dashboard, {"t.csv": "model,case,甲,乙,latency_ms\na,x,cat,cat,1\na,y,cat,dog,2\n"}).click("Next")
    dashboard.set("selectbox", "Success", "甲").set("selectbox", "It is right where it equals", "乙")
    assert {"Answer ← 甲", "Right answer ← 乙"} <= set(dashboard.app.dataframe[0].value)
    assert saved_figures(dashboard) == {"a": 0.5}
