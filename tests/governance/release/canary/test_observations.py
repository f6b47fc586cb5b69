"""Which production observations count, and what becomes of the failed ones."""

import json
from datetime import datetime, timedelta, timezone

import pandas as pd
import pytest
import yaml

from scorecard.readers.files import File
from scorecard.workspace.revising.new_version import with_must_pass
from tests import studies
from tests.governance.release.conftest import CANARY

NEW = "new-2026-11-20"


def figures(found):
    return [(each["canary"], each["incumbent"], each["status"]) for each in found["metrics"]]


def still_open(found):
    rows = (*found["conditions"], *found["metrics"])
    return [each["kind"] for each in rows if each["status"] == "unverified"]


def test_each_counts_once_however_it_is_sent(team):
    rows = team.started().traffic(size=150)
    first = team.canary(rows + rows[:20])
    again = team.canary(rows[::-1])
    assert [(each["rows"]["new"], each["rows"]["repeated"]) for each in (first, again)] == [(300, 20), (0, 300)]
    assert (figures(again), still_open(again)[0]) == (figures(first), "sample")
    more = rows + team.traffic(size=250)
    both = team.call("canary", team.log(rows, "monday.csv"), team.log(more, "week.csv"))
    assert (both["rows"]["new"], both["verdict"], both["metrics"][0]["canary"]["figure"]) == (500, "promote", 0.9)
    said = team.project.refused("release", "canary", team.log([rows[0] | {"ok": 1}]))
    assert 'log.csv, row 2: the observation "q1" is there already, with another ok' in said


def test_only_this_manifest_and_this_stage_count(team):
    old = team.started().traffic()
    team.canary(old)
    team.promote()
    rows = team.traffic(size=50)
    strays = [row | {"case": "x" + row["case"], "manifest": "f" * 64} for row in rows[:7]]
    found = team.canary([*old, *rows, *strays])
    left_out = [found["rows"][key] for key in ("new", "other_manifest", "other_stage")]
    assert (found["verdict"], left_out) == ("hold", [100, 7, 800])
    for bad, words in (
        (strays, "no observation is of the manifest"),
        (old, "every observation is of an earlier stage"),
        ([row | {"stage": 2} for row in old], "when this stage began"),
        ([row | {"stage": 2, "time": rows[0]["time"]} for row in old], "with another stage and time"),
    ):
        assert words in team.project.refused("release", "canary", team.log(bad))


@pytest.mark.parametrize(
    "lacking",
    [{"stage": ""}, {"stage": 5}, {"manifest": ""}, {"time": "0001-01-01T00:00:00Z"}, {"time": "2027-01-01T00:00Z"}],
)
def test_a_failed_request_is_never_left_out_for_a_bad_stamp(team, lacking):
    rows = team.started().traffic(size=5)
    rows[2] |= lacking | {"ok": 0}
    assert f"row 4, column {next(iter(lacking))}" in team.project.refused("release", "canary", team.log(rows))


def test_a_failure_that_is_found_later_is_not_lost_among_other_changes(team):
    rows = [row | {"error": ""} for row in team.started().traffic()]
    assert team.canary(rows)["verdict"] == "promote"
    assert team.canary([rows[1] | {"error": "timeout"}])["metrics"][0]["canary"]["figure"] == 359 / 400
    team.promote()
    assert team.canary([rows[2] | {"leak": 1, "ok": 0, "time": "0001-01-01T00:00:00Z"}])["verdict"] == "rollback"
    assert team.does("status")["to_triage"] == 42


def test_the_duration_is_that_of_the_observations(team):
    rows = team.started().traffic(hours=1)  # the last is 9 seconds short of the hour
    team.time.go(days=3)
    assert still_open(team.canary(rows)) == ["duration"]


