"""Who may speak in which name and role, and what approvers are shown."""

import shutil
from pathlib import Path

import pytest

from scorecard.base.errors import ScorecardError
from scorecard.governance.checklist import actions
from scorecard.governance.checklist.entries import EntryInput, OverruleInput
from scorecard.governance.ledger.governed_study import governed_at
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.obstacles import RefusedError
from scorecard.governance.release.decision.approvals import ApprovalInput, answer
from scorecard.governance.release.decision.choice import DecisionInput
from scorecard.governance.release.decision.decide import record_decision
from scorecard.governance.release.decision.guard import DecisionGuard
from tests.governance.conftest import manual
from tests.studies import ROOT

LEAD, RISK, PRODUCT = "lead@example.com", "risk@example.com", "product@example.com"


def signed_in(address):
    return governed_at(Path("plan.json"), Ledger(Path(".scorecard/ledger.db"), lambda: address, is_signed_in=True))


def signs(address, verdict, typed="anyone", note=""):
    return actions.attest(
        signed_in(address), EntryInput(check="c0", verdict=verdict, by=typed, note=note), DecisionGuard()
    )[1].verdict


def approves(address, role):
    try:
        return answer(signed_in(address), ApprovalInput(verdict="approve", role=role, by="anyone"))[0].approval
    except RefusedError as error:
        return error.obstacles[0].code


def test_with_sign_in_nobody_turns_a_colleagues_failure_into_a_pass(team):
    team.plan(manual()).ready()
    signs(RISK, "fail")
    for someone in (PRODUCT, "ri-sk@example.com"):
        verdict = signs(someone, "pass", typed=RISK)
        assert (verdict.status, verdict.evidence.by, verdict.evidence.signed_in) == ("fail", RISK, True)
    assert "signed in" in team.project.refused("attest", "plan.json", "c0", "pass", "--by", "Risk@example.com")
    assert team.project.json("review", "gate")["left"][0]["next"].startswith("scorecard overrule plan.json c0")
    assert signs(RISK, "pass").status == "pass"


@pytest.mark.parametrize("way_out", ["withdrawn", "overruled"])
def test_an_edit_lets_nobody_else_answer_for_someone_who_signed_in_to_fail_it(team, way_out):
    team.plan(manual(), subject="prompts/*").ready()
    signs(RISK, "fail")
    team.write({"prompts/a.txt": "Be brief. "})
    assert signs(PRODUCT, "pass")[:2] == ("unverified", "failure_unanswered")
    if way_out == "withdrawn":
        assert signs(RISK, "pass").status == "pass"
    else:
        result = actions.overrule(
            signed_in(LEAD), OverruleInput(check="c0", by="", reason="It is mended."), DecisionGuard()
        )[1]
        assert result.verdict.status == "pass"


def test_an_overruled_failure_is_no_pass_and_reaches_approvers_and_the_bundle(team):
    team.plan(manual()).ready()
    signs(RISK, "fail", note="No contract.")
    with pytest.raises(ScorecardError, match="reason"):
        actions.overrule(signed_in(LEAD), OverruleInput(check="c0", by="", reason=" "), DecisionGuard())
    result = actions.overrule(
        signed_in(LEAD), OverruleInput(check="c0", by=RISK, reason="It was signed today."), DecisionGuard()
    )[1]
    assert (result.verdict.status, signs(PRODUCT, "pass").status) == ("unverified", "pass")
    team.ready().released()
    expected = {"check": "c0", "candidate": None, "event": 3, "by": RISK, "note": "No contract."}
    expected |= {"overruled_by": LEAD, "reason": "It was signed today.", "identity": "sign-in"}
    assert team.call("status")["decision"]["disclosure"]["set_aside"] == [expected]
    for command in (("status",), ("verify", "bundle", "--key", "release.pub")):
        assert "It was signed today." in team.run("release", *command, "--format", "markdown")[1]


def test_an_overruling_binds_one_failure_and_no_later_one(team, monkeypatch):
    team.plan(manual()).ready()
    overrule = ("overrule", "plan.json", "c0", "--by", "Owner", "--reason", "It is met.")
    assert "no failure" in team.project.refused(*overrule)
    for by, verdict in (("counsel", "pass"), ("auditor", "fail")):
        team.project.attest("c0", verdict, by)
    assert team.project.json(*overrule)["status"] == "pass"
    assert team.project.attest("c0", "fail", "auditor")["status"] == "fail"
    with pytest.raises(ScorecardError, match="newer entry"):
        actions.overrule(
            signed_in(LEAD), OverruleInput(check="c0", by="", reason="It is met.", shown=4), DecisionGuard()
        )
    monkeypatch.setenv("SCORECARD_AGENT", "1")
    assert "only a person" in team.project.refused(*overrule)


def test_a_role_with_addresses_takes_one_of_them_signed_in(team):
    approvers = {"risk": {"risk-lead": team.keys["risk"], "deputy": "Risk@Example.com"}, "product": [PRODUCT, LEAD]}
    team.plan(more_release={"approvers": approvers}).ready()
    choice = DecisionInput(
        candidate="new", owner=RISK, model_version="new-001", rationale="Better.", valid_until="9d", triggers=["t"]
    )
    decision = record_decision(signed_in(LEAD), choice)[1].decided.decision
    assert (decision.owner, decision.identity) == (LEAD, "sign-in")
    assert team.refusals("approve", "--role", "product", "--by", PRODUCT) == ["sign_in_needed"]
    assert team.call("status")["next"][-1]["next"].endswith("--sign-in '<file>' --ledger .scorecard/ledger.db")
    assert team.refusals("approve", "--role", "risk", "--by", RISK) == ["signature_needed"]
    refused = [approves(RISK, "product"), approves(PRODUCT, "risk"), approves(LEAD, "product")]
    assert refused == ["not_in_role", "not_in_role", "own_decision"]
    given = [approves(RISK, "risk"), approves(PRODUCT, "product")]
    assert [(each.by, each.identity) for each in given] == [(RISK, "sign-in"), (PRODUCT, "sign-in")]
    team.does("manifest", "--key", "release.pem", "-o", "bundle")
    assert team.problems() == []


