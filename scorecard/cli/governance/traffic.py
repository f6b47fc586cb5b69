"""`scorecard release promote`, `canary`, `withdraw`, `rollback`, `route` and `status`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.base.errors import Problem, ScorecardError
from scorecard.base.wording import printable
from scorecard.cli.governance.calls import Call, ManifestOption, calling, files_at
from scorecard.cli.governance.guards import DeclaredAgent, check_is_a_person
from scorecard.cli.governance.options import LedgerOption, StudyOption
from scorecard.cli.printing import Format, FormatOption
from scorecard.cli.running import GATE_SAID_NO

if TYPE_CHECKING:
    from scorecard.governance.release.moves import TrafficMove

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
    from scorecard.document.blocks import Finding, Heading, Report
    from scorecard.governance.release import report as rollout
    from scorecard.governance.release.next_steps import after_a_move

    routing, study = moved.routing, moved.rollouts.study
    headline = rollout.what(moved.event) if moved.event else "Nothing moved: the ledger had it there already."
    found = Finding(headline, f"Wrote {printable(str(moved.path))}: {rollout.shares(routing['shares'])}")
    report = Report(Heading(study, "Release", study), found, [], [])
    call.finish(
        {"routing": routing, "routing_file": str(moved.path)}, report, after_a_move(moved.rollouts), moved.event
    )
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
        _say_moved(call, moves.promote(call.ledger, call.project(), routing))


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
            if study is None and routing:  # the file says which
                call.named = (read_routing(routing) or {}).get("study")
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
    if found["rolled_back"]:
        return Problem(
            printable(str(routing)), f"it was rolled back before, and is unchanged: {shares(found['shares'])}"
        )
    written = roll_back_the_file(routing, found)
    fix = "That is not recorded: run this again once the ledger works."
    return Problem(printable(str(routing)), f"it WAS rolled back: {shares(written['shares'])} {fix}")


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
    from scorecard.document.blocks import Heading, Report
    from scorecard.governance.release.canary import report as words
    from scorecard.governance.release.canary.observe import observe
    from scorecard.governance.release.next_steps import after_a_verdict
    from scorecard.governance.release.report import traffic

    with calling(study, ledger, output) as call:
        event, rollout, found = observe(call.ledger, call.study(), files_at(observations), words.explain, manifest)
        about = (
            f"{rollout.manifest.model_version}, stage {rollout.stage} ({traffic(rollout.stages[rollout.stage - 1])})"
        )
        finding = words.finding(found, is_last_stage=rollout.is_at_last_stage)
        report = Report(Heading("Canary", about, about), finding, words.tables(found), [*words.caveats(found)])
        record = found | {"manifest": rollout.digest, "stage": rollout.stage, "reasons": words.reasons(found)}
        call.finish(record, report, after_a_verdict(rollout), event)
    if found["verdict"] != "promote":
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
    from scorecard.document.blocks import Finding, Heading, Report
    from scorecard.governance.release import report as rollout
    from scorecard.governance.release.canary import refused_files

    check_is_a_person(agent, "withdraws observations")
    with calling(study, ledger, output) as call:
        event = refused_files.withdraw(call.ledger, name := call.study(), number, by, reason)
        report = Report(Heading(name, "Release", name), Finding(printable(rollout.what(event))), [], [])
        call.finish({"file": event.data["file"]}, report, event=event)


def status(study: StudyOption = None, output: FormatOption = Format.TABLE, ledger: LedgerOption = None) -> None:
    """Say what is live, where the decision stands, and what is about to expire."""
    from scorecard.document.blocks import Finding, Heading, Report
    from scorecard.governance.release import report as rollout
    from scorecard.governance.release.decision import report as decision
    from scorecard.governance.release.decision.state import read_release_state
    from scorecard.governance.release.next_steps import next_steps
    from scorecard.governance.release.status import read_status

    with calling(study, ledger, output) as call:
        name, standing = call.study(), None
        now = read_status(call.ledger, name)
        with suppress(ScorecardError):  # what is live matters most when something else is broken
            standing = read_release_state(call.ledger, call.project())
        decided, shown = standing and standing.decided, now.rollouts.current or now.rollouts.latest
        said = [str(decision.finding(decided))] if decided else []
        said += (
            [] if standing else ["The study cannot be read, so the decision is not shown. scorecard evaluate says why."]
        )
        headline, detail = rollout.finding(now)
        grids = [
            *([rollout.stages(shown)] if shown else []),
            rollout.dates(now),
            *(decision.tables(decided) if decided else []),
        ]
        report = Report(
            Heading(name, "Release", name),
            Finding(headline, "\n".join(filter(None, [detail, *rollout.warnings(now), *said]))),
            [grid for grid in grids if grid.rows],
            [*decision.caveats(decided.decision, decided.approvals)] if decided else [],
        )
        record = rollout.as_record(now) | {"decision": decided and decision.as_record(decided)}
        call.finish(record, report, next_steps(standing, call.ledger) if standing else [])
