import re
from datetime import date

import pytest
import yaml
from markupsafe import escape

from tests import studies
from tests.results import as_bytes, inspect_log, inspect_sample, workbook, zipped
from tests.studies import HOSTILE_NAMES, plan

# a: 50% success, p95 1,200 ms. b: 100%, 3,000 ms.
TABLE = "Model,Ticket,Passed,Latency (s),Tone\na,x,yes,1.2,4\na,y,no,0.8,2\nb,x,yes,2,5\nb,y,yes,3,5\n"


TITLES = {"task_success": "Task success", "p95_latency_ms": "p95 latency"}


def drop(dashboard, files):
    dashboard.upload([(name, as_bytes(content)) for name, content in files.items()])
    assert dashboard.app.title[0].value == "New study"
    return dashboard.open("edit")


def points(dashboard, **given):
    for name, number in given.items():
        dashboard.set("text_input", f"Points for {TITLES.get(name, name)}", str(number))
    return dashboard


def judge_by(dashboard, *more):
    return dashboard.set(
        "multiselect", "Metrics to judge by", [*dashboard.value("multiselect", "Metrics to judge by"), *more]
    )


def built_plan(dashboard):
    assert "The study is saved." in dashboard.click("Save the study").text
    return yaml.safe_load(dashboard.saved().file.data)


def test_from_a_bare_table_to_a_winner_in_the_honest_order(dashboard):
    seen = [drop(dashboard, {"runs.csv": TABLE}).text]
    assert not dashboard.app.dataframe
    dashboard.set("text_input", "p95 latency, at most (ms)", "4000").set(
        "checkbox", "Our data must not be used for training", True
    )
    seen.append(dashboard.click("Next").text)
    assert dashboard.app.dataframe[1].value["Latency (ms)"].tolist() == [1200, 800, 2000, 3000]
    dashboard.click("Next").set("selectbox", "Trains on our data", False).set("text_input", "Name to show", "first")
    seen.append(dashboard.set("selectbox", "Candidate", "b").set("selectbox", "Trains on our data", False).text)
    seen.append(dashboard.click("Next").text)
    assert "still to be answered" in dashboard.click("Save the study").text
    seen.append(points(dashboard, task_success=10, p95_latency_ms=30).text)
    assert not re.search(r"(?i)\bwins|choose first|\brank|frontier|0\.650", " ".join(seen))

    assert built_plan(dashboard)["weights"] == {"task_success": 0.25, "p95_latency_ms": 0.75}
    text = dashboard.open("appendix").text
    # 0.25 × 0.5 + 0.75 × 0.7, against 0.25 + 0.75 × 0.25
    assert all(words in text for words in ("Choose first.", "0.650", "0.438"))


def test_a_gate_that_the_files_cannot_measure_is_never_dropped(dashboard):
    drop(dashboard, {"runs.csv": TABLE}).set("text_input", "Average cost, at most (USD)", "0.5")
    dashboard.click("Next").click("Next").set("text_input", "Or: each request (USD)", "0.25")
    built_plan(points(dashboard.click("Next"), task_success=1))
    assert "Choose a." in dashboard.open("overview").text  # b has no price, so its cost is unverified


def test_a_gate_that_nothing_measures_is_named_where_it_can_be_mended(dashboard):
    drop(dashboard, {"runs.csv": TABLE}).set("text_input", "Error rate, at most (%)", "1").click("Next")
    assert "do not measure: Error rate" in dashboard.click("Next").text
    dashboard.click("Back").set("text_input", "Error rate, at most (%)", "")
    dashboard.set("text_input", "Average cost, at most (USD)", "0.5")
    assert "Give prices in step 3" in dashboard.click("Next").click("Next").click("Next").text


def test_any_words_can_mean_success(dashboard):
    drop(dashboard, {"t.csv": "model,case,mark\na,x,fine\na,y,poor\na,z,\n"}).click("Next")
    assert "Choose the values" in dashboard.set("selectbox", "Success", "mark").text
    dashboard.set("multiselect", "Values that mean success", ["fine"]).set(
        "checkbox", "An empty cell is a failure", True
    )
    assert dashboard.app.dataframe[1].value["Task success"].tolist() == [1, 0, 0]


def test_a_column_for_each_candidate(dashboard):
    drop(dashboard, {"t.csv": "Question,m,n\nWhy?,yes,no\nHow?,yes,yes\n"}).click("Next")
    dashboard.set("multiselect", "A column for each candidate, of passes or scores", ["m", "n"])
    built_plan(points(dashboard.click("Next").click("Next"), task_success=1))
    assert all(words in dashboard.open("appendix").text for words in ("Choose m.", "0.500"))


