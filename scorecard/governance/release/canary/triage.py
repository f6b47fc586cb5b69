"""The canary's failed cases: a list for a person, and what they chose to keep. No production text enters the ledger."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from scorecard.base.columns import ERRORED
from scorecard.base.errors import Problems, ScorecardError, refusal
from scorecard.base.wording import quoted, series
from scorecard.governance.ledger.chain import sha256
from scorecard.governance.ledger.events import CanaryEvent, TriageEvent
from scorecard.governance.ledger.governed_study import GovernedStudy
from scorecard.governance.ledger.store import Ledger, Transaction
from scorecard.governance.obstacles import Obstacle
from scorecard.governance.release.canary import failed_texts
from scorecard.governance.release.canary.counts import OWN, arms_of, counted_so_far, kept_as
from scorecard.governance.release.canary.failed_texts import ROLES, Texts
from scorecard.governance.release.canary.observations import Observations
from scorecard.governance.release.canary.rules import CanaryRules, canary_rules
from scorecard.governance.release.rollouts import Rollout, Rollouts, rollouts_in
from scorecard.governance.steps import KeepCases
from scorecard.plan.models.fields import parse_name
from scorecard.plan.models.source import Source
from scorecard.readers.cells.texts import as_text, converted
from scorecard.readers.files import File
from scorecard.readers.formats import read_results
from scorecard.readers.reader import TableFile
from scorecard.readers.table import WantedColumns

_ANSWERS = ("observation", "keep", "deidentified", "case")
_YES, _NO = ("yes", "y", "true", "1", "x"), ("no", "n", "false", "0")


class TriageChoices(NamedTuple):
    """What a person wrote in the list of failed cases."""

    kept: dict[str, str]  # each observation, with the id of the case that it becomes
    dropped: list[str]


class UntriagedCases(NamedTuple):
    """The failed cases of one release that nobody has triaged."""

    rules: CanaryRules
    cases: pd.DataFrame


def waiting_in(tx: Transaction, rollouts: Rollouts) -> list[UntriagedCases]:
    """Of every release of the study that has some, the latest first."""
    rule_sets = (canary_rules(tx, each) for each in reversed(rollouts.all) if each.events.last(CanaryEvent))
    every = (waiting_of(tx, rules) for rules in rule_sets)
    return [each for each in every if len(each.cases)]


def waiting_of(tx: Transaction, rules: CanaryRules) -> UntriagedCases:
    return UntriagedCases(rules, awaiting(rules, counted_so_far(tx, rules.rollout, rules.columns)))


def failures(rules: CanaryRules, rows: pd.DataFrame) -> pd.DataFrame:
    """`observation`, `stage`, `time` and `why`. What is never tolerated comes first."""
    marks = {column: rows[kept_as(column)] > 0 for column in rules.canary.never} | {ERRORED: rows[ERRORED] == 1}
    if column := rules.success_column:
        marks[f"failed {column}"] = rows[kept_as(column)] == 0
    first_mark = np.select(list(marks.values()), list(range(len(marks))), default=-1)
    rows = rows.assign(mark=first_mark)[(rows["arm"] == OWN) & (first_mark >= 0)].sort_values(["mark", "time", "id"])
    why = pd.Index(list(marks), dtype="str").take(rows["mark"].to_numpy())
    time = pd.to_datetime(rows["time"], unit="s", utc=True).dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    return pd.DataFrame({"observation": rows["id"], "stage": rows["stage"].astype(int), "time": time, "why": why})


def awaiting(rules: CanaryRules, rows: pd.DataFrame) -> pd.DataFrame:
    done = {name for event in rules.rollout.events.of_kind(TriageEvent) for name in (*event.keep, *event.drop)}
    found = failures(rules, rows)
    return found[~found["observation"].isin(done)].reset_index(drop=True)


def texts_in(read: Observations, rules: CanaryRules, observations: Collection[str]) -> Texts:
    is_wanted = read.about["id"].isin(observations) & (arms_of(read.about, rules.rollout) == OWN)
    found = defaultdict[str, dict[str, str]](dict)
    for role, title in rules.text_columns.items():
        for name, text in zip(read.about["id"][is_wanted], as_text(read.texts[title][is_wanted]), strict=True):
            found[name] |= {role: text} if text else {}
    return found


def worksheet(ledger: Ledger, waiting: UntriagedCases, files: Mapping[str, bytes]) -> pd.DataFrame:
    """With the texts that were kept or are in those files of observations, and the columns to fill in."""
    rules, names = waiting.rules, waiting.cases["observation"].tolist()
    kept, given = failed_texts.read(ledger, rules.rollout), texts_in(rules.read(files), rules, names) if files else {}
    texts = [{**kept.get(name, {}), **given.get(name, {})} for name in names]
    sheet = waiting.cases.assign(**{role: [own.get(role, "") for own in texts] for role in ROLES})
    cases = [f"canary-{sha256(f'{rules.rollout.digest}{name}'.encode())[:10]}" for name in sheet["observation"]]
    return sheet.assign(keep="", deidentified="", case=cases)


def to_keep(sheet: str, rollout: Rollout) -> Obstacle:
    return Obstacle(
        "to_triage", "Once it is filled in, make the plan's next version.", KeepCases(sheet, rollout.digest)
    )


def read_for_its_release(
    tx: Transaction, rollouts: Rollouts, named: str | None, file: File
) -> tuple[CanaryRules, TriageChoices]:
    """A list takes a while to fill in, and another release may have started meanwhile."""

    def read(rules: CanaryRules) -> tuple[CanaryRules, TriageChoices]:
        return rules, read_worksheet(file, failures(rules, counted_so_far(tx, rules.rollout, rules.columns)))

    try:
        return read(canary_rules(tx, rollouts.observed(named)))
    except ScorecardError:
        for earlier in [] if named else waiting_in(tx, rollouts):
            with suppress(ScorecardError):
                return read(earlier.rules)
        raise


def read_worksheet(file: File, failed: pd.DataFrame) -> TriageChoices:
    """A row whose `keep` is empty waits for another day."""
    found, problems = read_results(file, Source(), lambda _: None), Problems()
    if not isinstance(found, TableFile):
        raise refusal(file.name, "this is not the list that scorecard release triage writes. Fill in that one.")
    table = found.sheets[found.chosen_sheet(file.name, None)](WantedColumns(_ANSWERS), problems)
    for column in (column for column in _ANSWERS if column not in table.cells):
        problems.add(file.name, f"there is no column {quoted(column)}. Keep those that release triage wrote.")
    problems.raise_if_any()
    known, chosen = set(failed["observation"]), TriageChoices({}, [])
    cells = (converted(table.cells[column], str.strip) for column in _ANSWERS)
    seen: set[str] = set()
    for row, name, keep, is_clean, case in zip(table.cells.index, *cells, strict=True):
        if not keep:
            continue
        if name not in known or name in seen:
            cause = "stands twice" if name in seen else "is no failed observation of this release"
            problems.add(table.place(row, "observation"), f"{quoted(name)} {cause}. Leave this column as it was.")
        elif keep.lower() in _NO:
            chosen.dropped.append(name)
        elif keep.lower() not in _YES:
            problems.add(table.place(row, "keep"), f"found {quoted(keep)}, expected yes, no, or nothing yet.")
        elif is_clean.lower() not in _YES:
            fix = "Take all personal data out of its texts, then write yes."
            problems.add(table.place(row, "deidentified"), f"a case is kept only once it is de-identified. {fix}")
        elif fault := _fault_of(case, known):
            problems.add(table.place(row, "case"), fault)
        else:
            chosen.kept[name] = case
        seen.add(name)
    problems.raise_if_any()
    if not (chosen.kept or chosen.dropped):
        raise refusal(file.name, "no row has been triaged. Write yes or no under keep.")
    return chosen


def _fault_of(case: str, production_ids: set[str]) -> str | None:
    try:
        parse_name(case)
    except ValueError as error:
        return str(error)
    return (
        "this is the id of a real request, which leads back to its user. Give it another."
        if case in production_ids
        else None
    )


def check_are_new(chosen: TriageChoices, rollout: Rollout, governed: GovernedStudy) -> None:
    """Under an id that is taken, an old case would stand in for the failure."""
    ids = set(chosen.kept.values()) - set(kept_cases(rollout, TriageChoices({}, [])))
    if governed.study and (taken := sorted(ids.difference(governed.study.lacking(ids)))):
        raise refusal("case", f"the study has trials of {series([*map(quoted, taken)])} already. Choose another id.")


def kept_cases(rollout: Rollout, now: TriageChoices) -> list[str]:
    """Of every round so far. The latest word on an observation counts."""
    kept: dict[str, str] = {}
    for each in (*(TriageChoices(event.keep, event.drop) for event in rollout.events.of_kind(TriageEvent)), now):
        dropped = set(each.dropped)
        kept = {name: case for name, case in kept.items() if name not in dropped} | each.kept
    return sorted(set(kept.values()))


def record(tx: Transaction, rollout: Rollout, chosen: TriageChoices, by: str, version: str | None) -> TriageEvent:
    header, (keep, drop) = tx.header(rollout.made.study), chosen
    return tx.append(TriageEvent(**header, manifest=rollout.digest, by=by, keep=keep, drop=drop, next_version=version))


def forget_texts(ledger: Ledger, study: str, rules: CanaryRules) -> None:
    """Of the cases that have been triaged. It follows their record, so that a failure of that loses none."""
    with ledger.writing() as tx:
        rollout = cast(Rollout, rollouts_in(tx, study).find(rules.rollout.digest))
        waiting = waiting_of(tx, replace(rules, rollout=rollout)).cases["observation"].tolist()
        failed_texts.keep_only(ledger, rollout, waiting, {})
