"""A parsed JSON or YAML file, and how a place or a value in it is named in a message."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from scorecard.base.wording import printable, quoted

if TYPE_CHECKING:
    from scorecard.base.notices.notice import Notice

KeyPath = tuple[str | int, ...]


class Unquoted(str):
    """A YAML scalar as it was typed. The field that takes it decides: `1.10` may be a name or a number."""

    __slots__ = ()


class Places(Protocol):
    """What a message says of a place in a JSON file, beside its path."""

    def of(self, path: KeyPath) -> list[str]:
        """Its line, and what it belongs to."""

    def after(self, text: str) -> list[str]:
        """What the place belongs to that follows this start of the file."""


@dataclass(frozen=True)
class ParsedFile:
    """A parsed JSON or YAML file."""

    name: str
    data: Any
    lines: Mapping[KeyPath, int] = field(default_factory=dict)
    notices: tuple["Notice", ...] = ()  # on its encoding
    places: Places | None = None  # in place of `lines`

    def place(self, *path: str | int) -> str:
        """Such as `study.yaml, line 14, metrics.p95_latency_ms`."""
        return ", ".join([self.name, *self.within(*path)])

    def within(self, *path: str | int) -> list[str]:
        """The parts of a place that follow the file's name."""
        parts = self.places.of(path) if self.places and path else []
        enclosing = (path[:length] for length in range(len(path), 0, -1))
        if line := next((self.lines[prefix] for prefix in enclosing if prefix in self.lines), None):
            parts.append(f"line {line}")
        if path:
            parts.append(dotted(path))
        return parts


def dotted(path: KeyPath) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{printable(step[:200])}" for step in path)
    return "".join(steps).removeprefix(".")


def described(value: object) -> str:
    """A value as a message names it, after the word `found`."""
    if value is None:
        return "no value (null)"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Unquoted):
        return quoted(value)
    if isinstance(value, str):
        return f"the text {quoted(value)}"
    if isinstance(value, float) and math.isnan(value):
        return "NaN"
    if isinstance(value, int | float):
        return str(value) if abs(value) <= 1.7e308 else "Infinity, or a number too large to hold"
    if isinstance(value, list):
        return "a list" if value else "an empty list"
    return "an object" if value else "an empty object"
