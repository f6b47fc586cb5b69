"""A plan's next version, in which more cases must pass."""

from collections.abc import Sequence
from typing import Any

import yaml

from scorecard.base.errors import Problems
from scorecard.plan.yaml_text import entry, flow
from scorecard.readers.files import File
from scorecard.study.parsing import checked_plan, document_of, read_written_form
from scorecard.workspace.new_version import rewritten, unused_name

Edits = dict[tuple[str, ...], Any]


def with_must_pass(file: File, version: str, taken: Sequence[str], cases: Sequence[str]) -> bytes:
    written = read_written_form(file)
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
    data = rewritten(file, written, lambda text: _edited(text, edits))
    checked_plan(document_of(File(file.name, data), problems := Problems()), problems)
    problems.raise_if_any()
    return data


def _edited(text: str, edits: Edits) -> str:
    for path, value in edits.items():
        text = _with_value(text, yaml.compose(text, Loader=yaml.SafeLoader), path, value)
    return text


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
