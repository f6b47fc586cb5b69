"""What approvers read before they answer: the chosen model's figures, and what was set aside on the way."""

from collections.abc import Iterator

from scorecard.document.grid import Cell, Grid, in_one_line, of_words
from scorecard.governance.release.records import ClosedObjection, Disclosure, LateFreeze, SetAside
from scorecard.plan.checklist import Identity, RuleDifference, check_name
from scorecard.selection.report import freezes

IDENTITIES: dict[Identity, str] = {
    "signature": "signed with a key that the plan lists",
    "sign-in": "verified by sign-in",
    "self-declared": "the name is self-declared",
}
_REPLIES = {"accept": "as fixed", "clarify": "with an explanation", "defer": "as deferred"}


def tables(candidate: str, found: Disclosure | None) -> list[Grid]:
    """Older records have none."""
    if found is None:
        return []
    rows = [[Cell(kind), in_one_line(text)] for kind, text in _to_know(found)]
    none = (
        "No rule was changed after the results, no question is open, and nobody's objection or failure was set aside."
    )
    to_know = of_words("What approvers should know", ("What", "As recorded"), rows or [[Cell("Nothing"), Cell(none)]])
    return [_figures(candidate, found), to_know]


def _figures(candidate: str, found: Disclosure) -> Grid:
    rows = [
        [
            Cell(each.label),
            Cell(each.chosen),
            *([Cell(each.incumbent)] if each.incumbent else []),
            Cell(each.limit or "–"),
        ]
        for each in found.figures
    ]
    header = ("Metric", candidate, *([f"{found.incumbent} (incumbent)"] if found.incumbent else []), "Limit")
    return of_words("The chosen model's figures", header, rows)


def _to_know(found: Disclosure) -> Iterator[tuple[str, str]]:
    yield from (("Open question", each) for each in found.questions)
    yield from (("Rules frozen late", _late(each)) for each in found.late_freezes)
    yield from (("Objection closed by another", _closed(each)) for each in found.closed_objections)
    yield from (("Failure set aside", _set_aside(each)) for each in found.set_aside)


def _late(freeze: LateFreeze) -> str:
    when = "after results had been recorded" if freeze.results_recorded else "with the trials at hand"
    what = freezes.listed(RuleDifference(each.rule, each.before, each.after) for each in freeze.changes)
    said = [
        f"{freeze.actor} froze {freeze.version} {when}.",
        f"It changed {what}." if what else "That was the first freeze.",
    ]
    return " ".join([*said, f"The reason given: {freeze.reason}"] if freeze.reason else said)


def _closed(objection: ClosedObjection) -> str:
    who = f"The agent {objection.closed_by}" if objection.is_by_an_agent else objection.closed_by
    raised = f'{objection.author} raised {objection.thread}: "{objection.text}"'
    return f'{raised} {who} closed it {_REPLIES[objection.mode]}: "{objection.rationale}"'


def _set_aside(failure: SetAside) -> str:
    failed = f"{failure.by} failed {check_name(failure.check, failure.candidate)}"
    failed += f': "{failure.note}"' if failure.note else "."
    if failure.identity is None:
        return f"{failed} That lapsed when what it was about changed, and {failure.by} has not answered since."
    return f'{failed} {failure.overruled_by} ({IDENTITIES[failure.identity]}) overruled that: "{failure.reason}"'
