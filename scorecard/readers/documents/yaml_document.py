"""Strict YAML, built from the parser's events: spelling and lines are kept, and nothing is constructed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from scorecard.base import limits
from scorecard.base.errors import Problems, ScorecardError, refusal
from scorecard.base.places import KeyPath, ParsedFile, Unquoted, dotted
from scorecard.base.wording import printable, quoted
from scorecard.readers.documents.json_document import repeated_key, too_deep

_NULLS = ("", "~", "null", "Null", "NULL")
_MERGE = "<<"
_CHARACTERS_OF_A_VALUE = 100  # a longer text counts as several values
_TEXT_TAG = "tag:yaml.org,2002:str"


def read_yaml(name: str, text: str, problems: Problems) -> ParsedFile:
    if len(text) > limits.YAML_BYTES:
        limit = limits.YAML_BYTES // limits.MEGABYTE
        raise refusal(name, f"a YAML file may be up to {limit} MB. Trials belong in a CSV or Parquet file.")
    if len(text) > limits.PLAN_VALUES and yaml.__with_libyaml__:
        # Only to refuse sooner. It is ten times as fast, but is not everywhere, and takes slightly different YAML.
        with suppress(yaml.YAMLError, ValueError):
            _Builder(name, yaml.parse(text, Loader=yaml.CSafeLoader), Problems()).document()
    try:
        return _Builder(name, yaml.parse(text, Loader=yaml.SafeLoader), problems).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        fault = printable(", ".join(filter(None, (error.context, error.problem))))
        fix = "Check the indentation, and put quotation marks around text that holds a colon or starts with *."
        if "\\t" in fault:
            fix = "Indent and separate with spaces, not tabs."
        if odd_space := re.search(r"(?m)(:|^ *-?)\xa0", text):
            line, fix = text.count("\n", 0, odd_space.start()) + 1, "Replace the non-breaking space with a plain one."
        raise refusal(f"{name}, line {line}", f"this is not valid YAML: {fault}. {fix}") from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise refusal(name, "the text holds a control character or a broken escape. Remove it.") from None


class _Builder:
    def __init__(self, name: str, events: Iterator[Any], problems: Problems) -> None:
        self._name = name
        self._events = events
        self._problems = problems
        self._lines: dict[KeyPath, int] = {}
        self._anchors: dict[str, tuple[Any, int]] = {}  # each value, and how many values it holds
        self._size = 0

    def document(self) -> ParsedFile:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        data = self._value(next(self._events), ()) if next(starts, None) else None
        for second in starts:
            if self._value(next(self._events), ()) is not None:
                raise self._refusal(second, "a second YAML document starts here. Keep one in each file.")
        return ParsedFile(self._name, data, self._lines)

    def _value(self, event: Any, path: KeyPath) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                message = f"no anchor {quoted(str(event.anchor))} ends above this line. Define it, or quote the text."
                raise self._refusal(event, message)
            value, size = self._anchors[event.anchor]
            self._grow(event, size)
            return value
        if len(path) > limits.NESTING:
            raise self._refusal(event, too_deep())
        if event.tag not in (None, _TEXT_TAG):
            raise self._refusal(event, f"found the tag {quoted(event.tag)}. Only plain values are read: remove it.")
        size_before = self._size
        self._grow(event, 1 + len(getattr(event, "value", "")) // _CHARACTERS_OF_A_VALUE)
        if isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(path)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(path)
        elif event.style or event.tag:
            value = _text(event)
        else:
            value = None if event.value in _NULLS else Unquoted(event.value)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - size_before
        return value

    def _sequence(self, path: KeyPath) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            self._lines[(*path, len(items))] = _line(event)
            items.append(self._value(event, (*path, len(items))))
        return items

    def _mapping(self, path: KeyPath) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._refusal(event, "expected a plain name as the key. Put it in quotation marks.")
            key = _text(event)
            self._grow(event, len(key) // _CHARACTERS_OF_A_VALUE)
            if key in entries:
                self._problems.add(f"{self._name}, line {_line(event)}, {dotted((*path, key))}", repeated_key(key))
            self._lines[(*path, key)] = _line(event)
            entries[key] = self._value(next(self._events), (*path, key))
        shared = entries.pop(_MERGE, [])
        for defaults in shared if isinstance(shared, list) else [shared]:
            if not isinstance(defaults, dict):
                raise self._refusal(event, "<< takes the alias of an object, such as <<: *defaults.")
            entries |= {key: value for key, value in defaults.items() if key not in entries}
        return entries

    def _grow(self, event: Any, values: int) -> None:
        self._size += values
        if self._size > limits.PLAN_VALUES:
            message = f"the file holds more than {limits.PLAN_VALUES:,} values, aliases expanded. Shorten it."
            raise self._refusal(event, message)

    def _refusal(self, event: Any, message: str) -> ScorecardError:
        return refusal(f"{self._name}, line {_line(event)}", message)


def _text(event: Any) -> str:
    # Joins the two escapes that spell an emoji, and raises on half of one.
    return str(event.value).encode("utf-16", "surrogatepass").decode("utf-16")


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
