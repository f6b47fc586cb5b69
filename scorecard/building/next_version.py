"""A plan's next version, in which more cases must pass."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import yaml

from scorecard.building.new_version import unused_name
from scorecard.building.plan_text import entry, flow, plan_text
from scorecard.building.renaming import as_written
from scorecard.sources import study_files
from scorecard.sources.files import File
from scorecard.sources.json_values import looks_like_json
from scorecard.sources.text import decode
from scorecard.study.errors import Problems, ScorecardError
from scorecard.study.plan_checks import check_plan

Edits = dict[tuple[str, ...], Any]


def with_must_pass(file: File, version: str, taken: Sequence[str], cases: Sequence[str]) -> bytes:
    written, text = as_written(file), decode(file.name, file.data)[0]
    before = written.get("requirements", {}).get("must_pass", {}).get("cases", [])
    edits: Edits = {
        ("version",): unused_name("--new-version", version, [written["version"], *taken], "a version of this plan"),
        ("requirements", "must_pass", "cases"): list(dict.fromkeys([*before, *cases])),
    }
    if "cases" in written:
        edits["cases",] = list(dict.fromkeys([*written["cases"], *cases]))
    for (*above, key), value in edits.items():
        section = written
        for step in above:
            section = section.setdefault(step, {})
        section[key] = value
    data = _document(file.name, text, written, edits)
    check_plan(study_files.document_of(File(file.name, data), problems := Problems()), problems)
    problems.raise_if_any()
    return data


def _document(name: str, text: str, written: dict[str, Any], edits: Edits) -> bytes:
    if name.lower().endswith(".json") or looks_like_json(text):
        return (json.dumps(written, indent=1, ensure_ascii=False) + "\n").encode()
    # The comments often say why a limit is what it is, so the text is edited wherever that reads back right.
    with suppress(ScorecardError, LookupError, TypeError, ValueError, yaml.YAMLError):
        text = re.sub(r"\r\n?", "\n", text)
        for path, value in edits.items():
            text = _with_value(text, yaml.compose(text, Loader=yaml.SafeLoader), path, value)
        if as_written(File(name, text.encode())) == written:
            return text.encode()
    return plan_text(written).encode()


def _with_value(text: str, section: Any, path: tuple[str, ...], value: Any) -> str:
    for key, node in (pair for pair in section.value if pair[0].value == path[0]):
        if len(path) > 1:
            return _with_value(text, node, path[1:], value)
        last = node.value[-1] if isinstance(node, yaml.SequenceNode) and not node.flow_style else node
        return f"{text[: key.end_mark.index]}: {flow(value)}{text[last.end_mark.index :]}"
    for step in reversed(path[1:]):
        value = {step: value}
    start = section.value[-1][0].start_mark
    gap = ", " if section.flow_style else "\n" + " " * start.column
    return text[: start.index] + entry(path[0], value) + gap + text[start.index :]
