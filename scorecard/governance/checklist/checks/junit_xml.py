"""What a JUnit XML report says. The cases are counted: its totals can speak against a pass, but never for one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from scorecard.base.errors import ScorecardError
from scorecard.base.wording import printable
from scorecard.governance.ledger.plan_folder import PlanFolder

_NOT_RUN = ("notrun", "disabled", "skipped", "ignored", "pending", "todo")
_SOURCE_FILE = re.compile(r".+\.[mc]?[jt]sx?")


@dataclass
class JUnitReport:
    """What one or several JUnit XML files say."""

    passed: int = 0
    failed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    empty_files: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)  # every one, whatever became of it
    claims_failures: bool = False  # in a suite's totals
    broke_off: bool = False
    times: list[str] = field(default_factory=list)


class _NoDoctype(ElementTree.TreeBuilder):
    def doctype(self, name: str, pubid: str | None, system: str | None) -> None:
        raise ValueError("entities could expand without end")


def add_to(report: JUnitReport, folder: PlanFolder, name: str) -> bool:
    """False if the file is no report."""
    try:
        root = ElementTree.fromstring(folder.read(name), ElementTree.XMLParser(target=_NoDoctype()))
    except (ScorecardError, ElementTree.ParseError, ValueError, LookupError):
        return False
    suites = [each for each in root.iter() if each.tag in ("testsuites", "testsuite")]
    plain = {case for case in root.iter("testcase") if _add_case(report, folder, case)}
    if {suite.get("tests") for suite in suites} - {None} != {"0"}:  # pytest lists the cases that it only set up
        todos = [test for suite in suites for test in _todos(suite, plain)]
        report.passed += len(plain) - len(todos)
        report.skipped += todos
    report.claims_failures |= any(suite.get(key, "").strip("0 ") for suite in suites for key in ("failures", "errors"))
    report.times += [time for suite in suites if (time := suite.get("timestamp"))]
    return bool(suites)


def _name_of(case: Element) -> str:
    parts = [case.get(key, "").strip() for key in ("classname", "name")]
    return printable(".".join(filter(None, parts))[:300])


def _add_case(report: JUnitReport, folder: PlanFolder, case: Element) -> bool:
    """Whether it is a test that the report marks in no way."""
    test, name = _name_of(case), case.get("name", "")
    tags, status = {child.tag for child in case}, case.get("status", "").lower()
    is_a_file = bool(_SOURCE_FILE.fullmatch(name)) and (" " not in name or folder.has(name))
    is_plain = False
    if tags & {"failure", "error"} or status in ("fail", "failed", "error"):
        report.failed.append(test)
    elif "skipped" in tags or status in _NOT_RUN:
        report.skipped.append(test)
    elif is_a_file and case.get("classname") == "test":  # what node --test writes for a file without tests
        report.empty_files.append(printable(name))
    elif not test:  # what pytest.exit leaves of the test that called it
        report.broke_off = True
    else:
        is_plain = True
    # A file that cannot be loaded stands in for its tests, and is gone from the report once that is mended.
    stands_in = is_a_file or not case.get("classname") or name in ("initializationError", "TestMain")
    report.tests += [test] if is_plain or (test and not stands_in) else []
    return is_plain


def _todos(suite: Element, plain: set[Element]) -> Iterator[str]:
    """Jest writes a todo as a plain case that took no time, and leaves it out of the suite's total."""
    cases, total = [case for case in suite.findall("testcase") if _name_of(case)], suite.get("tests", "")
    if not re.fullmatch("[0-9]{1,9}", total):
        return
    own = [case for case in cases if case in plain]
    surplus = min(len(cases) - int(total), len(own))
    instant = [case for case in own if not case.get("time", "").strip("0.")]
    if len(instant) == surplus:
        yield from map(_name_of, instant)
    else:  # a quick test looks the same, so they cannot be named
        yield from [printable(f"{suite.get('name', '')[:300]}.todo")] * surplus
