"""A fixture's trials, checked a column at a time. Only a column with a fault is read value by value."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from scorecard.base import limits
from scorecard.base.errors import Problems
from scorecard.base.places import KeyPath, ParsedFile, described
from scorecard.base.wording import near_match, quoted
from scorecard.plan.models.fields import (
    NOT_IN_A_NAME,
    NOT_NEGATIVE,
    POSITIVE,
    RATE,
    NumberRule,
    composed,
    parse_boolean,
    parse_name,
)
from scorecard.plan.models.validation import missing_key, unknown_key
from scorecard.readers.cells.arrow_texts import may_repeat

CHECKS: dict[str, Callable[[object], Any]] = {
    "trial_id": parse_name,
    "case_id": parse_name,
    "task_success": parse_boolean,
    "structured_output_valid": parse_boolean,
    "tool_success": RATE,
    "latency_ms": POSITIVE,
    "cost_usd": NOT_NEGATIVE,
}
_ABSENT = object()


def trial_schema() -> dict[str, Any]:
    """The same checks, as JSON Schema."""
    types = {
        key: check.json_schema()
        if isinstance(check, NumberRule)
        else {"type": "string" if check is parse_name else "boolean"}
        for key, check in CHECKS.items()
    }
    return {"type": "object", "properties": types, "required": list(CHECKS), "additionalProperties": False}


@dataclass(frozen=True, eq=False)
class CheckedTrials:
    """As a list's only entry, it stands for all the trials that the list had. Each of their values is valid."""

    table: pd.DataFrame


class FixtureTrials:
    """`table` has a row for each trial, with the position of its `candidate`. A faulty value is null."""

    def __init__(self, document: ParsedFile, lists: dict[int, list[Any]], problems: Problems) -> None:
        self._document = document
        self._problems = problems
        tables = {at: own[0].table for at, own in lists.items() if own and isinstance(own[0], CheckedTrials)}
        unchecked = {at: own for at, own in lists.items() if own and at not in tables}
        parts = [table.assign(candidate=at) for at, table in tables.items()]
        if unchecked:
            parts.append(self._checked(unchecked))
        self.table = pd.concat(parts, ignore_index=True)
        if tables and unchecked:
            self.table = self.table.sort_values("candidate", kind="stable", ignore_index=True)
        self._candidate = self.table["candidate"].to_numpy()
        self._check_ids()

    def _checked(self, lists: dict[int, list[Any]]) -> pd.DataFrame:
        self._candidate = np.repeat(list(lists), [len(trials) for trials in lists.values()])
        records = self._check_keys([trial for trials in lists.values() for trial in trials])
        columns = {key: self._column(key, [record.get(key, _ABSENT) for record in records]) for key in CHECKS}
        return pd.DataFrame({**columns, "candidate": self._candidate})

    def check_success_has_structure(self) -> None:
        rows = np.flatnonzero((self.table["task_success"] == 1) & (self.table["structured_output_valid"] == 0))
        message = (
            '"task_success" is true but "structured_output_valid" is false. Structured output is required, so a '
            "trial without it is no success. Correct one of the two."
        )
        self._problems.add_many(len(rows), ((self._place(row), message) for row in rows))

    def place_of_the_odd_one(self) -> str:
        """Where the candidates ran different trials: the one that departs from most, on the rarest such case."""
        runs = self.table.groupby(["case_id", "candidate"]).size()
        by_case, candidates = runs.groupby("case_id"), np.unique(self._candidate)
        totals = by_case.sum()
        case = str(totals[totals < by_case.max() * len(candidates)].idxmin())
        times = runs.xs(case).reindex(candidates, fill_value=0)
        usual = times.mode().max()
        odd = int(times.index[times != usual][0])
        if times[odd] < usual:
            return self._document.place("candidates", odd, "trials")
        return self._place(np.flatnonzero((self._candidate == odd) & (self.table["case_id"] == case))[-1])

    def _path(self, row: Any) -> KeyPath:
        candidate = int(self._candidate[row])
        return "candidates", candidate, "trials", int(row - np.searchsorted(self._candidate, candidate))

    def _place(self, row: Any, *key: str) -> str:
        return self._document.place(*self._path(row), *key)

    def _check_keys(self, records: list[Any]) -> list[dict[str, Any]]:
        keys = CHECKS.keys()
        odd = [row for row, record in enumerate(records) if not isinstance(record, dict) or record.keys() != keys]
        faults_of = cache(lambda keys: list(_key_faults(keys)))
        faults: list[tuple[int, tuple[str, ...], str]] = []
        total = 0
        for row in odd:
            if isinstance(records[row], dict):
                own = faults_of(tuple(records[row]))
            else:
                own, records[row] = [((), f"found {described(records[row])}, expected a trial: an object.")], {}
            if total < limits.LISTED_PROBLEMS_OF_ONE_KIND:  # there may be millions
                faults += [(row, *fault) for fault in own]
            total += len(own)
        self._problems.add_many(total, ((self._place(row, *key), message) for row, key, message in faults))
        return records

    def _column(self, key: str, values: list[Any]) -> "pd.Series[Any]":
        check = CHECKS[key]
        clean = _if_all_valid(check, values)
        if clean is None:
            clean, faults = [], []
            for row, value in enumerate(values):
                try:
                    clean.append(None if value is _ABSENT else check(value))
                except ValueError as error:
                    clean.append(None)
                    faults.append((row, str(error)))
            self._problems.add_many(len(faults), ((self._place(row, key), message) for row, message in faults))
        return pd.Series(clean, dtype="str" if check is parse_name else "float")

    def _check_ids(self) -> None:
        ids = self.table["trial_id"].dropna()
        ids = ids[may_repeat(ids, np.zeros(len(ids), dtype=np.int8))]
        again = ids[ids.duplicated()]

        def fault(row: Any, name: str) -> tuple[str, str]:
            *where, path = self._document.within(*self._path((ids == name).idxmax()))
            first = f"{path} ({', '.join(where)})" if where else path
            fix = "Remove the copy, or give each trial its own id."
            return self._place(row, "trial_id"), f"{quoted(name)} is already the id of {first}. {fix}"

        self._problems.add_many(len(again), (fault(row, name) for row, name in again.items()))


def _key_faults(keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    unknown = [key for key in keys if key not in CHECKS]
    meant = {near_match(key, CHECKS) for key in unknown}
    for key in unknown:
        yield (key,), unknown_key(key, list(CHECKS))
    for key, check in CHECKS.items():
        if key not in keys and key not in meant:
            plain = "a name" if check is parse_name else "true or false"
            yield (), missing_key(key, check.expected if isinstance(check, NumberRule) else plain)


def _if_all_valid(check: Callable[[object], Any], values: list[Any]) -> Any:
    """The checked column, or None if some value needs a closer look."""
    types = set(map(type, values))
    if check is parse_boolean:
        return np.array(values, dtype=float) if types == {bool} else None
    if isinstance(check, NumberRule):
        with suppress(OverflowError):
            if types <= {int, float} and check.admits(numbers := np.array(values, dtype=float)).all():
                return numbers + 0.0
        return None
    if types != {str}:
        return None
    names = [composed(value.strip()) for value in values]
    fit = all(names) and max(map(len, names)) <= limits.NAME_LENGTH and not NOT_IN_A_NAME.search("".join(names))
    return names if fit else None
