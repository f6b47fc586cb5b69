"""The changes that commands make to a plan's file: a new name for its version, or more cases that must pass."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from scorecard.base.errors import ScorecardError, refusal
from scorecard.plan.yaml_text import flow
from scorecard.readers.files import File
from scorecard.readers.text import encoding_of
from scorecard.study.parsing import read_written_form
from scorecard.workspace.revising.plan_file import rewritten
from scorecard.workspace.revising.revision import unused_name

_VERSION = re.compile(r"""(?<![\w-])version["']?\s*:\s*("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^\s,}]+(?: +[^\s,}#]+)*)""")
_MOST_TRIES = 20


def with_version(file: File, typed: str) -> bytes:
    """The file as it was written, but for that one value."""
    written, version = read_written_form(file), unused_name("--new-version", typed, [], "")
    if version == written["version"]:
        return file.data
    for edited in _with_each_version_replaced(file.data, version):
        with suppress(ScorecardError, ValueError):
            if read_written_form(File(file.name, edited)) == written | {"version": version}:
                return edited
    raise refusal(file.name, "its version cannot be set for you. Change it in the file, and leave out --new-version.")


def _with_each_version_replaced(data: bytes, version: str) -> Iterator[bytes]:
    encoding = str(encoding_of(data))
    text = data.decode(encoding)
    for found in islice(_VERSION.finditer(text), _MOST_TRIES):
        value = json.dumps(version, ensure_ascii=False) if found[1].startswith('"') else flow(version)
        yield (text[: found.start(1)] + value + text[found.end(1) :]).encode(encoding, "replace")


def with_must_pass(file: File, version: str, taken: Sequence[str], cases: Sequence[str]) -> bytes:
    plan = read_written_form(file)
    plan["version"] = unused_name("--new-version", version, [plan["version"], *taken], "a version of this plan")
    must_pass = plan.setdefault("requirements", {}).setdefault("must_pass", {})
    for section in [must_pass, plan] if "cases" in plan else [must_pass]:
        section["cases"] = list(dict.fromkeys([*section.get("cases", []), *cases]))
    return rewritten(file, plan)
