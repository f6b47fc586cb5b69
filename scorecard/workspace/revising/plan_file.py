"""A plan's file with other values in it. The rest of the file stays as it was written, and no comment is lost."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import yaml

from scorecard.base.errors import Problems, ScorecardError
from scorecard.base.places import ParsedFile, dotted
from scorecard.plan.models.fields import composed
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.validation import Written
from scorecard.plan.yaml_text import entry, flow, plan_text
from scorecard.readers.documents.json_values import looks_like_json
from scorecard.readers.files import File
from scorecard.readers.text import decode
from scorecard.study.parsing import checked_plan, read_written_form


class _Unwritten(ParsedFile):
    def place(self, *path: str | int) -> str:
        return dotted(path) or self.name


def checked(plan: Written) -> Plan:
    """Its faults are named by their keys, since no file has them yet."""
    with Problems().reported() as problems:
        found = checked_plan(_Unwritten("The plan", plan), problems).plan
        problems.raise_if_any()
    return found


def rewritten(old: File, plan: Written) -> bytes:
    """A file like the old one that says `plan`."""
    new, text = checked(plan).model_dump(mode="json", exclude_unset=True), decode(old.name, old.data)[0]
    if old.name.lower().endswith(".json") or (looks_like_json(text) and "#" not in text):
        return (json.dumps(new, indent=1, ensure_ascii=False) + "\n").encode()
    line_end = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
    text = re.sub(r"\r\n?", "\n", text).removesuffix("\n") + "\n"

    def finished(edited: str) -> bytes:
        lost = Counter(_comments(text)) - Counter(_comments(edited))
        return (edited + "".join(f"{each}\n" for each in lost.elements())).replace("\n", line_end).encode()

    with suppress(ScorecardError, ValueError, yaml.YAMLError):
        edited = text
        for start, stop, words in reversed(_in_order(text, read_written_form(old), _in_its_order(new, plan))):
            edited = edited[:start] + words + edited[stop:]
        if read_written_form(File(old.name, data := finished(edited))) == new:
            return data
    # A value that others refer to by an alias has changed, or the like.
    return finished(plan_text(new))


def _in_its_order(new: Written, plan: Written) -> Written:
    return {key: new[key] for key in plan if key in new}


def _comments(text: str) -> list[str]:
    """Whatever stands between two tokens and starts with #."""
    tokens = list(yaml.scan(text, Loader=yaml.SafeLoader))
    gaps = (text[one.end_mark.index : other.start_mark.index] for one, other in pairwise(tokens))
    return [comment for gap in gaps for comment in re.findall("#.*", gap)]


class _Splice(NamedTuple):
    start: int
    stop: int
    words: str


class _Loader(yaml.SafeLoader):
    def compose_node(self, parent: Any, index: Any) -> Any:
        """An alias stays a word where it stands, and does not become the node that it refers to."""
        if self.check_event(yaml.AliasEvent):
            event = self.get_event()  # type: ignore[no-untyped-call]
            return yaml.ScalarNode("", "*", event.start_mark, event.end_mark)
        return super().compose_node(parent, index)


def _in_order(text: str, old: Written, new: Written) -> list[_Splice]:
    """Of two additions at one place, the inner one comes first."""
    return sorted(_of_mapping(text, yaml.compose(text, Loader=_Loader), old, new), key=lambda each: each.start)


def _end(text: str, node: Any) -> int:
    """Of its last value. A block's own end lies past the comments below it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _end(text, node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    return int(node.start_mark.index) + len(text[node.start_mark.index : node.end_mark.index].rstrip())


def _of_value(text: str, key: Any, node: Any, old: Any, new: Any) -> Iterator[_Splice]:
    if old == new:
        return
    is_block = isinstance(node, yaml.CollectionNode) and not node.flow_style
    if isinstance(node, yaml.MappingNode) and node.value and isinstance(new, dict) and old.keys() & new.keys():
        if is_block or old.keys() <= new.keys():
            yield from _of_mapping(text, node, old, new)
            return
    elif isinstance(node, yaml.SequenceNode) and isinstance(new, list) and len(node.value) == len(old) == len(new):
        for item, before, after in zip(node.value, old, new, strict=True):
            yield from _of_value(text, None, item, before, after)
        return
    if is_block and key:
        yield _Splice(key.end_mark.index, _end(text, node), ":" + _below(new, key.start_mark.column))
    else:
        yield _Splice(node.start_mark.index, _end(text, node), flow(new))


def _below(value: Any, column: int) -> str:
    """A section has a line for each of its entries."""
    start = "\n" + " " * (column + 2)
    if isinstance(value, dict) and any(isinstance(each, dict) for each in value.values()):
        return "".join(start + entry(name, each) for name, each in value.items())
    if isinstance(value, list) and any(isinstance(each, dict) for each in value):
        return "".join(f"{start}- {flow(each)}" for each in value)
    return f" {flow(value)}"


def _of_mapping(text: str, node: Any, old: Written, new: Written) -> Iterator[_Splice]:
    pairs = {composed(key.value): (key, value) for key, value in node.value}
    for name, (key, value) in pairs.items():
        if name in new:
            yield from _of_value(text, key, value, old.get(name), new[name])
        elif name in old:
            start, stop = key.start_mark.index, _end(text, value)
            line_start, line_stop = text.rfind("\n", 0, start), text.index("\n", stop)
            is_alone = not (text[line_start + 1 : start] + text[stop:line_stop]).strip()
            yield _Splice(max(line_start, 0), line_stop, "") if is_alone else _Splice(start, stop, "")
    # A key that `<<` brings in is overridden by one of the mapping's own.
    added = {name: value for name, value in new.items() if name not in pairs and value != old.get(name)}
    end, column = _end(text, node.value[-1][1]), node.value[-1][0].start_mark.column
    if node.flow_style:
        yield _Splice(end, end, "".join(f", {entry(name, value)}" for name, value in added.items()))
    else:
        lines = (f"\n{' ' * column}{flow(name)}:{_below(value, column)}" for name, value in added.items())
        yield _Splice(at := text.index("\n", end), at, "".join(lines))
