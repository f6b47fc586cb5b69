import subprocess
from collections import Counter
from types import SimpleNamespace

import pytest
import yaml

from tests import studies
from tests.governance.conftest import pattern
from tests.governance.pull_requests.stand_in import (
    FIRST,
    SECOND,
    arrives_but_is_dropped,
    check,
    secondary_limit,
    status,
)
from tests.test_docs import blocks

PAGE = "docs/governance/how-to/answer-a-pull-request.md"


@pytest.mark.parametrize(
    ("author", "resolver", "left"),
    [
        ("reviewer", "reviewer", []),
        ("reviewer", "agent", ["thread_stale"]),
        (None, None, ["thread_stale"]),
        ("linter", "linter[bot]", []),
        ("reviewer", "reviewer[bot]", ["thread_stale"]),
    ],
)
def test_a_thread_without_our_reply_counts_only_if_its_author_resolved_it(github, review, author, resolver, left):
    thread = github.objection(by=author, is_resolved=True, resolver=resolver)
    assert review.left() == left
    review.reply(thread)
    assert review.left() == []


def test_reviews_that_stand_in_the_way(github, review):
    github.reviews = [*((f"u{at}", "APPROVED") for at in range(110)), ("u", "DISMISSED"), (None, "CHANGES_REQUESTED")]
    github.has_a_pending_review = True
    assert review.left() == ["changes_requested", "review_pending"]


_LATER = "2027-01-01T11:00:00Z"


@pytest.mark.parametrize(
    ("checks", "left"),
    [
        ([check(), check("docs", "SKIPPED"), status("SUCCESS")], []),
        ([], ["check_unverified"]),
        ([check(), status("PENDING")], ["check_unverified"]),
        ([check(), status("ERROR"), check("slow", "TIMED_OUT")], ["check_failed"] * 2),
        ([*(check(f"t{at}") for at in range(120)), check("last", "CANCELLED")], ["check_failed"]),
        ([check(conclusion="FAILURE"), check(run=2, started=_LATER)], []),
        ([check(), check(conclusion="FAILURE", run=2, started=_LATER)], ["check_failed"]),
        ([check(conclusion="FAILURE"), check(workflow="Other", started=_LATER)], ["check_failed"]),
        ([check("lint"), check(conclusion="FAILURE"), check(conclusion="SKIPPED", started=_LATER)], ["check_failed"]),
        ([check(conclusion="FAILURE"), check(started="2027-01-01T10:00:03Z")], ["check_failed"]),
        ([check(conclusion="CANCELLED", started=None), check(run=2)], []),
        ([check(), check(conclusion=None, run=2, started=None)], ["check_unverified"]),
    ],
)
def test_the_checks_at_the_head(github, review, checks, left):
    github.push(SECOND, *checks)
    assert (review.left(), review("gate")["version"]) == (left, SECOND)


def test_only_its_own_job_is_set_aside(github, review, monkeypatch):
    for name, value in {"GITHUB_RUN_ID": "5", "GITHUB_JOB": "gate", "GITHUB_WORKFLOW": "CI"}.items():
        monkeypatch.setenv(name, value)
    own, earlier = check("Review gate", None, run=5), check("Review gate", "FAILURE", run=4)
    github.push(SECOND, check(), own, earlier)
    assert review.left() == []
    github.push(SECOND, own)
    assert review.left() == ["check_unverified"]
    github.push(
        SECOND, check("gate", None, run=5), check("tests", None, run=5), check("gate", "FAILURE", workflow="Other")
    )
    assert [each["check"] for each in review("gate")["left"]] == ["tests", "gate"]
    monkeypatch.setenv("GITHUB_JOB", "scorecard-review-gate")  # which GitHub does not list yet
    github.push(SECOND, check("lint"), check("tests", None, run=5))
    assert review.left() == ["check_unverified"]


def test_a_push_while_it_looks_passes_nothing(github, review):
    github.once("statusCheckRollup", lambda _: github.push(SECOND, check(conclusion="FAILURE")))
    assert review.left() == ["head_moved"]


