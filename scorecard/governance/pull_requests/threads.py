"""A review thread of a pull request, derived from its comments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from scorecard.governance.obstacles import Obstacle
from scorecard.governance.pull_requests.marks import MarkedReply, reply_in
from scorecard.governance.pull_requests.nodes import CommentNode, ThreadNode
from scorecard.governance.review.thread_rules import MOST_SETBACKS, ThreadStatus, next_for, risk_among


class Comment(NamedTuple):
    """A `comment` neither answers nor reopens."""

    kind: Literal["thread", "reply", "reopen", "comment"]
    node: CommentNode
    reply: MarkedReply | None = None

    @property
    def author(self) -> str | None:
        return self.node.author.login if self.node.author else None

    @property
    def commit(self) -> str | None:
        """The head when it was written."""
        review = self.node.pull_request_review
        return review.commit.oid if review and review.commit else None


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
        """Only a fix ends it. A comment that reopens the thread is as likely to agree to the deferral."""
        return risk_among([each.reply for each in self.comments if each.reply])

    @property
    def setbacks(self) -> int:
        return sum(each.kind == "reopen" for each in self.comments)

    @property
    def objected_at(self) -> list[str]:
        """The commits that cannot answer it, the latest first: those objected to, and any whose fix was turned down."""
        opening, *later = self.comments
        found = [opening.node.original_commit.oid if opening.node.original_commit else None]
        for at, each in enumerate(later, start=1):
            if each.reply and at < self._start:
                found.append(each.reply.changed_at)
            elif each.kind == "reopen" or (each.kind == "comment" and each.author and each.author == opening.author):
                found.append(each.commit)
        return [each for each in reversed(found) if each]

    @property
    def is_undone(self) -> bool:
        """Whether the change that it accepted is gone, and nothing has been said of that."""
        last = next((each for each in reversed(self.replies) if each.mode != "clarify"), None)
        is_back = last and last.mode == "accept" and self.head in self.objected_at
        return bool(is_back) and (self.reply is last or self.answers[-1].commit != self.head)

    @property
    def why_outdated(self) -> str:
        if self.is_undone:
            return "the head is again a commit that was objected to"
        if not self.node.is_resolved:
            return ""
        resolver = self.node.resolved_by.login if self.node.resolved_by else None
        if resolver and (author := self.comments[0].node.author) and author.is_called(resolver):
            return ""
        if not self.reply:
            return "it has no reply to its last objection, and whoever resolved it is not its author"
        replier = self.answers[-1].node.author
        is_by_the_agent = self.reply.agent and (not resolver or (replier and replier.is_called(resolver)))
        return (
            "it needs a reply from a person, or another account than the agent's must resolve it"
            if is_by_the_agent and self.setbacks >= MOST_SETBACKS
            else ""
        )

    @property
    def remark(self) -> str:
        """Why what looks like an answer is none."""
        if self.reply or self.status == "resolved":
            return ""
        since = self.comments[self._start :]
        if any(reply_in(each.node.body) for each in since[1:]):
            return "A reply by someone who cannot push to the repository does not count."
        if self._start:
            who = since[0].author or "a deleted account"
            return f"A comment by {who} followed the last reply. If it only agrees, clarify."
        return "Only a reply that Scorecard has posted counts." if since[1:] else ""

    @property
    def status(self) -> ThreadStatus:
        if self.why_outdated:
            return "stale"
        if self.node.is_resolved:
            return "resolved"
        return "answered" if self.reply else "open"


def next_on(thread: PullThread) -> Obstacle | None:
    return (left := next_for(thread)) and with_its_remark(left, thread)


def with_its_remark(obstacle: Obstacle, thread: PullThread) -> Obstacle:
    return obstacle._replace(reason=f"{obstacle.reason} {thread.remark}".strip())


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
