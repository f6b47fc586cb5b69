"""Deciding, approving and rejecting."""

import hashlib

import pytest

from scorecard.governance.release.decision.choice import is_pinned
from tests import studies
from tests.governance.conftest import manual
from tests.governance.release.conftest import RUNS, trials_of

BY_PRODUCT = ("approve", "--role", "product", "--by", "Product Lead")
MANIFEST = ("manifest", "--key", "release.pem", "-o", "bundle")
DEFERRAL = (
    "--mode",
    "defer",
    "--rationale",
    "No time.",
    "--follow-up",
    "Add German.",
    "--trade-off",
    "It may be worse.",
)


def defer(team, text):
    thread = team.project.json("review", "open", text)["thread"]["id"]
    team.project.json(
        "review", "reply", thread, *DEFERRAL, "--owner", "evals", "--due", "2027-01-05", "--void-decision"
    )
    team.project.json("review", "resolve", thread)


def test_nothing_is_decided_before_the_final_gate_passes(team):
    assert team.refusals(*team.choice(), "--study", "plan.json") == ["not_frozen", "no_run"]
    assert not (team.folder / ".scorecard").exists()
    team.ready().project.json("review", "open", "Why only English?")
    assert team.refusals(*team.choice()) == ["thread_open"]


def test_the_record(team):
    defer(team.ready(), "Only English was tried.")
    decision = team.does(*team.choice(), "--risk", "Prices may rise.")["decision"]
    assert (decision["is_winner"], decision["state"], decision["awaited"]) == (
        True,
        "awaiting_approval",
        ["risk", "product"],
    )
    assert [(each["text"], each["thread"], each["due"]) for each in decision["risks"]] == [
        ("Prices may rise.", None, None),
        ("Only English was tried.", "R1", "2027-01-05"),
    ]
    assert decision["not_chosen"]["fast"] == "It scores lower: 0.825 against 0.850."
    assert decision["not_chosen"]["old"] == "It scores lower: 0.625 against 0.850. The chosen one dominates it."
    assert decision["not_chosen"]["slow"].startswith("It is not eligible. Ms is 1,500")
    assert decision["digests"]["tools"] == {"tools.json": hashlib.sha256(b"[]").hexdigest()}
    assert decision["expiries"] == [{"what": "The signature of runs/new.csv", "on": "2027-06-30"}]


def test_another_than_the_winner_is_said_plainly_in_every_report(team):
    choice = team.ready().choice("fast", "fast-0613", owner="<b>Owner</b>")
    assert "chose fast, which is not the winner." in team.run("release", *choice)[1]
    assert team.does("status")["decision"]["not_chosen"]["new"].startswith("It scores higher: 0.850 against 0.825.")
    team.approve()
    for name in ("report.html", "memo.md"):
        team.run("export", "plan.json", "-o", name)
        text = (team.folder / name).read_text(encoding="utf-8")
        for words in ("Decision record", "chose fast, which is not the winner.", "fast-0613", "name is self-declared"):
            assert words in text
        assert "<b>Owner" not in text
    team.write({"tools.json": "[1]"}).run("export", "plan.json", "-o", "memo.md")
    assert "The decision is void, and so is any approval: the tools changed" in (team.folder / "memo.md").read_text(
        "utf-8"
    )


def test_an_ineligible_candidate_cannot_be_chosen(team):
    assert team.ready().refusals(*team.choice("slow")) == ["not_eligible"]
    assert 'Did you mean "new"?' in team.project.refused("release", *team.choice("nwe"))


@pytest.mark.parametrize("lapsing", ["evidence", "signature"])
def test_evidence_is_judged_against_today_at_deciding_promoting_and_verifying(team, lapsing):
    if lapsing == "evidence":
        facts = {name: {"evidence": studies.evidence(expires_on="2026-12-11")} for name in RUNS}
        team.plan(requirements={"evidence": True}, candidates=facts)
    else:
        team.sign(*RUNS, expires="2026-12-11")
    team.time.go(days=1)
    team.ready().released()
    assert team.problems() == []
    team.time.go(days=1)
    assert team.refusals("promote") == team.refusals(*team.choice(version="new-0002")) == ["not_eligible_today"]
    assert team.problems() == [("not_eligible_today", "study/plan.json")]


@pytest.mark.parametrize(
    "alias",
    [
        *("latest", "gpt-4o-LATEST", "llama3:latest", "m-2024@main", "sonnet", "m-2024-*", "<version>", "gpt-4o"),
        *("llama-405b", "gpt-4-128k", "gemma-3-270m", "llama3-8b-8192", "mixtral-8x220b", "m-v3", "m-defaced", "m+2"),
        *("llama405b", "m-17B-128E-Instruct", "m-8B-H100", "arn:aws:bedrock:eu-west-1:123456789012:profile/m"),
    ],
)
def test_a_floating_alias_is_not_pinned(alias):
    assert not is_pinned(alias)


@pytest.mark.parametrize(
    "version",
    [
        "gpt-4o-2024-08-06",
        "stable-lm-2@9f3c2ab",
        "m-002",
        "m-70b-0613+2",
        "m:v1",
        "m-1.2.3",
        "m-rev4",
        "m-preview-05-20",
    ],
)
def test_a_date_or_a_revision_pins_a_version(version):
    assert is_pinned(version)