def test_what_was_said_of_removed_files_is_forgotten(dashboard):
    drop(dashboard, {"runs.csv": TABLE}).set("text_input", "What is the model for?", "Triage").click("Next")
    dashboard.click("Next").set("text_input", "Or: each request (USD)", "0.25").click("Back").click("Remove")
    built = built_plan(points(drop(dashboard, {"runs.csv": TABLE}).click("Next").click("Next"), task_success=1))
    assert (built["task"], "candidates" in built) == ("Triage", False)


def test_a_decimal_comma_is_read_and_what_is_no_number_holds_the_step(dashboard):
    drop(dashboard, {"runs.csv": TABLE}).set("text_input", "p95 latency, at most (ms)", "3,000")
    assert "could be 3000 or a decimal number" in dashboard.click("Next").text
    dashboard.set("text_input", "p95 latency, at most (ms)", "2500,5").click("Next").click("Next").click("Next")
    assert built_plan(points(dashboard, task_success=1))["metrics"]["p95_latency_ms"]["max"] == 2500.5


@pytest.mark.parametrize(("button", "words"), [("Replace it", "kept 4 trials"), ("Keep both", "kept 8 trials")])
def test_a_second_file_of_the_same_name_is_a_question(dashboard, button, words):
    drop(dashboard, {"runs.csv": TABLE}).click("Next")
    assert (
        "kept"
        not in drop(
            dashboard, {"runs.csv": TABLE.replace("no", "yes").replace("0.8", "0.9").replace(",3,", ",4,")}
        ).text
    )
    assert words in dashboard.click(button).text


def test_values_that_mean_success_are_asked_again_when_others_turn_up(dashboard):
    drop(dashboard, {"a.csv": "case,passed\nx,1\n"}).click("Next").set("multiselect", "Values that mean success", ["1"])
    drop(dashboard, {"b.csv": "case,passed\nx,True\n"})
    assert dashboard.app.dataframe[1].value["Task success"].tolist() == [1, 1]


def test_a_row_of_totals_is_left_out(dashboard):
    text = drop(dashboard, {"runs.csv": TABLE + "a,Total,0.5,2,6\n"}).click("Next").text
    assert all(words in text for words in ("1 row of totals", "kept 4 trials"))
    assert dashboard.app.dataframe[1].value["Task success"].tolist() == [1, 0, 1, 1]


def test_a_case_is_left_out_only_with_a_reason(dashboard):
    drop(dashboard, {"runs.csv": TABLE}).click("Next").set(
        "multiselect", "Cases to leave out, for every candidate", ["y"]
    )
    assert "Give a reason" in dashboard.click("Next").text
    assert "kept 2 trials" in dashboard.set("text_input", "Why? The result will say so.", "Broken").text


def test_evidence_is_whole_or_absent(dashboard):
    drop(dashboard, {"runs.csv": TABLE}).set("date_input", "Judge evidence as of", date(2026, 12, 1))
    dashboard.click("Next").click("Next").set("selectbox", "Status", "verified").set("text_input", "Owner", "risk")
    assert "a: the evidence needs the day it was checked" in dashboard.click("Next").text
    dashboard.set("text_input", "Where it is (https: or urn:)", "urn:x:1").set(
        "date_input", "Checked on", date(2026, 11, 1)
    )
    dashboard.set("date_input", "Expires on", date(2027, 1, 1)).click("Next")
    assert built_plan(points(dashboard, task_success=1))["candidates"] == {"a": {"evidence": studies.evidence()}}


@pytest.mark.parametrize(
    ("files", "widget", "choice"),
    [
        (
            {"b.xlsx": workbook(A=[["x", "y"], [1, 2]], B=[["model", "case", "ok"], ["m", "x", 1]])},
            ("multiselect", "Which sheets hold the trials?"),
            ["B"],
        ),
        (
            {
                "logs.zip": zipped(
                    {
                        "logs/l.json": inspect_log([inspect_sample(scores={name: {"value": 1} for name in "pq"})]),
                        "logs/a.txt": "x",
                    }
                )
            },
            ("multiselect", "What counts as success?"),
            ["q"],
        ),
        ({"t.csv": "model,case,passed,correct\nm,x,1,0\n"}, ("selectbox", "Success"), "correct"),
    ],
    ids=["sheet", "score", "column"],
)
def test_an_open_choice_is_the_users(dashboard, files, widget, choice):
    assert "kept" not in drop(dashboard, files).click("Next").text
    assert "kept 1 trial" in dashboard.set(*widget, choice).text


