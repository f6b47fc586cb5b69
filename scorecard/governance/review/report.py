"""Review threads, in words and tables."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from scorecard.base.wording import count, printable, printable_lines, series
from scorecard.document.blocks import Finding, Report
from scorecard.document.grid import Cell, Grid, in_one_line, of_words
from scorecard.governance.checklist import report
from scorecard.governance.ledger.events import PostEvent, RefusalEvent, ReopenEvent, ReplyEvent, ThreadEvent
from scorecard.governance.ledger.records import ReplyText, Topic
from scorecard.governance.ledger.report import act
from scorecard.governance.review.actions import ThreadUpdate
from scorecard.governance.review.figures import FigureChange
from scorecard.governance.review.state import Review
from scorecard.governance.review.thread_rules import MOST_SETBACKS, AnyThread, needs_human
from scorecard.governance.review.threads import Thread
from scorecard.metrics.formats import figure_text, fixed, pair_text, plain_number
from scorecard.selection.report import freezes
from scorecard.selection.report.sentences import winners_label

_TONES = {"open": "behind", "answered": "behind", "resolved": "pass", "stale": "unverified"}
_FIGURES = {
    "winners": "First place under {}",
    "advice": "The advice under {}",
    "gate": "The gate {}",
    "limit": "The limit of {}",
    "observed": "What the gate {} found",
    "weight": "The weight under {}",
    "unit": "The unit of {}",
    "rank": "Rank under {}",
    "score": "Score under {}",
    "mean": "The mean of {} in this case",
    "texts": "The texts of this case, by digest",
}
_COUNTS = {
    "trial_count": "Trials",
    "case_count": "Cases",
    "min_trials_per_case": "The fewest trials of a case",
    "trials": "Trials of this case",
    "errors": "Errors in this case",
    "counted": "Trials of this case that count",
}
_START_OF_A_TEXT = 160
_MOST_MOVED = 50


class Post(NamedTuple):
    """One event of a thread."""

    act: str
    who: str
    when: str
    text: str
    details: dict[str, list[str]]


def about(topic: Topic) -> str:
    whose = f" for {topic.candidate}" if topic.candidate else ""
    return {
        "study": "the study",
        "candidate": f"the candidate {topic.candidate}",
        "weight": f"the weight of {topic.name}",
    }.get(topic.kind, f"the {topic.kind} {topic.name}{whose}")


def state(thread: AnyThread) -> str:
    return f"{thread.status}, needs a human" if needs_human(thread) else thread.status


def headline(thread: Thread) -> str:
    return f"{thread.id}, about {about(thread.topic)}: {state(thread)}."


def setbacks(thread: Thread) -> str:
    return f"Replies refused or reopened so far: {thread.setbacks}. At {MOST_SETBACKS}, a thread needs a human."


def outcome_of(done: ThreadUpdate) -> Iterator[str]:
    thread = done.thread
    if done.refusals:
        yield f"Refused. {setbacks(thread)}" if done.event else "Refused."
    elif done.event is None:
        yield "That is on record already, so nothing was posted."
    else:
        yield f"{act(done.event).capitalize()}."
        for title, lines in [*posts(thread, done.review)][-1].details.items():
            yield f"{title}: {' '.join(' '.join(lines).split())}"
    yield headline(thread)


def in_brief(done: ThreadUpdate) -> str:
    return f"{done.thread.id}: {act(done.event)}." if done.event else f"{done.thread.id} has that on record already."


def label(thread: Thread) -> str:
    return f"{thread.id}: {start_of(thread.text)}"


def tally(threads: Sequence[AnyThread]) -> str:
    states = [thread.status for thread in threads]
    each = series([f"{states.count(status):,} {status}" for status in _TONES if status in states])
    return f"{count(len(threads), 'thread')}: {each}." if threads else "No objection has been raised."


def start_of(text: str) -> str:
    line = printable(" ".join(text.split()))
    return line if len(line) <= _START_OF_A_TEXT else f"{line[:_START_OF_A_TEXT]}…"


def _who(event: PostEvent) -> str:
    return event.actor + (", an agent" if event.agent else "")


def table(threads: Sequence[Thread]) -> Grid:
    rows = [
        [
            Cell(thread.id),
            Cell(thread.status, tone=_TONES[thread.status], note="needs a human" if thread.needs_human else ""),
            Cell(printable(about(thread.topic))),
            Cell(start_of(thread.text), note=_who(thread.opening)),
            Cell(act(thread.reply), note=_who(thread.reply)) if thread.reply else Cell("–"),
        ]
        for thread in threads
    ]
    return of_words("Threads", ("Thread", "State", "About", "Objection", "Reply"), rows)


def risks(review: Review) -> Grid:
    return risk_table([(thread.id, thread.text, reply) for thread, reply in review.risks])


def risk_table(deferred: Sequence[tuple[str, str, ReplyText]]) -> Grid:
    """From each thread's id and objection, with its deferral."""
    rows = [
        [
            *(in_one_line(text) for text in (thread, objection, reply.trade_off, reply.follow_up)),
            in_one_line(reply.owner),
            Cell(str(reply.due)),
        ]
        for thread, objection, reply in deferred
    ]
    header = [*map(Cell, ("Thread", "Objection", "Trade-off", "Follow-up", "Owner", "Due"))]
    return Grid("Residual risks", header, rows, prose=set(range(5)))


