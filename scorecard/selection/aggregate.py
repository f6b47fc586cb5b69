"""From trials to one row of figures for each candidate."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scorecard.selection.statistic import Integers, Measure, measure
from scorecard.study.coverage import trials_per_case
from scorecard.study.rules import ERRORED, Metric
from scorecard.study.study import Study


@dataclass(frozen=True, eq=False, kw_only=True)
class Aggregates:
    """Frames with a row for each candidate, sorted by id. All but `counts` have a column for each metric."""

    figures: pd.DataFrame  # unrounded; NaN where unverified
    missing: pd.DataFrame  # trials that did not error and have no value
    used: pd.DataFrame  # trials that the figure is taken over
    is_maximum: pd.DataFrame  # a percentile of so few trials that it is just their maximum
    counts: pd.DataFrame  # trial_count, case_count, min_trials_per_case, errored_trials, left_out_trials
    short_cases: dict[str, dict[str, int]]  # cases with fewer trials than required, and how many they have


def aggregate(study: Study) -> Aggregates:
    rows_of = _counted_rows(study)
    errored = study.trials[ERRORED].to_numpy()
    records = []
    for metric in study.rules.metrics.values():
        gaps = study.values[metric.column].isna().to_numpy() & ~errored
        for candidate, rows, (figure, counted) in _measures(study, metric, rows_of):
            used = int(np.count_nonzero(~np.isnan(counted)))
            too_few = metric.percent is not None and 0 < used * (100 - metric.percent) < 100
            is_maximum = bool(too_few and figure == np.nanmax(counted))
            records.append((candidate, metric.name, figure, int(gaps[rows].sum()), used, is_maximum))
    long = pd.DataFrame(records, columns=["candidate", "metric", "figure", "missing", "used", "is_maximum"])

    def wide(column: str) -> pd.DataFrame:
        table = long.pivot(index="candidate", columns="metric", values=column)
        return table.loc[list(study.facts), list(study.rules.metrics)].rename_axis(columns=None)

    runs = trials_per_case(study.trials.loc[study.coverage.counted, ["candidate", "case"]])
    return Aggregates(
        figures=wide("figure"),
        missing=wide("missing"),
        used=wide("used"),
        is_maximum=wide("is_maximum"),
        counts=_counts(study, runs),
        short_cases=_short_cases(runs, study.rules.requirements.min_trials_per_case or 0),
    )


def counted_values(study: Study, metric: Metric) -> "pd.Series[float]":
    """What each trial counts as in its candidate's figure. NaN for one that does not count."""
    counted = np.full(len(study.trials), np.nan)
    for _, rows, measured in _measures(study, metric, _counted_rows(study)):
        counted[rows] = measured.counted
    return pd.Series(counted, index=study.trials.index)


def _counted_rows(study: Study) -> dict[str, Integers]:
    counted = study.coverage.counted.to_numpy()
    groups = study.trials.groupby("candidate", observed=True).indices
    return {str(candidate): np.asarray(rows)[counted[rows]] for candidate, rows in groups.items()}


def _measures(study: Study, metric: Metric, rows_of: dict[str, Integers]) -> Iterator[tuple[str, Integers, Measure]]:
    recorded = study.values[metric.column].to_numpy()
    errored = study.trials[ERRORED].to_numpy()
    cases = study.trials["case"].cat.codes.to_numpy()
    by_case = study.rules.coverage == "common-cases"
    for candidate, rows in rows_of.items():
        yield (candidate, rows, measure(metric, recorded[rows], errored[rows], cases[rows] if by_case else None))


def _counts(study: Study, runs: pd.DataFrame) -> pd.DataFrame:
    counts = runs.groupby("candidate", observed=True).agg(
        trial_count=("trials", "sum"), case_count=("trials", "size"), min_trials_per_case=("trials", "min")
    )
    candidate, counted = study.trials["candidate"], study.coverage.counted
    counts["errored_trials"] = (study.trials[ERRORED] & counted).groupby(candidate, observed=True).sum()
    counts["left_out_trials"] = (~counted).groupby(candidate, observed=True).sum()
    return counts.set_axis(counts.index.astype("str"))


def _short_cases(runs: pd.DataFrame, needed: int) -> dict[str, dict[str, int]]:
    short: dict[str, dict[str, int]] = {}
    for candidate, case, trials in runs[runs["trials"] < needed].itertuples(index=False):
        short.setdefault(candidate, {})[case] = int(trials)
    return short
