import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from scorecard.governance.pull_requests.marks import MarkedReply, as_comment, reply_in
from tests.governance.pull_requests.stand_in import FIRST, PULL, SECOND, THIRD, Comment, check
from tests.studies import ROOT

SAMPLES = ROOT / "tests" / "samples" / "pull-request-replies-1"
CLARIFIED = (SAMPLES / "clarify.md").read_text(encoding="utf-8")


def test_the_list_has_each_unresolved_thread_with_its_place_and_comments(github, review, run):
    github.comment(github.objection("Too long.", is_outdated=True), None, "\x1b[2JSo it is.")
    github.objection(is_resolved=True, resolver="reviewer")
    github.objection().comments[0].is_pending = True
    (thread,) = review("list")["threads"]
    assert [thread[key] for key in ("file", "line", "outdated", "status")] == ["src/cart.py", 9, True, "open"]
    assert [(each["kind"], each["actor"]) for each in thread["history"]] == [
        ("thread", "reviewer"),
        ("comment", "a deleted account"),
    ]
    assert thread["next"].endswith(f"--pr '{PULL}'")
    assert review.left() == ["thread_open"]
    for arguments in (("list",), ("show", "PRRT_1")):
        out = run("review", *arguments, "--pr", PULL)[1]
        assert ("src/cart.py:9 (outdated)" in out, "\x1b" in out) == (True, False)


def test_threads_and_comments_past_the_first_page_count(github, review):
    for _ in range(120):
        github.objection(is_resolved=True, resolver="reviewer")
    last = github.objection()
    for _ in range(160):
        github.comment(last, "reviewer")
    assert review.reply(last)["posted"]
    assert not review.reply(last)["posted"]
    assert [(len(each["history"]), each["status"]) for each in review("list")["threads"]] == [(162, "answered")]


def test_to_accept_takes_another_head_with_passing_checks_and_cites_both(github, review):
    thread = github.objection()
    assert review.reply(thread, "accept")["code"] == "no_change"
    for conclusion, code in (("FAILURE", "check_failed"), (None, "check_unverified"), ("SKIPPED", "check_unverified")):
        github.push(SECOND, check(conclusion=conclusion))
        assert review.reply(thread, "accept")["code"] == code
    assert len(thread.comments) == 1
    github.push(SECOND, check(), check("scorecard-review-gate", "FAILURE"))
    assert review.reply(thread, "fix", "Shortened.")["posted"]
    assert thread.comments[1].body == (SAMPLES / "accept.md").read_text(encoding="utf-8").strip()


def test_a_fix_that_was_turned_down_cannot_be_offered_again(github, review):
    thread = github.objection()
    github.push(SECOND, check())
    review.reply(thread, "accept")
    thread.comments.append(Comment("reviewer", "Still wrong.", None))
    assert review.reply(thread, "accept")["code"] == "no_change"
    github.push(THIRD, check())
    assert review.reply(thread, "accept")["posted"]


@pytest.mark.parametrize("is_resolved", [True, False])
def test_an_accepted_change_that_is_undone_makes_the_thread_stale(github, review, is_resolved):
    thread = github.objection()
    github.push(SECOND, check())
    review.reply(thread, "accept")
    review.reply(thread)
    if is_resolved:
        review("resolve", thread.id)
    github.head = FIRST
    assert (review.left(), review("show", thread.id)["status"]) == (["thread_stale"], "stale")
    review.reply(thread, why="The change did more harm.")
    review("resolve", thread.id)
    assert review.left() == []


def test_the_objectors_later_word_is_an_objection_to_that_commit(github, review):
    thread = github.objection()
    github.push(SECOND, check())
    github.comment(thread, "reviewer", "Still broken.")
    assert review.reply(thread, "accept")["code"] == "no_change"


def test_a_repeated_call_answers_no_objection_that_came_in_between(github, review):
    review.reply(thread := github.objection())
    github.comment(thread, "reviewer", "It also leaks.")
    assert (review.reply(thread)["code"], len(thread.comments)) == ("reply_repeated", 3)


def test_the_fields_and_their_codes_are_the_ledgers(github, review):
    thread = github.objection()
    refusals = review("reply", thread.id, "--mode", "defer", "--rationale", "<why>", "--due", "2020-01-01")["refusals"]
    assert [each["code"] for each in refusals] == [
        "rationale_invalid",
        "follow_up_missing",
        "trade_off_missing",
        "owner_missing",
        "due_in_the_past",
    ]
    assert review.error("reply", thread.id, "--mode", "ignore") == "unknown_mode"
    assert len(thread.comments) == 1


def test_a_deferral_is_a_residual_risk_until_it_is_fixed(github, review, run):
    review.reply(thread := github.objection(), "defer", "Not now.", "--agent")
    assert thread.comments[1].body == (SAMPLES / "defer.md").read_text(encoding="utf-8").strip()
    review.reply(thread)
    review("resolve", thread.id)
    (risk,) = (gate := review("gate"))["residual_risks"]
    assert (gate["passed"], risk["owner"], risk["due"], risk["thread"]) == (True, "Platform", "2999-01-01", thread.id)
    assert "Split the module." in run("review", "gate", "--pr", PULL, "--format", "markdown")[1]
    github.comment(thread, "reviewer")
    assert "A comment by reviewer followed" in review("gate")["left"][0]["reason"]
    review.reply(thread, why="Thank you.")
    assert (review.left(), len(review("gate")["residual_risks"])) == ([], 1)
    thread.is_resolved = False
    github.push(SECOND, check())
    review.reply(thread, "accept")
    assert review("list")["residual_risks"] == []


