"""Where a study's review stands: its threads, and whether its recorded run is still the study at hand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import PurePosixPath

from scorecard.governance.checklist.records import RunReport
from scorecard.governance.checklist.snapshots import Snapshot, snapshot_of, summary
from scorecard.governance.ledger.chain import digest_of, sha256
from scorecard.governance.ledger.context import StudyContext, reading
from scorecard.governance.ledger.events import ReplyEvent, RunEvent, SaveEvent, SnapshotEvent
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.history import History
from scorecard.governance.ledger.lookup import opening_of
from scorecard.governance.ledger.records import Quote, Topic
from scorecard.governance.ledger.store import Transaction
from scorecard.governance.review.changes import Replaced, parts_of, undone
from scorecard.governance.review.figures import figures_of, moved
from scorecard.governance.review.threads import Thread, threads_in


@dataclass(frozen=True, kw_only=True)
class Review:
    """A study as it stands, with its latest run and its threads."""

    history: History
    now: Snapshot
    run: SnapshotEvent | None  # the latest that was recorded, by a check or by saving
    unrecorded: Sequence[str]  # what has changed since
    threads: Sequence[Thread]
    quotes: dict[int, Quote]  # of each accepting reply, by its event
    figures: dict[Topic, bytes]  # of each thread's topic, as they are now
    waiting_elsewhere: Sequence[str]  # the threads of the ledger's other studies that nobody has resolved

    @property
    def governed(self) -> GovernedStudy:
        return self.now.governed

    @property
    def risks(self) -> list[tuple[Thread, ReplyEvent]]:
        return [(thread, thread.risk) for thread in self.threads if thread.risk]

    def thread(self, typed: str) -> Thread:
        opening = opening_of(self.history, typed, "this study")
        return next(thread for thread in self.threads if thread.opening is opening)


def read_review(governed: GovernedStudy) -> Review:
    with reading(governed) as context:
        return review_in(context)


def review_in(context: StudyContext, earlier: Review | None = None) -> Review:
    """`earlier` is of the same study and files: nothing that a thread records changes those."""
    tx, history = context.tx, context.history
    run = history.last(RunEvent, SaveEvent)
    now, figures = (earlier.now, earlier.figures) if earlier else (_as_it_stands(context, run), {})
    own, others = threads_in(history), (each for each in threads_in(tx.events) if each.opening.study != history.study)
    figures = figures | {topic: figures_of(topic, now) for topic in {each.topic for each in own} - figures.keys()}
    parts = cache(lambda: parts_of(now))

    def judged(thread: Thread) -> Thread:
        fresh, reply = figures[thread.topic], thread.reply
        return replace(
            thread,
            figures=sha256(fresh),
            moved=moved(tx.file(reply.figures), fresh) if reply and reply.figures != sha256(fresh) else [],
            undone=undone(tx.document(reply.replaced, Replaced), parts()) if reply and reply.replaced else [],
        )

    return Review(
        history=history,
        now=now,
        run=run,
        unrecorded=changed_since(tx, run, now) if run else [],
        threads=list(map(judged, own)),
        quotes={each.number: tx.document(each.quote, Quote) for each in history.of_kind(ReplyEvent) if each.quote},
        figures=figures,
        waiting_elsewhere=[thread.id for thread in others if thread.status != "resolved"],
    )


def _as_it_stands(context: StudyContext, run: SnapshotEvent | None) -> Snapshot:
    if (now := snapshot_of(context)).subject is not None:
        return now
    # An upload or a zip has no folder, so its subject is the one that the ledger last saw.
    seen = context.tx.document(run.report, RunReport).subject if run else None
    return now._replace(subject=seen) if digest_of(seen) == context.files.subject else now


def changed_since(tx: Transaction, event: SnapshotEvent, now: Snapshot, *, is_decided: bool = False) -> list[str]:
    """Files count byte for byte, since their digests are what a decision will cite.

    Once a candidate is chosen, it does not matter why another is out, if that one was out and still is.
    """
    then, governed, result = tx.document(event.report, RunReport), now.governed, summary(now.outcome)
    files = {name: file.sha256 for name, file in governed.beside.opened.items()} if governed.study else {}
    out = set[str]()
    if is_decided and result and then.result:
        out = result.gate_failures.keys() & then.result.gate_failures.keys()
        result.gate_failures.update({name: then.result.gate_failures[name] for name in out})
    states = {each.key: each.verdict.status for each in now.checklist.results if each.candidate not in out}
    is_the_same = {
        "the plan": event.plan.sha256 == governed.file.input.sha256,
        "the trial files": _are_the_same(event.trial_files, files),
        "the subject": not governed.protocol.subject or then.subject == now.subject,
        "the results of checks": states == {each.key: each.status for each in then.checks if each.candidate not in out},
    }
    if is_the_same["the plan"]:
        is_the_same["a script or an anchor"] = then.rules == now.rules
    if all(is_the_same.values()):  # a later release may correct a figure
        is_the_same["the result"] = then.result == result
    return [part for part, holds in is_the_same.items() if not holds]


def _are_the_same(kept: Mapping[str, str], files: Mapping[str, str]) -> bool:
    """By name too, since two files may have swapped. An upload has names without folders."""
    if kept.keys() == files.keys():
        return kept == files
    old, new = ({(PurePosixPath(name).name, digest) for name, digest in each.items()} for each in (kept, files))
    return old == new
