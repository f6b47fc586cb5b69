"""A new version of a plan or a fixture: the same, or with more scenarios or more cases that must pass."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, cast

import yaml

from scorecard.base import limits
from scorecard.base.errors import Problems, ScorecardError, refusal
from scorecard.base.wording import quoted
from scorecard.plan.models.fields import folded, parse_name
from scorecard.plan.models.validation import Written
from scorecard.plan.rules import Weights
from scorecard.plan.yaml_text import entry, flow, plan_text
from scorecard.readers.documents.json_values import looks_like_json
from scorecard.readers.files import File
from scorecard.readers.text import decode, encoding_of
from scorecard.study.load import load_study
from scorecard.study.parsing import checked_plan, document_of, read_written_form, written_form
from scorecard.study.study import Study

_VERSION = re.compile(r"""(?<![\w-])version["']?\s*:\s*("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^\s,}]+(?: +[^\s,}#]+)*)""")
_MOST_TRIES = 20

Edits = dict[tuple[str, ...], Any]


def unused_name(place: str, typed: str, taken: Iterable[str], whose: str) -> str:
    try:
        name = parse_name(typed)
    except ValueError:
        raise refusal(place, f"write one line of 1 to {limits.NAME_LENGTH} characters.") from None
    if folded(name) in map(folded, taken):
        raise refusal(place, f"{quoted(name)} is already {whose}. Choose another.")
    return name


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


def with_scenarios(study: Study, version: str, scenarios: Mapping[str, Weights]) -> Study:
    """The weights are by metric name."""
    written = written_form(study)
    written["version"] = unused_name("New version", version, [study.version], "the version of this study")
    for name in scenarios:
        unused_name("Scenario", name, study.rules.scenarios, "a declared scenario")
    if study.plan is None:
        written["decision"]["sensitivity_weights"] += [
            {"name": name, "weights": {each.weight_key: own.get(key, 0) for key, each in study.rules.metrics.items()}}
            for name, own in scenarios.items()
        ]
    else:
        written["scenarios"] = written.get("scenarios", {}) | {name: dict(own) for name, own in scenarios.items()}
    data = _rewritten(study.file, written, lambda text: _with_scenarios_added(text, written["version"], scenarios))
    new = load_study(File(study.file.name, data), study.beside.afresh())
    if new.inputs[1:] != study.inputs[1:]:
        raise refusal(study.file.name, "its trial files have changed since the study was loaded. Load it again.")
    return new


def _rewritten(old: File, written: Written, edit: Callable[[str], str]) -> bytes:
    """A file like the old one that says `written`. `edit` makes that change in YAML with plain line ends."""
    text = decode(old.name, old.data)[0]
    if old.name.lower().endswith(".json") or looks_like_json(text):
        return (json.dumps(written, indent=1, ensure_ascii=False) + "\n").encode()
    # The comments often say why a limit is what it is, so the text is edited wherever that reads back right.
    with suppress(ScorecardError, LookupError, TypeError, ValueError, yaml.YAMLError):
        line_end = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
        edited = edit(re.sub(r"\r\n?", "\n", text)).replace("\n", line_end).encode()
        if read_written_form(File(old.name, edited)) == written:
            return edited
    return plan_text(written).encode()


def _with_scenarios_added(text: str, version: str, scenarios: Mapping[str, Weights]) -> str:
    text = text.rstrip("\n") + "\n"
    root = cast(yaml.MappingNode, yaml.compose(text, Loader=yaml.SafeLoader))
    nodes = {key.value: value for key, value in root.value}
    entries = [entry(name, dict(weights)) for name, weights in scenarios.items()]
    if (old := nodes.get("scenarios")) is None:
        indent = " " * root.start_mark.column
        at, added = root.end_mark.index, f"\n{indent}scenarios:\n" + "".join(f"{indent}  {each}\n" for each in entries)
    elif not old.value:
        at, added = old.end_mark.index - 1, ", ".join(entries)
    elif old.flow_style:
        at, added = old.value[-1][1].end_mark.index, "".join(f", {each}" for each in entries)
    else:
        key, last = old.value[-1]
        end = (last if last.flow_style else last.value[-1][1]).end_mark.index
        at, added = text.index("\n", end) + 1, "".join(f"{' ' * key.start_mark.column}{each}\n" for each in entries)
    edits = [(at, at, added), (nodes["version"].start_mark.index, nodes["version"].end_mark.index, flow(version))]
    for start, stop, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[stop:]
    return text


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
    data = _rewritten(file, written, lambda text: _with_values(text, edits))
    checked_plan(document_of(File(file.name, data), problems := Problems()), problems)
    problems.raise_if_any()
    return data


def _with_values(text: str, edits: Edits) -> str:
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
