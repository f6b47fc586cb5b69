"""`scorecard release decide`, `approve`, `reject`, `manifest` and `verify`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from scorecard.base.wording import printable
from scorecard.cli.governance.calls import Call, calling, print_json
from scorecard.cli.governance.evidence import PrivateKey, PublicKey
from scorecard.cli.governance.guards import DeclaredAgent, check_is_a_person
from scorecard.cli.governance.options import LedgerOption, StudyOption
from scorecard.cli.printing import Format, FormatOption, print_report
from scorecard.cli.running import GATE_SAID_NO

if TYPE_CHECKING:
    from scorecard.governance.ledger.events import Event
    from scorecard.governance.release.decision.state import ReleaseState

_ONLY_A_PERSON = "decides, approves or rejects"

Role = Annotated[str, typer.Option("--role", metavar="ROLE", help="One of the plan's roles.")]
By = Annotated[str, typer.Option("--by", metavar="NAME", help="Your name, for a role that has no keys.")]
ApproversKey = Annotated[
    Path | None, typer.Option("--key", metavar="NAME.pem", help="Your private key, for a role that has keys.")
]
Read = Annotated[
    str | None, typer.Option("--decision", metavar="DIGEST", help="Refuse unless the latest is the one that you read.")
]


def _finish(call: Call, event: "Event | None", state: "ReleaseState", *, in_full: bool) -> None:
    from scorecard.governance.release.decision.report import report_of
    from scorecard.governance.release.decision.state import the_decision
    from scorecard.governance.release.next_steps import next_steps
    from scorecard.governance.release.results import DecisionResult, of_decision

    decided = the_decision(state)
    result = DecisionResult(**call.done(event, next_steps(state)), decision=of_decision(decided))
    call.finish(result, report_of(state.governed, decided, in_full=in_full), event)
    if event is None:
        print("The ledger had that already, so nothing was recorded.", file=sys.stderr)


def decide(
    candidate: Annotated[str, typer.Argument(metavar="CANDIDATE", help="An eligible candidate.")],
    owner: Annotated[str, typer.Option(metavar="NAME", help="The person who decides.")],
    model_version: Annotated[str, typer.Option(metavar="VERSION", help="Exactly, as the gateway names it.")],
    rationale: Annotated[str, typer.Option(metavar="TEXT", help="Why this one.")],
    valid_until: Annotated[str, typer.Option(metavar="DATE", help="Its last day, or the days from today: 180d.")],
    trigger: Annotated[list[str], typer.Option(metavar="TEXT", help="What calls for a new evaluation. Repeatable.")],
    risk: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A residual risk, besides deferred threads. Repeatable.")
    ] = None,
    cannot_pin: Annotated[
        str, typer.Option(metavar="TEXT", help="Why the version has no date or revision. It becomes a residual risk.")
    ] = "",
    study: StudyOption = None,
    agent: DeclaredAgent = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Record who chose which candidate, and why. Exit 1 unless the final gate passes and it is eligible."""
    from scorecard.governance.release.decision.choice import DecisionInput
    from scorecard.governance.release.decision.decide import record_decision

    check_is_a_person(agent, _ONLY_A_PERSON)
    choice = DecisionInput(
        candidate=candidate,
        owner=owner,
        model_version=model_version,
        rationale=rationale,
        valid_until=valid_until,
        triggers=trigger,
        risks=risk or [],
        cannot_pin=cannot_pin,
    )
    with calling(study, ledger, output) as call:
        _finish(call, *record_decision(call.governed(), choice), in_full=True)


def _answer(
    call: Call, verdict: Literal["approve", "reject"], role: str, by: str, key: Path | None, note: str, read: str | None
) -> None:
    from scorecard.governance.release.decision.approvals import ApprovalInput, answer
    from scorecard.governance.signing.keys import read_private_key

    private = read_private_key(key) if key else None
    given = ApprovalInput(verdict=verdict, role=role, by=by, key=private, note=note, decision=read)
    _finish(call, *answer(call.governed(), given), in_full=False)


def approve(
    role: Role,
    by: By = "",
    key: ApproversKey = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="A remark, kept with the approval.")] = "",
    decision: Read = None,
    study: StudyOption = None,
    agent: DeclaredAgent = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Approve the latest decision for one role. Its owner cannot."""
    check_is_a_person(agent, _ONLY_A_PERSON)
    with calling(study, ledger, output) as call:
        _answer(call, "approve", role, by, key, note, decision)


def reject(
    role: Role,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why.")],
    by: By = "",
    key: ApproversKey = None,
    decision: Read = None,
    study: StudyOption = None,
    agent: DeclaredAgent = False,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Reject the latest decision for one role. The owner must then decide again."""
    check_is_a_person(agent, _ONLY_A_PERSON)
    with calling(study, ledger, output) as call:
        _answer(call, "reject", role, by, key, reason, decision)


def manifest(
    key: PrivateKey,
    bundle: Annotated[Path, typer.Option("--output", "-o", metavar="BUNDLE", help="A new folder, or a .zip.")],
    rollback_to: Annotated[
        str | None,
        typer.Option(metavar="BUNDLE|off", help="The rollback target.", show_default="the live release, or else off"),
    ] = None,
    study: StudyOption = None,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Write the signed manifest of the approved decision, with all that verifying it takes."""
    from scorecard.document.blocks import Finding, Report
    from scorecard.governance.checklist.report import heading
    from scorecard.governance.release.manifest.make import make_manifest
    from scorecard.governance.release.manifest.report import manifest_table
    from scorecard.governance.release.manifest.targets import Target
    from scorecard.governance.release.next_steps import first_step
    from scorecard.governance.release.results import ManifestResult
    from scorecard.governance.signing.keys import read_private_key

    target: Target = None
    if rollback_to is not None:
        target = "off" if rollback_to.lower() == "off" else Path(rollback_to)
    with calling(study, ledger, output) as call:
        governed = call.governed()
        event, made = make_manifest(governed, read_private_key(key), target, bundle)
        holds = "It holds the plan and the trial files, with any prompts and answers in them."
        found = Finding(f"Wrote {printable(str(bundle))}.", holds)
        result = ManifestResult(**call.done(event, first_step(made)), digest=made.digest, manifest=made.manifest)
        call.finish(result, Report(heading(governed), found, [manifest_table(made.manifest, made.digest)], []), event)


def verify(
    bundle: Annotated[Path, typer.Argument(metavar="BUNDLE", help="The folder or the zip that manifest wrote.")],
    key: PublicKey,
    deployed: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="Also check the prompts, tools and settings there.", exists=True, file_okay=False
        ),
    ] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Check a bundle and work its result out again, offline and without the ledger. Exit 1 if it fails or expired."""
    from scorecard.governance.ledger import clock
    from scorecard.governance.release.manifest.bundle import read_bundle
    from scorecard.governance.release.manifest.report import report_of
    from scorecard.governance.release.manifest.verify import verify_bundle
    from scorecard.governance.release.results import of_verification
    from scorecard.governance.signing.keys import read_public_key

    trusted = read_public_key(key)
    found = verify_bundle(read_bundle(bundle), trusted, clock.today(), deployed)
    if output is Format.JSON:
        print_json(of_verification(found))
    else:
        print_report(report_of(printable(str(bundle)), found, has_deployed=bool(deployed)), output)
    if found.faults:
        raise typer.Exit(GATE_SAID_NO)
