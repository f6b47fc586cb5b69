"""The final gate: what is left to do, each with the step that does it."""

import re
from collections.abc import Iterator
from itertools import count

from scorecard.base import limits
from scorecard.base.wording import printable, series
from scorecard.governance.checklist.entries import has_a_failure
from scorecard.governance.checklist.freezes import has_files_to_freeze, only_adds_weights
from scorecard.governance.ledger.events import FreezeEvent
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.review.state import Review
from scorecard.governance.review.thread_rules import next_for
from scorecard.governance.steps import Attest, FreezePlan, NameThePlan, Overrule, RunChecks, Step
from scorecard.plan.checklist import DROPPED, CheckResult


def what_is_left(review: Review) -> list[Obstacle]:
    """In the order to do it: threads come last, since all else can move their figures."""
    of_the_plan = [] if review.governed.is_a_kept_copy else _against_the_plan(review)
    of_threads = filter(None, map(next_for, review.threads))
    return [*(_within_reach(each, review) for each in of_the_plan), *against_the_run(review), *of_threads]


def against_the_run(review: Review) -> list[Obstacle]:
    """Nothing if there is a current run in which the study-wide checks pass."""
    return [_within_reach(each, review) for each in _against_the_run(review)]


def needs_only_recording(obstacle: Obstacle, review: Review) -> bool:
    """Whether saving the study does it, since no check waits to be run."""
    by_hand = all(each.check.is_by_hand for each in review.now.checklist.having("unverified"))
    return obstacle.code in ("no_run", "run_not_current") and by_hand


def _within_reach(obstacle: Obstacle, review: Review) -> Obstacle:
    """A zip is never rewritten, and has none of the files that checks read."""
    protocol = review.governed.protocol
    match obstacle.step:
        case RunChecks():
            needs_its_folder = obstacle.code == "no_trials" or not all(check.is_by_hand for check in protocol.checks)
        case FreezePlan(new_version=version):
            needs_its_folder = bool(version) or has_files_to_freeze(protocol)
        case _:
            needs_its_folder = False
    if not (review.governed.archive and needs_its_folder):
        return obstacle
    reason = f"{obstacle.reason} That cannot be done in a zip: name the plan in its own folder."
    return obstacle._replace(reason=reason, step=NameThePlan("final_gate"))


def _against_the_plan(review: Review) -> Iterator[Obstacle]:
    governed, freeze = review.governed, review.now.checklist.freeze
    if review.now.rules.weights is None:
        yield Obstacle("no_weights", "The plan has no weights yet. Add them, then freeze it.", _freeze(review))
    elif not freeze or freeze.state == "not_frozen":
        yield Obstacle("not_frozen", "The plan is not frozen.", _freeze(review))
    elif freeze.state == "changed":
        changed = series([printable(change.rule) for change in freeze.changes], most=5)
        reason = f"The plan is not the frozen one: {changed} changed. Restore it, or freeze it as it is."
        yield Obstacle("plan_changed", reason, _freeze(review))
    if not governed.trials_present:
        yield Obstacle("no_trials", "None of the plan's trial files exists. Add them, then check.", run_checks(review))


def _against_the_run(review: Review) -> Iterator[Obstacle]:
    checklist, run = review.now.checklist, review.run
    if review.governed.is_a_kept_copy:
        reason = "Only the ledger's copy of the study is at hand, so nothing shows that its run is current."
        yield Obstacle("plan_not_found", reason, NameThePlan("final_gate"))
        return
    # A sign-off changes the result, so it comes before the run that records that.
    for result in sorted(checklist.open, key=lambda result: not result.check.is_by_hand):
        code = "check_failed" if result.verdict.status == "fail" else "check_unverified"
        reason = f"The check {result.name} has not passed. {result.verdict.plain_reason} Owner: {result.check.owner}."
        yield Obstacle(code, reason, _to_pass(result, review), check=result.check.id)
    if changed := checklist.changed_by_run:
        yield Obstacle("run_void", f"The last run is void: {series(changed, 4)} changed during it.", run_checks(review))
    elif run is None:
        yield Obstacle("no_run", "No run is recorded.", run_checks(review))
    elif review.unrecorded:
        reason = f"Run {run.number} is not current: {series(review.unrecorded)} changed since."
        yield Obstacle("run_not_current", reason, run_checks(review))


def _freeze(review: Review) -> FreezePlan:
    history, version, rules = review.history, review.governed.version, review.now.rules
    with_weights = rules.model_copy(update={"weights": rules.weights or {}})
    last = history.last(FreezeEvent)
    if last is None or (version == last.version and only_adds_weights(last.rules, with_weights)):
        return FreezePlan()
    if not history.has_frozen(version):
        return FreezePlan(needs_reason=True)
    stem = re.sub(r"-r[0-9]+$", "", version)[: limits.NAME_LENGTH - 10]
    unused = next(name for number in count(2) if not history.has_frozen(name := f"{stem}-r{number}"))
    return FreezePlan(needs_reason=True, new_version=unused)


def run_checks(review: Review) -> RunChecks:
    return RunChecks(with_commands=any(check.run for check in review.governed.protocol.checks))


def _to_pass(result: CheckResult, review: Review) -> Step:
    check, verdict = result.check, result.verdict
    if verdict.code in ("not_as_frozen", DROPPED):
        return _freeze(review)
    if not check.is_by_hand or verdict.code == "needs":
        return run_checks(review)
    if has_a_failure(result) and verdict.evidence.signed_in:  # no terminal can speak in that name
        return Overrule(check.id)
    # A failure stands until whoever entered it says otherwise.
    return Attest(check.id, verdict.evidence.by if verdict.status == "fail" else None, tuple(check.anchors))
