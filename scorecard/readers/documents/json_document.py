"""Strict JSON: a key that stands twice is a fault, where other parsers keep the last."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from scorecard.base import limits
from scorecard.base.errors import Problems, ScorecardError, refusal
from scorecard.base.places import KeyPath, ParsedFile, Places
from scorecard.base.wording import quoted
from scorecard.readers.sizes import check_json

_LONG_NUMBER = re.compile(r"[:,\[]\s*+(-?\d{1000})")
_HALF_A_CHARACTER = re.compile(r"(?i)\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]))")


class _WithRepeats(dict[str, Any]):
    repeated: list[str]


def repeated_key(key: str) -> str:
    return f"the key {quoted(key)} stands twice. Keep one, with all that belongs under it."


def too_deep() -> str:
    return f"values are nested more than {limits.NESTING} deep, which no study needs. Check that it is the right file."


def read_json(name: str, text: str, problems: Problems, places: Places | None = None) -> ParsedFile:
    check_json(name, text)
    repeats = 0

    def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal repeats
        found = dict(pairs)
        if len(found) == len(pairs):
            return found
        marked = _WithRepeats(found)
        marked.repeated = [key for key, times in Counter(key for key, _ in pairs).items() if times > 1]
        repeats += len(marked.repeated)
        return marked

    try:
        document = ParsedFile(name, json.loads(text, object_pairs_hook=as_object), places=places)
    except json.JSONDecodeError as error:
        raise refusal(_place_at(name, text, error.pos, places), _syntax_fault(error)) from None
    except ValueError as error:
        raise unparsed(name, _place_of(_LONG_NUMBER, name, text, places), error) from None
    except RecursionError:
        raise refusal(name, too_deep()) from None
    if re.search(r"\\u[dD][89a-fA-F]", text):
        _check_characters(document, text)
    if repeats:
        faults = ((document.place(*path), repeated_key(key)) for path, key in _repeats(document.data, ()))
        before = len(problems)
        problems.add_many(repeats, faults)
        if len(problems) == before:
            raise refusal(name, too_deep())
    return document


def _place_at(name: str, text: str, position: int, places: Places | None) -> str:
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    return ", ".join([name, f"line {line}", f"column {column}", *(places.after(text[:position]) if places else [])])


def _place_of(fault: re.Pattern[str], name: str, text: str, places: Places | None) -> str:
    """For a fault of which the parser gives no position. The pattern's group is the fault."""
    position = next((found.start(1) for found in fault.finditer(text) if found[1]), None)
    return name if position is None else _place_at(name, text, position, places)


def _check_characters(document: ParsedFile, text: str) -> None:
    try:
        json.dumps(document.data, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        around = quoted(error.object[max(0, error.start - 30) : error.end + 10])
        place = _place_of(_HALF_A_CHARACTER, document.name, text, document.places)
        raise refusal(place, f"half of a character was cut off in {around}. Remove that escape.") from None
    except RecursionError:
        raise refusal(document.name, too_deep()) from None


def unparsed(name: str, place: str, error: ValueError | RecursionError) -> ScorecardError:
    """Why the parser gave up. `place` serves where it names no line."""
    if isinstance(error, json.JSONDecodeError):
        return refusal(f"{name}, line {error.lineno}, column {error.colno}", _syntax_fault(error))
    if isinstance(error, RecursionError):
        return refusal(place, too_deep())
    return refusal(place, "a number has thousands of digits, too large to hold. Correct it.")


def _syntax_fault(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos : error.pos + 30].strip()
    before = error.doc[max(0, error.pos - 200) : error.pos].rstrip()
    if not rest or error.msg.startswith("Unterminated"):
        return "the JSON ends too early. The file was probably cut short: save or export it again."
    if (rest[0] in "]}" and before.endswith(",")) or "trailing comma" in error.msg:
        return "JSON allows no comma before a closing bracket. Remove it."
    if rest.startswith(("//", "/*", "#")):
        return "JSON allows no comments. Remove this one."
    if rest[0] in "'\u2018\u2019\u201c\u201d":
        return f'found {quoted(rest)}, but JSON takes only straight double quotation marks ("). Replace them.'
    return f"this is not valid JSON: {error.msg.removesuffix(' at').lower()} at {quoted(rest)}. Correct it there."


def _repeats(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    if isinstance(value, _WithRepeats):
        yield from ((path, key) for key in value.repeated)
    if isinstance(value, dict | list) and len(path) < limits.NESTING:
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _repeats(inner, (*path, step))
