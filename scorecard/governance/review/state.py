"""Where a study's review stands: its threads, and whether its recorded run is still the study at hand."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from scorecard.governance.chain import Event, digest_of, sha256
from scorecard.governance.history import RUN, SAVE, History
from scorecard.governance.ledger import Book, Ledger
from scorecard.governance.project import Project
from scorecard.governance.review.figures import figures_of, moved
from scorecard.governance.review.threads import KINDS, Thread, opening_of
from scorecard.governance.snapshots import Snapshot, snapshot_of, summary
from scorecard.governance.standing import current
from scorecard.governance.surroundings import look_around
from scorecard.governance.turn import Turn, turn_in


@dataclass(frozen=True, kw_only=True)
class Review:
    history: History
    now: Snapshot
    run: Event | None  # the latest that was recorded, by a check or by saving
    unrecorded: Sequence[str]  # what has changed since
    threads: Sequence[Thread]
    quotes: dict[int, dict[str, Any]]  # of each accepting reply, by its event: what changed, and what that did

    @property
    def risks(self) -> list[tuple[Thread, Event]]:
        return [(thread, thread.risk) for thread in self.threads if thread.risk]

    def thread(self, typed: str) -> Thread:
        opening = opening_of(self.history.events, typed)
        return next(thread for thread in self.threads if thread.events[0] is opening)


def read_review(ledger: Ledger, project: Project) -> Review:
    around = look_around(project, ledger)
    with ledger.reading() as book:
        return review_in(turn_in(book, around))


def review_in(turn: Turn, now: Snapshot | None = None) -> Review:
    """`now` is from earlier in the same turn: nothing that a thread records changes it."""
    book, history, _ = turn
    run = history.last(RUN, SAVE)
    study = now or _as_it_stands(turn, run)
    events = defaultdict[str, list[Event]](list)
    for event in history.of_kind(*KINDS):
        events[event.data["thread"]].append(event)
    figures = cache(lambda topic: figures_of(topic, study))

    def judged(thread: Thread) -> Thread:
        fresh = figures(thread.topic)
        then = thread.reply.data["figures"] if thread.reply else sha256(fresh)
        return replace(
            thread,
            figures=sha256(fresh),
            moved=[] if then == sha256(fresh) else moved(book.file(then), fresh),
            is_undone=thread.is_accepted and not _changed_since(book, thread.events[0], study),
        )

    accepting = (event for own in events.values() for event in own if event.data.get("quote"))
    return Review(
        history=history,
        now=study,
        run=run,
        unrecorded=_changed_since(book, run, study) if run else [],
        threads=[judged(Thread(own)) for own in events.values()],
        quotes={event.number: book.document(event.data["quote"]) for event in accepting},
    )


def _as_it_stands(turn: Turn, run: Event | None) -> Snapshot:
    now = snapshot_of("now", turn.around, current(*turn))
    if now.subject is not None:
        return now
    # An upload or a zip has no folder, so its subject is the one that the ledger last saw.
    seen = turn.book.document(run.data["report"])["subject"] if run else None
    return now._replace(subject=seen) if digest_of(seen) == turn.around.subject else now


def _changed_since(book: Book, event: Event, now: Snapshot) -> list[str]:
    """Files count byte for byte, since their digests are what a decision will cite."""
    then, project = book.document(event.data["report"]), now.project
    files = {file.sha256 for file in project.opened.study.inputs[1:]} if project.opened else set()
    states = {result.key: result.verdict.status for result in now.checklist.results}
    is_the_same = {
        "the plan": event.data["plan"]["sha256"] == project.file.input.sha256,
        "the trial files": {*event.data["trial_files"].values()} == files,
        "the subject": not project.protocol.subject or then["subject"] == now.subject,
        "the results of checks": {(row["id"], row["candidate"]): row["status"] for row in then["checks"]} == states,
    }
    if is_the_same["the plan"]:
        is_the_same["a script or an anchor"] = then["rules"] == now.rules
    if all(is_the_same.values()):  # a later release may correct a figure
        is_the_same["the result"] = then["result"] == summary(now.outcome)
    return [part for part, holds in is_the_same.items() if not holds]