@pytest.mark.parametrize("listed", [["*@example.com"], ["risk-lead"], {"lead": "a@b@example.com"}, [PRODUCT, 1]])
def test_an_approver_is_one_address_or_a_key(team, listed):
    team.plan(more_release={"approvers": {"product": listed}})
    assert "release.approvers.product" in team.project.refused("freeze", "plan.json")


@pytest.mark.parametrize("known_by", ["name", "key", "address"])
def test_one_person_fills_at_most_one_role(team, known_by):
    product = {"key": {"another": team.keys["risk"]}, "address": {"Risk Lead": RISK}}
    approvers = {"risk": {"risk-lead": team.keys["risk"]}} | (
        {"product": product[known_by]} if known_by != "name" else {}
    )
    team.plan(more_release={"approvers": approvers}).ready().decide()
    team.does("approve", "--role", "risk", "--key", "risk.pem")
    if known_by == "address":
        assert approves(RISK, "product") == "second_role"
    else:
        who = ("--key", "risk.pem") if known_by == "key" else ("--by", "RISK LEAD")
        assert team.refusals("approve", "--role", "product", *who) == ["second_role"]


def test_a_declared_agent_cannot_promote_but_can_roll_back(team, monkeypatch):
    team.started().canary(team.traffic())
    monkeypatch.setenv("SCORECARD_AGENT", "1")
    assert "only a person" in team.project.refused("release", "promote")
    assert (team.routing["stage"], team.does("rollback")["routing"]["shares"]) == (1, {"old": 1})


def test_a_version_that_cannot_be_pinned_takes_a_reason_and_is_a_risk(team):
    assert "--cannot-pin" in team.ready().project.refused("release", *team.choice(version="new-4o"))
    (risk,) = team.does(*team.choice(version="new-4o"), "--cannot-pin", "It has no snapshots.")["decision"]["risks"]
    assert ("new-4o" in risk["text"], risk["text"].endswith("It has no snapshots.")) == (True, True)


def test_approvers_see_the_figures_late_rules_and_objections_closed_by_others(team, monkeypatch):
    def closed(thread, opened_by, closed_by):
        monkeypatch.setenv("SCORECARD_ACTOR", opened_by)
        team.project.json("review", "open", f"Doubt {thread}")
        monkeypatch.setenv("SCORECARD_ACTOR", closed_by)
        team.project.json("review", "reply", thread, "--mode", "clarify", "--rationale", "It is fine.")
        assert team.project.json("review", "resolve", thread)["ok"]

    team.plan(metrics={"ok": {"better": "higher", "min": 0.9}, "ms": {"better": "lower", "max": 1000}}).project.freeze()
    team.project.check()
    team.plan(version="v2").ready()
    closed("R1", "auditor", "auditor")
    shown = team.decide()["disclosure"]
    figures = [(each["metric"], each["chosen"], each["incumbent"], each["limit"]) for each in shown["figures"]]
    assert figures == [("ok", "100%", "75%", "at least 50%"), ("ms", "300 ms", "500 ms", "at most 1,000 ms")]
    assert [each["changes"] for each in shown["late_freezes"]] == [
        [],  # the first, with the trials at hand
        [{"rule": "metrics.ok.min", "before": 0.9, "after": 0.5}],
    ]
    assert shown["closed_objections"] == []
    closed("R2", "auditor", "owner")  # after the decision, and before its approvals
    assert "Doubt R2" in team.run("release", "status", "--format", "markdown")[1]
    team.approve()
    (objection,) = team.does("manifest", "--key", "release.pem", "-o", "b")["manifest"]["disclosure"][
        "closed_objections"
    ]
    assert (objection["thread"], objection["author"], objection["closed_by"]) == ("R2", "auditor", "owner")


def test_approvers_see_a_question_that_keeps_a_rival_out(team):
    team.write({"runs/fast.csv": "candidate,case,ok,ms\n" + "".join(f"fast,c{at},1,{-at - 1}\n" for at in range(4))})
    team.sign("old", "new", "fast", "slow")
    (question,) = team.ready().decide()["disclosure"]["questions"]
    assert "fast" in question
    assert team.run("release", "status", "--format", "markdown")[1].count("Open question") == 1


def test_a_stored_release_with_sign_ins_an_overruling_and_refused_files_opens_whole(project, time):
    shutil.copytree(ROOT / "tests/samples/release-with-sign-in", ".scorecard")
    time.go(days=2)
    found = project.json("release", "verify", ".scorecard/bundle.zip", "--key", ".scorecard/release.pub")
    manifest = found["manifest"]
    assert (found["valid"], manifest["resumes"]["stage"]) == (True, 1)
    assert [each["identity"] for each in manifest["approvals"]] == ["signature", "sign-in"]
    assert [each["overruled_by"] for each in manifest["disclosure"]["set_aside"]] == [LEAD]
    assert project.json("ledger", "verify")["valid"]
    assert "later release" not in project.run("ledger", "show")[1]
    assert [each["file"] for each in project.json("release", "status")["refused_files"]] == ["bad.csv"]
    assert project.json("release", "triage", "-o", "failed.csv")["cases"] == 1
    assert "Question q" in (project.folder / "failed.csv").read_text(encoding="utf-8")