def test_the_incumbents_must_be_there_and_from_the_same_period(team):
    monday, tuesday = team.started().traffic(failing=2, size=1000), team.traffic(size=1000)
    alone = team.canary([row for row in monday if row["candidate"] == NEW])
    assert (alone["verdict"], "margin" in still_open(alone)) == ("hold", True)
    apart = team.canary([row for row in tuesday if row["candidate"] == "old"])
    assert (apart["verdict"], {"period", "margin"} <= set(still_open(apart))) == ("hold", True)


@pytest.mark.parametrize(("column", "at"), [("ok", 1), ("ok", -1), ("leak", 1), ("ms", 1)])
def test_one_missing_label_holds_until_it_is_filled_in(team, column, at):
    metrics = {
        "ok": {"better": "higher", "min": 0.5, "missing": "skip"},
        "ms": {"better": "lower", "max": 1000, "missing": 0},
    }
    rows = team.plan(metrics=metrics).started().traffic()
    lacking = [row | {column: ""} if row is rows[at] else row for row in rows]
    assert team.canary(lacking)["verdict"] == "hold"
    found = team.canary([rows[at]])
    assert (found["verdict"], found["rows"]["completed"]) == ("promote", 1)
    assert team.canary(lacking)["verdict"] == "promote"  # the older export takes nothing away


def test_a_column_that_is_absent_holds(team):
    rows = [{key: value for key, value in row.items() if key != "leak"} for row in team.started().traffic()]
    assert team.canary(rows)["reasons"] == ["leak has no label in 400 observations. Send those again with one."]


def test_what_is_never_tolerated_counts_however_late_but_not_for_the_incumbent(team):
    rows = team.started().traffic()
    assert team.canary([*rows[:-1], rows[-1] | {"leak": "true"}])["verdict"] == "promote"
    team.promote()
    found = team.canary([rows[5] | {"leak": "yes"}])
    assert (found["verdict"], found["reasons"]) == (
        "rollback",
        ["leak is never tolerated, and occurred in 1 observation."],
    )


def test_a_hard_limit_rolls_back_only_beyond_chance(team):
    def slow(rows, by):
        return [row | {"ms": 1000 + by + 500 * (-1) ** at} for at, row in enumerate(rows)]

    near = team.started().canary(slow(team.traffic(), 20))
    assert (near["verdict"], still_open(near), near["metrics"][2]["canary"]["figure"]) == ("hold", ["max"], 1020)
    assert team.canary(slow(team.traffic(), 500))["verdict"] == "rollback"


def test_errors_count_against_their_model_without_being_mapped(team):
    rows = team.started().traffic(size=1000)
    is_down = [row["candidate"] == NEW and at % 2 for at, row in enumerate(rows)]
    errors = [
        row | ({"ok": "", "ms": 5, "error": "HTTP 500"} if down else {"error": ""})
        for row, down in zip(rows, is_down, strict=True)
    ]
    found = team.canary(errors)
    assert (found["verdict"], [each["canary"]["figure"] for each in found["metrics"]]) == ("rollback", [0.4, 0.4, 300])


def test_other_formats_and_spellings_are_the_same_observations(team):
    table = pd.DataFrame(team.started().traffic(size=20))
    first = team.canary(table.to_dict("records"))
    moments = [datetime.fromisoformat(each) for each in table["time"]]
    table.to_json("a.jsonl", orient="records", lines=True)
    table.assign(time=moments, manifest=table["manifest"].str[:12].str.upper()).to_parquet("b.parquet")
    table.assign(time=[each.replace(tzinfo=None) for each in moments]).to_excel("c.xlsx", index=False)
    table.assign(time=[each.timestamp() + 0.25 for each in moments]).to_csv("d.csv", sep=";", decimal=",", index=False)
    table.assign(time=[int(each.timestamp()) * 10**9 for each in moments]).to_csv("f.csv", index=False)
    east = [each.astimezone(timezone(timedelta(hours=8))).isoformat(" ") for each in moments]
    shouting = table.assign(time=east, candidate=table["candidate"].replace(NEW, "NEW")).rename(columns=str.upper)
    shouting.rename(columns={"TIME": "Timestamp"}).to_csv("e.csv", index=False, encoding="utf-16")
    for name in ("a.jsonl", "b.parquet", "c.xlsx", "d.csv", "e.csv", "f.csv"):
        found = team.call("canary", name)
        assert (found["rows"]["repeated"], figures(found)) == (40, figures(first))


