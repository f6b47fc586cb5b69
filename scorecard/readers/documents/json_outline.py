"""Where the values of a JSON text stand. The parsers do not say, so this is worked out once there is a fault."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from scorecard.base import limits
from scorecard.base.places import KeyPath

_TEXT = rb'"(?:[^"\\]++|\\.)*+"'
_NO_BRACKET = rb'(?:[^"\[\]{}]++|%s)' % _TEXT
_FLAT = rb"[\[{]%s*+[\]}]" % _NO_BRACKET  # such as a trial
_SIMPLE_VALUE = re.compile(rb'%s|%s|[^\s,"\[\]{}]++' % (_TEXT, _FLAT))
_NEXT_BRACKET = re.compile(rb"(?:%s|%s)*+([\[\]{}])" % (_NO_BRACKET, _FLAT))
_NEXT_KEY = re.compile(rb"[\s,]*+(%s)\s*+:\s*+" % _TEXT)
_NEXT_ITEM = re.compile(rb"[\s,]*+(?=[^\]}])")
_BEFORE_THE_TOP = re.compile(rb"[^\[{]*+")
_BLOCK = 1 << 16  # bytes


class _Entry(NamedTuple):
    start: int  # of its key, if it has one
    value: int


class JsonOutline:
    """Of UTF-8 that is valid JSON as far as it goes. `ends` has the values that need no scanning, by their start."""

    def __init__(self, data: bytes, ends: Mapping[int, int] | None = None) -> None:
        self._data, self._ends = data, dict(ends or {})
        self._objects: dict[int, dict[str, _Entry]] = {}
        self._lists: dict[int, tuple[list[int], Iterator[int]]] = {}
        self._top = before.end() if (before := _BEFORE_THE_TOP.match(data)) else 0

    def line_of(self, path: KeyPath) -> int:
        """That of the value, or of the nearest one around it."""
        block, rest = divmod(start := self._along(path)[-1].start, _BLOCK)
        return 1 + self._lines_before_block[block] + self._data.count(b"\n", start - rest, start)

    def text_at(self, path: KeyPath) -> str:
        """Empty where there is no such value, or it is no text."""
        entries = self._along(path)
        if len(entries) > len(path) and (found := re.compile(_TEXT).match(self._data, entries[-1].value)):
            return _parsed(found[0])
        return ""

    def open_path(self) -> KeyPath:
        """Of the innermost object or list that the text ends in."""
        path: list[str | int] = []
        at = self._top
        while len(path) < limits.NESTING:
            steps = self._steps(at)
            if not (last := next((each for each in steps if self._is_open(each[1])), None)):
                break
            path.append(last[0])
            at = last[1]
        return tuple(path)

    @cached_property
    def _lines_before_block(self) -> list[int]:
        starts = range(0, len(self._data), _BLOCK)
        return list(accumulate((self._data.count(b"\n", start, start + _BLOCK) for start in starts), initial=0))

    def _along(self, path: KeyPath) -> list[_Entry]:
        entries = [_Entry(self._top, self._top)]
        for step in path:
            at = entries[-1].value
            if (entry := self._item(at, step) if isinstance(step, int) else self._members(at).get(step)) is None:
                break
            entries.append(entry)
        return entries

    def _steps(self, at: int) -> Iterator[tuple[str | int, int]]:
        yield from ((key, entry.value) for key, entry in self._members(at).items())
        yield from enumerate(self._items(at))

    def _members(self, at: int) -> dict[str, _Entry]:
        if at not in self._objects:
            members, position = self._objects.setdefault(at, {}), at + 1
            while self._data.startswith(b"{", at) and (key := _NEXT_KEY.match(self._data, position)):
                members[_parsed(key[1])] = _Entry(key.start(1), key.end())
                position = self._end_of(key.end())
        return self._objects[at]

    def _item(self, at: int, index: int) -> _Entry | None:
        """A list is scanned only as far as it is asked for."""
        starts, rest = self._lists.setdefault(at, ([], self._items(at)))
        starts += islice(rest, max(0, index + 1 - len(starts)))
        return _Entry(starts[index], starts[index]) if index < len(starts) else None

    def _items(self, at: int) -> Iterator[int]:
        position = at + 1
        while self._data.startswith(b"[", at) and (item := _NEXT_ITEM.match(self._data, position)):
            yield item.end()
            position = self._end_of(item.end())

    def _is_open(self, at: int) -> bool:
        return self._data.startswith((b"[", b"{"), at) and self._end_of(at) > len(self._data)

    def _end_of(self, at: int) -> int:
        """Past the end of the text, for a value that is not closed."""
        never = len(self._data) + 1
        if at in self._ends:
            return self._ends[at]
        if simple := _SIMPLE_VALUE.match(self._data, at):
            return simple.end()
        if not self._data.startswith((b"[", b"{"), at):
            return never
        opened, position = [at], at + 1
        while opened and (bracket := _NEXT_BRACKET.match(self._data, position)):
            position = bracket.end()
            if bracket[1] in b"]}":
                if position - (start := opened.pop()) > _BLOCK:
                    self._ends[start] = position
            elif bracket.start(1) in self._ends:
                position = self._ends[bracket.start(1)]
            else:
                opened.append(bracket.start(1))
        self._ends |= dict.fromkeys(opened, never)
        return never if opened else position


def _parsed(text: bytes) -> str:
    with suppress(ValueError):
        return str(json.loads(text))
    return ""
