"""Candidates case by case: each one's mean, who does better, and where repeats disagree."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.base.columns import ERRORED
from scorecard.base.precision import SAME
from scorecard.base.quantity import is_pass_or_fail
from scorecard.measuring.measurer import counted_values, gaps_in
from scorecard.metrics.metric import Metric
from scorecard.study.study import Study

WON, LOST, TIED, UNKNOWN = "won", "lost", "tied", "unknown"


class Pairing(NamedTuple):
    """One candidate against another. The widest difference comes first."""

    won: list[str]
    lost: list[str]
    tied: int
    unknown: int  # one of the two has no value there, or did not run it


@dataclass(frozen=True, eq=False)
class CaseFigures:
    """Over every trial: what a third candidate did not run must not hide that a case got worse."""

    metric: Metric
    names: "pd.Index[str]"
    # For each candidate, by the case's position in `names`:
    #   answered  the figure over the trials that did not error
    #   figure    with each error as the worst value, where the metric has one; else the same
    #   errored   the share of its trials that did; NaN where the case is unknown
    #   no_worst  whether an error has no value to count as
    #   size      the largest value, by which the last digits are judged
    of: dict[str, pd.DataFrame]

    def side_by_side(self, first: str, second: str) -> pd.DataFrame:
        """The cases that either ran, widest difference first: figures, errors, and the `result` for the first."""
        own, other, result = self._results(first, second)
        figures = {"first": own["figure"], "second": other["figure"]}
        errors = {"first_errored": own["errored"], "second_errored": other["errored"]}
        return pd.DataFrame(figures | errors).assign(result=result).set_axis(self.names[own.index.to_numpy()])

    def pairing(self, first: str, second: str) -> Pairing:
        own, _, result = self._results(first, second)
        won, lost = (self.names[own.index.to_numpy()[result == kind]].tolist() for kind in (WON, LOST))
        return Pairing(won, lost, int((result == TIED).sum()), int((result == UNKNOWN).sum()))

    def _results(self, first: str, second: str) -> tuple[pd.DataFrame, pd.DataFrame, NDArray[np.str_]]:
        own, other = self.of[first].align(self.of[second], join="outer", axis="index")
        no_worst = (own["no_worst"].eq(True) | other["no_worst"].eq(True)).to_numpy()
        mine, theirs = (np.where(no_worst, each["answered"], each["figure"]) for each in (own, other))
        with np.errstate(over="ignore"):
            lead = self.metric.sign * (mine - theirs)
        noise = SAME * np.max([own["size"], other["size"], np.abs(np.nan_to_num(mine))], axis=0)
        fewer_errors = other["errored"].to_numpy() - own["errored"].to_numpy()
        better = (lead > noise) | (no_worst & (fewer_errors > 0))
        worse = (lead < -noise) | (no_worst & (fewer_errors < 0))
        rules = [(np.isnan(fewer_errors) | (better & worse), UNKNOWN), (better, WON), (worse, LOST)]
        result = np.select([holds for holds, _ in rules], [result for _, result in rules], TIED)
        width = np.where(np.isin(result, (WON, LOST)), np.abs(lead), 0)
        widest = width.max(initial=0, where=np.isfinite(width)) or 1
        # Rounded, so that equal differences stay in the order of the ids. A case lost to errors has none, and leads.
        order = np.argsort(-np.nan_to_num(np.round(width / widest, 9), nan=2), kind="stable")
        return own.iloc[order], other.iloc[order], result[order]


def case_figures(study: Study, metric: Metric) -> CaseFigures:
    """A case's figure is the mean of its trials, or for a ratio that of its totals."""
    values, gaps = study.values[metric.column], gaps_in(study, metric)
    errored = study.trials[ERRORED] & (metric.column != ERRORED)
    values = values.mask(gaps, metric.missing if isinstance(metric.missing, float) else np.nan)
    values = values.mask(errored)
    is_questioned = study.trials["candidate"].isin(study.questioned_on(metric))
    trials = pd.DataFrame(
        {
            "candidate": study.trials["candidate"],
            "case": study.trials["case"].cat.codes,
            "value": values,
            "per": study.values[metric.per].where(values.notna()) if metric.per else 1.0,
            "size": values.abs(),
            "negative": values < 0,
            "errored": errored,
            "gap": (gaps & (metric.missing is None)) | is_questioned,
        }
    )
    if metric.per or not is_pass_or_fail(values):
        trials = trials.sort_values(["value", "per"])  # so that the order of the rows changes no sum
    ways = {"value": "mean", "per": "mean", "size": "max", "negative": "any", "errored": "mean", "gap": "any"}
    groups = trials.groupby(["candidate", "case"], observed=True)
    cases, scored, errors = groups.agg(ways), groups["value"].count(), groups["errored"].sum()
    answered = (cases["value"] / cases["per"]).where(lambda ratios: np.isfinite(ratios) & ~cases["gap"])
    is_known = answered.notna() | ((cases["errored"] == 1) & ~cases["gap"])
    no_worst = cases["negative"] | bool(metric.per or (metric.better == "lower" and not metric.is_rate))
    worst, weight = float(metric.better == "lower"), errors / (scored + errors)
    table = pd.DataFrame(
        {
            "answered": answered,
            "figure": answered.where(no_worst, answered.fillna(0) * (1 - weight) + worst * weight).where(is_known),
            "errored": cases["errored"].where(is_known),
            "no_worst": no_worst,
            "size": (cases["size"] / cases["per"]).fillna(0),
        }
    )
    of = {str(name): own.droplevel("candidate") for name, own in table.groupby("candidate", observed=True)}
    return CaseFigures(metric, study.trials["case"].cat.categories, of)


def reliability_metrics(study: Study) -> list[Metric]:
    """One for each column that a pass^k or pass@k reads."""
    by_column: dict[str, Metric] = {}
    for _, metric in sorted(study.rules.metrics.items()):
        if metric.aggregate.repeats:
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
