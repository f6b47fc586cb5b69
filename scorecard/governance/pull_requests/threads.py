"""A review thread of a pull request, derived from its comments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from scorecard.governance.pull_requests.marks import MarkedReply, reply_in
from scorecard.governance.pull_requests.nodes import CommentNode, ThreadNode
from scorecard.governance.review.thread_rules import MOST_SETBACKS, ThreadStatus, risk_among


class Comment(NamedTuple):
    """A `comment` neither answers nor reopens."""

    kind: Literal["thread", "reply", "reopen", "comment"]
    node: CommentNode
    reply: MarkedReply | None = None

    @property
    def author(self) -> str | None:
        return self.node.author.login if self.node.author else None


@dataclass(frozen=True)
class PullThread:
    node: ThreadNode
    comments: Sequence[Comment]  # those that are published, from the objection on
    head: str  # of the pull request, now

    @property
    def id(self) -> str:
        return self.node.id

    @property
    def text(self) -> str:
        return self.comments[0].node.body

    @property
    def line(self) -> int | None:
        """Where it was made, once that line is gone. None for a thread on a whole file."""
        return self.node.line or self.node.original_line

    @property
    def _start(self) -> int:
        return max(at for at, each in enumerate(self.comments) if each.kind in ("thread", "reopen"))

    @property
    def answers(self) -> list[Comment]:
        """The replies since it was last opened."""
        return [each for each in self.comments[self._start :] if each.reply]

    @property
    def replies(self) -> list[MarkedReply]:
        return [each.reply for each in self.answers if each.reply]

    @property
    def reply(self) -> MarkedReply | None:
        return next(reversed(self.replies), None)

    @property
    def risk(self) -> MarkedReply | None:
        return risk_among(self.replies)

    @property
    def setbacks(self) -> int:
        return sum(each.kind == "reopen" for each in self.comments)

    @property
    def objected_at(self) -> list[str]:
        """The commits that cannot answer it, the latest first: those objected to, and any whose fix was turned down."""
        opening, last = self.comments[0].node, self.comments[self._start].node
        commits = [last.pull_request_review.commit] if self._start and last.pull_request_review else []
        turned_down = [each.reply.changed_at for each in self.comments[: self._start][::-1] if each.reply]
        found = [
            *(each.oid for each in commits if each),
            *turned_down,
            opening.original_commit and opening.original_commit.oid,
        ]
        return [each for each in found if each]

    @property
    def why_outdated(self) -> str:
        if self.reply and self.reply.mode == "accept" and self.head == self.reply.objected_at:
            return "the head is again the commit that was objected to"
        if not self.node.is_resolved:
            return ""
        resolver = self.node.resolved_by.login if self.node.resolved_by else None
        if resolver and resolver == self.comments[0].author:
            return ""
        if not self.reply:
            return "it has no reply to its last objection, and whoever resolved it is not its author"
        is_by_the_agent = self.reply.agent and resolver in (None, self.answers[-1].author)
        return "only the agent has closed it" if is_by_the_agent and self.setbacks >= MOST_SETBACKS else ""

    @property
    def status(self) -> ThreadStatus:
        if self.node.is_resolved:
            return "stale" if self.why_outdated else "resolved"
        return "answered" if self.reply else "open"


def thread_of(node: ThreadNode, comments: Sequence[CommentNode], head: str) -> PullThread | None:
    """None for one that is only in the caller's pending review."""
    published = [each for each in comments if each.state == "SUBMITTED"]
    return PullThread(node, list(_kinds(published)), head) if published else None


def _kinds(nodes: Sequence[CommentNode]) -> Iterator[Comment]:
    yield (opening := Comment("thread", nodes[0]))
    standing: Comment | None = None  # the reply that nobody has objected to yet
    for node in nodes[1:]:
        may_write = node.pull_request_review and node.pull_request_review.author_can_push_to_repository
        comment = Comment("comment", node)
        if (node.viewer_did_author or may_write) and (reply := reply_in(node.body)):
            standing = comment = Comment("reply", node, reply)
        # An agent may run under the account of the person who objects.
        elif standing and (comment.author != standing.author or comment.author in (None, opening.author)):
            standing, comment = None, Comment("reopen", node)
        yield comment
