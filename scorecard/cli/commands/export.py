"""`scorecard export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from scorecard.base.wording import printable
from scorecard.cli.builds import TrialsOption
from scorecard.cli.governance.options import LedgerOption, load_with_ledger
from scorecard.cli.printing import ForceOption, StudyPath

_KINDS = "A report (.html), slides (.pptx), notebook (.ipynb), workbook (.xlsx), memo (.md), .json or .zip."
_HOLDS_TEXTS = " It holds the plan and the trial files as they are, with any prompts, answers and error messages."
_HOLDS_A_TABLE = " It holds the plan over one table of the trials that were judged, with their error messages."


def export(
    study: StudyPath,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help=_KINDS)],
    trials: TrialsOption = None,
    ledger: LedgerOption = None,
    force: ForceOption = False,
) -> None:
    """Write a report, slides, a notebook, a workbook, a memo, the result or the whole study as one file."""
    from scorecard import api
    from scorecard.exports.formats import format_of

    format_of(output)  # a wrong name need not wait for a large study to load
    api.export(load_with_ledger(study, ledger, trials), output, force=force)
    holds = "" if output.suffix.lower() != ".zip" else _HOLDS_A_TABLE if trials else _HOLDS_TEXTS
    print(f"Wrote {printable(str(output))}.{holds}", file=sys.stderr)
