"""A pull request's threads and its gate, in words and tables."""

from scorecard.base.wording import count, printable, printable_lines
from scorecard.document.blocks import Finding, Heading, Report
from scorecard.document.grid import Cell, Grid, in_one_line, of_words
from scorecard.governance.pull_requests.actions import PullUpdate, Standing
from scorecard.governance.pull_requests.marks import MarkedReply
from scorecard.governance.pull_requests.threads import Comment, PullThread
from scorecard.governance.review.report import risk_table, start_of, state, tally

CAVEATS = ["The gate shows that each objection was answered, not that the answer is right."]
_ACTS = {"thread": "Objection", "reopen": "Reopened", "comment": "Comment"}


def who(comment: Comment) -> str:
    return comment.author or "a deleted account"


def change_in(reply: MarkedReply) -> str:
    return f"From {reply.objected_at} to {reply.changed_at}."


def _where(thread: PullThread) -> str:
    line = f":{thread.line}" if thread.line else ""
    return f"{printable(thread.node.path)}{line}{' (outdated)' if thread.node.is_outdated else ''}"


def headline(thread: PullThread) -> str:
    return f"{printable(thread.id)}, on {_where(thread)}: {state(thread)}."


def outcome_of(update: PullUpdate) -> list[str]:
    done = "Done." if update.is_posted else "That stands already, so nothing was sent."
    return ["Refused." if update.refusals else done, headline(update.thread)]


def _heading(found: Standing) -> Heading:
    at = f"at {printable(found.head)}"
    return Heading(found.name, f"Examined {at}.", f"{found.name}, {at}")


def _risks(found: Standing) -> Grid:
    return risk_table([(thread.id, start_of(thread.text), reply) for thread, reply in found.risks])


def report_of(found: Standing) -> Report:
    rows = [
        [
            in_one_line(thread.id),
            Cell(state(thread)),
            Cell(_where(thread)),
            Cell("\n".join(f"{who(each)}: {start_of(_said(each))}" for each in thread.comments)),
        ]
        for thread in found.unresolved
    ]
    threads = of_words("Unresolved threads", ("Thread", "State", "Where", "Comments"), rows)
    return Report(_heading(found), Finding(tally(found.threads)), [threads, _risks(found)], [])


def _said(comment: Comment) -> str:
    if not (reply := comment.reply):
        return comment.node.body
    if reply.mode == "defer":
        more = f"Follow-up: {reply.follow_up}\nTrade-off: {reply.trade_off}\nOwner: {reply.owner}, by {reply.due}"
    else:
        more = f"{change_in(reply)}\nChecks: {reply.checks}" if reply.changed_at else ""
    return f"{reply.rationale}\n{more}".strip()


def report_on(thread: PullThread) -> Report:
    rows = [
        [
            in_one_line(each.node.created_at),
            in_one_line(who(each)),
            Cell(f"Reply: {each.reply.mode}" if each.reply else _ACTS[each.kind]),
            Cell(printable_lines(_said(each))),
        ]
        for each in thread.comments
    ]
    found = Finding(headline(thread), printable(thread.comments[0].node.url))
    return Report(Heading("", "", ""), found, [of_words("Comments", ("When", "Who", "What", "Text"), rows)], [])


def report_of_gate(found: Standing) -> Report:
    if found.left:
        things = f"{count(len(found.left), 'thing')} {'is' if len(found.left) == 1 else 'are'} left"
        return Report(
            _heading(found), Finding(f"The gate refuses: {things}.", tally(found.threads)), [_risks(found)], []
        )
    said = Finding("The gate passes.", f"{tally(found.threads)} Checks: {found.evidence}")
    return Report(_heading(found), said, [_risks(found)], CAVEATS)
