"""From a table to trials, as one of the plan's sources describes: `where`, `columns` and `candidate`."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from scorecard.sources.cells import as_errors, as_names, comparable, converted
from scorecard.sources.numbers import as_numbers
from scorecard.sources.table import Table
from scorecard.study.errors import Problems
from scorecard.study.fields import as_word
from scorecard.study.plan import Source
from scorecard.study.rules import ERRORED
from scorecard.study.wording import count, quoted, series, suggestion

ROLES = ("candidate", "case", "trial", "error")


@dataclass(frozen=True, eq=False)
class Part:
    """The trials that one source takes from one table, indexed by their row there."""

    table: Table
    trials: pd.DataFrame
    values: pd.DataFrame
    worded: dict[str, "pd.Series[Any]"]
    candidates_before_where: set[str]
    notes: list[str]


def wanted_columns(source: Source, value_columns: list[str]) -> list[str]:
    named = [getattr(source.columns, role) or role for role in ROLES]
    return list(dict.fromkeys([*named, *source.where, *value_columns]))


def map_table(table: Table, source: Source, value_columns: list[str], problems: Problems) -> Part | None:
    """None where a column that says which trial a row is cannot be found."""
    complete = _check_columns(table, source, problems)
    kept = replace(table, cells=_filtered(table, source))
    derived = [ERRORED] if source.columns.error and ERRORED in value_columns else []
    if derived and ERRORED in table.cells and as_word(source.columns.error or "") != ERRORED:
        message = "it could be this column, or the one derived from columns.error. Rename this column."
        problems.add(f"{table.name}, column {ERRORED}", f"a metric reads errored, and {message}")
    read = [name for name in value_columns if name in table.cells and name not in derived]
    values, worded = as_numbers(table, read, kept.cells.index, problems)
    if not complete:
        return None

    def names(role: str) -> "pd.Series[Any]":
        return as_names(kept, getattr(source.columns, role) or role, role, problems)

    def constant(text: str) -> "pd.Series[Any]":
        return pd.Series(text, index=kept.cells.index, dtype="str").astype("category")

    trials = pd.DataFrame(
        {
            "candidate": constant(source.candidate) if source.candidate else names("candidate"),
            "case": names("case"),
            "trial": names("trial") if (source.columns.trial or "trial") in kept.cells else constant(""),
            "error": as_errors(kept.cells[source.columns.error]) if source.columns.error else constant(""),
        }
    )
    trials[ERRORED] = trials["error"] != ""
    if derived:
        values[ERRORED] = trials[ERRORED].astype(float)
    if source.candidate:
        _check_one_candidate(kept, source.candidate, problems)
    everyone = set()
    if source.where and not source.candidate:
        everyone = set(converted(table.cells[source.columns.candidate or "candidate"], str.strip).cat.categories)
    return Part(table, trials, values, worded, everyone - {""}, [*table.notes, *_unmapped_errors(kept, source)])


def _check_columns(table: Table, source: Source, problems: Problems) -> bool:
    needed = {column: f"columns.{role} names it" for role in ROLES if (column := getattr(source.columns, role))}
    needed |= dict.fromkeys(source.where, "where names it")
    for role in ("case",) if source.candidate else ("candidate", "case"):
        if not getattr(source.columns, role):
            needed[role] = f"name the right one with columns: {{{role}: ...}} in the plan"
    absent = {column: reason for column, reason in needed.items() if column not in table.cells}
    for column, reason in absent.items():
        hint = suggestion(column, table.header, "columns")
        problems.add(table.name, f"there is no column {quoted(column)} ({reason}). {hint}")
    return not absent


def _filtered(table: Table, source: Source) -> pd.DataFrame:
    cells = table.cells
    for column, wanted in source.where.items():
        if column in cells:
            cells = cells[converted(cells[column], comparable).isin([comparable(text) for text in wanted])]
    return cells


def _check_one_candidate(table: Table, candidate: str, problems: Problems) -> None:
    if "candidate" not in table.cells:
        return
    named = converted(table.cells["candidate"], str.strip).cat.categories
    if len(named) > 1:
        problems.add(
            f"{table.name}, column candidate",
            f"it holds {series([quoted(name) for name in named])}, but the plan gives every row to "
            f"{quoted(candidate)}. Remove candidate from this source, or choose its rows with where.",
        )


def _unmapped_errors(table: Table, source: Source) -> list[str]:
    if source.columns.error or "error" not in table.cells:
        return []
    if not (filled := int((as_errors(table.cells["error"]) != "").sum())):
        return []
    return [
        f'{table.name} has a column "error", filled in {count(filled, "row")}, that the plan does not map, so '
        "those trials do not count as errored. If they should, add columns: {error: error}."
    ]
