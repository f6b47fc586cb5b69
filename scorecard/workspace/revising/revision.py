"""A study's next version, from its plan with other values in it, or with other trial files."""

import copy
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from scorecard.base import limits
from scorecard.base.errors import refusal
from scorecard.base.notices.notes import RULES_CHANGED_LATE
from scorecard.base.notices.notice import answer_key
from scorecard.base.notices.questions import FRACTIONS, LIMIT_ABOVE_1, LIMIT_BELOW_1
from scorecard.base.units import PERCENT
from scorecard.base.wording import quoted
from scorecard.loading import load_study, locate_among
from scorecard.metrics.metric import Metric
from scorecard.plan.digest import rules_sha256
from scorecard.plan.models.answers import Answers
from scorecard.plan.models.fields import folded, parse_name
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.validation import Written
from scorecard.plan.to_rules import rules_without_trials
from scorecard.readers.files import File
from scorecard.study.parsing import written_form
from scorecard.study.study import Study
from scorecard.study.study_zip import laid_out, trial_files
from scorecard.workspace.changes import changes_between
from scorecard.workspace.revising.fixture_plan import with_a_plan
from scorecard.workspace.revising.plan_file import checked, rewritten
from scorecard.workspace.state import FILES, Change


class Revision(NamedTuple):
    study: Study
    changes: Sequence[Change] = ()
    is_late: bool = False

    @property
    def has_other_trials(self) -> bool:
        return any(each.path == [FILES] for each in self.changes)


class Past(NamedTuple):
    """What a new version must take into account."""

    names: Collection[str] = ()  # of the earlier versions, kept or frozen
    has_shown_ranking: bool = False
    is_frozen: bool = False


def unused_name(place: str, typed: str, taken: Collection[str], whose: str) -> str:
    try:
        name = parse_name(typed)
    except ValueError:
        raise refusal(place, f"write one line of 1 to {limits.NAME_LENGTH} characters.") from None
    if folded(name) in map(folded, taken):
        raise refusal(place, f"{quoted(name)} is already {whose}. Choose another.")
    return name


def next_name(name: str, taken: Collection[str]) -> str:
    """v1 is followed by v2, and draft-1 by draft-2. A date or a 1.10 is left alone, and gets a v2."""
    found = re.fullmatch(r"(.*(?:\b[vV]|[^\W\d]-))([1-9][0-9]{0,2})", name)
    start, number = (found[1], int(found[2])) if found else (f"{name[: limits.NAME_LENGTH - 8]} v", 1)
    while folded(new := f"{start}{(number := number + 1)}") in map(folded, taken):
        pass
    return new


def trial_digests(study: Study) -> list[str]:
    return sorted(each.sha256 for each in study.inputs[1:])


def loaded_from(file: File, files: Mapping[str, bytes]) -> Study:
    """As it will be read from its zip. `files` are named by their paths from the plan."""
    members = laid_out(file.name, file.data, files)
    return load_study(*locate_among(members, next(iter(members))))


def revised(
    base: Study,
    plan: Written,
    past: Past,
    *,
    files: Mapping[str, bytes] | None = None,
    name: str = "",
    restated: Written | None = None,
) -> Revision:
    """`base` has a plan. Without `files` it keeps its own, and without a `name` the version gets the next one.

    `restated` is the base's own rules in the new plan's currency.
    """
    before, taken = written_form(base), [base.version, *past.names]
    own = trial_files(base)
    files, old, new = own if files is None else files, checked(before), checked(plan)
    changes = list(changes_between(before, new.model_dump(mode="json", exclude_unset=True)))
    is_late = past.has_shown_ranking and _has_other_rules(
        checked(restated) if restated else old, new, has_the_same_files=files == own
    )
    if is_late and not any(each.kind is RULES_CHANGED_LATE for each in base.notices):
        plan = plan | {"notes": [*plan.get("notes", []), RULES_CHANGED_LATE.wording]}
    # A frozen plan keeps its name when it only gets other trials, and so stays frozen.
    is_read_alike = _ways_of_reading(old, exclude={"path"}) == _ways_of_reading(new, exclude={"path"})
    has_only_other_trials = files != own and is_read_alike and all(each.path[0] == "trials" for each in changes)
    if name or not (past.is_frozen and has_only_other_trials):
        name = unused_name("New version", name, taken, "a version") if name else next_name(base.version, taken)
        plan = plan | {"version": name}
    study = _with_limits_in_the_terms_of(base, plan, files)
    return Revision(study, [*_of_the_files(base, study), *changes], is_late)


