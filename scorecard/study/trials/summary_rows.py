"""The rows of a summary table: each is one candidate's whole run, with its count of cases."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from scorecard.base.errors import Problems
from scorecard.base.wording import quoted
from scorecard.plan.models.answers import Answers
from scorecard.plan.models.source import Summary
from scorecard.readers.cells.numbers import ValueColumn, as_numbers
from scorecard.study.trials.source_part import SourcePart

_MOST_CASES = 1e9


def with_case_counts(part: SourcePart, summary: Summary, answers: Answers, problems: Problems) -> SourcePart:
    """With each row's count of cases, and its totals divided by that."""
    cases = _case_counts(part, summary.cases, problems)
    means = {str(name): own / cases for name, own in part.values.items() if part.source.is_total(str(name), answers)}
    return replace(part, values=part.values.assign(**means), case_counts=cases)


def _case_counts(part: SourcePart, title: str | None, problems: Problems) -> "pd.Series[float]":
    rows = part.trials.index
    if title is None:
        return pd.Series(np.nan, index=rows)
    counts = as_numbers(part.table, {title: ValueColumn(title)}, rows, problems).values[title]
    is_wrong = counts.notna() & ~(counts.between(1, _MOST_CASES) & (counts % 1 == 0))
    fix = "expected the count of cases: a whole number from 1 to a billion. Correct it, or leave it empty if unknown."
    faults = (
        (part.table.place(row, title), f"found {found:.12g}, {fix}")
        for row, found in zip(rows[is_wrong], counts[is_wrong], strict=True)
    )
    problems.add_many(int(is_wrong.sum()), faults)
    return counts.mask(is_wrong)


def case_counts(parts: Sequence[SourcePart]) -> dict[str, int | None]:
    """For each candidate, in the order of the rows."""
    return {
        name: None if np.isnan(cases) else int(cases)
        for part in parts
        if part.case_counts is not None
        for name, cases in zip(part.trials["candidate"], part.case_counts, strict=True)
    }


def check_summaries(parts: Sequence[SourcePart], problems: Problems) -> None:
    """That all the parts are summaries or none is, and that no candidate has two rows."""
    summaries = [part for part in parts if part.source.summary]
    if summaries and any(part.side for part in parts):
        fix = "Give each candidate's figures for one request, without a count of cases, and read them as single trials."
        problems.add(summaries[0].table.name, f"a summary cannot stand beside comparisons. {fix}")
    elif summaries and (single := [part.table.name for part in parts if not part.source.summary]):
        problems.add(
            summaries[0].table.name,
            f"it is read as a summary and {single[0]} as single trials, and one study cannot hold both. "
            "Sum the trials up in a row for each candidate, or make two studies.",
        )
    places = defaultdict(list)
    for part in summaries:
        for row, name in part.trials["candidate"].items():
            places[name].append(f"{part.table.name}, row {row}")
    repeated = {name: own for name, own in places.items() if name and len(own) > 1}
    fix = "A summary has one row for each candidate. Add the column that tells them apart to its name, or keep one row."
    faults = ((own[1], f"{quoted(name)} is already in {own[0]}. {fix}") for name, own in sorted(repeated.items()))
    problems.add_many(len(repeated), faults, "Write columns: {candidate: [<model>, <run>]}, or choose rows with where.")
