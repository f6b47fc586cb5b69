"""Where a study stands between its checklist and its release, whose turn it is, and the one next action.

The rules are those of `next_steps`. This only takes the first thing that is left, and says who does it and where.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from scorecard.governance import steps
from scorecard.governance.checklist.freezes import has_files_to_freeze
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.release.decision.state import ReleaseState
from scorecard.governance.release.rollouts import Rollouts, traffic_text
from scorecard.governance.review.gate import needs_only_recording, what_is_left
from scorecard.governance.review.state import Review
from scorecard.plan.checklist import CheckResult

Stage = Literal["checklist", "review", "decision", "release"]
STAGES: tuple[Stage, ...] = get_args(Stage)
ENGINEER, OWNER, ANYONE = "an engineer", "the study's owner", "anyone on the team"
_CHECKS_OWNER, _RELEASES_OWNER = "the check's owner", "the release's owner"

_STANDINGS = {
    "no_weights": "The plan has no weights yet.",
    "no_trials": "There are no trials yet.",
    "not_frozen": "The rules are not frozen yet.",
    "plan_changed": "The rules have changed since they were frozen.",
    "plan_not_found": "The plan's own folder is not at hand.",
    "check_failed": "A check has failed.",
    "check_unverified": "A check is still open.",
    "run_void": "Files changed while the checks ran, so their results do not count.",
    "no_run": "The results are not on record yet.",
    "run_not_current": "The study has changed since its results were recorded.",
    "thread_open": "An objection awaits a reply.",
    "thread_stale": "An objection was resolved, but its reply no longer holds.",
    "reply_outdated": "The reply to an objection no longer holds.",
    "thread_answered": "An objection has a reply, and is not resolved yet.",
    "needs_human": "An objection is stuck, and needs a person.",
    "no_decision": "The review is complete, and nobody has decided yet.",
    "decision_void": "The decision is void, because what it rests on has changed.",
    "decision_rejected": "The decision was rejected.",
    "decision_expired": "The decision has expired.",
    "not_eligible": "The chosen candidate is no longer eligible.",
    "not_eligible_today": "The chosen candidate's evidence is no longer valid.",
    "no_roles": "The plan names nobody to approve the decision.",
    "not_approved": "The decision awaits approval.",
    "no_manifest": "The decision is approved, and the release is not signed yet.",
    "manifest_outdated": "The traffic has moved since the release was signed.",
    "no_canary": "The plan has no stages for the release.",
    "observations_refused": "A file of observations was refused, which holds up the release.",
    "rollback_verdict": "The release failed in production, and still has traffic.",
    "still_live": "The decision was rejected, and its release still has traffic.",
    "rolled_back": "The release was rolled back.",
}


@dataclass(frozen=True)
class Progress:
    """Only `names` and `about` hold words that people wrote, so a blind review drops those two."""

    stage: Stage | None  # where the action is taken; None if on none of the four pages
    standing: str
    role: str  # whose turn it is
    action: str
    names: Sequence[str] = ()  # of those who have that role, where the plan or the ledger says
    about: str = ""  # the check or the model
    thread: str | None = None
    command: steps.Step | None = None  # where the action takes a terminal
    done: Sequence[Stage] = ()

    def without_names(self) -> "Progress":
        return replace(self, names=(), about="", command=None)


UNREADABLE = Progress(
    None, "Where the study stands is unknown while the ledger cannot be read.", ENGINEER, "Restore the ledger"
)
OUTDATED = Progress(
    None, "Where the study stands is unknown, because its files have changed.", "you", "Reload the page"
)


def progress_of(state: ReleaseState, left: Sequence[Obstacle], owners: Sequence[str] = ()) -> Progress:
    """`left` is `next_steps(state)`. `owners` are those who alone may freeze, decide and promote, if any."""
    decided = state.decided
    owners = owners or ([decided.decision.owner] if decided else [])
    if not left:
        return _fully_live(state, owners)
    first = left[0]
    found = _before_deciding(first, state.review, owners) or _deciding(first, state, owners)
    found = found or _releasing(first, state.rollouts, owners)
    if decided and decided.state == "void" and found.stage in ("checklist", "review"):
        found = replace(found, standing=f"{found.standing} The decision is void.")
    reached = [found.stage]
    if isinstance(first.step, steps.RollBack):  # it goes ahead of what is open at an earlier stage
        earlier = (_before_deciding(each, state.review, ()) for each in what_is_left(state.review))
        reached += [each.stage for each in earlier if each]
        reached += ["decision"] if decided and (decided.changed or decided.rejection) else []
    return replace(found, done=STAGES[: min(STAGES.index(each) for each in reached if each)])


def without_the_study(rollouts: Rollouts, otherwise: Progress | None = None) -> Progress:
    """From the ledger alone. A rollback that is due never waits for a plan."""
    if (live := rollouts.live) and (live.rollback_verdict or live.rejection):
        return _rolling_back("rollback_verdict" if live.rollback_verdict else "still_live", live.route.model)
    standing = "The study is not open here, so a release can be rolled back but not promoted."
    return otherwise or Progress(None, standing, ENGINEER, "Start the dashboard with the study's plan and trials")


def _standing(left: Obstacle) -> str:
    return _STANDINGS.get(left.code, "Something is left to do.")


def _before_deciding(left: Obstacle, review: Review, owners: Sequence[str]) -> Progress | None:
    standing, governed = _standing(left), review.governed
    match left.step:
        case steps.FreezePlan() if not governed.path and has_files_to_freeze(governed.protocol):
            return Progress("checklist", standing, ENGINEER, "Freeze the plan in its own folder", command=left.step)
        case steps.FreezePlan(new_version=version):
            action = "Freeze the plan as a new version" if version else "Freeze the plan"
            return Progress("checklist", standing, OWNER, action, owners)
        case steps.Overrule(check):
            return Progress("checklist", standing, OWNER, "Overrule the failure, if it is settled", owners, check)
        case steps.Attest(check, by) if by:
            return Progress("checklist", standing, "whoever failed it", "Look at the check again", [by], check)
        case steps.Attest(check):
            return _passing(next(each for each in review.now.checklist.open if each.check.id == check), standing)
        case steps.RunChecks() if needs_only_recording(left, review):
            return Progress("review", standing, ANYONE, "Record this run")
        case steps.RunChecks():
            failed = (each for each in review.now.checklist.open if each.verdict.status == "fail")
            if result := next(failed, None):
                return replace(_passing(result, _STANDINGS["check_failed"]), command=left.step)
            return Progress("checklist", standing, ENGINEER, "Run the checks", command=left.step)
        case steps.Reply() | steps.OnThread():
            return _on_a_thread(left, review, owners)
    return None


def _passing(result: CheckResult, standing: str) -> Progress:
    check = result.check
    if check.is_by_hand:
        action = "Give a verdict on the check" if check.kind == "judge" else "Sign off the check"
    elif result.verdict.status == "fail":
        action = "Fix what the check found, and have it run again"
    else:
        return Progress("checklist", standing, ENGINEER, "Run the checks")
    return Progress("checklist", standing, _CHECKS_OWNER, action, [check.owner], result.name)


def _on_a_thread(left: Obstacle, review: Review, owners: Sequence[str]) -> Progress:
    thread = next(each for each in review.threads if each.id == left.thread)
    found = Progress("review", _standing(left), OWNER, f"Reply to {thread.id}", owners, thread=thread.id)
    if isinstance(left.step, steps.OnThread):
        found = replace(found, action=f"Read the reply to {thread.id}, and resolve or reopen it")
        if thread.needs_human and thread.opening.agent:
            return found
        return replace(found, role="whoever objected", names=[thread.opening.actor])
    if thread.risk:
        return replace(found, role="the deferred risk's owner", names=[thread.risk.owner])
    return found


def _deciding(left: Obstacle, state: ReleaseState, owners: Sequence[str]) -> Progress | None:
    standing, decided, release = _standing(left), state.decided, state.release
    match left.step:
        case steps.Decide() | steps.Evaluate():
            again = Progress("decision", standing, OWNER, "Decide again" if decided else "Choose a candidate", owners)
            return _nobody_to_choose(state, owners) or again
        case steps.Approve() | steps.ServeWithSignIn() if decided and release:
            if isinstance(left.step, steps.ServeWithSignIn) and not state.governed.ledger.is_signed_in:
                action = "Turn on sign-in, so that the approvers can answer"
                return Progress("decision", standing, ENGINEER, action, command=left.step)
            role = "the approver" if len(decided.awaited) == 1 else "the approvers"
            return Progress("decision", standing, role, "Approve or reject the decision", decided.awaited)
        case steps.NameThePlan():
            return Progress("decision", standing, ENGINEER, "Start the dashboard with the plan in its own folder")
        case steps.ShowStatus() if left.code == "no_roles":
            return Progress("decision", standing, ENGINEER, "Add the approving roles to the plan")
    return None


def _nobody_to_choose(state: ReleaseState, owners: Sequence[str]) -> Progress | None:
    """The final gate passes even so, but there is nothing to decide."""
    now = state.review.now
    if (outcome := now.outcome) is None:
        return None
    if outcome.eligible and set(outcome.eligible) & set(outcome.on(state.governed.ledger.today).eligible):
        return None
    standing = "There is no eligible candidate to choose."
    for result in now.checklist.having("unverified"):
        if result.candidate and all(
            each.gate.name in now.checklist.gates for each in outcome.failures(result.candidate)
        ):
            return _passing(result, standing)
    return Progress("decision", standing, OWNER, "Bring new results or evidence that pass every gate", owners)


def _releasing(left: Obstacle, rollouts: Rollouts, owners: Sequence[str]) -> Progress:
    standing, latest, live = _standing(left), rollouts.latest, rollouts.live
    match left.step:
        case steps.RollBack(needs_reason=False):
            standing = "The traffic was rolled back without the ledger."
            return Progress("release", standing, ANYONE, "Roll back here too, to put that on record")
        case steps.RollBack():
            return _rolling_back(left.code, live.route.model if live else "")
        case steps.MakeManifest():
            return Progress("release", standing, ENGINEER, "Sign the release's manifest", command=left.step)
        case steps.Withdraw():
            return Progress("release", standing, _RELEASES_OWNER, "Send the file again, or withdraw it", owners)
        case steps.Observe() if latest:
            stage = f"Stage {latest.stage} of {len(latest.stages)}"
            if left.code == "verdict_hold":
                return Progress("release", f"{stage} is on hold.", ENGINEER, "Add more observations from production")
            return Progress("release", f"{stage} has begun.", ENGINEER, "Add observations from production")
        case steps.Promote() if latest:
            standing = "The release is signed, and ready for traffic."
            if latest.stage:
                standing = f"Stage {latest.stage} of {len(latest.stages)} has passed."
            action = f"Promote the release to {traffic_text(latest.stages[latest.next_stage - 1])} of the traffic"
            return Progress("release", standing, _RELEASES_OWNER, action, owners, latest.route.model)
    return Progress("release", standing, ENGINEER, "Add the canary's stages to the plan")


def _rolling_back(code: str, model: str) -> Progress:
    return Progress("release", _STANDINGS[code], ANYONE, "Roll back the release", about=model)


def _fully_live(state: ReleaseState, owners: Sequence[str]) -> Progress:
    action = f"Evaluate again by {state.rollouts.all[-1].manifest.verifies_until}"
    return Progress(None, "The release is complete.", _RELEASES_OWNER, action, owners, done=STAGES)
