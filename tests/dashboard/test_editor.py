"""Changing a saved study, its history, and what-ifs."""

import json
from datetime import date

import pytest
import yaml

import scorecard
from scorecard.base import bundled
from tests import studies
from tests.dashboard.driver import Dashboard
from tests.dashboard.test_pages import PAGES
from tests.studies import TRIAGE, plan

LATE = "The rules were changed after a ranking had been seen."
# a: 75% and 400 ms on average. b: 100% and 700 ms.
YAML = """\
format: 2
version: v1
task: T
as_of: 2026-12-01
# The contract allows a second.
metrics:
  ok: {better: higher}
  ms: {better: lower, max: 1000, unit: ms}  # from the contract
  cost: {better: lower, max: 2, unit: USD}
weights: {ok: 0.5, ms: 0.25, cost: 0.25}
weight_ranges: {ok: {min: 0.1}}
trials: [{path: trials.csv}]
"""
TRIALS = "candidate,case,ok,ms,cost\n" + "".join(
    f"{name},c{at},{ok},{ms},{cost}\n"
    for name, oks, ms, cost in (("a", "1110", 400, 0.4), ("b", "1111", 700, 1))
    for at, ok in enumerate(oks)
)
# a: 0.375 + 0.15 + 0.2 = 0.725. b: 0.5 + 0.075 + 0.125 = 0.7.


@pytest.fixture
def saved(dashboard):
    return dashboard.upload(studies.files(YAML, TRIALS))


def part(dashboard, title):
    return dashboard.open("edit").set("segmented_control", "Part of the plan", title)


def scores(study):
    return scorecard.evaluate(study).rankings.query("scenario == 'baseline'").set_index("candidate")["score"].to_dict()


def test_a_limit_moves_the_gate_and_not_the_scores_and_the_rest_of_the_file_stays(saved):
    saved.open("edit").set("text_input", "Ms, at most (ms)", "500")
    assert scores(saved.saved()) == {"a": 0.725, "b": 0.7}
    assert scores(saved.click("Save as").saved()) == {"a": 0.725}
    limit = "max: 500, unit: ms, scale: {worst: 1000, best: 0}}"
    assert saved.saved().file.data.decode() == YAML.replace("v1", "v2").replace("max: 1000, unit: ms}", limit)


def test_a_change_after_a_ranking_is_marked_in_the_reports_and_a_fact_is_not(saved, tmp_path):
    part(saved.open("overview"), "Candidates").set("text_input", "Deployment", "cloud").click("Save as")
    assert LATE not in saved.open("appendix").text
    part(saved, "Weights").set("text_input", "Points for Ok", "150").click("Save as")
    assert LATE in saved.open("overview").text
    assert scores(saved.saved()) == {"b": 0.85, "a": 0.7375}  # with 0.75, 0.125 and 0.125
    scorecard.export(saved.saved(), tmp_path / "memo.md")
    assert LATE in (tmp_path / "memo.md").read_text()
    assert LATE in saved.set("toggle", "Hide the names", True).text


def test_the_history_says_what_moved_the_winner_and_opens_and_restores_an_earlier_version(saved):
    part(saved, "Weights").set("text_input", "Points for Ok", "150").click("Save as")
    text = saved.open("history").text
    assert "The winner moved from a to b." in text
    assert "Weights: Ok 75%, Ms 12.5% and Cost 12.5%, was Ok 50%, Ms 25% and Cost 25%." in text
    text = saved.click("Open this version").elsewhere("colleague").text
    assert all(words in text for words in ("an earlier version", "Choose a."))
    assert "Only the latest version" in saved.open("edit").text
    saved.open("history").click("Restore this version")
    assert (saved.saved().version, scores(saved.saved()), LATE in saved.open("overview").text) == (
        "v3",
        {"a": 0.725, "b": 0.7},
        True,
    )


def test_two_tabs_that_edit_at_once_lose_nothing(saved):
    one, other = saved.open("edit"), saved.elsewhere().open("edit")
    one.set("text_input", "Ms, at most (ms)", "900")
    other.set("text_input", "Cost, at most (USD)", "1,5")
    assert "Another tab has just changed this draft" in one.click("Save as").text
    one.click("Save as")
    other.set("text_input", "Ok, at least (%)", "50").click("Save as")
    metrics = other.saved().rules.metrics
    assert (metrics["ms"].max, metrics["cost"].max, metrics["ok"].min, other.kept.state.latest) == (900, 1.5, 0.5, 3)


