"""Any metric over any of a study's trials."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from scorecard.base.categories import Integers, codes_of, rows_by_name
from scorecard.base.columns import ERRORED
from scorecard.base.precision import Flags, Floats
from scorecard.metrics.aggregate import Measure, Sample
from scorecard.metrics.metric import Metric
from scorecard.study.study import Study


class Counted(NamedTuple):
    """What each trial of the study counts as in its candidate's figure. NaN for one that does not count."""

    values: "pd.Series[float]"
    per: "pd.Series[float] | None"


class Measurer:
    """One metric of a study, ready to be worked out over any of its trials."""

    def __init__(self, study: Study, metric: Metric) -> None:
        self._metric = metric
        self._recorded = recorded_values(study, metric)
        self._is_questioned = questioned_trials(study, metric)
        self._per: Floats | None = study.values[metric.per].to_numpy() if metric.per else None
        self._labels = labels_of(study, metric)
        self._errored: Flags = study.trials[ERRORED].to_numpy()
        self._cases: Integers = codes_of(study.trials["case"])
        self._by_case = study.rules.coverage == "common-cases"
        self._is_foreign = study.foreign_to(metric)

    def over(self, rows: Integers) -> Measure:
        """The rows are some of one candidate's."""
        if self._is_foreign is not None and not (is_own := ~self._is_foreign[rows]).all():
            own = self.over(rows[is_own]) if is_own.any() else Measure(np.nan, np.empty(0))
            return own.among(is_own)
        metric, recorded, errored = self._metric, self._recorded[rows], self._errored[rows]
        if self._is_questioned is not None and self._is_questioned[rows].any():
            nothing = np.full(len(rows), np.nan)
            return Measure(np.nan, nothing, per=nothing if metric.per else None)
        per, labels = (None if each is None else each[rows] for each in (self._per, self._labels))
        sample = Sample(recorded, per, errored, self._cases[rows], self._by_case, labels=labels)
        return metric.aggregate.measure(metric, sample)


def recorded_values(study: Study, metric: Metric) -> Floats:
    recorded: Floats = study.values[metric.column].to_numpy()
    timeouts = study.timeouts.get(metric.written.column) if metric.waits else None
    return recorded if timeouts is None else with_timeouts(recorded, timeouts)


def labels_of(study: Study, metric: Metric) -> Floats | None:
    """What people said of each trial, where they check the metric's judge."""
    return study.values[metric.checked_by].to_numpy() * metric.factor if metric.checked_by else None


def single_values(study: Study, metric: Metric) -> "pd.Series[float]":
    """For a verdict on one trial or one case, in which a label overrules the judge."""
    values, labels = study.values[metric.column], labels_of(study, metric)
    return values if labels is None else values.where(np.isnan(labels), labels)


def scores_and_labels(study: Study, metric: Metric) -> "pd.Series[float]":
    values, labels = study.values[metric.column], labels_of(study, metric)
    return values if labels is None else pd.concat([values, pd.Series(labels).dropna()])


def questioned_trials(study: Study, metric: Metric) -> Flags | None:
    """Those of the candidates whose figure an open question leaves unverified, if there are any."""
    names = study.questioned_on(metric)
    return study.trials["candidate"].isin(names).to_numpy() if names else None


def gaps_in(study: Study, metric: Metric) -> Flags:
    """The trials that did not error and lack a value."""
    lacking = np.logical_or.reduce([np.isnan(study.values[column].to_numpy()) for column in metric.columns])
    gaps: Flags = lacking & ~study.trials[ERRORED].to_numpy()
    return gaps if (is_foreign := study.foreign_to(metric)) is None else gaps & ~is_foreign


def counted_rows(study: Study) -> dict[str, Integers]:
    counted = study.coverage.counted.to_numpy()
    groups = rows_by_name(study.trials["candidate"])
    return groups if counted.all() else {candidate: rows[counted[rows]] for candidate, rows in groups.items()}


def counted_values(study: Study, metric: Metric) -> Counted:
    measurer, index = Measurer(study, metric), study.trials.index
    values, per = np.full(len(index), np.nan), np.full(len(index) if metric.per else 0, np.nan)
    for rows in counted_rows(study).values():
        measured = measurer.over(rows)
        values[rows] = np.where(np.isinf(measured.counted), np.nan, measured.counted)
        if measured.per is not None:
            per[rows] = measured.per
    return Counted(pd.Series(values, index=index), pd.Series(per, index=index) if metric.per else None)


def case_means(study: Study, metric: Metric) -> pd.DataFrame:
    """A row of `candidate`, `case`, `mean` and `trials` where that is known. For a ratio, the case's ratio."""
    values, per = counted_values(study, metric)
    trials = study.trials[["candidate", "case"]].assign(value=values, per=1.0 if per is None else per).dropna()
    by_case = trials.groupby(["candidate", "case"], observed=True)
    cases = by_case.mean()
    means = pd.DataFrame({"mean": cases["value"] / cases["per"], "trials": by_case.size()})
    return means[means["mean"].abs() < np.inf].reset_index().astype({"candidate": "str", "case": "str"})


def with_timeouts(recorded: Floats, timed_out: Flags) -> Floats:
    """A timeout without a duration ranks above every finished trial."""
    return np.where(timed_out & ~(recorded > 0), np.inf, recorded)
