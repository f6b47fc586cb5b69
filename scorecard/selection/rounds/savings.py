"""What trials cost, and what stopping early has saved."""

import math
from typing import NamedTuple

import numpy as np

from scorecard.base.categories import rows_by_name
from scorecard.base.columns import COST
from scorecard.metrics.metric import Metric
from scorecard.study.rounds.progress import Rounds
from scorecard.study.rounds.turns import NEVER
from scorecard.study.study import Study


class TrialCosts(NamedTuple):
    """What one trial of each candidate costs on average. NaN where none of its trials says."""

    metric: Metric  # for its currency
    of: dict[str, float]


def trial_costs(study: Study) -> TrialCosts | None:
    """None for a study that does not record the whole cost of a trial."""
    rules = study.rules
    whole = (each for each in rules.metrics.values() if each.is_a_cost and each.written.column == COST)
    if (metric := rules.request_cost or next(whole, None)) is None:
        return None
    values = study.values[metric.column].to_numpy()
    known = {
        name: values[rows][~np.isnan(values[rows])] for name, rows in rows_by_name(study.trials["candidate"]).items()
    }
    return TrialCosts(
        metric, {name: math.fsum(own) / len(own) if len(own) else math.nan for name, own in known.items()}
    )


class Savings(NamedTuple):
    """The trials that stopped candidates have not run, and what those would have cost."""

    trials: dict[str, int]
    costs: TrialCosts | None

    @property
    def all_trials(self) -> int:
        return sum(self.trials.values())

    def money_of(self, name: str) -> float:
        """NaN where it is not known."""
        if not self.costs:
            return math.nan
        return self.trials[name] * self.costs.of[name] if self.trials[name] else 0.0

    @property
    def money(self) -> float:
        return math.fsum(map(self.money_of, self.trials)) if self.costs else math.nan


def savings_of(study: Study, rounds: Rounds) -> Savings:
    """A trial that was run all the same is not saved."""
    schedule, turns = rounds.schedule, rounds.turns
    ran = np.bincount(turns.candidate[turns.round != NEVER], minlength=len(schedule.candidates)).tolist()
    planned = schedule.trials // len(schedule.candidates)
    saved = {name: planned - own for name, own in zip(schedule.candidates, ran, strict=True) if name in rounds.stops}
    return Savings(saved, trial_costs(study))
