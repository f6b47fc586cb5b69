"""Reaching into a tool's JSON, where almost any field may be absent or null."""

import hashlib
import json
import math
import re
from typing import Any

from scorecard.plan.models.fields import DECIMAL, composed


def at(value: Any, *keys: str | int) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def number(value: Any) -> float | None:
    if isinstance(value, str) and re.fullmatch(DECIMAL, value):
        value = float(value)
    return float(value) if isinstance(value, int | float) and abs(value) < 1e300 and not math.isnan(value) else None


def whole(value: Any) -> int | None:
    found = number(value)
    return int(found) if found is not None and found.is_integer() else None


def amount(value: Any) -> float:
    """A count, a time or a cost, which is 0 where there is none."""
    return max(number(value) or 0.0, 0.0)


def text(value: Any) -> str:
    if value is None or (isinstance(value, float) and value.is_integer()):
        return "" if value is None else repr(value).removesuffix(".0")
    spelled = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
    # An answer that was cut off can end in half a character.
    return spelled.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


def one_line(words: str, length: int) -> str:
    line = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", words[: 10 * length]).split())
    return line if len(line) <= length else line[: length - 3].rstrip() + "..."


def as_id(words: str) -> str:
    """Any text as a name. One that had to be changed gets a digest, so that two never become one."""
    words = composed(words)
    line = one_line(words, 150)
    return line if line and line == words.strip() else f"{one_line(words, 80)} #{digest(words)[:8]}".strip()


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:20]


def short_values(values: Any) -> dict[str, str]:
    """The fields that can serve as columns of metadata."""
    flat = {key: text(value) for key, value in mapping(values).items() if not isinstance(value, dict | list)}
    return {as_id(text(key)): value for key, value in flat.items() if len(value) <= 200 and not key.startswith("_")}
