"""A study in the ledger: its files by digest and what they gave, so that the result can be worked out again."""

from dataclasses import replace
from typing import Any, NamedTuple, get_args

from scorecard.base.wording import quoted, series
from scorecard.governance.checklist.freezes import FrozenRules, rules_in
from scorecard.governance.checklist.state import current
from scorecard.governance.ledger.chain import Event, as_bytes
from scorecard.governance.ledger.context import turn_in
from scorecard.governance.ledger.governed_study import Project, open_project
from scorecard.governance.ledger.history import RUN, SAVE, THREAD
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.governance.ledger.watched_files import WatchedFiles, watch_files
from scorecard.plan.checklist import Checklist, Status, result_in
from scorecard.selection.outcome import Outcome, select
from scorecard.study.load import among
from scorecard.study.study_zip import laid_out


class Snapshot(NamedTuple):
    name: str
    project: Project
    rules: FrozenRules
    checklist: Checklist
    subject: dict[str, str] | None  # each file's digest, where that is known
    outcome: Outcome | None
    event: Event | None = None
    is_as_recorded: bool = True  # whether the result, worked out again, is the one in the event


def snapshot_of(name: str, around: WatchedFiles, checklist: Checklist) -> Snapshot:
    project, files = around.project, around.subject_files
    subject = None if files is None else dict(files)
    return Snapshot(name, project, rules_in(around), checklist, subject, _outcome(project, checklist))


def as_it_stands(name: str, ledger: Ledger, project: Project) -> Snapshot:
    around = watch_files(project, ledger)
    with ledger.reading() as tx:
        turn = turn_in(tx, around)
        return snapshot_of(name, turn.around, current(*turn))


def _outcome(project: Project, checklist: Checklist) -> Outcome | None:
    if not project.study:
        return None
    return select(replace(project.study, on_record=checklist), measurements=project.measurements)


def summary(outcome: Outcome | None) -> dict[str, Any] | None:
    if outcome is None:
        return None
    return {
        "winners": {name: scenario.winners for name, scenario in outcome.scenarios.items()},
        "scores": outcome.baseline.ranking["score"].to_dict(),
        "gate_failures": {name: outcome.failure_codes(name) for name in outcome.ineligible},
    }


def keep(tx: Transaction, snapshot: Snapshot, trial_files: dict[str, bytes]) -> dict[str, Any]:
    """The data of its event."""
    checklist, outcome = snapshot.checklist, snapshot.outcome
    report = {
        "rules": snapshot.rules,
        "subject": snapshot.subject,
        "checks": [result.as_record() for result in checklist.results],
        "changed_by_run": list(checklist.changed_by_run),
        "result": summary(outcome),
    } | ({"cases_lacking": checklist.cases_lacking} if checklist.cases_lacking else {})
    return {
        "plan": keep_plan(tx, snapshot.project),
        "trial_files": {name: tx.keep(data) for name, data in trial_files.items()},
        "trials_present": snapshot.project.trials_present,
        "report": tx.keep(as_bytes(report)),
        "freeze": checklist.freeze and checklist.freeze.state,
        "counts": {status: len(checklist.having(status)) for status in get_args(Status)},
        "void": bool(checklist.changed_by_run),
        "winners": outcome.baseline.winners if outcome else None,
    }


def keep_plan(tx: Transaction, project: Project) -> dict[str, str]:
    return {"name": project.file.name, "sha256": tx.keep(project.file.data)}


def files_of(tx: Transaction, event: Event) -> tuple[str, bytes, dict[str, bytes]]:
    """The plan's name and bytes, and the trial files by their paths from it."""
    plan, files = event.data["plan"], event.data.get("trial_files", {})
    return plan["name"], tx.file(plan["sha256"]), {name: tx.file(digest) for name, digest in files.items()}


def recorded(tx: Transaction, named: str) -> Event:
    """By its number, or `last`, or `previous`: the one before that, of the same study."""
    runs = [event for event in tx.events if event.kind in (RUN, SAVE)]
    if named.isdigit():
        if (event := tx.event(int(named))).kind in (RUN, SAVE, THREAD):
            return event
        numbers = series([str(event.number) for event in runs[-10:]], most=10) or "none yet"
        raise tx.ledger.refusal(f"event {event.number} is no run and no saved study. The latest that are: {numbers}.")
    own, back = [event for event in runs if event.study == runs[-1].study], 1 if named == "last" else 2
    if len(own) < back:
        of = f" of {quoted(own[-1].study)}, the study of the last" if own else ""
        raise tx.ledger.refusal(
            f"there is no {named} run{of}. scorecard check records one; or name two by their numbers."
        )
    return own[-back]


def kept_project(tx: Transaction, event: Event) -> Project:
    members = laid_out(*files_of(tx, event))
    project = open_project(*among(members, next(iter(members))))
    return replace(project, trials_present=project.trials_present or event.data.get("trials_present", False))


def reopen(tx: Transaction, event: Event) -> Snapshot:
    report, project = tx.document(event.data["report"]), kept_project(tx, event)
    checklist = Checklist(
        results=list(map(result_in, report["checks"])),
        changed_by_run=report["changed_by_run"],
        cases_lacking=report.get("cases_lacking", 0),
    )
    outcome, name = _outcome(project, checklist), f"{event.kind} {event.number}"
    is_as_recorded = summary(outcome) == report["result"]
    return Snapshot(name, project, report["rules"], checklist, report["subject"], outcome, event, is_as_recorded)
