"""`scorecard freeze`, `check` and `attest`."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.base.errors import refusal
from scorecard.base.files.writing import undone_on_failure, write_whole
from scorecard.base.wording import printable
from scorecard.cli.governance.calls import print_json
from scorecard.cli.governance.guards import DeclaredAgent, VoidOption, asking_before_voiding, check_is_a_person
from scorecard.cli.governance.options import LedgerOption, PlanPath, governed_plan, say_recorded, to_repeat
from scorecard.cli.printing import Format, FormatOption, print_report, print_sentence
from scorecard.cli.running import GATE_SAID_NO

if TYPE_CHECKING:
    import os

    from scorecard.governance.ledger.events import Event
    from scorecard.governance.ledger.governed_study import GovernedStudy
    from scorecard.governance.ledger.store import Ledger
    from scorecard.plan.checklist import CheckResult


CheckId = Annotated[str, typer.Argument(metavar="CHECK", help="The id of a judge or manual check.")]
CandidateOption = Annotated[str | None, typer.Option(metavar="ID", help="For a check with each_candidate.")]


class EntryVerdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"


def freeze(
    plan: PlanPath,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why the rules changed. A new version needs it.")] = "",
    new_version: Annotated[
        str | None, typer.Option(metavar="NAME", help="First write this version into the plan's file.")
    ] = None,
    void_decision: VoidOption = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Record the plan's rules, best before any trial exists."""
    from scorecard.governance.checklist import actions
    from scorecard.governance.checklist.report import freeze_report
    from scorecard.governance.release.decision.guard import check_before_freezing
    from scorecard.selection.records.checklist import freeze_record

    governed = governed_plan(plan, ledger, read_trials=False)
    if not void_decision:
        with asking_before_voiding():
            check_before_freezing(governed, new_version or governed.version)
    with nullcontext(governed) if new_version is None else _as_version(plan, new_version, governed.ledger) as governed:
        event, frozen, blind_spots = actions.freeze(governed, reason)
    if output is Format.JSON:
        print_json(freeze_record(frozen))
    else:
        print_report(freeze_report(governed, frozen, blind_spots), output)
    if event:
        say_recorded(event, governed.ledger)
    else:
        print("It was frozen already, so nothing was recorded.", file=sys.stderr)


@contextmanager
def _as_version(plan: Path, version: str, ledger: "Ledger") -> "Iterator[GovernedStudy]":
    """The plan with that version written into it. A freeze that is refused leaves the file as it was."""
    from scorecard.governance.ledger.events import FreezeEvent
    from scorecard.governance.ledger.governed_study import governed_at
    from scorecard.governance.ledger.history import history_of
    from scorecard.workspace.revising.new_version import with_version

    with ledger.reading() as tx:  # before the plan is read, since someone may save it while this waits
        earlier = len(tx.events)
    if (governed := governed_at(plan, ledger, read_trials=False)).archive:
        raise refusal("--new-version", "a zip is never rewritten. Change the version in its plan, and zip it again.")
    if not os.access(plan, os.W_OK):
        raise refusal(printable(str(plan)), "it is read-only, so its version cannot be set. Check its rights.")
    edited = with_version(governed.file, version)

    @contextmanager
    def is_frozen() -> Iterator[bool]:
        with ledger.reading() as tx:
            yield any(each.number > earlier for each in history_of(tx, governed).of_kind(FreezeEvent))

    with undone_on_failure(plan, edited, unless=is_frozen()):
        write_whole(plan, edited)
        yield governed_at(plan, ledger, read_trials=False)


def check(
    plan: PlanPath,
    run_commands: Annotated[
        bool, typer.Option("--run-commands", help="Run the plan's commands, with your rights. Read them first.")
    ] = False,
    void_decision: VoidOption = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Go through the checklist, and record the run. Exit 1 unless every study-wide check passed."""
    from scorecard.governance.checklist import actions, report
    from scorecard.governance.release.decision.guard import DecisionGuard

    governed, announce = governed_plan(plan, ledger), partial(print, file=sys.stderr)
    with asking_before_voiding("To keep it, check the plan in its own folder with --run-commands. "):
        event, run = actions.check(governed, DecisionGuard(void_decision), run_commands=run_commands, announce=announce)
    if output is Format.JSON:
        print_json(report.as_record(run))
    else:
        print_report(report.report_of(run), output)
    say_recorded(event, governed.ledger)
    if event.outputs:
        where = f" --ledger {shlex.quote(str(named))}" if (named := to_repeat(governed.ledger, ledger)) else ""
        print(f"What the commands printed: scorecard ledger show {event.number}{printable(where)}", file=sys.stderr)
    if not run.checklist.holds:
        raise typer.Exit(GATE_SAID_NO)


def attest(
    plan: PlanPath,
    check_id: CheckId,
    verdict: Annotated[EntryVerdict, typer.Argument(metavar="pass|fail", case_sensitive=False, help="The verdict.")],
    by: Annotated[str, typer.Option(metavar="NAME", help="The person or the model whose verdict it is.")],
    candidate: CandidateOption = None,
    anchor: Annotated[str | None, typer.Option(metavar="NAME", help="The anchor that a judge cites.")] = None,
    evidence: Annotated[Path | None, typer.Option(metavar="FILE", help="The grounds. A judge needs them.")] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="A remark, shown with the evidence.")] = "",
    void_decision: VoidOption = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Record a judge's verdict or a person's sign-off."""
    from scorecard.governance.checklist import actions
    from scorecard.governance.checklist.entries import EntryInput
    from scorecard.governance.ledger.plan_folder import read_limited
    from scorecard.governance.release.decision.guard import DecisionGuard
    from scorecard.readers.files import File

    file = File(printable(evidence.name), read_limited(evidence, str(evidence))) if evidence else None
    entry = EntryInput(
        check=check_id, verdict=verdict.value, by=by, candidate=candidate, anchor=anchor, evidence=file, note=note
    )
    governed = governed_plan(plan, ledger)
    with asking_before_voiding():
        _say_entered(governed.ledger, *actions.attest(governed, entry, DecisionGuard(void_decision)), output)


def overrule(
    plan: PlanPath,
    check_id: CheckId,
    by: Annotated[str, typer.Option(metavar="NAME", help="The owner who overrules it.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why. Approvers and the bundle show it.")],
    candidate: CandidateOption = None,
    agent: DeclaredAgent = False,
    void_decision: VoidOption = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Set aside someone's failed verdict or sign-off. The check still needs a pass."""
    from scorecard.governance.checklist import actions
    from scorecard.governance.checklist.entries import OverruleInput
    from scorecard.governance.release.decision.guard import DecisionGuard

    check_is_a_person(agent, "overrules a failure")
    governed = governed_plan(plan, ledger)
    given = OverruleInput(check=check_id, by=by, reason=reason, candidate=candidate)
    with asking_before_voiding():
        _say_entered(governed.ledger, *actions.overrule(governed, given, DecisionGuard(void_decision)), output)


def _say_entered(ledger: "Ledger", event: "Event", result: "CheckResult", output: Format) -> None:

    from scorecard.governance.checklist.report import after_entry

    if output is Format.JSON:
        print_json(result.as_record())
    else:
        print_sentence(after_entry(result), output)
    say_recorded(event, ledger)
