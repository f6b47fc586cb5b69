"""The records within events. Ledgers and signed files have these keys, so they are only ever added to."""

import json
from dataclasses import dataclass
from datetime import date
from operator import not_
from typing import Annotated, Any, Literal, TypeVar

from pydantic import ConfigDict, Field

from scorecard.base.records import Record
from scorecard.governance.ledger.chain import as_bytes
from scorecard.governance.steps import ApprovalVerdict, ReplyMode
from scorecard.plan.checklist import FreezeState, Identity, KeptFile, Status
from scorecard.plan.models.checks import CheckKind

Value = TypeVar("Value")
IfAny = Annotated[Value, Field(exclude_if=not_)]  # a key that is left out while its value is empty
TopicKind = Literal["study", "candidate", "gate", "case", "weight"]
CanaryVerdict = Literal["promote", "hold", "rollback"]


class SignedRecord(Record):
    """A part of a decision or a manifest. It is written with every key, also one that is at its default."""

    def model_post_init(self, context: Any, /) -> None:
        self.model_fields_set.update(type(self).model_fields)


class FrozenCheck(Record):
    """A check's rule. The keys that are not named here are only compared."""

    model_config = ConfigDict(extra="allow")

    kind: CheckKind
    owner: str
    each_candidate: bool = False
    reports: list[str] = []
    sha256: dict[str, str] = {}  # of its scripts and anchors


class FrozenRules(Record):
    """What a freeze records of a plan. The keys that are not named here are only compared."""

    model_config = ConfigDict(extra="allow")

    weights: dict[str, Any] | None = None
    checks: dict[str, FrozenCheck] = {}
    subject: list[str] = []
    author: list[str] = []
    cases: list[str] = []
    dataset_version: str | None = None
    grader_version: str | None = None
    reading: dict[str, Any] = {}  # what counts as success, as an error and as a trial

    @property
    def tree(self) -> dict[str, Any]:
        """As it is stored, with its keys in order."""
        return dict(json.loads(as_bytes(self)))

    def scope_of(self, kind: CheckKind) -> list[object]:
        """What the plan says outside a check of that kind, and yet decides its result."""
        reports = {path for check in self.checks.values() for path in check.reports}
        return [self.subject, reports, self.author if kind == "judge" else None]


class KeptStudy(Record):
    """A study's files by their digests, and what they gave."""

    plan: KeptFile
    trial_files: dict[str, str]
    trials_present: bool | None = None  # the first ledgers lack it
    report: str = Field(
        description="A kept file, with `rules`, `subject`, `checks`, `changed_by_run`, `result` and any "
        "`cases_lacking`."
    )
    freeze: FreezeState | None
    counts: dict[Status, int]
    void: bool
    winners: list[str] | None


class CommandOutput(Record):
    """What a check's command printed."""

    id: str
    candidate: str | None
    sha256: str


@dataclass(frozen=True)
class Topic:
    """What a thread is about."""

    kind: TopicKind = "study"
    name: str | None = None  # of the gate, the case or the weighted metric
    candidate: str | None = None  # it may also narrow a gate or a case


class ReplyText(Record):
    """What a reply says. Only a deferral has the last four keys."""

    mode: ReplyMode
    rationale: str
    follow_up: str = ""
    trade_off: str = ""
    owner: str = ""
    due: date | None = None


class Quote(Record):
    """What changed for a reply that accepts, and what that did, in sentences."""

    changed: list[str]
    result: list[str]
    diff: dict[str, Any]  # the JSON of the diff, as that release wrote it


class CodedReason(Record):
    code: str
    reason: str


class Approval(SignedRecord):
    """One role's answer to a decision, which may be a rejection."""

    decision: str
    role: str
    by: str
    verdict: ApprovalVerdict
    note: str
    at: str
    entered_by: str
    identity: Identity
    envelope: str | None = None


class Route(SignedRecord):
    """A model as the routing file names it."""

    model: str
    candidate: str
    manifest: str | None = Field(default=None, description="Null for an incumbent that no manifest released.")
    setup: str | None = Field(default=None, description="One digest over its prompts, tools and settings.")
