"""What the commands share in CI: a build's own results, and `--require`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard.base.errors import check_candidates, refusal
from scorecard.base.wording import quoted, series
from scorecard.cli.governance.options import ledger_at, load_with_ledger
from scorecard.cli.printing import Format, print_report
from scorecard.cli.running import GATE_SAID_NO, emit

if TYPE_CHECKING:
    from scorecard.confidence.required.standing import Required
    from scorecard.study.study import Study

TrialsOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--trials",
        metavar="FILE",
        help="A build's results, which replace the trials of the candidates that they hold. May be repeated.",
    ),
]
_NO_LEDGER = (
    "no ledger with a record of this study was read, so --require judges neither the freeze nor the study-wide checks. "
    "Name the ledger with --ledger."
)


def load_for(required: Sequence[str], path: Path, ledger: Path | None, trials: Sequence[Path] | None) -> "Study":
    if required:
        ledger_at(ledger, plan=path)  # refuses if another ledger is known to have the study
    study = load_with_ledger(path, ledger, trials)
    check_candidates((("--require", name) for name in required), list(study.facts))
    if study.build:
        _check_is_judged(required, study, study.build.candidates)
    return study


def _check_is_judged(required: Sequence[str], study: "Study", held: Sequence[str]) -> None:
    """Or a build would pass on a candidate's old trials, or against itself."""
    rules = study.rules
    if stale := [name for name in required if name not in held]:
        found = f"the files of --trials hold {series(list(map(quoted, held)))}, and no trial of {quoted(stale[0])}"
        raise refusal("--require", f"{found}, whose old trials would be judged. Check the build and its names.")
    is_relative = any(each.margin for each in rules.metrics.values()) or rules.requirements.max_worse_cases is not None
    if is_relative and list(dict.fromkeys(required)) == [rules.incumbent]:
        cause = (
            f"the build replaces the incumbent, {quoted(required[0])}, so nothing is left to hold it to its margins."
        )
        fix = "Give the incumbent another name in the plan, with candidate or rename on its source."
        raise refusal("--require", f"{cause} {fix}")


def print_opening(build: Sequence["Required"], output: Format, *, with_gates: bool) -> None:
    from scorecard.confidence.required.report import opening

    print_report(opening(build, with_gates=with_gates), output)
    emit("\n")


def exit_unless_passed(build: Sequence["Required"]) -> None:
    from scorecard.confidence.required.report import refusals

    against = refusals(build)
    for said in [*against, *([] if build[0].outcome.study.checklist.is_on_record else [_NO_LEDGER])]:
        print(f"scorecard: {said}", file=sys.stderr)
    if against:
        raise typer.Exit(GATE_SAID_NO)
