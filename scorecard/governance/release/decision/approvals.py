"""Approving or rejecting a decision: by a key or an address that the plan lists for the role, or else by name."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from scorecard.base.errors import Problems, refusal
from scorecard.base.wording import no_such, quoted, series
from scorecard.governance.arguments import Argument
from scorecard.governance.checklist.entries import person
from scorecard.governance.ledger.clock import stamp
from scorecard.governance.ledger.events import ApprovalEvent
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.records import Approval
from scorecard.governance.ledger.store import Ledger
from scorecard.governance.obstacles import Obstacle, RefusedError, refuse_if_any
from scorecard.governance.release.decision.choice import parse_person, parse_required
from scorecard.governance.release.decision.state import (
    DecisionState,
    ReleaseState,
    acting,
    against_the_decision,
    no_roles,
    release_state,
    the_decision,
)
from scorecard.governance.release.records import Decision
from scorecard.governance.steps import ApprovalVerdict, Approve, ServeWithSignIn, ShowStatus
from scorecard.plan.models.approvers import Approver
from scorecard.plan.models.fields import as_word, parse_words
from scorecard.plan.models.release import Release
from scorecard.study import dsse

_SHORTEST_DIGEST = 8


@dataclass(frozen=True, kw_only=True)
class ApprovalInput:
    """An approval or a rejection, as it was typed."""

    verdict: ApprovalVerdict
    role: str
    by: str = ""
    key: Ed25519PrivateKey | None = None
    note: str = ""
    decision: str | None = None  # the start of the digest of the one that was read


def is_start_of(typed: str, digest: str) -> bool:
    return len(start := typed.strip().lower()) >= _SHORTEST_DIGEST and digest.startswith(start)


def answer(governed: GovernedStudy, given: ApprovalInput) -> tuple[ApprovalEvent | None, ReleaseState]:
    """The event is None if the same was said already."""
    with acting(governed) as (context, state):
        decided, release = the_decision(state), state.release
        if given.decision is not None and not is_start_of(given.decision, decided.digest):
            reason = f"That is not the latest decision, which is {decided.digest}. Read it first."
            raise RefusedError(Obstacle("decision_replaced", reason, ShowStatus()))
        # An open objection is a reason to reject, and no bar to it. But the keys must be those that were decided on.
        if given.verdict == "approve" or "the plan" in decided.changed:
            refuse_if_any(against_the_decision(state))
        if release is None:
            raise RefusedError(no_roles())
        approval = _approval(given, release, decided, governed.ledger)
        refuse_if_any(Obstacle(*each, ShowStatus()) for each in faults_of(approval, decided.decision, release))
        refuse_if_any(_against_a_second_role(approval, decided, release))
        if any(
            (each.role, each.verdict, each.by) == (approval.role, approval.verdict, approval.by)
            for each in decided.approvals
        ):
            return None, state
        event = context.record(ApprovalEvent(**context.header(), approval=approval))
        return event, release_state(context, state.review)


def _approval(given: ApprovalInput, release: Release, decided: DecisionState, ledger: Ledger) -> Approval:
    if (role := next((each for each in release.roles if as_word(each) == as_word(given.role)), None)) is None:
        raise refusal("role", no_such("role", given.role, release.roles))
    problems, note = Problems(), ""
    if given.note.strip() or given.verdict == "reject":
        note = parse_required(
            "reason" if given.verdict == "reject" else "note", given.note, parse_words, "why", problems
        )
    by = _listed(given, role, release, ledger) or parse_required(
        Argument.BY, ledger.speaker(given.by), parse_person, "your name", problems
    )
    problems.raise_if_any()
    approval = Approval(
        decision=decided.digest,
        role=role,
        by=by,
        verdict=given.verdict,
        note=note,
        at=stamp(ledger.clock()),
        entered_by=ledger.actor(),
        identity="signature" if given.key else ledger.identity,
    )
    if given.key is None:
        return approval
    return approval.model_copy(update={"envelope": dsse.sign(_statement(approval), given.key).decode()})


def _listed(given: ApprovalInput, role: str, release: Release, ledger: Ledger) -> str | None:
    """The plan's name for the key, or the address that signed in. None for a role that lists nobody."""
    listed = release.approvers_of(role)
    keys = {each.credential: each.name for each in listed if each.kind == "key"}
    addresses = [each.credential for each in listed if each.kind == "address"]
    if given.key and not keys:
        raise refusal(Argument.KEY, f"the plan lists no key for {role}, so nothing could check it. Leave it out.")
    if not listed:
        return None
    retry, who = Approve(role, with_key=True, verdict=given.verdict), series([*keys.values()], last="or")
    if given.key is None:
        if may_answer_by_name(role, release, ledger):
            return ledger.actor()
        code = "not_in_role" if ledger.is_signed_in and addresses else "signature_needed" if keys else "sign_in_needed"
        raise RefusedError(Obstacle(code, who_answers(role, release), retry if keys else ServeWithSignIn()))
    if (name := keys.get(dsse.public_of(given.key))) is None:
        raise RefusedError(Obstacle("key_not_listed", f"For {role}, the plan lists only the key of {who}.", retry))
    if given.by.strip() and person(given.by) != person(name):
        raise refusal(Argument.BY, f"the plan lists this key under {quoted(name)}. Leave the name out.")
    return name


