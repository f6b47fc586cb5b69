"""From a table to trials, as one of the plan's sources describes it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from scorecard.sources import totals
from scorecard.sources.cells import NOT_RECORDED, as_errors, comparable, converted
from scorecard.sources.ids import constant, file_stem, ids_from, trial_ids
from scorecard.sources.numbers import Reading, as_numbers, check_units
from scorecard.sources.questions import as_digests
from scorecard.sources.table import Table, Wanted, locate
from scorecard.study.columns import ANSWERS, FILE_NAME, KEYS, ROLES, SUCCESS
from scorecard.study.errors import Problems
from scorecard.study.fields import as_word
from scorecard.study.rules import ERRORED
from scorecard.study.source import Source
from scorecard.study.study import Input
from scorecard.study.wording import count, quoted, series, suggestion

SUCCESS_IS_NO_ERROR = f"{SUCCESS} only means that there was no error, and says nothing of the answers."
Units = Mapping[str, str | None]  # the columns of values to read, each with the unit that its metrics declare


@dataclass(frozen=True, eq=False, kw_only=True)
class Part:
    """The trials that one source takes from one table, indexed by their row there."""

    table: Table
    origin: Input
    source: Source
    trials: pd.DataFrame
    values: pd.DataFrame
    worded: dict[str, "pd.Index[int]"]
    knows_errors: "pd.Series[bool]"
    chosen_rows: "pd.Index[int]"  # by `where`, with those of excluded cases
    excluded: dict[str, int]  # the trials of each excluded case
    names_in_file: set[str]  # of the candidates that `where` chose, before `rename`
    candidates_before_where: set[str]
    notes: list[str]


def wanted_columns(source: Source, units: Units, *, and_the_rest: bool = False) -> Wanted:
    named = [column for role in ROLES for column in source.columns.of(role)]
    values = [source.column_of(name) for name in units]
    # Without a case column, the label of a row of totals may stand in any.
    return Wanted(
        list(dict.fromkeys([*named, *source.where, *values, *source.terms_of(units)])),
        and_the_rest or bool(source.case),
        trial_ids=source.columns.of("trial"),
    )


def map_table(table: Table, origin: Input, source: Source, units: Units, problems: Problems) -> Part | None:
    """None where a column that says which trial a row is cannot be found."""
    if FILE_NAME not in table.cells and FILE_NAME in wanted_columns(source, units).names:
        table = replace(
            table, cells=table.cells.assign(**{FILE_NAME: constant(file_stem(origin.name), table.cells.index)})
        )
    complete = _check_columns(table, source, units, problems)
    chosen = replace(table, cells=_filtered(table, source))
    kept, excluded = _without_excluded(chosen, source) if complete else (chosen, {})

    error_column = source.columns.error or ("error" if table.records_errors else None)
    derived = bool(error_column) and ERRORED in units
    if derived and ERRORED in table.cells and as_word(error_column or "") != ERRORED:
        message = "it could be this column, or the one derived from columns.error. Rename this column."
        problems.add(f"{table.name}, column {ERRORED}", f"a metric reads errored, and {message}")
    readings = {
        name: Reading(source.column_of(name), unit, source.values.get(name))
        for name, unit in units.items()
        if source.column_of(name) in table.cells and not (derived and name == ERRORED)
    }
    values, worded, conversions = as_numbers(table, readings, kept.cells.index, problems)
    notes = [*table.notes, *conversions, *check_units(table, readings, problems)]
    if not complete:
        return None

    trials = _trials(kept, source, error_column, problems)
    knows_errors = pd.Series(False, index=trials.index)
    if error_column:
        knows_errors = converted(kept.cells[error_column], str.strip) != NOT_RECORDED
    if derived:
        values[ERRORED] = trials[ERRORED].astype(float).where(knows_errors)
    if source.candidate:
        _check_one_candidate(kept, source.candidate, problems)
    if not table.from_tool:
        notes += _about_success(table, readings.get(SUCCESS), error_column, trials, values)
        notes += _check_totals(kept, source, trials, _unmapped(table, readings, values), problems)
    names_in_file = set(trials["candidate"].cat.categories)
    if source.rename:
        trials["candidate"] = converted(trials["candidate"], lambda name: source.rename.get(name, name))
    everyone = set()
    if source.where and not source.candidate:
        everyone = set(ids_from(table, source.columns.of("candidate"), "candidate", Problems()).cat.categories)
    return Part(
        table=table,
        origin=origin,
        source=source,
        trials=trials,
        values=values,
        worded=worded,
        knows_errors=knows_errors,
        chosen_rows=chosen.cells.index,
        excluded=excluded,
        names_in_file=names_in_file,
        candidates_before_where={source.rename.get(name, name) for name in everyone - {""}},
        notes=[*notes, *([] if error_column else _unmapped_errors(kept))],
    )


def _trials(table: Table, source: Source, error_column: str | None, problems: Problems) -> pd.DataFrame:
    cells, given = table.cells, {"candidate": source.candidate, "case": source.case, "trial": None}

    def ids(role: str) -> "pd.Series[Any]":
        columns = source.columns.of(role)
        if given[role] or columns[0] not in cells:
            return constant(given[role] or "", cells.index)
        return trial_ids(table, columns, problems) if role == "trial" else ids_from(table, columns, role, problems)

    (input_column,) = source.columns.of("input")
    trials = pd.DataFrame({role: ids(role) for role in KEYS}, copy=False)
    trials["error"] = as_errors(cells[error_column]) if error_column else constant("", cells.index)
    has_inputs = input_column in cells and not source.case
    trials["input"] = (
        as_digests(cells[input_column], only_ours=not source.columns.input) if has_inputs else constant("", cells.index)
    )
    trials[ERRORED] = trials["error"] != ""
    return trials


def has_ids(trials: pd.DataFrame) -> "pd.Series[bool]":
    """A row without ids has been reported. It may be a row of totals, so no other check should trust it."""
    return (trials["candidate"] != "") & (trials["case"] != "")


def _check_columns(table: Table, source: Source, units: Units, problems: Problems) -> bool:
    needed = {column: f"columns.{role} names it" for role in ROLES for column in source.columns.named(role)}
    needed |= dict.fromkeys(source.where, "where names it")
    needed |= {source.column_of(name): f"values.{name} reads it" for name in source.values if name in units}
    needed |= dict.fromkeys(source.terms_of(units), "plus or minus names it")
    for role, given in (("candidate", source.candidate), ("case", source.case)):
        if not (given or source.columns.named(role)):
            needed[role] = f"name the right one with columns: {{{role}: ...}} in the plan"
    absent = {column: reason for column, reason in needed.items() if column not in table.cells}
    for role in ANSWERS:
        absent |= {title: f"columns.{role} names it" for title in source.columns.named(role) if not _has(table, title)}
    for column, reason in absent.items():
        hint = suggestion(column, table.header, "columns")
        problems.add(table.name, f"there is no column {quoted(column)} ({reason}). {hint}")
    return not absent


def _has(table: Table, title: str) -> bool:
    """Whether a column is there, read or not. A JSON header shows a path only as far as its first list."""
    if table.format == "json" and any(
        f"{title}.".startswith(f"{each}.") or each.startswith(f"{title}.") for each in table.header
    ):
        return True
    return bool(locate(table.name, table.header, Wanted([title])))


def _filtered(table: Table, source: Source) -> pd.DataFrame:
    cells = table.cells
    for column, wanted in source.where.items():
        if column in cells:
            cells = cells[converted(cells[column], comparable).isin([comparable(text) for text in wanted])]
    return cells


def _without_excluded(table: Table, source: Source) -> tuple[Table, dict[str, int]]:
    if not source.exclude or source.case:
        return table, {}
    cases = ids_from(table, source.columns.of("case"), "case", Problems())
    is_excluded = cases.isin(source.exclude)
    counts = cases[is_excluded].astype("str").value_counts()
    return replace(table, cells=table.cells[~is_excluded]), {str(case): int(trials) for case, trials in counts.items()}


def _about_success(
    table: Table, reading: Reading | None, error_column: str | None, trials: pd.DataFrame, values: pd.DataFrame
) -> Iterator[str]:
    if reading is None:
        return
    if reading.column == error_column:
        yield SUCCESS_IS_NO_ERROR
    elif reading.column != SUCCESS and reading.column not in trials["candidate"].cat.categories:
        yield f"Success is read from the column {quoted(reading.column)}."
    if both := int((trials[ERRORED] & (values[SUCCESS] == 1)).sum()):
        yield (
            f"{table.name}: {count(both, 'trial')} passed, but column {quoted(error_column or '')} is filled there, so "
            "they count as errored. If that column does not hold errors, do not map it."
        )


def _unmapped(table: Table, readings: dict[str, Reading], values: pd.DataFrame) -> pd.DataFrame:
    """The values, but as they were written where a map would hide a pass rate among the failures."""
    hidden = {
        name: Reading(each.column) for name, each in readings.items() if each.value and each.value.otherwise is not None
    }
    written = as_numbers(table, hidden, values.index, Problems()).values
    return pd.DataFrame(
        {name: written[name].fillna(values[name]) if name in hidden else values[name] for name in readings},
        index=values.index,
        copy=False,
    )


def _check_totals(
    table: Table, source: Source, trials: pd.DataFrame, values: pd.DataFrame, problems: Problems
) -> list[str]:
    ids = [column for role in KEYS for column in source.columns.of(role) if column in table.cells]
    named = has_ids(trials)
    labels = table.cells if source.case else table.cells[ids]
    return totals.check_totals(table.name, labels[named], trials[named]["candidate"], values[named], problems)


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


def _unmapped_errors(table: Table) -> list[str]:
    if "error" not in table.cells or not (filled := int((as_errors(table.cells["error"]) != "").sum())):
        return []
    return [
        f'{table.name} has a column "error", filled in {count(filled, "row")}, that the plan does not map, so '
        "those trials do not count as errored. If they should, add columns: {error: error}."
    ]
