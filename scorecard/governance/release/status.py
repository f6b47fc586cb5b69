"""What is live, and what is about to expire. It needs only the ledger."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from scorecard.governance.ledger.chain import Event
from scorecard.governance.ledger.history import DECISION
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.governance.release import routing_file as routing
from scorecard.governance.release.canary.triage import UntriagedCases, waiting_in
from scorecard.governance.release.decision.state import decision_in
from scorecard.governance.release.records import KINDS, Decision, Expiry
from scorecard.governance.release.rollouts import Rollouts, rollouts_in

SOON = 30  # days


class Deadline(NamedTuple):
    what: str
    on: date
    days_left: int
    is_live: bool


class ReleaseStatus(NamedTuple):
    rollouts: Rollouts
    routing: routing.Routing | None  # as the ledger has it
    routing_file: Path
    is_file_current: bool
    findings: dict[str, Any] | None  # of the latest verdict on the release that moved last
    dates: list[Deadline]  # soonest first
    to_triage: list[UntriagedCases]
    events: list[Event]

    @property
    def expiring(self) -> list[Deadline]:
        return [each for each in self.dates if each.days_left <= SOON]


def read_status(ledger: Ledger, study: str, earlier: ReleaseStatus | None = None) -> ReleaseStatus:
    """With the same events as `earlier`, the observations are not read again."""
    with ledger.reading() as tx:
        rollouts = rollouts_in(tx, study)
        moved, path, expected = rollouts.current, routing.usual_place(ledger, rollouts), routing.routing_of(rollouts)
        events = [event for event in tx.events if event.study == study and event.kind in KINDS]
        on_disk = [routing.read_routing(path), *routing.copies(ledger, rollouts).values()]
        judged = moved and moved.judged
        to_triage = earlier.to_triage if earlier and earlier.events == events else waiting_in(tx, rollouts)
        return ReleaseStatus(
            rollouts=rollouts,
            routing=expected,
            routing_file=path,
            is_file_current=expected is None or all(each == expected for each in on_disk),
            findings=tx.document(judged.data["findings"]) if judged else None,
            dates=sorted(_dates(tx, rollouts, events), key=lambda each: (each.on, each.what)),
            to_triage=to_triage,
            events=events,
        )


def _dates(tx: Transaction, rollouts: Rollouts, events: list[Event]) -> Iterator[Deadline]:
    """Of what has traffic or would get it on a rollback, and of a decision that is yet to be released."""
    live, today = rollouts.live, tx.ledger.today
    beside = (
        live
        and not live.is_at_last_stage
        and live.manifest.incumbent
        and rollouts.find(live.manifest.incumbent.manifest)
    )
    serving = [each.manifest.decision for each in (live, beside) if each]
    over = [each.manifest.decision for each in rollouts.all if each.is_over]
    latest = [event.data["decision"] for event in events if event.kind == DECISION][-1:]
    target = rollouts.anywhere(route.manifest) if live and (route := rollouts.rollback_route(live)) else None
    is_live: dict[Expiry, bool] = {}
    for digest in [
        *serving,
        *([target.manifest.decision] if target else []),
        *(each for each in latest if each not in over),
    ]:
        for each in _of(decision_in(tx, digest)):
            is_live.setdefault(each, digest in serving)
    yield from (Deadline(each.what, each.on, (each.on - today).days, flag) for each, flag in is_live.items())


def _of(decision: Decision) -> Iterator[Expiry]:
    yield Expiry(what=f"The decision for {decision.model_version}", on=decision.valid_until)
    yield from decision.expiries
    for risk in decision.risks:
        if risk.due:
            yield Expiry(what=f"The time for {risk.owner} to follow up {risk.thread}", on=risk.due)
