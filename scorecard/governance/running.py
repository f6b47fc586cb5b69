"""One run of the checks that a machine can make. It only reports: the subject must be the same afterwards."""

from collections.abc import Callable
from typing import Any, NamedTuple

from scorecard.governance.commands import Ran, run_command, unfit_name
from scorecard.governance.frozen import changes
from scorecard.governance.history import history_of
from scorecard.governance.inventory import inventory_of
from scorecard.governance.junit import run_tests
from scorecard.governance.lapsing import judged_by
from scorecard.governance.ledger import Ledger
from scorecard.governance.patterns import search
from scorecard.governance.surroundings import Surroundings, look_around
from scorecard.plan.checklist import CheckResult, Verdict, check_name, to_judge
from scorecard.plan.models.checks import Check


class Run(NamedTuple):
    measured: list[dict[str, Any]]
    outputs: list[tuple[CheckResult, bytes]]
    changed: list[str]


def run_checks(around: Surroundings, ledger: Ledger, *, run_commands: bool, announce: Callable[[str], None]) -> Run:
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
    after = look_around(project, ledger).watched() if around.workspace else before
    return Run(measured, outputs, [change.rule for change in changes(before, after)])


def _run(check: Check, candidate: str | None, around: Surroundings, ledger: Ledger, *, run_commands: bool) -> Ran:
    if (workspace := around.workspace) is None:
        return Ran(Verdict("unverified", "cannot_run", "Nothing is run from a zip. Check the plan in its own folder."))
    if unfit := unfit_name(check, candidate):
        return Ran(unfit)
    if check.kind == "pattern":
        return Ran(search(check, candidate, workspace))
    if not run_commands:
        return Ran(Verdict("unverified", "not_run", "Its command was not run. Add --run-commands to scorecard check."))
    if check.kind == "tests":
        with ledger.reading() as book:
            inventory = inventory_of(book, history_of(book, around.project), check, candidate)
        return run_tests(check, candidate, workspace, inventory, ledger.clock)
    return run_command(check, candidate, workspace.folder)
