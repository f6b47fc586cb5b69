"""No failure in production is lost: not to a refused file, a late error, a renewal, or the next canary."""

import csv
import stat
import sys

import pytest

from scorecard.governance.release.canary.rules import CanaryRules
from tests.governance.release.conftest import RUNS, trials_of

NEW = "new-2026-11-20"
WITHDRAW = ("--by", "lead", "--reason", "It was another service's log.")


def leaking(rows, times=20):
    own = [row["case"] for row in rows if row["candidate"] == NEW][:times]
    return [row | {"leak": int(row["case"] in own)} for row in rows]


def refused(team, rows, name="log.csv"):
    assert "withdrawn" in team.project.refused(
        "release", "canary", team.log([*rows[:-1], rows[-1] | {"ok": "?!"}], name)
    )
    return team.call("status")["refused_files"]


@pytest.fixture
def ready(team):
    assert team.started().canary(team.traffic())["verdict"] == "promote"
    return team


def test_a_refused_file_bars_promoting_and_once_mended_its_leaks_count(ready):
    rows = leaking(ready.traffic())
    assert refused(ready, rows, "bad.csv") == refused(ready, rows, "bad.csv") == [{"event": 9, "file": "bad.csv"}]
    assert ready.refusals("promote") == ["observations_refused"]
    assert (ready.canary(rows)["verdict"], ready.refusals("promote")) == ("rollback", ["rollback_verdict"])


def test_only_its_own_requests_mend_a_file_whatever_its_name(ready):
    refused(ready, rows := ready.traffic())
    without_one = [row for row in rows if row is not next(each for each in rows if each["candidate"] == NEW)]
    for others in (ready.traffic(), without_one):
        assert [each["code"] for each in ready.canary(others)["next"]] == ["observations_refused"]
    ready.does("canary", ready.log(rows, "mended.csv"))
    assert ready.promote()["stage"] == 2


def test_a_file_without_a_readable_request_is_mended_under_its_name_and_not_by_the_next_days(ready):
    rows = ready.traffic()
    ready.write({"log.csv": b"\0\1\2"}).refused("release", "canary", "log.csv")
    ready.does("canary", ready.log(rows, "other.csv"))
    ready.canary(ready.traffic())
    assert ready.refusals("promote") == ["observations_refused"]
    ready.canary(rows)
    assert ready.promote()["stage"] == 2


def test_the_same_requests_without_their_failures_mend_nothing(ready):
    ready.canary(rows := ready.traffic())
    refused(ready, leaking(rows), "labels.csv")
    ready.canary(rows)
    assert ready.refusals("promote") == ["observations_refused"]


def test_leaving_out_the_failures_of_a_misspelt_model_mends_nothing(ready):
    rows = [row | {"candidate": "nwe"} if row["leak"] else row for row in leaking(ready.traffic())]
    ready.project.refused("release", "canary", ready.log(rows))
    ready.canary([row for row in rows if not row["leak"]])
    assert ready.refusals("promote") == ["observations_refused"]


def test_a_person_withdraws_a_file_with_a_reason(ready, monkeypatch):
    refused(ready, ready.traffic())
    assert "reason" in ready.project.refused("release", "withdraw", 9, "--by", "lead", "--reason", "<why>")
    assert "Those that wait are 9" in ready.project.refused("release", "withdraw", 8, *WITHDRAW)
    with monkeypatch.context() as patch:
        patch.setenv("SCORECARD_AGENT", "1")
        assert "only a person" in ready.project.refused("release", "withdraw", 9, *WITHDRAW)
    ready.does("withdraw", 9, *WITHDRAW)
    assert (ready.promote()["stage"], "another service" in ready.events()[9]) == (2, True)


@pytest.mark.parametrize("has_a_metric", [True, False])
@pytest.mark.parametrize("corrected", [{}, {"ok": 0, "ms": 5}])
def test_errors_that_are_added_later_count(team, has_a_metric, corrected):
    metrics = {"ok": {"better": "higher", "min": 0.5}, "ms": {"better": "lower", "max": 1000}}
    source = {"path": "runs/*.csv"}
    if has_a_metric:
        source["columns"] = {"error": "error"}
        metrics["errors"] = {"column": "errored", "better": "lower", "max": 0.2}
        team.write(
            {f"runs/{name}.csv": trials_of(name).replace("\n", ",\n").replace("ms,", "ms,error") for name in RUNS}
        )
        team.sign(*RUNS)
    rows = [row | {"error": ""} for row in team.plan(metrics=metrics, trials=[source]).started().traffic()]
    assert team.canary(rows)["verdict"] == "promote"
    late = [
        row | {"error": "HTTP 500"} | corrected if row["candidate"] == NEW and at % 2 else row
        for at, row in enumerate(rows)
    ]
    found = team.canary(late)
    # Every second one errs, and of the others every fifth had failed.
    assert (found["verdict"], found["metrics"][0]["canary"]["figure"]) == ("rollback", 0.4)