def may_answer_by_name(role: str, release: Release, ledger: Ledger) -> bool:
    listed = release.approvers_of(role)
    return not listed or (ledger.is_signed_in and any(each.credential == ledger.actor() for each in listed))


def who_answers(role: str, release: Release) -> str:
    listed = release.approvers_of(role)
    keys = series([each.name for each in listed if each.kind == "key"], last="or")
    addresses = series([each.credential for each in listed if each.kind == "address"], last="or")
    ways = [keys and f"the private key of {keys}", addresses and f"{addresses}, signed in to the dashboard"]
    return f"For {role} it takes {', or '.join(filter(None, ways))}."


def _are_one_person(name: str, other: str, release: Release) -> bool:
    """By name, or by a key or an address that the plan lists under both."""
    listed = [each for role in release.approvers for each in release.approvers_of(role)]

    def known_as(name: str) -> set[str]:
        return {person(name), *(each.credential for each in listed if person(each.name) == person(name))}

    return not known_as(name).isdisjoint(known_as(other))


def _against_a_second_role(approval: Approval, decided: DecisionState, release: Release) -> Iterator[Obstacle]:
    others = (each for each in decided.approvals if each.role != approval.role and each.verdict == "approve")
    first = next((each for each in others if _are_one_person(each.by, approval.by, release)), None)
    if first and approval.verdict == "approve":
        rule = f"One person fills at most one role, so someone else must approve for {approval.role}."
        yield Obstacle("second_role", f"{first.by} has approved for {first.role}. {rule}", ShowStatus())


def _statement(approval: Approval) -> dsse.Statement:
    predicate: dict[str, Any] = approval.model_dump(include={"role", "by", "verdict", "note", "at"})
    return dsse.Statement({"decision.json": approval.decision}, dsse.APPROVAL, predicate)


def faults_of(approval: Approval, decision: Decision, release: Release) -> Iterator[tuple[str, str]]:
    """Each with its code. The same rules hold when it is given and when a bundle is verified."""
    if _are_one_person(approval.by, decision.owner, release) and approval.verdict == "approve":
        yield "own_decision", f"{decision.owner} owns this decision, and so cannot approve it."
    if (listed := release.approvers_of(approval.role)) and not any(_is_by(approval, each) for each in listed):
        reason = f"The approval of {approval.by} is not by a key or an address of {approval.role}."
        yield "signature_needed", reason


def _is_by(approval: Approval, listed: Approver) -> bool:
    if listed.kind == "address":
        return (approval.identity, approval.by) == ("sign-in", listed.credential)
    with suppress(dsse.UnreadableError):
        envelope = dsse.read_envelope((approval.envelope or "").encode())
        is_signed = approval.by == listed.name and envelope.is_signed_by(listed.credential)
        return is_signed and envelope.statement == _statement(approval)
    return False
