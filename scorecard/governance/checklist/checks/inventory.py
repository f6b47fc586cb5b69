"""The tests that a frozen plan has had. Removing one is a change of the rules, and no way to pass.

Two things tell of them: the names in the test files on the day of the freeze, and every report since.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple

from scorecard.base.wording import printable
from scorecard.governance.checklist.freezes import steps_of
from scorecard.governance.checklist.records import MeasuredCheck
from scorecard.governance.ledger.context import StudyContext
from scorecard.governance.ledger.events import FreezeEvent, RunEvent
from scorecard.governance.ledger.history import History
from scorecard.governance.ledger.plan_folder import PlanFolder, normalised
from scorecard.governance.ledger.store import Transaction
from scorecard.plan.models.checks import Check

WrittenTests = dict[str, list[str]]  # each test file, with the names of the tests in it

_TEST_FILES = ("test_*.py", "*_test.py", "*.test.[jt]s*", "*.spec.[jt]s*", "*.test.[mc]js", "*_test.go", "*Test.java")
_TEST = re.compile(
    r"""(?mx) ^[ \t]* (?: (?:async[ ])? def[ ](test\w*) | func[ ](Test\w+) | (?:it|test)\( ["'`] ([^"'`\n]{1,200}) )"""
)


class Inventory(NamedTuple):
    """The tests that one check must still have."""

    written: WrittenTests
    reported: Mapping[str, int]  # how often each name stood in one report, at most

    def missing(self, folder: PlanFolder, reported: Iterable[str], skipped: Iterable[str]) -> list[str]:
        """A module that is skipped whole is reported in place of its tests."""
        modules = tuple(f"{each}." for each in skipped)
        unreported = sorted(each for each in Counter(self.reported) - Counter(reported) if not each.startswith(modules))
        return unreported or list(gone_from(folder, self.written))


def written_tests(folder: PlanFolder, check: Check) -> WrittenTests:
    """In the files and folders that its command names, or else in the plan's folder."""
    named = {normalised(argument.partition("::")[0]) for argument in check.run[1:] if not argument.startswith("-")}
    places = [each for each in named if not PurePosixPath(each).is_absolute() and not re.search(r"[*?\[\0]", each)]

    def test_files(places: Iterable[str]) -> list[str]:
        own = [each for each in places if folder.has(each) and _is_a_test_file(each)]
        below = folder.matching(f"{place}/**/{name}" for place in places for name in _TEST_FILES)
        return [*own, *(each for each in below if "site-packages" not in each.split("/"))]

    return {name: _tests_in(folder, name) for name in test_files(places) or test_files(["."])}


def _is_a_test_file(name: str) -> bool:
    return any(fnmatchcase(PurePosixPath(name).name, each) for each in _TEST_FILES)


def _tests_in(folder: PlanFolder, name: str) -> list[str]:
    return sorted("".join(found) for found in _TEST.findall(folder.read(name).decode(errors="replace")))


def gone_from(folder: PlanFolder, written: WrittenTests) -> Iterator[str]:
    for name, tests in written.items():
        if not folder.has(name):
            yield printable(name)
        else:
            yield from (printable(f"{name}::{each}") for each in Counter(tests) - Counter(_tests_in(folder, name)))


def _since(history: History) -> FreezeEvent | None:
    """The step that adds the weights needs no reason, so it drops no test."""
    freezes = zip(history.of_kind(FreezeEvent), steps_of(history), strict=True)
    return next((event for event, step in reversed([*freezes]) if step.kind != "weights"), None)


def _written_at(tx: Transaction, freeze: FreezeEvent) -> dict[str, WrittenTests]:
    """For each check. An older freeze has none."""
    return tx.document(freeze.tests, dict[str, WrittenTests]) if freeze.tests else {}


def inventory_of(context: StudyContext, check: Check, candidate: str | None) -> Inventory:
    if (freeze := _since(context.history)) is None:
        return Inventory({}, {})
    reported = Counter[str]()
    for digest in {run.measured for run in context.history.of_kind(RunEvent) if run.number > freeze.number}:
        for row in context.tx.document(digest, list[MeasuredCheck]):
            if row.key == (check.id, candidate):
                reported |= Counter(row.tests)
    return Inventory(_written_at(context.tx, freeze).get(check.id, {}), reported)


def dropped_tests(context: StudyContext, folder: PlanFolder) -> dict[str, list[str]]:
    """Of each check, those that a new freeze gives up: what its last run missed, or else what the files have lost."""
    if (freeze := _since(context.history)) is None:
        return {}
    dropped = {name: list(gone_from(folder, own)) for name, own in _written_at(context.tx, freeze).items()}
    if (run := context.history.last(RunEvent)) and run.number > freeze.number:
        for row in context.tx.document(run.measured, list[MeasuredCheck]):
            dropped[row.id] = dropped.get(row.id) or row.evidence.vanished_tests
    return {name: own for name, own in dropped.items() if own}
