"""The JSON of `scorecard review`."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from pydantic import Field

from scorecard.base.records import Record
from scorecard.governance.checklist.records import ResultSummary
from scorecard.governance.checklist.snapshots import summary
from scorecard.governance.ledger.events import PostEvent
from scorecard.governance.ledger.records import CodedReason, IfAny, Quote, Topic
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.review.actions import ThreadUpdate
from scorecard.governance.review.gate_report import caveats
from scorecard.governance.review.state import Review
from scorecard.governance.review.thread_rules import ThreadStatus, next_for
from scorecard.governance.review.threads import Thread
from scorecard.governance.steps import ReplyMode

Spell = Callable[[Obstacle], str]  # its next step, as the command line writes it


class NextStep(CodedReason):
    next: str = Field(description="A command for a POSIX shell, with blanks such as `<why>`.")


class ReviewStep(NextStep):
    thread: str | None
    check: str | None


class PostRecord(Record):
    """One event of a thread, with the keys of its kind. On a pull request it is a comment, counted from 1."""

    event: int
    kind: str
    at: str
    actor: str
    agent: bool
    run: int | None
    text: str = ""
    mode: ReplyMode | None = None
    rationale: str = ""
    follow_up: str = ""
    trade_off: str = ""
    owner: str = ""
    due: date | None = None
    quote: IfAny[Quote | None] = None
    refusals: list[CodedReason] = []
    reason: str = ""


class MovedFigure(Record):
    kind: str
    name: str
    candidate: str | None
    before: Any
    after: Any


class ThreadRecord(Record):
    id: str
    status: ThreadStatus
    needs_human: bool
    setbacks: int = Field(description="How many of its replies were refused or reopened.")
    text: str
    about: Topic | None = Field(description="Null on a pull request.")
    run: int | None = Field(description="The run that it was opened on.")
    mode: ReplyMode | None = Field(description="That of its reply.")
    moved: list[MovedFigure] = Field(description="The figures that have changed since that reply.")
    undone: list[str] = Field(description="The accepted changes that have been undone.")
    history: list[PostRecord]
    next: str | None
    file: str = Field(default="", description="This and the next three only on a pull request.")
    line: int | None = None
    outdated: bool = Field(default=False, description="Whether its lines have changed. It needs an answer even so.")
    url: str = ""


class ResidualRisk(Record):
    thread: str
    text: str
    about: Topic | None
    rationale: str
    follow_up: str
    trade_off: str
    owner: str
    due: date


class _OfAStudy(Record):
    task: str = Field(description="Of a pull request, `OWNER/REPO#N`.")
    version: str = Field(description="Of a pull request, the commit at its head.")
    residual_risks: list[ResidualRisk]


class ThreadList(_OfAStudy):
    """What `review list` prints. `review show` prints one of its threads."""

    threads: list[ThreadRecord]


class ThreadResult(Record):
    """What `review open`, `reply`, `resolve` and `reopen` print.

    A reply is refused with `<field>_missing` or `<field>_invalid` (for `rationale`, `follow_up`, `trade_off`, `owner`
    or `due`), `only_for_defer`, `cannot_defer`, `due_in_the_past`, `would_void`, `no_change` or `thread_resolved`. An
    acceptance is also refused with `plan_not_found`, and with the final gate's codes for checks and runs. Resolving is
    refused with `no_reply`, `reply_outdated` or `needs_human`. On a pull request there are also `review_pending`,
    `reply_repeated`, `reply_too_long` and `not_permitted`.
    """

    ok: bool
    code: str | None = Field(description="That of the first refusal.")
    refusals: list[ReviewStep]
    posted: bool = Field(description="False for a repeat or a refusal.")
    thread: ThreadRecord


class FinalGateResult(_OfAStudy):
    """What `review gate` prints.

    The codes of what is `left` concern the plan (`plan_not_found`, `no_weights`, `no_trials`, `not_frozen`,
    `plan_changed`), a study-wide check (`check_failed`, `check_unverified`), the run (`no_run`, `run_not_current`,
    `run_void`) or a thread (`thread_open`, `thread_answered`, `thread_stale`, and `reply_outdated` where the figures of
    an answered one have changed). `needs_human` replaces the last four after three setbacks,
    and an agent's `next` is then only `review show`. On a pull request there are also `changes_requested`,
    `review_pending` and `head_moved`.
    """

    passed: bool
    left: list[ReviewStep]
    plan: str | None = Field(description="The file that was judged.")
    run: int | None = Field(description="The number of the run's event.")
    result: ResultSummary | None
    caveats: list[str]


ReviewResults = ThreadResult | ThreadRecord | ThreadList | FinalGateResult


def steps_of(obstacles: Sequence[Obstacle], spell: Spell) -> list[ReviewStep]:
    return [
        ReviewStep(code=each.code, reason=each.reason, next=spell(each), thread=each.thread, check=each.check)
        for each in obstacles
    ]


def _post(event: PostEvent, review: Review) -> PostRecord:
    more = {"event": event.number, "kind": event.kind, "quote": review.quotes.get(event.number)}
    return PostRecord.model_validate(event.model_dump(exclude_unset=True) | more)


def of_thread(thread: Thread, review: Review, spell: Spell) -> ThreadRecord:
    return ThreadRecord(
        id=thread.id,
        status=thread.status,
        needs_human=thread.needs_human,
        setbacks=thread.setbacks,
        text=thread.text,
        about=thread.topic,
        run=thread.opening.run,
        mode=thread.reply.mode if thread.reply else None,
        moved=[MovedFigure(**each._asdict()) for each in thread.moved],
        undone=list(thread.undone),
        history=[_post(event, review) for event in thread.events],
        next=spell(left) if (left := next_for(thread)) else None,
    )


def _of_study(review: Review) -> dict[str, Any]:
    risks = [ResidualRisk(**dict(reply), text=thread.text, about=thread.topic) for thread, reply in review.risks]
    return dict(_OfAStudy(task=review.governed.task, version=review.governed.version, residual_risks=risks))


def of_list(review: Review, spell: Spell) -> ThreadList:
    return ThreadList(**_of_study(review), threads=[of_thread(thread, review, spell) for thread in review.threads])


def of_update(update: ThreadUpdate, spell: Spell) -> ThreadResult:
    return ThreadResult(
        ok=not update.refusals,
        code=update.refusals[0].code if update.refusals else None,
        refusals=steps_of(update.refusals, spell),
        posted=update.is_posted,
        thread=of_thread(update.thread, update.review, spell),
    )


def of_gate(review: Review, left: Sequence[Obstacle], spell: Spell) -> FinalGateResult:
    return FinalGateResult(
        **_of_study(review),
        passed=not left,
        left=steps_of(left, spell),
        plan=str(plan) if (plan := review.governed.found_at) else None,
        run=review.run.number if review.run else None,
        result=summary(review.now.outcome),
        caveats=list(caveats(review)),
    )
