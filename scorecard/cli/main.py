"""The `scorecard` command."""

import sys
from collections.abc import Callable

import typer

from scorecard.cli import evidence, ledger, release, review
from scorecard.cli.analyze import analyze
from scorecard.cli.anonymize import anonymize
from scorecard.cli.checks import attest, check, freeze
from scorecard.cli.compare import compare
from scorecard.cli.diff import diff
from scorecard.cli.evaluate import evaluate
from scorecard.cli.export import export
from scorecard.cli.results import import_, init
from scorecard.cli.running import run
from scorecard.cli.schema import schema
from scorecard.cli.ui import ui

app = typer.Typer(
    help="Choose an AI model from your own evaluation trials, and defend the choice.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
COMMANDS: dict[str, Callable[..., None]] = {
    "evaluate": evaluate,
    "analyze": analyze,
    "compare": compare,
    "ui": ui,
    "init": init,
    "import": import_,
    "anonymize": anonymize,
    "export": export,
    "freeze": freeze,
    "check": check,
    "attest": attest,
    "diff": diff,
    "schema": schema,
}
GROUPS = {"review": review.app, "evidence": evidence.app, "release": release.app, "ledger": ledger.app}
for name, command in COMMANDS.items():
    app.command(name)(command)
for name, group in GROUPS.items():
    app.add_typer(group, name=name)


def main() -> None:
    run(app, "scorecard", sys.argv[1:])