def test_a_mapping_and_prices_apply(team):
    metrics = {
        "ok": {"better": "higher"},
        "cost_usd": {"better": "lower", "unit": "USD", "missing": "skip", "pareto": False},
    }
    mapping = {
        "columns": {"case": "request", "candidate": "model"},
        "values": {"ok": {"column": "thumb", "map": {"up": 1, "down": 0}}},
    }
    canary = CANARY | {"margins": {"ok": {"absolute": 0.2}, "cost_usd": {"relative": 0.5}}, "observations": mapping}
    prices = {name: {"prices": {"request": price}} for name, price in (("old", 0.01), ("new", 0.02))}
    team.plan(metrics=metrics, weights={"ok": 1}, candidates=prices, canary=canary).started()
    table = pd.DataFrame(team.traffic()).rename(columns={"case": "request", "candidate": "model", "ok": "thumb"})
    found = team.canary(table.assign(thumb=table["thumb"].map({1: "up", 0: "down"})).to_dict("records"))
    assert [(each["canary"]["figure"], each["status"]) for each in found["metrics"]] == [(0.9, "pass"), (0.02, "fail")]


def test_bad_observations_are_refused_by_their_place_and_only_the_refusal_is_recorded(team):
    row, before = team.started().traffic(size=1)[0], team.events()
    for change, words in (
        ({"ok": 85}, "row 2, column ok: found 85, expected 0 to 1"),
        ({"ms": -1}, "row 2, column ms: found -1, expected 0 or more"),
        ({"time": "10/12/2026 12:00"}, "row 2, column time"),
        ({"time": "2026-12-10"}, "expected a date with its time"),
        ({"stage": "5%"}, "row 2, column stage"),
        ({"candidate": "fast"}, 'row 2: found the model "fast"'),
        ({"manifest": None}, 'no column "manifest"'),
    ):
        changed = {key: value for key, value in (row | change).items() if value is not None}
        assert words in team.project.refused("release", "canary", team.log([changed]))
    assert [json.loads(line)["kind"] for line in team.events()[len(before) :]] == ["refused_file"] * 7


def test_a_stage_that_no_whole_number_holds_is_refused(team):
    rows = team.started().traffic(size=2)
    for row, stage in zip(rows, ("inf", "1e999", "9" * 30), strict=False):
        row["stage"] = stage
    assert team.project.refused("release", "canary", team.log(rows)).count("expected the stage's number") == 3


def test_failed_cases_are_triaged_and_the_kept_ones_must_pass_in_the_next_version(team):
    rows = [row | {"input": f"=I am customer {row['case']}"} for row in team.started().traffic(size=30)]
    rows[4]["leak"] = 1
    team.canary(rows)
    assert team.does("triage", "log.csv", "-o", "failed.csv")["cases"] == team.does("status")["to_triage"] == 4
    sheet = pd.read_csv("failed.csv", dtype=str)
    assert list(zip(sheet["observation"], sheet["why"], strict=True))[:2] == [("q5", "leak"), ("q1", "failed ok")]
    assert sheet["input"][0] == "'=I am customer q5"
    keep = ("keep", "done.xlsx", "--by", "Triager", "--new-version", "v2", "-o", "next.json")

    def fill(**columns):
        sheet.assign(keep=["Yes", "no", "", ""], **columns).to_excel("done.xlsx", index=False)

    for columns, words in (
        ({}, "only once it is de-identified"),
        ({"deidentified": "yes", "case": "q5"}, "a real request"),
        ({"deidentified": "yes", "case": "c1"}, 'has trials of "c1" already'),
    ):
        fill(**columns)
        assert words in team.project.refused("release", *keep)
    fill(deidentified="yes", case="leaks-an-order")
    assert (team.does(*keep)["must_pass"], team.does("status")["to_triage"]) == (["leaks-an-order"], 2)
    record = team.project.json("evaluate", "next.json")
    assert (record["fixture_version"], record["eligible"]) == ("v2", [])
    assert studies.candidates(record)["new"]["gate_failures"] == ["must_pass_unverified"]
    assert "customer" not in json.dumps(team.events())
    assert team.does("triage", "-o", "failed.csv")["cases"] == 2  # nobody had worked in that file
    sheet.assign(keep="yes").to_csv("failed.csv", index=False)
    assert "it exists" in team.project.refused("release", "triage", "-o", "failed.csv")


