"""The final gate: what is left to do, each with the command that does it."""

import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from scorecard.base import limits
from scorecard.base.wording import printable, series
from scorecard.governance.checklist.entries import has_a_failure
from scorecard.governance.checklist.freezes import only_adds_weights
from scorecard.governance.ledger.history import FREEZE
from scorecard.governance.review.state import Review
from scorecard.governance.review.threads import MOST_SETBACKS, Thread
from scorecard.plan.checklist import DROPPED, SIGNED_IN, CheckResult

Command = tuple[str, ...]  # the words after `scorecard`, less those that name the plan and the ledger
_ON_THE_PLAN_ITSELF = ("review", "gate", "--study", "<plan>")


class Obstacle(NamedTuple):
    code: str
    reason: str
    command: Command  # a blank for someone to fill stands in angle brackets
    thread: str | None = None
    check: str | None = None


def what_is_left(review: Review) -> list[Obstacle]:
    """In the order to do it: threads come last, since all else can move their figures."""
    of_the_plan = [] if review.now.project.is_a_kept_copy else _against_the_plan(review)
    of_threads = filter(None, map(next_for, review.threads))
    return [*(_within_reach(each, review) for each in of_the_plan), *against_the_run(review), *of_threads]


def against_the_run(review: Review) -> list[Obstacle]:
    """Nothing if there is a current run in which the study-wide checks pass."""
    return [_within_reach(each, review) for each in _against_the_run(review)]


def _within_reach(obstacle: Obstacle, review: Review) -> Obstacle:
    """A zip is never rewritten, and has none of the files that checks read."""
    project, command = review.now.project, obstacle.command
    checks = project.protocol.checks
    needs_its_folder = {
        "check": obstacle.code == "no_trials" or not all(check.is_by_hand for check in checks),
        "freeze": "--new-version" in command or project.protocol.anchors or any(check.run for check in checks),
    }
    if not (project.archive and needs_its_folder.get(command[0])):
        return obstacle
    reason = f"{obstacle.reason} That cannot be done in a zip: name the plan in its own folder."
    return obstacle._replace(reason=reason, command=_ON_THE_PLAN_ITSELF)


def _against_the_plan(review: Review) -> Iterator[Obstacle]:
    project, freeze = review.now.project, review.now.checklist.freeze
    if "weights" not in review.now.rules:
        yield Obstacle("no_weights", "The plan has no weights yet. Add them, then freeze it.", _freeze(review))
    elif not freeze or freeze.state == "not_frozen":
        yield Obstacle("not_frozen", "The plan is not frozen.", _freeze(review))
    elif freeze.state == "changed":
        changed = series([printable(change.rule) for change in freeze.changes], most=5)
        reason = f"The plan is not the frozen one: {changed} changed. Restore it, or freeze it as it is."
        yield Obstacle("plan_changed", reason, _freeze(review))
    if not project.trials_present:
        yield Obstacle("no_trials", "None of the plan's trial files exists. Add them, then check.", _check(review))


def _against_the_run(review: Review) -> Iterator[Obstacle]:
    checklist, run = review.now.checklist, review.run
    if review.now.project.is_a_kept_copy:
        reason = "Only the ledger's copy of the study is at hand, so nothing shows that its run is current."
        yield Obstacle("plan_not_found", reason, _ON_THE_PLAN_ITSELF)
        return
    # A sign-off changes the result, so it comes before the run that records that.
    for result in sorted(checklist.open, key=lambda result: not result.check.is_by_hand):
        code = "check_failed" if result.verdict.status == "fail" else "check_unverified"
        reason = f"The check {result.name} has not passed. {result.verdict.reason} Owner: {result.check.owner}."
        yield Obstacle(code, reason, _to_pass(result, review), check=result.check.id)
    if changed := checklist.changed_by_run:
        yield Obstacle("run_void", f"The last run is void: {series(changed, 4)} changed during it.", _check(review))
    elif run is None:
        yield Obstacle("no_run", "No run is recorded.", _check(review))
    elif review.unrecorded:
        reason = f"Run {run.number} is not current: {series(review.unrecorded)} changed since."
        yield Obstacle("run_not_current", reason, _check(review))


def _freeze(review: Review) -> Command:
    history, version = review.history, review.now.project.version
    last = history.last(FREEZE)
    if last is None or (version == last.data["version"] and _awaits_only_weights(last.data["rules"], review)):
        return ("freeze",)
    if not history.has_frozen(version):
        return "freeze", "--reason", "<why>"
    stem = re.sub(r"-r[0-9]+$", "", version)[: limits.NAME_LENGTH - 10]
    unused = next(name for number in count(2) if not history.has_frozen(name := f"{stem}-r{number}"))
    return "freeze", "--new-version", unused, "--reason", "<why>"


def _awaits_only_weights(frozen: dict[str, object], review: Review) -> bool:
    return only_adds_weights(frozen, {"weights": {}} | review.now.rules)


def _check(review: Review) -> Command:
    has_commands = any(check.run for check in review.now.project.protocol.checks)
    return ("check", "--run-commands") if has_commands else ("check",)


def _to_pass(result: CheckResult, review: Review) -> Command:
    check, verdict = result.check, result.verdict
    if verdict.code in ("not_as_frozen", DROPPED):
        return _freeze(review)
    if not check.is_by_hand or verdict.code == "needs":
        return _check(review)
    if has_a_failure(result) and verdict.evidence.get(SIGNED_IN):  # no terminal can speak in that name
        return "overrule", check.id, "--by", "<name>", "--reason", "<why>"
    # A failure stands until whoever entered it says otherwise.
    by = verdict.evidence["by"] if verdict.status == "fail" else "<name>"
    anchor = check.anchors[0] if len(check.anchors) == 1 else "<anchor>"
    grounds = ("--anchor", anchor, "--evidence", "<file>") if check.kind == "judge" else ()
    return "attest", check.id, "<pass|fail>", "--by", by, *grounds


def to_reply(thread: Thread, mode: str = "<accept|clarify|defer>") -> Command:
    deferral = ("--follow-up", "<plan>", "--trade-off", "<cost>", "--owner", "<name>", "--due", "<date>")
    return "review", "reply", thread.id, "--mode", mode, "--rationale", "<why>", *(deferral if mode == "defer" else ())


def why_outdated(thread: Thread) -> str:
    if thread.undone:
        return f"a change that it accepted, to {printable(series(thread.undone, most=3))}, has been undone"
    return "its figures have changed"


def next_for(thread: Thread) -> Obstacle | None:
    if thread.status == "resolved":
        return None
    command = to_reply(thread)
    if thread.status == "open":
        code, reason = "thread_open", "awaits a reply."
    elif thread.status == "stale":
        code, reason = "thread_stale", f"is stale: {why_outdated(thread)} since it was answered."
    elif thread.is_outdated:
        code, reason = "reply_outdated", f"needs a new reply: {why_outdated(thread)} since the last one."
    else:
        code, reason, command = (
            "thread_answered",
            "is answered, and not yet resolved.",
            ("review", "resolve", thread.id),
        )
    if thread.needs_human:
        code, reason = "needs_human", f"{reason} After {MOST_SETBACKS} refused or reopened replies, it needs a human."
    return Obstacle(code, f"{thread.id} {reason}", command, thread=thread.id)
