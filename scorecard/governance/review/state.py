"""Where a study's review stands: its threads, and whether its recorded run is still the study at hand."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from scorecard.governance.checklist.snapshots import Snapshot, snapshot_of, summary
from scorecard.governance.checklist.state import current
from scorecard.governance.ledger.chain import Event, digest_of, sha256
from scorecard.governance.ledger.context import StudyContext, turn_in
from scorecard.governance.ledger.governed_study import Project
from scorecard.governance.ledger.history import RUN, SAVE, History
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.governance.ledger.watched_files import watch_files
from scorecard.governance.review.changes import parts_of, undone
from scorecard.governance.review.figures import figures_of, moved
from scorecard.governance.review.threads import KINDS, Thread, opening_of
from scorecard.governance.review.topics import Topic


@dataclass(frozen=True, kw_only=True)
class Review:
    history: History
    now: Snapshot
    run: Event | None  # the latest that was recorded, by a check or by saving
    unrecorded: Sequence[str]  # what has changed since
    threads: Sequence[Thread]
    quotes: dict[int, dict[str, Any]]  # of each accepting reply, by its event: what changed, and what that did
    figures: dict[Topic, bytes]  # of each thread's topic, as they are now
    waiting_elsewhere: Sequence[str]  # the threads of the ledger's other studies that nobody has resolved

    @property
    def risks(self) -> list[tuple[Thread, Event]]:
        return [(thread, thread.risk) for thread in self.threads if thread.risk]

    def thread(self, typed: str) -> Thread:
        opening = opening_of(self.history.events, typed, "this study")
        return next(thread for thread in self.threads if thread.events[0] is opening)


def read_review(ledger: Ledger, project: Project) -> Review:
    around = watch_files(project, ledger)
    with ledger.reading() as tx:
        return review_in(turn_in(tx, around))


def review_in(turn: StudyContext, earlier: Review | None = None) -> Review:
    """`earlier` is from the same turn: nothing that a thread records changes the study."""
    tx, history, _ = turn
    run = history.last(RUN, SAVE)
    now, figures = (earlier.now, earlier.figures) if earlier else (_as_it_stands(turn, run), {})
    events = defaultdict[str, list[Event]](list)
    for event in (event for event in tx.events if event.kind in KINDS):
        events[event.data["thread"]].append(event)
    own = [Thread(each) for each in events.values() if each[0].study == history.study]
    others = (Thread(each) for each in events.values() if each[0].study != history.study)
    figures = figures | {topic: figures_of(topic, now) for topic in {each.topic for each in own} - figures.keys()}
    parts = cache(lambda: parts_of(now))

    def judged(thread: Thread) -> Thread:
        fresh, said = figures[thread.topic], thread.reply.data if thread.reply else {}
        then = said.get("figures", sha256(fresh))
        return replace(
            thread,
            figures=sha256(fresh),
            moved=[] if then == sha256(fresh) else moved(tx.file(then), fresh),
            undone=undone(tx.document(said["replaced"]), parts()) if "replaced" in said else [],
        )

    accepting = (event for thread in own for event in thread.events if event.data.get("quote"))
    return Review(
        history=history,
        now=now,
        run=run,
        unrecorded=changed_since(tx, run, now) if run else [],
        threads=list(map(judged, own)),
        quotes={event.number: tx.document(event.data["quote"]) for event in accepting},
        figures=figures,
        waiting_elsewhere=[thread.id for thread in others if thread.status != "resolved"],
    )


def _as_it_stands(turn: StudyContext, run: Event | None) -> Snapshot:
    now = snapshot_of("now", turn.around, current(*turn))
    if now.subject is not None:
        return now
    # An upload or a zip has no folder, so its subject is the one that the ledger last saw.
    seen = turn.tx.document(run.data["report"])["subject"] if run else None
    return now._replace(subject=seen) if digest_of(seen) == turn.around.subject else now


def changed_since(tx: Transaction, event: Event, now: Snapshot, chosen: str | None = None) -> list[str]:
    """Files count byte for byte, since their digests are what a decision will cite.

    With a `chosen` candidate, it does not matter why another is out, if that one was out and still is.
    """
    then, project, result = tx.document(event.data["report"]), now.project, summary(now.outcome)
    files = {name: file.sha256 for name, file in project.beside.opened.items()} if project.study else {}
    out = set[str]()
    if chosen and result and then["result"]:
        out = result["gate_failures"].keys() & then["result"]["gate_failures"].keys()
        for each in (result, then["result"]):
            each["gate_failures"] |= dict.fromkeys(out)
    states = {each.key: each.verdict.status for each in now.checklist.results if each.candidate not in out}
    recorded = {(row["id"], row["candidate"]): row["status"] for row in then["checks"] if row["candidate"] not in out}
    is_the_same = {
        "the plan": event.data["plan"]["sha256"] == project.file.input.sha256,
        "the trial files": _are_the_same(event.data["trial_files"], files),
        "the subject": not project.protocol.subject or then["subject"] == now.subject,
        "the results of checks": recorded == states,
    }
    if is_the_same["the plan"]:
        is_the_same["a script or an anchor"] = then["rules"] == now.rules
    if all(is_the_same.values()):  # a later release may correct a figure
        is_the_same["the result"] = then["result"] == result
    return [part for part, holds in is_the_same.items() if not holds]


def _are_the_same(kept: Mapping[str, str], files: Mapping[str, str]) -> bool:
    """By name too, since two files may have swapped. An upload has names without folders."""
    if kept.keys() == files.keys():
        return kept == files
    old, new = ({(PurePosixPath(name).name, digest) for name, digest in each.items()} for each in (kept, files))
    return old == new
