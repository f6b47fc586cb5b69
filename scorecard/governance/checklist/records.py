"""The files that a run keeps in the ledger."""

from pydantic import Field

from scorecard.base.records import Record
from scorecard.governance.ledger.records import FrozenRules, IfAny
from scorecard.plan.checklist import CheckRecord


class MeasuredCheck(CheckRecord):
    """What a command, a pattern or the tests found."""

    judged: dict[str, str]  # the digests by which it lapses
    tests: IfAny[list[str]] = []  # those that its report names


class ResultSummary(Record):
    winners: dict[str, list[str]] = Field(description="By scenario.")
    scores: dict[str, float]
    gate_failures: dict[str, list[str]]


class RunReport(Record):
    """What a study gave when it was kept."""

    rules: FrozenRules
    subject: dict[str, str] | None
    checks: list[CheckRecord]
    changed_by_run: list[str]
    result: ResultSummary | None
    cases_lacking: IfAny[int] = 0