def test_whoever_overrules_another_tabs_entry_is_told_what_that_was(saved):
    one, other = saved.open("edit"), saved.elsewhere().open("edit")
    one.set("text_input", "Ms, at most (ms)", "900")
    assert "It had entered 900" in other.set("text_input", "Ms, at most (ms)", "800").text


def test_another_currency_moves_no_gate_and_no_score(saved):
    part(saved, "Candidates").set("selectbox", "Show costs in", "EUR")
    assert "Say what one EUR is worth" in saved.click("Save as").text
    saved.set("text_input", "US dollars for one EUR", "1,25").click("Save as")
    result = scorecard.evaluate(saved.saved())
    assert result.metrics["cost"].to_dict() == {"a": 0.32, "b": 0.8}
    assert (saved.saved().rules.metrics["cost"].max, scores(saved.saved())) == (1.6, {"a": 0.725, "b": 0.7})


def test_the_incumbent_its_margins_and_a_scenario(saved):
    part(saved, "Candidates").set("selectbox", "In use today", "b").set(
        "text_input", "Ok, worse by at most (percentage points)", "10"
    )
    part(saved, "Weights").set("text_input", "Add a scenario", "thrift").set("text_input", "Points for Cost", "125")
    written = yaml.safe_load(saved.click("Save as").saved().file.data)
    assert written["metrics"]["ok"]["margin"] == {"absolute": 0.1}
    assert written["scenarios"] == {"thrift": {"ok": 0.25, "ms": 0.125, "cost": 0.625}}
    assert "Keep b." in saved.open("overview").text
    part(saved, "Candidates").set("selectbox", "In use today", None).click("Save as")
    assert saved.saved().rules.metrics["ok"].margin is None


def test_a_metric_goes_with_its_weights(saved):
    part(saved, "Files and metrics").set("multiselect", "Metrics to judge by", ["ms", "cost"]).click("Save as")
    assert scores(saved.saved()) == {"a": 0.7, "b": 0.4}


def test_opening_each_part_changes_nothing(dashboard):
    dashboard.upload([(name, TRIAGE.with_name(name).read_bytes()) for name in ("study.yaml", "trials.csv")])
    for title in ("Files and metrics", "Candidates", "Weights"):
        assert "No changes" in [each.value for each in part(dashboard, title).app.header]
    assert "changes nothing" in dashboard.click("Save as").text


def test_the_columns_of_a_saved_study_can_be_chosen_again(dashboard):
    document = plan(metrics={"task_success": {"better": "higher"}}, weights={"task_success": 1})
    document["trials"] = [
        {"path": "trials.csv", "values": {"task_success": {"column": "passed"}}, "exclude": {"z": "Broken"}}
    ]
    trials = "candidate,case,passed,correct\na,x,1,0\nb,x,0,1\na,z,1,1\nb,z,0,0\n"
    part(dashboard.upload(studies.files(document, trials)).open("overview"), "Files and metrics").click(
        "Choose the columns again"
    )
    dashboard.set("selectbox", "Success", "correct").click("Save as")
    assert (scores(dashboard.saved()), LATE in dashboard.open("overview").text) == ({"b": 1, "a": 0}, True)


def test_a_fixture_opens_in_the_editor_and_an_example_stays_marked(example):
    part(example, "Candidates").set("selectbox", "In use today", "candidate-a").click("Save as")
    assert scores(example.saved()) == scores(scorecard.load(studies.EXAMPLE))
    assert all(
        words in example.open("overview").text for words in ("Fictional example", "from candidate-a to candidate-b")
    )
    assert "Incumbent: candidate-a, newly set." in example.open("history").text


