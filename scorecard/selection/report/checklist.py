"""The checklist in words, tables and JSON. The pass rate never stands without what is not covered."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence

from scorecard.base.wording import count, printable, quoted, series
from scorecard.document.blocks import Finding, Tone
from scorecard.document.grid import SYMBOLS, Cell, Grid, of_words
from scorecard.plan.checklist import Checklist, CheckResult, Status
from scorecard.selection.report import freezes
from scorecard.study.study import Study

NOT_COMPLETE = "Repeatable is not the same as complete: the checklist finds only what its checks look for."
_TITLES: dict[Status, str] = {"fail": "Failed, in the order to fix", "unverified": "Not covered", "pass": "Passed"}


def is_in_use(checklist: Checklist) -> bool:
    return bool(checklist.results or checklist.freeze)


def finding(checklist: Checklist) -> Finding:
    wide, left = checklist.study_wide, checklist.open
    if checklist.changed_by_run:
        fix = "Checks only report: keep them from writing there, or declare what they write under reports."
        return Finding(f"The run is void: {series(checklist.changed_by_run, 4)} changed during it.", fix)
    if not checklist.results:
        return Finding("This plan has no checks.")
    if left:
        headline = (
            f"{len(left):,} of {count(len(wide), 'study-wide check')} {'has' if len(left) == 1 else 'have'} not passed."
        )
    else:
        headline = "Every study-wide check has passed." if wide else "Every check here is about one candidate."
    own = [result for result in checklist.having("fail") if result.check.each_candidate]
    said = [f"Open: {_names(left)}."] if left else []
    said += [f"Single candidates are out on {_names(own)}."] if own else []
    return Finding(headline, " ".join([*said, pass_rate(checklist)]))


def tone(checklist: Checklist) -> Tone:
    if checklist.changed_by_run or any(result.verdict.status == "fail" for result in checklist.open):
        return "stop"
    return (
        "caution" if checklist.having("unverified") or checklist.having("fail") or not checklist.results else "answer"
    )


def pass_rate(checklist: Checklist) -> str:
    passed, failed = len(checklist.having("pass")), len(checklist.having("fail"))
    rate = "There is no pass rate, since no check has passed or failed."
    if (share := checklist.pass_rate) is not None:
        percent = min(round(100 * share), 99 if failed else 100)  # one failure never reads as 100%
        rate = f"Pass rate: {percent}% ({passed:,} passed, {failed:,} failed)."
    return f"{rate} Not covered: {_names(checklist.having('unverified')) or 'none'}. {NOT_COMPLETE}"


def _names(results: Sequence[CheckResult]) -> str:
    whom = defaultdict[str, list[str]](list)
    for result in results:
        whom[result.check.id] += filter(None, [result.candidate])
    return series([f"{name} ({series(own, most=3)})" if own else name for name, own in whom.items()], most=12)


def warning(study: Study) -> str:
    """What stands against the whole result, to go beside the winner."""
    checklist, freeze = study.checklist, study.checklist.freeze
    said = [freezes.finding(freeze).headline] if freeze and freeze.state == "changed" else []
    if freeze and freeze.missing_cases:
        said.append(f"The trials lack {count(len(freeze.missing_cases), 'frozen case')}.")
    return " ".join([*said, *([] if checklist.holds else [finding(checklist).headline])])


def on_cases(study: Study) -> Iterator[str]:
    if study.rounds:  # which say themselves what is lacking, and what is left out
        return
    freeze, declared = study.checklist.freeze, study.rules.protocol.cases
    frozen = list(freeze.missing_cases) if freeze else []
    for kind, missing in (("frozen", frozen), ("declared", sorted({*study.lacking(declared)} - {*frozen}))):
        if missing:
            listed = series([quoted(case) for case in missing])
            yield f"The trials lack {count(len(missing), f'{kind} case')}: {listed}."
    if extra := study.undeclared_cases:
        listed = series([quoted(case) for case in extra])
        yield f"The figures include {count(len(extra), 'case')} that the plan's list of cases does not have: {listed}."


def caveats(checklist: Checklist) -> Iterator[str]:
    yield from freezes.caveats(checklist.freeze) if checklist.freeze else ()
    if not checklist.holds:
        yield what_is_open(checklist)


def what_is_open(checklist: Checklist) -> str:
    return finding(checklist).headline + (f" Open: {_names(checklist.open)}." if checklist.open else "")


def tables(checklist: Checklist) -> list[Grid]:
    return [grid for status in _TITLES if (grid := _table(checklist, status)).rows]


def freeze_tables(checklist: Checklist) -> list[Grid]:
    grids = [freezes.not_as_frozen(freeze), freezes.history(freeze)] if (freeze := checklist.freeze) else []
    return [grid for grid in grids if grid.rows]


def all_tables(checklist: Checklist) -> list[Grid]:
    return [*tables(checklist), *freeze_tables(checklist)]


def _table(checklist: Checklist, status: Status) -> Grid:
    """Candidates of which the same is said share a row."""
    alike = defaultdict[tuple[str, str, str], list[CheckResult]](list)
    for result in checklist.having(status):
        alike[result.check.id, result.verdict.reason, evidence(result)].append(result)
    rows = [
        [
            Cell(SYMBOLS[status], tone=status, tip=status),
            Cell(name, note=" ".join((results[0].check.ask or results[0].check.kind).split())),
            Cell(series([each.candidate for each in results if each.candidate], most=8) or "study"),
            Cell(results[0].check.owner),
            Cell(reason),
            Cell(shown),
        ]
        for (name, reason, shown), results in alike.items()
    ]
    columns = 6 if any(row[-1].text for row in rows) else 5
    header = ("State", "Check", "About", "Owner", "Why" if status == "unverified" else "Result", "Evidence")
    return of_words(_TITLES[status], header[:columns], [row[:columns] for row in rows])


def evidence(result: CheckResult) -> str:
    given, parts = result.verdict.evidence, []
    if given.command:
        ending = "" if given.exit_code is None else f" → exit {given.exit_code}"
        parts.append(shlex.join(given.command) + ending)
    if given.passed is not None:
        parts.append(f"{given.report}: {given.passed:,} passed, {given.failed:,} failed, {given.skipped:,} skipped")
    if given.matches and not given.lacking:
        parts.append(series(given.matches))
    elif given.searched:
        parts.append(f"searched {series(given.searched)}")
    if given.event:
        parts += [f"cites {given.anchor}"] if given.anchor else []
        parts += [f"{file.name} (SHA-256 {file.sha256[:12]}…)"] if (file := given.file) else []
        parts += [f'"{" ".join(given.note.split())}"'] if given.note else []
        verified = " (verified by sign-in)" if given.signed_in else ""
        parts.append(f"event {given.event}, entered by {given.entered_by}{verified} on {given.at[:10]}")
    return printable("; ".join(parts))
