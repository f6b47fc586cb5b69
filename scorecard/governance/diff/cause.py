"""Whether the rules or the data moved the winner: each study's rules are applied to the other's data."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple

from scorecard.base.errors import Problems, ScorecardError, refusal
from scorecard.base.places import ParsedFile
from scorecard.base.wording import series
from scorecard.governance.checklist.freezes import HOW_IT_IS_READ, is_read_uniformly, name_of
from scorecard.governance.checklist.snapshots import Snapshot
from scorecard.governance.ledger.records import FrozenRules
from scorecard.loading import study_of
from scorecard.plan.checklist import DROPPED, CheckKey, CheckVerdict, from_verdicts
from scorecard.selection.outcome import select
from scorecard.study.parsing import written_form
from scorecard.study.study import Study

CauseKind = Literal["rules", "data", "either", "both", "unknown"]
_DATA = ("as_of", "candidates", "trials", "labels", "envelopes")


class Cause(NamedTuple):
    """What moved the winner."""

    cause: CauseKind
    with_new_rules: list[str] | None = None  # the winners on the old data, where that was tried
    with_new_data: list[str] | None = None  # and under the old rules
    obstacle: str = ""


def cause_of(a: Snapshot, b: Snapshot, *, rules_changed: bool) -> Cause | None:
    """None unless the winners under the baseline weights differ."""
    if not a.outcome or not b.outcome or (old := a.outcome.baseline.winners) == (new := b.outcome.baseline.winners):
        return None
    if not rules_changed:
        return Cause("data")
    if tangled := _tangled(a, b):
        why = f"The check {series(tangled)} changed, and so did its result, which may have had another cause."
        return Cause("unknown", obstacle=why)
    if _has_the_same_data(a, b):
        return Cause("rules")
    obstacles, crossed = [], []
    for rules, data in ((b, a), (a, b)):
        try:
            crossed.append(select(_crossed(rules, data)).baseline.winners)
        except ScorecardError as error:
            obstacles.append(
                f"The rules of {rules.name} do not fit the data of {data.name}: {error.problems[0].message}"
            )
    if obstacles:
        return Cause("unknown", obstacle=" ".join(obstacles))
    by_rules, by_data = crossed
    if by_rules == new and by_data in (old, new):
        return Cause("either" if by_data == new else "rules", by_rules, by_data)
    return Cause("data" if (by_rules, by_data) == (old, new) else "both", by_rules, by_data)


def has_the_same_trial_files(a: Snapshot, b: Snapshot) -> bool:
    """Byte for byte, and with the same names for candidates and cases."""

    def files(snapshot: Snapshot) -> object:
        plan, outcome = snapshot.governed.plan, snapshot.outcome
        if not plan or not outcome:
            return snapshot.governed.file.input.sha256
        rules: Any = {**dict.fromkeys(HOW_IT_IS_READ, True), "columns": {"error"}}
        sources = [source.model_dump(exclude=rules) for source in plan.trials]
        return sources, outcome.study.inputs[1:]

    return files(a) == files(b)


def _has_the_same_data(a: Snapshot, b: Snapshot) -> bool:
    one, other = a.governed.plan, b.governed.plan
    if not one or not other or (one.as_of, one.candidates) != (other.as_of, other.candidates):
        return False
    own = {result.key: result.verdict.status for result in a.checklist.results}
    return has_the_same_trial_files(a, b) and all(
        own[key] == each.status for key, each in _verdicts(a, b).items() if key in own
    )


def _alike(a: Snapshot, b: Snapshot) -> set[str]:
    """The checks that ask the same of both."""

    def asked(rules: FrozenRules, name: str) -> object:
        check = rules.checks[name]
        return check.model_dump(exclude={"owner"}), rules.scope_of(check.kind)

    both = a.rules.checks.keys() & b.rules.checks.keys()
    return {name for name in both if asked(a.rules, name) == asked(b.rules, name)}


def _verdicts(rules: Snapshot, data: Snapshot) -> dict[CheckKey, CheckVerdict]:
    """The results of checks are data. Where the data has none for the same check, the rules keep their own."""
    alike, verdicts = _alike(rules, data), {result.key: result.verdict for result in rules.checklist.results}
    for result in (result for result in data.checklist.results if result.check.id in alike):
        both = (result.verdict, verdicts.get(result.key, result.verdict))
        if not any(each.code in ("not_as_frozen", DROPPED) for each in both):  # those come of the rules
            verdicts[result.key] = result.verdict
    return verdicts


def _tangled(a: Snapshot, b: Snapshot) -> list[str]:
    """Gates that changed while what they judge changed too, or were judged anew. No check can be run again here."""
    old, new = a.subject or {}, b.subject or {}
    is_the_same = has_the_same_trial_files(a, b) and all(old[name] == new[name] for name in old.keys() & new.keys())
    alike, before = _alike(a, b), {result.key: result.verdict.status for result in a.checklist.results}
    tangled = set()
    for result in (each for each in b.checklist.results if each.candidate and each.check.id not in alike):
        status = result.verdict.status
        is_judged_anew = result.check.is_by_hand and status != "unverified"
        if before.get(result.key, status) != status and (is_judged_anew or not is_the_same):
            tangled.add(result.check.id)
    return sorted(tangled)


def _crossed(rules: Snapshot, data: Snapshot) -> Study:
    ours, theirs = (written_form(each.governed.study) for each in (rules, data) if each.governed.study)
    name, file, beside = rules.governed.file.name, rules.governed.file, data.governed.beside.afresh()
    if (rules.governed.plan is None) != (data.governed.plan is None):
        raise refusal(name, "one is a fixture and the other a plan.")
    if rules.governed.plan is None:
        decision = ours["decision"] | {"as_of": theirs["decision"]["as_of"]}
        return study_of(ParsedFile(name, theirs | {"decision": decision}), file, beside, Problems())
    plan = {key: value for key, value in ours.items() if key not in _DATA}
    plan |= {key: theirs[key] for key in _DATA if key in theirs}
    if not rules.governed.plan.label_columns:
        plan.pop("labels", None)
    if rules.rules.reading != data.rules.reading:
        plan["trials"] = _read_as(rules, ours["trials"], data, theirs["trials"])
    study = study_of(ParsedFile(name, plan), file, beside, Problems())
    checklist = from_verdicts(study.rules.protocol, list(study.facts), _verdicts(rules, data))
    if rules.checklist.cases_lacking or data.checklist.cases_lacking:
        checklist = replace(checklist, cases_lacking=len(study.overdue(study.rules.protocol.cases)))
    return replace(study, on_record=checklist)


def _read_as(rules: Snapshot, ours: list[Any], data: Snapshot, theirs: list[Any]) -> list[Any]:
    """Their sources, with what our plan says about success, errors and exclusions."""
    our_names, their_names = (
        [name_of(each) for each in side.governed.plan.trials] for side in (rules, data) if side.governed.plan
    )
    is_uniform = is_read_uniformly(rules.rules)
    if not is_uniform and our_names != their_names:
        raise refusal(rules.name, "its sources are each read their own way, and the other's are not the same ones.")
    sources = []
    for at, source in enumerate(theirs):
        like = ours[0 if is_uniform else at]
        columns = {key: value for key, value in source.get("columns", {}).items() if key != "error"}
        columns |= {key: value for key, value in like.get("columns", {}).items() if key == "error"}
        own = {key: value for key, value in source.items() if key not in HOW_IT_IS_READ}
        sources.append(own | {key: like[key] for key in HOW_IT_IS_READ if key in like} | {"columns": columns})
    return sources
