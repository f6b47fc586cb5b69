"""From signed trials to all traffic, or to a rollback."""

import json
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from scorecard.governance.ledger import store
from tests.governance.release.conftest import CANARY
from tests.test_docs import blocks

NEW, FAST = "new-2026-11-20", "fast-2026-12-01"


def test_from_signed_trials_to_all_traffic(team):
    digest = team.ready().released()["digest"]
    assert (team.problems(), team.does("status")["live"]) == ([], None)
    assert team.promote()["shares"] == {NEW: 0.05, "old": 0.95}
    assert team.refusals("promote") == ["no_verdict"]
    assert team.canary(team.traffic(size=100))["verdict"] == "hold"
    assert team.refusals("promote") == ["verdict_hold"]
    assert team.canary(team.traffic(size=300))["verdict"] == "promote"
    assert team.does("promote")["routing"]["shares"] == team.routing["shares"] == {NEW: 0.25, "old": 0.75}
    assert team.refusals("promote") == ["no_verdict"]  # the first stage's verdict does not carry over
    assert team.canary(team.traffic())["verdict"] == "promote"
    team.does("promote")
    assert (team.routing["shares"], team.routing["manifest"], team.routing["stage"]) == ({NEW: 1}, digest, 3)
    assert team.does("promote")["event"] is None
    assert "new-2026-11-20 is live, with all traffic." in team.run("release", "status")[1]
    assert team.project.json("ledger", "verify")["valid"]
    for number in range(1, len(team.events()) + 1):
        code, out, _ = team.run("ledger", "show", number)
        assert (code, "later release" in out) == (0, False)


def test_from_signed_trials_to_a_rollback_whose_verdict_stands(team):
    found = team.started().canary(team.traffic(size=1000, failing=2))
    (reason,) = found["reasons"]
    assert found["verdict"] == "rollback"
    assert "at most 20 percentage points worse than the incumbent, and is 50% against 90%" in reason
    healthy = team.traffic(size=4000)
    later = team.canary(healthy)
    assert (later["verdict"], {each["status"] for each in later["metrics"]}) == ("rollback", {"pass"})
    assert team.refusals("promote") == ["rollback_verdict"]
    assert team.does("rollback")["routing"]["shares"] == team.routing["shares"] == {"old": 1}
    assert team.canary(healthy[:10])["verdict"] == "rollback"
    assert team.refusals("promote") == team.refusals("manifest", "--key", "release.pem", "-o", "b") == ["rolled_back"]
    assert team.does("rollback")["event"] is None
    assert "got a verdict to roll back" in team.decide()["earlier"][0]
    team.released(into="again")
    assert team.promote()["stage"] == 1


def test_a_rollback_needs_neither_plan_nor_verdict_nor_a_decision_in_force(team):
    assert team.ready().refusals("rollback") == ["nothing_live"]
    team.started().write({"plan.json": "{", "routing.json": "spoilt"})
    team.time.go(days=900)
    assert "is absent or not as the ledger has it" in " ".join(team.run("release", "status")[1].split())
    team.does("rollback", "--reason", "?\x1b")
    assert team.routing["shares"] == {"old": 1}


def test_a_rollback_without_a_usable_ledger_still_moves_the_traffic_and_bars_promotion(team):
    team.started().canary(team.traffic())
    file = team.folder / ".scorecard/ledger.db"
    whole = file.read_bytes()
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.executescript("DROP TRIGGER no_delete_of_events; DELETE FROM events WHERE number = 2")
    assert "nothing was rolled back" in team.project.refused("release", "rollback")
    assert "WAS rolled back" in team.project.refused("release", "rollback", "--routing", "routing.json")
    assert team.routing["shares"] == {"old": 1}
    file.write_bytes(whole)
    assert team.refusals("promote") == ["rolled_back"]
    assert team.does("rollback")["event"]


def test_a_routing_file_that_cannot_be_written_records_no_move(team):
    team.ready().released()
    before = team.events()
    assert "cannot be written" in team.project.refused("release", "promote", "--routing", "plan.json/routing.json")
    assert "not this study's routing file" in team.project.refused("release", "promote", "--routing", "plan.json")
    assert team.events() == before