def test_a_faulty_file_is_named_and_can_be_removed(dashboard):
    drop(dashboard, {"runs.csv": TABLE.replace("b,y", "b,")}).click("Next")
    assert "row 5, column Ticket: the cell is empty" in dashboard.text
    assert "row 5" not in dashboard.click("Remove").text


def test_a_formulas_error_is_asked_about(dashboard):
    drop(dashboard, {"runs.csv": TABLE.replace("1.2", "#DIV/0!")}).click("Next")
    assert 'Say above what "#DIV/0!" means under Latency (s).' in dashboard.text


def test_names_stay_text(dashboard):
    rows = [
        {"model": name, "case": "<b>x", "passed": False, "<u>score</u>": 2, "error": "HTTP 500"}
        for name in HOSTILE_NAMES[:3]
    ]
    drop(dashboard, {"<s>.json": rows}).click("Next")
    judge_by(dashboard, "<u>score</u>")
    assert escape(HOSTILE_NAMES[1]) in dashboard.markup
    for _ in range(2):
        assert not re.search(r"<(u|s)>|(?<!0\);)</script>", dashboard.markup)
        dashboard.click("Next")
    assert not any("<u>" in box.label for box in dashboard.app.text_input)


def test_a_half_finished_draft_outlasts_its_tab(dashboard):
    drop(dashboard, {"runs.csv": TABLE}).set("text_input", "Task success, at least (%)", "57 %").click("Next")
    dashboard.click("Next").set("text_input", "Requests a month", "many")
    again = dashboard.elsewhere().open("edit")
    assert again.value("text_input", "Requests a month") == "many"
    assert "Correct these numbers" in again.click("Next").text
    again.click("Take them back").click("Back").click("Back")
    assert again.value("text_input", "Task success, at least (%)") == "57"
    points(again.click("Next").click("Next").click("Next"), task_success=1)
    assert built_plan(again)["metrics"]["task_success"]["min"] == 0.57


def test_no_page_and_no_address_leads_past_the_weights(dashboard):
    drop(dashboard, {"runs.csv": TABLE})
    assert "Go on with this study" in [each.proto.label for each in dashboard.open("overview").app.get("page_link")]
    ahead = dashboard.elsewhere(**dashboard.address, view='{"step":3}').open("edit")
    assert "Say what the work needs" in ahead.app.caption[0].value


def test_a_score_without_a_natural_scale_asks_for_one(dashboard):
    judge_by(drop(dashboard, {"runs.csv": TABLE}).click("Next"), "Tone")
    points(dashboard.click("Next").click("Next"), Tone=1)
    assert "Say whether a higher or a lower Tone is better" in dashboard.click("Save the study").text
    dashboard.set("selectbox", "Better is", "higher")
    assert "Say which Tone is the best" in dashboard.click("Save the study").text
    dashboard.set("text_input", "Worst acceptable", "1").set("text_input", "Best", "5")
    assert built_plan(dashboard)["metrics"]["Tone"] == {"better": "higher", "scale": {"worst": 1, "best": 5}}


@pytest.mark.parametrize(("limit", "worst"), [("", 5000), ("4000", 4000)])
def test_a_scale_for_the_latency_is_proposed_and_written_down(dashboard, limit, worst):
    """The slowest p95 is 3,000 ms, and the next round figure 5,000."""
    drop(dashboard, {"runs.csv": TABLE}).set("text_input", "p95 latency, at most (ms)", limit)
    points(dashboard.click("Next").click("Next").click("Next"), p95_latency_ms="0,5")
    assert f"p95 latency earns all its points at 0 ms, and none at {worst} ms." in dashboard.text
    assert built_plan(dashboard)["metrics"]["p95_latency_ms"]["scale"] == {"worst": worst, "best": 0}


def test_a_fact_is_never_lost_when_the_columns_change(dashboard):
    drop(dashboard, {"runs.csv": TABLE}).click("Next").click("Next").set("text_input", "Deployment", "cloud")
    dashboard.click("Back").set("multiselect", "Candidate", ["Model", "$file"]).click("Next")
    assert "What was entered for a no longer applies" in dashboard.click("Next").text
    assert "Give points" in dashboard.click("Forget what").click("Next").text


def test_a_saved_study_belongs_on_the_study_page(dashboard):
    dashboard.click("Start with the requirements").open("edit").click("Next").app.file_uploader[0].set_value(
        [("s.zip", zipped(dict(studies.files(plan()))), "x/y")]
    )
    assert "Open it on the Study page." in dashboard.run().text
