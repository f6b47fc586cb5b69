"""One run of the checks that a machine can make. It only reports: the subject must be the same afterwards."""

from collections.abc import Callable
from typing import NamedTuple

from scorecard.governance.checklist.checks.commands import CheckRun, run_command, unfit_name
from scorecard.governance.checklist.checks.inventory import inventory_of
from scorecard.governance.checklist.checks.junit import run_tests
from scorecard.governance.checklist.checks.patterns import search
from scorecard.governance.checklist.freezes import changes
from scorecard.governance.checklist.lapses import judged_by
from scorecard.governance.checklist.records import MeasuredCheck
from scorecard.governance.ledger.context import reading
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.watched_files import WatchedFiles, watch_files
from scorecard.plan.checklist import CheckKey, CheckResult, CheckVerdict, check_name, to_judge
from scorecard.plan.models.checks import Check


class ChecklistRun(NamedTuple):
    """What the machine's checks found."""

    measured: list[MeasuredCheck]
    outputs: list[tuple[CheckKey, bytes]]
    changed: list[str]  # the files that make it void


def run_checks(
    governed: GovernedStudy, files: WatchedFiles, *, run_commands: bool, announce: Callable[[str], None]
) -> ChecklistRun:
    before, measured, outputs = files.untouchable(governed), [], []
    for check, candidate in to_judge(governed.protocol, list(governed.facts)):
        if check.is_by_hand or (check.each_candidate and candidate is None):
            continue
        if check.run and run_commands and files.folder:
            announce(f"Running {check_name(check.id, candidate)} ...")
        verdict, output, tests = _run(check, candidate, governed, files, run_commands=run_commands)
        record, judged = (
            CheckResult(check, candidate, verdict).as_record(),
            judged_by(governed, files, check, candidate),
        )
        measured.append(MeasuredCheck(**dict(record), judged=judged, tests=list(tests)))
        outputs += [(record.key, output)] if output else []
    after = watch_files(governed).untouchable(governed) if files.folder else before
    return ChecklistRun(measured, outputs, [change.rule for change in changes(before, after)])


def _run(
    check: Check, candidate: str | None, governed: GovernedStudy, files: WatchedFiles, *, run_commands: bool
) -> CheckRun:
    if (folder := files.folder) is None:
        return CheckRun(
            CheckVerdict("unverified", "cannot_run", "Nothing is run from a zip. Check the plan in its own folder.")
        )
    if unfit := unfit_name(check, candidate):
        return CheckRun(unfit)
    if check.kind == "pattern":
        return CheckRun(search(check, candidate, folder))
    if not run_commands:  # runs store this reason, so it names the flag itself
        return CheckRun(
            CheckVerdict("unverified", "not_run", "Its command was not run. Add --run-commands to scorecard check.")
        )
    if check.kind == "tests":
        with reading(governed, files) as context:
            inventory = inventory_of(context, check, candidate)
        return run_tests(check, candidate, folder, inventory, governed.ledger.clock)
    return run_command(check, candidate, folder.path)
