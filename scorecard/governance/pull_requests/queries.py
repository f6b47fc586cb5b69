"""Everything that is asked of GitHub about one pull request. A list comes whole, or not at all."""

from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from scorecard.base import limits
from scorecard.base.errors import CodedError, coded
from scorecard.base.wording import printable, quoted
from scorecard.governance.pull_requests import nodes
from scorecard.governance.pull_requests.address import Address
from scorecard.governance.pull_requests.connection import NOT_FOUND, Connection, unusable
from scorecard.governance.pull_requests.nodes import CheckNode, CommentNode, Head, Page, ReviewNode, ThreadNode, paged

Found = TypeVar("Found")
Listed = TypeVar("Listed", CommentNode, ThreadNode, ReviewNode, CheckNode)
_PULL = ("repository", "pullRequest")


def _in_the_repository(fields: str, variables: str) -> str:
    repository = f"repository(owner: $owner, name: $name) {{ {fields} }}"
    return f"query($owner: String!, $name: String!, {variables}) {{ {repository} }}"


def _of_the_pull(fields: str, variables: str = "") -> str:
    return _in_the_repository(f"pullRequest(number: $number) {{ {fields} }}", f"$number: Int!{variables}")


def _of_a_thread(fields: str, variables: str = "") -> str:
    return f"query($id: ID!{variables}) {{ node(id: $id) {{ ... on PullRequestReviewThread {{ {fields} }} }} }}"


_AFTER = ", $after: String"
_HEAD = _of_the_pull(nodes.HEAD)
_THREADS = _of_the_pull(f"reviewThreads(first: 50, after: $after) {paged(nodes.THREAD)}", _AFTER)
_REVIEWS = _of_the_pull(f"latestOpinionatedReviews(first: 100, after: $after) {paged(nodes.REVIEW)}", _AFTER)
_THREAD = _of_a_thread(f"pullRequest {{ id }} {nodes.THREAD}")
_COMMENTS = _of_a_thread(f"comments(first: 100, after: $after) {paged(nodes.COMMENT)}", _AFTER)
_CHECKS = _in_the_repository(
    "object(oid: $oid) { ... on Commit { statusCheckRollup { "
    f"contexts(first: 100, after: $after) {paged(nodes.CHECK)} }} }} }}",
    f"$oid: GitObjectID!{_AFTER}",
)
_REPLY = """mutation($id: ID!, $body: String!) {
  addPullRequestReviewThreadReply(input: {pullRequestReviewThreadId: $id, body: $body}) { comment { id } } }"""
_RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { isResolved } } }"


def _at(data: Any, path: tuple[str, ...], kind: type[Found]) -> Found:
    try:
        for key in path:
            data = data[key]
        return TypeAdapter(kind).validate_python(data)
    except (KeyError, TypeError):
        raise unusable(f"it lacks {'.'.join(path)}.") from None
    except ValidationError as error:
        where = ".".join(map(str, (*path, *error.errors()[0]["loc"])))
        raise unusable(f"{printable(where)} is missing, or not as GitHub's schema says.") from None


def _whole(first: Page[Listed], page_after: Callable[[str], Page[Listed]], what: str) -> list[Listed]:
    page, found = first, {each.id: each for each in first.nodes}
    if page.total_count > limits.GITHUB_ITEMS:
        raise coded(
            "bad_input", "GitHub", f"there are {page.total_count:,} {what}, and the limit is {limits.GITHUB_ITEMS:,}."
        )
    while page.page_info.has_next_page:
        before = len(found)
        if cursor := page.page_info.end_cursor:
            page = page_after(cursor)
            found |= {each.id: each for each in page.nodes}
        if not before < len(found) <= limits.GITHUB_ITEMS:
            raise unusable(f"its pages of {what} do not end.")
    if len(found) < page.total_count:
        raise unusable(f"it counts {page.total_count:,} {what}, and lists {len(found):,}.")
    return list(found.values())


class PullRequest:
    """Nothing is kept between two questions."""

    def __init__(self, connection: Connection, address: Address) -> None:
        self.address, self._ask = address, connection.ask
        self._variables = address._asdict()

    def head(self) -> Head:
        return _at(self._ask(_HEAD, self._variables), _PULL, Head)

    def threads(self) -> list[tuple[ThreadNode, list[CommentNode]]]:
        def page(after: str | None) -> Page[ThreadNode]:
            return _at(
                self._ask(_THREADS, self._variables | {"after": after}), (*_PULL, "reviewThreads"), Page[ThreadNode]
            )

        return [(each, self._comments(each)) for each in _whole(page(None), page, "threads")]

    def thread(self, typed: str, head: Head) -> tuple[ThreadNode, list[CommentNode]] | None:
        """None unless it is one of this pull request's."""
        try:
            data = self._ask(_THREAD, {"id": typed})
        except CodedError as error:
            if error.code == NOT_FOUND:
                return None
            raise
        if not data.get("node") or _at(data, ("node", "pullRequest", "id"), str) != head.id:
            return None
        return (found := _at(data, ("node",), ThreadNode)), self._comments(found)

    def _comments(self, thread: ThreadNode) -> list[CommentNode]:
        def page(after: str) -> Page[CommentNode]:
            return _at(self._ask(_COMMENTS, {"id": thread.id, "after": after}), ("node", "comments"), Page[CommentNode])

        return _whole(thread.comments, page, f"comments on {quoted(thread.id)}")

    def reviews(self) -> list[ReviewNode]:
        """Each reviewer's latest that approves or requests changes."""

        def page(after: str | None) -> Page[ReviewNode]:
            data = self._ask(_REVIEWS, self._variables | {"after": after})
            return _at(data, (*_PULL, "latestOpinionatedReviews"), Page[ReviewNode])

        return _whole(page(None), page, "reviews")

    def checks(self, commit: str) -> list[CheckNode]:
        rollup = ("repository", "object", "statusCheckRollup")

        def ask(after: str | None) -> dict[str, Any]:
            return self._ask(
                _CHECKS, {"owner": self.address.owner, "name": self.address.name, "oid": commit, "after": after}
            )

        def page(data: dict[str, Any]) -> Page[CheckNode]:
            return _at(data, (*rollup, "contexts"), Page[CheckNode])

        if _at(first := ask(None), rollup, object) is None:
            return []
        return _whole(page(first), lambda after: page(ask(after)), "checks")

    def post(self, thread: str, body: str) -> None:
        self._ask(_REPLY, {"id": thread, "body": body}, writes=True)

    def resolve(self, thread: str) -> None:
        self._ask(_RESOLVE, {"id": thread}, writes=True)
