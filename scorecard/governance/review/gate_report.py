"""The final gate in words, and the commands that it prints."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from scorecard.base.wording import count, printable, series
from scorecard.document.blocks import Finding, Report
from scorecard.document.markdown import bullets
from scorecard.governance.checklist import report
from scorecard.governance.review import report as threads
from scorecard.governance.review.gate import Command, Obstacle
from scorecard.governance.review.replies import not_passed
from scorecard.governance.review.state import Review
from scorecard.selection.report import checklist, freezes, switching
from scorecard.selection.report.caveats import NO_SUBSTITUTE


class Caller(NamedTuple):
    """What a printed command must repeat to work as it stands, from where the last one was run."""

    plan: Path | None
    ledger: Path | None = None
    names_the_study: bool = False
    is_agent: bool = False
    found: Path | None = None  # the ledger, however it was chosen

    def next_for(self, obstacle: Obstacle) -> str:
        """An agent is never sent to a command that will refuse it."""
        is_barred = self.is_agent and obstacle.code in ("needs_human", "would_void")
        return self.line(("review", "show", str(obstacle.thread)) if is_barred else obstacle.command)

    def line(self, command: Command) -> str:
        plan = str(self.plan or "<plan>")
        plan = f"./{plan}" if plan.startswith("-") else plan
        finds_its_plan = command[0] in ("review", "release")
        words = [*command] if finds_its_plan else [command[0], plan, *command[1:]]
        if finds_its_plan:
            words += ["--study", plan] if self.names_the_study and self.plan and "--study" not in command else []
            words += ["--agent"] if self.is_agent and command[0] == "review" else []
        ledger = self.ledger or (self.found if command[0] == "ui" else None)  # the dashboard looks for none
        return shlex.join(["scorecard", *words, *(["--ledger", str(ledger)] if ledger else [])])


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
    heading, (headline, detail) = report.heading(review.now.project, review.now.outcome), finding(review, left)
    path = review.now.project.found_at
    found = Finding(headline, detail + (f"\nThe plan: {printable(str(path))}" if path else ""))
    if left:
        return Report(heading, found, [], [])
    return Report(heading, found, [threads.risks(review)] if review.risks else [], [*caveats(review)])


def steps(obstacles: Sequence[Obstacle], caller: Caller, *, is_markdown: bool) -> str:
    """Not as a table, which would break a command over lines."""
    blocks = []
    for line, alike in groupby(obstacles, key=caller.next_for):
        reasons = [printable(f"{each.reason} ({each.code})") for each in alike]
        why = f"{bullets(reasons)}\n\nNext:\n" if is_markdown else "\n".join(reasons)
        blocks.append(f"\n{why}\n    {printable(line)}\n")
    return "".join(blocks)
