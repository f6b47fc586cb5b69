"""The JSON of a study's checks and its freeze."""

from collections.abc import Iterable
from typing import Any, Literal

from scorecard.base.precision import six_decimals
from scorecard.base.records import Record
from scorecard.plan.checklist import Checklist, CheckRecord, Freeze, FreezeState, RuleDifference


class ChangeRecord(Record):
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
    is_frozen: bool
    sha256: str | None
    changes: list[ChangeRecord]
    missing_cases: list[str]
    files: dict[str, str]
    history: list[FreezeStepRecord]


class CheckName(Record):
    id: str
    candidate: str | None


class ChecklistRecord(Record):
    passed: bool
    checks: list[CheckRecord]
    failures: list[CheckName]
    not_covered: list[CheckName]
    pass_rate: float | None
    void: bool
    changed_by_run: list[str]
    freeze: FreezeRecord | None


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
