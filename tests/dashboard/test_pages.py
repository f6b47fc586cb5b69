import json
import re

import pytest
import streamlit as st
from markupsafe import escape

from tests import studies
from tests.dashboard.driver import Dashboard
from tests.studies import HOSTILE_NAMES, REAL_STUDIES, SHARED, TRIALS, needs_shared, plan

PAGES = ["study", "edit", "overview", "gates", "trade_offs", "scenarios", "confidence", "slices", "compare", "trials"]
PAGES += ["judge", "label"]
PAGES += ["appendix", "what_if", "history", "stakeholders", "checklist", "review", "decision", "release", "export"]
GOVERNANCE = {"Checklist", "Review", "Decision", "Release"}


@pytest.fixture
def menu(monkeypatch):
    """Gives the titles in the menu of a dashboard, which AppTest does not keep."""
    real, latest = st.navigation, {}
    monkeypatch.setattr(st, "navigation", lambda sections, **more: latest.update(sections) or real(sections, **more))

    def titles(dashboard):
        dashboard.run()
        return {page.title for pages in latest.values() for page in pages if page.visibility == "visible"}

    return titles


def test_the_overview_has_the_answer_first(example):
    assert example.app.title[0].value == "Overview"
    order = [
        "Choose candidate-b.",
        "is chance",
        "What would change the answer",
        "quality-priority",
        "Shortlist",
        "To check",
        "a named person decides",
    ]
    folded = ["The winner depends on preference.", "rest on only 2 cases", "must still judge"]
    assert [words for words in folded if words in example.text] == []
    text = example.open("appendix").text
    positions = [text.index(words) for words in order + folded]
    assert positions == sorted(positions)
    assert all(words in text for words in ("Frontier", "dominated", "0.828"))


def test_the_menu_has_only_the_pages_that_apply(example, menu):
    assert {"Overview", "Compare", "Export"} <= menu(example)
    assert not {"Slices", *GOVERNANCE} & menu(example)
    example.upload(studies.files(plan(slices=["case"])))
    assert {"Slices", *GOVERNANCE} & menu(example) == {"Slices"}
    assert "Compare" not in menu(example.upload(studies.files(studies.on_success(), studies.graded(a="1"))))


def test_a_ledger_brings_the_governance_pages(folder, menu):
    assert {"Slices", *GOVERNANCE} & menu(Dashboard()) == GOVERNANCE


def test_gates_give_reasons_and_owners(example):
    text = example.open("gates").text
    assert "Tool success is 58.3%; the minimum is 90% (31.7 percentage points short)." in text
    assert "data-processing-agreement and region-proof. Owner: procurement." in text


def test_a_refused_upload_shows_its_faults_and_keeps_the_previous_study(dashboard):
    dashboard.upload(studies.files(plan()))
    dashboard.upload(studies.files(plan(weights={"ok": 0.9}), TRIALS.replace("300", "slow")))
    assert "sum to 0.9" in dashboard.text
    assert 'row 4, column ms: found "slow"' in dashboard.text
    assert "Choose a." in dashboard.open("overview").text


def test_one_changed_cell_in_a_large_table_is_never_served_stale(dashboard):
    document = plan(metrics={"ms": {"better": "lower", "aggregate": "max", "max": 1000}}, weights={"ms": 1})
    for worst in (100, 777):
        rows = "a,x,100\n" * 31_234 + f"a,x,{worst}\n" + "a,x,100\n" * 30_000
        dashboard.upload(studies.files(document, "candidate,case,ms\n" + rows))
        assert f" {worst} " in dashboard.open("overview").text
        spread = json.loads(dashboard.open("trials").app.get("plotly_chart")[1].proto.spec)
        assert spread["layout"]["yaxis2"]["ticktext"] == [f"{worst} ms"]


def test_trial_rows_can_be_filtered(example):
    example.open("trials").set("multiselect", "Candidates", ["candidate-d"]).set(
        "text_input", "Case contains", "REFUND"
    )
    assert example.app.dataframe[0].value["latency_ms"].tolist() == [560, 590, 540]
    assert "0 trials" in example.set("toggle", "Only errored, incomplete or left out", True).text


def test_names_stay_text(dashboard):
    dashboard.upload(studies.files(*studies.hostile()))
    assert all(escape(name) in dashboard.open("gates").markup for name in HOSTILE_NAMES)
    for page in PAGES:
        assert not re.search("<(u|s|h1)>|</script>", dashboard.open(page).markup)


@needs_shared
@pytest.mark.parametrize("name", REAL_STUDIES)
def test_every_page_shows_a_real_study(dashboard, name):
    folder = SHARED / "data" / name
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))["result"]
    dashboard.upload([(file, (folder / file).read_bytes()) for file in ("study.yaml", "trials.csv")])
    assert all(winner in dashboard.open("overview").text for winner in expected["sensitivity"][0]["winners"])
    assert all(entry["id"] in dashboard.open("gates").text for entry in expected["ineligible"])
    assert {entry["id"] for entry in expected["eligible"]} <= set(dashboard.open("trade_offs").plotted)
    scored = set(re.findall(r'sc-dot"[^>]*></span><span>([^<]*)', dashboard.open("scenarios").markup))
    assert scored == {escape(entry["id"]) for entry in expected["eligible"]}
    assert len(dashboard.open("trials").app.get("plotly_chart")) == 2


def test_a_title_in_another_unit_is_converted(dashboard):
    metrics = {"score": {"better": "higher"}, "wait": {"column": "wait_s", "better": "lower", "unit": "ms"}}
    document = studies.plan(metrics=metrics, weights={"score": 1})
    dashboard.upload(studies.files(document, "candidate,case,score,Wait (s)\na,x,1,2\n")).open("overview")
    assert all(words in dashboard.text for words in ("2,000 ms", "Score  the metric"))


def test_choices_survive_other_pages_and_end_with_their_study(example):
    example.open("scenarios").set("segmented_control", "Declared scenario", "quality-priority")
    example.open("trade_offs").set("selectbox", "Candidate", "candidate-c").set("toggle", "Show ineligible", False)
    assert "candidate-a wins under quality-priority." in example.open("scenarios").text
    assert "candidate-b is better on p95 latency (1,100 ms against 2,400 ms)" in example.open("trade_offs").text
    assert example.plotted == ["candidate-a", "candidate-b", "candidate-c"]
    assert "a wins under baseline." in example.upload(studies.files(plan())).open("scenarios").text
    assert example.open("trade_offs").value("selectbox", "Candidate") is None
