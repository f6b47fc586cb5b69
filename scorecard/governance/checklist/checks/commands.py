"""Running a check's command: an exact list of arguments, and no shell. Only `scorecard check` comes here."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from scorecard.base import limits
from scorecard.base.wording import printable, series
from scorecard.plan.checklist import CheckEvidence, CheckVerdict
from scorecard.plan.models.checks import CANDIDATE, Check

# By convention: a program that a script calls is absent or may not be run, or the test skips itself.
_CANNOT_RUN = (77, 126, 127)
_PLAIN_NAME = re.compile(r"[\w@+=:,./-]+")


class CheckRun(NamedTuple):
    """What running one check gave."""

    verdict: CheckVerdict
    output: bytes = b""
    tests: Sequence[str] = ()  # those that its report names


def for_candidate(text: str, candidate: str | None) -> str:
    return text.replace(CANDIDATE, candidate) if candidate else text


def unfit_name(check: Check, candidate: str | None) -> CheckVerdict | None:
    """Names come from trial files, so none may turn into an option, code, or a path that leads elsewhere."""
    uses = [text for text in (*check.run, *check.files, check.junit or "") if CANDIDATE in text]
    if not candidate or not uses:
        return None
    if candidate.startswith(("-", "@", "/", "\\")) or ".." in re.split(r"[/\\]", candidate):
        return CheckVerdict("unverified", "unfit_name", "Its name would be read as an option or a path. Rename it.")
    if not _PLAIN_NAME.fullmatch(candidate) and any(CANDIDATE in text and text != CANDIDATE for text in check.run):
        fix = f'Rename it, or make "{CANDIDATE}" an argument of its own.'
        return CheckVerdict("unverified", "unfit_name", f"Its name is not plain enough to go inside an argument. {fix}")
    return None


def run_command(check: Check, candidate: str | None, folder: Path) -> CheckRun:
    arguments = [for_candidate(argument, candidate) for argument in check.run]
    evidence = CheckEvidence(command=arguments, exit_code=None)

    def cannot_run(cause: str, output: bytes = b"") -> CheckRun:
        return CheckRun(CheckVerdict("unverified", "cannot_run", f"It cannot run here: {cause}.", evidence), output)

    programs = {name: _find(name, folder) for name in (arguments[0], *check.requires)}
    if absent := [printable(name) for name, path in programs.items() if path is None]:
        hint = ". Make each argument an item of its own, as in [mypy, src]" if " " in absent[0] else ""
        return cannot_run(f"there is no program {series(absent, last='or')} that may be run{hint}")
    try:
        exit_code, output = _run([str(programs[arguments[0]]), *arguments[1:]], folder, check.timeout)
    except OSError as error:
        return cannot_run(f"{printable(arguments[0])} does not start ({error.strerror})")
    evidence |= CheckEvidence(exit_code=exit_code)
    if exit_code is None:
        return CheckRun(
            CheckVerdict("fail", "timeout", f"It was stopped at its timeout, {check.timeout:g} s.", evidence), output
        )
    if exit_code in _CANNOT_RUN:
        return cannot_run(f"it exited with {exit_code}, which says that something it needs is absent", output)
    if exit_code and arguments[1:2] == ["-m"] and (lacks := re.fullmatch(rb"[^\n]*: No module named (\S+)\s*", output)):
        return cannot_run(f"the module {printable(lacks[1].decode(errors='replace'))} is not installed", output)
    if exit_code:
        return CheckRun(CheckVerdict("fail", "exit_code", f"It exited with {exit_code}.", evidence), output)
    return CheckRun(CheckVerdict("pass", "passed", "It exited with 0.", evidence), output)


def _find(program: str, folder: Path) -> str | None:
    return shutil.which(str(folder / program) if re.search(r"[/\\]", program) else program)


def _run(arguments: list[str], folder: Path, timeout: float) -> tuple[int | None, bytes]:
    """The exit code is None after a timeout."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            arguments, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
        try:
            exit_code: int | None = process.wait(timeout)
        except subprocess.TimeoutExpired:
            exit_code = None
        finally:
            _stop(process)
        output.seek(max(0, output.seek(0, os.SEEK_END) - limits.KEPT_OUTPUT_BYTES))
        return exit_code, output.read(limits.KEPT_OUTPUT_BYTES)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """With what it started, which could otherwise change the subject once the run is over."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
