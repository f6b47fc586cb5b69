"""A GitHub on loopback with one pull request. It executes the queries on GitHub's published schema."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from graphql import GraphQLError, build_schema, execute_sync, parse, validate

from tests.studies import SHARED

PULL, TOKEN = "acme/shop#7", "ghp_ofTheStandIn0123"
FIRST, SECOND, THIRD = (digit * 40 for digit in "abc")


@cache
def _schema():
    text = (SHARED / "data" / "github-schema" / "schema.graphql").read_text(encoding="utf-8")
    return build_schema(text, assume_valid=True, assume_valid_sdl=True)


@cache
def _valid(query):
    document = parse(query)
    assert validate(_schema(), document) == []
    return document


def refusal(kind, message):
    return GraphQLError(message, extensions={"type": kind})


def connection(items):
    def page(_info, first=None, after=None, **_):
        assert 1 <= first <= 100
        start = int(after or 0)
        nodes = items[start : start + first]
        info = {"hasNextPage": start + first < len(items), "endCursor": str(start + first) if nodes else None}
        return {"totalCount": len(items), "nodes": nodes, "pageInfo": info}

    return page


def account(login):
    return login and {"__typename": "Bot" if login == "linter" else "User", "login": login}


@dataclass
class Comment:
    author: str | None
    body: str
    commit: str | None
    is_pending: bool = False


@dataclass
class Thread:
    id: str
    comments: list[Comment]
    is_outdated: bool = False
    is_resolved: bool = False
    resolver: str | None = None
    pull: str = "PR_7"


def check(name="tests", conclusion="SUCCESS", *, run=1, workflow="CI", started="2027-01-01T10:00:00Z"):
    own = {"databaseId": run, "event": "pull_request", "workflow": {"id": f"W_{workflow}", "name": workflow}}
    return {
        "__typename": "CheckRun",
        "id": f"CR_{run}_{workflow}_{name}_{started}",
        "name": name,
        "status": "COMPLETED" if conclusion else "IN_PROGRESS",
        "conclusion": conclusion,
        "startedAt": started,
        "completedAt": started and conclusion and started.replace(":00:", ":05:"),
        "checkSuite": {"app": {"slug": "github-actions"}, "workflowRun": own},
    }


def status(state):
    return {"__typename": "StatusContext", "id": f"SC_{state}", "context": "deploy", "state": state}


@dataclass
class GitHub:
    head: str = FIRST
    viewer: str = "agent"
    writers: set[str] = field(default_factory=lambda: {"agent", "maintainer", "reviewer"})
    threads: list[Thread] = field(default_factory=list)
    checks: dict[str, list[dict]] = field(default_factory=lambda: {FIRST: [check()]})
    reviews: list[tuple[str | None, str]] = field(default_factory=list)
    has_a_pending_review: bool = False
    may_resolve: bool = True
    # Each takes the query and a function that executes it, and gives None or the status, the headers and the body.
    faults: list = field(default_factory=list)
    requests: list[tuple[str, str]] = field(default_factory=list)  # the path and the query

    def objection(self, text="This is wrong.", by="reviewer", **state):
        self.threads.append(thread := Thread(f"PRRT_{len(self.threads) + 1}", [Comment(by, text, self.head)], **state))
        return thread

    def comment(self, thread, by, text="No."):
        thread.comments.append(Comment(by, text, self.head))

    def push(self, commit, *checks):
        self.head, self.checks[commit] = commit, list(checks)

    def once(self, within, fault):
        """For the next query that holds those words."""

        def armed(query, execute):
            if within not in query:
                return None
            self.faults.remove(armed)
            return fault(execute)

        self.faults.append(armed)

    def _comment(self, thread, at):
        comment, original = thread.comments[at], thread.comments[0].commit
        return {
            "id": f"{thread.id}_{at}",
            "url": f"https://github.example/acme/shop/pull/7#discussion_r{at}",
            "body": comment.body,
            "createdAt": "2027-01-01T12:00:00Z",
            "state": "PENDING" if comment.is_pending else "SUBMITTED",
            "viewerDidAuthor": comment.author == self.viewer,
            "author": account(comment.author),
            "originalCommit": original and {"oid": original},
            "pullRequestReview": {
                "authorCanPushToRepository": comment.author in self.writers,
                "commit": comment.commit and {"oid": comment.commit},
            },
        }

    def _thread(self, thread):
        return {
            "__typename": "PullRequestReviewThread",
            "id": thread.id,
            "path": "src/cart.py",
            "line": None if thread.is_outdated else 12,
            "originalLine": 9,
            "isOutdated": thread.is_outdated,
            "isResolved": thread.is_resolved,
            "resolvedBy": account(thread.resolver),
            "pullRequest": {"id": thread.pull},
            "comments": connection([self._comment(thread, at) for at in range(len(thread.comments))]),
        }

    def _find(self, wanted):
        if thread := next((each for each in self.threads if each.id == wanted), None):
            return thread
        raise refusal("NOT_FOUND", f"Could not resolve to a node with the global id of '{wanted}'")

    def _pull(self, _info, number):
        if number != 7:
            raise refusal("NOT_FOUND", f"Could not resolve to a PullRequest with the number of {number}.")
        reviews = [
            {"id": f"PRR_{at}", "author": account(who), "state": state} for at, (who, state) in enumerate(self.reviews)
        ]
        own = [each for each in self.threads if each.pull == "PR_7"]
        return {
            "id": "PR_7",
            "headRefOid": self.head,
            "reviews": connection([{}] * self.has_a_pending_review),
            "latestOpinionatedReviews": connection(reviews),
            "reviewThreads": lambda info, **page: connection([self._thread(each) for each in own])(info, **page),
        }

    def _commit(self, _info, oid):
        checks = self.checks.get(oid)
        return {"__typename": "Commit", "statusCheckRollup": {"contexts": connection(checks)} if checks else None}

    def _reply(self, _info, input):
        if len(input["body"]) > 65_536:
            raise refusal("UNPROCESSABLE", "Body is too long (maximum is 65536 characters)")
        thread = self._find(input["pullRequestReviewThreadId"])
        thread.comments.append(Comment(self.viewer, input["body"], self.head, self.has_a_pending_review))
        return {"comment": self._comment(thread, len(thread.comments) - 1)}

    def _resolve(self, _info, input):
        if not self.may_resolve:
            raise refusal("FORBIDDEN", "Resource not accessible by integration")
        thread = self._find(input["threadId"])
        thread.is_resolved, thread.resolver = True, self.viewer
        return {"thread": self._thread(thread)}

    def _execute(self, query, variables):
        root = {
            "repository": lambda _info, **_: {"pullRequest": self._pull, "object": self._commit},
            "node": lambda _info, **wanted: self._thread(self._find(wanted["id"])),
            "addPullRequestReviewThreadReply": self._reply,
            "resolveReviewThread": self._resolve,
        }
        result = execute_sync(_schema(), _valid(query), root, variable_values=variables)
        errors = [
            {"message": each.message, "path": each.path, **(each.extensions or {})} for each in result.errors or ()
        ]
        return {"data": result.data} | ({"errors": errors} if errors else {})

    def answer(self, path, token, request):
        self.requests.append((path, query := request["query"]))
        if token.split()[-1] != TOKEN:
            return 401, {}, {"message": "Bad credentials"}

        def execute():
            return self._execute(query, request["variables"])

        faulty = (fault(query, execute) for fault in list(self.faults))
        return next(filter(None, faulty), None) or (200, {}, execute())


DROPPED = (None, {}, None)


def arrives_but_is_dropped(execute):
    execute()
    return DROPPED


def secondary_limit(_execute):
    return 403, {"retry-after": "7"}, {"message": "You have exceeded a secondary rate limit."}


@contextmanager
def serving(github):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            code, headers, body = github.answer(self.path, self.headers["Authorization"], request)
            if code is None:
                return
            data = (body if isinstance(body, str) else json.dumps(body)).encode()
            self.send_response(code)
            for name, value in (
                {"Content-Type": "application/json", "Content-Length": str(len(data))} | headers
            ).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        worker = threading.Thread(target=server.serve_forever, args=(0.01,))
        worker.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            worker.join()
