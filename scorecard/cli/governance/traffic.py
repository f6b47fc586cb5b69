"""`scorecard release promote`, `canary`, `withdraw`, `rollback`, `route` and `status`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.base.errors import Problem, ScorecardError
from scorecard.base.wording import printable
from scorecard.cli.governance.calls import Call, calling, files_at
from scorecard.cli.governance.guards import DeclaredAgent, check_is_a_person
from scorecard.cli.governance.options import LedgerOption, StudyOption
from scorecard.cli.printing import Format, FormatOption
from scorecard.cli.running import GATE_SAID_NO

if TYPE_CHECKING:
    from scorecard.governance.release.moves import TrafficMove

ManifestOption = Annotated[
    str | None,
    typer.Option(
        "--manifest", metavar="DIGEST", help="An earlier release that has its traffic back.", show_default=False
    ),
]
RoutingOption = Annotated[
    Path | None,
    typer.Option(
        "--routing",
        metavar="FILE",
        help="The file that the gateway reads.",
        show_default="where it was last written, or routing.json beside the ledger",
    ),
]


def _say_moved(call: Call, moved: "TrafficMove") -> None:
    from scorecard.governance.ledger.report import what
    from scorecard.governance.release.next_steps import after_a_move
    from scorecard.governance.release.report import in_brief, shares
    from scorecard.governance.release.results import RoutingResult

    headline = what(moved.event) if moved.event else "Nothing moved: the ledger had it there already."
    detail = f"Wrote {printable(str(moved.path))}: {shares(moved.routing.shares)}"
    done = call.done(moved.event, after_a_move(moved.rollouts))
    result = RoutingResult(**done, routing=moved.routing, routing_file=str(moved.path))
    call.finish(result, in_brief(moved.rollouts.study, "Release", headline, detail), moved.event)
    if moved.warning:
        print(f"scorecard: {moved.warning}", file=sys.stderr)


def promote(
    routing: RoutingOption = None,
    study: StudyOption = None,
    agent: DeclaredAgent = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Go to the next stage, and rewrite the routing file. Exit 1 unless the latest verdict is to promote."""

    from scorecard.governance.release import moves

    check_is_a_person(agent, "promotes")
    with calling(study, ledger, output) as call:
        _say_moved(call, moves.promote(call.governed(), routing))


def rollback(
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the record.")] = "",
    routing: RoutingOption = None,
    manifest: ManifestOption = None,
    study: StudyOption = None,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Give all traffic to the rollback target. It needs no verdict, key or plan."""
    from scorecard.governance.ledger.store import UnusableError
    from scorecard.governance.release import moves
    from scorecard.governance.release.routing_file import read_routing

    with calling(study, ledger, output) as call:
        try:
            if study is None and routing and (found := read_routing(routing)):  # the file says which
                call.named = found.study
            moved = moves.roll_back(call.ledger, call.study(), reason, routing, manifest)
        except UnusableError as error:
            raise ScorecardError([*error.problems, _without_the_ledger(routing)]) from None
        _say_moved(call, moved)


def _without_the_ledger(routing: Path | None) -> Problem:
    from scorecard.governance.release.moves import roll_back_the_file
    from scorecard.governance.release.report import shares
    from scorecard.governance.release.routing_file import read_routing

    if routing is None or (found := read_routing(routing)) is None:
        return Problem("--routing", "nothing was rolled back. To do it without the ledger, name the routing file.")
    if found.rolled_back:
        return Problem(printable(str(routing)), f"it was rolled back before, and is unchanged: {shares(found.shares)}")
    roll_back_the_file(routing, found)
    fix = "That is not recorded: run this again once the ledger works."
    return Problem(printable(str(routing)), f"it WAS rolled back: {shares(found.on_rollback)} {fix}")


def route(
    routing: RoutingOption = None,
    study: StudyOption = None,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Write the routing file again, as the ledger has it: when it is lost, or belongs elsewhere."""
    from scorecard.governance.release.moves import write_again

    with calling(study, ledger, output) as call:
        _say_moved(call, write_again(call.ledger, call.study(), routing))


def canary(
    observations: Annotated[list[Path], typer.Argument(metavar="OBSERVATIONS...", help="Files from production.")],
    manifest: ManifestOption = None,
    study: StudyOption = None,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Add production observations, and answer promote, hold or roll back. Exit 1 unless it is promote."""
    from scorecard.governance.release.canary.observe import observe
    from scorecard.governance.release.canary.report import reasons, report_of
    from scorecard.governance.release.next_steps import after_a_verdict
    from scorecard.governance.release.results import CanaryResult

    with calling(study, ledger, output) as call:
        event, rollout, found = observe(call.ledger, call.study(), files_at(observations), manifest)
        said = call.done(event, after_a_verdict(rollout)) | dict(found)
        result = CanaryResult(**said, manifest=rollout.digest, stage=rollout.stage, reasons=reasons(found))
        call.finish(result, report_of(found, rollout), event)
    if found.verdict != "promote":
        raise typer.Exit(GATE_SAID_NO)


def withdraw(
    number: Annotated[int, typer.Argument(metavar="EVENT", help="The event of the refusal, as status gives it.")],
    by: Annotated[str, typer.Option(metavar="NAME", help="Your name.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why this file need not count.")],
    study: StudyOption = None,
    agent: DeclaredAgent = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Withdraw a file of observations that was refused, so that it no longer bars promoting."""
    from scorecard.governance.ledger.report import what
    from scorecard.governance.release.canary import refused_files
    from scorecard.governance.release.report import in_brief
    from scorecard.governance.release.results import WithdrawalResult

    check_is_a_person(agent, "withdraws observations")
    with calling(study, ledger, output) as call:
        event = refused_files.withdraw(call.ledger, name := call.study(), number, by, reason)
        result = WithdrawalResult(**call.done(event), file=event.file)
        call.finish(result, in_brief(name, "Release", printable(what(event))), event)


def status(study: StudyOption = None, output: FormatOption = Format.TABLE, ledger: LedgerOption = None) -> None:
    """Say what is live, where the decision stands, and what is about to expire."""
    from scorecard.governance.release.decision.state import read_release_state
    from scorecard.governance.release.next_steps import next_steps
    from scorecard.governance.release.report import report_of
    from scorecard.governance.release.results import of_status
    from scorecard.governance.release.status import read_status

    with calling(study, ledger, output) as call:
        now, state = read_status(call.ledger, call.study()), None
        with suppress(ScorecardError):  # what is live matters most when something else is broken
            state = read_release_state(call.governed())
        done = call.done(left=next_steps(state) if state else [])
        call.finish(of_status(done, now, state.decided if state else None), report_of(now, state))
