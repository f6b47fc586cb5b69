import pytest
from markupsafe import escape

from scorecard.loading import load_uploads
from scorecard.selection import trial_tables
from scorecard.selection.outcome import select
from tests import studies
from tests.dashboard.test_new_study import built_plan, drop, points
from tests.dashboard.test_pages import PAGES
from tests.studies import HOSTILE_NAMES, graded, on_success


def test_overview_says_first_that_the_incumbent_fails_a_gate(dashboard):
    dashboard.upload(studies.files(on_success({"min": 0.6}, incumbent="old"), graded(old="10", new="11")))
    first = dashboard.open("overview").app.main.get("html")
    finding = next(each.proto.body for each in first if "sc-finding" in each.proto.body)
    assert all(words in finding for words in ("Switch from old to new.", "The incumbent, old, is out on ok."))


def test_each_scenario_says_whether_to_switch(dashboard):
    dashboard.upload(studies.files(studies.plan(incumbent="a", scenarios={"quality": {"ok": 1}})))
    assert "Keep what we have: a." in dashboard.open("scenarios").text
    assert "Switch from a to b." in dashboard.set("segmented_control", "Declared scenario", "quality").text


def test_answers_are_sent_only_on_demand_and_stay_text(dashboard):
    long = "<img src=x> **bold**\n\n  indented " + "la " * 600 + "THE END"
    trials = f'candidate,case,ok,error,input,output\na,x,0,,Asked,"{long}"\nb,x,1,,Asked,Short\n'
    dashboard.upload(studies.files(on_success(incumbent="b"), trials)).open("compare")
    assert "Asked" not in dashboard.text
    markup = dashboard.set("selectbox", "Read a case", "x").markup
    assert "&lt;img src=x&gt; **bold**&#10;&#10;  indented" in markup
    assert ("Asked" in markup, "Short" in markup, "THE END" in markup) == (True, True, False)
    assert "THE END" in dashboard.set("toggle", f"Show all {len(long):,} characters", True).text


def test_a_study_without_texts_or_slices_or_rivals_says_so(example):
    assert "no slices" in example.open("slices").text
    example.open("compare").set("selectbox", "Read a case", example.app.selectbox[2].options[0])
    assert "These files hold no answers to show." in example.text
    example.upload(studies.files(on_success(incumbent="a"), graded(a="1")))
    assert "only one candidate" in example.open("compare").text


def test_a_candidate_is_never_compared_with_itself(example):
    example.open("study").click("Ticket triage").open("compare")
    assert "Against birch-pro, alder-medium wins" in example.text
    assert "Against alder-medium, birch-pro wins" in example.set("selectbox", "Candidate", "birch-pro").text


def everything(**changes):
    """Every new kind of rule, with hostile names, gaps, errors and a case that one candidate did not run."""
    a, b, c, d = HOSTILE_NAMES[1:5]
    grades = {a: "11 11 10 11", b: "10 1e 00 11", c: "1- 11 11 .", d: "00 . . ."}
    header, *rows = graded(**grades).splitlines()
    labels = {"c1": "<i>de</i>", "c2": "<i>de</i>", "c3": "", "c4": "![](z)"}
    trials = "\n".join([f"{header},<u>by</u>,cost_usd", *(f"{row},{labels[row.split(',')[1]]},0.5" for row in rows)])
    gated = {"margin": {"relative": 0.1}, "worst_slice": 0.5}
    metrics = {
        "ok": {"better": "higher"} | gated,
        "twice": {"column": "ok", "aggregate": "pass^2", "better": "higher", "min": 0.5} | gated,
        "each": {"column": "cost_usd", "per": "ok", "better": "lower", "max": 1} | gated | {"worst_slice": 1},
        "cost": {"column": "cost_usd", "better": "lower", "unit": "<s>"},
    }
    keys = {"metrics": metrics, "incumbent": a, "slices": ["<u>by</u>"], "monthly_requests": 10}
    keys |= {"requirements": {"must_pass": {"cases": ["c1", "c4"]}, "max_worse_cases": 0}}
    return studies.files(on_success(coverage="common-cases", min_coverage=0.7, **keys | changes), trials)


def test_every_page_takes_every_rule(dashboard):
    assert "Loaded" in dashboard.upload(everything(incumbent=HOSTILE_NAMES[1])).text
    for page in PAGES:
        markup = dashboard.open(page).markup
        assert not any(raw in markup for raw in ("<i>de", "<u>by", "</script>", "<s>"))
    assert escape("<u>by</u> = <i>de</i>") in dashboard.open("slices").markup
    dashboard.open("trials")
    for box in (1, 0):
        dashboard.app.selectbox[box].set_value("each")
    assert "Each dot is a case in which ok is above 0." in dashboard.run().text


@pytest.mark.parametrize("incumbent", HOSTILE_NAMES[1:5])
def test_every_gate_that_is_missed_lists_its_trials(incumbent):
    found = select(load_uploads(everything(incumbent=incumbent)))
    for name in found.ineligible:
        for gate in found.failures(name):
            rows, _ = gate.trials()
            assert len(trial_tables.listing(found.study, rows)) == len(rows)
            assert len(rows) or gate.status == "unverified"


def test_the_editor_asks_for_the_incumbent_the_volume_slices_and_must_pass_cases(dashboard):
    rows = [
        f"{name},{case},{language},{passed},0.5"
        for name in "ab"
        for case, language, passed in zip(
            "xyz", ("de", "de", "en"), ("yes", "yes", "yes" if name == "b" else "no"), strict=True
        )
    ]
    drop(dashboard, {"runs.csv": "Model,Ticket,Language,Passed,Cost\n" + "\n".join(rows)}).click("Next")
    assert next(box for box in dashboard.app.multiselect if box.label == "Show each metric by").options == ["Language"]
    dashboard.set("multiselect", "Show each metric by", ["Language"])
    dashboard.set("multiselect", "Cases in which no trial may fail", ["x"]).click("Next")
    dashboard.set("selectbox", "In use today", "a").set("text_input", "Name to show", "ours")
    assert "expected a whole number of 1 or more" in dashboard.set("text_input", "Requests a month", "1.5").text
    dashboard.set("text_input", "Requests a month", "1.000").set("text_input", "Cases that may get worse", "0")
    dashboard.set("text_input", "Lead needed to switch (score, 0 to 1)", "0,02").click("Next")
    built = built_plan(points(dashboard, task_success=1))
    assert [built[key] for key in ("incumbent", "switching_margin", "slices", "requirements")] == [
        "ours",
        0.02,
        ["Language"],
        {"must_pass": {"cases": ["x"]}, "max_worse_cases": 0},
    ]
    text = dashboard.open("overview").text
    assert "Switch from ours to b." in text
    assert "b costs $500 a month." in text  # 1,000 requests at $0.50, and neither more nor less than today
