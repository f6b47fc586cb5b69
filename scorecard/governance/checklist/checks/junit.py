"""A tests check: it passes only on test cases that this very run reports."""

import fnmatch
import glob
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from scorecard.base.wording import count, printable, series
from scorecard.governance.checklist.checks.commands import CheckRun, for_candidate, run_command
from scorecard.governance.checklist.checks.inventory import Inventory
from scorecard.governance.checklist.checks.junit_xml import JUnitReport, add_to
from scorecard.governance.ledger.plan_folder import PlanFolder
from scorecard.plan.checklist import CheckEvidence, CheckVerdict
from scorecard.plan.models.checks import Check

_COLLECT_FLAG = re.compile(r"--(co|collect-?only|setup-?only|setup-?plan|listTests|list-tests)")
_COLLECTED = re.compile(rb"\b\d+(/\d+)? tests? collected\b")
_CACHED = re.compile(rb"(?m)^(ok|\xe2\x9c\x93) +\t?\S+\s+\(cached\)")  # go test, under a report that is written afresh
_COARSE_FILE_CLOCK = 2  # seconds
_MOST_NAMED = 50
_WRITE_IT = "The command must write it, as pytest does with --junitxml"


def run_tests(
    check: Check, candidate: str | None, folder: PlanFolder, inventory: Inventory, clock: Callable[[], datetime]
) -> CheckRun:
    pattern = for_candidate(check.junit or "", candidate and glob.escape(candidate))
    shown = printable(for_candidate(check.junit or "", candidate))
    before, start = _signatures(folder, pattern), clock()
    ran = run_command(check, candidate, folder.path)
    verdict, output = ran.verdict, ran.output
    if verdict.status == "unverified" or verdict.code == "timeout":
        return ran
    evidence = verdict.evidence | CheckEvidence(report=shown)
    after, report = _signatures(folder, pattern), JUnitReport()

    def failed(code: str, reason: str) -> CheckRun:
        return CheckRun(CheckVerdict("fail", code, reason, evidence), output, sorted(report.tests))

    def false_pass(code: str, what: str, why: str) -> CheckRun:
        nonlocal evidence
        evidence |= CheckEvidence(false_pass=code)
        return failed(code, f"False pass ({what}): {why}.")

    earliest = start.timestamp() - _COARSE_FILE_CLOCK
    fresh = [name for name, own in after.items() if own != before.get(name) and own[0] >= earliest]
    unreadable = [printable(name) for name in fresh if not add_to(report, folder, name)]
    if not (report.passed or report.failed) and _only_collects(check, output):
        return false_pass("collected_only", "collected only", "the tests were listed, and none was run")
    if not fresh and verdict.status == "fail":
        return failed("exit_code", f"{verdict.reason} It wrote no report.")
    if not after:
        return false_pass("no_report", "no report", f"it exited with 0, but there is no {shown}. {_WRITE_IT}")
    if stale := series([printable(name) for name in after if name not in fresh], most=4):
        fix = "Remove it, if the command no longer writes it" if fresh else _WRITE_IT
        return false_pass("stale_report", "stale report", f"{stale} is from before this run. {fix}")
    if unreadable:
        return failed("unreadable_report", f"{unreadable[0]} is no JUnit XML report that can be read.")
    if not all(_may_lie_between(time, start, clock()) for time in report.times) or _CACHED.search(output):
        return false_pass("cached_report", "cached report", f"{shown} repeats the results of an earlier run")

    def not_allowed(tests: list[str]) -> list[str]:
        return sorted(test for test in tests if not any(_is_named(test, each) for each in check.allowed_skips))

    failures, unexpected = sorted(report.failed), not_allowed(report.skipped)
    evidence |= CheckEvidence(passed=report.passed, failed=len(failures), skipped=len(report.skipped))
    evidence |= CheckEvidence(failed_tests=failures[:_MOST_NAMED], unexpected_skips=unexpected[:_MOST_NAMED])
    if failures:
        return failed("tests_failed", f"{count(len(failures), 'test')} failed: {series(failures, most=4)}.")
    if report.claims_failures:
        return failed("tests_failed", f"The totals of {shown} count failures or errors outside its test cases.")
    if unexpected:
        return false_pass("unexpected_skips", "unexpected skips", f"it skipped {series(unexpected, most=4)}")
    if report.broke_off:
        return false_pass("broke_off", "broken off", "the run ended in the middle of a test")
    if empty := not_allowed(report.empty_files):
        return false_pass("zero_tests", "zero tests", f"there is no test in {series(empty, most=4, last='or')}")
    if not report.passed:
        return false_pass("zero_tests", "zero tests", f"{shown} holds no test that ran")
    if verdict.status == "fail":
        return failed("exit_code", f"{verdict.reason} Its report names no failure, so the run may have broken off.")
    if gone := inventory.missing(folder, report.tests, report.skipped):
        evidence |= CheckEvidence(vanished_tests=gone[:_MOST_NAMED])
        fix = "Restore what is missing, or freeze a new version with a reason"
        return false_pass("tests_vanished", "vanished tests", f"it has lost {series(gone, 4)} since the freeze. {fix}")
    skips = f", and {len(report.skipped):,} skipped as allowed" if report.skipped else ""
    passed = CheckVerdict("pass", "passed", f"{count(report.passed, 'test')} passed{skips}.", evidence)
    return CheckRun(passed, output, sorted(report.tests))


def _signatures(folder: PlanFolder, pattern: str) -> dict[str, tuple[float, ...]]:
    signatures: dict[str, tuple[float, ...]] = {}
    for name in folder.matching([pattern], with_ignored=True):
        with suppress(OSError):
            stat = (folder.path / name).stat()
            signatures[name] = stat.st_mtime, stat.st_mtime_ns, stat.st_size, stat.st_ino
    return signatures


def _only_collects(check: Check, output: bytes) -> bool:
    """The flag may also stand in a settings file or the environment."""
    return any(map(_COLLECT_FLAG.fullmatch, check.run)) or bool(_COLLECTED.search(output))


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
