"""The JSON of `scorecard diff`."""

from scorecard.base.records import Record
from scorecard.governance.checklist.records import ResultSummary
from scorecard.governance.diff.cause import CauseKind
from scorecard.governance.diff.comparison import CheckMove
from scorecard.governance.ledger.records import CodedReason
from scorecard.plan.checklist import Status
from scorecard.selection.records.checklist import ChangeRecord


class DiffSide(Record):
    name: str
    event: int | None
    task: str
    version: str
    result: ResultSummary | None


class ChangedNames(Record):
    added: list[str]
    removed: list[str]
    changed: list[str]


class DataChanges(Record):
    trial_files: ChangedNames
    candidates: ChangedNames
    cases: ChangedNames
    subject: ChangedNames
    facts: list[ChangeRecord]


class MovedCheck(Record):
    id: str
    candidate: str | None
    before: Status | None
    after: Status | None
    rule_changed: bool


class DiffRecord(Record):
    a: DiffSide
    b: DiffSide
    comparable: bool
    not_comparable: list[CodedReason]
    rules: list[ChangeRecord]
    data: DataChanges
    checks: dict[CheckMove, list[MovedCheck]]
    figures: dict[str, dict[str, tuple[float | None, float | None]]]  # by candidate and metric
    winner_changed: bool
    cause: CauseKind | None
    winners_with_new_rules: list[str] | None
    winners_with_new_data: list[str] | None
    caveats: list[str]