def test_a_named_file_is_rewritten_only_on_request_and_a_change_on_disk_is_a_version(monkeypatch, tmp_path):
    (path := tmp_path / "study.yaml").write_text(YAML)
    (tmp_path / "trials.csv").write_text(TRIALS)
    monkeypatch.setenv(bundled.STUDY_VARIABLE, str(path))
    page = Dashboard().open("edit").set("text_input", "Ok, at least (%)", "80").click("Save as")
    assert path.read_text() == YAML
    assert all(words in Dashboard().text for words in ("Choose b.", "study.yaml still has an earlier version"))
    page.open("history").click("Write this version to study.yaml")
    assert scores(scorecard.load(path)) == {"b": 0.7}

    page.open("edit").set("text_input", "Ok, at least (%)", "70").click("Save as")
    path.write_text(mine := YAML.replace("v1", "mine"))
    assert "has changed on disk" in page.open("history").click("Write this version").text
    assert (path.read_text(), Dashboard().saved().version, page.kept.state.latest) == (mine, "mine", 4)


def test_a_what_if_is_marked_on_every_page_until_it_is_discarded(example):
    assert "76 days left" in example.open("study").text
    example.open("what_if").set("date_input", "Judge the evidence as of", date(2027, 2, 16))
    assert "1 day ago" in example.open("study").text
    example.open("what_if").set("text_input", "At most (USD)", "0.5").set(
        "text_input", "As a share of today's (%)", "50"
    )
    assert all("What-if: evidence is judged as of 2027-02-16" in example.open(page).text for page in PAGES)
    assert "Choose candidate-a." in example.open("overview").text
    assert "candidate-a wins under every declared scenario." in example.open("appendix").text
    assert "What-if" not in example.click("Discard the what-if").text


def test_a_lower_price_wins_where_the_table_says_and_is_saved_once(saved):
    """b lacks 0.025, and a dollar is worth 0.25 / 2 of the score. So it ties at $0.80."""
    assert "At $0.799 or less" in saved.open("what_if").text
    assert "a and b tie" in saved.set("text_input", "As a share of today's (%)", "80").text
    assert "b wins" in saved.set("text_input", "As a share of today's (%)", "50 %").text
    other = saved.elsewhere("colleague")
    assert "What-if" not in saved.click("Save it as a version").text
    assert scores(saved.saved()) == {"b": 0.7625, "a": 0.725}
    assert all(words in other.run().text for words in ("0.763", "an earlier version"))


def test_the_sliders_are_shares_and_flip_the_winner_at_the_tipping_point(saved):
    """With w on ok, a has 0.75 w + 0.7 (1 - w) and b has w + 0.4 (1 - w). They meet at 6 / 11, or 54.5%."""
    assert "a wins" in saved.open("what_if").set("slider", "Ok", 54.5).text
    assert "b wins" in saved.set("slider", "Ok", 54.6).text
    assert [each.value for each in saved.app.slider] == [54.6, 22.7, 22.7]
    assert "What-if" not in saved.set("slider", "Ok", 50.0).text


def test_a_what_if_is_saved_from_a_blind_review_which_keeps_its_aliases(dashboard):
    dashboard.upload(studies.files(YAML, TRIALS.replace("\na,", "\nzephyr,").replace("\nb,", "\nquokka,")))
    dashboard.open("what_if").set("text_input", "As a share of today's (%)", "50").set("toggle", "Hide the names", True)
    (alias,) = json.loads(dashboard.address["view"])["what_if"]["cost_factors"]
    assert f"{alias} wins" in dashboard.text
    assert f"Choose {alias}." in dashboard.click("Save it as a version").elsewhere().text
    assert dashboard.saved().plan.cost_factors == {"quokka": 0.5}


# a is right every time, and does harm in 3 of 100 trials. b is right in 90, and does none.
HARM = "candidate,case,ok,harm\n" + "".join(f"a,c{at},1,{int(at < 3)}\nb,c{at},{int(at > 9)},0\n" for at in range(100))


