"""The gathered parts as one table of trials, and the checks that need all of them."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from scorecard.base import limits
from scorecard.base.categories import sorted_categories
from scorecard.base.columns import ERRORED, ROLES
from scorecard.base.errors import Problems, past_limit, refusal
from scorecard.base.quantity import is_pass_or_fail
from scorecard.base.wording import quoted, series
from scorecard.plan.models.fields import folded
from scorecard.plan.models.source import Source
from scorecard.readers.table import Table, too_many_rows
from scorecard.study.row_checks.repeats import check_repeats
from scorecard.study.trials.input_digests import check_questions
from scorecard.study.trials.source_part import SourcePart, has_ids


def joined(parts: list[SourcePart], columns: list[str], place: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The trials and their values."""
    if sum(len(part.trials) for part in parts) > limits.TRIALS:
        raise too_many_rows(place)
    ids = {role: _one_column([part.trials[role] for part in parts]) for role in ROLES}
    trials = pd.DataFrame(
        ids | {ERRORED: np.concatenate([part.trials[ERRORED].to_numpy() for part in parts])}, copy=False
    )
    return trials, pd.concat([part.values.reindex(columns=columns) for part in parts], ignore_index=True)


def _one_column(pieces: list["pd.Series[Any]"]) -> "pd.Series[Any]":
    if all(piece.dtype == "str" for piece in pieces):
        return pd.concat(pieces, ignore_index=True)
    whole = union_categoricals([piece.astype("category") for piece in pieces]) if len(pieces) > 1 else pieces[0].array
    return sorted_categories(pd.Series(whole, copy=False))


def check_identities(parts: list[SourcePart], trials: pd.DataFrame, place: str, problems: Problems) -> None:
    """That each candidate, each case and each trial is one, and only one."""
    candidates = [name for name in trials["candidate"].cat.categories if name]
    if len(candidates) > limits.CANDIDATES:
        message = f"found {len(candidates):,} candidates, and the limit is {limits.CANDIDATES:,}."
        raise refusal(place, f"{message} Check that the right column is mapped to candidate.")
    _check_cases(len(trials["case"].cat.categories), place)
    spellings = defaultdict(list)
    for candidate in candidates:
        spellings[folded(candidate)].append(quoted(candidate))
    for alike in spellings.values():
        if len(alike) > 1:
            message = f"the candidates {series(alike)} differ only in letter case, which is ambiguous."
            problems.add(place, f"{message} Spell them the same if they are one, or rename one.")
    named = trials if (is_named := has_ids(trials)).all() else trials[is_named]
    check_repeats(named, parts, problems)
    check_questions(named, place, problems)


def check_cases_early(table: Table, source: Source) -> None:
    """Making names of millions takes gigabytes. Where some rows may be left out, they are counted only afterwards."""
    column = source.columns.of("case")[0]
    if len(table.cells) <= limits.CASES or source.where or source.exclude or source.case or column not in table.cells:
        return
    cells = table.cells[column]
    if cells.dtype == "category":
        if len(cells.cat.categories) <= limits.CASES:
            return
        cells = cells.cat.codes
    if cells.dtype == "str":
        _check_cases(cells.nunique(), table.name)
    elif cells.dtype.kind in "iuf":  # by sorting, since pandas' hash table crashes the process where memory runs out
        ordered = np.sort(cells.dropna().to_numpy())
        _check_cases(int(np.count_nonzero(ordered[1:] != ordered[:-1])) + 1, table.name)


def _check_cases(cases: int, place: str) -> None:
    if cases > limits.CASES:
        message = f"found {cases:,} cases, and the limit is {limits.CASES:,}."
        raise past_limit(place, f"{message} Check that the right column is mapped to case.")


def check_words(parts: list[SourcePart], values: pd.DataFrame, problems: Problems) -> None:
    """`failed` among latencies is no 0 ms, and 85 among passes no pass. The rarer kind of cell is the slip."""
    for name in dict.fromkeys(name for part in parts for name, rows in part.worded.items() if len(rows)):
        if is_pass_or_fail(values[name]):
            continue
        words = [(part, part.worded[name]) for part in parts if name in part.worded]
        numbers = [(part, _rows_of_measures(part, name)) for part in parts if name in part.values]
        if 0 < sum(len(rows) for _, rows in numbers) < sum(len(rows) for _, rows in words):
            slips, fix = numbers, "but this column mostly says pass or fail. Write one of those"
        else:
            slips, fix = words, "but this column also holds numbers other than 0 and 1. Write a number"
        for part, rows in (each for each in slips if len(each[1])):
            column = part.source.column_of(name)
            faults = (
                (part.table.place(row, column), f"found {quoted(str(cell))}, {fix}, or leave the cell empty.")
                for row, cell in part.table.cells[column].loc[rows].items()
            )
            problems.add_many(len(rows), faults)


def _rows_of_measures(part: SourcePart, name: str) -> "pd.Index[int]":
    own = part.values[name][has_ids(part.trials)].dropna()
    return own.index[~own.isin((0, 1))]