def posts(thread: Thread, review: Review) -> Iterator[Post]:
    for event in thread.events:
        details = {}
        if quote := review.quotes.get(event.number):
            details = {f"What changed, up to run {event.run}": quote.changed, "What that did": quote.result}
        elif isinstance(event, ReplyEvent) and event.mode == "defer":
            owner = f"{event.owner}, by {event.due}"
            details = {"Follow-up": [event.follow_up], "Trade-off": [event.trade_off], "Owner": [owner]}
        yield Post(
            act=act(event).capitalize() + (_on_which_run(event) if isinstance(event, ThreadEvent) else ""),
            who=_who(event),
            when=f"{freezes.when(event.at)}, event {event.number}",
            text=printable_lines(_text_of(event)),
            details={title: [*map(printable_lines, lines)] for title, lines in details.items()},
        )


def _text_of(event: PostEvent) -> str:
    match event:
        case ThreadEvent(text=text) | ReplyEvent(rationale=text) | ReopenEvent(reason=text):
            return text
        case RefusalEvent():
            return " ".join([f"Mode: {event.mode}.", *(each.reason for each in event.refusals)])
    return ""


def _on_which_run(event: ThreadEvent) -> str:
    if event.run is None:
        return " before any run"
    return f" on run {event.run}" + (f", with changes to {series(event.unrecorded)}" if event.unrecorded else "")


def moved_figures(thread: Thread, review: Review) -> Grid:
    # Who wins and who is out come first.
    moved = sorted(thread.moved, key=lambda each: each.kind not in ("winners", "advice", "gate"))
    rows = [
        [
            Cell(printable(_FIGURES.get(each.kind, "{}").format(_name_of(each, review)))),
            Cell(each.candidate or "–"),
            *map(Cell, _sides(each, thread, review)),
        ]
        for each in moved[:_MOST_MOVED]
    ]
    cut = f" (the first {_MOST_MOVED} of {len(moved):,})" if len(moved) > _MOST_MOVED else ""
    return of_words(f"What has changed since the reply{cut}", ("What", "Candidate", "At the reply", "Now"), rows)


def _name_of(moved: FigureChange, review: Review) -> str:
    if moved.kind == "count":
        return _COUNTS.get(moved.name, moved.name)
    metric = review.governed.rules.metrics.get(moved.name)
    return metric.label if metric and moved.kind in ("metric", "unit") else moved.name


def _sides(moved: FigureChange, thread: Thread, review: Review) -> Sequence[str]:
    metric, values = review.governed.rules.metrics.get(moved.name), (moved.before, moved.after)
    if moved.kind == "metric" and metric and not any(each[:2] == ("unit", moved.name) for each in thread.moved):
        if None not in values:
            return pair_text(metric, *values)
        return ["none" if value is None else figure_text(metric, value) for value in values]
    return [_value_text(moved.kind, value) for value in values]


def _value_text(kind: str, value: Any) -> str:
    if value is None:
        return "none"
    if kind == "texts":
        return str(value)[:12]
    if kind == "winners":
        return winners_label(value) or "nobody"
    if isinstance(value, float):
        return fixed(value, 6) if kind == "score" else plain_number(value)
    return freezes.value_text(value)


def report_of(review: Review) -> Report:
    grids = [grid for grid in (table(review.threads), risks(review)) if grid.rows]
    return Report(report.heading(review.governed), Finding(tally(review.threads)), grids, [])


def report_on(thread: Thread, review: Review) -> Report:
    rows = []
    for post in posts(thread, review):
        details = (f"{title}: {' '.join(lines)}" for title, lines in post.details.items())
        said = "\n".join(filter(None, [f"{post.act}.", post.text, *details]))
        rows.append([Cell(post.when), Cell(post.who), Cell(said)])
    history = of_words("History", ("When", "Who", "What"), rows)
    grids = [grid for grid in (history, moved_figures(thread, review)) if grid.rows]
    found = Finding(printable(headline(thread)), printable_lines(thread.text))
    return Report(report.heading(review.governed), found, grids, [])
