"""The JSON of `scorecard diff`."""

from pydantic import Field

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
    not_comparable: list[CodedReason] = Field(
        description="The two are not results of the same choice (`different_task`, `no_common_candidate`, "
        "`no_trials`); they rest on other cases or declared versions (`different_cases`, "
        "`different_dataset`, `different_grader`); a metric's definition, the coverage or what counts as "
        "success or as a trial has changed (`different_measure`); one run is void (`void_run`); or only "
        "one ran the commands (`commands_not_run`)."
    )
    rules: list[ChangeRecord]
    data: DataChanges
    checks: dict[CheckMove, list[MovedCheck]]
    figures: dict[str, dict[str, tuple[float | None, float | None]]] = Field(
        description="`[before, after]` of those that moved, by candidate and metric."
    )
    winner_changed: bool = Field(description="Whether first place under the baseline weights moved.")
    cause: CauseKind | None = Field(
        description="Why it moved. With `rules` or `data`, that change alone gives the new winner and the other "
        "alone keeps the old one. With `either`, each alone gives the new winner. With `both`, it takes "
        "both, or one alone gives a third winner. With `unknown`, one side's rules do not fit the "
        "other's data, or a gate's check changed along with what it judges."
    )
    winners_with_new_rules: list[str] | None = Field(description="With only those changed, if that was tried.")
    winners_with_new_data: list[str] | None = Field(description="Likewise.")
    caveats: list[str]
