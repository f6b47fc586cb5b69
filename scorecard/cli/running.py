"""What all commands share: exit codes, error lines, and output that is whole or absent."""

import io
import json
import os
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import NoReturn

import typer

from scorecard.study.errors import CodedError, ScorecardError, refusal

GATE_SAID_NO = 1
BAD_INPUT = 2
_INTERRUPTED = 130


def run(app: typer.Typer, name: str, arguments: Sequence[str]) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A redirected stream on Windows would otherwise use a code page without most names.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        sys.exit(app(list(arguments), prog_name=name, standalone_mode=False))
    except ScorecardError as error:
        _fail(str(error), error.code if isinstance(error, CodedError) else "bad_input", arguments)
    except typer.TyperException as error:
        _fail(f"{error.format_message()}\nSee {name} --help.", "usage", arguments)
    except (typer.Abort, KeyboardInterrupt):
        sys.exit(_INTERRUPTED)


def _fail(message: str, code: str, arguments: Sequence[str]) -> NoReturn:
    print(f"scorecard error: {message}", file=sys.stderr)
    # Read from the arguments themselves, since it may be their parsing that failed.
    words = [part.lower() for argument in arguments for part in argument.split("=", 1)]
    if words[:1] in (["review"], ["release"]) and ("--format", "json") in pairwise(words):
        print(json.dumps({"ok": False, "code": code, "reason": message}), file=sys.stderr)
    sys.exit(BAD_INPUT)


def emit(text: str) -> None:
    try:
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python fails again as it exits
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` has simply seen enough
            raise refusal("standard output", f"the result cannot be written: {error.strerror}.") from None
