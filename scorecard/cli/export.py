"""`scorecard export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from scorecard.base.wording import printable
from scorecard.cli.governance.options import LedgerOption, ledger_to_read
from scorecard.cli.printing import ForceOption, StudyPath

_KINDS = "A report (.html), slides (.pptx), notebook (.ipynb), workbook (.xlsx), memo (.md), .json or .zip."
_HOLDS_TEXTS = " It holds the plan and the trial files as they are, with any prompts, answers and error messages."


def export(
    study: StudyPath,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help=_KINDS)],
    ledger: LedgerOption = None,
    force: ForceOption = False,
) -> None:
    """Write a report, slides, a notebook, a workbook, a memo, the result or the whole study as one file."""
    from scorecard import api
    from scorecard.exports.formats import format_of

    format_of(output)  # a wrong name need not wait for a large study to load
    api.export(api.load(study, ledger=ledger_to_read(study, ledger)), output, force=force)
    holds = _HOLDS_TEXTS if output.suffix.lower() == ".zip" else ""
    print(f"Wrote {printable(str(output))}.{holds}", file=sys.stderr)
