"""`scorecard release triage` and `keep`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from scorecard.base.errors import Problems, refusal
from scorecard.base.files.writing import (
    OutputKind,
    check_is_new,
    check_not_an_input,
    undone_on_failure,
    write_output,
    write_whole,
)
from scorecard.base.wording import count, printable
from scorecard.cli.governance.calls import calling, files_at
from scorecard.cli.governance.options import LedgerOption, StudyOption
from scorecard.cli.printing import ForceOption, Format, FormatOption

EarlierManifest = Annotated[
    str | None, typer.Option("--manifest", metavar="DIGEST", help="An earlier release.", show_default="the latest")
]


def triage(
    sheet: Annotated[Path, typer.Option("--output", "-o", metavar="LIST.csv", help="The list to write.")],
    observations: Annotated[
        list[Path] | None, typer.Argument(metavar="[OBSERVATIONS]...", help="Files to take inputs and outputs from.")
    ] = None,
    manifest: EarlierManifest = None,
    study: StudyOption = None,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
    force: ForceOption = False,
) -> None:
    """List the canary's failed cases, for a person to triage and de-identify."""
    from scorecard.governance.release.canary.rules import canary_rules
    from scorecard.governance.release.canary.triage import to_keep, waiting_in, waiting_of, worksheet
    from scorecard.governance.release.report import HOW_TO_TRIAGE, in_brief
    from scorecard.governance.release.results import TriageResult
    from scorecard.governance.release.rollouts import rollouts_in
    from scorecard.readers.tables.writing import as_csv

    with calling(study, ledger, output) as call:
        check_not_an_input(sheet, [*(observations or []), call.ledger.path, *([Path(study)] if study else [])])
        name = call.study()
        with call.ledger.reading() as tx:
            rollouts = rollouts_in(tx, name)
            waiting = waiting_of(tx, canary_rules(tx, rollouts.observed(manifest)))
            if manifest is None and waiting.cases.empty:
                waiting = next(iter(waiting_in(tx, rollouts)), waiting)
        cases, rollout = len(waiting.cases), waiting.rules.rollout
        listed = as_csv(worksheet(call.ledger, waiting, files_at(observations or [])))
        write_output(sheet, listed, OutputKind.FAILED_CASES, force=force, private=True)
        headline = f"Wrote {count(cases, 'failed case')} of {rollout.route.model} to {printable(str(sheet))}."
        result = TriageResult(**call.done(left=[to_keep(str(sheet), rollout)] if cases else []), cases=cases)
        call.finish(result, in_brief(name, "Triage", headline, HOW_TO_TRIAGE))


def keep(
    sheet: Annotated[Path, typer.Argument(metavar="LIST", help="The list from triage, filled in.")],
    by: Annotated[str, typer.Option(metavar="NAME", help="Who triaged and de-identified it.")],
    new_version: Annotated[str, typer.Option(metavar="NAME", help="The version of the next plan.")] = "",
    plan: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="PLAN", help="The next plan, to write beside this one.")
    ] = None,
    manifest: EarlierManifest = None,
    study: StudyOption = None,
    output: FormatOption = Format.TABLE,
    ledger: LedgerOption = None,
) -> None:
    """Record a triage, and write the plan's next version, in which the kept cases must pass."""
    from scorecard.governance.ledger.events import FreezeEvent
    from scorecard.governance.ledger.history import history_of
    from scorecard.governance.ledger.report import what
    from scorecard.governance.release.canary import triage as failed
    from scorecard.governance.release.decision.choice import parse_person, parse_required
    from scorecard.governance.release.report import in_brief
    from scorecard.governance.release.results import KeptCasesResult
    from scorecard.governance.release.rollouts import rollouts_in
    from scorecard.readers.files import read_file
    from scorecard.workspace.revising.new_version import with_must_pass

    name = parse_required("--by", by, parse_person, "the name of whoever triaged it", problems := Problems())
    problems.raise_if_any()
    with calling(study, ledger, output) as call:
        of_study, detail, next_plan = call.study(), "", b""
        with call.ledger.reading() as tx:
            file = read_file(sheet, sheet.name)
            rules, chosen = failed.read_for_its_release(tx, rollouts_in(tx, of_study), manifest, file)
        cases = failed.kept_cases(rules.rollout, chosen)
        if chosen.kept or (plan and cases):
            if not plan or not new_version:
                raise refusal(
                    "-o", "the kept cases go into the plan's next version. Give -o PLAN and --new-version NAME."
                )
            check_is_new(plan, "a change to the approved plan would void its approvals")
            governed = call.governed()
            failed.check_are_new(chosen, rules.rollout, governed)
            with call.ledger.reading() as tx:
                frozen = [each.version for each in history_of(tx, governed).of_kind(FreezeEvent)]
            next_plan = with_must_pass(governed.file, new_version, frozen, cases)
            detail = (
                f"Wrote {printable(str(plan))}, in which {count(len(cases), 'case')} of this release must pass. Add "
                "their de-identified inputs to your evaluation under those ids: nobody is eligible until they are run."
            )
        with ExitStack() as undo, call.ledger.writing() as tx:
            event = failed.record(tx, rules.rollout, chosen, name, new_version if next_plan else None)
            if plan and next_plan:
                undo.enter_context(undone_on_failure(plan, next_plan, unless=call.ledger.has_recorded(event)))
                write_whole(plan, next_plan)
        failed.forget_texts(call.ledger, of_study, rules)
        result = KeptCasesResult(**call.done(event), must_pass=cases)
        call.finish(result, in_brief(of_study, "Triage", what(event), detail), event)
