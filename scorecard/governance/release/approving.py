"""Approving or rejecting a decision: by a signature where the plan lists the role's keys, and otherwise by name."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from scorecard.governance.chain import Event
from scorecard.governance.clock import stamp
from scorecard.governance.entries import person
from scorecard.governance.ledger import Ledger
from scorecard.governance.project import Project
from scorecard.governance.release.choice import parse_person, said
from scorecard.governance.release.records import APPROVAL, Approval, Decision
from scorecard.governance.release.refusals import STATUS, RefusedError, refuse_if_any
from scorecard.governance.release.standing import (
    Decided,
    Standing,
    acting,
    against_the_decision,
    no_roles,
    standing_in,
    the_decision,
)
from scorecard.governance.review.gate import Obstacle
from scorecard.governance.turn import turn_in
from scorecard.sources import dsse
from scorecard.study.errors import Problems, refusal
from scorecard.study.fields import as_word, parse_words
from scorecard.study.release import Release
from scorecard.study.wording import no_such, quoted, series

_SHORTEST_DIGEST = 8


@dataclass(frozen=True, kw_only=True)
class Answer:
    verdict: Literal["approve", "reject"]
    role: str
    by: str = ""
    key: Ed25519PrivateKey | None = None
    note: str = ""
    decision: str | None = None  # the start of the digest of the one that was read


def is_start_of(typed: str, digest: str) -> bool:
    return len(start := typed.strip().lower()) >= _SHORTEST_DIGEST and digest.startswith(start)


def answer(ledger: Ledger, project: Project, given: Answer) -> tuple[Event | None, Standing]:
    """The event is None if the same was said already."""
    with acting(ledger, project) as (turn, standing):
        decided, release = the_decision(standing), standing.release
        if given.decision is not None and not is_start_of(given.decision, decided.digest):
            reason = f"That is not the latest decision, which is {decided.digest}. Read it first."
            raise RefusedError(Obstacle("decision_replaced", reason, STATUS))
        # An open objection is a reason to reject, and no bar to it. But the keys must be those that were decided on.
        if given.verdict == "approve" or "the plan" in decided.changed:
            refuse_if_any(against_the_decision(standing, ledger.today))
        if release is None:
            raise RefusedError(no_roles())
        approval = _approval(given, release, decided, ledger)
        refuse_if_any(Obstacle(*each, STATUS) for each in faults_of(approval, decided.decision, release))
        if any(
            (each.role, each.verdict, each.by) == (approval.role, approval.verdict, approval.by)
            for each in decided.approvals
        ):
            return None, standing
        event = turn.record(APPROVAL, {"approval": approval.as_json()})
        return event, standing_in(turn_in(turn.book, turn.around), standing.review)


def _approval(given: Answer, release: Release, decided: Decided, ledger: Ledger) -> Approval:
    if (role := next((each for each in release.roles if as_word(each) == as_word(given.role)), None)) is None:
        raise refusal("role", no_such("role", given.role, release.roles))
    problems, note = Problems(), ""
    if given.note.strip() or given.verdict == "reject":
        note = said("reason" if given.verdict == "reject" else "note", given.note, parse_words, "why", problems)
    by = _signer(given, role, release) or said("name", given.by, parse_person, "your name (--by)", problems)
    problems.raise_if_any()
    approval = Approval(
        decision=decided.digest,
        role=role,
        by=by,
        verdict=given.verdict,
        note=note,
        at=stamp(ledger.clock()),
        entered_by=ledger.actor(),
        identity="signature" if given.key else "self-declared",
    )
    if given.key is None:
        return approval
    return approval.model_copy(update={"envelope": dsse.sign(_statement(approval), given.key).decode()})


def _signer(given: Answer, role: str, release: Release) -> str | None:
    """The plan's name for the key. None for a role that has no keys."""
    if not (keys := release.approvers.get(role)):
        if given.key:
            raise refusal("--key", f"the plan lists no key for {role}, so nothing could check it. Use --by NAME.")
        return None
    retry = ("release", given.verdict, "--role", role, "--key", "<key>")
    who = series(list(keys), last="or")
    if given.key is None:
        raise RefusedError(Obstacle("signature_needed", f"For {role} it takes the private key of {who}.", retry))
    if (name := next((name for name, key in keys.items() if key == dsse.public_of(given.key)), None)) is None:
        raise RefusedError(Obstacle("key_not_listed", f"For {role}, the plan lists only the key of {who}.", retry))
    if given.by.strip() and person(given.by) != person(name):
        raise refusal("--by", f"the plan lists this key under {quoted(name)}. Leave the name out.")
    return name


def _statement(approval: Approval) -> dsse.Statement:
    predicate: dict[str, Any] = approval.model_dump(include={"role", "by", "verdict", "note", "at"})
    return dsse.Statement({"decision.json": approval.decision}, dsse.APPROVAL, predicate)


def faults_of(approval: Approval, decision: Decision, release: Release) -> Iterator[tuple[str, str]]:
    """Each with its code. The same rules hold when it is given and when a bundle is verified."""
    keys = release.approvers.get(approval.role, {})
    owners_keys = {
        key
        for listed in release.approvers.values()
        for name, key in listed.items()
        if person(name) == person(decision.owner)
    }
    is_the_owner = person(approval.by) == person(decision.owner) or keys.get(approval.by) in owners_keys
    if is_the_owner and approval.verdict == "approve":
        yield "own_decision", f"{decision.owner} owns this decision, and so cannot approve it."
    if keys and not _is_signed(approval, keys.get(approval.by)):
        yield "signature_needed", f"The approval of {approval.by} is not signed by a key of {approval.role}."


def _is_signed(approval: Approval, key: str | None) -> bool:
    with suppress(dsse.UnreadableError):
        envelope = dsse.read_envelope((approval.envelope or "").encode())
        return bool(key and envelope.is_signed_by(key)) and envelope.statement == _statement(approval)
    return False
