"""The state machine of a plan: freezing, checking and signing off, for the command line and the dashboard alike.

    not frozen ── freeze ──▶ frozen ── freeze, with a new version and a reason ──▶ frozen
         └─ freeze without weights ─▶ awaiting weights ── freeze, with them ──▶ frozen

Runs, saves and entries are possible in every state, and a later freeze shows that they came first.
"""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from scorecard.base.errors import Problems, refusal
from scorecard.base.wording import quoted, series
from scorecard.governance.arguments import Argument
from scorecard.governance.checklist import entries, snapshots
from scorecard.governance.checklist.checks.inventory import dropped_tests, written_tests
from scorecard.governance.checklist.entries import EntryInput, OverruleInput, check_for
from scorecard.governance.checklist.freezes import (
    changes,
    freeze_of,
    has_files_to_freeze,
    only_adds_weights,
    rules_of_plan,
)
from scorecard.governance.checklist.lapses import judged_by
from scorecard.governance.checklist.snapshots import Snapshot
from scorecard.governance.checklist.state import blind_spots, checklist_of, current_checklist
from scorecard.governance.ledger.context import StudyContext, WriteGuard, writing
from scorecard.governance.ledger.events import (
    EntryEvent,
    FreezeEvent,
    OverruleEvent,
    RunEvent,
    SaveEvent,
    SnapshotEvent,
)
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.plan_folder import normalised
from scorecard.governance.ledger.records import CommandOutput, FrozenRules
from scorecard.plan.checklist import CheckKey, CheckResult, Freeze
from scorecard.plan.models.fields import parse_words


class FreezeResult(NamedTuple):
    event: FreezeEvent | None  # None if this plan was the frozen one already
    freeze: Freeze
    blind_spots: list[str]


def freeze(governed: GovernedStudy, reason: str = "") -> FreezeResult:
    reason = _reason(reason)
    with writing(governed, precheck=_check_files) as context:
        last, rules, event = context.history.last(FreezeEvent), rules_of_plan(context), None
        if last is None or (last.rules, last.version) != (rules, governed.version):
            _check_files(context)
            if last:
                _check_change(context, last, rules, reason)
            event = context.record(
                FreezeEvent(
                    **context.header(),
                    **_keep_scripts_and_tests(context),
                    rules=rules,
                    reason=reason,
                    trials_present=governed.trials_present,
                    plan=snapshots.keep_file(context.tx, governed.file),
                )
            )
        return FreezeResult(event, freeze_of(context, rules), list(blind_spots(context)))


def _keep_scripts_and_tests(context: StudyContext) -> dict[str, Any]:
    """The fields that a freeze has only where the plan has tests."""
    if (folder := context.files.folder) is None:
        return {}
    for name in {name for own in context.files.scripts.values() for name in own}:
        context.tx.keep(folder.read(name))
    checks = (check for check in context.governed.protocol.checks if check.kind == "tests")
    if not (written := {check.id: written_tests(folder, check) for check in checks}):
        return {}
    return {"tests": context.tx.keep_document(written), "dropped_tests": dropped_tests(context, folder)}


def _check_files(context: StudyContext) -> None:
    governed, folder, problems = context.governed, context.files.folder, Problems()
    protocol, name = governed.protocol, governed.file.name
    if folder is None:
        if has_files_to_freeze(protocol):
            cause = "its scripts and anchors are frozen too, and an upload or a zip does not have them."
            raise refusal(name, f"{cause} It must be frozen in the plan's folder.", "Run scorecard freeze there.")
        return
    fix = "Paths are relative to the plan."
    for anchor, path in protocol.anchors.items():
        if not folder.has(normalised(path)):
            problems.add(f"{name}, anchors.{anchor}", f"there is no file {quoted(path)} to freeze. {fix}")
    for at, check in enumerate(protocol.checks):
        for path in (path for path in check.scripts if not folder.matching([path])):
            problems.add(f"{name}, checks[{at}].scripts", f"no file that git keeps matches {quoted(path)}. {fix}")
    problems.raise_if_any()


def _reason(typed: str) -> str:
    try:
        return typed.strip() and parse_words(typed)
    except ValueError as error:
        raise refusal("reason", str(error)) from None


def _check_change(context: StudyContext, last: FreezeEvent, rules: FrozenRules, reason: str) -> None:
    governed, is_weights, problems = context.governed, only_adds_weights(last.rules, rules), Problems()
    if is_weights and governed.version == last.version:
        return
    if context.history.has_frozen(governed.version):
        taken = "that version was frozen before"
        if changed := series([change.rule for change in changes(last.rules.tree, rules.tree)]):
            since = f"since {quoted(last.version)} was frozen"
            taken = f"{changed} changed {since}, and {quoted(governed.version)} is taken"
        problems.add(f"{governed.file.name}, version", f"{taken}. Give the plan a new version.")
    if not reason and not is_weights:
        problems.add(Argument.REASON, "a new version of a frozen plan needs a reason. Give one.")
    problems.raise_if_any()


