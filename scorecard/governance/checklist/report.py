"""What `scorecard check` and `scorecard freeze` print. A run's report holds no clock, so it can be compared."""

from pydantic import Field

from scorecard.document.blocks import Finding, Heading, Report
from scorecard.governance.checklist.records import ResultSummary
from scorecard.governance.checklist.snapshots import Snapshot, summary
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.plan.checklist import CheckResult, Freeze
from scorecard.selection.outcome import Outcome
from scorecard.selection.records.checklist import ChecklistRecord, checklist_record
from scorecard.selection.report import checklist, freezes, switching
from scorecard.selection.report.caveats import NO_SUBSTITUTE
from scorecard.selection.report.open_questions import asked


def heading(governed: GovernedStudy, outcome: Outcome | None = None) -> Heading:
    in_one_line = f"{governed.task} ({governed.version})"
    return Heading(governed.task, f"Version {governed.version}.", in_one_line, asked(outcome) if outcome else None)


def _caveats(snapshot: Snapshot) -> list[str]:
    found, outcome = snapshot.checklist, snapshot.outcome
    return [
        *(freezes.caveats(found.freeze) if found.freeze else ()),
        *(checklist.on_cases(outcome.study) if outcome else ()),
        *found.notes,
        NO_SUBSTITUTE,
    ]


def report_of(snapshot: Snapshot) -> Report:
    found, outcome = snapshot.checklist, snapshot.outcome
    headline, detail = checklist.finding(found)
    more = [
        *([freezes.finding(found.freeze).headline] if found.freeze else []),
        *([f"The selection: {switching.answer(outcome).headline}"] if outcome else []),
    ]
    finding = Finding(headline, "\n".join(filter(None, [detail, *more])))
    grids = checklist.all_tables(found)
    return Report(heading(snapshot.governed, outcome), finding, grids, _caveats(snapshot))


class RunResult(ChecklistRecord):
    """The JSON of `scorecard check`."""

    task: str
    version: str
    subject: dict[str, str] | None = Field(description="The SHA-256 of each of its files.")
    result: ResultSummary | None = Field(description="Null without trials.")
    caveats: list[str]


def as_record(snapshot: Snapshot) -> RunResult:
    return RunResult(
        **dict(checklist_record(snapshot.checklist)),
        task=snapshot.governed.task,
        version=snapshot.governed.version,
        subject=snapshot.subject,
        result=summary(snapshot.outcome),
        caveats=[checklist.NOT_COMPLETE, *_caveats(snapshot)],
    )


def freeze_report(governed: GovernedStudy, freeze: Freeze, blind_spots: list[str]) -> Report:
    grids = [grid for grid in (freezes.history(freeze), freezes.frozen_files(freeze)) if grid.rows]
    return Report(heading(governed), freezes.finding(freeze), grids, [*freezes.caveats(freeze), *blind_spots])


def after_entry(result: CheckResult) -> str:
    return f"{result.name} now stands at {result.verdict.status}. {result.verdict.reason}"
