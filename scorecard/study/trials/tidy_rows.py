"""When a table with a row for each metric is reshaped, and the question where a plan averages over those rows."""

from collections.abc import Callable, Collection
from dataclasses import replace

from scorecard.base.categories import categories_of
from scorecard.base.columns import COLUMN_TITLE, KEYS
from scorecard.base.notices import questions
from scorecard.base.notices.notice import Notice
from scorecard.plan.models.answers import Answers
from scorecard.plan.models.source import Source
from scorecard.readers.cells.texts import as_name, converted
from scorecard.readers.table import Table, WantedColumns, locate_columns, title_key, titled_like
from scorecard.readers.tables import tidy_table
from scorecard.readers.tables.transposed_table import transposed
from scorecard.study.trials.source_part import SourcePart


def _ids(source: Source) -> list[str]:
    return [*(title for role in KEYS for title in source.columns.of(role)), *source.where]


def one_row_each(
    read: Callable[[WantedColumns], Table], wanted: WantedColumns, source: Source, measured: Collection[str] | None
) -> Table:
    """Widened if the plan reads a metric by its name, and neither of the two columns. A first plan will do so."""
    if COLUMN_TITLE in source.columns.of("candidate"):
        return _only(wanted, transposed(read(WantedColumns([], and_the_rest=True))))
    table = read(wanted)
    value, named = tidy_table.value_column(table.header), set(map(title_key, wanted.names))
    absent = {title_key(title) for title in map(source.column_of, measured or ()) if title not in table.cells}
    if not value or title_key(value) in named or source.pairs or not (absent or measured is None):
        return table
    if not (tidy := tidy_table.tidy_columns(table)) or title_key(tidy.name) in named:
        return table
    names = categories_of(tidy_table.metric_names(table, tidy))
    if measured is not None and absent.isdisjoint(map(title_key, names)):
        return table
    whole = table if wanted.and_the_rest else read(wanted._replace(and_the_rest=True))
    return _only(wanted, tidy_table.widened(whole, tidy, _ids(source)))


def _only(wanted: WantedColumns, wide: Table) -> Table:
    titles = {column: wide.header[at] for column, at in locate_columns(wide.name, wide.header, wanted).items()}
    return replace(
        wide,
        cells=wide.cells[list(titles.values())].set_axis(list(titles), axis="columns"),
        rows_of={column: wide.rows_of[title] for column, title in titles.items() if title in wide.rows_of},
    )


def doubt_mixed_metrics(parts: list[SourcePart], answers: Answers) -> list[SourcePart]:
    """A source that chooses or tells apart its rows by their metric means what it reads."""
    if answers.to(questions.MIXED_METRICS):
        return parts
    asked: dict[SourcePart, Notice] = {}
    names: dict[tuple[str, ...], set[str]] = {}
    for part in (part for part in parts if not (part.table.from_tool or part.side or part.is_checked)):
        value = title_key(tidy_table.value_column(part.table.header) or "")
        read = tuple(name for name in part.values.columns if title_key(part.source.column_of(name)) == value)
        for title in titled_like(part.table, tidy_table.may_name_metrics, but=_ids(part.source)) if read else ():
            cells = part.table.cells.loc[part.trials.index]
            if tidy_table.names_metrics(title, part.source.column_of(read[0]), cells):
                names.setdefault(read, set()).update(categories_of(converted(cells[title], as_name)))
                about = Notice(questions.MIXED_METRICS, part.candidates_in(), file=part.table.name, title=title)
                asked[part] = replace(about, columns=read)
    mixed = {part: question for part, question in asked.items() if len(names[question.columns] - {""}) > 1}
    return [part.noting([mixed[part]]) if part in mixed else part for part in parts]
