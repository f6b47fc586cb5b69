"""Where a study's latest decision stands. It is derived each time, so no change can leave an approval in force."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from scorecard.base.wording import printable, series
from scorecard.governance.ledger.context import StudyContext, reading, writing
from scorecard.governance.ledger.events import ApprovalEvent, DecisionEvent, Event
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.records import Approval
from scorecard.governance.obstacles import Obstacle, RefusedError
from scorecard.governance.release.decision.disclosure import disclosure_of
from scorecard.governance.release.decision.setup import NO_SETUP, setup_of
from scorecard.governance.release.records import Decision, Disclosure, Risk
from scorecard.governance.release.rollouts import Rollout, Rollouts, rollouts_in
from scorecard.governance.review.gate import what_is_left
from scorecard.governance.review.state import Review, changed_since, read_review, review_in
from scorecard.governance.steps import Approve, Decide, Evaluate, RollBack, ServeWithSignIn, ShowStatus
from scorecard.plan.models.release import Release
from scorecard.selection.outcome import Outcome

DecisionStatus = Literal["awaiting_approval", "approved", "rejected", "rolled_back", "void"]


@dataclass(frozen=True, kw_only=True)
class DecisionState:
    """A study's latest decision, with its approvals and what has changed since."""

    event: DecisionEvent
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
    def state(self) -> DecisionStatus:
        if self.is_rolled_back or self.rejection:
            return "rolled_back" if self.is_rolled_back else "rejected"
        if self.changed:
            return "void"
        return "approved" if self.decision.roles and not self.awaited else "awaiting_approval"

    @property
    def is_in_force(self) -> bool:
        return self.state in ("awaiting_approval", "approved")


class ReleaseState(NamedTuple):
    """A study's review, its decision and its rollouts."""

    review: Review
    decided: DecisionState | None
    rollouts: Rollouts

    @property
    def governed(self) -> GovernedStudy:
        return self.review.governed

    @property
    def release(self) -> Release | None:
        return self.governed.release


def read_release_state(governed: GovernedStudy) -> ReleaseState:
    with reading(governed) as context:
        return release_state(context)


def read_decision_state(governed: GovernedStudy) -> DecisionState | None:
    """Quick for a study that has no decision."""
    with governed.ledger.reading() as tx:
        if tx.events.last(DecisionEvent) is None:
            return None
    return read_release_state(governed).decided


@contextmanager
def acting(governed: GovernedStudy) -> Iterator[tuple[StudyContext, ReleaseState]]:
    """For a write that depends on the decision. It holds the ledger alone."""
    if not governed.ledger.exists:
        raise RefusedError(*what_is_left(read_review(governed)))
    governed.measurements  # noqa: B018 (it can take a while, so it is done before the ledger is locked)
    with writing(governed, alone=True) as context:
        yield context, release_state(context)