@pytest.mark.parametrize(("error", "verdict"), [("HTTP 500", "rollback"), ("", "promote")])
def test_an_unread_column_of_errors_holds_until_those_rows_say_what_it_is(team, error, verdict):
    rows = team.started().traffic()
    found = team.canary([row | {"error_code": "HTTP 500" * (row["candidate"] == NEW)} for row in rows])
    assert (found["verdict"], found["conditions"][0]["kind"]) == ("hold", "question")
    assert [team.canary(each)["verdict"] for each in (rows, team.traffic())] == ["hold", "hold"]
    assert team.canary([row | {"error": error * (row["candidate"] == NEW)} for row in rows])["verdict"] == verdict


@pytest.fixture
def live(team):
    team.ready().released()
    team.to_all_traffic()
    return team


def renewed(team):
    team.released(until="2027-05-31", into="renewal")


def is_bound(team):
    assert team.call("status")["live"]["verdict"] == "rollback"
    assert team.refusals("promote") == ["rollback_verdict"]
    assert team.does("rollback")["routing"]["shares"] == {"old": 1}


def test_a_renewal_that_is_promoted_while_the_file_is_read_is_bound_by_its_verdict(live, monkeypatch):
    renewed(live)
    rows, read = leaking(live.traffic()), CanaryRules.read

    def read_and_be_overtaken(watch, files):
        monkeypatch.setattr(CanaryRules, "read", read)
        assert live.promote()["manifest"] != rows[0]["manifest"]
        return read(watch, files)

    monkeypatch.setattr(CanaryRules, "read", read_and_be_overtaken)
    assert live.canary(rows)["verdict"] == "rollback"
    assert live.canary(live.traffic())["verdict"] == "rollback"
    is_bound(live)


@pytest.mark.parametrize("with_later_rows", [False, True])
def test_a_broken_limit_from_just_before_a_renewal_binds_it(live, with_later_rows):
    renewed(live)
    rows = [row | {"ok": 0} for row in live.traffic()]
    live.promote()
    assert live.canary(rows + (live.traffic() if with_later_rows else []))["verdict"] == "rollback"
    is_bound(live)


def test_a_renewal_that_was_approved_before_the_verdict_does_not_bring_the_model_back(live):
    live.decide(until="2027-05-31")
    live.approve()
    live.canary(leaking(live.traffic()))
    live.does("rollback")
    assert live.refusals("manifest", "--key", "release.pem", "-o", "renewal") == ["rolled_back"]


def test_the_log_of_a_canary_that_was_rolled_back_can_be_mended(live):
    live.released("fast", "fast-001", into="second")
    live.promote()
    rows = live.traffic(size=20)
    live.does("rollback")
    assert refused(live, rows)
    live.canary(rows)
    assert live.call("status")["refused_files"] == []


@pytest.mark.parametrize("choice", [("new", NEW), ("fast", "fast-001")])
def test_a_refused_file_of_the_live_release_bars_a_renewal_and_a_successor(live, choice):
    refused(live, leaking(live.traffic()))
    live.released(*choice, until="2027-05-31", into="second")
    assert live.refusals("promote") == ["observations_refused"]


def test_failed_cases_keep_their_texts_outside_the_ledger_until_they_are_triaged(team):
    rows = team.started().traffic(size=20)
    team.canary([row | {"input": f"Question {row['case']}", "output": "An answer"} for row in rows])
    failed = sorted(row["case"] for row in rows if row["candidate"] == NEW and not row["ok"])
    (kept,) = team.folder.glob(".scorecard/failed-cases/*")
    assert (kept.read_text().count("Question"), len(failed)) == (2, 2)
    assert sys.platform == "win32" or stat.S_IMODE(kept.stat().st_mode) == 0o600
    team.does("rollback")
    team.released(version="new-0002", into="second")
    team.promote()
    team.canary([row | {"ok": 1} for row in team.traffic(size=20)])
    assert (team.call("status")["to_triage"], team.does("triage", "-o", "failed.csv")["cases"]) == (2, 2)
    with (team.folder / "failed.csv").open(encoding="utf-8-sig", newline="") as file:
        listed = list(csv.DictReader(file))
    assert sorted((row["input"], row["output"]) for row in listed) == [
        (f"Question {each}", "An answer") for each in failed
    ]
    team.does("keep", team.log([row | {"keep": "no"} for row in listed], "done.csv"), "--by", "lead")
    assert (team.call("status")["to_triage"], kept.exists()) == (0, False)
