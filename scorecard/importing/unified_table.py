"""The one table that `scorecard import` writes."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorecard.base import columns, units
from scorecard.base.columns import KEYS, ROLES
from scorecard.base.errors import Problems
from scorecard.importing.free_text import holds_inputs, is_a_plain_value, is_free_text
from scorecard.importing.guessing import vocabulary
from scorecard.importing.guessing.profile import ColumnProfile, other_unit
from scorecard.importing.imported import ImportedResults
from scorecard.readers.cells.errors import NOT_RECORDED, is_of_a_provider, kind_of_error
from scorecard.readers.cells.number_spelling import is_number_like, plain_numbers
from scorecard.readers.cells.numbers import ValueColumn, as_numbers
from scorecard.readers.cells.texts import as_text, converted
from scorecard.readers.table import title_key
from scorecard.readers.tables.writing import with_trial_ids
from scorecard.study.trials.short_ids import short_ids_in
from scorecard.study.trials.source_part import SourcePart

_A_MESSAGE = "(a message)"
_WHOSE_ANSWER = re.compile(
    r"(model|llm|raw|actual|final|predicted|expected|reference|gold)(answer|output|response)|prediction"
)


class UnifiedTable(NamedTuple):
    table: pd.DataFrame
    withheld: list[str]  # the titles of the columns that were left out as free text


def unified_table(imported: ImportedResults, *, with_texts: bool) -> UnifiedTable:
    """A column that no trial has a value in is left out."""
    ids, cases = short_ids_in(imported.parts), imported.trials["case"]
    table = imported.trials[KEYS].assign(case=converted(cases, lambda case: ids.get(case, case)))
    table = with_trial_ids(table.astype("str"))
    values = imported.values.rename(columns=lambda name: f"value.{name}" if name in (*KEYS, "error") else name)
    errors = imported.trials["error"] if with_texts else converted(imported.trials["error"], kind_of_error)
    errors = errors.astype("str").where(imported.knows_errors, NOT_RECORDED)
    own = pd.DataFrame({"error": errors, columns.INPUT_DIGEST: imported.trials["input"].astype("str")})
    problems = Problems()
    others = [_other_columns(part, imported.of_other_candidates(part), with_texts, problems) for part in imported.parts]
    rest = pd.concat(others, ignore_index=True)
    problems.raise_if_any()
    rest = rest.fillna("").astype("str")
    rest = rest[[title for title, cells in rest.items() if (cells != "").any()]]
    withheld = [] if with_texts else _free_text(rest, imported)
    taken = {title_key(name) for name in (*KEYS, *values.columns, *own.columns)}
    rest = rest.drop(columns=withheld).rename(columns=lambda name: f"file.{name}" if title_key(name) in taken else name)
    extra = pd.DataFrame({title: _typed(cells) for title, cells in rest.items()})
    last = [title for title in columns.TEXTS if title in extra]
    digests = own[[columns.INPUT_DIGEST]] if (own[columns.INPUT_DIGEST] != "").any() else None
    parts = [
        table,
        values.dropna(axis="columns", how="all"),
        own["error"] if imported.knows_errors.any() else None,
        extra.drop(columns=last),
        digests,
        extra[last],
    ]
    return UnifiedTable(pd.concat([part for part in parts if part is not None], axis="columns"), withheld)


def _free_text(rest: pd.DataFrame, imported: ImportedResults) -> list[str]:
    """Whatever a plan or the candidates' names show anyway stays."""
    texts = {title for title in imported.case_columns if title in rest and holds_inputs(title, rest[title])}
    shown = set(imported.case_columns) - texts
    for part in imported.parts:
        named = part.source.columns
        texts |= _titled_as_texts(part)
        shown |= set() if part.source.rename else set(named.of("candidate"))
        shown |= {"latency_source"} if part.table.from_tool else set()
        shown -= set(named.of("case")) if part.input_cases else set()
    cases = imported.trials["case"]
    return [
        str(title)
        for title, cells in rest.items()
        if title not in shown and (title in texts or is_free_text(str(title), cells, cases))
    ]


