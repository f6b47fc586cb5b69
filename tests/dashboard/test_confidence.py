import json
import re

import pytest

from scorecard.base import limits
from scorecard.confidence.resampling import run
from tests import studies
from tests.dashboard.test_new_study import built_plan, drop, points
from tests.studies import plan, table

ANALYSED = ["overview", "appendix", "confidence", "trade_offs", "scenarios", "compare"]


def traces(dashboard, at=0):
    return json.loads(dashboard.app.get("plotly_chart")[at].proto.spec)["data"]


def error_bars(dashboard):
    """The thinner lines lead to labels."""
    return [each for each in traces(dashboard) if each["mode"] == "lines" and each["line"]["width"] > 1]


def test_the_first_example_shows_no_range_anywhere(example):
    assert "With only 2 cases, nobody can say how much of this is chance" in example.text
    assert "too few cases to say whether the lead is real" in example.open("confidence").text
    assert "There are no error bars." in example.open("trade_offs").set("toggle", "Show error bars", True).text
    assert not any(re.search("Likely (range|difference)", example.open(page).text) for page in ANALYSED)


def test_error_bars_are_the_intervals_and_an_open_one_runs_to_the_edge(dashboard):
    metrics = {"ok": {"better": "higher"}, "ms": {"aggregate": "max", "better": "lower", "max": 100}}
    dashboard.upload(
        studies.files(plan(metrics=metrics, answers={"zero": "real"}), table(a={"ok": [1] * 40, "ms": range(40)}))
    )
    assert not error_bars(dashboard.open("trade_offs"))
    up, across = error_bars(dashboard.set("toggle", "Show error bars", True))
    assert (up["x"], up["y"]) == ([39, 39], pytest.approx([0.025 ** (1 / 40), 1]))
    assert across["x"] == pytest.approx([39, 106.1])


def test_the_strips_on_scenarios_change_colour_at_the_tipping_point(dashboard):
    # a has 0.75 on both metrics, and b has 1 and 0.4: they are level where ok weighs 0.35 / 0.6.
    dashboard.upload(studies.files(plan())).open("scenarios")
    bars = [(each["name"], each["base"][0], each["x"][0]) for each in traces(dashboard, 1) if each["y"] == [0]]
    assert bars == [("a", 0, pytest.approx(7 / 12)), ("b", pytest.approx(7 / 12), pytest.approx(5 / 12))]
    assert "b wins if the weight of ok rises above 0.583 (now 0.5)." in dashboard.text


def test_the_trials_are_resampled_once_for_all_pages(example, monkeypatch):
    calls, count_blocks = [], run.count_blocks
    monkeypatch.setattr(run, "count_blocks", lambda units: calls.append(units) or count_blocks(units))
    example.open("study").click("Ticket triage")
    assert "to alder-medium, but it is too close to call against alder-small" in example.open("overview").text
    example.open("confidence").set("segmented_control", "Declared scenario", "quality-priority")
    assert "Under quality-priority, the lead of alder-large is real." in example.text
    assert "How often each wins under quality-priority" in example.text
    assert "could be chance" in example.open("compare").text
    assert calls == [200]


def test_names_stay_text(dashboard):
    dashboard.upload(studies.files(*studies.hostile(40)))
    for page in ANALYSED:
        assert not re.search("<(u|s|h1)>|</script>", dashboard.open(page).markup)
        drawn = [trace for chart in dashboard.app.get("plotly_chart") for trace in json.loads(chart.proto.spec)["data"]]
        # A point's id is never drawn.
        assert not re.search("<u>|</script>", json.dumps([trace | {"customdata": None} for trace in drawn])), page


@pytest.mark.parametrize(
    ("field", "said"),
    [
        ({"a": (0, 5), "b": (0, 6)}, "No candidate is eligible, so there is no lead to test."),
        ({"a": (None, None), "b": (None, None)}, "No candidate is eligible"),
        ({"a": (1, 5)}, "a is the only eligible candidate"),
        (dict.fromkeys("abcdefghijklmn", (1, 0)), "too close to call between a, b, c, d and 10 more"),
    ],
)
def test_odd_studies_with_enough_cases(dashboard, field, said):
    trials = table(**{name: {"ok": [ok] * 40, "ms": ms} for name, (ok, ms) in field.items()})
    dashboard.upload(studies.files(plan(answers={"zero": "real"}), trials)).open("trade_offs").set(
        "toggle", "Show error bars", True
    )
    assert said in {page: dashboard.open(page).text for page in ANALYSED}["confidence"]


def test_a_study_that_is_too_large_still_shows_its_result(example, monkeypatch):
    monkeypatch.setattr(limits, "RESAMPLED_FIGURES", 10)
    example.open("study").click("Ticket triage")
    assert all("too large to say" in example.open(page).text for page in ("overview", "confidence", "compare"))
    assert "wins 46 cases" in example.text


def test_the_editor_asks_which_cases_are_related(dashboard):
    rows = [f"{name},q{case},doc {case // 2},{'yes' if case % 3 else 'no'}" for name in "ab" for case in range(140)]
    drop(dashboard, {"runs.csv": "Model,Ticket,Source,Passed\n" + "\n".join(rows)}).click("Next")
    dashboard.set("selectbox", "Cases are related if they have the same", "Source")
    assert "That makes 70 clusters of related cases." in dashboard.text
    dashboard.click("Next").click("Next")
    assert built_plan(points(dashboard, task_success=1))["cluster"] == "Source"
    assert "these 70 clusters of cases" in dashboard.open("confidence").text
