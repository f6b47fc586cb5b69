"""A tests check: it passes only on test cases that this very run reports."""

import fnmatch
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from scorecard.governance.commands import Ran, for_candidate, run_command
from scorecard.governance.workspace import read_limited
from scorecard.study.checklist import Verdict
from scorecard.study.checks import Check
from scorecard.study.errors import ScorecardError
from scorecard.study.wording import count, printable, series

_COLLECT_FLAG = re.compile(r"--(co|collect-?only|setup-?only|setup-?plan|listTests|list-tests)")
_COLLECTED = re.compile(rb"\b\d+(/\d+)? tests? collected\b")
_CACHED = re.compile(rb"(?m)^(ok|\xe2\x9c\x93) +\t?\S+\s+\(cached\)")  # go test, under a report that is written afresh
_COARSE_FILE_CLOCK = 2  # seconds
_MOST_NAMED = 50
_WRITE_IT = "The command must write it, as pytest does with --junitxml"


class _Report(NamedTuple):
    passed: int
    failed: list[str]
    skipped: list[str]
    claims_failures: bool  # in a suite's totals
    broke_off: bool
    times: list[str]


class _NoDoctype(ElementTree.TreeBuilder):
    def doctype(self, name: str, pubid: str | None, system: str | None) -> None:
        raise ValueError("entities could expand without end")


def run_tests(check: Check, candidate: str | None, folder: Path, clock: Callable[[], datetime]) -> Ran:
    name = for_candidate(check.junit or "", candidate)
    path, shown = folder / name, printable(name)
    before, start = _signature(path), clock()
    verdict, output = ran = run_command(check, candidate, folder)
    if verdict.status == "unverified" or verdict.code == "timeout":
        return ran
    evidence: dict[str, Any] = {**verdict.evidence, "report": shown}

    def failed(code: str, reason: str) -> Ran:
        return Ran(Verdict("fail", code, reason, evidence), output)

    def false_pass(code: str, what: str, why: str) -> Ran:
        evidence["false_pass"] = code
        return failed(code, f"False pass ({what}): {why}.")

    after, report = _signature(path), _read(path, name)
    is_fresh = after is not None and after != before and after[0] >= start.timestamp() - _COARSE_FILE_CLOCK
    if not (is_fresh and report and (report.passed or report.failed)) and _only_collects(check, output):
        return false_pass("collected_only", "collected only", "the tests were listed, and none was run")
    if not is_fresh and verdict.status == "fail":
        return failed("exit_code", f"{verdict.reason} It wrote no report.")
    if after is None:
        return false_pass("no_report", "no report", f"it exited with 0, but there is no {shown}. {_WRITE_IT}")
    if not is_fresh:
        return false_pass("stale_report", "stale report", f"{shown} is from before this run. {_WRITE_IT}")
    if report is None:
        return failed("unreadable_report", f"{shown} is no JUnit XML report that can be read.")
    if not all(_may_lie_between(time, start, clock()) for time in report.times) or _CACHED.search(output):
        return false_pass("cached_report", "cached report", f"{shown} repeats the results of an earlier run")

    unexpected = [test for test in report.skipped if not any(_is_named(test, each) for each in check.allowed_skips)]
    evidence |= {"passed": report.passed, "failed": len(report.failed), "skipped": len(report.skipped)}
    evidence |= {"failed_tests": report.failed[:_MOST_NAMED], "unexpected_skips": unexpected[:_MOST_NAMED]}
    if report.failed:
        return failed("tests_failed", f"{count(len(report.failed), 'test')} failed: {series(report.failed, most=4)}.")
    if report.claims_failures:
        return failed("tests_failed", f"The totals of {shown} count failures or errors outside its test cases.")
    if unexpected:
        return false_pass("unexpected_skips", "unexpected skips", f"it skipped {series(unexpected, most=4)}")
    if report.broke_off:
        return false_pass("broke_off", "broken off", "the run ended in the middle of a test")
    if not report.passed:
        return false_pass("zero_tests", "zero tests", f"{shown} holds no test that ran")
    if verdict.status == "fail":
        return failed("exit_code", f"{verdict.reason} Its report names no failure, so the run may have broken off.")
    skips = f", and {len(report.skipped):,} skipped as allowed" if report.skipped else ""
    return Ran(Verdict("pass", "passed", f"{count(report.passed, 'test')} passed{skips}.", evidence), output)


def _signature(path: Path) -> tuple[float, ...] | None:
    with suppress(OSError):
        stat = path.stat()
        return stat.st_mtime, stat.st_mtime_ns, stat.st_size, stat.st_ino
    return None


def _only_collects(check: Check, output: bytes) -> bool:
    """The flag may also stand in a settings file or the environment."""
    return any(map(_COLLECT_FLAG.fullmatch, check.run)) or bool(_COLLECTED.search(output))


def _read(path: Path, name: str) -> _Report | None:
    """The cases are counted. A suite's totals can speak against a pass, but never for one."""
    try:
        root = ElementTree.fromstring(read_limited(path, name), ElementTree.XMLParser(target=_NoDoctype()))
    except (ScorecardError, ElementTree.ParseError, ValueError, LookupError):
        return None
    suites = [each for each in root.iter() if each.tag in ("testsuites", "testsuite")]
    passed, failed, skipped, broke_off = 0, [], [], False
    for case in root.iter("testcase"):
        test = printable(".".join(filter(None, (case.get("classname"), case.get("name"))))[:300])
        tags, status = {child.tag for child in case}, case.get("status", "").lower()
        if tags & {"failure", "error"} or status in ("fail", "failed", "error"):
            failed.append(test)
        elif "skipped" in tags or status in ("notrun", "disabled", "skipped", "ignored", "pending"):
            skipped.append(test)
        elif test:
            passed += 1
        else:  # what pytest.exit leaves of the test that called it
            broke_off = True
    if {suite.get("tests") for suite in suites} - {None} == {"0"}:  # pytest lists the cases that it only set up
        passed = 0
    claims = any(suite.get(key, "").strip("0 ") for suite in suites for key in ("failures", "errors"))
    times = [time for suite in suites if (time := suite.get("timestamp"))]
    return _Report(passed, sorted(failed), sorted(skipped), claims, broke_off, times) if suites else None


def _may_lie_between(written: str, start: datetime, end: datetime) -> bool:
    """A time without a zone is local with some tools and UTC with others. One that cannot be read proves nothing."""
    try:
        time = datetime.fromisoformat(written.strip())
        readings = [time] if time.tzinfo else [time.astimezone(), time.replace(tzinfo=UTC)]
    except (ValueError, OverflowError, OSError):
        return True
    earliest = start - timedelta(milliseconds=1) if time.microsecond else start.replace(microsecond=0)
    return any(earliest <= each <= end + timedelta(seconds=1) for each in readings)


def _is_named(test: str, allowed: str) -> bool:
    return test == allowed or test.endswith(f".{allowed}") or fnmatch.fnmatchcase(test, allowed)