def test_the_stored_replies_are_read_whole():
    replies = {
        path.stem: reply_in(path.read_text(encoding="utf-8").replace("\n", "\r\n")) for path in SAMPLES.iterdir()
    }
    assert (replies["accept"].objected_at, replies["accept"].changed_at) == (FIRST, SECOND)
    assert (str(replies["defer"].due), replies["defer"].agent) == ("2999-01-01", True)
    assert replies["clarify"].rationale == "See @property in #12, and a_[i] < 3."


_TRICKS = [
    "@octocat",
    "@acme/team",
    "#12",
    "GH-3",
    "&#64;x",
    "<!--",
    "-->",
    "\n",
    "\r",
    "\u2028",
    "\\",
    "`",
    " ",
    "a",
    "1. ",
]


@given(st.lists(st.sampled_from([*_TRICKS, CLARIFIED, "\n- **Owner:** me", "[x](y)"]), max_size=8).map("".join))
def test_a_users_text_stays_text_and_comes_back_as_it_was(text):
    text = " ".join(f"x{text}".split())
    reply = MarkedReply(mode="defer", rationale=text, follow_up=text, trade_off=text, owner=text, due="2999-01-01")
    body = as_comment(reply)
    html = MarkdownIt().render(body)
    assert not re.search(r"@\w|#\d|GH-\d", body + html)
    assert (body.count("<!--"), set(re.findall(r"<(\w+)", html))) == (1, {"p", "strong", "ul", "li"})
    assert reply_in(body) == reply


def test_a_reply_longer_than_github_takes_is_refused(github, review):
    long = "x" + "@" * 9_999
    record = review.reply(thread := github.objection(), "defer", long, "--follow-up", long, "--trade-off", long)
    assert (record["code"], len(thread.comments)) == ("reply_too_long", 1)


@pytest.mark.parametrize(
    ("author", "body", "status"),
    [
        ("maintainer", CLARIFIED, "answered"),
        ("outsider", CLARIFIED, "open"),
        (None, CLARIFIED, "open"),
        ("maintainer", "> " + CLARIFIED, "open"),
        ("maintainer", CLARIFIED.replace("clarify", "defer"), "open"),
        ("agent", "Done.", "open"),
    ],
)
def test_whose_marks_count(github, review, author, body, status):
    github.comment(thread := github.objection(), author, body)
    assert review("show", thread.id)["status"] == status


def test_the_callers_own_mark_counts_without_write_access_and_an_objection_is_never_a_reply(github, review):
    github.writers.clear()
    thread = github.objection(CLARIFIED, by="agent")
    assert review("resolve", thread.id)["code"] == "no_reply"
    assert review.reply(thread)["thread"]["status"] == "answered"


def test_to_resolve_takes_a_reply_newer_than_the_last_objection(github, review):
    review.reply(thread := github.objection())
    github.comment(thread, "outsider")
    assert (review("resolve", thread.id)["code"], thread.is_resolved) == ("no_reply", False)
    review.reply(thread, why="As I said.")
    github.comment(thread, "agent", "One more word.")
    assert [review("resolve", thread.id)["posted"] for _ in range(2)] == [True, False]
    assert (review.reply(thread, why="As I said.")["ok"], review.reply(thread, why="New.")["code"]) == (
        True,
        "thread_resolved",
    )


def test_after_three_reopenings_only_a_person_resolves(github, review):
    thread = github.objection()
    for at in range(3):
        assert not review.reply(thread, "clarify", f"No {at}.", "--agent")["thread"]["needs_human"]
        github.comment(thread, "reviewer")
        github.comment(thread, "maintainer")
    assert review.reply(thread, "clarify", "No.", "--agent")["thread"]["setbacks"] == 3
    assert review("resolve", thread.id, "--agent")["code"] == "needs_human"
    assert (review("resolve", thread.id)["code"], thread.is_resolved) == ("needs_human", False)
    thread.is_resolved, thread.resolver = True, "agent"
    assert review.left() == ["needs_human"]
    thread.resolver = "maintainer"
    assert review.left() == []
    thread.resolver = "agent"
    assert (review.reply(thread, "clarify", "No.")["posted"], review.left()) == (True, [])


def test_no_reply_goes_into_a_pending_review(github, review):
    github.has_a_pending_review = True
    assert (review.reply(thread := github.objection())["code"], len(thread.comments)) == ("review_pending", 1)


def test_a_thread_of_another_pull_request_is_unknown(github, review):
    elsewhere = github.objection(pull="PR_8")
    assert {review.error("resolve", each) for each in (elsewhere.id, "R1")} == {"unknown_thread"}
