"""The files that a check consists of, which are frozen with it."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from scorecard.governance.ledger.plan_folder import CACHES, PlanFolder, normalised
from scorecard.plan.models.checks import Check, CheckProtocol

_SCRIPT = re.compile(r"(?i).+\.(py|sh|bash|ps1|bat|cmd|[mc]?js|ts|rb|pl|php|r|jl|lua|awk)")
_INTERPRETER = re.compile(r"(?i)(py|python[0-9.]*|(ba|da|z)?sh|node|ruby|perl|php|pwsh|rscript)(\.exe)?")


def anchors_of(folder: PlanFolder, protocol: CheckProtocol, check: Check) -> set[str]:
    """One that the plan gives no file may itself be a path."""
    return set(filter(folder.has, (normalised(protocol.anchors.get(name, name)) for name in check.anchors)))


def named_in_command(folder: PlanFolder, check: Check) -> Iterator[str]:
    """An installed program is no part of the check, and nor is a file of data."""
    follows_an_interpreter = False
    for before, argument in zip([None, *check.run], check.run, strict=False):
        path = PurePosixPath(normalised(argument.partition("::")[0]))  # pytest's way to name one test
        is_own_program = before is None and "/" in argument and not path.is_absolute()
        is_installed = not {*CACHES, "venv"}.isdisjoint(path.parts)
        if before == "-m" and re.fullmatch(r"\w+(\.\w+)*", argument):
            module = argument.replace(".", "/")
            yield from folder.matching([f"{module}.py", f"{module}/**/*.py"])
        elif is_own_program or follows_an_interpreter or _SCRIPT.fullmatch(path.name):
            yield from [str(path)] if folder.has(str(path)) and not is_installed else []
        if not argument.startswith("-"):
            follows_an_interpreter = bool(_INTERPRETER.fullmatch(path.name))
