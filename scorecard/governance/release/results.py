"""The JSON of `scorecard release`."""

from datetime import date
from typing import Any, Literal

from scorecard.base.records import Record
from scorecard.governance.ledger.records import Approval, CanaryVerdict
from scorecard.governance.release.canary.findings import CanaryFindings
from scorecard.governance.release.decision.state import DecisionState, DecisionStatus
from scorecard.governance.release.manifest.differences import ResultDifference
from scorecard.governance.release.manifest.verify import Verification
from scorecard.governance.release.records import Decision, Manifest
from scorecard.governance.release.rollouts import Rollout
from scorecard.governance.release.routing_file import Routing
from scorecard.governance.release.status import SOON, ReleaseStatus
from scorecard.governance.review.results import NextStep
from scorecard.governance.signing.envelopes import Fault


class Refused(Record):
    ok: Literal[False]
    event: None
    refusals: list[NextStep]


class ReleaseResult(Record):
    """What each command says that went through."""

    ok: Literal[True]
    event: int | None  # None if nothing was recorded
    next: list[NextStep]


class DecisionRecord(Decision):
    """A decision as it stands."""

    digest: str
    is_winner: bool
    state: DecisionStatus
    changed: list[str]
    approvals: list[Approval]
    awaited: list[str]


class DecisionResult(ReleaseResult):
    decision: DecisionRecord


class ManifestResult(ReleaseResult):
    digest: str
    manifest: Manifest


class RoutingResult(ReleaseResult):
    routing: Routing
    routing_file: str


class CanaryResult(ReleaseResult, CanaryFindings):
    manifest: str
    stage: int
    reasons: list[str]


class WithdrawalResult(ReleaseResult):
    file: str


class TriageResult(ReleaseResult):
    cases: int


class KeptCasesResult(ReleaseResult):
    must_pass: list[str]


class LiveRelease(Record):
    manifest: str
    candidate: str
    model_version: str
    stage: int
    stages: list[float]
    verdict: CanaryVerdict | None


class DeadlineRecord(Record):
    what: str
    on: date
    days_left: int
    is_live: bool
    is_soon: bool


class RefusedFile(Record):
    event: int
    file: str


class StatusResult(ReleaseResult):
    live: LiveRelease | None
    routing: Routing | None
    routing_file: str
    routing_file_is_current: bool
    dates: list[DeadlineRecord]
    to_triage: int
    refused_files: list[RefusedFile]
    decision: DecisionRecord | None


class BundleVerification(Record):
    valid: bool
    problems: list[Fault]
    differences: list[ResultDifference]
    digest: str | None
    manifest: Manifest | None


ReleaseResults = (
    DecisionResult | ManifestResult | BundleVerification | RoutingResult | CanaryResult | WithdrawalResult
) | (TriageResult | KeptCasesResult | StatusResult | Refused)


def of_decision(decided: DecisionState) -> DecisionRecord:
    return DecisionRecord(
        **decided.decision.model_dump(exclude={"disclosure"}),
        disclosure=decided.disclosure,
        digest=decided.digest,
        is_winner=decided.decision.candidate in decided.decision.winners,
        state=decided.state,
        changed=list(decided.changed),
        approvals=list(decided.approvals),
        awaited=decided.awaited,
    )


def _of_live(live: Rollout) -> LiveRelease:
    judged = live.rollback_verdict or live.latest_verdict
    return LiveRelease(
        manifest=live.digest,
        candidate=live.manifest.candidate,
        model_version=live.manifest.model_version,
        stage=live.stage,
        stages=[each.traffic for each in live.stages],
        verdict=judged.verdict if judged else None,
    )


def of_status(done: dict[str, Any], status: ReleaseStatus, decided: DecisionState | None) -> StatusResult:
    live = status.rollouts.live
    return StatusResult(
        **done,
        live=_of_live(live) if live else None,
        routing=status.routing,
        routing_file=str(status.routing_file),
        routing_file_is_current=status.is_file_current,
        dates=[DeadlineRecord(**each._asdict(), is_soon=each.days_left <= SOON) for each in status.dates],
        to_triage=sum(len(each.cases) for each in status.to_triage),
        refused_files=[RefusedFile(event=each.number, file=each.file) for each in (live.refused_files if live else [])],
        decision=of_decision(decided) if decided else None,
    )


def of_verification(found: Verification) -> BundleVerification:
    return BundleVerification(
        valid=not found.faults,
        problems=found.faults,
        differences=list(found.differences),
        digest=found.digest,
        manifest=found.manifest,
    )
