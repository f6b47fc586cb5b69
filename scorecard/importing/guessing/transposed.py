"""The guess that a table has a row for each metric, and a column for each candidate."""

import re
from dataclasses import replace

from scorecard.base.columns import COLUMN_TITLE
from scorecard.base.units import spaced
from scorecard.base.wording import quoted, series
from scorecard.importing.guessing import vocabulary
from scorecard.importing.guessing.choices import columns_called
from scorecard.importing.survey import Survey, TableGroup
from scorecard.readers.tables.tidy_table import are_metrics, is_a_metric, tidy_columns
from scorecard.readers.tables.transposed_table import columns_of_figures, transposed

_MOST_METRICS = 60
_LONGEST_NAME = 80
_BESIDE_THE_CANDIDATES = re.compile(
    r"\b(weight(ing)?|gewicht\w*|poids|peso|importance|priority|target|goal|threshold|limit|required|requirement|"
    r"delta|diff(erence)?|change|gain|improvement|vs)\b|^δ|权重|目标"
)


def with_transposed_tables_turned(found: Survey) -> Survey:
    groups, notes = [], list(found.notes)
    for group in found.groups:
        if not _is_transposed(group):
            groups.append(group)
            continue
        groups.append(replace(group, tables={path: transposed(table) for path, table in group.tables.items()}))
        first = next(iter(group.tables.values()))
        if unread := [quoted(title) for title in first.header[1:] if title not in columns_of_figures(first)]:
            notes.append(f"Not read of {first.name}, as holding no figures: {series(unread)}.")
    return replace(found, groups=groups, notes=notes)


def no_candidates(group: TableGroup) -> dict[str, list[str]]:
    """Of a table that was turned: the columns with targets, weights or differences, as rows to leave out."""
    titles = group.cells[COLUMN_TITLE].unique() if COLUMN_TITLE in group.header else ()
    others = [title for title in titles if not _may_be_a_candidate(title)]
    return {COLUMN_TITLE: others} if others else {}


def _may_be_a_candidate(title: str) -> bool:
    is_beside = _BESIDE_THE_CANDIDATES.search(spaced(title)) or not any(map(str.isalnum, title))
    return not is_beside or (vocabulary.is_a_model(title) and not re.search(r"(?i)\bvs\b|δ|delta|diff", title))


def _is_transposed(group: TableGroup) -> bool:
    """Or a latency and an accuracy would be averaged as two cases, or compared as two candidates."""
    table = next(iter(group.tables.values()))
    if len(table.header) < 3 or not 2 <= len(table.cells) <= _MOST_METRICS or tidy_columns(table):
        return False
    if set(columns_called(group, vocabulary.CANDIDATE)) - {group.header[0]}:
        return False
    rows = group.cells[group.header[0]].astype("str").head(len(table.cells))
    if not (rows := rows[rows != ""]).is_unique or rows.str.len().max() > _LONGEST_NAME or vocabulary.are_models(rows):
        return False
    candidates = list(filter(_may_be_a_candidate, columns_of_figures(table)))
    are_measures = rows.map(is_a_metric).mean() > 0.5 or are_metrics(group.header[0], rows)
    return bool(are_measures) and len(candidates) > 1 and all(map(vocabulary.may_be_a_name, candidates[:2]))