def test_a_mistyped_path_leaves_no_traffic_behind(team):
    team.started().does("rollback", "--routing", "ruoting.json")
    assert team.routing["shares"] == {"old": 1}


def test_a_second_release_rolls_back_to_the_first_and_only_by_name_any_further(team):
    first = team.ready().released()["digest"]
    team.to_all_traffic()
    second = team.released("fast", FAST, into="second")["manifest"]
    assert (second["rollback"]["manifest"], second["incumbent"]["model"]) == (first, NEW)
    assert team.promote()["shares"] == {FAST: 0.05, NEW: 0.95}
    assert team.refusals(*team.choice("fast", "fast-2026-12-02")) == ["canary_running"]
    for _ in range(2):
        team.does("rollback")
        assert (team.routing["shares"], team.routing["manifest"], team.routing["stage"]) == ({NEW: 1}, first, 3)
    team.decide("fast", "fast-2026-12-02")
    team.approve()
    assert team.refusals("manifest", "--key", "release.pem", "-o", "third", "--rollback-to", "second") == [
        "rollback_target_unverified"
    ]
    team.does("manifest", "--key", "release.pem", "-o", "third")
    assert team.canary(team.traffic(), "--manifest", first[:12])["manifest"] == first
    team.does("rollback", "--manifest", first[:12])
    assert team.routing["shares"] == {"old": 1}
    assert team.refusals("promote") == ["manifest_outdated"]


def test_a_rollback_target_must_verify_today(team):
    team.ready().released(until="2026-12-20")
    team.to_all_traffic()
    team.time.go(days=20)
    team.decide("fast", FAST)
    team.approve()
    assert team.refusals("manifest", "--key", "release.pem", "-o", "second") == ["rollback_target_unverified"]
    team.does("manifest", "--key", "release.pem", "-o", "second", "--rollback-to", "off")
    assert (team.promote()["shares"], team.does("rollback")["routing"]["shares"]) == ({FAST: 0.05, NEW: 0.95}, {})


def test_a_bundle_from_another_ledger_can_be_the_target(team, monkeypatch):
    first = team.ready().released()["digest"]
    monkeypatch.setenv("SCORECARD_LEDGER", "next-year.db")
    team.plan(incumbent="new").ready().released("fast", FAST, into="second", options=("--rollback-to", "bundle"))
    assert team.promote()["shares"] == {FAST: 0.05, NEW: 0.95}
    assert team.does("rollback")["routing"]["manifest"] == first


def test_renewing_what_is_live_moves_no_traffic_but_new_prompts_need_a_canary(team):
    team.ready().released()
    team.to_all_traffic()
    assert team.released(until="2027-04-30", into="renewed")["manifest"]["in_place"]
    assert (team.promote()["stage"], team.routing["shares"]) == (3, {NEW: 1})
    team.write({"prompts/a.txt": "Be kind."})
    team.decide()
    team.approve()
    assert team.refusals("manifest", "--key", "release.pem", "-o", "kinder") == ["same_model_version"]
    team.released(version=f"{NEW}+2", into="kinder")
    assert team.promote()["shares"] == {f"{NEW}+2": 0.05, NEW: 0.95}


def test_a_renewal_rolls_back_past_its_own_model_also_for_a_failure_under_the_earlier_manifest(team):
    team.ready().released()
    team.to_all_traffic()
    served = team.traffic(size=5)
    team.decide(until="2027-04-30")
    team.approve()
    again = ("manifest", "--key", "release.pem", "-o", "renewed")
    assert team.refusals(*again, "--rollback-to", "bundle") == ["rollback_target_unverified"]
    team.does(*again)
    team.promote()
    assert team.canary([served[0] | {"leak": 1}, *served[1:]])["verdict"] == "rollback"
    assert team.does("rollback")["routing"]["shares"] == {"old": 1}
    team.decide("fast", FAST)
    team.approve()
    assert team.refusals(*again[:-1], "next", "--rollback-to", "bundle") == ["rollback_target_unverified"]
    team.released(until="2027-05-31", into="once more")
    assert team.promote()["shares"] == {NEW: 0.05, "old": 0.95}


