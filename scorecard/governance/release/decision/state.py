"""Where a study's latest decision stands. It is derived each time, so no change can leave an approval in force."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from scorecard.base.wording import printable, series
from scorecard.governance.ledger.chain import Event
from scorecard.governance.ledger.context import StudyContext, take_turn, turn_in
from scorecard.governance.ledger.governed_study import Project
from scorecard.governance.ledger.history import DECISION
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.governance.ledger.watched_files import watch_files
from scorecard.governance.obstacles import DECIDE, ROLL_BACK, SIGN_IN, STATUS, RefusedError
from scorecard.governance.release.decision.disclosure import disclosure_of
from scorecard.governance.release.decision.setup import NO_SETUP, setup_of
from scorecard.governance.release.records import APPROVAL, Approval, Decision, Disclosure, Risk
from scorecard.governance.release.rollouts import Rollout, Rollouts, rollouts_in
from scorecard.governance.review.gate import Obstacle, what_is_left
from scorecard.governance.review.state import Review, changed_since, read_review, review_in
from scorecard.plan.models.release import Release
from scorecard.selection.outcome import Outcome

State = Literal["awaiting_approval", "approved", "rejected", "rolled_back", "void"]


@dataclass(frozen=True, kw_only=True)
class DecisionState:
    event: Event
    digest: str
    decision: Decision
    approvals: Sequence[Approval]  # and rejections
    changed: Sequence[str]  # since, which voids it
    is_setup_checked: bool  # an upload or a zip has none of the prompts, tools and settings
    is_rolled_back: bool  # or has a verdict to be
    has_traffic: bool
    disclosure: Disclosure | None  # as things stand or, once it is void, as they stood

    @property
    def rejection(self) -> Approval | None:
        return next((each for each in self.approvals if each.verdict == "reject"), None)

    @property
    def awaited(self) -> list[str]:
        return [role for role in self.decision.roles if all(each.role != role for each in self.approvals)]

    @property
    def state(self) -> State:
        if self.is_rolled_back or self.rejection:
            return "rolled_back" if self.is_rolled_back else "rejected"
        if self.changed:
            return "void"
        return "approved" if self.decision.roles and not self.awaited else "awaiting_approval"

    @property
    def is_in_force(self) -> bool:
        return self.state in ("awaiting_approval", "approved")


class ReleaseState(NamedTuple):
    review: Review
    decided: DecisionState | None
    rollouts: Rollouts

    @property
    def release(self) -> Release | None:
        return self.review.now.project.release


def read_release_state(ledger: Ledger, project: Project) -> ReleaseState:
    around = watch_files(project, ledger)
    with ledger.reading() as tx:
        return release_state(turn_in(tx, around))


def read_decision_state(ledger: Ledger, project: Project) -> DecisionState | None:
    """Quick for a study that has no decision."""
    with ledger.reading() as tx:
        if not any(event.kind == DECISION for event in tx.events):
            return None
    return read_release_state(ledger, project).decided


@contextmanager
def acting(ledger: Ledger, project: Project) -> Iterator[tuple[StudyContext, ReleaseState]]:
    if not ledger.exists:
        raise RefusedError(*what_is_left(read_review(ledger, project)))
    project.measurements  # noqa: B018 (it can take a while, so it is done before the ledger is locked)
    with take_turn(ledger, watch_files(project, ledger), alone=True) as turn:
        yield turn, release_state(turn)


def release_state(turn: StudyContext, earlier: Review | None = None) -> ReleaseState:
    """`earlier` is from the same turn: no decision or approval changes the study."""
    tx, history, around = turn
    review, rollouts = review_in(turn, earlier), rollouts_in(tx, history.study)
    if (event := history.last(DECISION)) is None:
        return ReleaseState(review, None, rollouts)
    digest, decision = event.data["decision"], decision_in(tx, event.data["decision"])
    changed = changed_since(tx, event, review.now, chosen=decision.candidate)
    setup = setup_of(around, decision.candidate)
    changed += [f"the {kind}" for kind, files in (setup or {}).items() if files != decision.digests.setup[kind]]
    if any(risk not in decision.risks for risk in deferred_risks(review)):
        changed.append("the residual risks")
    disclosure = None if changed else disclosure_of(review, decision.candidate)
    set_aside = disclosure.set_aside if disclosure else []
    if any(each.event > event.number and each.candidate in (None, decision.candidate) for each in set_aside):
        changed.append("the failures that were set aside")  # or the owner alone could undo a colleague's
    said = (each.data["approval"] for each in history.of_kind(APPROVAL))
    decided = DecisionState(
        event=event,
        digest=digest,
        decision=decision,
        approvals=[Approval.model_validate(each) for each in said if each["decision"] == digest],
        changed=changed,
        is_setup_checked=setup is not None,
        has_traffic=rollouts.live is not None and rollouts.live.manifest.decision == digest,
        is_rolled_back=any(_ends(event, decision, each) for each in rollouts.all),
        disclosure=decision.disclosure if changed else disclosure,
    )
    return ReleaseState(review, decided, rollouts)


def _ends(event: Event, decision: Decision, rollout: Rollout) -> bool:
    """The end of its own release, or since then of another of the same model, of which no approver has read."""
    ends = (each for each in (rollout.rollback_verdict, rollout.rolled_back) if each)
    return rollout.route.model == decision.model_version and any(each.number > event.number for each in ends)


def decision_in(tx: Transaction, digest: str) -> Decision:
    return Decision.model_validate_json(tx.file(digest))


def deferred_risks(review: Review) -> list[Risk]:
    keys = ("trade_off", "follow_up", "owner", "due")
    return [
        Risk(text=thread.text, thread=thread.id, **{key: reply.data[key] for key in keys})
        for thread, reply in review.risks
    ]


def the_decision(standing: ReleaseState) -> DecisionState:
    if standing.decided is None:
        raise RefusedError(*before_a_decision(standing))
    return standing.decided


def before_a_decision(standing: ReleaseState) -> list[Obstacle]:
    return [*what_is_left(standing.review), Obstacle("no_decision", "Nothing is decided yet.", DECIDE)]


def against_the_decision(standing: ReleaseState, today: date) -> list[Obstacle]:
    """Nothing while it can be approved or acted on. What must be mended before deciding again comes first."""
    decided, outcome = the_decision(standing), standing.review.now.outcome
    decision, found = decided.decision, what_is_left(standing.review)
    if decided.changed:
        reason = f"The decision and its approvals are void: {series(decided.changed)} changed since."
        if (live := standing.rollouts.live) and not live.is_at_last_stage and not live.rollback_verdict:
            reason += f" Decide on {live.route.model} again, and its canary goes on without a rollback."
        found.append(Obstacle("decision_void", reason, DECIDE))
    elif outcome:
        found = [each for each in found if each.code != "run_not_current"]  # the decision keeps its own record
        found += against_choosing(outcome, decision.candidate, today)
    if rejection := decided.rejection:
        reason = f"{rejection.by} rejected the decision for {rejection.role}: {printable(rejection.note)}"
        found.append(Obstacle("decision_rejected", reason, DECIDE))
    if decided.is_rolled_back:
        reason = "The release of this decision has ended. Another try takes a new decision and new approvals."
        found.append(Obstacle("rolled_back", reason, DECIDE))
    if decision.valid_until < today:
        found.append(Obstacle("decision_expired", f"The decision expired on {decision.valid_until}.", DECIDE))
    return found


def against_choosing(outcome: Outcome, candidate: str, today: date) -> Iterator[Obstacle]:
    """It must be eligible on the plan's date, and today."""
    if missed := outcome.failures(candidate):
        reason = f"{candidate} is not eligible. {' '.join(gate.reason for gate in missed)}"
        yield Obstacle("not_eligible", reason, ("evaluate",))
    elif missed := outcome.on(today).failures(candidate):
        reason = f"{candidate} is not eligible today, {today}. {' '.join(gate.reason for gate in missed)}"
        yield Obstacle("not_eligible_today", reason, ("evaluate", "--as-of", str(today)))


