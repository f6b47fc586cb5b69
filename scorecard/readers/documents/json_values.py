"""JSON as programs write it: one value, or one on each line."""

import json
import re
from contextlib import suppress
from typing import Any

from scorecard.base import limits
from scorecard.base.errors import refusal
from scorecard.readers.documents.json_document import repeated_key, unparsed
from scorecard.readers.sizes import check_json
from scorecard.readers.table import too_many_rows

_LARGE = 100_000  # characters. Below it, there is nothing to gain.
_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{\]]|[{\[]\s*$|\{\s*\n|\[\s*\n)')
_TWO_LINES = re.compile(r"(\{.*+)\n\s*\{")
_SPACE = re.compile(r"[\s\ufeff]*")


class _RepeatedKeyError(ValueError):
    pass


def looks_like_json(text: str) -> bool:
    """Also below a comment, so that the message is about that and not about CSV."""
    comment = re.match(r"\s*(?://|#|/\*).*\n", text)
    return bool(_START.match(text, comment.end() if comment else 0))


def _as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise _RepeatedKeyError(key)
            seen.add(key)
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_as_object)


def decode_strictly(line: str) -> Any:
    return _DECODER.decode(line)


def first_of_many(text: str) -> dict[str, Any] | None:
    """The first record of large JSON Lines, without a look at the rest. None for any other text."""
    if len(text) >= _LARGE and (start := _TWO_LINES.match(text)):
        with suppress(ValueError, RecursionError):
            first: dict[str, Any] = decode_strictly(start[1])
            return first
    return None


def read_values(name: str, text: str) -> dict[int, Any]:
    """Each value, by the line on which it starts."""
    check_json(name, text)
    values: dict[int, Any] = {}
    try:
        _read_into(values, name, text)
    except MemoryError:
        values.clear()  # with no room for even a number, Python 3.11 never finishes unwinding a long function
        raise
    return values


def _read_into(values: dict[int, Any], name: str, text: str) -> None:
    line, start, end = 1, 0, 0
    while (gap := _SPACE.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end()) or text.count("\r", start, gap.end())
        start = gap.end()
        place = f"{name}, line {line}" if values else name
        if line in values:
            raise refusal(place, "more follows the end of a JSON value. Put each record on a line of its own.")
        if len(values) == limits.TRIALS:
            raise too_many_rows(name)
        values[line], end = _value_at(text, start, name, place)


def _value_at(text: str, start: int, name: str, place: str) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except _RepeatedKeyError as error:
        raise refusal(place, repeated_key(str(error))) from None
    except (ValueError, RecursionError) as error:
        raise unparsed(name, place, error) from None


def rows_of(values: dict[int, Any]) -> dict[int, Any]:
    """The lines of JSON Lines, or the entries of one list, numbered as messages count them."""
    first = next(iter(values.values()), None)
    if len(values) > 1 or not isinstance(first, list):
        return values
    return dict(enumerate(first, start=1))
