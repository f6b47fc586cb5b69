"""The trials at hand, set against the schedule: in which round each counts, and which are still to run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scorecard.base.categories import Integers, categories_of, codes_of, natural_key
from scorecard.base.columns import KEYS
from scorecard.base.errors import Problem, Problems, ScorecardError, refusal
from scorecard.base.wording import count, quoted, series, suggestion
from scorecard.plan.schedule import Schedule
from scorecard.study.case_ids import short_id

NEVER = np.iinfo(np.int32).max  # the round of a trial that the schedule does not ask for


@dataclass(frozen=True, eq=False)
class Turns:
    """Arrays are for each of the study's trials. Rounds are numbered from 1."""

    schedule: Schedule
    candidate: Integers  # a position in the schedule's candidates
    case: Integers  # and in its cases, or -1
    trial: Integers  # its id where that is a number, or else 0
    round: Integers

    @classmethod
    def before_any(cls, schedule: Schedule) -> "Turns":
        return cls(schedule, *np.empty((4, 0), dtype=int))

    @property
    def spare_repeats(self) -> int:
        """The trials of a listed case beyond those that are asked for."""
        return int(np.count_nonzero((self.round == NEVER) & (self.case >= 0)))

    def due(self, candidates: Sequence[str], number: int) -> pd.DataFrame:
        """What those candidates lack of that round, case by case."""
        schedule, repeats = self.schedule, self.schedule.repeats
        cases, rows = schedule.rounds[number - 1], np.flatnonzero(self.round == number)
        cells = self.case[rows] - schedule.cases_through(number - 1), self.candidate[rows]
        lacking = np.full((len(cases), len(schedule.candidates)), repeats)
        np.subtract.at(lacking, cells, 1)
        lacking *= np.isin(schedule.candidates, candidates)
        is_free = np.ones((*lacking.shape, repeats + 1), dtype=bool)
        is_free[*cells, np.where(self.trial[rows] <= repeats, self.trial[rows], 0)] = False
        # The highest numbers that are free, since ids that are no numbers stand for the first.
        from_the_top = is_free[..., :0:-1]
        is_due = from_the_top & (from_the_top.cumsum(axis=-1) <= lacking[..., None])
        case, candidate, trial = np.nonzero(is_due[..., ::-1])
        columns = pd.Index(schedule.candidates)[candidate], pd.Index(cases)[case], trial + 1
        return pd.DataFrame(dict(zip(KEYS, columns, strict=True)))


class FirstRoundDueError(ScorecardError):
    """There is no study yet, because nobody can be compared before the first round is complete."""

    def __init__(self, turns: Turns, place: str) -> None:
        self.turns, due = turns, turns.due(turns.schedule.candidates, 1)
        lacking = f"{count(len(due), 'trial')} of {series(list(map(quoted, due['candidate'].unique())), most=4)}"
        message = f"the first round lacks {lacking}, so nobody can be compared yet. Run those trials."
        super().__init__([Problem(place, message, "scorecard next lists them.")])


def turns_of(schedule: Schedule, trials: pd.DataFrame, in_doubt: Collection[str], place: str) -> Turns:
    """Of more trials of a case than are asked for, those with the lowest ids count, or a rerun could help."""
    candidate = _candidates(schedule, categories_of(trials["candidate"]), place)[codes_of(trials["candidate"])]
    case = _cases(schedule, categories_of(trials["case"]), place)[codes_of(trials["case"])]
    ends = np.cumsum([len(own) for own in schedule.rounds])
    rounds = np.where(case < 0, NEVER, np.searchsorted(ends, case, side="right") + 1)
    cells = pd.Series(candidate * (ends[-1] + 1) + case)
    if len(crowded := np.flatnonzero((cells.groupby(cells).transform("size") > schedule.repeats) & (case >= 0))):
        ids = trials["trial"].iloc[crowded].astype("str")
        _check_ids(trials.iloc[crowded][(ids == "").to_numpy()], in_doubt, schedule.repeats, place)
        order = {name: at for at, name in enumerate(sorted(set(ids), key=natural_key))}
        places = ids.map(order).groupby(cells.to_numpy()[crowded]).rank(method="first")
        rounds[crowded[places > schedule.repeats]] = NEVER
    codes, names = pd.factorize(trials["trial"])
    texts = pd.Series(names.astype("str"))
    numbers = texts.where(texts.str.fullmatch("[0-9]{1,9}"), "0").astype(int).to_numpy()
    return Turns(schedule, candidate, case, numbers[codes], rounds)


def _candidates(schedule: Schedule, names: "pd.Index[str]", place: str) -> Integers:
    """Under a slip in a name, the same trials would be asked for again and again."""
    positions, problems = pd.Index(schedule.candidates).get_indexer(names), Problems()
    for name in names[positions < 0]:
        hint = suggestion(name, schedule.candidates, "candidates")
        problems.add(place, f"there are trials of {quoted(name)}, whom the plan does not list under candidates. {hint}")
    problems.raise_if_any()
    return positions


def _cases(schedule: Schedule, names: "pd.Index[str]", place: str) -> Integers:
    """The plan may list a case by the short id of its input."""
    listed = pd.Index(schedule.cases)
    positions = listed.get_indexer(names)
    positions[positions < 0] = listed.get_indexer(pd.Index([short_id(name) for name in names[positions < 0]]))
    if (positions < 0).all():
        found = f"the trials have cases such as {quoted(names[0])}, and the plan lists such as {quoted(min(listed))}"
        raise refusal(place, f"{found}. None is in both. List the ids that the trials have.")
    return positions


def _check_ids(without_an_id: pd.DataFrame, in_doubt: Collection[str], repeats: int, place: str) -> None:
    if len(rows := without_an_id[~without_an_id["candidate"].isin(in_doubt)]):
        candidate, case = min(zip(rows["candidate"], rows["case"], strict=True))
        raise refusal(
            place,
            f"{quoted(candidate)} has more than the {count(repeats, 'trial')} of case {quoted(case)} that the plan "
            "asks for, and no id says which came first. Number the trials, or ask for more of each case.",
            "For that, write requirements: {min_trials_per_case: ...}.",
        )
