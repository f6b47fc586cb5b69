"""Rows of a plain table that may be no trials: hidden ones, totals and summaries."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from scorecard.base import limits
from scorecard.base.columns import ERRORED, FILE_NAME, KEYS
from scorecard.base.errors import Problems, refusal
from scorecard.base.notices import notes, questions
from scorecard.base.notices.notice import Notice
from scorecard.base.quantity import is_pass_or_fail
from scorecard.base.wording import quoted
from scorecard.plan.models.answers import Answers
from scorecard.plan.models.source import Source
from scorecard.readers.cells import titles, totals
from scorecard.readers.cells.numbers import ValueColumn, as_numbers, side_numbers
from scorecard.readers.cells.texts import as_text
from scorecard.readers.table import Table, titled
from scorecard.study.trials.source_part import SourcePart, has_ids


def without_hidden_rows(part: SourcePart, answers: Answers) -> SourcePart:
    rows, answer = part.table.hidden.intersection(part.trials.index), answers.to(questions.HIDDEN_ROWS)
    if not len(rows) or answer == "count":
        return part
    if answer:
        return part.without(rows).noting([Notice(notes.HIDDEN_LEFT_OUT, file=part.table.name, count=len(rows))])
    return part.noting([Notice(questions.HIDDEN_ROWS, part.candidates_in(rows), file=part.table.name, count=len(rows))])


def without_bare_totals(table: Table, source: Source) -> Table:
    """A row that says Total and leaves its other ids empty is no trial, whatever its numbers."""
    given = {"candidate": source.candidate, "case": source.only_case}
    ids = [title for role in given if not given[role] for title in source.columns.of(role) if title != FILE_NAME]
    if table.from_tool or len(ids) < 2:
        return table
    columns = (table.cells[title] for title in ids)
    has_a_gap = np.logical_or.reduce([_is_empty(own).to_numpy() for own in columns])
    if not has_a_gap.any():
        return table
    gaps = table.cells.loc[has_a_gap, ids].head(limits.LISTED_PROBLEMS)
    filled = {row: [text for text in as_text(own) if text] for row, own in gaps.astype(object).iterrows()}
    labels = {row: own[0] for row, own in filled.items() if own and all(map(totals.is_label, own))}
    if not labels:
        return table
    note = Notice(notes.TOTALS_LEFT_OUT, file=table.name, text=min(labels.values()), count=len(labels))
    return replace(table, cells=table.cells.drop(index=list(labels)), notices=[*table.notices, note])


def _is_empty(cells: "pd.Series[Any]") -> "pd.Series[bool]":
    """Arrow refuses to look for a text among numbers or dates."""
    return cells.isna() | cells.isin([""]) if cells.dtype.kind in "OU" else cells.isna()


def without_totals(part: SourcePart, answers: Answers) -> SourcePart:
    """One in doubt is left out too, or its 4 among passes would keep the study from opening."""
    source, named = part.source, has_ids(part.trials)
    ids = [column for role in KEYS for column in source.columns.of(role) if column in part.table.cells]
    cells = part.table.cells if len(part.table.cells) == len(named) else part.table.cells.loc[part.trials.index]
    cells, trials, values = (each if named.all() else each[named] for each in (cells, part.trials, _as_written(part)))
    found = totals.find_totals([cells[title] for title in (cells.columns if source.case else ids)], trials, values)
    by_label: dict[tuple[str, bool], list[int]] = defaultdict(list)
    for row, (label, is_sure) in found.items():
        if (answer := answers.to(questions.TOTALS, label)) != "trial":
            by_label[label, is_sure or bool(answer)].append(row)
    if not by_label:
        return part
    notices = [
        Notice(notes.TOTALS_LEFT_OUT, file=part.table.name, text=label, count=len(rows))
        if is_settled
        else Notice(questions.TOTALS, part.candidates_in(pd.Index(rows)), file=part.table.name, text=label)
        for (label, is_settled), rows in by_label.items()
    ]
    return part.without(pd.Index([row for rows in by_label.values() for row in rows])).noting(notices)


def settled_by_other_columns(parts: list[SourcePart]) -> list[SourcePart]:
    """Where each candidate has its own columns, a row that surely sums up one of them does so for all."""
    sure = {(each.file, each.text) for part in parts for each in part.notices if each.kind is notes.TOTALS_LEFT_OUT}

    def is_settled(notice: Notice) -> bool:
        return notice.kind is questions.TOTALS and (notice.file, notice.text) in sure

    return [
        replace(part, notices=[each for each in part.notices if not is_settled(each)])
        if part.source.candidate and not part.source.where and any(map(is_settled, part.notices))
        else part
        for part in parts
    ]


def _as_written(part: SourcePart) -> pd.DataFrame:
    """The values, but as they were written where a map would hide a pass rate among the failures."""
    values, made = part.values, part.source.values
    hidden = {
        name: ValueColumn(part.source.column_of(name))
        for name in values.columns
        if name in made and made[name].otherwise is not None
    }
    if not hidden:
        return values
    written = as_numbers(part.table, hidden, values.index, Problems()).values
    return values.assign(**{name: written[name].fillna(values[name]) for name in hidden})


def checked_for_summaries(part: SourcePart, answers: Answers) -> SourcePart:
    """Beside cases and their passes, a column `n` is more likely a part of the question."""
    answer, source = answers.to(questions.SUMMARY_ROWS), part.source
    has_cases = not source.case
    if source.summary or answer == "trials" or (has_cases and any(map(is_pass_or_fail, _filled(part)))):
        return part
    read = [title for role in KEYS for title in source.columns.of(role)]
    read += [*source.where, *map(source.column_of, part.values.columns)] if has_cases else []
    for title in titled(part.table, titles.TRIAL_COUNT, but=read):
        counts = side_numbers(part.table, title, part.trials.index)
        is_a_number = counts.is_unique and counts.max() - counts.min() == len(counts) - 1
        is_a_number &= len(counts) > 2 or counts.min() <= 1
        # Such as 10 points for each case, which weights none above another.
        is_even = has_cases and counts.nunique() == 1
        if not ((counts % 1 == 0).all() and counts.median() > 1) or is_a_number or is_even:
            continue
        if answer:
            cause = f"the plan says that each row sums up as many trials as the column {quoted(title)} counts."
            fix = "Export one row for each trial, or read it as a summary, with one row for each candidate."
            raise refusal(part.table.name, f"{cause} {fix}", f"Give its source summary: {{cases: {quoted(title)}}}.")
        return part.noting([Notice(questions.SUMMARY_ROWS, part.candidates_in(), file=part.table.name, title=title)])
    return part


def _filled(part: SourcePart) -> Iterator["pd.Series[float]"]:
    return (own for name, own in part.values.items() if name != ERRORED and own.count())
