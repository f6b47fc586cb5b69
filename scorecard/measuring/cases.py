"""Candidates case by case: each one's mean, who does better, and where repeats disagree."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.base.categories import Integers, categories_of, combined_codes
from scorecard.base.columns import ERRORED
from scorecard.base.precision import SAME, Flags
from scorecard.base.quantity import is_pass_or_fail
from scorecard.measuring.measurer import counted_values, gaps_in, questioned_trials, single_values
from scorecard.metrics.metric import Metric
from scorecard.metrics.pairs.comparisons import Comparisons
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
        own, other = self._aligned(first, second)
        order, result = self._results(own, other)
        own, other = own.iloc[order], other.iloc[order]
        figures = {"first": own["figure"], "second": other["figure"]}
        errors = {"first_errored": own["errored"], "second_errored": other["errored"]}
        return pd.DataFrame(figures | errors).assign(result=result).set_axis(self.names[own.index.to_numpy()])

    def pairing(self, first: str, second: str) -> Pairing:
        own, other = self._aligned(first, second)
        order, result = self._results(own, other)
        cases = own.index.to_numpy()[order]
        won, lost = (self.names.take(cases[result == kind]).tolist() for kind in (WON, LOST))
        return Pairing(won, lost, int((result == TIED).sum()), int((result == UNKNOWN).sum()))

    def _aligned(self, first: str, second: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        return self.of[first].align(self.of[second], join="outer", axis="index")

    def _results(self, first: pd.DataFrame, second: pd.DataFrame) -> tuple[Integers, NDArray[np.str_]]:
        """The rows with the widest difference first, and their results in that order."""
        own, other = (dict(zip(each.columns, each.to_numpy(float).T, strict=True)) for each in (first, second))
        no_worst = (own["no_worst"] == 1) | (other["no_worst"] == 1)
        mine, theirs = (np.where(no_worst, each["answered"], each["figure"]) for each in (own, other))
        with np.errstate(over="ignore"):
            lead = self.metric.sign * (mine - theirs)
        noise = SAME * np.max([own["size"], other["size"], np.abs(np.nan_to_num(mine))], axis=0)
        fewer_errors = other["errored"] - own["errored"]
        better = (lead > noise) | (no_worst & (fewer_errors > 0))
        worse = (lead < -noise) | (no_worst & (fewer_errors < 0))
        rules = [(np.isnan(fewer_errors) | (better & worse), UNKNOWN), (better, WON), (worse, LOST)]
        result = np.select([holds for holds, _ in rules], [result for _, result in rules], TIED)
        width = np.where(np.isin(result, (WON, LOST)), np.abs(lead), 0)
        widest = width.max(initial=0, where=np.isfinite(width)) or 1
        # Rounded, so that equal differences stay in the order of the ids. A case lost to errors has none, and leads.
        order = np.argsort(-np.nan_to_num(np.round(width / widest, 9), nan=2), kind="stable")
        return order, result[order]


@dataclass(frozen=True, eq=False)
class HeadToHead(CaseFigures):
    """For a win rate, only the cases on which the two met. How each did against others there says nothing."""

    comparisons: Comparisons

    def _aligned(self, first: str, second: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        one, other = map(self.comparisons.names.index, (first, second))
        met = self.comparisons.where(np.isin(self.comparisons.first, (one, other)))
        met = met.where(np.isin(met.second, (one, other)))
        won = pd.Series(np.where(met.first == one, met.won, 1 - met.won)).groupby(met.case).mean()

        def table(share: "pd.Series[float]") -> pd.DataFrame:
            return pd.DataFrame(
                {"answered": share, "figure": share, "errored": share * 0, "no_worst": False, "size": 1}
            )

        return table(won), table(1 - won)


@np.errstate(all="ignore")  # a case without values, or with nothing to divide by, has no figure
def case_figures(study: Study, metric: Metric) -> CaseFigures:
    """A case's figure is the mean of its trials, or for a ratio that of its totals."""
    if study.rules.coverage == "rounds":  # what was run out of turn must not make a case better or unknown
        study = study.with_rows(study.coverage.counted.to_numpy())
    candidates, names = (categories_of(study.trials[key]) for key in ("candidate", "case"))
    if metric.aggregate.reads_pairs and (comparisons := study.comparisons):
        won = np.full(len(comparisons.won), np.nan) if study.questioned_on(metric) else comparisons.won
        return HeadToHead(metric, names, {}, comparisons._replace(won=won))
    gaps, errored = gaps_in(study, metric), study.trials[ERRORED].to_numpy() & (metric.column != ERRORED)
    values = single_values(study, metric).to_numpy(copy=True)
    values[gaps] = metric.missing if isinstance(metric.missing, float) else np.nan
    values[errored] = np.nan
    is_scored, is_in_doubt = ~np.isnan(values), gaps & (metric.missing is None)
    if (is_questioned := questioned_trials(study, metric)) is not None:
        is_in_doubt |= is_questioned
    pair_of_trial, pairs = pd.factorize(combined_codes(study.trials["candidate"], study.trials["case"]), sort=True)

    def in_each(flags: Flags) -> Integers:
        return np.bincount(pair_of_trial[flags], minlength=len(pairs))

    per = np.where(is_scored, study.values[metric.per].to_numpy(), np.nan) if metric.per else 1.0
    trials = pd.DataFrame({"value": values, "per": per}, index=pair_of_trial, copy=False)
    if metric.per or not is_pass_or_fail(trials["value"]):
        trials = trials.sort_values(["value", "per"])  # so that the order of the rows changes no sum
    mean, mean_per = trials.groupby(level=0).mean().to_numpy().T
    largest = np.full(len(pairs), np.nan)
    np.fmax.at(largest, pair_of_trial, np.abs(values))
    errors, is_sound = in_each(errored), in_each(is_in_doubt) == 0
    trials_in_each = in_each(~study.pairs.is_side) if study.pairs else np.bincount(pair_of_trial)
    error_share, weight = errors / trials_in_each, errors / (in_each(is_scored) + errors)
    is_answered = np.isfinite(mean / mean_per) & is_sound
    is_known = is_answered | ((error_share == 1) & is_sound)
    answered = np.where(is_answered, mean / mean_per, np.nan)
    no_worst = (in_each(values < 0) > 0) | bool(metric.per or (metric.better == "lower" and not metric.is_rate))
    with_errors = np.where(is_answered, answered, 0) * (1 - weight) + float(metric.better == "lower") * weight
    size = largest / mean_per
    owners, cases = np.divmod(pairs, len(names))
    table = pd.DataFrame(
        {
            "answered": answered,
            "figure": np.where(is_known, np.where(no_worst, answered, with_errors), np.nan),
            "errored": np.where(is_known, error_share, np.nan),
            "no_worst": no_worst,
            "size": np.where(np.isnan(size), 0, size),
        },
        index=pd.Index(cases, name="case"),
    )
    if study.pairs:  # a case with only comparisons is none that the candidate ran
        is_run = trials_in_each > 0
        table, owners = table[is_run], owners[is_run]
    edges = pairwise(np.searchsorted(owners, np.arange(len(candidates) + 1)))
    of = {name: table.iloc[start:end] for name, (start, end) in zip(candidates, edges, strict=True)}
    return CaseFigures(metric, names, of)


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
    by_case = scored.groupby(keys, observed=True)
    passes, trials = by_case.sum(), by_case.size()
    is_flaky = (passes > 0) & (passes < trials)
    flaky: dict[str, dict[str, tuple[int, int]]] = {candidate: {} for candidate in study.facts}
    for (candidate, case), passed, size in zip(passes.index[is_flaky], passes[is_flaky], trials[is_flaky], strict=True):
        flaky[candidate][case] = int(passed), int(size)
    return flaky
