"""The review loop on a pull request. Each call asks GitHub afresh, and a repeated one posts nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from scorecard.base import limits
from scorecard.base.errors import CodedError, coded
from scorecard.base.wording import quoted
from scorecard.governance.ledger.records import ReplyText
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.pull_requests.checks import Checks, FindStudy, checks_at
from scorecard.governance.pull_requests.connection import NOT_PERMITTED, UNREACHABLE, unusable
from scorecard.governance.pull_requests.marks import MarkedReply, as_comment
from scorecard.governance.pull_requests.nodes import Head
from scorecard.governance.pull_requests.queries import PullRequest
from scorecard.governance.pull_requests.threads import PullThread, next_on, thread_of, with_its_remark
from scorecard.governance.review import replies
from scorecard.governance.review.thread_rules import against_resolving, have_the_same_words, needs_human
from scorecard.governance.steps import AskTheGate, OnThread, Reply

_PENDING = Obstacle(
    "review_pending",
    "You have a pending review, in which a reply would stay unseen. Submit or discard it on GitHub.",
    AskTheGate(),
)


class PullUpdate(NamedTuple):
    """A thread after an action on it."""

    thread: PullThread
    is_posted: bool = False
    refusals: Sequence[Obstacle] = ()


class Standing(NamedTuple):
    """A pull request's threads at one head. Only the gate says what is left."""

    name: str
    head: str
    threads: list[PullThread]
    left: Sequence[Obstacle] = ()
    evidence: str = ""  # on its checks

    @property
    def unresolved(self) -> list[PullThread]:
        return [each for each in self.threads if each.status != "resolved"]

    @property
    def risks(self) -> list[tuple[PullThread, MarkedReply]]:
        return [(each, each.risk) for each in self.threads if each.risk]