@pytest.mark.parametrize("answered", ["limit_above_1.harm", "limit_above_1"])
@pytest.mark.parametrize("page", ["edit", "what_if"])
def test_a_limit_that_was_answered_to_be_in_percent_stays_so_below_1(dashboard, page, answered):
    metrics = {"ok": {"better": "higher"}, "harm": {"better": "lower", "max": 5}}
    document = plan(metrics=metrics, weights={"ok": 0.5, "harm": 0.5}, answers={answered: "percent"})
    dashboard.upload(studies.files(document, HARM)).open(page)
    if page == "edit":
        dashboard.set("text_input", "Harm, at most (%)", "0.5")
    else:
        dashboard.set("selectbox", "The limit on", "harm").set("text_input", "At most (%)", "0.5")
    result = scorecard.evaluate(dashboard.click("Save").saved())
    assert result.gates.query("gate == 'harm'")[["status", "limit"]].to_numpy().tolist() == [
        ["fail", 0.005],
        ["pass", 0.005],
    ]
    assert result.rankings[["candidate", "score"]].to_numpy().tolist() == [["b", 0.95]]
    assert scorecard.evaluate(dashboard.saved(), limits={"harm": {"max": 5}}).rankings["score"].tolist() == [0.95, 0.7]


def test_a_relative_margin_that_was_answered_to_be_in_percent_is_shown_so(dashboard):
    metrics = {"ok": {"better": "higher", "margin": {"relative": 30}}}
    document = plan(incumbent="b", metrics=metrics, weights={"ok": 1}, answers={"wide_margin.ok": "percent"})
    part(dashboard.upload(studies.files(document)), "Candidates")
    assert dashboard.value("text_input", label := "Or Ok, by a share of today's (%)") == "30"
    assert dashboard.set("text_input", label, "40").click("Save as").saved().rules.metrics["ok"].margin.amount == 0.4


def test_a_draft_is_not_carried_over_to_a_restored_version(dashboard):
    dashboard.upload(studies.files(YAML, TRIALS))
    part(dashboard, "Candidates").set("selectbox", "Show costs in", "JPY")
    dashboard.set("text_input", "US dollars for one JPY", "0.01").click("Save as")
    part(dashboard, "Requirements and gates").set("text_input", "Cost, at most (JPY)", "80")
    assert "Save or discard them first." in dashboard.open("history").click("Open this version").click("Restore").text
    assert dashboard.kept.state.latest == 2


def test_a_tab_is_told_when_another_has_saved_before_it(dashboard):
    other = dashboard.upload(studies.files(YAML, TRIALS)).elsewhere()
    dashboard.open("edit").set("text_input", "Ms, at most (ms)", "500")
    other.open("what_if").set("text_input", "As a share of today's (%)", "50").click("Save it")
    assert "Another tab" not in other.text
    assert ("Another tab has saved" in dashboard.click("Save as").text, dashboard.kept.state.latest) == (True, 2)
    assert dashboard.click("Save as").saved().rules.metrics["ms"].max == 500


def test_a_limit_and_the_answer_that_it_is_in_percent_are_saved_together(dashboard):
    document = plan(metrics={"ok": {"better": "higher"}, "harm": {"better": "lower", "max": 5}}, weights={"ok": 1})
    dashboard.upload(studies.files(document, HARM)).open("edit").set("text_input", "Harm, at most", "0.5")
    assert scores(dashboard.click("Its limits and scale are in percent").click("Save as").saved()) == {"b": 0.9}


CONVERTED = {
    "task_success": {"column": "wrong", "map": {"0": 1, "1": 0}},
    "latency_ms": {"column": "time", "multiply": 1000},
    "cost_usd": {"column": "cost", "multiply": 0.01},
}


def converted(sources):
    metrics = {name: {"better": "higher" if name == "task_success" else "lower"} for name in CONVERTED}
    tables = {f"{name}.csv": f"candidate,case,wrong,time,cost\n{name},x,0,2,40\n{name},y,0,4,60\n" for name in "ab"}
    return studies.files(plan(metrics=metrics, weights={"task_success": 1}, trials=sources), tables)


def test_choosing_the_columns_again_keeps_the_plans_conversions(dashboard):
    dashboard.upload(converted([{"path": "*.csv", "values": CONVERTED}]))
    part(dashboard, "Files and metrics").click("Choose the columns again")
    assert dashboard.value("selectbox", "Unit of latency") == "s"
    dashboard.set("text_input", "Name of the new version", "again").click("Save as")
    figures = scorecard.evaluate(saved := dashboard.saved()).metrics.loc["a", list(CONVERTED)]
    assert (saved.version, figures.tolist()) == ("again", [1, 3000, 0.5])


