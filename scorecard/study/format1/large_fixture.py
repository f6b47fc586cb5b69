"""A large fixture, read one candidate's trials at a time into typed columns.

This only ever accepts. A list of trials with anything unusual in it stays in the text, where the strict reader finds
it, so every message and every figure is the same as without this module.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from scorecard.base import limits
from scorecard.base.errors import Problems, ScorecardError, past_limit
from scorecard.base.places import ParsedFile
from scorecard.plan.models.fields import NumberRule, parse_boolean, parse_name
from scorecard.plan.models.validation import too_many_entries
from scorecard.readers.cells.arrow_texts import may_be_no_name
from scorecard.readers.documents.json_document import read_json
from scorecard.readers.documents.json_outline import JsonOutline
from scorecard.readers.files import File
from scorecard.readers.text import decode
from scorecard.readers.tools.json_fields import at, sequence
from scorecard.study.format1.fixture_places import FixturePlaces
from scorecard.study.format1.fixture_trials import CHECKS, CheckedTrials

_TYPES = {
    key: str if check is parse_name else bool if check is parse_boolean else float for key, check in CHECKS.items()
}
_TRIAL: Any = msgspec.defstruct("Trial", list(_TYPES.items()), forbid_unknown_fields=True, gc=False)
_DECODER = msgspec.json.Decoder(list[_TRIAL])
_QUOTATION_MARKS = 2 * (len(_TYPES) + list(_TYPES.values()).count(str))
_START = re.compile(rb'"trials"\s*:\s*(\[)\s*\{')
_END = re.compile(rb"\}\s*\]")


def read_large_fixture(file: File) -> ParsedFile | None:
    """The document, with `CheckedTrials` in each list that is clean. None leaves it all to the strict reader."""
    data, rest, done = file.data, [], 0
    taken: dict[str, CheckedTrials] = {}
    ends: dict[int, int] = {}
    for start, end in _lists(data):
        if trials := _checked(memoryview(data)[start:end]):
            stand_in = f"{file.input.sha256} {start}"  # no file holds its own digest
            rest += [data[done:start], f'"{stand_in}"'.encode()]
            taken[stand_in], ends[start], done = trials, end, end
        if len(taken) > limits.CANDIDATES:
            raise past_limit(f"{file.name}, candidates", too_many_entries(limits.CANDIDATES))
    if not taken:
        return None
    try:
        text, guesses = decode(file.name, b"".join([*rest, data[done:]]))
        document = read_json(file.name, text, problems := Problems())
    except ScorecardError:  # its line and column would be those of the shortened text
        return None
    for candidate in sequence(at(document.data, "candidates")):
        if isinstance(stand_in := at(candidate, "trials"), str) and stand_in in taken:
            candidate["trials"] = [taken.pop(stand_in)]
    if taken or guesses or problems or "decision" not in document.data or "format" in document.data:
        return None
    return replace(document, places=FixturePlaces(lambda: JsonOutline(data, ends)))


def _lists(data: bytes) -> Iterator[tuple[int, int]]:
    """Where a list of trials seems to start and end. Decoding it shows whether it does."""
    position = 0
    while (start := _START.search(data, position)) and (end := _END.search(data, start.end())):
        yield start.start(1), (position := end.end())


def _checked(text: memoryview) -> CheckedTrials | None:
    try:
        trials = _DECODER.decode(text)
    except (msgspec.MsgspecError, UnicodeError):
        return None
    # msgspec keeps the last of two equal keys. A second one would add quotation marks.
    if np.count_nonzero(np.frombuffer(text, np.uint8) == ord('"')) != _QUOTATION_MARKS * len(trials):
        return None
    columns: dict[str, Any] = {}
    for key, check in CHECKS.items():
        values = map(attrgetter(key), trials)
        if check is parse_name:
            columns[key] = pd.Series(pd.array(list(values), dtype="str"))
            is_clean = not may_be_no_name(columns[key]).any()
        else:
            columns[key] = np.fromiter(values, _TYPES[key], len(trials)) + 0.0
            is_clean = not isinstance(check, NumberRule) or check.admits(columns[key]).all()
        if not is_clean:
            return None
    return CheckedTrials(pd.DataFrame(columns, copy=False))