@dataclass(frozen=True)
class PullReview:
    pull: PullRequest
    environment: Mapping[str, str]
    find_study: FindStudy  # whose recorded run may stand in for checks
    is_agent: bool

    def threads(self, head: Head | None = None) -> Standing:
        commit = (head or self.pull.head()).head_ref_oid
        found = (thread_of(node, comments, commit) for node, comments in self.pull.threads())
        return Standing(str(self.pull.address), commit, [each for each in found if each])

    def thread(self, typed: str, head: Head | None = None) -> PullThread:
        head = head or self.pull.head()
        if not ((found := self.pull.thread(typed.strip(), head)) and (thread := thread_of(*found, head.head_ref_oid))):
            raise coded(
                "unknown_thread", "ID", f"{self.pull.address} has no thread {quoted(typed)}. review list has the ids."
            )
        return thread

    def reply(self, typed: str, given: replies.ReplyInput, today: date) -> PullUpdate:
        thread = self.thread(typed, head := self.pull.head())
        text, refusals = replies.read(given, thread.id, today)
        if text and _is_a_repeat(text, thread, is_agent=self.is_agent):  # even once its due date has passed
            return PullUpdate(thread)
        if thread.status == "resolved":
            reason = f"{thread.id} is resolved. To answer it differently, unresolve it on GitHub first."
            refusals = [Obstacle("thread_resolved", reason, OnThread("show", thread.id))]
        refusals += [_PENDING] if head.pending_reviews else []
        if text is None or refusals:
            return _refused(thread, refusals)
        reply = MarkedReply(**text.model_dump(exclude_unset=True), agent=self.is_agent)
        if reply.mode == "accept":
            reply, refusals = self._with_the_change(reply, thread)
        if not refusals and _was_reopened(reply, thread):
            reason = (
                f"That reply stands on {thread.id} already, and someone has commented since. Read that, and answer it."
            )
            refusals.append(Obstacle("reply_repeated", reason, OnThread("show", thread.id)))
        if len(body := as_comment(reply)) > limits.COMMENT_LENGTH:
            reason = (
                f"As a comment it has {len(body):,} characters, and GitHub takes {limits.COMMENT_LENGTH:,}. Shorten it."
            )
            refusals.append(Obstacle("reply_too_long", reason, Reply(thread.id, (reply.mode,))))
        if refusals:
            return _refused(thread, refusals)
        before = {each.node.id for each in thread.comments}

        def is_there(now: PullThread) -> bool:
            new = (each for each in now.comments if each.node.id not in before and each.node.viewer_did_author)
            return any(each.reply and have_the_same_words(each.reply, reply) for each in new)

        return self._written(lambda: self.pull.post(thread.id, body), is_there, thread, head)

    def _with_the_change(self, reply: MarkedReply, thread: PullThread) -> tuple[MarkedReply, list[Obstacle]]:
        checks, refusals = self._checks(thread.head), []
        if thread.head in thread.objected_at:
            reason = f"The head, {thread.head}, was objected to or commented on. Push a change, or clarify or defer."
            refusals.append(Obstacle("no_change", reason, Reply(thread.id)))
        again = Reply(thread.id, ("accept",))
        refusals += [each._replace(step=again) if each.step == AskTheGate() else each for each in checks.against]
        objected_at = next(iter(thread.objected_at), "a commit that GitHub no longer has")
        cited = {"objected_at": objected_at, "changed_at": thread.head, "checks": checks.evidence}
        return reply.model_copy(update=cited), refusals

    def resolve(self, typed: str) -> PullUpdate:
        thread = self.thread(typed, head := self.pull.head())
        if against := against_resolving(thread, has_a_reply=bool(thread.reply), is_agent=self.is_agent):
            return _refused(thread, [with_its_remark(against, thread)])
        if needs_human(thread) and thread.reply and thread.reply.agent and thread.answers[-1].node.viewer_did_author:
            reason = f"{thread.id} needs a human, and the agent has used your account. Reply yourself first."
            return _refused(thread, [Obstacle("needs_human", reason, Reply(thread.id))])
        if thread.status == "resolved":
            return PullUpdate(thread)
        return self._written(lambda: self.pull.resolve(thread.id), lambda now: now.node.is_resolved, thread, head)

    def _written(
        self, write: Callable[[], None], is_there: Callable[[PullThread], bool], thread: PullThread, head: Head
    ) -> PullUpdate:
        """It counts as done once GitHub shows it, whatever became of the answer."""
        failure = unusable("it took the request, and does not show the result.")
        try:
            write()
        except CodedError as error:
            if error.code == NOT_PERMITTED:
                reason = f"GitHub refuses, since {error.problems[0].message} Or leave it to someone who has that."
                return _refused(thread, [Obstacle(NOT_PERMITTED, reason, OnThread("show", thread.id))])
            if error.code != UNREACHABLE:
                raise
            failure = error
        if not is_there(now := self.thread(thread.id, head)):
            raise failure
        return PullUpdate(now, is_posted=True)

    def _checks(self, commit: str) -> Checks:
        return checks_at(commit, self.pull.checks(commit), self.environment, self.find_study)

    def gate(self) -> Standing:
        found = self.threads(self.pull.head())
        checks = self._checks(found.head)
        left = [*checks.against, *filter(None, map(next_on, found.threads))]
        for review in (each for each in self.pull.reviews() if each.state == "CHANGES_REQUESTED"):
            who = review.author.login if review.author else "a deleted account"
            reason = f"The request for changes by {who} stands, until they approve or it is dismissed."
            left.append(Obstacle("changes_requested", reason, AskTheGate()))
        left += [_PENDING] if (last := self.pull.head()).pending_reviews else []
        if last.head_ref_oid != found.head:
            left.append(Obstacle("head_moved", "The head moved while it was being examined.", AskTheGate()))
        return found._replace(left=left, evidence=checks.evidence)


def _refused(thread: PullThread, refusals: Sequence[Obstacle]) -> PullUpdate:
    return PullUpdate(thread, refusals=[each._replace(thread=thread.id) for each in refusals])


def _is_a_repeat(text: ReplyText, thread: PullThread, *, is_agent: bool) -> bool:
    """Of a reply of the caller's that stands since the last objection. A deferral that another replaced may return."""
    own = [each.reply for each in thread.answers if each.node.viewer_did_author and each.reply and not thread.is_undone]
    own = [each for each in own if each.agent == is_agent or not needs_human(thread)]  # a person may second the agent
    return any(have_the_same_words(each, text) and (each.mode != "defer" or each is thread.risk) for each in own)


def _was_reopened(reply: MarkedReply, thread: PullThread) -> bool:
    """To post it again, as a call that is repeated after a timeout would, closes an objection that nobody has read."""
    earlier = (each.reply for each in thread.comments if each.node.viewer_did_author and each not in thread.answers)
    return any(each and have_the_same_words(each, reply) and each.changed_at == reply.changed_at for each in earlier)
