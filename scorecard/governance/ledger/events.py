"""Each kind of event. Ledgers must open for ever, so a model only ever gains fields that have a default.

Digests are over the stored bytes, and never over these models. Keys that a later release adds are passed over.
"""

from functools import cache
from typing import Annotated, Any, Literal, TypeVar, cast

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from scorecard.base.records import Record
from scorecard.governance.ledger.chain import StoredEvent
from scorecard.governance.ledger.records import (
    Approval,
    CanaryVerdict,
    CodedReason,
    CommandOutput,
    FrozenRules,
    IfAny,
    KeptStudy,
    ReplyText,
    Route,
    Topic,
)
from scorecard.governance.steps import ReplyMode
from scorecard.plan.checklist import Identity, KeptFile


class Event(Record):
    """One act, by one actor. The fields of a subclass are the `data` of its stored form."""

    kind: str
    number: int
    at: str
    actor: str
    study: str  # its name in the ledger: the task that it had at first
    digest: str = ""  # once it is stored
    signed_in: IfAny[bool] = Field(default=False, description="Whether a provider verified the actor.")

    @property
    def identity(self) -> Identity:
        return "sign-in" if self.signed_in else "self-declared"

    def stored_data(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude=set(StoredEvent._fields))


class UnknownEvent(Event):
    """Of a kind that a later release has added."""

    model_config = ConfigDict(extra="allow")


class StudyEvent(Event):
    """One that was recorded with the study's plan at hand."""

    task: str
    version: str
    place: str | None = Field(description="The plan's path from the ledger. Null for an upload or a zip.")
    archive: IfAny[str | None] = Field(default=None, description="Likewise, the zip's path.")
    seen: str | None = Field(description="A kept file: the digests of the subject and the scripts.")

    @property
    def location(self) -> str | None:
        return self.place or self.archive


class FreezeEvent(StudyEvent):
    kind: Literal["freeze"] = "freeze"
    rules: FrozenRules
    reason: str
    trials_present: bool
    plan: KeptFile
    tests: str | None = Field(default=None, description="A kept file: the names in each test file.")
    dropped_tests: dict[str, list[str]] = {}


class CheckEvent(StudyEvent):
    """Someone's word on a judge's or a manual check."""

    check: str
    candidate: str | None
    by: str


class EntryEvent(CheckEvent):
    kind: Literal["entry"] = "entry"
    verdict: Literal["pass", "fail"]
    anchor: str | None
    note: str
    evidence: KeptFile | None
    judged: dict[str, str] = Field(description="The digests by which it lapses.")


class OverruleEvent(CheckEvent):
    kind: Literal["overrule"] = "overrule"
    entry: int = Field(description="The number of the failure's event.")
    reason: str


class SnapshotEvent(StudyEvent, KeptStudy):
    """One that keeps the study as it stood, so that its result can be worked out again."""


class SaveEvent(SnapshotEvent):
    kind: Literal["save"] = "save"


class RunEvent(SnapshotEvent):
    kind: Literal["run"] = "run"
    measured: str = Field(
        description="A kept file: the results before `needs` and the freeze are applied, with the `tests` of each."
    )
    outputs: list[CommandOutput]


class PostEvent(StudyEvent):
    """One that belongs to a review thread."""

    thread: str
    agent: bool
    run: int | None = Field(description="The number of the latest run by then.")


class ThreadEvent(PostEvent, SnapshotEvent):
    kind: Literal["thread"] = "thread"
    text: str
    about: Topic
    unrecorded: list[str] = Field(description="What had changed since its run.")


class ReplyEvent(PostEvent, ReplyText):
    kind: Literal["reply"] = "reply"
    figures: str = Field(description="A kept file: the figures by which the reply goes stale.")
    quote: IfAny[str | None] = Field(default=None, description="A kept file of an acceptance: the change in words.")
    replaced: IfAny[str | None] = Field(
        default=None, description="A kept file of an acceptance: the digest that each changed part had."
    )


class RefusalEvent(PostEvent):
    kind: Literal["refusal"] = "refusal"
    mode: ReplyMode
    refusals: list[CodedReason]


class ResolveEvent(PostEvent):
    kind: Literal["resolve"] = "resolve"
    reply: int = Field(description="The number of the reply's event.")


class ReopenEvent(PostEvent):
    kind: Literal["reopen"] = "reopen"
    reason: str


