"""The trials behind the figures, as single rows."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from scorecard.base.columns import ERRORED, KEYS, WON
from scorecard.study.study import Study

_OF_A_SIDE = ("opponent", "shown")


def matching_rows(
    study: Study, candidates: Collection[str], case_contains: str, *, only_troubled: bool
) -> "pd.Index[int]":
    """`only_troubled` keeps the trials that errored, lack a value or are left out of the comparison."""
    trials = study.trials
    keep = trials["candidate"].isin(candidates) if candidates else pd.Series(True, index=trials.index)
    if case_contains:
        # By the words behind a short id too.
        keep &= _has_a_case_with(study, case_contains) | _has_a_case_with(study.as_read, case_contains)
    if only_troubled:
        gaps = study.values.drop(columns=[each.checked_by for each in study.rules.checked_metrics]).isna()
        if study.pairs:  # a comparison has only a verdict, and a single trial has none
            gaps &= study.pairs.is_side[:, None] == (gaps.columns == WON)
        keep &= trials[ERRORED] | gaps.any(axis="columns") | ~study.coverage.counted
    return trials.index[keep]


def _has_a_case_with(study: Study, part: str) -> "pd.Series[bool]":
    cases = study.trials["case"].cat.categories
    return study.trials["case"].isin(cases[cases.str.contains(part, case=False, regex=False)])


def listing(study: Study, rows: "pd.Index[int]") -> pd.DataFrame:
    """Those trials as they were recorded, with a note on any that errored or was left out."""
    if study.summaries:
        return whole_table(study).loc[rows].drop(columns=["case", "trial", "error"])
    trials = study.trials.loc[rows]
    shown = trials[["candidate", "case", "trial"]].astype("str")
    if (shown["trial"] == "").all():
        shown = shown.drop(columns="trial")
    shown = shown.join(study.pairs.opponents(study.trials)) if study.pairs else shown
    labels = study.case_labels.iloc[trials["case"].cat.codes].set_axis(rows) if study.rules.slices else pd.DataFrame()
    extras = dict(labels.items()) | dict(study.values.loc[rows].items())
    notes = trials["error"].astype("str").radd("error: ").where(trials[ERRORED], "")
    notes = notes.where(study.coverage.counted.loc[rows], "left out of the comparison " + notes).str.strip()
    for name, column in [*extras.items(), *([("note", notes)] if (notes != "").any() else [])]:
        shown[f"{name} (2)" if name in shown else str(name)] = column
    return shown


def value_titles(study: Study) -> dict[str, str]:
    """What `whole_table` calls each column that a metric reads."""
    titles, taken = {}, {*KEYS, "error", *(_OF_A_SIDE if study.pairs else ())}
    for column in sorted(study.values.columns, key=taken.__contains__):
        titles[column] = _free(column, taken)
    return titles


def whole_table(study: Study) -> pd.DataFrame:
    """Every trial as it was read, with its slices. A summary's rows have their count of cases instead."""
    titles = value_titles(study)
    taken = {*KEYS, "error", *titles.values(), *(_OF_A_SIDE if study.pairs else ())}
    labels = study.case_labels.iloc[study.trials["case"].cat.codes] if study.rules.slices else pd.DataFrame()
    slices: dict[str, Any] = {_free(str(column), taken): own.astype("str").to_numpy() for column, own in labels.items()}
    if study.summaries:
        counts = study.trials["candidate"].astype("str").map(study.summaries.cases)
        slices[_free("cases", taken)] = counts.astype("Int64")
    table = study.trials[[*KEYS, "error"]].astype("str")
    table = table.join(study.pairs.opponents(study.trials)) if study.pairs else table
    parts = [table, pd.DataFrame(slices, index=table.index), study.values.rename(columns=titles)]
    return pd.concat(parts, axis="columns").reset_index(drop=True)


def _free(title: str, taken: set[str]) -> str:
    while title in taken:
        title += " (2)"
    taken.add(title)
    return title
