"""How far a study's rounds have come, and which trials are compared by now."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.base.precision import Flags
from scorecard.plan.schedule import Schedule
from scorecard.study.coverage import Coverage, trials_per_case
from scorecard.study.rounds.turns import Turns

LOOKS_AT_THE_END = 2  # the stops have used up to half of the chance of a false lead


class Stop(NamedTuple):
    """Why a candidate runs no more trials: a rival beat it, or it missed a gate."""

    round: int  # the last that it ran
    rival: str | None
    gate: str | None
    reason: str


@dataclass(frozen=True, eq=False)
class Rounds:
    """The rounds that everyone who is still in has completed, and who was stopped on the way."""

    turns: Turns
    complete: int = 0
    stops: Mapping[str, Stop] = field(default_factory=dict)

    @property
    def schedule(self) -> Schedule:
        return self.turns.schedule

    @property
    def total(self) -> int:
        return len(self.schedule.rounds)

    @property
    def still_in(self) -> list[str]:
        return [name for name in self.schedule.candidates if name not in self.stops]

    @property
    def is_finished(self) -> bool:
        return self.complete == self.total or not self.still_in

    @cached_property
    def due(self) -> pd.DataFrame:
        """The trials to run now."""
        return self.turns.due([], 1) if self.is_finished else self.turns.due(self.still_in, self.complete + 1)

    @property
    def looks(self) -> int:
        """How many tests share the chance of a false lead. Before the end, someone might act on any round."""
        return min(self.total, LOOKS_AT_THE_END) if self.is_finished else self.total

    def last_of(self, candidate: str) -> int:
        """The last round that its figures are over."""
        return self.stops[candidate].round if candidate in self.stops else self.complete

    @cached_property
    def counted(self) -> Flags:
        last = list(map(self.last_of, self.schedule.candidates))
        return np.asarray(self.turns.round <= np.array(last)[self.turns.candidate])

    def coverage(self, trials: pd.DataFrame) -> Coverage:
        return Coverage(
            counted=pd.Series(self.counted, index=trials.index),
            runs=trials_per_case(trials[self.counted]),
            compared_cases=self.schedule.cases_through(self.complete) if self.still_in else 0,
            too_few=frozenset(self.stops),
        )
