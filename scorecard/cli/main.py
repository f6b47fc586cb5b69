"""The `scorecard` command."""

import sys

from scorecard.cli.interruption import without_a_traceback


def main() -> None:
    with without_a_traceback():
        from scorecard.cli.registry import app_for
        from scorecard.cli.running import run

        run(app_for(sys.argv[1:]), "scorecard", sys.argv[1:])
