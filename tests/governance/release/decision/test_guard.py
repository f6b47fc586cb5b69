"""A write that would void a decision says so first, and a healthy canary can always go on."""

import pytest

from tests.governance.conftest import manual, python
from tests.governance.release.conftest import CANARY, STAGES

NEW = "new-2026-11-20"
DEFER = ("--mode", "defer", "--rationale", "Later.", "--follow-up", "More cases.", "--trade-off", "Time.")
DEFER += ("--owner", "ops", "--due", "2027-02-01")


def state(team):
    return team.call("status")["decision"]["state"]


def at_stage_2(team):
    team.started().canary(team.traffic())
    team.promote()
    return team


@pytest.fixture
def licensed(team):
    """Only new and old have their sign-off. fast is out for want of one, and slow is out anyway."""
    team.plan(manual(each_candidate=True)).project.freeze()
    for name in ("new", "old"):
        team.project.attest("c0", "pass", "counsel", "--candidate", name)
    return at_stage_2(team)


def says_so_first(team, *command):
    before = team.events()
    code, out, err = team.run(*command)
    assert (code, "would void" in out + err, "--void-decision" in out + err) == (1, True, True)
    assert (team.events(), state(team)) == (before, "approved")
    team.run(*command, "--void-decision")
    assert state(team) == "void"


def goes_on(team):
    """Under a new decision, at the same share of the traffic, and from there to all of it."""
    shares = team.routing["shares"]
    team.project.check()
    assert "rollback" not in team.call("status")["next"][0]["next"]
    assert team.refusals(*team.choice(version="new-0002")) == ["canary_running"]
    team.released(into="second")
    assert (team.problems("second"), team.promote()["shares"]) == ([], shares)
    assert team.refusals("promote") == ["no_verdict"]
    assert team.canary(team.traffic())["verdict"] == "promote"
    routing = team.to_all_traffic()
    assert (routing["shares"], routing["on_rollback"]) == ({NEW: 1}, {"old": 1})
    assert not [line for line in team.events() if '"kind":"rollback"' in line]


def test_a_sign_off_for_a_candidate_that_is_out_anyway_voids_nothing(licensed):
    for name, verdict in (("slow", "pass"), ("fast", "fail")):
        assert licensed.project.attest("c0", verdict, "counsel", "--candidate", name)["status"] == verdict
    licensed.canary(licensed.traffic())
    assert (state(licensed), licensed.promote()["shares"]) == ("approved", {NEW: 1})


def test_a_sign_off_that_brings_in_a_rival_says_so_first_and_the_canary_goes_on(licensed):
    says_so_first(licensed, "attest", "plan.json", "c0", "pass", "--by", "counsel", "--candidate", "fast")
    goes_on(licensed)


def test_a_failure_of_the_chosen_one_leaves_no_way_on(licensed):
    says_so_first(licensed, "attest", "plan.json", "c0", "fail", "--by", "auditor", "--candidate", "new")
    licensed.project.check()
    assert licensed.refusals(*licensed.choice()) == ["not_eligible"]


def test_a_deferral_says_so_first(team):
    at_stage_2(team).project.json("review", "open", "Too few cases.")
    assert team.project.json("review", "reply", "R1", *DEFER)["code"] == "would_void"
    says_so_first(team, "review", "reply", "R1", *DEFER)


def test_a_new_version_says_so_first_and_leaves_the_plan_as_it_was(team):
    says_so_first(at_stage_2(team), "freeze", "plan.json", "--new-version", "v2", "--reason", "A new name.")


def test_a_run_without_its_commands_says_so_first_and_a_failure_is_always_recorded(team):
    team.plan(python("import os; raise SystemExit(os.path.exists('broken'))")).started()
    says_so_first(team, "check", "plan.json")
    assert (team.project.check()["passed"], state(team)) == (True, "approved")
    err = team.write({"broken": ""}).run("check", "plan.json", "--run-commands")[2]
    assert (err.startswith("A decision is in force."), state(team)) == (True, "void")


def test_a_canary_goes_on_after_its_decision_has_expired(team):
    team.ready().released(until="2026-12-10")
    team.promote()
    team.time.go(days=1)
    goes_on(team)


def test_under_other_stages_it_goes_on_with_no_more_traffic_than_it_has(team):
    stages = [STAGES[0], STAGES[0] | {"traffic": 10}, STAGES[0] | {"traffic": 50}, STAGES[2]]
    at_stage_2(team).plan(version="v2", canary=CANARY | {"stages": stages}).ready().released(into="second")
    assert team.promote()["shares"] == {NEW: 0.1, "old": 0.9}


def test_other_prompts_do_not_take_over_a_canary(team):
    at_stage_2(team).write({"prompts/a.txt": "Be long."})
    assert team.refusals(*team.choice()) == ["canary_running"]


def test_overruling_a_later_failure_does_not_bring_the_approvals_back(licensed):
    licensed.project.attest("c0", "fail", "auditor", "--candidate", "new", "--void-decision")
    licensed.project.json(
        "overrule", "plan.json", "c0", "--candidate", "new", "--by", "Owner", "--reason", "It is met."
    )
    assert "decision_void" in licensed.refusals("promote")
    goes_on(licensed)


def test_a_write_through_a_draft_says_so_first(licensed):
    plan = (licensed.folder / "plan.json").read_text(encoding="utf-8")
    licensed.write({"draft.json": plan.replace('"v1"', '"v2"')})
    says_so_first(licensed, "attest", "draft.json", "c0", "fail", "--by", "auditor", "--candidate", "new")


def test_saying_the_decision_again_in_mid_canary_records_nothing(team):
    assert at_stage_2(team).does(*team.choice())["event"] is None


def test_an_agent_is_not_sent_to_void_a_decision(team):
    team.started().project.json("review", "open", "Too few cases.")
    (refusal,) = team.project.json("review", "reply", "R1", *DEFER, "--agent")["refusals"]
    assert refusal["next"] == "scorecard review show R1 --agent"
    assert "only a person" in team.project.refused("review", "reply", "R1", *DEFER, "--agent", "--void-decision")
