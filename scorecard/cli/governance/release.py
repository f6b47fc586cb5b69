"""`scorecard release`: from a decision to production."""

from collections.abc import Callable

import typer

from scorecard.cli.governance.decisions import approve, decide, manifest, reject, verify
from scorecard.cli.governance.failed_cases import keep, triage
from scorecard.cli.governance.traffic import canary, promote, rollback, route, status, withdraw

app = typer.Typer(help="Decide, approve, sign a manifest, and run the canary.")
_COMMANDS: list[Callable[..., None]] = [
    *(decide, approve, reject, manifest, verify),
    *(promote, canary, withdraw, rollback, route, status, triage, keep),
]
for command in _COMMANDS:
    app.command()(command)
