"""Whether the checks pass at a commit."""

import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from scorecard.base.wording import printable, quoted, series
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.pull_requests.nodes import CheckNode, CheckRunNode, StatusNode
from scorecard.governance.review.gate import against_the_run
from scorecard.governance.review.state import read_review
from scorecard.governance.steps import AskTheGate

# It fails for as long as a thread is open, so no thread could be accepted if it counted.
GATE_JOB = "scorecard-review-gate"
_SHORT = 7  # digits of a commit
FindStudy = Callable[[], GovernedStudy | None]


class Checks(NamedTuple):
    """What stands against a commit, or else what shows that it is sound."""

    against: list[Obstacle]
    evidence: str = ""


def checks_at(commit: str, found: Sequence[CheckNode], environment: Mapping[str, str], study: FindStudy) -> Checks:
    passed, against, at = [], [], commit[:_SHORT]
    for each in _counted(found, environment):
        name = printable(each.context if isinstance(each, StatusNode) else each.name)
        state = each.state if isinstance(each, StatusNode) else each.conclusion if each.status == "COMPLETED" else None
        if state == "SUCCESS":
            passed.append(name)
        elif state in (None, "PENDING", "EXPECTED"):
            reason = f"The check {name} has not finished at {at}. Wait for it."
            against.append(Obstacle("check_unverified", reason, AskTheGate(), check=name))
        elif state not in ("SKIPPED", "NEUTRAL"):
            reason = f"The check {name} has not passed at {at}. Mend that, or run it again."
            against.append(Obstacle("check_failed", reason, AskTheGate(), check=name))
    if against or passed:
        return Checks(against, f"{len(passed):,} passed: {series(sorted(passed), most=10)}.")
    return _of_the_plan(commit, study())


def _counted(found: Sequence[CheckNode], environment: Mapping[str, str]) -> list[CheckNode]:
    """A job that was run again is listed again, and only its latest run counts."""
    runs = [each for each in found if isinstance(each, CheckRunNode)]
    own = _own_jobs(runs, environment)
    by_job: dict[tuple[str, ...], list[CheckRunNode]] = {}
    for each in (each for each in runs if each.name != GATE_JOB and _job(each) not in own):
        run, app = each.check_suite.workflow_run, each.check_suite.app
        source = (run.workflow.id, run.event) if run else (app.slug if app else each.id,)
        by_job.setdefault((*source, each.name), []).append(each)
    kept = [each for alike in by_job.values() for each in alike if not any(_replaces(other, each) for other in alike)]
    return [*kept, *(each for each in found if isinstance(each, StatusNode))]


def _replaces(new: CheckRunNode, old: CheckRunNode) -> bool:
    """Two of one name that overlap may be two jobs, and one that never ran to its end clears nothing."""
    if new is old or new.conclusion in ("SKIPPED", "CANCELLED"):
        return False
    if old.conclusion == "CANCELLED" and _run_id(new) > _run_id(old):
        return True
    return bool(old.completed_at and new.started_at) and str(new.started_at) > str(old.completed_at)


def _run_id(check: CheckRunNode) -> int:
    return (run.database_id or 0) if (run := check.check_suite.workflow_run) else 0


def _job(check: CheckRunNode) -> tuple[str, str] | None:
    return (run.workflow.name, check.name) if (run := check.check_suite.workflow_run) else None


def _own_jobs(runs: Sequence[CheckRunNode], environment: Mapping[str, str]) -> set[tuple[str, str] | None]:
    """The job that this runs in. Actions gives only its id, and the check has its name, which may be another."""
    job, run_id = environment.get("GITHUB_JOB", ""), environment.get("GITHUB_RUN_ID")
    running = [
        each
        for each in runs
        if each.status == "IN_PROGRESS" and (run := each.check_suite.workflow_run) and str(run.database_id) == run_id
    ]
    mine = running if len(running) == 1 and job != GATE_JOB else [each for each in running if each.name == job]
    return set(map(_job, mine)) or {(environment.get("GITHUB_WORKFLOW", ""), job)}


def _of_the_plan(commit: str, governed: GovernedStudy | None) -> Checks:
    none = f"No check has run at {commit[:_SHORT]} (a skipped one does not count)"
    if (
        governed is None
        or not governed.protocol.checks
        or not (review := read_review(governed)).now.checklist.study_wide
    ):
        fix = "Add one on GitHub, or record a run of a plan's own study-wide checks."
        return Checks([Obstacle("check_unverified", f"{none}, so it is unverified. {fix}", AskTheGate())])
    if (local := _git(governed.path, "rev-parse", "HEAD")) not in (None, commit) or _git(governed.path, "status", "-z"):
        cause = "the plan's checkout is at another commit, or has files that are neither committed nor ignored"
        return Checks(
            [Obstacle("run_not_current", f"{none}, and {cause}. Record a run on the head itself.", AskTheGate())]
        )
    against = [
        each._replace(reason=f"{none}, so the plan's own must stand in. {each.reason}")
        for each in against_the_run(review)
    ]
    own = f"Those of {quoted(governed.task)} passed in recorded run {review.run and review.run.number}"
    where = "on this commit" if local else "in a folder that is no git checkout, and so may not hold this commit"
    return Checks(against, f"none on GitHub. {own}, {where}.")


def _git(plan: Path | None, *words: str) -> str | None:
    """None where git cannot say."""
    if plan is None:
        return None
    try:
        ran = subprocess.run(["git", *words], cwd=plan.parent, capture_output=True, errors="replace", check=False)
    except OSError:
        return None
    return None if ran.returncode else ran.stdout.strip()
