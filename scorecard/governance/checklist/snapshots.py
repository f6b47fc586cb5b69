"""A study in the ledger: its files by digest and what they gave, so that the result can be worked out again."""

from dataclasses import replace
from typing import NamedTuple, get_args

from scorecard.base.wording import quoted, series
from scorecard.governance.checklist.freezes import rules_of_plan
from scorecard.governance.checklist.records import ResultSummary, RunReport
from scorecard.governance.checklist.state import current_checklist
from scorecard.governance.ledger.context import StudyContext
from scorecard.governance.ledger.events import Event, RunEvent, SaveEvent, SnapshotEvent, ThreadEvent
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.lookup import kept_study
from scorecard.governance.ledger.records import FrozenRules, KeptStudy
from scorecard.governance.ledger.store import Transaction
from scorecard.plan.checklist import Checklist, KeptFile, Status
from scorecard.readers.files import File
from scorecard.selection.outcome import Outcome, select


class Snapshot(NamedTuple):
    """A study with its checklist and its result, now or as an event kept it."""

    name: str
    governed: GovernedStudy
    rules: FrozenRules
    checklist: Checklist
    subject: dict[str, str] | None  # each file's digest, where that is known
    outcome: Outcome | None
    event: Event | None = None
    is_as_recorded: bool = True  # whether the result, worked out again, is the one in the event


def snapshot_of(context: StudyContext, name: str = "now", checklist: Checklist | None = None) -> Snapshot:
    governed, checklist = context.governed, checklist or current_checklist(context)
    subject = context.files.subject_files
    return Snapshot(name, governed, rules_of_plan(context), checklist, subject, _outcome(governed, checklist))


def _outcome(governed: GovernedStudy, checklist: Checklist) -> Outcome | None:
    if not governed.study:
        return None
    return select(replace(governed.study, on_record=checklist), measurements=governed.measurements)


def summary(outcome: Outcome | None) -> ResultSummary | None:
    if outcome is None:
        return None
    return ResultSummary(
        winners={name: scenario.winners for name, scenario in outcome.scenarios.items()},
        scores={str(name): score for name, score in outcome.baseline.ranking["score"].items()},
        gate_failures={name: outcome.failure_codes(name) for name in outcome.ineligible},
    )


def keep(tx: Transaction, snapshot: Snapshot, trial_files: dict[str, bytes]) -> KeptStudy:
    checklist, outcome = snapshot.checklist, snapshot.outcome
    report = RunReport(
        rules=snapshot.rules,
        subject=snapshot.subject,
        checks=[result.as_record() for result in checklist.results],
        changed_by_run=list(checklist.changed_by_run),
        result=summary(outcome),
        cases_lacking=checklist.cases_lacking,
    )
    return KeptStudy(
        plan=keep_file(tx, snapshot.governed.file),
        trial_files={name: tx.keep(data) for name, data in trial_files.items()},
        trials_present=snapshot.governed.trials_present,
        report=tx.keep_document(report),
        freeze=checklist.freeze.state if checklist.freeze else None,
        counts={status: len(checklist.having(status)) for status in get_args(Status)},
        void=bool(checklist.changed_by_run),
        winners=outcome.baseline.winners if outcome else None,
    )


def keep_file(tx: Transaction, file: File) -> KeptFile:
    return KeptFile(name=file.name, sha256=tx.keep(file.data))


def recorded(tx: Transaction, named: str) -> SnapshotEvent:
    """By its number, or `last`, or `previous`: the one before that, of the same study."""
    runs = tx.events.of_kind(RunEvent, SaveEvent)
    if named.isdigit():
        if isinstance(event := tx.event(int(named)), RunEvent | SaveEvent | ThreadEvent):
            return event
        numbers = series([str(event.number) for event in runs[-10:]], most=10) or "none yet"
        raise tx.ledger.refusal(f"event {event.number} is no run and no saved study. The latest that are: {numbers}.")
    own, back = [event for event in runs if event.study == runs[-1].study], 1 if named == "last" else 2
    if len(own) < back:
        of = f" of {quoted(own[-1].study)}, the study of the last" if own else ""
        fix = "scorecard check records one; or name two by their numbers."
        raise tx.ledger.refusal(f"there is no {named} run{of}. {fix}")
    return own[-back]


def reopen(tx: Transaction, event: SnapshotEvent) -> Snapshot:
    report, governed = tx.document(event.report, RunReport), kept_study(tx, event)
    checklist = Checklist(
        results=[each.as_result() for each in report.checks],
        changed_by_run=report.changed_by_run,
        cases_lacking=report.cases_lacking,
    )
    outcome, name = _outcome(governed, checklist), f"{event.kind} {event.number}"
    is_as_recorded = summary(outcome) == report.result
    return Snapshot(name, governed, report.rules, checklist, report.subject, outcome, event, is_as_recorded)
