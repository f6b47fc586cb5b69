"""The trials to run now, for a plan with `coverage: rounds`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, cast

import pandas as pd
from pydantic import Field

from scorecard.base.errors import Problems, refusal
from scorecard.base.records import Record
from scorecard.base.wording import count, quoted, series
from scorecard.loading import study_of_checked
from scorecard.plan.models.plan import Plan
from scorecard.plan.schedule import schedule_of
from scorecard.readers.files import File, Files
from scorecard.selection.outcome import Outcome, select
from scorecard.selection.rounds import report
from scorecard.selection.rounds.records import RoundsRecord, rounds_record
from scorecard.selection.rounds.savings import Savings, savings_of
from scorecard.study import parsing
from scorecard.study.rounds.progress import Rounds
from scorecard.study.rounds.turns import FirstRoundDueError, Turns
from scorecard.study.study import Study

_NO_ROUNDS = "only a plan that is run in rounds has trials to list."
_FOR_ROUNDS = "Write coverage: rounds in a format 2 plan, and list its cases and candidates."


class Next(NamedTuple):
    """Where the rounds stand. There is a study once the first is complete."""

    rounds: Rounds
    study: Study | None = None
    absent: tuple[str, ...] = ()  # the plan's paths that match no file yet


def next_of(file: File, beside: Files, frame: pd.DataFrame | None = None) -> Next:
    """`frame` takes the place of the plan's trial files, which need not exist yet."""
    with Problems().reported() as problems:
        if not parsing.is_plan(document := parsing.parse_study(file, problems)):
            raise refusal(file.name, _NO_ROUNDS, _FOR_ROUNDS)
        checked = parsing.checked_plan(document, problems)
        problems.raise_if_any()
        if (plan := checked.plan).coverage != "rounds":
            raise refusal(document.place("coverage"), _NO_ROUNDS, _FOR_ROUNDS)
        so_far = checked if frame is not None else replace(checked, plan=_without_absent_files(plan, beside))
        absent = tuple(path for each in plan.trials for path in each.path or () if not beside.find_if_there(path))
        if not (len(so_far.plan.trials) if frame is None else len(frame)):
            return Next(Rounds(Turns.before_any(schedule_of(plan))), absent=absent)
        try:
            study = study_of_checked(so_far, file, beside, problems, frame)
        except FirstRoundDueError as early:
            return Next(Rounds(early.turns), absent=absent)
        if so_far.plan.trials != plan.trials:  # after the first round, an absent file is a slip
            study = study_of_checked(checked, file, beside, problems)
        for doubt in _doubts(select(study)):
            problems.add(file.name, f"who goes on cannot be told while {doubt}")
        problems.raise_if_any()
        return Next(cast(Rounds, study.rounds), study)


def _without_absent_files(plan: Plan, beside: Files) -> Plan:
    there = [(each, [path for path in each.path or () if beside.find_if_there(path)]) for each in plan.trials]
    return plan.model_copy(update={"trials": [each.model_copy(update={"path": own}) for each, own in there if own]})


def _doubts(outcome: Outcome) -> Iterator[str]:
    """What can be settled at no cost, and may change who stops. A list made before that could waste a round."""
    yield from (f"a question is open. {each.message}" for each in outcome.questions)
    for gate, names in outcome.out_on.items():
        if gate.vouches_for_trials:
            yield f"trials of {series(names, most=3)} lack a valid signature. Sign their files first."


def notes_on(found: Next) -> Iterator[str]:
    rounds, study, absent = found
    if rounds.is_finished:
        yield "Nothing is left to run."
    else:
        whose = count(rounds.due["candidate"].nunique(), "candidate")
        yield f"Round {rounds.complete + 1} of {rounds.total}: {count(len(rounds.due), 'trial')} of {whose}."
    if absent:
        yield f"No file matches {series(list(map(quoted, absent)), last='or')} yet. Paths are relative to the plan."
    if study:
        yield from filter(None, [report.saved(study), *report.uncounted(study)])


class DueTrial(Record):
    candidate: str
    case: str
    trial: int


class NextRecord(Record):
    """What `scorecard next` lists."""

    trials: list[DueTrial] = Field(description="To run now. Empty when nothing is left.")
    rounds: RoundsRecord


def as_record(found: Next) -> NextRecord:
    rounds, study, _ = found
    saved = savings_of(study, rounds) if study else Savings({}, None)
    trials = [DueTrial.model_validate(row) for row in rounds.due.to_dict("records")]
    return NextRecord(trials=trials, rounds=rounds_record(rounds, saved))
