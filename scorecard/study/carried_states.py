"""The states of the checks, the freeze and the signatures that a copy carries from its original."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from scorecard.base.notices import notes
from scorecard.base.notices.notice import Notice
from scorecard.plan.checklist import (
    DROPPED,
    Checklist,
    CheckResult,
    CheckVerdict,
    Freeze,
    FreezeStep,
    RuleDifference,
    from_verdicts,
)
from scorecard.plan.digest import rules_sha256
from scorecard.plan.models.checks import Check
from scorecard.plan.models.copy_of import CarriedFreeze, CarriedSigning, CarriedStates
from scorecard.plan.models.signatures import Signing
from scorecard.study.study import Study
from scorecard.study.trials.source_part import SourcePart

HIDDEN = "[hidden]"
_REASONS = {"pass": "It passed.", "fail": "It failed.", "unverified": "It is unverified."}


def with_carried_states(study: Study, parts: Sequence[SourcePart]) -> Study:
    """They were about the copy's tables, so they lapse with any change to the trials."""
    part, *others = parts
    others = [each for each in others if not (each.side and each.is_checked)]
    states = part.source.copy_of and part.source.copy_of.states
    if not states or others or not part.is_checked or study.rules.trusted_keys:
        return study
    return replace(with_states(study, states), notices=(*study.notices, Notice(notes.AS_RECORDED)))


def with_states(study: Study, states: CarriedStates) -> Study:
    is_edited = states.rules_sha256 != rules_sha256(study.rules)
    checklist = Checklist(
        results=list(_results(study, states)),
        freeze=_freeze(states.freeze, is_edited=is_edited) if states.freeze else None,
        changed_by_run=[HIDDEN] if states.is_void else [],
        cases_lacking=len(states.freeze.missing_cases) if states.freeze else 0,
    )
    return replace(study, of_the_original=checklist, signings=tuple(map(_signing, states.signatures)) or study.signings)


def _results(study: Study, states: CarriedStates) -> Iterator[CheckResult]:
    """A check that someone has added to the copy is unverified, and one that was removed from it is gone."""
    carried = [
        CheckResult(
            Check.model_construct(id=each.id, owner=HIDDEN, kind=each.kind, each_candidate=bool(each.candidates)),
            candidate,
            CheckVerdict(each.status, each.code, _REASONS[each.status]),
        )
        for each in states.checks
        for candidate in each.candidates or (None,)
    ]
    by_key = {each.key: each for each in carried if each.verdict.code != DROPPED}
    for unknown in from_verdicts(study.rules.protocol, list(study.facts), {}).results:
        yield by_key.get(unknown.key, unknown)
    yield from (each for each in carried if each.verdict.code == DROPPED)


def _freeze(freeze: CarriedFreeze, *, is_edited: bool) -> Freeze:
    def changes(sections: Sequence[str]) -> list[RuleDifference]:
        return [RuleDifference(section, HIDDEN, HIDDEN) for section in sections]

    steps = [
        FreezeStep(
            event=each.event,
            at=each.at,
            actor=HIDDEN,
            version=HIDDEN,
            kind=each.kind,
            reason=HIDDEN if each.has_reason else "",
            changes=changes(each.changed),
            results_recorded=each.results_recorded,
            trials_present=each.trials_present,
        )
        for each in freeze.steps
    ]
    found = Freeze(freeze.state, steps, changes(freeze.changed), missing_cases=freeze.missing_cases)
    if is_edited and steps:
        return found._replace(state="changed", changes=changes([*freeze.changed, "the rules of the copy"]))
    return found


def _signing(carried: CarriedSigning) -> Signing:
    detail = "" if carried.state == "valid" else f"has a signature that is {carried.state}"
    return Signing(
        carried.file,
        tuple(carried.candidates),
        carried.state,
        detail,
        signer=carried.signer,
        expires_on=carried.expires_on,
    )
