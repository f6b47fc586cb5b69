"""What is live, and what is about to expire. It needs only the ledger."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from scorecard.governance.ledger.events import ApprovalEvent, DecisionEvent, ManifestEvent, RolloutEvent
from scorecard.governance.ledger.history import History
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.governance.release import routing_file
from scorecard.governance.release.canary.findings import CanaryFindings
from scorecard.governance.release.canary.triage import UntriagedCases, waiting_in
from scorecard.governance.release.records import Decision, Expiry
from scorecard.governance.release.rollouts import Rollouts, rollouts_in
from scorecard.governance.release.routing_file import Routing

SOON = 30  # days


class Deadline(NamedTuple):
    what: str
    on: date
    days_left: int
    is_live: bool


class ReleaseStatus(NamedTuple):
    """Who has the traffic, and what needs attention."""

    rollouts: Rollouts
    routing: Routing | None  # as the ledger has it
    routing_file: Path
    is_file_current: bool
    findings: CanaryFindings | None  # of the latest verdict on the release that moved last
    dates: list[Deadline]  # soonest first
    to_triage: list[UntriagedCases]
    events: History

    @property
    def expiring(self) -> list[Deadline]:
        return [each for each in self.dates if each.days_left <= SOON]


def read_status(ledger: Ledger, study: str, earlier: ReleaseStatus | None = None) -> ReleaseStatus:
    """With the same events as `earlier`, the observations are not read again."""
    with ledger.reading() as tx:
        rollouts = rollouts_in(tx, study)
        moved, path, expected = (
            rollouts.current,
            routing_file.usual_place(ledger, rollouts),
            routing_file.routing_of(rollouts),
        )
        events = History(study, tx.events.of_kind(DecisionEvent, ApprovalEvent, ManifestEvent, RolloutEvent))
        on_disk = [routing_file.read_routing(path), *routing_file.copies(ledger, rollouts).values()]
        judged = moved and moved.latest_verdict
        to_triage = earlier.to_triage if earlier and earlier.events == events else waiting_in(tx, rollouts)
        return ReleaseStatus(
            rollouts=rollouts,
            routing=expected,
            routing_file=path,
            is_file_current=expected is None or all(each and each.says(expected) for each in on_disk),
            findings=tx.document(judged.findings, CanaryFindings) if judged else None,
            dates=sorted(_dates(tx, rollouts, events), key=lambda each: (each.on, each.what)),
            to_triage=to_triage,
            events=events,
        )


def _dates(tx: Transaction, rollouts: Rollouts, events: History) -> Iterator[Deadline]:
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
    latest = [event.decision for event in events.of_kind(DecisionEvent)][-1:]
    target = rollouts.anywhere(route.manifest) if live and (route := rollouts.rollback_route(live)) else None
    is_live: dict[Expiry, bool] = {}
    for digest in [
        *serving,
        *([target.manifest.decision] if target else []),
        *(each for each in latest if each not in over),
    ]:
        for each in _of(tx.document(digest, Decision)):
            is_live.setdefault(each, digest in serving)
    yield from (Deadline(each.what, each.on, (each.on - today).days, flag) for each, flag in is_live.items())


def _of(decision: Decision) -> Iterator[Expiry]:
    yield Expiry(what=f"The decision for {decision.model_version}", on=decision.valid_until)
    yield from decision.expiries
    for risk in decision.risks:
        if risk.due:
            yield Expiry(what=f"The time for {risk.owner} to follow up {risk.thread}", on=risk.due)
