"""The JSON of `scorecard release`."""

from datetime import date
from typing import Any, Literal

from pydantic import Field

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
    """A step that was refused, and recorded nothing.

    Its codes are those of the final gate, those of `verify`, and these. For any step on a decision: `no_decision`,
    `decision_void`, `decision_rejected`, `rolled_back` and `no_roles`. For `decide`: `canary_running`. For `approve`
    and `reject`: `decision_replaced`, `key_not_listed`, `sign_in_needed`, `not_in_role` and `second_role`. For
    `manifest`: `canary_running`, `manifest_in_use`, `rollback_target_unverified`, `same_model_version`, `no_margins`
    and `no_limits`. For `promote`: `no_manifest`, `manifest_outdated`, `no_canary`, `no_verdict`, `verdict_hold`,
    `rollback_verdict` and `observations_refused`. For `canary`, `rollback`, `route`, `triage` and `keep`:
    `nothing_live`.
    """

    ok: Literal[False]
    event: None
    refusals: list[NextStep]


class ReleaseResult(Record):
    """What each command says that went through."""

    ok: Literal[True]
    event: int | None = Field(description="Null if nothing was recorded.")
    next: list[NextStep] = Field(
        description="Its codes are those of a refusal, or `ready`, `still_live` or `to_triage`."
    )


class DecisionRecord(Decision):
    """The keys of `decision.json`, and then how the decision stands, from `digest` on."""

    digest: str
    is_winner: bool
    state: DecisionStatus
    changed: list[str]
    approvals: list[Approval]
    awaited: list[str]


class DecisionResult(ReleaseResult):
    """What `decide`, `approve` and `reject` print."""

    decision: DecisionRecord


class ManifestResult(ReleaseResult):
    """What `manifest` prints."""

    digest: str
    manifest: Manifest


class RoutingResult(ReleaseResult):
    """What `promote`, `rollback` and `route` print."""

    routing: Routing
    routing_file: str


class CanaryResult(ReleaseResult, CanaryFindings):
    """What `canary` prints."""

    manifest: str
    stage: int
    reasons: list[str]


class WithdrawalResult(ReleaseResult):
    """What `withdraw` prints."""

    file: str


class TriageResult(ReleaseResult):
    """What `triage` prints: the number of cases that it listed."""

    cases: int


class KeptCasesResult(ReleaseResult):
    """What `keep` prints: the ids of the cases that must pass."""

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
    """What `status` prints."""

    live: LiveRelease | None
    routing: Routing | None
    routing_file: str
    routing_file_is_current: bool
    dates: list[DeadlineRecord]
    to_triage: int
    refused_files: list[RefusedFile]
    decision: DecisionRecord | None


class BundleVerification(Record):
    """What `verify` prints.

    A problem's code is `signature_untrusted`, `file_altered`, `file_missing`, `file_added`, `not_as_decided`,
    `not_approved`, `signature_needed`, `own_decision`, `result_differs`, `check_not_passed`, `not_eligible`,
    `not_eligible_today`, `decision_expired`, `not_as_deployed`, or `manifest_unreadable` for a later format.

    `differences` explains `result_differs`, the chosen candidate's first. By `kind`, `recorded` and `now` are the
    figure of a `metric`, or null where it is unverified; whether a `candidate` is `eligible` or `ineligible`, or null
    where it is absent; the status, figure or limit of a `gate` whose metric is not listed; a `count` of trials, cases
    or missing values; the `score`, where nothing else of that candidate differs; or the `winners` of a scenario. `name`
    is the metric, the gate, the count's key or the scenario. Where nothing else is listed, the kind `other` names a
    path in the result, and both values are null.
    """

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