def test_every_fault_of_a_choice_is_reported_at_once(team):
    said = team.ready().project.refused("release", *team.choice(version="latest", until="2026-12-09", owner=" "))
    assert all(words in said for words in ("3 problems", "floating alias", "has passed", "owner: it is empty"))


def test_an_agent_neither_decides_nor_approves(team, monkeypatch):
    team.ready().decide()
    monkeypatch.setenv("SCORECARD_AGENT", "1")
    for command in (team.choice(), BY_PRODUCT):
        assert "only a person" in team.project.refused("release", *command)


def test_who_may_approve(team):
    team.ready().decide(owner="Risk_Lead")
    assert team.refusals("approve", "--role", "product", "--by", " risk LEAD ") == ["own_decision"]
    assert team.refusals("approve", "--role", "risk", "--key", "risk.pem") == ["own_decision"]
    team.decide()
    assert team.refusals("approve", "--role", "risk", "--by", "risk-lead") == ["signature_needed"]
    assert team.refusals("approve", "--role", "risk", "--key", "ci.pem") == ["key_not_listed"]
    assert team.refusals(*BY_PRODUCT, "--decision", "0123456789") == ["decision_replaced"]
    assert team.refusals(*MANIFEST) == ["not_approved", "not_approved"]
    assert "no role" in team.project.refused("release", "approve", "--role", "legal", "--by", "x")
    decision = team.approve()
    assert (decision["state"], [(each["by"], each["identity"]) for each in decision["approvals"]]) == (
        "approved",
        [("risk-lead", "signature"), ("Product Lead", "self-declared")],
    )


def test_saying_it_again_records_nothing_and_voids_nothing(team):
    team.ready().released()
    team.time.go(hours=1)
    before = team.events()
    assert (team.decide()["state"], team.approve()["state"]) == ("approved", "approved")
    team.does(*MANIFEST)
    team.does(*MANIFEST[:-1], "again.zip")
    assert (team.events(), team.problems("again.zip")) == (before, [])


def resigned(team):
    team.write({"runs/old.csv": trials_of("old").replace("500", "501")})
    team.sign(*RUNS)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda team: team.plan(manual(), notes=["One more note."]), "the plan"),
        (resigned, "the trial files"),
        (lambda team: team.write({"prompts/c.txt": "New."}), "the prompts"),
        (lambda team: team.project.attest("c0", "fail", "counsel", "--void-decision"), "the results of checks"),
        (lambda team: defer(team, "What of German?"), "the residual risks"),
    ],
)
def test_any_later_change_voids_the_approvals(team, change, named):
    team.plan(manual()).project.attest("c0", "pass", "counsel")
    team.ready().released()
    change(team)
    team.project.check()  # a new run does not bring them back
    decision = team.does("status")["decision"]
    assert (decision["state"], named in decision["changed"]) == ("void", True)
    for command in (BY_PRODUCT, MANIFEST, ("promote",)):
        assert "decision_void" in team.refusals(*command)


def test_another_choice_needs_every_approval_and_a_manifest_again(team):
    team.ready().released()
    assert team.decide(version="new-2026-11-21")["approvals"] == []
    assert team.refusals("promote") == ["not_approved", "not_approved"]
    team.approve()
    assert team.refusals("promote") == ["no_manifest"]


def test_a_rejection_ends_the_decision_and_the_next_one_mentions_it(team):
    team.ready().released()
    team.project.json("review", "open", "It is too dear.")
    assert team.does("reject", *BY_PRODUCT[1:], "--reason", "Too dear.")["decision"]["state"] == "rejected"
    team.project.json("review", "reply", "R1", "--mode", "clarify", "--rationale", "It is in the budget.")
    team.project.json("review", "resolve", "R1")
    assert team.refusals("promote") == team.refusals(*BY_PRODUCT) == ["decision_rejected"]
    again = team.decide()
    assert (again["approvals"], again["earlier"]) == (
        [],
        ["On 2026-12-10, Product Lead rejected an earlier decision for product: Too dear."],
    )


def test_a_study_without_roles_is_decided_and_not_released(team):
    team.write({"plan.json": studies.EXAMPLE.read_bytes()})
    team.time.moment = team.time.moment.fromisoformat(f"{studies.fixture()['decision']['as_of']}T12:00Z")
    assert team.ready().decide("candidate-a", until="30d")["state"] == "awaiting_approval"
    assert team.refusals(*MANIFEST) == team.refusals(*BY_PRODUCT) == ["no_roles"]


def test_a_mistyped_path_of_a_prompt_is_refused(team):
    team.plan(more_release={"settings": "settings/{candidate}.json"}).ready()
    assert 'no file matches "settings/new.json"' in team.project.refused("release", *team.choice())


def test_the_approvers_read_of_a_doubtful_file_and_of_a_version_named_for_another(team):
    team.write({"runs/slow.csv": trials_of("slow").replace("1500", "1400")})
    team.ready()
    said = " ".join(team.run("release", *team.choice(version="fast-2026-12-01"))[1].split())
    assert "runs/slow.csv has been altered since pipeline signed it." in said
    assert "fast-2026-12-01 is named like fast, and not new." in said


def test_a_zip_says_that_it_cannot_show_the_prompts(team):
    team.ready().released()
    team.run("export", "plan.json", "-o", "study.zip")
    assert "a zip cannot show" in " ".join(team.run("release", "status", "--study", "study.zip")[1].split())
    assert team.refusals("promote", "--study", "study.zip") == ["plan_not_found"]
