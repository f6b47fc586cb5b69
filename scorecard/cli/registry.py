"""The commands, in the order of the help."""

from collections.abc import Sequence
from pkgutil import resolve_name

import typer

COMMANDS = {
    "evaluate": "commands.evaluate:evaluate",
    "analyze": "commands.analyze:analyze",
    "compare": "commands.compare:compare",
    "size": "commands.size:size",
    "next": "commands.next:next_",
    "ui": "commands.ui:ui",
    "studies": "commands.studies:app",
    "init": "commands.results:init",
    "import": "commands.results:import_",
    "anonymize": "commands.anonymize:anonymize",
    "export": "commands.export:export",
    "freeze": "governance.checklist:freeze",
    "check": "governance.checklist:check",
    "attest": "governance.checklist:attest",
    "overrule": "governance.checklist:overrule",
    "diff": "governance.diff:diff",
    "schema": "commands.schema:schema",
    "review": "governance.review:app",
    "evidence": "governance.evidence:app",
    "release": "governance.release:app",
    "ledger": "governance.ledger:app",
}


def app_for(arguments: Sequence[str]) -> typer.Typer:
    """With only the command that the arguments name, if any: to import and build all would slow each run."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_scorecard)
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        command = resolve_name(f"scorecard.cli.{COMMANDS[name]}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _scorecard() -> None:
    """Choose an AI model from your own evaluation trials, and defend the choice."""
