"""Recording a decision. It keeps the study as it stands, and all that follows is bound to its digest."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import cast

from scorecard.base.errors import check_candidates
from scorecard.base.notices.notes import SIGNED_NOT_READ
from scorecard.base.wording import series
from scorecard.governance.checklist import snapshots
from scorecard.governance.ledger.chain import readable_bytes, sha256
from scorecard.governance.ledger.clock import stamp
from scorecard.governance.ledger.events import ApprovalEvent, DecisionEvent, Event
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.obstacles import RefusedError, refuse_if_any
from scorecard.governance.release.decision.choice import DecisionInput, checked_choice
from scorecard.governance.release.decision.disclosure import disclosure_of
from scorecard.governance.release.decision.setup import NO_SETUP, check_setup, setup_of
from scorecard.governance.release.decision.state import (
    ReleaseState,
    acting,
    against_a_successor,
    against_choosing,
    deferred_risks,
    release_state,
)
from scorecard.governance.release.records import NOT_ELIGIBLE, Decision, Digests, Expiry, Risk
from scorecard.governance.review.gate import what_is_left
from scorecard.metrics.formats import fixed
from scorecard.plan.digest import rules_sha256
from scorecard.selection.outcome import Outcome
from scorecard.selection.records.result import as_json
from scorecard.selection.switching import advice

_ITS_MAKING = {"at", "event", "run", "entered_by", "earlier", "disclosure"}


def record_decision(governed: GovernedStudy, typed: DecisionInput) -> tuple[DecisionEvent | None, ReleaseState]:
    """The event is None if this very decision stands already, so that a repeat voids no approval."""
    ledger, today = governed.ledger, governed.ledger.today
    choice, last_day = checked_choice(replace(typed, owner=ledger.speaker(typed.owner)), today)
    files = governed.read_trial_files()
    with acting(governed) as (context, state):
        tx, review, candidate = context.tx, state.review, choice.candidate
        refuse_if_any(what_is_left(review))
        outcome = cast(Outcome, review.now.outcome)  # the final gate passes only with trials and weights
        check_candidates([("candidate", candidate)], outcome.candidates)
        refuse_if_any(against_choosing(outcome, candidate, today))
        if (setup := setup_of(context, candidate)) is None:
            raise RefusedError(NO_SETUP)
        check_setup(context, candidate)
        result = as_json(outcome).encode()
        checklist = readable_bytes([each.as_record() for each in review.now.checklist.results])
        decision = Decision(
            task=governed.task,
            version=governed.version,
            at=stamp(ledger.clock()),
            event=len(tx.events) + 1,
            run=cast(Event, review.run).number,
            owner=choice.owner,
            identity=ledger.identity,
            disclosure=disclosure_of(review, candidate),
            entered_by=ledger.actor(),
            candidate=candidate,
            model_version=choice.model_version,
            rationale=choice.rationale,
            winners=outcome.baseline.winners,
            advised=advice(outcome, outcome.baseline).recommended if outcome.rules.incumbent else None,
            not_chosen=why_not_the_others(outcome, candidate, today),
            risks=[*(Risk(text=each) for each in choice.risks), *deferred_risks(review)],
            valid_until=last_day,
            triggers=list(choice.triggers),
            expiries=list(_expiries(outcome, candidate)),
            roles=state.release.roles if state.release else [],
            earlier=list(_setbacks(state)),
            doubts=[
                *(str(each) for one in outcome.study.signings if (each := one.on(today)).state != "valid"),
                *(each.message for each in outcome.study.notices if each.kind is SIGNED_NOT_READ),
            ],
            digests=Digests(
                plan=governed.file.input.sha256,
                rules=rules_sha256(outcome.rules),
                trials={name: each.sha256 for name, each in governed.beside.opened.items()},
                result=sha256(result),
                checklist=sha256(checklist),
                **setup,
            ),
        )
        if _stands_already(decision, state):
            return None, state
        refuse_if_any(against_a_successor(state, decision))
        tx.keep(result)
        tx.keep(checklist)
        event = DecisionEvent(
            **context.header(),
            **dict(snapshots.keep(tx, review.now, files)),
            decision=tx.keep(readable_bytes(decision.as_json())),
            candidate=candidate,
            by=choice.owner,
        )
        return context.record(event), release_state(context, review)


def _stands_already(decision: Decision, state: ReleaseState) -> bool:
    if (last := state.decided) is None or not last.is_in_force:
        return False
    return last.decision.model_dump(exclude=_ITS_MAKING) == decision.model_dump(exclude=_ITS_MAKING)


def why_not_the_others(outcome: Outcome, chosen: str, today: date) -> dict[str, str]:
    now = outcome.on(today)
    return {name: _why_not(outcome, now, name, chosen) for name in outcome.by_rank if name != chosen}


def _why_not(outcome: Outcome, now: Outcome, name: str, chosen: str) -> str:
    if missed := outcome.failures(name):
        return f"{NOT_ELIGIBLE} {' '.join(gate.reason for gate in missed)}"
    scores = outcome.baseline.ranking["score"]
    theirs, own = (fixed(scores[each], outcome.baseline.decimals) for each in (name, chosen))
    if scores[name] == scores[chosen]:
        said = [f"It ties with the chosen one at {own}."]
    else:
        said = [f"It scores {'higher' if scores[name] > scores[chosen] else 'lower'}: {theirs} against {own}."]
    if chosen in outcome.dominated_by[name]:
        said.append("The chosen one dominates it.")
    if name in outcome.dominated_by[chosen]:
        said.append("It dominates the chosen one.")
    if won := [title for title, scenario in outcome.scenarios.items() if name in scenario.winners]:
        said.append(f"It comes first under {series(won)}.")
    if missed := now.failures(name):
        said.append(f"But it is not eligible on {now.as_of}. {' '.join(gate.reason for gate in missed)}")
    elif scores[name] >= scores[chosen]:
        said.append("The result does not rule it out: see the rationale.")
    return " ".join(said)


def _expiries(outcome: Outcome, candidate: str) -> Iterator[Expiry]:
    required, evidence = outcome.rules.requirements, outcome.study.facts[candidate].evidence
    if required.evidence and evidence and evidence.expires_on:
        yield Expiry(what=f"The evidence on {candidate}", on=evidence.expires_on)
    signed = [each for each in outcome.study.signings if required.signatures and candidate in each.candidates]
    for day in sorted({each.expires_on for each in signed if each.expires_on}):
        files = series([each.file for each in signed if each.expires_on == day], most=3)
        yield Expiry(what=f"The signature of {files}", on=day)


def _setbacks(state: ReleaseState) -> Iterator[str]:
    """Deciding again sheds neither a rejection nor a rollback: the next approvers read of both."""
    for event in state.review.history.of_kind(ApprovalEvent):
        if (said := event.approval).verdict == "reject":
            yield f"On {event.at[:10]}, {said.by} rejected an earlier decision for {said.role}: {said.note}"
    for rollout in state.rollouts.all:
        if end := rollout.rollback_verdict or rollout.rolled_back:
            what = "got a verdict to roll back" if rollout.rollback_verdict else "was rolled back"
            yield f"On {end.at[:10]}, the release of {rollout.manifest.model_version} {what} (event {end.number})."
    if (live := state.rollouts.live) and not live.is_at_last_stage:
        verdict = (
            f"Its latest verdict was to {live.latest_verdict.verdict}"
            if live.latest_verdict
            else "It had no verdict yet"
        )
        yield f"The canary of {live.route.model} was at stage {live.stage} under an earlier decision. {verdict}."
