"""The JSON of a study's checks and its freeze."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import Field

from scorecard.base.precision import six_decimals
from scorecard.base.records import Record
from scorecard.plan.checklist import Checklist, CheckRecord, Freeze, FreezeState, RuleDifference


class ChangeRecord(Record):
    """A change of one rule or fact. Null stands for one that is not set."""

    rule: str
    before: Any
    after: Any


class FreezeStepRecord(Record):
    event: int
    at: str
    actor: str
    version: str
    kind: Literal["first", "weights", "change"]
    reason: str
    changes: list[ChangeRecord]
    results_recorded: bool
    trials_present: bool


class FreezeRecord(Record):
    state: FreezeState
    is_frozen: bool = Field(description="True in the states `frozen` and `awaiting_weights`.")
    sha256: str | None = Field(description="The digest of the frozen rules.")
    changes: list[ChangeRecord] = Field(description="From the frozen plan to this one.")
    missing_cases: list[str] = Field(description="The frozen cases that the trials lack.")
    files: dict[str, str] = Field(description="The digest of each script and anchor.")
    history: list[FreezeStepRecord] = Field(description="One entry for each freeze.")


class CheckName(Record):
    id: str
    candidate: str | None


class ChecklistRecord(Record):
    passed: bool = Field(description="Whether every study-wide check passed, in a run that is not void.")
    checks: list[CheckRecord] = Field(description="Those that others need come first.")
    failures: list[CheckName] = Field(description="In the order to fix them.")
    not_covered: list[CheckName] = Field(description="The checks that are unverified.")
    pass_rate: float | None = Field(description="passed / (passed + failed)")
    void: bool = Field(description="Whether the run changed what it judged.")
    changed_by_run: list[str] = Field(description="The files that make it void.")
    freeze: FreezeRecord | None = Field(description="Null where no ledger was read.")


def change_records(changes: Iterable[RuleDifference]) -> list[ChangeRecord]:
    return [ChangeRecord(**change._asdict()) for change in changes]


def freeze_record(freeze: Freeze) -> FreezeRecord:
    steps = (step._asdict() | {"changes": change_records(step.changes)} for step in freeze.steps)
    return FreezeRecord(
        state=freeze.state,
        is_frozen=freeze.state in ("frozen", "awaiting_weights"),
        sha256=freeze.sha256,
        changes=change_records(freeze.changes),
        missing_cases=list(freeze.missing_cases),
        files=dict(freeze.files),
        history=list(map(FreezeStepRecord.model_validate, steps)),
    )


def checklist_record(checklist: Checklist) -> ChecklistRecord:
    return ChecklistRecord(
        passed=checklist.holds,
        checks=[result.as_record() for result in checklist.results],
        failures=[CheckName(id=each.check.id, candidate=each.candidate) for each in checklist.having("fail")],
        not_covered=[CheckName(id=each.check.id, candidate=each.candidate) for each in checklist.having("unverified")],
        pass_rate=None if checklist.pass_rate is None else six_decimals(checklist.pass_rate),
        void=bool(checklist.changed_by_run),
        changed_by_run=list(checklist.changed_by_run),
        freeze=freeze_record(checklist.freeze) if checklist.freeze else None,
    )
