"""What a decision and a manifest hold. Signed files have these keys, so they are only ever added to."""

from datetime import date
from typing import Any, Literal

from pydantic import Field

from scorecard.base.records import Record
from scorecard.governance.ledger.chain import digest_of
from scorecard.governance.ledger.records import Approval, Route, SignedRecord
from scorecard.plan.checklist import Identity, SetAsideFailure
from scorecard.plan.models.release import SETUP, Canary
from scorecard.selection.records.checklist import ChangeRecord

AS_DECIDED = ("task", "version", "candidate", "model_version", "valid_until", "digests")  # a manifest repeats these
OFF: Literal["off"] = "off"
NOT_ELIGIBLE = "It is not eligible."  # all that tells the ineligible in a signed `not_chosen`, so it never changes


class Digests(SignedRecord):
    """Of all that a decision rests on."""

    plan: str
    rules: str
    trials: dict[str, str]  # with their envelopes
    result: str
    checklist: str
    prompts: dict[str, str]
    tools: dict[str, str]
    settings: dict[str, str]

    @property
    def setup(self) -> dict[str, dict[str, str]]:
        return {kind: getattr(self, kind) for kind in SETUP}


class Risk(SignedRecord):
    """A residual risk. The keys after its text are those of a deferred thread."""

    text: str
    thread: str | None = None
    trade_off: str | None = None
    follow_up: str | None = None
    owner: str | None = None
    due: date | None = None


class Expiry(SignedRecord):
    what: str
    on: date  # its last good day


class Figure(SignedRecord):
    """One metric in words, as it was shown. The result has the numbers."""

    metric: str
    label: str
    chosen: str
    incumbent: str | None
    limit: str


class LateFreeze(SignedRecord):
    """A freeze that may have followed a look at the results. Without changes, it is the first."""

    event: int
    version: str
    actor: str
    reason: str
    changes: list[ChangeRecord]
    results_recorded: bool  # or else the trials were at hand


class ClosedObjection(SignedRecord):
    thread: str
    text: str
    author: str
    closed_by: str
    is_by_an_agent: bool
    mode: str
    rationale: str


class SetAside(SetAsideFailure, SignedRecord):
    check: str
    candidate: str | None


class Disclosure(SignedRecord):
    """What approvers are shown beside the owner's words."""

    incumbent: str | None
    figures: list[Figure]
    late_freezes: list[LateFreeze]
    questions: list[str]
    closed_objections: list[ClosedObjection]  # by someone other than their author
    set_aside: list[SetAside]


class Decision(SignedRecord):
    """Who chose which candidate, why, and on what."""

    task: str
    version: str
    at: str
    event: int
    run: int
    owner: str
    entered_by: str
    candidate: str
    model_version: str
    rationale: str
    winners: list[str]  # under the baseline weights
    advised: list[str] | None  # where there is an incumbent: whom to switch to, or the one to keep
    not_chosen: dict[str, str]
    risks: list[Risk]
    valid_until: date
    triggers: list[str]
    expiries: list[Expiry]  # of the chosen one's evidence and signatures, where the plan requires them
    roles: list[str]
    earlier: list[str]  # the rejections and rollbacks that came before it
    doubts: list[str]  # on the signatures of the study's other files
    digests: Digests
    identity: Identity = Field(
        default="self-declared", description="The owner's. The first decisions lack this key and the next."
    )
    disclosure: Disclosure | None = None

    @property
    def last_good_day(self) -> date:
        return min([self.valid_until, *(each.on for each in self.expiries)])


class Resumption(SignedRecord):
    """A canary of this very model, which goes on under a new decision: its manifest, and the new one's first stage."""

    manifest: str
    stage: int  # of the new manifest's


class Manifest(Record):
    """What the release key signs: the predicate of `manifest.json`. An older one gains no key."""

    task: str
    version: str
    at: str
    entered_by: str
    candidate: str
    model_version: str
    valid_until: date
    verifies_until: date = Field(description="Earlier than `valid_until`, if the evidence expires first.")
    decision: str
    plan_file: str  # in the bundle
    digests: Digests
    approvals: list[Approval]
    ledger_head: str
    canary: dict[str, Any] | None  # as the plan has it
    incumbent: Route | None = Field(description="Who has the rest of the traffic meanwhile, if anyone.")
    in_place: bool = Field(description="Whether this very model and setup has the traffic already.")
    rollback: Route | Literal["off"]
    fallback: Route | None = Field(
        description="Who gets the traffic on a rollback: that target, or else an incumbent that no manifest released."
    )
    scorecard_version: str | None = Field(default=None, description="Older manifests lack this key, or later ones.")
    rollback_result_differs: bool = Field(
        default=False, description="Whether the target's result works out differently now."
    )
    resumes: Resumption | None = None
    disclosure: Disclosure | None = Field(default=None, description="It is later than the decision's.")

    @property
    def canary_plan(self) -> Canary | None:
        return None if self.canary is None else Canary.model_validate(self.canary)

    def route(self, digest: str) -> Route:
        setup = digest_of(self.digests.setup)
        return Route(model=self.model_version, candidate=self.candidate, manifest=digest, setup=setup)
