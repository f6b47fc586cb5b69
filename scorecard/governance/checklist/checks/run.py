"""One run of the checks that a machine can make. It only reports: the subject must be the same afterwards."""

from collections.abc import Callable
from typing import Any, NamedTuple

from scorecard.governance.checklist.checks.commands import CheckRun, run_command, unfit_name
from scorecard.governance.checklist.checks.inventory import inventory_of
from scorecard.governance.checklist.checks.junit import run_tests
from scorecard.governance.checklist.checks.patterns import search
from scorecard.governance.checklist.freezes import changes
from scorecard.governance.checklist.lapses import judged_by
from scorecard.governance.ledger.history import history_of
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.ledger.watched_files import WatchedFiles, watch_files
from scorecard.plan.checklist import CheckResult, Verdict, check_name, to_judge
from scorecard.plan.models.checks import Check


class Run(NamedTuple):
    measured: list[dict[str, Any]]
    outputs: list[tuple[CheckResult, bytes]]
    changed: list[str]


def run_checks(around: WatchedFiles, ledger: Ledger, *, run_commands: bool, announce: Callable[[str], None]) -> Run:
    project, before = around.project, around.watched()
    measured, outputs = [], []
    for check, candidate in to_judge(project.protocol, list(project.facts)):
        if check.is_by_hand or (check.each_candidate and candidate is None):
            continue
        if check.run and run_commands and around.workspace:
            announce(f"Running {check_name(check.id, candidate)} ...")
        verdict, output, tests = _run(check, candidate, around, ledger, run_commands=run_commands)
        result = CheckResult(check, candidate, verdict)
        measured.append(result.as_record() | {"judged": judged_by(around, check, candidate)})
        measured[-1] |= {"tests": tests} if tests else {}
        outputs += [(result, output)] if output else []
    after = watch_files(project, ledger).watched() if around.workspace else before
    return Run(measured, outputs, [change.rule for change in changes(before, after)])


def _run(check: Check, candidate: str | None, around: WatchedFiles, ledger: Ledger, *, run_commands: bool) -> CheckRun:
    if (workspace := around.workspace) is None:
        return CheckRun(
            Verdict("unverified", "cannot_run", "Nothing is run from a zip. Check the plan in its own folder.")
        )
    if unfit := unfit_name(check, candidate):
        return CheckRun(unfit)
    if check.kind == "pattern":
        return CheckRun(search(check, candidate, workspace))
    if not run_commands:
        return CheckRun(
            Verdict("unverified", "not_run", "Its command was not run. Add --run-commands to scorecard check.")
        )
    if check.kind == "tests":
        with ledger.reading() as tx:
            inventory = inventory_of(tx, history_of(tx, around.project), check, candidate)
        return run_tests(check, candidate, workspace, inventory, ledger.clock)
    return run_command(check, candidate, workspace.folder)
