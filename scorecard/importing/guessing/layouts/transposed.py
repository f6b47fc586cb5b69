"""The guess that a table has a row for each metric, and a column for each candidate."""

import re
from dataclasses import replace

import pandas as pd

from scorecard.base.columns import COLUMN_TITLE
from scorecard.base.units import spaced
from scorecard.base.wording import quoted, series
from scorecard.importing.guessing import vocabulary
from scorecard.importing.guessing.choices import columns_called
from scorecard.importing.survey import Survey, TableGroup
from scorecard.readers.tables.tidy_table import are_metrics, is_a_metric, tidy_columns
from scorecard.readers.tables.transposed_table import column_of_names, column_of_units, columns_of_figures, transposed

_MOST_METRICS = 60
_LONGEST_NAME = 80
_WEIGHT = r"weight(s|ing)?|gewicht\w*|poids|peso|importance|权重"
# A title with a word for a target, a comparison or a spread, or with only such words as a variant's name may hold too.
_BESIDE_THE_CANDIDATES = re.compile(
    rf".*\b({_WEIGHT}|weighted|targets?|goal|thresholds?|limit|required|requirement|sla|slo|best|worst|目标|"
    r"vs|delta|δ|diff(erence)?|std\w*|ci|sd(?! \w))\b.*|"
    r"((priority|budget|benchmark|change|gain|improvement|min|max(imum)?( score| points)?|mean|avg|average|median|"
    r"total|train(ing)?|val(idation)?|dev|test|set|\W) ?)*"
)


def with_transposed_tables_turned(found: Survey) -> Survey:
    groups, notes = [], list(found.notes)
    for group in found.groups:
        if not _is_transposed(group):
            groups.append(group)
            continue
        groups.append(replace(group, tables={path: transposed(table) for path, table in group.tables.items()}))
        first = next(iter(group.tables.values()))
        read = {*columns_of_figures(first), column_of_names(first), column_of_units(first)}
        if unread := [quoted(title) for title in first.header if title not in read]:
            notes.append(f"Not read of {first.name}, as holding notes or no figures: {series(unread)}.")
    return replace(found, groups=groups, notes=notes)


def no_candidates(group: TableGroup) -> dict[str, list[str]]:
    """Of a table that was turned: the columns with targets, weights or differences, as rows to leave out."""
    titles = group.cells[COLUMN_TITLE].unique() if COLUMN_TITLE in group.header else ()
    others = [title for title in titles if not _may_be_a_candidate(title)]
    return {COLUMN_TITLE: others} if others else {}


def _may_be_a_candidate(title: str) -> bool:
    return not _BESIDE_THE_CANDIDATES.fullmatch(spaced(title))


def is_a_weight(title: str) -> bool:
    return bool(re.fullmatch(rf"({_WEIGHT})[\W0-9]*", spaced(title)))


def _has_cases(group: TableGroup) -> bool:
    return bool(columns_called(group, vocabulary.CASE, fits=lambda title: not group.profiles[title].is_numeric))


def _is_transposed(group: TableGroup) -> bool:
    """Or a latency and an accuracy would be averaged as two cases, or compared as two candidates."""
    table = next(iter(group.tables.values()))
    if len(table.header) < 3 or not 2 <= len(table.cells) <= _MOST_METRICS or tidy_columns(table):
        return False
    if not (first := column_of_names(table)):
        return False
    if set(columns_called(group, vocabulary.CANDIDATE)) - {first} or _has_cases(group):
        return False
    rows = group.cells[first].astype("str").head(len(table.cells))
    if not (rows := rows[rows != ""]).is_unique or rows.str.len().max() > _LONGEST_NAME or vocabulary.are_models(rows):
        return False
    candidates = list(filter(_may_be_a_candidate, columns_of_figures(table)))
    are_measures = rows.map(is_a_metric).mean() > 0.5 or are_metrics(first, rows)
    is_graded = any(group.profiles[title].is_verdict for title in candidates)
    are_measures = are_measures or (any(map(is_a_weight, table.header)) and not is_graded)
    return bool(are_measures) and len(candidates) > 1 and all(map(vocabulary.may_be_a_name, candidates[:2]))


def has_weights(cells: pd.DataFrame) -> bool:
    """Of a table that was turned."""
    return COLUMN_TITLE in cells and any(map(is_a_weight, cells[COLUMN_TITLE]))