def _titled_as_texts(part: SourcePart) -> set[str]:
    """Even a number is an answer there."""
    texts = columns.TEXTS if part.table.from_tool else vocabulary.TEXTS
    texts += tuple(title_key(title) for role in columns.ANSWERS for title in part.source.columns.named(role))
    return {
        title for title in part.table.header if title_key(title) in texts or _WHOSE_ANSWER.fullmatch(title_key(title))
    }


def _other_columns(part: SourcePart, foreign: set[str], with_texts: bool, problems: Problems) -> pd.DataFrame:
    """As text. Numbers that only the file's own decimal mark explains are written plainly."""
    source, table = part.source, part.table
    ids = [
        source.columns.of(role) for role in ROLES if source.columns.named(role) or role != "error" or table.from_tool
    ]
    used = {title_key(titles[0]) for titles in ids if len(titles) == 1} - {"input", "question"}
    used -= set(map(title_key, source.columns.of("case"))) if part.input_cases and not table.from_tool else set()
    read = {name: source.column_of(name) for name in part.values.columns}
    # A grade that success was taken from stays, with its partial credit.
    used |= {
        title_key(title)
        for name, title in read.items()
        if not (name == columns.SUCCESS and name in source.values and source.values[name].map)
    }
    used |= set(map(title_key, foreign))
    titles = [title for title in dict.fromkeys(table.header) if title in table.cells and title_key(title) not in used]
    rest = {title: as_text(table.cells[title]).astype("str").loc[part.trials.index] for title in titles}
    for title, errors in () if with_texts else part.unread_errors.items():
        rest |= {title: _without_messages(rest[title], errors)} if title in rest else {}
    left_out = set() if with_texts else _titled_as_texts(part)
    found_readings = (_reading(title, cells) for title, cells in rest.items() if title not in left_out)
    readings = {} if table.from_tool else dict(filter(None, found_readings))
    if readings:
        # The columns that were read help to decide the decimal mark. Their faults are not ours to report.
        others = {f"\0{name}": ValueColumn(title) for name, title in read.items() if title in table.cells}
        numbers = as_numbers(table, readings | others, part.trials.index, found := Problems()).values
        for problem in found.error().problems:
            if any(problem.place.endswith(f"column {reading.column}") for reading in readings.values()):
                problems.add(problem.place, problem.message, problem.fix_to_type)
        renamed = {reading.column: name for name, reading in readings.items()}
        rest = {
            renamed.get(title, title): as_text(numbers[renamed[title]]).astype("str") if title in renamed else cells
            for title, cells in rest.items()
        }
    return pd.DataFrame(rest, index=part.trials.index)


def _without_messages(cells: "pd.Series[str]", errors: "pd.Series[Any]") -> "pd.Series[str]":
    """A column that may hold errors, which the plan does not read. A plan over the table must still ask about it."""

    def kind(error: str) -> str:
        return kind_of_error(error) if is_of_a_provider(error) else error and _A_MESSAGE

    is_plain = cells.isin(list(filter(is_a_plain_value, cells.unique())))
    return cells.where(is_plain, converted(errors, kind).astype("str"))


def _reading(title: str, cells: "pd.Series[str]") -> tuple[str, ValueColumn] | None:
    """For a column of numbers that are not all plain: its name, with the unit that its cells lose."""
    distinct = pd.Index(cells[cells != ""].unique(), dtype="str")
    unusual = distinct[plain_numbers(distinct).isna().to_numpy()]
    if not any(text[-1:].isdigit() or text[:1].isdigit() for text in unusual) or not all(map(is_number_like, unusual)):
        return None
    unit = other_unit(title, ColumnProfile.of(cells))
    return (title if not unit or units.split_title(title)[1] else f"{title} ({unit})"), ValueColumn(title, unit)


def _typed(cells: "pd.Series[str]") -> "pd.Series[Any]":
    """Numbers or booleans, if that changes no cell: `007` and `1.10` stay text."""
    filled = cells[cells != ""]
    if filled.isin(["true", "false"]).all():
        return cells.map({"true": True, "false": False}).astype("boolean")
    distinct = pd.Series(filled.unique(), dtype="str")
    numbers = pd.to_numeric(distinct.where(distinct.str.len() < 30), errors="coerce").astype(float)
    if (
        np.isfinite(numbers).all()
        and (as_text(distinct.astype(float)).astype("str") == distinct.str.removesuffix(".0")).all()
    ):
        return cells.where(cells != "").astype(float)
    return cells