def against_releasing(standing: ReleaseState, today: date) -> list[Obstacle]:
    decided, release = the_decision(standing), standing.release
    if found := against_the_decision(standing, today):
        return found
    if release is None:
        return [no_roles()]
    found = [] if decided.is_setup_checked else [NO_SETUP]
    for role in decided.awaited:
        kinds = {each.kind for each in release.approvers_of(role)}
        who = ("--key", "<key>") if kinds else ("--by", "<name>")
        command = SIGN_IN if kinds == {"address"} else ("release", "approve", "--role", role, *who)
        found.append(Obstacle("not_approved", f"{role} has not approved.", command))
    return found


def resumed_by(decision: Decision, rollouts: Rollouts) -> Rollout | None:
    """The healthy canary of this very model, with the same prompts, tools and settings."""
    if (live := rollouts.live) is None or live.rollback_verdict or live.is_at_last_stage:
        return None
    own, theirs = ((each.model_version, each.candidate, each.digests.setup) for each in (decision, live.manifest))
    return live if own == theirs else None


def against_a_successor(standing: ReleaseState, decision: Decision, today: date) -> Iterator[Obstacle]:
    """A new decision ends the approvals on which a canary's next stage depends, so it waits while those hold."""
    live, last = standing.rollouts.live, standing.decided
    if live is None or (live.is_at_last_stage and not live.rollback_verdict):
        return
    can_go_on = last and last.has_traffic and last.is_in_force and last.decision.last_good_day >= today
    if resumed_by(decision, standing.rollouts) and not can_go_on:
        return
    way = "Promote it to all traffic, or roll it back, first."
    if live.rollback_verdict:
        way = "Roll it back first."
    elif not can_go_on:
        same = f"{live.route.candidate} again, with that version and the same prompts, tools and settings"
        way = f"To go on with it, decide on {same}. For anything else, roll it back first."
    yield Obstacle("canary_running", f"The canary of {live.route.model} still has traffic. {way}", ROLL_BACK)


def no_roles() -> Obstacle:
    reason = "The plan names nobody to approve. Add release: {roles: [...]}, freeze a new version, and decide again."
    return Obstacle("no_roles", reason, STATUS)
