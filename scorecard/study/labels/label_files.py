"""Files of people's labels: a row for each label, which names the trial or the answer that it is about."""

from typing import NamedTuple

import pandas as pd

from scorecard.base.columns import KEYS
from scorecard.base.errors import LimitError, Problems, ScorecardError, refusal
from scorecard.base.wording import quoted, series, suggestion
from scorecard.plan.checking import CheckedPlan
from scorecard.plan.column_units import unit_of_column
from scorecard.plan.models.plan import Plan
from scorecard.plan.models.source import Source
from scorecard.readers.cells.ids import ids_from
from scorecard.readers.cells.numbers import ValueColumn, as_numbers
from scorecard.readers.cells.texts import as_stripped_text
from scorecard.readers.files import File, Files, Input
from scorecard.readers.formats import read_results
from scorecard.readers.reader import TableFile
from scorecard.readers.table import Table, WantedColumns

ANSWER = "answer_sha256"  # only a label that Scorecard drew has it


class LabelFile(NamedTuple):
    """Its frames are indexed by the row in the file."""

    origin: Input
    about: pd.DataFrame  # candidate, case, trial and the answer's digest, as text
    labels: pd.DataFrame  # a column for each of the plan's that it has


def read_label_files(checked: CheckedPlan, files: Files, problems: Problems) -> list[LabelFile]:
    found: dict[str, LabelFile] = {}  # by content, so that a copy counts once
    for pattern in checked.plan.labels if checked.plan.label_columns else ():
        try:
            for file in map(files.read, files.find(pattern)):
                read = _read(file, checked.plan, problems)
                is_a_copy = any(each.origin.sha256 == read.origin.sha256 for each in found.values())
                found.setdefault(file.name, read._replace(labels=read.labels[[]]) if is_a_copy else read)
        except OSError as error:
            problems.add(checked.document.place("labels"), str(error))
        except LimitError:
            raise
        except ScorecardError as error:
            problems.include(error)
    return list(found.values())


def _read(file: File, plan: Plan, problems: Problems) -> LabelFile:
    """Its columns have our titles, or those of the trial files."""
    source = plan.trials[0] if plan.trials else Source()
    titles = {key: [[key], source.columns.of(key)] for key in KEYS}
    titles |= {column: [[column], [source.column_of(column)]] for column in plan.label_columns}
    table = _table(file, [ANSWER, *(title for each in titles.values() for own in each for title in own)], problems)
    found = {key: own for key, each in titles.items() for own in each[::-1] if set(own) <= set(table.cells)}
    # The Label page's file may be for a metric that the plan no longer checks.
    for wanted in (["candidate"], ["case"], *([] if ANSWER in table.cells else [list(plan.label_columns)])):
        if found.keys().isdisjoint(wanted):
            names, hint = series([*map(quoted, wanted)], last="or"), suggestion(wanted[0], table.header, "columns")
            raise refusal(table.name, f"a file of labels needs a column {names}. {hint}")
    rows = table.cells.index
    readings = {
        column: ValueColumn(found[column][0], unit_of_column(plan, column), source.values.get(column))
        for column in plan.label_columns
        if column in found
    }
    labels = as_numbers(table, readings, rows, problems).values.dropna(how="all")
    table = Table(table.name, table.header, table.cells.loc[labels.index], table.format)
    about = pd.DataFrame(
        {key: ids_from(table, found[key], key, problems).astype("str") for key in ("candidate", "case")}
    )
    for key, title in (("trial", found.get("trial", [""])[0]), (ANSWER, ANSWER)):
        about[key] = as_stripped_text(table.cells[title]) if title in table.cells else ""
    return LabelFile(file.input, about, labels)


def _table(file: File, titles: list[str], problems: Problems) -> Table:
    content = read_results(file, Source(), lambda _: None)
    if not isinstance(content, TableFile):
        raise refusal(file.name, "labels must be a plain table, with a row for each. Save them as CSV.")
    wanted = WantedColumns(list(dict.fromkeys(titles)))
    return content.sheets[content.chosen_sheet(file.name, None)](wanted, problems)