def attest(governed: GovernedStudy, entry: EntryInput, guard: WriteGuard) -> tuple[EntryEvent, CheckResult]:
    """The event, and how the check stands with it."""
    entry, candidate = replace(entry, by=governed.ledger.speaker(entry.by)), entry.candidate or None
    with writing(governed, precheck=partial(check_for, entry)) as context, guard.around(context):
        check = check_for(entry, context)
        if not governed.ledger.is_signed_in:
            entries.check_is_own_name(entry, context.history.of_kind(EntryEvent))
        event = EntryEvent(
            **context.header(),
            check=check.id,
            candidate=candidate,
            verdict=entry.verdict,
            by=entry.by.strip(),
            anchor=entry.anchor or None,
            note=entry.note.strip(),
            evidence=snapshots.keep_file(context.tx, entry.evidence) if entry.evidence else None,
            judged=judged_by(governed, context.files, check, candidate),
        )
        return context.record(event), _result_of(context, (check.id, candidate))


def overrule(governed: GovernedStudy, given: OverruleInput, guard: WriteGuard) -> tuple[OverruleEvent, CheckResult]:
    """It sets the latest failure aside, and is no pass."""
    governed.ledger.check_exists()
    check, problems = entries.check_by_hand(given.check, governed.protocol), Problems()
    entries.check_name_of(by := governed.ledger.speaker(given.by), problems)
    entries.check_candidate(candidate := given.candidate or None, check, list(governed.facts), problems)
    if not (reason := _reason(given.reason)):
        problems.add("reason", "it is empty. Say why the failure should not stand.")
    problems.raise_if_any()
    with writing(governed) as context, guard.around(context):
        result = _result_of(context, (check.id, candidate))
        if not entries.has_a_failure(result) or (failure := result.verdict.evidence.event) is None:
            raise refusal("check", f"no failure of {result.name} stands. {result.verdict.reason}")
        if given.shown not in (None, failure):
            raise refusal("check", f"{result.name} has a newer entry than the one that was shown. Read it first.")
        event = OverruleEvent(
            **context.header(), check=check.id, candidate=candidate, entry=failure, by=by.strip(), reason=reason
        )
        return context.record(event), _result_of(context, result.key)


def _result_of(context: StudyContext, key: CheckKey) -> CheckResult:
    return next(result for result in current_checklist(context).results if result.key == key)


def save(governed: GovernedStudy) -> tuple[SnapshotEvent, bool]:
    """The event that holds the study as it stands, and whether that is new."""
    trial_files = governed.read_trial_files()
    with writing(governed) as context:
        kept = snapshots.keep(context.tx, snapshots.snapshot_of(context), trial_files)
        last = context.history.last(RunEvent, SaveEvent)
        if last and all(getattr(last, key) == value for key, value in kept if key in last.model_fields_set):
            return last, False
        return context.record(SaveEvent(**context.header(), **dict(kept))), True


def check(
    governed: GovernedStudy, guard: WriteGuard, *, run_commands: bool, announce: Callable[[str], None]
) -> tuple[RunEvent, Snapshot]:
    """What a check finds is recorded whatever it does to a decision. Leaving the commands out finds nothing."""
    # Only here, so that nothing which a page imports can start a program.
    from scorecard.governance.checklist.checks.run import run_checks

    trial_files, checks = governed.read_trial_files(), governed.protocol.checks
    # Opened for writing, so that a ledger which cannot take the run says so before it. No lock is held meanwhile.
    with writing(governed) as context:
        if not all(each.is_by_hand for each in checks) and guard.has_a_decision(context):
            announce("A decision is in force. A result that differs from its own will be recorded, and void it.")
    files = context.files
    can_run = files.folder and (run_commands or not any(each.run for each in checks))
    run = run_checks(governed, files, run_commands=run_commands, announce=announce)
    with writing(governed, files) as context, nullcontext() if can_run else guard.around(context):
        tx = context.tx
        snapshot = snapshots.snapshot_of(context, checklist=checklist_of(context, run.measured, run.changed))
        event = RunEvent(
            **context.header(),
            **dict(snapshots.keep(tx, snapshot, trial_files)),
            measured=tx.keep_document(run.measured),
            outputs=[CommandOutput(id=name, candidate=whom, sha256=tx.keep(out)) for (name, whom), out in run.outputs],
        )
        return context.record(event), snapshot
