"""The editor's entries: values by their paths in the plan, and beside them what no plan has a key for."""

import copy
import json
from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from scorecard.plan.models.validation import Written
from scorecard.workspace.state import Draft

Path = tuple[str, ...]
SOURCES: Path = ("trials",)
# What reading the files settles with them.
_WITH_THE_SOURCES: tuple[Path, ...] = (SOURCES, ("coverage",), ("answers", "skipped_cases"))
_ABOUT_THE_WORK = ("task", "as_of", "requirements", "metrics")


class Aside(StrEnum):
    """The first step of a path that is not the plan's."""

    COLUMNS = "$columns"  # a choice of how to read a table
    TYPED = "$typed"  # text that is no number yet, with why
    NAME = "$name"  # of a candidate, to show
    EXCLUDED = "$excluded"
    REASON = "$reason"  # for leaving those out
    CURRENCY = "$currency"
    VERSION = "$version"


def _key(path: Path) -> str:
    return json.dumps(path)


def entries_of(draft: Draft, under: Path = ()) -> Iterator[tuple[Path, Any]]:
    """In the order in which they were made."""
    for key, value in draft.entries.items():
        if (path := tuple(json.loads(key)))[: len(under)] == under:
            yield path, value


def entered(draft: Draft, path: Path, default: Any = None) -> Any:
    return draft.entries.get(_key(path), default)


def forget(draft: Draft, under: Path) -> None:
    for path, _ in [*entries_of(draft, under), *entries_of(draft, (Aside.TYPED, *under))]:
        draft.entries.pop(_key(path), None)


def enter(draft: Draft, path: Path, value: Any, base: Written | None = None) -> None:
    """None removes the key. A value that the plan has anyway is no entry, so that it undoes no later version."""
    forget(draft, path)
    is_inside_an_entry = any(_key(path[:length]) in draft.entries for length in range(1, len(path)))
    if base is None or is_inside_an_entry or value != value_at(base, path):
        draft.entries[_key(path)] = value


def value_at(plan: Written, path: Path) -> Any:
    value: Any = plan
    for step in path:
        value = value.get(step) if isinstance(value, dict) else None
    return value


def set_at(plan: Written, path: Path, value: Any) -> None:
    """None removes the key, and each section that this leaves empty."""
    first, *rest = path
    if rest:
        set_at(section := plan.get(first) or {}, tuple(rest), value)
        value = section or None
    if value is None:
        plan.pop(first, None)
    else:
        plan[first] = value


def with_entries(base: Written, draft: Draft) -> Written:
    plan = copy.deepcopy(base)
    for path, value in entries_of(draft):
        if path[0] not in list(Aside):
            set_at(plan, path, copy.deepcopy(value))
    return plan


def forget_the_sources(draft: Draft) -> None:
    """The files have changed, so their columns must be confirmed again."""
    for path in _WITH_THE_SOURCES:
        forget(draft, path)
    draft.step = min(draft.step, 1)


def forget_the_files(draft: Draft) -> None:
    """A price or a reason that was given for these files must not apply to the next ones."""
    for path, _ in list(entries_of(draft)):
        if path[0] not in _ABOUT_THE_WORK or path[:2] == ("requirements", "must_pass"):
            forget(draft, path)


def without(draft: Draft, done: Draft) -> Draft:
    """What another tab has entered since stays. So do the choices of columns, for whoever reads the files again."""
    gone = {_key(path): value for path, value in entries_of(done) if path[0] != Aside.COLUMNS}
    return Draft(entries={key: each for key, each in draft.entries.items() if key not in gone or gone[key] != each})


def has_entries(draft: Draft) -> bool:
    return bool(draft.results) or any(path[0] != Aside.COLUMNS for path, _ in entries_of(draft))
