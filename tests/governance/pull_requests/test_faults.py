import subprocess
import sys
import time

import pytest

from scorecard.base.errors import CodedError
from scorecard.governance.pull_requests.address import endpoint_in, parse_address
from tests.governance.pull_requests.stand_in import (
    DROPPED,
    TOKEN,
    GitHub,
    arrives_but_is_dropped,
    secondary_limit,
    serving,
)

POST = "addPullRequestReviewThreadReply"


def primary_limit(seconds):
    headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + seconds)}
    return lambda _: (200, headers, {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]})


def secondary_in_a_200(_execute):
    return (
        200,
        {"x-ratelimit-remaining": "4000"},
        {"errors": [{"message": "You have exceeded a secondary rate limit."}]},
    )


def too_quickly(_execute):
    return 200, {}, {"errors": [{"type": "UNPROCESSABLE", "message": "was submitted too quickly"}]}


def test_both_kinds_of_rate_limit_are_waited_out_as_github_asks(github, review, waits):
    for fault in (secondary_limit, secondary_in_a_200, too_quickly, primary_limit(100)):
        github.once(POST, fault)
        assert (review.reply(thread := github.objection())["posted"], len(thread.comments)) == (True, 2)
    assert waits == [7, 60, 60, pytest.approx(90, abs=11)]


def test_a_long_or_lasting_limit_ends_the_call(github, review, waits):
    github.once("", primary_limit(3000))
    assert (review.error("gate"), waits) == ("rate_limited", [])
    github.faults.append(lambda _, execute: secondary_limit(execute))
    assert (review.error("gate"), waits) == ("rate_limited", [7, 7])


def test_a_write_whose_answer_is_lost_is_looked_for_and_never_sent_again(github, review):
    thread = github.objection()
    github.once(POST, lambda _: DROPPED)
    assert review.error("reply", thread.id, "--mode", "clarify", "--rationale", "It is meant.") == "github_unreachable"
    github.once(POST, arrives_but_is_dropped)
    assert [review.reply(thread)["posted"] for _ in range(2)] == [True, False]
    github.once("resolveReviewThread", arrives_but_is_dropped)
    assert review("resolve", thread.id)["posted"]
    assert (len(thread.comments), sum(POST in query for _, query in github.requests)) == (2, 2)


def test_a_read_is_tried_again(github, review):
    github.once("", lambda _: DROPPED)
    github.once("", lambda _: (502, {}, "<html>"))
    assert review.left() == []


def test_a_token_that_may_read_but_not_resolve(github, review):
    github.may_resolve = False
    review.reply(thread := github.objection())
    assert (review("resolve", thread.id)["code"], review.left()) == ("not_permitted", ["thread_answered"])


def altered(change):
    def fault(execute):
        change(body := execute())
        return 200, {}, body

    return fault


def pull(body):
    return body["data"]["repository"]["pullRequest"]


@pytest.mark.parametrize(
    ("query", "fault"),
    [
        ("reviewThreads", altered(lambda body: body.update(errors=[{"message": f"Something went wrong: {TOKEN}"}]))),
        ("reviewThreads", altered(lambda body: pull(body)["reviewThreads"].update(nodes=[None]))),
        ("reviewThreads", altered(lambda body: pull(body)["reviewThreads"].update(nodes=None))),
        ("reviewThreads", altered(lambda body: pull(body)["reviewThreads"].update(nodes=[]))),
        ("reviewThreads", altered(lambda body: pull(body)["reviewThreads"]["nodes"][0].update(isResolved="true"))),
        ("reviewThreads", altered(lambda body: pull(body)["reviewThreads"]["pageInfo"].update(hasNextPage=True))),
        ("latestOpinionatedReviews", altered(lambda body: pull(body).update(latestOpinionatedReviews=None))),
        ("headRefOid", altered(lambda body: pull(body).update(reviews=None))),
        ("statusCheckRollup", altered(lambda body: body["data"]["repository"].update(object=None))),
        ("statusCheckRollup", lambda _: (200, {}, "<html>Sign in to the network</html>")),
        ("statusCheckRollup", lambda _: (200, {}, {"data": None})),
        ("statusCheckRollup", lambda _: (200, {}, [])),
        ("statusCheckRollup", lambda _: (200, {"x-ratelimit-reset": "soon"}, {})),
    ],
)
def test_an_answer_that_cannot_be_used_never_passes_the_gate(github, review, query, fault):
    github.objection(is_resolved=True, resolver="reviewer")
    assert review.left() == []
    github.once(query, fault)
    assert review.error("gate") == "github_answer_unusable"


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_the_token_follows_no_redirect_to_another_host(github, review, status):
    with serving(other := GitHub()) as address:
        github.once("", lambda _: (status, {"Location": address.replace("127.0.0.1", "localhost") + "/graphql"}, ""))
        assert (review.error("gate"), other.requests) == ("github_answer_unusable", [])


def test_what_is_wrong_before_any_request(github, review, monkeypatch):
    assert review.error("gate", pull="https://other.example/acme/shop/pull/7") == "other_host"
    assert review.error("gate", pull="7") == "bad_input"
    monkeypatch.setenv("GH_TOKEN", f"{TOKEN}\nmore")
    assert review.error("gate") == "bad_token"
    monkeypatch.delenv("GH_TOKEN")
    monkeypatch.delenv("GITHUB_TOKEN")
    assert (review.error("gate"), github.requests) == ("no_token", [])


def test_a_wrong_token_and_a_wrong_number(github, review, monkeypatch):
    assert review.error("list", pull="acme/shop#8") == "not_found"
    monkeypatch.setenv("GH_TOKEN", "ghp_expired")
    assert review.error("list") == "bad_token"


@pytest.mark.parametrize(
    ("variables", "url", "link"),
    [
        ({}, "https://api.github.com/graphql", "https://github.com/acme/shop/pull/7/files#r1"),
        (
            {"GITHUB_API_URL": "https://git.example/api/v3/"},
            "https://git.example/api/graphql",
            "git.example/acme/shop/pull/7",
        ),
        (
            {"GITHUB_API_URL": "https://api.x.ghe.com"},
            "https://api.x.ghe.com/graphql",
            "https://x.ghe.com/acme/shop/pull/7",
        ),
        (
            {"GITHUB_API_URL": "https://a.example", "GITHUB_GRAPHQL_URL": "https://b.example/q"},
            "https://b.example/q",
            "acme/shop#7",
        ),
    ],
)
def test_the_addresses_of_github_and_of_enterprise(variables, url, link):
    endpoint = endpoint_in(variables | {"GH_TOKEN": TOKEN})
    assert (endpoint.origin + endpoint.path, str(parse_address(link, endpoint))) == (url, "acme/shop#7")
    assert TOKEN not in repr(endpoint)


@pytest.mark.parametrize("url", ["http://git.example", "https://me:secret@git.example", "git.example", "https://x:y"])
def test_an_address_that_would_expose_the_token(url):
    with pytest.raises(CodedError, match="only over https") as caught:
        endpoint_in({"GITHUB_API_URL": url, "GH_TOKEN": TOKEN})
    assert "secret" not in str(caught.value)


@pytest.mark.slow
def test_nothing_of_github_is_loaded_without_the_option(github, project):
    project.freeze()
    command = [sys.executable, "-X", "importtime", "-m", "scorecard", "review", "gate"]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (ran.returncode, "pull_requests" in ran.stderr, github.requests) == (1, False, [])
