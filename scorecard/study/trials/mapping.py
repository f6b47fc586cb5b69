"""From a table to trials, as one of the plan's sources describes it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard.base.categories import is_filled
from scorecard.base.columns import ANSWERS, ERRORED, FILE_NAME, KEYS, ROLES, SUCCESS
from scorecard.base.errors import Problems
from scorecard.base.notices import notes, questions
from scorecard.base.notices.notice import Notice
from scorecard.base.units import spaced
from scorecard.base.wording import quoted, series, suggestion
from scorecard.plan.column_units import Units
from scorecard.plan.models.answers import Answers
from scorecard.plan.models.fields import NOT, as_word
from scorecard.plan.models.source import Source
from scorecard.readers.cells import titles
from scorecard.readers.cells.errors import NOT_RECORDED, as_errors, as_likely_errors, is_error, names_a_failure
from scorecard.readers.cells.ids import constant, ids_from, trial_ids
from scorecard.readers.cells.numbers import RowQuestion, ValueColumn, as_numbers
from scorecard.readers.cells.texts import comparable, converted
from scorecard.readers.files import Input
from scorecard.readers.formats import file_stem
from scorecard.readers.table import Table, WantedColumns, locate_columns, title_key, titled_like
from scorecard.study.case_ids import short_id, short_ids
from scorecard.study.row_checks import non_trials
from scorecard.study.row_checks.pass_words import with_pass_words
from scorecard.study.trials.input_digests import as_digests
from scorecard.study.trials.reading_rules import ReadingRules
from scorecard.study.trials.short_ids import cases_known_by_input
from scorecard.study.trials.source_part import SourcePart
from scorecard.study.trials.summary_rows import with_case_counts


def wanted_columns(source: Source, reading_rules: ReadingRules, *, and_the_rest: bool = False) -> WantedColumns:
    named = [column for role in ROLES for column in source.columns.of(role)]
    named += source.summary.columns if source.summary else []
    named += source.pairs.columns if source.pairs else []
    values = [source.column_of(name) for name in reading_rules.units]
    # Without a case column, the label of a row of totals may stand in any. Any may tell two comparisons apart.
    return WantedColumns(
        list(dict.fromkeys([*named, *source.where, *values, *source.terms_of(reading_rules.units)])),
        and_the_rest or bool(source.case or source.pairs),
        trial_ids=source.columns.of("trial"),
        if_there=reading_rules.looks_at,
    )


def map_table(
    table: Table, origin: Input, source: Source, reading_rules: ReadingRules, problems: Problems
) -> SourcePart | None:
    """None where a column that says which trial a row is cannot be found."""
    units, answers = reading_rules.units, reading_rules.answers
    if FILE_NAME not in table.cells and FILE_NAME in wanted_columns(source, reading_rules).names:
        table = _with(table, FILE_NAME, constant(file_stem(origin.name), table.cells.index))
    complete = _check_columns(table, source, units, problems)
    error_column = source.columns.error or ("error" if table.records_errors and not source.summary else None)
    table = _as_answered(table, error_column if complete else None, answers)
    table = non_trials.without_bare_totals(table, source) if complete else table
    chosen = replace(table, cells=_filtered(table, source))
    kept, excluded = _without_excluded(chosen, source) if complete else (chosen, {})
    errors, unread = _errors(kept, source, error_column, reading_rules) if complete else ({}, {})
    derived = bool(error_column or errors) and ERRORED in units
    if derived and ERRORED in table.cells and ERRORED not in map(as_word, [error_column or "", *errors]):
        message = "it could be this column, or the one derived from columns.error. Rename this column."
        problems.add(f"{table.name}, column {ERRORED}", f"a metric reads errored, and {message}")
    readings = {
        name: _reading(source, name, reading_rules)
        for name in units
        if source.column_of(name) in table.cells and not (derived and name == ERRORED)
    }
    readings, asked = with_pass_words(kept, readings, answers)
    read = as_numbers(table, readings, kept.cells.index, problems, reading_rules.rates)
    if not complete:
        return None
    trials = _trials(kept, source, list(errors.values()), problems)
    knows_errors = pd.Series(bool(errors), index=trials.index)
    if error_column:
        knows_errors = converted(kept.cells[error_column], str.strip) != NOT_RECORDED
    if derived:
        read.values[ERRORED] = trials[ERRORED].astype(float).where(knows_errors)
    if source.candidate:
        _check_one_candidate(kept, source.candidate, problems)
    names_in_file = set(trials["candidate"].cat.categories)
    if source.rename:
        trials["candidate"] = converted(trials["candidate"], lambda name: source.rename.get(name, name))
    everyone = set()
    if source.only and not source.candidate:
        everyone = set(ids_from(table, source.columns.of("candidate"), "candidate", Problems()).cat.categories)
    part = SourcePart(
        table=table,
        origin=origin,
        source=source,
        trials=trials,
        values=read.values,
        worded=read.worded,
        spelling=read.spelling,
        knows_errors=knows_errors,
        unread_errors=unread,
        chosen_rows=chosen.cells.index,
        excluded=excluded,
        input_cases=cases_known_by_input(chosen, source, _cases(chosen, source) if excluded else trials["case"]),
        names_in_file=names_in_file,
        candidates_before_where={source.rename.get(name, name) for name in everyone - {""}},
        notices=table.notices,
    )
    if len(trials) and not part.is_checked:
        asked += [*read.questions, *_uncalculated(part, readings, answers), *_of_a_tool(part)]
        part = part.noting([replace(question, candidates=part.candidates_in(rows)) for question, rows in asked])
        if not table.from_tool:
            part = part.noting(list(_about_success(readings.get(SUCCESS), error_column, trials)))
            part = _only_trials(part, answers)
    return with_case_counts(part, source.summary, answers, problems) if source.summary else part


def _only_trials(part: SourcePart, answers: Answers) -> SourcePart:
    for check in (non_trials.without_hidden_rows, non_trials.without_totals, non_trials.checked_for_summaries):
        part = check(part, answers)
    return part


def _with(table: Table, column: str, cells: "pd.Series[Any]") -> Table:
    return replace(table, cells=table.cells.assign(**{column: cells}))


def _reading(source: Source, name: str, reading_rules: ReadingRules) -> ValueColumn:
    column, unit = source.column_of(name), reading_rules.units[name]
    is_a_copy = source.copy_of and name in source.copy_of.units
    return ValueColumn(
        column, unit, source.values.get(name), unit if is_a_copy else reading_rules.answers.stated_unit(column)
    )


def _as_answered(table: Table, error_column: str | None, answers: Answers) -> Table:
    """Without the words that mean no error, and the results of formulas that nobody worked out."""
    if error_column and answers.speak_of(questions.ERROR_WORD):

        def error(cell: str) -> str:
            said = cell.strip() and answers.about(questions.ERROR_WORD, cell.strip())
            if said == "error" and not is_error(cell):
                return f"error: {cell}"
            is_in_doubt = said or not names_a_failure(cell)
            return "" if is_in_doubt and answers.to(questions.ERROR_WORD, cell.strip()) == "no-error" else cell

        table = _with(table, error_column, converted(table.cells[error_column], error))
    for column, rows in table.uncalculated.items() if answers.to(questions.FORMULAS) != "as-saved" else ():
        table = _with(table, column, table.cells[column].mask(table.cells.index.isin(rows), None))
    return table


def _uncalculated(part: SourcePart, readings: dict[str, ValueColumn], answers: Answers) -> Iterator[RowQuestion]:
    source = part.source
    of_rows = {*source.where, *(title for role in ROLES for title in source.columns.of(role))}
    for title, rows in part.table.uncalculated.items() if not answers.to(questions.FORMULAS) else ():
        names = tuple(name for name in readings if title in (source.column_of(name), *source.terms_of([name])))
        own = part.trials.index if title in source.where else rows.intersection(part.trials.index)
        if len(own) and (names or title in of_rows):
            columns = () if title in of_rows else names
            yield Notice(questions.FORMULAS, columns=columns, file=part.table.name, title=title, count=len(rows)), own


def _of_a_tool(part: SourcePart) -> Iterator[RowQuestion]:
    """Its questions about the rows that the source takes, and the columns that it makes."""
    source = part.source
    read = {str(name): [source.column_of(name), *source.terms_of([name])] for name in part.values.columns}
    for question, rows in part.table.questions:
        titles = set(map(title_key, question.columns))
        names = tuple(name for name, own in read.items() if not titles.isdisjoint(map(title_key, own)))
        if len(own := rows.intersection(part.trials.index)) and (names or not titles):
            yield replace(question, columns=names, count=len(own)), own


def _errors(
    table: Table, source: Source, error_column: str | None, reading_rules: ReadingRules
) -> tuple[dict[str, "pd.Series[Any]"], dict[str, "pd.Series[Any]"]]:
    """The columns that are read as errors, and those that nothing reads and nobody has spoken of."""
    errors = {error_column: as_errors(error_column, table.cells[error_column])} if error_column else {}
    unread: dict[str, pd.Series[Any]] = {}
    ids = (title for role in KEYS for title in source.columns.of(role))
    read = [*errors, *ids, *source.where, *(source.column_of(name) for name in reading_rules.units if name != ERRORED)]
    read += [ERRORED] if ERRORED in reading_rules.units else []
    for title in (
        titled_like(table, titles.may_hold_errors, but=read) if not (table.from_tool or source.summary) else ()
    ):
        if (answer := reading_rules.answers.to(questions.ERROR_COLUMN, title)) != "ignore":
            (errors if answer else unread)[title] = as_likely_errors(title, table.cells[title], is_said=bool(answer))
    return errors, unread


def _trials(table: Table, source: Source, errors: list["pd.Series[Any]"], problems: Problems) -> pd.DataFrame:
    cells, given = table.cells, {"candidate": source.candidate, "case": source.only_case, "trial": None}
    empty = constant("", cells.index)

    def ids(role: str) -> "pd.Series[Any]":
        columns = source.columns.of(role)
        if given[role] or columns[0] not in cells:
            return constant(name, cells.index) if (name := given[role]) else empty
        return trial_ids(table, columns, problems) if role == "trial" else ids_from(table, columns, role, problems)

    (input_column,) = source.columns.of("input")
    trials = {role: ids(role) for role in KEYS}
    trials["error"] = errors[0] if errors else empty
    for more in errors[1:]:
        trials["error"] = converted(trials["error"].astype("str") + " " + more.astype("str"), str.strip)
    has_inputs = input_column in cells and not source.only_case
    trials["input"] = as_digests(cells[input_column], only_ours=not source.columns.input) if has_inputs else empty
    return pd.DataFrame({**trials, ERRORED: is_filled(trials["error"])}, copy=False)


def _check_columns(table: Table, source: Source, units: Units, problems: Problems) -> bool:
    needed = {column: f"columns.{role} names it" for role in ROLES for column in source.columns.named(role)}
    needed |= dict.fromkeys(source.where, "where names it")
    needed |= {source.column_of(name): f"values.{name} reads it" for name in source.values if name in units}
    needed |= dict.fromkeys(source.terms_of(units), "plus, minus or equals names it")
    needed |= dict.fromkeys(source.summary.columns if source.summary else (), "summary names it")
    to_type = {}
    for role, given in (("candidate", source.candidate), ("case", source.only_case)):
        if not (given or source.columns.named(role)):
            needed[role] = "name the right one in the plan"
            to_type[role] = f"To name one, write columns: {{{role}: ...}}."
    absent = {column: reason for column, reason in needed.items() if column not in table.cells}
    for role in ANSWERS:
        absent |= {title: f"columns.{role} names it" for title in source.columns.named(role) if not _has(table, title)}
    for column, reason in absent.items():
        hint = suggestion(column, table.header, "columns")
        problems.add(table.name, f"there is no column {quoted(column)} ({reason}). {hint}", to_type.get(column, ""))
    return not absent


def _has(table: Table, title: str) -> bool:
    """Whether a column is there, read or not. A JSON header shows a path only as far as its first list."""
    if table.format == "json" and any(
        f"{title}.".startswith(f"{each}.") or each.startswith(f"{title}.") for each in table.header
    ):
        return True
    return bool(locate_columns(table.name, table.header, WantedColumns([title])))


def _filtered(table: Table, source: Source) -> pd.DataFrame:
    cells = table.cells
    for column, wanted in source.where.items():
        if column in cells:
            listed = wanted if isinstance(wanted, list) else wanted[NOT]
            is_listed = converted(cells[column], comparable).isin([comparable(text) for text in listed])
            cells = cells[is_listed == isinstance(wanted, list)]
    return cells


def _cases(table: Table, source: Source) -> "pd.Series[Any]":
    return ids_from(table, source.columns.of("case"), "case", Problems())


def _without_excluded(table: Table, source: Source) -> tuple[Table, dict[str, int]]:
    if not source.exclude or source.case:
        return table, {}
    # The plan may have the input of a case and the table its short id, or the other way round.
    cases = _cases(table, source)
    as_excluded = {short_id(case): case for case in source.exclude}
    as_excluded |= short_ids(cases_known_by_input(table, source, cases).difference(source.exclude))
    cases = converted(cases, lambda case: as_excluded.get(case, case))
    is_excluded = cases.isin(source.exclude)
    counts = cases[is_excluded].astype("str").value_counts()
    return replace(table, cells=table.cells[~is_excluded]), {str(case): int(trials) for case, trials in counts.items()}


def _about_success(reading: ValueColumn | None, error_column: str | None, trials: pd.DataFrame) -> Iterator[Notice]:
    if reading and reading.column == error_column:
        yield Notice(notes.SUCCESS_IS_NO_ERROR)
    elif reading and reading.column != SUCCESS and not _is_of_a_block(reading.column, trials["candidate"]):
        expected = reading.value and reading.value.equals
        yield Notice(
            notes.SUCCESS_EQUALS if expected else notes.SUCCESS_COLUMN,
            title=reading.column,
            names=(expected,) if expected else (),
        )


def _is_of_a_block(title: str, candidates: "pd.Series[str]") -> bool:
    """So that no note is repeated for each candidate."""
    names = candidates.cat.categories
    return len(names) == 1 and f" {spaced(names[0])} " in f" {spaced(title)} "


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
