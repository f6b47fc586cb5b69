"""Columns that describe a case and not a trial: the plan's slices and cluster, and those that mark must-pass cases."""

import re
from dataclasses import replace
from typing import Any

import pandas as pd
from pandas.api.types import union_categoricals

from scorecard.base import limits
from scorecard.base.columns import FILE_NAME
from scorecard.base.errors import Problems
from scorecard.base.places import KeyPath
from scorecard.base.wording import no_such, quoted, series, suggestion
from scorecard.plan.checking import CheckedPlan
from scorecard.plan.models.fields import folded
from scorecard.readers.cells.ids import constant, ids_from
from scorecard.readers.cells.texts import comparable, converted, name_faults, report_cells
from scorecard.readers.formats import file_stem
from scorecard.study.trials.source_part import SourcePart


def read_case_labels(
    checked: CheckedPlan, parts: list[SourcePart], trials: pd.DataFrame, problems: Problems
) -> pd.DataFrame:
    """A row for each case. One filled cell among a case's trials is enough, in any file."""
    cases = trials["case"].cat.categories
    labels = pd.DataFrame(index=cases)
    for column in checked.plan.case_columns:
        key = "slices" if column in checked.plan.slices else "cluster" if column == checked.plan.cluster else None
        path: KeyPath = (key,) if key else ("requirements", "must_pass", "where", column)
        place = checked.document.place(*path)
        if column != FILE_NAME and not any(column in part.table.cells for part in parts):
            header = list(dict.fromkeys(title for part in parts for title in part.table.header))
            problems.add(place, no_such("column", column, header))
            continue
        cells = _spelled_alike(
            pd.Series(union_categoricals([_cells(part, part.trials.index, column, problems) for part in parts]))
        )
        pairs = pd.DataFrame({"case": trials["case"], "label": cells})[cells != ""].drop_duplicates().astype("str")
        if pairs.empty and key:
            problems.add(place, f"the column {quoted(column)} is empty. Fill it in, or name another.")
        elif _is_one_for_each_case(pairs, column, place, problems):
            labels[column] = pairs.set_index("case")["label"].reindex(cases, fill_value="")
            if column in checked.plan.slices and (slices := labels[column].nunique()) > limits.SLICES:
                message = f"{quoted(column)} has {slices:,} different values, and the limit is {limits.SLICES}."
                problems.add(place, f"{message} Name a column that sorts the cases into a few groups.")
    return labels


def must_pass_cases(
    checked: CheckedPlan, parts: list[SourcePart], labels: pd.DataFrame, problems: Problems
) -> tuple[str, ...]:
    rule = checked.plan.requirements.must_pass
    if rule is None or not set(rule.where) <= set(labels.columns):
        return ()
    place, before = checked.document.place, len(problems)
    # Excluding a case must be no way to waive it.
    labels = pd.concat([labels, *(_of_excluded_cases(part, list(rule.where)) for part in parts if part.excluded)])
    is_marked = pd.Series(bool(rule.where), index=labels.index.unique())
    for column, wanted in rule.where.items():
        keys = labels[column].map(_key)
        # A mistyped value would switch the gate off.
        for value in (value for value in wanted if not (keys == _key(value)).any()):
            hint = suggestion(value, sorted(set(labels[column]) - {""}), "values")
            message = f"no case has {quoted(value)} in the column {quoted(column)}. {hint}"
            problems.add(place("requirements", "must_pass", "where", column), message)
        is_marked &= keys.isin([_key(value) for value in wanted]).groupby(level=0, sort=False).any()
    if rule.where and not is_marked.any() and len(problems) == before:
        message = "no case has these values in all of these columns at once. Name fewer columns, or list the cases."
        problems.add(place("requirements", "must_pass", "where"), message)
    return tuple(sorted({*rule.cases, *is_marked.index[is_marked]}))


def _of_excluded_cases(part: SourcePart, columns: list[str]) -> pd.DataFrame:
    rows = part.chosen_rows.difference(part.trials.index)
    cases = ids_from(
        replace(part.table, cells=part.table.cells.loc[rows]), part.source.columns.of("case"), "case", Problems()
    )
    cells = {column: _cells(part, rows, column, Problems()).astype("str") for column in columns}
    return pd.DataFrame(cells, index=rows).set_axis(pd.Index(cases.astype("str")))


def _cells(part: SourcePart, rows: "pd.Index[int]", column: str, problems: Problems) -> "pd.Series[Any]":
    if column not in part.table.cells:
        return constant(file_stem(part.origin.name) if column == FILE_NAME else "", rows)
    cells = converted(part.table.cells[column].loc[rows], _tidied)
    report_cells(part.table, column, cells, name_faults(cells), problems)
    return cells


def _tidied(label: str) -> str:
    """Excel and Parquet hold a day as its midnight."""
    return re.sub(r"(?<=^\d{4}-\d\d-\d\d)[ T]00:00:00(\.0+)?$", "", comparable(label))


def _key(label: str) -> str:
    return folded(_tidied(label))


def _spelled_alike(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    """`DE` and `de` are one slice, under the spelling that is used most."""
    uses = cells.value_counts().to_dict()
    spelling = {_key(label): label for label in sorted(cells.cat.categories, key=lambda label: (uses[label], label))}
    return converted(cells, lambda label: spelling.get(_key(label), label))


def _is_one_for_each_case(pairs: pd.DataFrame, column: str, place: str, problems: Problems) -> bool:
    doubtful = pairs[pairs["case"].duplicated(keep=False)]
    if len(doubtful):
        case, cases = doubtful["case"].min(), doubtful["case"].nunique()
        found = series([quoted(label) for label in sorted(doubtful.loc[doubtful["case"] == case, "label"])], most=4)
        others = f" So it is with {cases - 1:,} more." if cases > 1 else ""
        problems.add(
            place,
            f"{quoted(column)} must be the same in all trials of a case, but case {quoted(case)} has {found}.{others} "
            "Correct the cells, or name a column that describes the case.",
        )
    return doubtful.empty
