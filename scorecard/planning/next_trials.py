"""The trials to run now, for a plan with `coverage: rounds`."""

from collections.abc import Iterator
from typing import NamedTuple, cast

import pandas as pd
from pydantic import Field

from scorecard.base.errors import Problems, refusal
from scorecard.base.records import Record
from scorecard.base.wording import count
from scorecard.loading import has_trial_files, study_of_checked
from scorecard.plan.schedule import schedule_of
from scorecard.readers.files import File, Files
from scorecard.selection.outcome import select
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


def next_of(file: File, beside: Files, frame: pd.DataFrame | None = None) -> Next:
    """`frame` takes the place of the plan's trial files, which need not exist yet."""
    with Problems().reported() as problems:
        if not parsing.is_plan(document := parsing.parse_study(file, problems)):
            raise refusal(file.name, _NO_ROUNDS, _FOR_ROUNDS)
        checked = parsing.checked_plan(document, problems)
        problems.raise_if_any()
        if (plan := checked.plan).coverage != "rounds":
            raise refusal(document.place("coverage"), _NO_ROUNDS, _FOR_ROUNDS)
        if not (has_trial_files(plan, beside) if frame is None else len(frame)):
            return Next(Rounds(Turns.before_any(schedule_of(plan))))
        try:
            study = study_of_checked(checked, file, beside, problems, frame)
        except FirstRoundDueError as early:
            return Next(Rounds(early.turns))
        # An answer can change who stops, so a list made before it could waste a whole round.
        for question in select(study).questions:
            problems.add(file.name, f"who goes on cannot be told while a question is open. {question.message}")
        problems.raise_if_any()
        return Next(cast(Rounds, study.rounds), study)


def notes_on(found: Next) -> Iterator[str]:
    rounds, study = found
    if rounds.is_finished:
        yield "Nothing is left to run."
    else:
        whose = count(rounds.due["candidate"].nunique(), "candidate")
        yield f"Round {rounds.complete + 1} of {rounds.total}: {count(len(rounds.due), 'trial')} of {whose}."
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
    rounds, study = found
    saved = savings_of(study, rounds) if study else Savings({}, None)
    trials = [DueTrial.model_validate(row) for row in rounds.due.to_dict("records")]
    return NextRecord(trials=trials, rounds=rounds_record(rounds, saved))