class DecisionEvent(SnapshotEvent):
    kind: Literal["decision"] = "decision"
    decision: str = Field(description="A kept file: `decision.json`.")
    candidate: str
    by: str


class ApprovalEvent(StudyEvent):
    kind: Literal["approval"] = "approval"
    approval: Approval


class ManifestEvent(StudyEvent):
    """A signed manifest. Observations are held to its `ranges`, `scales` and `rates`, which the trials showed."""

    kind: Literal["manifest"] = "manifest"
    manifest: str = Field(description="A kept file: `manifest.json`.")
    model_version: str
    key: str
    statement: str = Field(description="A kept file: its predicate.")
    files: dict[str, str] = Field(description="Those of the bundle.")
    ranges: dict[str, list[int | float | None]]
    scales: dict[str, tuple[int | float, int | float] | None]
    rates: list[str]


class RolloutEvent(Event):
    """One about a manifest's traffic. It needs no plan."""

    manifest: str


class RoutingEvent(RolloutEvent):
    """One that wrote the routing file."""

    model_version: str
    routing: str = Field(description="The file's path from the ledger.")


class PromoteEvent(RoutingEvent):
    kind: Literal["promote"] = "promote"
    stage: int
    traffic: float


class RollbackEvent(RoutingEvent):
    kind: Literal["rollback"] = "rollback"
    stage: int
    reason: str
    to: Route | None = Field(description="Who got the traffic.")


class RouteEvent(RoutingEvent):
    kind: Literal["route"] = "route"


class SettlingEvent(RolloutEvent):
    """One that can settle refused files of observations."""

    settles: IfAny[list[int]] = Field(default=[], description="The refused files whose block it lifts.")


class CanaryEvent(SettlingEvent):
    kind: Literal["canary"] = "canary"
    stage: int
    verdict: CanaryVerdict
    sources: dict[str, str]
    observations: str | None = Field(
        description="A kept Parquet file of the rows that were new or completed, with `arm`, `id`, `stage`, `time`, "
        "`errored`, `timed_out`, `in_doubt` and `value:<column>`."
    )
    findings: str = Field(description="A kept file: the findings on all observations so far.")


class RefusedFileEvent(RolloutEvent):
    kind: Literal["refused_file"] = "refused_file"
    stage: int
    file: str
    sha256: str
    ids: str = Field(
        description="A kept file: `all` the canary's requests that could be read, and those `marked` as failures."
    )
    requests: int


class WithdrawalEvent(SettlingEvent):
    kind: Literal["withdrawal"] = "withdrawal"
    file: str
    by: str
    reason: str


class TriageEvent(RolloutEvent):
    kind: Literal["triage"] = "triage"
    by: str
    keep: dict[str, str] = Field(description="Each observation, with the case that it becomes.")
    drop: list[str]
    next_version: str | None


KnownEvent = Annotated[
    (FreezeEvent | EntryEvent | OverruleEvent | SaveEvent | RunEvent)
    | (ThreadEvent | ReplyEvent | RefusalEvent | ResolveEvent | ReopenEvent)
    | (DecisionEvent | ApprovalEvent | ManifestEvent | PromoteEvent | RollbackEvent | RouteEvent)
    | (CanaryEvent | RefusedFileEvent | WithdrawalEvent | TriageEvent),
    Field(discriminator="kind"),
]
AnEvent = TypeVar("AnEvent", bound=Event)


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    """Building one takes far longer than using it."""
    return TypeAdapter(kind)


def typed_event(stored: StoredEvent) -> Event:
    """Raises `ValidationError` if it does not fit its kind."""
    adapter(StoredEvent).validate_python(stored._asdict())
    fields = stored.data | {key: getattr(stored, key) for key in ("kind", "number", "at", "actor", "study", "digest")}
    try:
        return cast(Event, adapter(KnownEvent).validate_python(fields))
    except ValidationError as error:
        if error.errors()[0]["type"] != "union_tag_invalid":
            raise
    return UnknownEvent.model_validate(fields)


class Events(list[Event]):
    """Events in the order of the ledger."""

    def of_kind(self, *kinds: type[AnEvent]) -> list[AnEvent]:
        return [event for event in self if isinstance(event, kinds)]

    def last(self, *kinds: type[AnEvent]) -> AnEvent | None:
        return next((event for event in reversed(self) if isinstance(event, kinds)), None)
