"""What a copy of a study takes along, so that it settles, asks and warns of the same as the original."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from scorecard.base import limits
from scorecard.base import units as cell_units
from scorecard.base.notices import notes, questions
from scorecard.base.notices.notice import Holds, Notice, answer_key
from scorecard.base.quantity import kind_called
from scorecard.plan.checklist import Checklist, Freeze, RuleDifference
from scorecard.plan.column_units import kind_of_name, unit_of_column
from scorecard.plan.models.copy_of import CarriedStates
from scorecard.plan.models.fields import NOT_IN_A_NAME, folded
from scorecard.plan.models.plan import Plan
from scorecard.study.study import Study

Rename = Callable[[str, str], str]  # from a kind of name and a name, to the new name

# A copy has all that these are about, so it asks them itself, and they can be answered there.
_OF_THE_PLAN = (
    questions.FRACTIONS,
    questions.LIMIT_ABOVE_1,
    questions.LIMIT_BELOW_1,
    questions.WIDE_MARGIN,
    questions.UNKNOWN_UNIT,
)
_SAID_AGAIN = (*_OF_THE_PLAN, notes.OWN, notes.AS_RECORDED)
_OF_CONVERTING = (questions.COLUMN_UNIT, questions.EXCHANGE_RATE)
_STILL_APPLY = (*_OF_THE_PLAN, questions.METRIC_UNIT, questions.TIMEOUT, questions.SKIPPED_CASES)


def carried_answers(answers: Mapping[str, str], study: Study, rename: Rename) -> dict[str, str]:
    """The others have done their work on the trials."""
    subjects = {
        "metric": {folded(name): ("metric", name) for name in study.rules.metrics},
        "title": {folded(title): ("column", title) for title in study.rules.written_columns},
    }
    kept = {}
    for key, answer in answers.items():
        code, _, subject = key.partition(".")
        kind = questions.BY_CODE[code]
        known = subjects.get(str(kind.subject), {}).get(folded(subject))
        if kind in _STILL_APPLY and (known or not subject):
            kept[answer_key(kind, rename(*known) if known else "")] = answer
    return kept


def what_was_settled(plan: Plan, study: Study, rename: Rename, column: Callable[[str], str]) -> dict[str, Any]:
    """A source's `copy_of`, but for the digest of its table and the states."""
    metrics, titles = study.rules.metrics, study.rules.written_columns
    names = {name: rename("metric", name) for name in metrics} | {title: column(title) for title in titles}
    kinds = {new: kind_of_name(plan, name) for name, new in names.items()}
    units = {title: unit_of_column(plan, title) for title in titles}
    settled = {
        "units": {column(title): carried_unit(unit, rename) for title, unit in units.items() if unit},
        "kinds": {new: kind for new, kind in kinds.items() if kind and not kind_called(new)},
        **{how: sorted(map(column, own.intersection(titles))) for how, own in study.spelling._asdict().items()},
        "tariffs": [rename("metric", name) for name, metric in metrics.items() if metric.quantity.is_a_tariff],
        "reported": study.summaries and {rename("metric", name): plan.reported_as(name) for name in metrics},
        "rounds": study.rounds
        and [[rename("case", study.case_called(case)) for case in own] for own in study.rounds.schedule.rounds],
        "notices": [_fields(each, rename, column) for each in _not_said_again(study, rename)],
    }
    return _filled(settled)


def carried_unit(unit: str, rename: Rename) -> str:
    """One that figures are converted by has no alias."""
    new, ours, per = rename("unit", unit), str(cell_units.named(unit)), cell_units.per_time(unit)
    if new == unit:
        return unit
    return (ours if cell_units.is_known(ours) else new) + (f"/{per}" if per else "")


def _not_said_again(study: Study, rename: Rename) -> Iterator[Notice]:
    for each in study.notices:
        if each.kind is questions.METRIC_UNIT:
            is_said_again = bool(cell_units.of_title(rename("metric", each.metric)))
        else:
            is_said_again = each.kind in _SAID_AGAIN or (each.kind in _OF_CONVERTING and bool(each.metric))
        if not is_said_again:
            yield each


def _fields(notice: Notice, rename: Rename, column: Callable[[str], str]) -> dict[str, Any]:
    def new_name(kind: str, name: str) -> str:
        new = carried_unit(name, rename) if kind == "unit" else rename(kind, name)
        return NOT_IN_A_NAME.sub(" ", new)[: limits.TEXT_LENGTH].strip() or "(blank)"

    renamed = notice.renamed({kind: partial(new_name, kind) for kind in get_args(Holds) if kind != "own"})
    fields = replace(renamed, columns=tuple(sorted(map(column, notice.columns)))).as_record()["fields"]
    fields |= {"details": list(map(_filled, fields["details"]))} if notice.details else {}
    return {"code": notice.kind.code, **fields}


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def carried_states(study: Study, rename: Rename, rules_sha256: str) -> CarriedStates | None:
    """Only the states, since any path, reason or question may name a candidate."""
    checklist = study.checklist
    is_known = bool(study.on_record or study.of_the_original)
    if not (is_known or study.signings):
        return None
    signings = (
        {
            "file": rename("file", each.file),
            "state": each.state,
            "candidates": sorted(rename("candidate", name) for name in each.candidates),
            "signer": each.signer and rename("owner", each.signer),
            "expires_on": each.expires_on and each.expires_on.isoformat(),
        }
        for each in study.signings
    )
    states = {
        "rules_sha256": rules_sha256,
        "checks": is_known and list(_checks(checklist, rename)),
        "is_void": bool(checklist.changed_by_run),
        "freeze": checklist.freeze and _freeze(checklist.freeze, rename),
        "signatures": sorted(map(_filled, signings), key=repr),
    }
    return CarriedStates.model_validate(_filled(states))


def _checks(checklist: Checklist, rename: Rename) -> Iterator[dict[str, Any]]:
    whom = defaultdict[tuple[str, ...], list[str]](list)
    for check, candidate, verdict in checklist.results:
        state = rename("check", check.id), check.kind, verdict.status, verdict.code
        whom[state] += [rename("candidate", candidate)] if candidate else []
    # Sorted, or the order would be that of the real names.
    for (name, kind, status, code), candidates in sorted(whom.items()):
        yield _filled({"id": name, "kind": kind, "status": status, "code": code, "candidates": sorted(candidates)})


def _freeze(freeze: Freeze, rename: Rename) -> dict[str, Any]:
    def sections(changes: Sequence[RuleDifference]) -> list[str]:
        return list(dict.fromkeys(each.rule.split(".")[0] for each in changes))

    steps = [
        {"event": each.event, "at": each.at, "kind": each.kind, "changed": sections(each.changes)}
        | {"has_reason": bool(each.reason)}
        | {"results_recorded": each.results_recorded, "trials_present": each.trials_present}
        for each in freeze.steps
    ]
    missing = sorted(rename("case", case) for case in freeze.missing_cases)
    return _filled(
        {"state": freeze.state, "steps": steps, "changed": sections(freeze.changes), "missing_cases": missing}
    )