def _with_limits_in_the_terms_of(base: Study, plan: Written, files: Mapping[str, bytes]) -> Study:
    """The answer "percent" holds only while a limit is above 1. Past that, the plan must state the unit itself."""

    def loaded() -> Study:
        return loaded_from(File(base.file.name, rewritten(base.file, plan)), files)

    if lapsed := _no_longer_in_percent(base, study := loaded()):
        plan = copy.deepcopy(plan)
        for metric in lapsed:
            plan["metrics"][metric.name]["unit"] = PERCENT
            plan["answers"][answer_key(FRACTIONS, metric.written.column)] = "share"
        study = loaded()
    if misread := _misread(base, study):
        fix = "Take back the answer about its limit, under Files and metrics, and enter the limit again."
        raise refusal(misread[0].name, f"the plan would read its limit on another scale than it was entered on. {fix}")
    return study


def _no_longer_in_percent(base: Study, new: Study) -> list[Metric]:
    """The new study's metrics whose limits were entered in percent, by an old answer or by one given with them."""
    before, after = Answers(base.rules.answers), Answers(new.rules.answers)
    return [
        own
        for name, own in new.rules.metrics.items()
        if after.to(LIMIT_ABOVE_1, name) == "percent" and own.limit_factor == 1 and not own.written.unit
        if base.rules.metrics.get(name, own).limit_factor < 1
        or after.about(LIMIT_ABOVE_1, name) != before.about(LIMIT_ABOVE_1, name)
    ]


def _misread(base: Study, new: Study) -> list[Metric]:
    """Those of the base's metrics whose limits an unchanged answer would now multiply by another factor."""

    def said(study: Study, name: str) -> list[str | None]:
        return [Answers(study.rules.answers).to(kind, name) for kind in (LIMIT_ABOVE_1, LIMIT_BELOW_1)]

    return [
        old
        for name, old in base.rules.metrics.items()
        if any(said(base, name)) and said(new, name) == said(base, name) and trial_digests(new) == trial_digests(base)
        if new.rules.metrics.get(name, old).limit_factor != old.limit_factor
    ]


def restored(base: Study, earlier: Study, past: Past) -> Revision:
    """Both have a plan. A mark of late rules stays, since the rules are being chosen by their result again."""
    plan, notes = written_form(earlier), written_form(base).get("notes", [])
    if RULES_CHANGED_LATE.wording in notes:
        plan["notes"] = list(dict.fromkeys([*plan.get("notes", []), RULES_CHANGED_LATE.wording]))
    return revised(base, plan | {"version": base.version}, past, files=trial_files(earlier))


def found_on_disk(base: Study, new: Study) -> Revision:
    """Someone changed the file itself."""
    before, after = (written_form(with_a_plan(each)) | {"version": ""} for each in (base, new))
    return Revision(new, [*_of_the_files(base, new), *changes_between(before, after)])


def _of_the_files(base: Study, new: Study) -> list[Change]:
    if trial_digests(base) == trial_digests(new):
        return []
    before, after = ([each.name for each in study.inputs[1:]] for study in (base, new))
    sizes = [Change(path=[FILES, "size"], before=base.size, after=new.size)] if base.size != new.size else []
    return [Change(path=[FILES], before=before, after=after), *sizes]


def _has_other_rules(old: Plan, new: Plan, *, has_the_same_files: bool) -> bool:
    """The first answer to a question is no change: it says what the files meant all along."""
    keys = {"exclude", "where", *(("success", "values", "columns", "sheet", "records") if has_the_same_files else ())}
    if _ways_of_reading(old, include=keys) != _ways_of_reading(new, include=keys):
        return True
    before, after = rules_without_trials(old), rules_without_trials(new)
    after = replace(
        after,
        answers={key: answer for key, answer in after.answers.items() if key in before.answers},
        exchange_rates={key: rate for key, rate in after.exchange_rates.items() if key in before.exchange_rates},
    )
    return rules_sha256(before) != rules_sha256(after)


def _ways_of_reading(plan: Plan, include: set[str] | None = None, exclude: set[str] | None = None) -> set[str]:
    """Without the columns that move no figure."""
    unread: dict[str, Any] = {"columns": {"input", "output", "reason"}} | dict.fromkeys(exclude or (), True)
    return {source.model_dump_json(include=include, exclude=unread) for source in plan.trials}
