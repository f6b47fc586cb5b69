"""The state machine of a plan: freezing, checking and signing off, for the command line and the dashboard alike.

    not frozen ── freeze ──▶ frozen ── freeze, with a new version and a reason ──▶ frozen
         └─ freeze without weights ─▶ awaiting weights ── freeze, with them ──▶ frozen

Runs, saves and entries are possible in every state, and a later freeze shows that they came first.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from scorecard.base.errors import Problems, refusal
from scorecard.base.wording import quoted, series
from scorecard.governance.checklist import entries, snapshots
from scorecard.governance.checklist.checks.inventory import dropped_tests, written_tests
from scorecard.governance.checklist.entries import EntryInput, OverruleInput, check_for
from scorecard.governance.checklist.freezes import FrozenRules, changes, freeze_of, only_adds_weights, rules_in
from scorecard.governance.checklist.lapses import judged_by
from scorecard.governance.checklist.snapshots import Snapshot
from scorecard.governance.checklist.state import blind_spots, checklist_of, current
from scorecard.governance.ledger.chain import Event, as_bytes
from scorecard.governance.ledger.context import StudyContext, take_turn, turn_in
from scorecard.governance.ledger.governed_study import Project
from scorecard.governance.ledger.history import ENTRY, FREEZE, OVERRULE, RUN, SAVE, History, history_of
from scorecard.governance.ledger.plan_folder import normalised
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.ledger.watched_files import WatchedFiles, watch_files
from scorecard.governance.release.decision.guard import is_in_force, unless_it_voids
from scorecard.plan.checklist import CheckResult, Freeze, Key
from scorecard.plan.models.fields import parse_words


class FreezeResult(NamedTuple):
    event: Event | None  # None if this plan was the frozen one already
    freeze: Freeze
    blind_spots: list[str]


def freeze(ledger: Ledger, project: Project, reason: str = "") -> FreezeResult:
    reason = _reason(reason)
    with take_turn(ledger, watch_files(project, ledger), _check_files) as turn:
        tx, history, around = turn
        last, rules, event = history.last(FREEZE), rules_in(around), None
        if last is None or (last.data["rules"], last.data["version"]) != (rules, project.version):
            _check_files(around)
            if last:
                _check_change(history, last, rules, project, reason)
            data: dict[str, Any] = {"rules": rules, "reason": reason, "trials_present": project.trials_present}
            if workspace := around.workspace:
                for name in {name for own in around.scripts.values() for name in own}:
                    tx.keep(workspace.read(name))
                checks = (check for check in project.protocol.checks if check.kind == "tests")
                if written := {check.id: written_tests(workspace, check) for check in checks}:
                    data |= {"tests": tx.keep(as_bytes(written))}
                    data |= {"dropped_tests": dropped_tests(tx, history, workspace)}
            event = turn.record(FREEZE, data | {"plan": snapshots.keep_plan(tx, project)})
        return FreezeResult(event, freeze_of(project, rules, history_of(tx, project)), list(blind_spots(around)))


def _reason(typed: str) -> str:
    try:
        return typed.strip() and parse_words(typed)
    except ValueError as error:
        raise refusal("reason", str(error)) from None


def _check_files(around: WatchedFiles) -> None:
    project, workspace, problems = around.project, around.workspace, Problems()
    protocol, name = project.protocol, project.file.name
    if workspace is None:
        if protocol.anchors or any(check.run for check in protocol.checks):
            cause = "its scripts and anchors are frozen too, and an upload or a zip does not have them."
            raise refusal(name, f"{cause} Run scorecard freeze in the plan's folder.")
        return
    fix = "Paths are relative to the plan."
    for anchor, path in protocol.anchors.items():
        if not workspace.has(normalised(path)):
            problems.add(f"{name}, anchors.{anchor}", f"there is no file {quoted(path)} to freeze. {fix}")
    for at, check in enumerate(protocol.checks):
        for path in (path for path in check.scripts if not workspace.matching([path])):
            problems.add(f"{name}, checks[{at}].scripts", f"no file that git keeps matches {quoted(path)}. {fix}")
    problems.raise_if_any()


def _check_change(history: History, last: Event, rules: FrozenRules, project: Project, reason: str) -> None:
    is_weights = only_adds_weights(last.data["rules"], rules)
    if is_weights and project.version == last.data["version"]:
        return
    problems = Problems()
    if history.has_frozen(project.version):
        taken = "that version was frozen before"
        if changed := series([change.rule for change in changes(last.data["rules"], rules)]):
            since = f"since {quoted(last.data['version'])} was frozen"
            taken = f"{changed} changed {since}, and {quoted(project.version)} is taken"
        problems.add(f"{project.file.name}, version", f"{taken}. Give the plan a new version.")
    if not reason and not is_weights:
        problems.add(
            "reason", "a new version of a frozen plan needs a reason. Give one (in a terminal, with --reason)."
        )
    problems.raise_if_any()


def attest(ledger: Ledger, project: Project, entry: EntryInput, *, may_void: bool = False) -> tuple[Event, CheckResult]:
    """The event, and how the check stands with it."""
    entry = replace(entry, by=ledger.speaker(entry.by))
    with (
        take_turn(ledger, watch_files(project, ledger), partial(check_for, entry)) as turn,
        unless_it_voids(turn, is_confirmed=may_void),
    ):
        tx, history, around = turn
        check, file = check_for(entry, around), entry.evidence
        if not ledger.is_signed_in:
            entries.check_is_own_name(entry, history.of_kind(ENTRY))
        data = {
            "check": check.id,
            "candidate": entry.candidate or None,
            "verdict": entry.verdict,
            "by": entry.by.strip(),
            "anchor": entry.anchor or None,
            "note": entry.note.strip(),
            "evidence": file and {"name": file.name, "sha256": tx.keep(file.data)},
            "judged": judged_by(around, check, entry.candidate or None),
        }
        return turn.record(ENTRY, data), _result_of(turn, (check.id, entry.candidate or None))


def overrule(
    ledger: Ledger, project: Project, given: OverruleInput, *, may_void: bool = False
) -> tuple[Event, CheckResult]:
    """It sets the latest failure aside, and is no pass."""
    ledger.check_exists()
    check, problems = entries.check_by_hand(given.check, project.protocol), Problems()
    entries.check_name_of(by := ledger.speaker(given.by), problems)
    entries.check_candidate(candidate := given.candidate or None, check, list(project.facts), problems)
    if not (reason := _reason(given.reason)):
        problems.add("reason", "it is empty. Say why the failure should not stand.")
    problems.raise_if_any()
    with take_turn(ledger, watch_files(project, ledger)) as turn, unless_it_voids(turn, is_confirmed=may_void):
        result = _result_of(turn, (check.id, candidate))
        if not entries.has_a_failure(result):
            raise refusal("check", f"no failure of {result.name} stands. {result.verdict.reason}")
        if given.shown not in (None, failure := result.verdict.evidence["event"]):
            raise refusal("check", f"{result.name} has a newer entry than the one that was shown. Read it first.")
        data = {"check": check.id, "candidate": candidate, "entry": failure, "by": by.strip(), "reason": reason}
        return turn.record(OVERRULE, data), _result_of(turn, result.key)


def _result_of(turn: StudyContext, key: Key) -> CheckResult:
    return next(result for result in current(*turn_in(turn.tx, turn.around)).results if result.key == key)


def save(ledger: Ledger, project: Project) -> tuple[Event, bool]:
    """The event that holds the study as it stands, and whether that is new."""
    files = project.read_trial_files()
    with take_turn(ledger, watch_files(project, ledger)) as turn:
        tx, history, around = turn
        data = snapshots.keep(tx, snapshots.snapshot_of("", around, current(tx, history, around)), files)
        if (last := history.last(RUN, SAVE)) and all(last.data.get(key, value) == value for key, value in data.items()):
            return last, False
        return turn.record(SAVE, data), True


def check(
    ledger: Ledger, project: Project, *, run_commands: bool, announce: Callable[[str], None], may_void: bool = False
) -> tuple[Event, Snapshot]:
    """What a check finds is recorded whatever it does to a decision. Leaving the commands out finds nothing."""
    # Only here, so that nothing which a page imports can start a program.
    from scorecard.governance.checklist.checks.run import run_checks

    files = project.read_trial_files()
    # Opened for writing, so that a ledger which cannot take the run says so before it. No lock is held meanwhile.
    with take_turn(ledger, watch_files(project, ledger)) as turn:
        around, checks = turn.around, project.protocol.checks
        if not all(each.is_by_hand for each in checks) and is_in_force(turn):
            announce("A decision is in force. A result that differs from its own will be recorded, and void it.")
        can_run = around.workspace and (run_commands or not any(each.run for each in checks))
    run = run_checks(around, ledger, run_commands=run_commands, announce=announce)
    with take_turn(ledger, around) as turn, unless_it_voids(turn, is_confirmed=may_void or bool(can_run)):
        tx = turn.tx
        snapshot = snapshots.snapshot_of("", around, checklist_of(*turn, run.measured, run.changed))
        outputs = [
            {"id": each.check.id, "candidate": each.candidate, "sha256": tx.keep(out)} for each, out in run.outputs
        ]
        data = snapshots.keep(tx, snapshot, files) | {
            "measured": tx.keep(as_bytes(run.measured)),
            "outputs": outputs,
        }
        return turn.record(RUN, data), snapshot