def test_an_unrecorded_rollback_is_not_undone_by_the_next_release(team):
    team.ready().released()
    team.to_all_traffic()
    team.released("fast", FAST, into="second")
    team.project.refused("release", "rollback", "--routing", "routing.json", "--ledger", "lost.db")
    assert team.refusals("promote") == team.refusals("route") == ["rolled_back"]
    assert team.routing["shares"] == {"old": 1}


def test_the_incumbent_under_a_new_name_has_a_canary_like_any_other(team):
    team.ready().released("old", "old-2099-01-01")
    assert team.promote()["shares"] == {"old-2099-01-01": 0.05, "old": 0.95}
    assert team.canary(team.traffic())["verdict"] == "promote"
    assert team.does("rollback")["routing"]["shares"] == {"old": 1}


def test_a_routing_file_that_is_lost_or_misplaced_can_be_written_again(team):
    before = team.started().routing
    (team.folder / "routing.json").unlink()
    team.does("route", "--routing", "gateway/routing.json")
    team.does("rollback")
    assert json.loads((team.folder / "gateway/routing.json").read_bytes())["rolled_back"] == before["manifest"]


def test_a_rejection_of_what_is_live_points_to_a_rollback(team):
    rejected = team.started().does("reject", "--role", "product", "--by", "Product Lead", "--reason", "No.")
    assert [each["code"] for each in rejected["next"]] == ["still_live", "decision_rejected"]
    assert "has rejected the live release's decision" in team.run("release", "status")[1]


def test_a_first_model_is_judged_on_its_limits_and_is_switched_off(team):
    team.plan(incumbent=None, canary=CANARY | {"margins": {}}).started()
    found = team.canary(team.traffic())
    assert (team.routing["shares"], found["verdict"]) == ({NEW: 0.05}, "promote")
    assert [each["kind"] for each in found["metrics"]] == ["min", "max"]
    assert team.does("rollback")["routing"]["shares"] == {}


def test_without_a_canary_there_is_a_manifest_and_no_promotion(team):
    team.plan(canary=None).ready().released()
    assert (team.problems(), team.refusals("promote")) == ([], ["no_canary"])


def test_status_says_what_is_about_to_expire(team):
    team.started().time.go(days=81)
    dates = [(each["on"], each["days_left"], each["is_soon"]) for each in team.does("status")["dates"]]
    assert dates == [("2027-03-31", 30, True), ("2027-06-30", 121, False)]
    team.time.go(days=32)
    said = " ".join(team.run("release", "status")[1].split())
    assert "The decision for new-2026-11-20 ended 2 days ago, on 2027-03-31. That concerns a release that has" in said


def test_the_gateways_script_in_the_docs_takes_a_real_routing_file(team):
    team.started()
    assert team.routing.keys() == json.loads(blocks("docs/governance/reference/canary.md", "json")[0]).keys()
    script = (
        blocks("docs/governance/reference/canary.md", "python")[0].replace('"alder"', '"old"').replace("birch", "new")
    )
    exec(script, {})
    written = json.loads((team.folder / "litellm.yaml").read_text(encoding="utf-8"))
    assert [each["litellm_params"]["weight"] for each in written["model_list"]] == [500, 9500]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (
            {
                "stages": [
                    {"traffic": 0.05, "min_observations": 1, "min_duration": "1h"},
                    {"traffic": 1, "min_observations": 1, "min_duration": "1h"},
                ]
            },
            "Write 5 for 5%",
        ),
        ({"stages": [5, 25, 100]}, 'a stage, with the keys "traffic"'),
        ({"stages": [{"traffic": 5}, {"traffic": 100}]}, "needs min_observations and min_duration"),
        ({"stages": [{"traffic": 5, "min_observations": 1, "min_duration": 24}, {"traffic": 100}]}, "with its unit"),
        ({"margins": {}}, "how much worse than the incumbent"),
        ({"margins": {"ok": {"absolute": 5}}}, "For 5%, write 0.05"),
        ({"margins": {"ok": {"absolute": 0}}}, "would wait for ever"),
        ({"margins": {"okay": {"absolute": 0.1}}}, 'Did you mean "ok"?'),
        ({"offline_only": "ok"}, "Keep one of the two"),
        ({"observations": {"path": "log.csv"}}, "does not apply to observations"),
    ],
)
def test_a_canary_that_could_not_work_is_refused_with_the_plan(team, changes, words):
    assert words in team.plan(canary=CANARY | changes).project.refused("evaluate", "plan.json")


