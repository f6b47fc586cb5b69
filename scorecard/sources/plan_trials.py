"""Gathering the trials that a plan names, from its files or from a DataFrame."""

from collections import defaultdict
from dataclasses import dataclass, field

import pandas as pd

from scorecard.sources import parquet_table
from scorecard.sources.cells import comparable, converted
from scorecard.sources.csv_table import read_csv
from scorecard.sources.files import File, Files
from scorecard.sources.frame_table import read_frame
from scorecard.sources.mapping import ROLES, Part, map_table, wanted_columns
from scorecard.sources.table import Table
from scorecard.study.errors import Problems, ScorecardError
from scorecard.study.plan import Columns, Plan, Source
from scorecard.study.plan_checks import CheckedPlan
from scorecard.study.study import Input
from scorecard.study.wording import count, quoted, suggestion


@dataclass
class Gathered:
    parts: list[Part] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)  # one for each part
    tables: list[Table] = field(default_factory=list)  # those that gave no part too
    complete: bool = True  # whether every row that the plan names is here
    notes: list[str] = field(default_factory=list)


def value_columns(plan: Plan) -> list[str]:
    return list(dict.fromkeys(map(plan.column_of, plan.metrics)))


def gather_files(checked: CheckedPlan, files: Files, problems: Problems) -> Gathered:
    plan, document = checked.plan, checked.document
    if not checked.is_sound("trials") and not checked.faulty_sources:
        return Gathered(complete=False)
    gathered = Gathered(complete=not checked.faulty_sources)
    by_file: dict[str, list[Part]] = defaultdict(list)
    if not plan.trials:
        gathered.complete = False
        problems.add(document.place("trials"), "the plan names no trials. Add trials: [{path: runs.csv}].")
    for index, source in enumerate(plan.trials):
        if index in checked.faulty_sources:
            continue
        first_table, first_part = len(gathered.tables), len(gathered.parts)
        try:
            if not source.path:
                raise FileNotFoundError('missing key "path". Add it, with the name of the trials file.')
            names = files.find(source.path)
        except OSError as error:
            gathered.complete = False
            problems.add(document.place("trials", index, "path"), str(error))
            continue
        for name in names:
            try:
                file, before = files.read(name), len(problems)
                table = _read_table(file, source, wanted_columns(source, value_columns(plan)), problems)
            except ScorecardError as error:
                gathered.complete = False
                problems.include(error)
                continue
            gathered.complete &= len(problems) == before
            if part := _add(gathered, table, file, source, plan, problems):
                by_file[files.identity(name)].append(part)
        tables, parts = gathered.tables[first_table:], gathered.parts[first_part:]
        gathered.complete &= _check_where(source, tables, parts, document.place("trials", index, "where"), problems)
    for parts in by_file.values():
        _account_for_rows(parts, gathered, problems)
    return gathered


def gather_frame(checked: CheckedPlan, frame: pd.DataFrame, problems: Problems) -> Gathered:
    """The DataFrame takes the place of the plan's files. What the sources all say of them applies to it."""
    plan, document = checked.plan, checked.document
    if not checked.is_sound("trials"):
        return Gathered(complete=False)
    sources = plan.trials or [Source()]
    source = sources[0]
    if any((other.columns, other.where) != (source.columns, source.where) for other in sources):
        message = "the sources differ in columns or where, so it is unclear which fit the DataFrame. Keep one source."
        problems.add(document.place("trials"), message)
        return Gathered(complete=False)
    if any(other.candidate != source.candidate for other in sources):
        source = source.model_copy(update={"candidate": None})
    table, file = read_frame(frame, [*wanted_columns(source, value_columns(plan)), *ROLES])
    # A table that is already in our own terms needs no mapping.
    columns = {
        role: role if column not in table.cells and role in table.cells else column
        for role, column in source.columns.model_dump(exclude_none=True).items()
    }
    source = source.model_copy(update={"columns": Columns(**columns)})
    gathered = Gathered()
    if part := _add(gathered, table, file, source, plan, problems):
        gathered.complete &= _check_where(source, [table], [part], document.place("trials", 0, "where"), problems)
        _account_for_rows([part], gathered, problems)
    return gathered


def _read_table(file: File, source: Source, wanted: list[str], problems: Problems) -> Table:
    if source.format == "parquet" or (not source.format and file.data.startswith(parquet_table.SIGNATURE)):
        return parquet_table.read_parquet(file, wanted)
    return read_csv(file, wanted, problems)


def _add(gathered: Gathered, table: Table, file: File, source: Source, plan: Plan, problems: Problems) -> Part | None:
    gathered.tables.append(table)
    part = map_table(table, source, value_columns(plan), problems)
    if part and not len(table.cells):
        problems.add(table.name, "there is a header but no trials below it. Export it again, or leave it out.")
        part = None
    if part:
        gathered.parts.append(part)
        gathered.inputs.append(file.input)
        gathered.notes += part.notes
    else:
        gathered.complete = False
    return part


def _check_where(source: Source, tables: list[Table], parts: list[Part], place: str, problems: Problems) -> bool:
    """A `where` that matches no row is most likely mistyped, and would drop trials without a word."""
    before = len(problems)
    for column, wanted in source.where.items():
        columns = [converted(table.cells[column], comparable) for table in tables if column in table.cells]
        present = {text for cells in columns for text in cells.cat.categories}
        absent = [text for text in wanted if present and comparable(text) not in present]
        hints = (suggestion(text, sorted(present), "values") for text in absent)
        messages = (f"no row has the value {quoted(text)}. {hint}" for text, hint in zip(absent, hints, strict=True))
        problems.add_many(len(absent), ((f"{place}.{column}", message) for message in messages))
    if len(problems) == before and parts and not any(len(part.trials) for part in parts):
        problems.add(place, "this leaves no trials at all. Choose values that occur together in a row.")
    return len(problems) == before


def _account_for_rows(parts: list[Part], gathered: Gathered, problems: Problems) -> None:
    """No row of a file is taken twice, and those that are never taken are counted."""
    table = parts[0].table
    taken = parts[0].trials.index.append([part.trials.index for part in parts[1:]])
    twice = taken[taken.duplicated()]
    if len(twice):
        gathered.complete = False
        problems.add(
            f"{table.name}, row {twice[0]}",
            f"the plan's sources read {count(twice.nunique(), 'row')} more than once, starting with this one. "
            "A copy of a trial is not a repeat: list the file once, or make each where choose different rows.",
        )
    elif left_out := len(table.cells) - len(taken):
        total = count(len(table.cells), "row")
        gathered.notes.append(f"{table.name}: the plan's where leaves out {left_out:,} of {total}.")
