"""Candidates case by case: each one's mean, who does better, and where repeats disagree."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.selection.measuring import counted_values, gaps_in
from scorecard.selection.precision import Floats
from scorecard.selection.statistic import Integers
from scorecard.study.rules import Metric
from scorecard.study.study import Study, is_pass_or_fail

WON, LOST, TIED, UNKNOWN = "won", "lost", "tied", "unknown"
_SAME = 5e-13  # half a unit of the 12th digit, at most


class Pairing(NamedTuple):
    """One candidate against another. Cases are in the order of their ids."""

    won: list[str]
    lost: list[str]
    tied: int
    unknown: int  # one of the two has no value there, or did not run it


@dataclass(frozen=True, eq=False)
class CaseFigures:
    metric: Metric
    names: "pd.Index[str]"
    # For each candidate, by the case's position in `names`: `figure` (NaN where unknown), `trials`, and `size`,
    # the largest value in it, by which the last digits are judged.
    of: dict[str, pd.DataFrame]

    def side_by_side(self, first: str, second: str) -> pd.DataFrame:
        """By case, for those that either ran: `first`, `second`, and the `result` for the first."""
        cases, own, other, result = self._results(first, second)
        return pd.DataFrame({"first": own, "second": other, "result": result}, index=self.names[cases])

    def pairing(self, first: str, second: str) -> Pairing:
        cases, _, _, result = self._results(first, second)
        won, lost = (self.names[cases[result == kind]].tolist() for kind in (WON, LOST))
        return Pairing(won, lost, int((result == TIED).sum()), int((result == UNKNOWN).sum()))

    def _results(self, first: str, second: str) -> tuple[Integers, Floats, Floats, NDArray[np.str_]]:
        own, other = self.of[first].align(self.of[second], join="outer", axis="index")
        figures = own["figure"].to_numpy(), other["figure"].to_numpy()
        with np.errstate(over="ignore"):
            lead = self.metric.sign * (figures[0] - figures[1])
        noise = _SAME * np.maximum(own["size"].to_numpy(), other["size"].to_numpy())
        result = np.select([np.isnan(lead), lead > noise, lead < -noise], [UNKNOWN, WON, LOST], TIED)
        return own.index.to_numpy(), *figures, result


def case_figures(study: Study, metric: Metric) -> CaseFigures:
    """A case's figure is the mean of its trials, or for a ratio that of its totals."""
    counted = counted_values(study, metric)
    trials = pd.DataFrame(
        {
            "candidate": study.trials["candidate"],
            "case": study.trials["case"].cat.codes,
            "value": counted.values,
            "per": 1.0 if counted.per is None else counted.per,
            "size": counted.values.abs(),
            "gap": gaps_in(study, metric) & (metric.missing is None),
        }
    )[study.coverage.counted]
    if metric.per or not is_pass_or_fail(counted.values):
        trials = trials.sort_values(["value", "per"])  # so that the order of the rows changes no sum
    cases = trials.groupby(["candidate", "case"], observed=True).agg(
        value=("value", "mean"),
        per=("per", "mean"),
        size=("size", "max"),
        gap=("gap", "any"),
        trials=("value", "count"),
    )
    per = cases["per"].where((cases["per"] > 0) & ~cases["gap"])
    table = pd.DataFrame({"figure": cases["value"] / per, "trials": cases["trials"], "size": cases["size"] / per})
    table["figure"] = table["figure"].where(np.isfinite(table["figure"]))
    of = {str(name): own.droplevel("candidate") for name, own in table.groupby("candidate", observed=True)}
    return CaseFigures(metric, study.trials["case"].cat.categories, of)


def reliability_metrics(study: Study) -> list[Metric]:
    """One for each column that a pass^k or pass@k reads."""
    by_column: dict[str, Metric] = {}
    for _, metric in sorted(study.rules.metrics.items()):
        if metric.repeats:
            by_column.setdefault(metric.column, metric)
    return list(by_column.values())


def flaky_cases(study: Study, metric: Metric) -> dict[str, dict[str, tuple[int, int]]]:
    """For each candidate, the cases that both passed and failed, with their passes and their scored trials."""
    scored = counted_values(study, metric).values.dropna()
    keys = [study.trials["candidate"], study.trials["case"]]
    cases = scored.groupby(keys, observed=True).agg(passes="sum", trials="size").reset_index()
    flaky: dict[str, dict[str, tuple[int, int]]] = {candidate: {} for candidate in study.facts}
    for candidate, case, passes, trials in cases.query("0 < passes < trials").itertuples(index=False):
        flaky[candidate][case] = int(passes), int(trials)
    return flaky
