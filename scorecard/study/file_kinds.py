"""Telling a study's own file from results."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any, Literal

from scorecard.base import limits
from scorecard.base.errors import ScorecardError
from scorecard.base.places import ParsedFile
from scorecard.readers.documents.json_values import looks_like_json, read_values
from scorecard.readers.files import File
from scorecard.readers.text import GZIP, PARQUET, ZIP, decode

_KEYS_OF_STUDIES = {"format", "metrics", "weights", "decision", "candidates"}
_LARGE = limits.MEGABYTE  # below it, importing the quicker reader costs more than it saves
YAML_SUFFIXES = (".yaml", ".yml")
# What editors, file managers and zip programs leave behind.
_CLUTTER = re.compile(r"(^|/)(\.[^/.]|__MACOSX/|~\$|Thumbs\.db$|desktop\.ini$)")


def is_clutter(name: str) -> bool:
    return bool(_CLUTTER.search(name))


def unzipped(name: str, data: bytes) -> dict[str, bytes] | None:
    """The files of a plain zip archive. None for anything else, a workbook and an Inspect log included."""
    if not data.startswith(ZIP):
        return None
    from scorecard.readers import archives  # only here, so that a plain study does not wait for Zstandard

    archive = archives.Zip(name, data)
    if archive.is_workbook or archive.is_inspect_log or "mimetype" in archive.names:
        return None
    archive.check_size(limits.UNPACKED_BYTES)
    members = {member: archive.read(member) for member in archive.names if not is_clutter(member)}
    archives.check_together(name, members.values())
    return members


def is_surely_results(name: str, data: bytes) -> bool:
    if data.startswith((PARQUET, GZIP, *ZIP)):
        return True
    if name.lower().endswith((".json", *YAML_SUFFIXES)):
        return False
    from scorecard.readers.formats import SUFFIXES  # only here, so that a fixture does not wait for the readers

    return name.lower().endswith((*SUFFIXES, ".xls", ".gz"))


def holds_results(value: Any) -> bool:
    """Of parsed JSON: a tool's file, or records."""
    if not isinstance(value, dict):
        return _are_records(value) and value[0].keys().isdisjoint({"format", "decision"})
    if "decision" in value or len(value.keys() & _KEYS_OF_STUDIES) > 1:
        return False
    records = (inner for key, inner in value.items() if key not in ("trials", "candidates"))
    if value.get("results") or value.get("eval") or any(map(_are_records, records)):
        return True
    from scorecard.readers.documents.json_nesting import sums_up_a_run  # only here, so that a study does not wait

    return sums_up_a_run(value)


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def studies_among(files: Mapping[str, bytes]) -> list[str]:
    """The files that are studies or, failing those, the ones that may be broken studies."""
    from scorecard.readers import archives

    archives.check_together("Upload", files.values())
    kinds = {name: _kind(name, data, may_be_zip=True) for name, data in files.items()}
    doubtful = ("broken",) if "results" in kinds.values() else ("broken", "other")
    studies = [name for name in files if kinds[name] == "study"]
    # Not plan.yaml.bak, beside plan.yaml.
    named_so = [name for name in studies if name.lower().endswith((".json", ".zip", *YAML_SUFFIXES))]
    return named_so or studies or [name for name in files if kinds[name] in doubtful]


def is_study(name: str, data: bytes) -> bool:
    return _kind(name, data, may_be_zip=True) == "study"


def _kind(name: str, data: bytes, *, may_be_zip: bool) -> Literal["study", "results", "broken", "other"]:
    suffix = PurePosixPath(name).suffix.lower()
    try:
        if may_be_zip and (members := unzipped(name, data)) is not None:
            return (
                "study" if any(_kind(*member, may_be_zip=False) == "study" for member in members.items()) else "results"
            )
        if is_surely_results(name, data):
            return "results"
        if suffix in YAML_SUFFIXES:
            return "other" if "promptfooconfig" in name else "results" if _is_yaml_records(name, data) else "study"
        if as_large_fixture(File(name, data)):
            return "study"
        text = decode(name, data)[0]
        if suffix != ".json" and re.search(r"(?m)^\W?format\W?: *2", text[: limits.YAML_BYTES]):
            return "study"
        if suffix != ".json" and not looks_like_json(text):
            return "results"
        first, *more = read_values(name, text).values()
    except ScorecardError:  # its reader says what is wrong
        return "broken" if suffix in (".json", ".zip") else "other"
    if more or holds_results(first):
        return "results"
    keys = first.keys() & _KEYS_OF_STUDIES if isinstance(first, dict) else set()
    return "study" if "decision" in keys or len(keys) > 1 else "broken" if keys else "other"


def _is_yaml_records(name: str, data: bytes) -> bool:
    from scorecard.readers.tables.yaml_table import holds_records

    with suppress(ScorecardError):  # as a plan, it will be told what is wrong
        return holds_records(name, decode(name, data)[0]) and not re.search(rb"(?m)^\W*format\W?: *2", data)
    return False


def as_large_fixture(file: File) -> ParsedFile | None:
    if not _LARGE <= len(file.data) <= limits.JSON_BYTES or not re.match(rb"(\xef\xbb\xbf)?\s{0,900}\{", file.data):
        return None
    from scorecard.study.format1.large_fixture import read_large_fixture

    return read_large_fixture(file)
