"""Where the comparisons stand among a study's trials."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from scorecard.base.categories import categories_of, codes_of
from scorecard.base.columns import WON
from scorecard.base.precision import Flags, Floats
from scorecard.base.wording import count
from scorecard.metrics.pairs.comparisons import Comparisons


@dataclass(frozen=True, eq=False)
class PairRows:
    """The single trials come first, then a row for each who was shown first, and then one for each opponent."""

    singles: int
    human: Floats  # for each comparison, what people gave the first
    # What `case: all` calls a table of one cost for each model. No question has that name, so it counts as no case.
    stand_ins: frozenset[str] = frozenset()

    def count_cases(self, cases: "pd.Series[Any]") -> int:
        return len(set(cases.unique()) - self.stand_ins)

    @property
    def first(self) -> slice:
        return slice(self.singles, self.singles + len(self.human))

    @property
    def second(self) -> slice:
        return slice(self.first.stop, self.first.stop + len(self.human))

    @property
    def is_side(self) -> Flags:
        return np.arange(self.second.stop) >= self.singles

    @property
    def size(self) -> str:
        return ", ".join([count(len(self.human), "comparison"), *([count(self.singles, "trial")] * bool(self.singles))])

    def comparisons(self, trials: pd.DataFrame, values: pd.DataFrame) -> Comparisons:
        candidate, case = (codes_of(trials[key]).astype(np.int64) for key in ("candidate", "case"))
        names, won = categories_of(trials["candidate"]).tolist(), values[WON].to_numpy()[self.first]
        return Comparisons(names, candidate[self.first], candidate[self.second], case[self.first], won, self.human)

    def opponents(self, trials: pd.DataFrame) -> pd.DataFrame:
        """Each row's `opponent`, and whether it was `shown` first or second. Both are empty for a single trial."""
        names, times = trials["candidate"].astype("str").to_numpy(), [self.singles, len(self.human), len(self.human)]
        opponent = np.concatenate([np.full(self.singles, ""), names[self.second], names[self.first]])
        shown = np.repeat(["", "first", "second"], times)
        return pd.DataFrame({"opponent": opponent, "shown": shown}, index=trials.index, dtype="str")