def test_a_current_run_of_the_plans_own_checks_stands_in_for_none(github, review, project):
    thread = github.objection()
    github.push(SECOND)
    project.freeze()
    project.check()
    assert review.reply(thread, "accept")["code"] == "check_unverified"  # the plan has no checks
    project.plan(pattern(), version="v2").freeze("--reason", "A check was added.")
    assert "scorecard check" in review.reply(thread, "accept")["refusals"][0]["next"]
    project.check()
    assert review.reply(thread, "accept")["posted"]
    assert "recorded run" in thread.comments[1].body
    review("resolve", thread.id)
    assert review.left() == []
    project.write({"trials.csv": studies.TRIALS.replace("400", "401")})
    assert "run_not_current" in review.left()


def test_a_run_on_another_commit_stands_in_for_nothing(github, review, project):
    def git(*words):
        settings = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
        return subprocess.run(["git", *settings, *words], check=True, capture_output=True, text=True).stdout.strip()

    git("init")
    project.plan(pattern()).freeze()
    project.check()
    git("add", ".")
    git("commit", "--message", "Start")
    for head, left in ((SECOND, ["run_not_current"]), (git("rev-parse", "HEAD"), [])):
        github.push(head)
        assert review.left() == left
    project.write({"prompts/a.txt": "Mended only here. JSON.\n"}).check()
    assert review.left() == ["run_not_current"]


def test_the_documented_workflow_only_reads_and_names_the_gates_job(github, review):
    workflow = yaml.safe_load(blocks(PAGE, "yaml")[0])
    (name,) = (name for name, job in workflow["jobs"].items() if "review gate" in str(job))
    assert set(workflow["permissions"].values()) == {"read"}
    github.push(SECOND, check(), check(name, "FAILURE"))
    assert review.left() == []


@pytest.mark.slow
def test_the_documented_loop_answers_130_threads_through_a_rate_limit_and_a_dropped_connection(
    github, review, run, monkeypatch, waits
):
    for at in range(130):
        github.objection(f"Objection {at}.", is_outdated=at % 7 == 0)
    assert review.left() == ["thread_open"] * 130

    def decide(thread):
        at = int(thread["id"].removeprefix("PRRT_"))
        if at == 40:
            github.once("addPullRequestReviewThreadReply", secondary_limit)
        if at == 80 and len(thread["history"]) == 1:  # and for a while nothing else gets through either

            def outage(execute):
                for _ in range(3):
                    github.once("", lambda _: (502, {}, "Bad gateway"))
                return arrives_but_is_dropped(execute)

            github.once("addPullRequestReviewThreadReply", outage)
        if at == 129 and not thread["setbacks"]:
            github.once("resolveReviewThread", lambda _: github.comment(github.threads[128], "reviewer"))
        mode = ("accept", "clarify", "defer")[at % 3] if not thread["setbacks"] else "clarify"
        if mode == "accept" and github.head == FIRST:
            github.push(SECOND, check())
        deferral = {"follow_up": "Later.", "trade_off": "Time.", "owner": "Platform", "due": "2999-01-01"}
        return {"mode": mode, "rationale": f"-Reason {at}, @reviewer."} | (deferral if mode == "defer" else {})

    def in_this_process(command, **_):
        code, out, err = run(*command[1:])
        return SimpleNamespace(returncode=code, stdout=out, stderr=err)

    monkeypatch.setattr(subprocess, "run", in_this_process)
    for name in ("SCORECARD_AGENT", "SCORECARD_ACTOR"):  # so that what the loop sets is put back
        monkeypatch.setenv(name, "")
    exec(blocks(PAGE, "python")[0], {"decide": decide})

    gate = review("gate")
    replies = [comment.body for thread in github.threads for comment in thread.comments if comment.author == "agent"]
    assert (gate["passed"], len(gate["residual_risks"]), github.faults) == (True, 43, [])
    assert len(replies) == len(set(replies)) == 131
    assert Counter(body.split()[4].rstrip(",") for body in replies) == {"accept": 43, "clarify": 45, "defer": 43}
    assert (waits.count(7), waits.count(60)) == (1, 2)  # the limit; the outage, and the round for the reopening
