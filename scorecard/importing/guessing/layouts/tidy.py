"""Tables with a row for each metric of each trial, which are guessed at as they will be read: widened."""

from dataclasses import replace

from scorecard.base.errors import refusal
from scorecard.base.wording import quoted, series
from scorecard.importing.guessing.choices import ColumnChoices
from scorecard.importing.guessing.ids import guess_ids
from scorecard.importing.guessing.layouts.transposed import with_transposed_tables_turned
from scorecard.importing.survey import Survey, TableGroup
from scorecard.readers.table import Table
from scorecard.readers.tables.tidy_table import TidyColumns, metric_names, tidy_columns, widened


def reshaped(found: Survey) -> Survey:
    """With a column for each metric, in the tables that have a row for each."""
    found = with_transposed_tables_turned(found)
    groups, notes = [], list(found.notes)
    for group in found.groups:
        tidy = {path: own for path, table in group.tables.items() if (own := tidy_columns(table))}
        groups.append(_widened(group, tidy) if tidy else group)
        notes += [_described(group.tables[path], groups[-1].tables[path], tidy[path]) for path in list(tidy)[:1]]
    return replace(found, groups=groups, notes=notes)


def _described(table: Table, wide: Table, tidy: TidyColumns) -> str:
    said = f"In {table.name}, each name under {quoted(tidy.name)} is a column, with the cells of {quoted(tidy.value)}."
    unread = [quoted(title) for title in table.header if title not in (*wide.header, *tidy)]
    return f"{said} Not read, as differing between the rows of one trial: {series(unread)}." if unread else said


def _widened(group: TableGroup, tidy: dict[str, TidyColumns]) -> TableGroup:
    first, *others = (
        (group.tables[path].name, set(metric_names(group.tables[path], own).unique())) for path, own in tidy.items()
    )
    if apart := next((name for name, metrics in others if metrics.isdisjoint(first[1])), None):
        cause = f"it holds other metrics than {first[0]}, and one trial's figures must stand in one file."
        raise refusal(apart, f"{cause} Put the rows of both below one header.")
    one_metric = replace(group, tables={path: _of_one_metric(group.tables[path], own) for path, own in tidy.items()})
    guess_ids(one_metric, [one_metric], choices := ColumnChoices())
    ids = [*choices.candidate, *choices.case, *choices.trial]
    return replace(
        group, tables=group.tables | {path: widened(group.tables[path], own, ids) for path, own in tidy.items()}
    )


def _of_one_metric(table: Table, tidy: TidyColumns) -> Table:
    """The rows of the commonest, which have each trial once."""
    names = metric_names(table, tidy)
    rows = table.cells[names == names.astype("str").mode()[0]]
    return replace(table, header=[title for title in table.header if title != tidy.name], cells=rows)
