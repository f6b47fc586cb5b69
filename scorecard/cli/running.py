"""What all commands share: exit codes, error lines, and output that is whole or absent."""

import atexit
import gc
import json
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import NoReturn

import typer

from scorecard.base.errors import CodedError, ScorecardError, free_memory_of
from scorecard.base.wording import printable
from scorecard.cli import streams
from scorecard.cli.interruption import INTERRUPTED, without_a_traceback

GATE_SAID_NO = 1
BAD_INPUT = 2


def run(app: typer.Typer, name: str, arguments: Sequence[str]) -> NoReturn:
    if list(arguments[:1]) != ["ui"]:
        # Searching the libraries for garbage, as they are imported and again at the exit, is a fifth of a short run.
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)
    with streams.guarded(), without_a_traceback():
        try:
            sys.exit(_exit_code(app, name, arguments))
        except ScorecardError as error:
            from scorecard.cli.governance.spelling import with_flags

            _fail(str(with_flags(error)), error.code if isinstance(error, CodedError) else "bad_input", arguments)
        except typer.TyperException as error:
            _fail(f"{error.format_message()}\nSee {name} --help.", "usage", arguments)
        except MemoryError as error:
            free_memory_of(error)
            _fail(
                "this machine has too little free memory for it. Use fewer trials, or keep them in Parquet.",
                "bad_input",
                arguments,
            )
        except OSError as error:
            cause = printable(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
            _fail(f"{cause}. Check the path, its rights and the free space.", "bad_input", arguments)


def _exit_code(app: typer.Typer, name: str, arguments: Sequence[str]) -> int | None:
    try:
        code: int | None = app(list(arguments), prog_name=name, standalone_mode=False)
    except typer.Abort:
        code = INTERRUPTED
    if code == INTERRUPTED:  # typer itself turns most interruptions into this code
        raise KeyboardInterrupt
    return code


def _fail(message: str, code: str, arguments: Sequence[str]) -> NoReturn:
    print(f"scorecard error: {message}", file=sys.stderr)
    # Read from the arguments themselves, since it may be their parsing that failed.
    words = [part.lower() for argument in arguments for part in argument.split("=", 1)]
    if words[:1] in (["review"], ["release"]) and ("--format", "json") in pairwise(words):
        print(json.dumps({"ok": False, "code": code, "reason": message}), file=sys.stderr)
    sys.exit(BAD_INPUT)


def emit(text: str) -> None:
    sys.stdout.write(text)
