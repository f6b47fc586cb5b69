"""The final gate in words."""

from collections.abc import Iterator, Sequence

from scorecard.base.wording import count, printable, series
from scorecard.document.blocks import Finding, Report
from scorecard.governance.checklist import report
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.review import report as threads
from scorecard.governance.review.replies import not_passed
from scorecard.governance.review.state import Review
from scorecard.selection.report import checklist, freezes, switching
from scorecard.selection.report.caveats import NO_SUBSTITUTE


def finding(review: Review, left: Sequence[Obstacle], *, is_blind: bool = False) -> Finding:
    if left:
        things = f"{count(len(left), 'thing')} {'is' if len(left) == 1 else 'are'} left"
        return Finding(f"The final gate refuses: {things}.", threads.tally(review.threads))
    checks = "the study-wide checks have passed" if review.now.checklist.study_wide else "it has no study-wide check"
    said = [f"The plan is the frozen one, run {review.run and review.run.number} is current, and {checks}."]
    said.append(threads.tally(review.threads))
    said += [f"{count(len(review.risks), 'residual risk')} will be carried forward."] if review.risks else []
    outcome = None if is_blind else review.now.outcome
    result = f"\nThe selection: {switching.answer(outcome).headline}" if outcome else ""
    return Finding("The final gate passes.", " ".join(said) + result)


def caveats(review: Review) -> Iterator[str]:
    """What does not block the gate, and should be known by whoever relies on it."""
    found, outcome = review.now.checklist, review.now.outcome
    if outcome and not outcome.eligible:
        yield "No candidate is eligible, so there is nobody to choose."
    if open_ones := [each.name for each in found.having("unverified") if each.check.each_candidate]:
        yield f"Unverified, which keeps that candidate out and does not block the gate: {series(open_ones)}."
    for thread, _ in review.risks:
        if missed := series(not_passed(thread.topic, review.now), most=4):
            yield f"{thread.id} was deferred, and what it is about no longer passes: {missed}. That is not waived."
    if others := review.waiting_elsewhere:
        yield f"The ledger's other studies have threads that are not resolved, and do not count here: {series(others)}."
    if found.freeze and found.freeze.state == "frozen":
        yield from freezes.caveats(found.freeze)
    yield from checklist.on_cases(outcome.study) if outcome else ()
    yield from found.notes
    yield "The gate shows that each objection was answered, not that the answer is right."
    yield NO_SUBSTITUTE


def report_of(review: Review, left: Sequence[Obstacle]) -> Report:
    heading, (headline, detail) = report.heading(review.governed, review.now.outcome), finding(review, left)
    path = review.governed.found_at
    found = Finding(headline, detail + (f"\nThe plan: {printable(str(path))}" if path else ""))
    if left:
        return Report(heading, found, [], [])
    return Report(heading, found, [threads.risks(review)] if review.risks else [], [*caveats(review)])
