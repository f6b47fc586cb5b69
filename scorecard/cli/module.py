"""`python -m scorecard`: format 1's own command line, or any command of `scorecard`."""

import sys
from os.path import realpath
from pathlib import Path
from typing import Annotated

import typer

from scorecard.base import bundled
from scorecard.base.errors import refusal
from scorecard.base.files.writing import OutputKind, check_not_an_input, write_output
from scorecard.cli.governance.options import ledger_path, load_with_ledger
from scorecard.cli.printing import ForceOption
from scorecard.cli.registry import COMMANDS, app_for
from scorecard.cli.running import emit, run

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def evaluate_fixture(
    fixture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The study to evaluate.", show_default="the bundled example")
    ] = None,
    json_output: Annotated[Path | None, typer.Option(metavar="PATH", help="Also write the result here.")] = None,
    force: ForceOption = False,
) -> None:
    """Print a study's result as JSON. The commands of scorecard work here too."""
    from scorecard.selection.outcome import select
    from scorecard.selection.records.result import as_json

    path = fixture or bundled.FIRST_EXAMPLE
    study = load_with_ledger(path, None)
    result = as_json(select(study))
    if json_output:
        if realpath(json_output) in [realpath(path), *(realpath(path.parent / file.name) for file in study.inputs)]:
            raise refusal("--json-output", f"{json_output} is one of the study's own files. Choose another name.")
        check_not_an_input(json_output, [ledger_path(None, path), ledger_path(None, None)])
        write_output(json_output, result.encode(), OutputKind.RESULT, force=force)
    emit(result)


def main() -> None:
    arguments = sys.argv[1:]
    run(app_for(arguments) if arguments and arguments[0] in COMMANDS else app, "python -m scorecard", arguments)