def test_files_that_are_converted_in_different_ways_stay_so(dashboard):
    minutes = CONVERTED | {"latency_ms": {"column": "time", "multiply": 60_000}}
    dashboard.upload(converted([{"path": "a.csv", "values": CONVERTED}, {"path": "b.csv", "values": minutes}]))
    assert "in a way of its own" in part(dashboard, "Files and metrics").click("Choose the columns again").text
    dashboard.click("Leave its trials").upload([("c.csv", b"candidate,case,wrong,time,cost\nc,x,1,5,1\nc,y,0,7,2\n")])
    dashboard.app.button(key="columns:join").click()
    dashboard.run().open("edit").set("selectbox", "Unit of latency", "ms").click("Save as")
    assert scorecard.evaluate(dashboard.saved()).metrics["latency_ms"].to_dict() == {"a": 3000, "b": 180_000, "c": 6}


def test_a_rate_stays_once_an_amount_was_entered_at_it(dashboard):
    def is_fixed():
        return next(each for each in part(dashboard, "Candidates").app.text_input if "EUR" in each.label).disabled

    dashboard.upload(studies.files(YAML, TRIALS)).open("edit").set("text_input", "Cost, at most (USD)", "1.5")
    part(dashboard, "Candidates").set("selectbox", "Show costs in", "EUR").set(
        "text_input", "US dollars for one EUR", "2"
    )
    assert not is_fixed()
    part(dashboard, "Requirements and gates").set("text_input", "Cost, at most (EUR)", "0.4")
    assert is_fixed()


def test_the_column_of_success_is_chosen_for_a_metric_that_names_its_own(dashboard):
    document = plan(metrics={"task_success": {"better": "higher", "column": "passed"}}, weights={"task_success": 1})
    trials = "candidate,case,passed,valid\na,x,1,1\na,y,0,1\nb,x,1,0\nb,y,1,0\n"
    part(dashboard.upload(studies.files(document, trials)), "Files and metrics").click("Choose the columns again")
    assert dashboard.value("selectbox", "Success") == "passed"
    assert scores(dashboard.set("selectbox", "Success", "valid").click("Save as").saved()) == {"a": 1, "b": 0}
    dashboard.upload([("c.csv", b"model,case,correct\nc,x,1\nc,y,0\n")]).app.button(key="columns:join").click()
    assert scores(dashboard.run().open("edit").click("Save as").saved()) == {"a": 1, "b": 0, "c": 0.5}


def test_choosing_the_same_columns_again_is_no_late_change(dashboard):
    dashboard.upload([(each.name, each.read_bytes()) for each in (TRIAGE, TRIAGE.with_name("trials.csv"))]).open(
        "gates"
    )
    part(dashboard, "Files and metrics").click("Choose the columns again")
    saved = dashboard.set("text_input", "Name of the new version", "again").click("Save as").saved()
    assert (saved.version, scores(saved)) == ("again", scores(studies.loaded(TRIAGE)))
    assert not dashboard.kept.state.versions[-1].is_late


@pytest.mark.parametrize(("limit", "is_late"), [(None, False), ("0.9", True)])
def test_another_currency_alone_is_no_late_change(dashboard, limit, is_late):
    dashboard.upload(studies.files(YAML, TRIALS)).open("overview")
    part(dashboard, "Candidates").set("selectbox", "Show costs in", "EUR").set(
        "text_input", "US dollars for one EUR", "2"
    )
    if limit:
        part(dashboard, "Requirements and gates").set("text_input", "Cost, at most (EUR)", limit)
    assert dashboard.click("Save as").kept.state.versions[-1].is_late is is_late


def test_a_new_name_is_one_change(dashboard):
    dashboard.upload(studies.files(plan(incumbent="a", candidates={"a": {"deployment": "hosted"}})))
    part(dashboard, "Candidates").set("text_input", "Name to show", "Aster").click("Save as")
    assert [each.path for each in dashboard.kept.state.versions[-1].changes] == [["trials", 0, "rename", "a"]]
