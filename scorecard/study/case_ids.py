"""Short ids for the cases that are known only by their input, which may be a customer's words.

Plans and tables hold these ids, so a name's id never changes.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from scorecard.plan.checklist import Freeze, RuleDifference

# Several words that are more than "Ticket 12", or as much in a script that has no spaces.
FREE_TEXT = "\\s\\D|\\s.*\\s|[\u0e00-\u0e7f\u3040-\u9fff]{5}"
SHORT_ID = "case-[0-9a-f]{10}(?:[0-9a-f]{22})?"
_LISTS_OF_CASES = ("cases", "exclude")  # among the frozen rules
_DIGITS, _DIGITS_TO_BE_SURE = 10, 32


def short_id(name: str, digits: int = _DIGITS) -> str:
    return f"case-{hashlib.sha256(name.encode()).hexdigest()[:digits]}"


def short_ids(names: Iterable[str]) -> dict[str, str]:
    """Among a million names two may share an id, and those get a longer one."""
    ids = {name: short_id(name) for name in names}
    uses = Counter(ids.values())
    return {name: own if uses[own] == 1 else short_id(name, _DIGITS_TO_BE_SURE) for name, own in ids.items()}


def with_cases_renamed(freeze: Freeze, rename: Callable[[str], str]) -> Freeze:
    def renamed(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {inner: renamed(inner, each) for inner, each in value.items()}
        return sorted(map(rename, value)) if key in _LISTS_OF_CASES and isinstance(value, list) else value

    def rewritten(change: RuleDifference) -> RuleDifference:
        rule, *sides = change
        return RuleDifference(rule, *(renamed(rule.rpartition(".")[2], side) for side in sides))

    return freeze.with_each_change(rewritten)._replace(missing_cases=sorted(map(rename, freeze.missing_cases)))