def test_a_release_that_has_its_traffic_back_is_watched_and_rolled_back_by_the_plain_commands(team):
    first = team.ready().released()["digest"]
    team.to_all_traffic()
    team.released("fast", FAST, into="second")
    team.promote()
    late = team.traffic(size=5)
    team.does("rollback")
    assert team.canary(late)["stands_since"]
    found = team.canary([team.traffic(size=1)[0] | {"leak": 1}])
    assert (found["manifest"], found["verdict"]) == (first, "rollback")
    assert team.does("rollback")["routing"]["shares"] == {"old": 1}
    assert "got a verdict" not in team.decide(version="new-0002")["earlier"][1]


def test_a_rollback_reaches_every_place_where_the_file_was_written(team):
    team.started().canary(team.traffic())
    team.does("promote", "--routing", "routng.json")
    team.does("rollback")
    assert team.routing["shares"] == {"old": 1}


def test_a_rejected_release_is_no_target(team):
    team.ready().released()
    team.to_all_traffic()
    team.does("reject", "--role", "product", "--by", "Product Lead", "--reason", "No.")
    team.decide("fast", FAST)
    team.approve()
    assert team.refusals("manifest", "--key", "release.pem", "-o", "second") == ["rollback_target_unverified"]


def test_with_two_studies_a_rollback_needs_no_readable_plan_and_holds_for_both(team):
    team.ready().released()
    team.to_all_traffic()
    other = ("--study", "other.json")
    team.plan(name="other.json", task="Another", incumbent="new")
    assert [team.run(step, "other.json")[0] for step in ("freeze", "check")] == [0, 0]
    team.does(*team.choice("fast", FAST), *other)
    team.does("approve", "--role", "risk", "--key", "risk.pem", *other)
    team.does("approve", "--role", "product", "--by", "Product Lead", *other)
    team.does("manifest", "--key", "release.pem", "-o", "second", "--rollback-to", "bundle", *other)
    team.write({"plan.json": "{"})
    assert team.does("rollback", "--routing", "routing.json")["event"]
    assert team.does("rollback", "--study", "plan.json")["event"] is None
    assert team.refusals("promote", *other) == ["manifest_outdated"]


def test_a_reader_that_keeps_the_ledger_locked_leaves_the_file_as_it_was(team, monkeypatch):
    team.started().canary(team.traffic())
    monkeypatch.setattr(store, "_PATIENCE", 0.05)
    with closing(sqlite3.connect(".scorecard/ledger.db", isolation_level=None)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM events").fetchall()
        assert "locked" in team.project.refused("release", "promote")
    assert team.routing["stage"] == 1


def test_a_failure_of_the_release_that_was_rolled_back_does_not_condemn_its_target(team):
    team.ready().released()
    team.to_all_traffic()
    second = team.released(version="new-0002", into="second")["digest"]
    team.promote()
    late = team.traffic(size=1)
    team.does("rollback")
    found = team.canary([*team.traffic(), late[0] | {"candidate": "new", "manifest": second, "leak": 1}])
    assert (found["verdict"], found["rows"]["other_manifest"]) == ("promote", 1)


@pytest.mark.parametrize("fault", [sqlite3.OperationalError("database or disk is full"), KeyboardInterrupt()])
def test_no_traffic_is_raised_without_its_event(team, monkeypatch, fault):
    class Full(sqlite3.Connection):
        def execute(self, query, *values):
            if query == "COMMIT" and self.total_changes:
                raise fault
            return super().execute(query, *values)

    def promote_on_a_full_disk():
        with monkeypatch.context() as patch:
            patch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Full))
            assert team.run("release", "promote", "--routing", "routing.json")[0] in (2, 130)

    team.ready().released()
    promote_on_a_full_disk()
    assert not (team.folder / "routing.json").exists()
    team.promote()
    team.canary(team.traffic())
    promote_on_a_full_disk()
    assert team.routing["shares"] == {NEW: 0.05, "old": 0.95}
    assert team.promote()["shares"] == {NEW: 0.25, "old": 0.75}
