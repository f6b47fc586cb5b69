"""Whose turn it is, in each state. The plan's roles are risk and product, and its stages 5%, 25% and 100%."""

from pathlib import Path

import pytest

from scorecard.governance.ledger.governed_study import governed_at
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.progress import STAGES, progress_of, without_the_study
from scorecard.governance.release.decision.state import read_release_state
from scorecard.governance.release.next_steps import next_steps
from scorecard.governance.steps import MakeManifest, RunChecks
from tests.governance.conftest import manual, pattern
from tests.governance.release.conftest import team, time  # noqa: F401
from tests.governance.review.test_review import DEFERRAL, REGRADED


def state():
    return read_release_state(governed_at(Path("plan.json"), Ledger(Path(".scorecard/ledger.db"))))


def progress(owners=()):
    return progress_of(now := state(), next_steps(now), owners)


def turn(owners=()):
    found = progress(owners)
    return found.stage, ", ".join(found.names) or found.role, found.action


def test_from_an_unfrozen_plan_to_the_decision(project):
    project.plan(manual(owner="legal"), pattern(owner="prompts"))
    assert turn() == ("checklist", "the study's owner", "Freeze the plan")
    assert (turn(["lead@example.com"])[1], progress().done) == ("lead@example.com", ())
    project.freeze()
    assert (*turn(), progress().about) == ("checklist", "legal", "Sign off the check", "c0")
    project.attest("c0", "fail", "counsel")
    assert turn() == ("checklist", "counsel", "Look at the check again")
    project.attest("c0", "pass", "counsel")
    assert (*turn(), progress().command) == ("checklist", "an engineer", "Run the checks", RunChecks(False))
    project.write({"prompts/b.txt": "Prose."}).check()
    assert turn() == ("checklist", "prompts", "Fix what the check found, and have it run again")
    project.write({"prompts/b.txt": "JSON."}).check()
    assert (*turn(), progress().done) == ("decision", "the study's owner", "Choose a candidate", STAGES[:2])
    project.plan(manual(owner="legal"))
    assert turn() == ("checklist", "the study's owner", "Freeze the plan as a new version")


def test_a_thread_goes_back_and_forth(project):
    project.freeze()
    assert turn() == ("review", "anyone on the team", "Record this run")
    project.check()
    project.json("review", "open", "Why?")
    assert (*turn(), progress().thread) == ("review", "the study's owner", "Reply to R1", "R1")
    project.json("review", "reply", "R1", "--mode", "defer", "--rationale", "Later.", *DEFERRAL, "--due", "2300-01-01")
    assert turn() == ("review", "tester", "Read the reply to R1, and resolve or reopen it")
    project.json("review", "resolve", "R1")
    project.write({"trials.csv": REGRADED}).check()
    assert turn() == ("review", DEFERRAL[DEFERRAL.index("--owner") + 1], "Reply to R1")
    for _ in range(3):
        project.json("review", "reply", "R1", "--mode", "clarify", "--rationale", "It is fine.")
        project.json("review", "reopen", "R1")
    assert progress().standing == "An objection is stuck, and needs a person."


def test_nobody_is_asked_to_choose_among_nobody(project):
    project.plan(manual(owner="legal", each_candidate=True)).freeze()
    project.check()
    assert (*turn(), progress().about) == ("checklist", "legal", "Sign off the check", "c0 for a")
    for name in "ab":
        project.attest("c0", "fail", "counsel", "--candidate", name)
    project.check()
    assert turn() == ("decision", "the study's owner", "Bring new results or evidence that pass every gate")


def test_from_the_decision_to_all_traffic(team):  # noqa: F811
    team.ready().decide()
    assert turn() == ("decision", "risk, product", "Approve or reject the decision")
    team.does("approve", "--role", "risk", "--key", "risk.pem")
    assert turn()[1] == "product"
    team.does("approve", "--role", "product", "--by", "Product Lead")
    assert (*turn()[:2], progress().command, progress().done) == ("release", "an engineer", MakeManifest(), STAGES[:3])
    team.does("manifest", "--key", "release.pem", "-o", "bundle")
    assert turn() == ("release", "Owner", "Promote the release to 5% of the traffic")
    team.promote()
    assert turn() == ("release", "an engineer", "Add observations from production")
    team.canary(team.traffic(size=50))
    assert progress().standing == "Stage 1 of 3 is on hold."
    team.canary(team.traffic())
    assert (progress().standing, turn()[2]) == ("Stage 1 of 3 has passed.", "Promote the release to 25% of the traffic")
    team.to_all_traffic()
    assert (*turn(), progress().done) == (None, "Owner", "Evaluate again by 2027-03-31", STAGES)


@pytest.mark.parametrize(
    ("spoil", "standing"),
    [
        (lambda own: own.does("reject", "--role", "product", "--by", "P", "--reason", "No."), "was rejected"),
        (lambda own: own.write({"tools.json": "[1]"}), "is void"),
        (lambda own: own.time.go(days=120), "has expired"),
    ],
)
def test_a_decision_that_no_longer_holds_is_made_again(team, spoil, standing):  # noqa: F811
    team.ready().decide()
    spoil(team)
    assert (*turn(), standing in progress().standing) == ("decision", "Owner", "Decide again", True)


def test_a_rollback_goes_ahead_of_all_else(team):  # noqa: F811
    team.started().canary(team.traffic(failing=2))
    team.plan(weights={"ok": 1})
    assert (*turn(), progress().done) == ("release", "anyone on the team", "Roll back the release", ())
    assert without_the_study(state().rollouts).action == "Roll back the release"
    team.plan().does("rollback", "--reason", "It fails.")
    assert (*turn(), progress().standing) == ("decision", "Owner", "Decide again", "The release was rolled back.")
