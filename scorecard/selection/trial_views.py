"""The trials behind the figures, as single rows."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from scorecard.base.columns import KEYS
from scorecard.gates.gate import Gate
from scorecard.gates.metric_gates import worst_first
from scorecard.gates.must_pass import MUST_PASS, must_pass_trials
from scorecard.gates.registry import WORSE_CASES, questions_behind
from scorecard.measuring.measurer import Measurer, gaps_in
from scorecard.measuring.slices import slice_rows
from scorecard.metrics.metric import ERRORED, Metric
from scorecard.metrics.statistic import Flags
from scorecard.plan.rules import margin_gate, slice_gate
from scorecard.selection.outcome import Outcome
from scorecard.study.study import Study

Rows = tuple["pd.Index[int]", str]  # with a phrase that says which they are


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
        keep &= trials[ERRORED] | study.values.isna().any(axis="columns") | ~study.coverage.counted
    return trials.index[keep]


def _has_a_case_with(study: Study, part: str) -> "pd.Series[bool]":
    cases = study.trials["case"].cat.categories
    return study.trials["case"].isin(cases[cases.str.contains(part, case=False, regex=False)])


def rests_on_trials(outcome: Outcome, gate: Gate) -> bool:
    on_cases = ("trials_per_case", "coverage", MUST_PASS, WORSE_CASES)
    return gate.gate in outcome.rules.metric_of_gate or gate.gate in on_cases


def cases_behind(outcome: Outcome, candidate: str, gate: Gate) -> list[str]:
    """Those on which a gate failed, if it is about single cases."""
    if gate.status != "fail" or gate.gate in outcome.rules.metric_of_gate:
        return []
    if gate.gate == MUST_PASS:
        return gate.named
    return outcome.aggregates.against_incumbent[candidate].lost if gate.gate == WORSE_CASES else []


def rows_behind(outcome: Outcome, candidate: str, gate: Gate) -> Rows:
    """The trials that explain a gate."""
    study = outcome.study
    is_own = (study.trials["candidate"] == candidate).to_numpy()
    own = is_own & study.coverage.counted.to_numpy()
    if any(each in study.questions for each in questions_behind(study, outcome.aggregates, candidate, gate.gate)):
        return study.trials.index[own], "as they were read"
    if (metric := outcome.rules.metric_of_gate.get(gate.gate)) is None:
        return _behind_cases(outcome, candidate, gate, own)
    if gate.gate == slice_gate(metric.name):
        known, unknown = worst_first(metric, outcome.aggregates.slices, candidate)
        worst = (known if gate.status == "fail" else unknown)[0]
        own = is_own & slice_rows(study, worst)
        rows, which = _behind_metric(study, metric.limited_to(gate.limit), gate, own)
        return rows, f"where {worst.name}, {which}"
    if gate.gate == margin_gate(metric.name):
        if gate.limit is None:  # the incumbent's figure is what is lacking
            incumbents = (study.trials["candidate"] == outcome.rules.incumbent) & study.coverage.counted
            rows, which = _behind_metric(study, metric, gate, incumbents.to_numpy())
            return rows, f"of the incumbent, {which}"
        metric = metric.limited_to(gate.limit)
    return _behind_metric(study, metric, gate, own)


def _behind_cases(outcome: Outcome, candidate: str, gate: Gate, own: Flags) -> Rows:
    trials = outcome.study.trials
    if gate.gate == MUST_PASS:
        runs = must_pass_trials(outcome.study)
        kind, which = ("failed", "that failed") if gate.status == "fail" else ("unscored", "with no value")
        return runs.index[(runs["candidate"] == candidate) & runs[kind]], f"of must-pass cases {which}"
    if gate.gate == WORSE_CASES and gate.status == "fail":
        worse = trials["case"].isin(outcome.aggregates.against_incumbent[candidate].lost)
        return trials.index[worse & (trials["candidate"] == candidate)], "in the cases that got worse"
    if gate.gate == WORSE_CASES:
        gaps = trials["candidate"].isin([candidate, outcome.rules.incumbent])
        return trials.index[gaps & gaps_in(outcome.study, outcome.rules.success)], "of the two with no value"
    if gate.gate == "trials_per_case":
        short = trials["case"].isin(outcome.aggregates.short_cases[candidate])
        return trials.index[short & own], "in the cases that have too few"
    return trials.index[own], "in the cases that it ran"


def _behind_metric(study: Study, metric: Metric, gate: Gate, own: Flags) -> Rows:
    rows = study.trials.index[own]
    if not len(rows):
        return rows, "that it ran"
    measured = Measurer(study, metric).over(np.flatnonzero(own))
    if gate.status == "unverified":
        if measured.rests_on_a_timeout:
            return study.trials.index[own & study.timeouts[metric.written.column]], "that timed out"
        gaps = own & gaps_in(study, metric)
        if measured.short_cases is not None and (metric.missing is not None or not gaps.any()):
            short = study.trials["case"].cat.codes.isin(measured.short_cases)
            return study.trials.index[short & own], "in the cases that have too few"
        if gaps.any():
            return study.trials.index[gaps], f"with no value for {' or '.join(metric.columns)}"
        return rows, "that errored" if study.trials[ERRORED][own].all() else "in all"
    is_low = metric.min is not None and gate.observed < metric.min
    limit = (metric.min if is_low else metric.max) or 0
    excess = pd.Series(measured.counted - limit * (1 if measured.per is None else measured.per), index=rows)
    beyond = excess[excess < 0] if is_low else -excess[excess > 0]
    which = "below the minimum, lowest first" if is_low else "above the limit, highest first"
    if metric.per:
        which = f"that pull the ratio {'down' if is_low else 'up'}, most first"
    return beyond.sort_values(kind="stable").index, which


def listing(study: Study, rows: "pd.Index[int]") -> pd.DataFrame:
    """Those trials as they were recorded, with a note on any that errored or was left out."""
    trials = study.trials.loc[rows]
    shown = trials[["candidate", "case", "trial"]].astype("str")
    if (shown["trial"] == "").all():
        shown = shown.drop(columns="trial")
    labels = study.case_labels.iloc[trials["case"].cat.codes].set_axis(rows) if study.rules.slices else pd.DataFrame()
    extras = dict(labels.items()) | dict(study.values.loc[rows].items())
    notes = trials["error"].astype("str").radd("error: ").where(trials[ERRORED], "")
    notes = notes.where(study.coverage.counted.loc[rows], "left out of the comparison " + notes).str.strip()
    for name, column in [*extras.items(), *([("note", notes)] if (notes != "").any() else [])]:
        shown[f"{name} (2)" if name in shown else str(name)] = column
    return shown


def value_titles(study: Study) -> dict[str, str]:
    """What `whole_table` calls each column that a metric reads."""
    titles, taken = {}, {*KEYS, "error"}
    for column in sorted(study.values.columns, key=taken.__contains__):
        titles[column] = _free(column, taken)
    return titles


def whole_table(study: Study) -> pd.DataFrame:
    """Every trial as it was read, with its slices."""
    titles = value_titles(study)
    taken = {*KEYS, "error", *titles.values()}
    labels = study.case_labels.iloc[study.trials["case"].cat.codes] if study.rules.slices else pd.DataFrame()
    slices = {_free(str(column), taken): own.astype("str").to_numpy() for column, own in labels.items()}
    table = study.trials[[*KEYS, "error"]].astype("str")
    parts = [table, pd.DataFrame(slices, index=table.index), study.values.rename(columns=titles)]
    return pd.concat(parts, axis="columns").reset_index(drop=True)


def _free(title: str, taken: set[str]) -> str:
    while title in taken:
        title += " (2)"
    taken.add(title)
    return title
