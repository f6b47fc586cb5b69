"""Whether a plan is the frozen one, and what has changed, in words."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from scorecard.base.wording import count, printable, quoted, series
from scorecard.document.blocks import Finding, Tone
from scorecard.document.grid import Cell, Grid, of_words
from scorecard.plan.checklist import Freeze, FreezeStep, RuleDifference

_LONGEST_VALUE = 200
_DIGEST_SHOWN = 12


def finding(freeze: Freeze) -> Finding:
    if freeze.state == "not_frozen":
        return Finding(
            "This plan is not frozen.", "Nothing shows that its rules were set before the results were seen."
        )
    last = freeze.steps[-1]
    what = f"The weights of {last.version} were" if last.kind == "weights" else f"Version {last.version} was"
    when = f"{what} frozen on {last.at[:10]} by {last.actor}"
    if freeze.state == "changed":
        changed = series([printable(change.rule) for change in freeze.changes], most=5)
        fix = "Restore it, or freeze a new version with a reason."
        return Finding("This plan is not the frozen one.", f"{when}. Changed since: {changed}. {fix}")
    weights = " Its weights are still to follow." if freeze.state == "awaiting_weights" else ""
    return Finding("This plan is the frozen one.", f"{when}, {_by_then(last)}.{weights}")


def tone(freeze: Freeze) -> Tone:
    if freeze.state == "changed":
        return "stop"
    return "answer" if freeze.steps and not freeze.steps[-1].results_recorded else "caution"


def _by_then(step: FreezeStep) -> str:
    if step.results_recorded:
        return "after results had been recorded"
    return "with no result recorded, but trials at hand" if step.trials_present else "before any trial or result"


def caveats(freeze: Freeze) -> Iterator[str]:
    if freeze.state in ("changed", "not_frozen"):
        yield str(finding(freeze))
    for step in (step for step in freeze.steps if step.results_recorded and (step.changes or step.kind == "first")):
        if step.kind == "change":
            what = f"Version {step.version} changed {series([printable(each.rule) for each in step.changes], most=4)}"
        else:
            what = f"The {'rules' if step.kind == 'first' else 'weights'} of {step.version} were frozen"
        reason = f" The reason given: {' '.join(step.reason.split())}" if step.reason else ""
        yield f"{what} after results had been recorded.{reason}"


def history(freeze: Freeze) -> Grid:
    rows = [
        [
            Cell(step.version, note=f"event {step.event}"),
            Cell(when(step.at), note=step.actor),
            Cell(_by_then(step).capitalize(), tone="behind" if step.results_recorded else ""),
            Cell(_what(step)),
            Cell(" ".join(step.reason.split())),
        ]
        for step in freeze.steps
    ]
    return of_words("The freeze and its history", ("Version", "Frozen", "Timing", "What changed", "Reason"), rows)


def when(at: str) -> str:
    return f"{at[:10]} {at[11:16]} UTC"


def _what(step: FreezeStep) -> str:
    if step.kind == "first":
        return "The first freeze."
    return listed(step.changes) or "No rule."


def listed(found: Iterable[RuleDifference]) -> str:
    return "; ".join(f"{printable(change.rule)}: {' → '.join(sides(change))}" for change in found)


def changes(title: str, found: Sequence[RuleDifference], before: str, after: str) -> Grid:
    rows = [[Cell(printable(change.rule)), *map(Cell, sides(change))] for change in found]
    return of_words(title, ("What", before, after), rows)


def not_as_frozen(freeze: Freeze) -> Grid:
    return changes("Not as frozen", freeze.changes, "Frozen", "This plan")


def frozen_files(freeze: Freeze) -> Grid:
    rows = [[Cell(name), Cell(digest)] for name, digest in freeze.files.items()]
    return of_words("Frozen scripts and anchors", ("File", "SHA-256"), rows)


def sides(change: RuleDifference) -> tuple[str, str]:
    rule, before, after = change
    if rule == "cases" and before and after:  # too long to compare by eye
        gone, new = sorted({*before} - {*after}), sorted({*after} - {*before})
        return _cases(before, gone), _cases(after, new)
    if ".sha256." in rule:
        before, after = (digest and digest[:_DIGEST_SHOWN] for digest in (before, after))
    return value_text(before), value_text(after)


def _cases(cases: list[str], own: list[str]) -> str:
    return count(len(cases), "case") + (f", with {series([quoted(case) for case in own])}" if own else "")


def value_text(value: Any) -> str:
    text = "not set" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return printable(text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…")
