"""What a copy of a study says of its original, under its source's `copy_of`."""

from typing import Annotated, Literal, get_args

from pydantic import Field, ValidationInfo, field_validator

from scorecard.base.notices import notes, questions, remarks
from scorecard.base.notices.notice import Detail, Notice
from scorecard.base.quantity import QuantityKind
from scorecard.base.wording import quoted
from scorecard.metrics.aggregates.reported import ReportedAs
from scorecard.plan.checklist import FreezeState, Status
from scorecard.plan.models import checks, signatures
from scorecard.plan.models.fields import Boolean, Date, Key, Name, Number, Text, one_of, whole_number
from scorecard.plan.models.validation import Strict

_NOTICES = questions.BY_CODE | notes.BY_CODE | remarks.BY_CODE


class CarriedDetail(Strict):
    candidate: Name
    number: Number = 0.0
    other: Number = 0.0
    task: Text | None = None


class CarriedNotice(Strict):
    """A notice's code and fields."""

    code: Name
    candidates: list[Name] = Field(default_factory=list)
    metric: Name | None = None
    columns: list[Name] = Field(default_factory=list)
    file: Text | None = None
    tool: Name | None = None
    title: Text | None = None
    text: Text | None = None
    names: list[Text] = Field(default_factory=list)
    details: list[CarriedDetail] = Field(default_factory=list)
    count: Annotated[int, *whole_number(0)] = 0
    number: Number = 0.0
    unit: Name | None = None
    target: Name | None = None
    of_summaries: Boolean = False

    @field_validator("code")
    @classmethod
    def _is_known(cls, code: str) -> str:
        if code not in _NOTICES:
            raise ValueError(f"this release does not know the notice {quoted(code)}. Upgrade Scorecard.")
        return code

    def as_notice(self) -> Notice:
        kind = _NOTICES[self.code]
        return Notice(
            kind,
            candidates=tuple(self.candidates),
            columns=tuple(self.columns),
            names=tuple(self.names),
            details=tuple(Detail(**each.model_dump(exclude_none=True)) for each in self.details),
            is_carried=kind.severity == "question",
            **self.model_dump(exclude_none=True, exclude={"code", "candidates", "columns", "names", "details"}),
        )


class CarriedCheck(Strict):
    """One state of a check, with the candidates that have it if it is judged for each."""

    id: Name
    kind: Annotated[checks.CheckKind, one_of(*get_args(checks.CheckKind))]
    status: Annotated[Status, one_of(*get_args(Status))]
    code: Name
    candidates: list[Name] = Field(default_factory=list)


class CarriedStep(Strict):
    event: Annotated[int, *whole_number(0)]
    at: Name
    kind: Literal["first", "weights", "change"]
    changed: list[Name] = Field(default_factory=list, description="the sections of the rules")
    has_reason: Boolean = False
    results_recorded: Boolean = False
    trials_present: Boolean = False


class CarriedFreeze(Strict):
    state: FreezeState
    steps: list[CarriedStep] = Field(default_factory=list, validate_default=True)
    changed: list[Name] = Field(default_factory=list, description="the sections of the rules")
    missing_cases: list[Name] = Field(default_factory=list)

    @field_validator("steps")
    @classmethod
    def _fit_the_state(cls, steps: list[CarriedStep], info: ValidationInfo) -> list[CarriedStep]:
        if not steps and info.data.get("state", "not_frozen") != "not_frozen":
            raise ValueError("a plan that was frozen has at least one step. Make the copy again.")
        return steps


class CarriedSigning(Strict):
    file: Text
    state: Annotated[signatures.SignatureState, one_of(*get_args(signatures.SignatureState))]
    candidates: list[Name] = Field(default_factory=list)
    signer: Name | None = None
    expires_on: Date | None = None


class CarriedStates(Strict):
    """What only a ledger or a key could tell, as it stood when the copy was made."""

    rules_sha256: Name = Field(description="of the copy's rules, to tell when they are edited")
    checks: list[CarriedCheck] = Field(default_factory=list)
    is_void: Boolean = False
    freeze: CarriedFreeze | None = None
    signatures: list[CarriedSigning] = Field(default_factory=list)


class CopyOf(Strict):
    """In a copy that Scorecard wrote: what reading the original files settled, and what it left open."""

    sha256: Name = Field(description="of the copy's table, whose rows were checked in the original")
    units: dict[Key, Name] = Field(default_factory=dict)
    kinds: dict[Key, QuantityKind] = Field(
        default_factory=dict, description="what the names behind the aliases spoke of"
    )
    in_percent: list[Name] = Field(default_factory=list)
    titled_percent: list[Name] = Field(default_factory=list)
    verdicts: list[Name] = Field(default_factory=list)
    tariffs: list[Name] = Field(default_factory=list, description="the metrics that price no single request")
    reported: dict[Key, ReportedAs] = Field(default_factory=dict, description="what each metric of a summary is")
    notices: list[CarriedNotice] = Field(default_factory=list)
    rounds: list[list[Name]] = Field(default_factory=list, description="the cases of each round of the original")
    states: CarriedStates | None = None