@pytest.mark.parametrize(
    "more",
    [
        "",
        "requirements: {no_training: true}  # by law\n",
        "requirements:\n  # by law\n  no_training: true\n",
        "requirements:\n  must_pass:\n    cases:\n    - x  # by law\ncases: [x, y]\n",
        "requirements:\n  must_pass: {cases: x}  # by law\n",
    ],
)
def test_the_next_version_keeps_its_comments(more):
    text = "# Ours.\n" + yaml.safe_dump(studies.plan(success_metric="ok")) + more
    edited = with_must_pass(File("plan.yaml", text.encode()), "v2", [], ["007"]).decode()
    expected = yaml.safe_load(text) | {"version": "v2"}
    expected.setdefault("requirements", {})["must_pass"] = {"cases": ["x", "007"] if "must_pass" in more else ["007"]}
    expected |= {"cases": ["x", "y", "007"]} if "cases" in expected else {}
    assert (yaml.safe_load(edited), edited.count("#")) == (expected, text.count("#"))


def test_errors_that_no_rule_would_notice_never_promote(team):
    metrics = {"ok": {"better": "higher"}, "ms": {"better": "lower", "max": 1000}}
    blind = CANARY | {"margins": {"ms": {"relative": 0.5}}}
    assert "no rule would notice errors" in team.plan(metrics=metrics, canary=blind).project.refused(
        "evaluate", "plan.json"
    )
    team.plan(metrics=metrics).ready().released()
    team.to_all_traffic()
    found = team.canary([row | {"error": "HTTP 500" * (at % 2)} for at, row in enumerate(team.traffic())])
    assert (found["verdict"], "200 of the canary's 400" in found["reasons"][0]) == ("hold", True)


@pytest.mark.parametrize("stamp", ["", "f" * 64])
def test_what_is_never_tolerated_counts_whatever_its_stamp(team, stamp):
    first = team.started().traffic()
    team.canary(first)
    team.promote()
    stray = first[0] | {"case": "stray", "manifest": stamp, "leak": 1}
    assert team.canary([*team.traffic(), stray])["verdict"] == "rollback"


def test_the_incumbent_cannot_be_given_errors_afterwards(team):
    rows = team.started().traffic(size=5)
    team.canary([row | {"error": ""} for row in rows])
    assert "with another errored" in team.project.refused("release", "canary", team.log([rows[-1] | {"error": "500"}]))


def test_a_count_that_was_only_0_or_1_in_the_trials_may_grow(team):
    metrics = {"ok": {"better": "higher", "min": 0.5}, "retries": {"better": "lower", "max": 0.8, "pareto": False}}
    source = [{"path": "runs/*.csv", "values": {"retries": {"column": "ok", "map": {"1": 0, "0": 1}}}}]
    rows = team.plan(metrics=metrics, weights={"ok": 1}, trials=source).started().traffic()
    found = team.canary([row | {"retries": 3 * (at % 2)} for at, row in enumerate(rows)])
    assert (found["verdict"], found["metrics"][-1]["canary"]["text"]) == ("rollback", "1.5")