def release_state(context: StudyContext, earlier: Review | None = None) -> ReleaseState:
    """`earlier` is of the same study and files: no decision or approval changes those."""
    tx, history = context.tx, context.history
    review, rollouts = review_in(context, earlier), rollouts_in(tx, history.study)
    if (event := history.last(DecisionEvent)) is None:
        return ReleaseState(review, None, rollouts)
    digest, decision = event.decision, tx.document(event.decision, Decision)
    changed = changed_since(tx, event, review.now, is_decided=True)
    setup = setup_of(context, decision.candidate)
    changed += [f"the {kind}" for kind, files in (setup or {}).items() if files != decision.digests.setup[kind]]
    if any(risk not in decision.risks for risk in deferred_risks(review)):
        changed.append("the residual risks")
    disclosure = None if changed else disclosure_of(review, decision.candidate)
    set_aside = disclosure.set_aside if disclosure else []
    if any(each.event > event.number and each.candidate in (None, decision.candidate) for each in set_aside):
        changed.append("the failures that were set aside")  # or the owner alone could undo a colleague's
    decided = DecisionState(
        event=event,
        digest=digest,
        decision=decision,
        approvals=[each.approval for each in history.of_kind(ApprovalEvent) if each.approval.decision == digest],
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


def deferred_risks(review: Review) -> list[Risk]:
    keys = {"thread", "trade_off", "follow_up", "owner", "due"}
    return [Risk(text=thread.text, **reply.model_dump(include=keys)) for thread, reply in review.risks]


def the_decision(state: ReleaseState) -> DecisionState:
    if state.decided is None:
        raise RefusedError(*before_a_decision(state))
    return state.decided


def before_a_decision(state: ReleaseState) -> list[Obstacle]:
    return [*what_is_left(state.review), Obstacle("no_decision", "Nothing is decided yet.", Decide())]


def against_the_decision(state: ReleaseState) -> list[Obstacle]:
    """Nothing while it can be approved or acted on. What must be mended before deciding again comes first."""
    decided, outcome, today = the_decision(state), state.review.now.outcome, state.governed.ledger.today
    decision, found = decided.decision, what_is_left(state.review)
    if decided.changed:
        reason = f"The decision and its approvals are void: {series(decided.changed)} changed since."
        if (live := state.rollouts.live) and not live.is_at_last_stage and not live.rollback_verdict:
            reason += f" Decide on {live.route.model} again, and its canary goes on without a rollback."
        found.append(Obstacle("decision_void", reason, Decide()))
    elif outcome:
        found = [each for each in found if each.code != "run_not_current"]  # the decision keeps its own record
        found += against_choosing(outcome, decision.candidate, today)
    if rejection := decided.rejection:
        reason = f"{rejection.by} rejected the decision for {rejection.role}: {printable(rejection.note)}"
        found.append(Obstacle("decision_rejected", reason, Decide()))
    if decided.is_rolled_back:
        reason = "The release of this decision has ended. Another try takes a new decision and new approvals."
        found.append(Obstacle("rolled_back", reason, Decide()))
    if decision.valid_until < today:
        found.append(Obstacle("decision_expired", f"The decision expired on {decision.valid_until}.", Decide()))
    return found


def against_choosing(outcome: Outcome, candidate: str, today: date) -> Iterator[Obstacle]:
    """It must be eligible on the plan's date, and today."""
    if missed := outcome.failures(candidate):
        reason = f"{candidate} is not eligible. {' '.join(gate.reason for gate in missed)}"
        yield Obstacle("not_eligible", reason, Evaluate())
    elif missed := outcome.on(today).failures(candidate):
        reason = f"{candidate} is not eligible today, {today}. {' '.join(gate.reason for gate in missed)}"
        yield Obstacle("not_eligible_today", reason, Evaluate(today))
    elif outcome.study.has_rounds_left:
        yield Obstacle(
            "not_eligible", f"{candidate} is eligible only so far, since rounds are left to run.", Evaluate()
        )


def against_releasing(state: ReleaseState) -> list[Obstacle]:
    decided, release = the_decision(state), state.release
    if found := against_the_decision(state):
        return found
    if release is None:
        return [no_roles()]
    found = [] if decided.is_setup_checked else [NO_SETUP]
    for role in decided.awaited:
        kinds = {each.kind for each in release.approvers_of(role)}
        step = ServeWithSignIn() if kinds == {"address"} else Approve(role, with_key=bool(kinds))
        found.append(Obstacle("not_approved", f"{role} has not approved.", step))
    return found


def resumed_by(decision: Decision, rollouts: Rollouts) -> Rollout | None:
    """The healthy canary of this very model, with the same prompts, tools and settings."""
    if (live := rollouts.live) is None or live.rollback_verdict or live.is_at_last_stage:
        return None
    own, theirs = ((each.model_version, each.candidate, each.digests.setup) for each in (decision, live.manifest))
    return live if own == theirs else None


def against_a_successor(state: ReleaseState, decision: Decision) -> Iterator[Obstacle]:
    """A new decision ends the approvals on which a canary's next stage depends, so it waits while those hold."""
    live, last, today = state.rollouts.live, state.decided, state.governed.ledger.today
    if live is None or (live.is_at_last_stage and not live.rollback_verdict):
        return
    can_go_on = last and last.has_traffic and last.is_in_force and last.decision.last_good_day >= today
    if resumed_by(decision, state.rollouts) and not can_go_on:
        return
    way = "Promote it to all traffic, or roll it back, first."
    if live.rollback_verdict:
        way = "Roll it back first."
    elif not can_go_on:
        same = f"{live.route.candidate} again, with that version and the same prompts, tools and settings"
        way = f"To go on with it, decide on {same}. For anything else, roll it back first."
    yield Obstacle("canary_running", f"The canary of {live.route.model} still has traffic. {way}", RollBack())


def no_roles() -> Obstacle:
    reason = "The plan names nobody to approve. Add release: {roles: [...]}, freeze a new version, and decide again."
    return Obstacle("no_roles", reason, ShowStatus())
