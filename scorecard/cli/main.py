"""The `scorecard` command."""

import sys

import typer

from scorecard.cli.evaluate import evaluate
from scorecard.cli.running import run
from scorecard.cli.ui import ui

app = typer.Typer(
    help="Choose an AI model from your own evaluation trials, and defend the choice.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
COMMANDS = (evaluate, ui)
for command in COMMANDS:
    app.command()(command)


def main() -> None:
    run(app, "scorecard", sys.argv[1:])
