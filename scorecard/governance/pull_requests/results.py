"""The JSON of a pull request's review, in the records of a ledger's threads."""

from typing import Any

from scorecard.governance.ledger.records import Quote, ReplyText
from scorecard.governance.pull_requests.actions import PullUpdate, Standing
from scorecard.governance.pull_requests.report import CAVEATS, change_in, who
from scorecard.governance.pull_requests.threads import Comment, PullThread, next_on
from scorecard.governance.review.results import (
    FinalGateResult,
    PostRecord,
    ResidualRisk,
    Spell,
    ThreadList,
    ThreadRecord,
    ThreadResult,
    steps_of,
)
from scorecard.governance.review.thread_rules import needs_human


def _post(number: int, comment: Comment) -> PostRecord:
    node, reply = comment.node, comment.reply
    said: dict[str, Any] = {"text": node.body} | ({"reason": node.body} if comment.kind == "reopen" else {})
    if reply:
        said |= reply.model_dump(include=set(ReplyText.model_fields), exclude_unset=True)
        said |= {"quote": Quote(changed=[change_in(reply)], result=[reply.checks], diff={})} if reply.changed_at else {}
    is_agent = bool(reply and reply.agent)
    return PostRecord(
        event=number, kind=comment.kind, at=node.created_at, actor=who(comment), agent=is_agent, run=None, **said
    )


def of_thread(thread: PullThread, spell: Spell) -> ThreadRecord:
    return ThreadRecord(
        id=thread.id,
        status=thread.status,
        needs_human=needs_human(thread),
        setbacks=thread.setbacks,
        text=thread.text,
        about=None,
        run=None,
        mode=thread.reply.mode if thread.reply else None,
        moved=[],
        undone=[],
        history=[_post(number, each) for number, each in enumerate(thread.comments, start=1)],
        next=spell(left) if (left := next_on(thread)) else None,
        file=thread.node.path,
        line=thread.line,
        outdated=thread.node.is_outdated,
        url=thread.comments[0].node.url,
    )


def _of_the_whole(found: Standing) -> dict[str, Any]:
    risks = [ResidualRisk(**dict(reply), thread=each.id, text=each.text, about=None) for each, reply in found.risks]
    return {"task": found.name, "version": found.head, "residual_risks": risks}


def of_list(found: Standing, spell: Spell) -> ThreadList:
    return ThreadList(**_of_the_whole(found), threads=[of_thread(each, spell) for each in found.unresolved])


def of_update(update: PullUpdate, spell: Spell) -> ThreadResult:
    return ThreadResult(
        ok=not update.refusals,
        code=update.refusals[0].code if update.refusals else None,
        refusals=steps_of(update.refusals, spell),
        posted=update.is_posted,
        thread=of_thread(update.thread, spell),
    )


def of_gate(found: Standing, spell: Spell) -> FinalGateResult:
    left = steps_of(found.left, spell)
    return FinalGateResult(
        **_of_the_whole(found), passed=not left, left=left, plan=None, run=None, result=None, caveats=CAVEATS
    )
