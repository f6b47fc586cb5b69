"""The trials behind the figures: single rows, and their values case by case."""

from collections.abc import Collection

import pandas as pd

from scorecard.selection.aggregate import counted_values
from scorecard.selection.gate import Gate
from scorecard.selection.outcome import Outcome
from scorecard.study.rules import ERRORED, Metric
from scorecard.study.study import Study


def case_means(study: Study, counted: "pd.Series[float]") -> pd.DataFrame:
    """A row of `candidate`, `case`, `mean` and `trials` for each pair that has a counted value."""
    groups = counted.dropna().groupby([study.trials["candidate"], study.trials["case"]], observed=True)
    return groups.agg(mean="mean", trials="size").reset_index()


def matching_rows(
    study: Study, candidates: Collection[str], case_contains: str, *, only_troubled: bool
) -> "pd.Index[int]":
    """`only_troubled` keeps the trials that errored, lack a value or are left out of the comparison."""
    trials = study.trials
    keep = trials["candidate"].isin(candidates) if candidates else pd.Series(True, index=trials.index)
    if case_contains:
        cases = trials["case"].cat.categories
        keep &= trials["case"].isin(cases[cases.str.contains(case_contains, case=False, regex=False)])
    if only_troubled:
        keep &= trials[ERRORED] | study.values.isna().any(axis="columns") | ~study.coverage.counted
    return trials.index[keep]


def rests_on_trials(outcome: Outcome, gate: Gate) -> bool:
    return gate.gate in outcome.rules.metrics or gate.gate in ("trials_per_case", "coverage")


def rows_behind(outcome: Outcome, candidate: str, gate: Gate) -> tuple["pd.Index[int]", str]:
    """The trials that explain a gate, and a phrase that says which they are."""
    study = outcome.study
    own = (study.trials["candidate"] == candidate) & study.coverage.counted
    metric = outcome.rules.metrics.get(gate.gate)
    if metric is None and gate.gate == "trials_per_case":
        short = study.trials["case"].isin(outcome.aggregates.short_cases[candidate])
        return study.trials.index[own & short], "in the cases that have too few"
    if metric is None:
        return study.trials.index[own], "in the cases that it ran"
    if gate.status == "unverified":
        gaps = own & study.values[metric.column].isna() & ~study.trials[ERRORED]
        if gaps.any():
            return study.trials.index[gaps], f"with no value for {metric.column}"
        return study.trials.index[own], "that errored"
    return _beyond_limit(metric, counted_values(study, metric)[own], gate)


def _beyond_limit(metric: Metric, counted: "pd.Series[float]", gate: Gate) -> tuple["pd.Index[int]", str]:
    if metric.min is not None and gate.observed < metric.min:
        return counted[counted < metric.min].sort_values(kind="stable").index, "below the minimum, lowest first"
    above = counted[counted > (metric.max or 0)]
    return above.sort_values(ascending=False, kind="stable").index, "above the limit, highest first"


def listing(study: Study, rows: "pd.Index[int]") -> pd.DataFrame:
    """Those trials as they were recorded, with a note on any that errored or was left out."""
    trials = study.trials.loc[rows]
    shown = trials[["candidate", "case", "trial"]].astype("str")
    if (shown["trial"] == "").all():
        shown = shown.drop(columns="trial")
    extras = dict(study.values.loc[rows].items())
    notes = trials["error"].astype("str").radd("error: ").where(trials[ERRORED], "")
    notes = notes.where(study.coverage.counted.loc[rows], "left out of the comparison " + notes).str.strip()
    for name, column in [*extras.items(), *([("note", notes)] if (notes != "").any() else [])]:
        shown[f"{name} (2)" if name in shown else str(name)] = column
    return shown
