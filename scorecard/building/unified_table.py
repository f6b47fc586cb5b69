"""The one table that `scorecard import` writes."""

from typing import Any

import numpy as np
import pandas as pd

from scorecard.building import vocabulary
from scorecard.building.imports import Imported
from scorecard.building.profile import Profile, other_unit
from scorecard.building.table_files import with_trial_ids
from scorecard.sources.cells import as_text
from scorecard.sources.error_cells import NOT_RECORDED
from scorecard.sources.number_spelling import is_number_like, plain_numbers
from scorecard.sources.numbers import Reading, as_numbers
from scorecard.sources.part import Part
from scorecard.sources.table import squashed
from scorecard.study import cell_units, columns
from scorecard.study.columns import KEYS, ROLES
from scorecard.study.errors import Problems


def unified_table(imported: Imported, *, with_texts: bool) -> pd.DataFrame:
    """A column that no trial has a value in is left out."""
    table = with_trial_ids(imported.trials[KEYS].astype("str"))
    values = imported.values.rename(columns=lambda name: f"value.{name}" if name in (*KEYS, "error") else name)
    errors = imported.trials["error"].astype("str").where(imported.knows_errors, NOT_RECORDED)
    own = pd.DataFrame({"error": errors, columns.INPUT_DIGEST: imported.trials["input"].astype("str")})
    problems = Problems()
    rest = pd.concat([_other_columns(part, with_texts, problems) for part in imported.parts], ignore_index=True)
    problems.raise_if_any()
    taken = {squashed(name) for name in (*KEYS, *values.columns, *own.columns)}
    rest = rest.fillna("").rename(columns=lambda title: f"file.{title}" if squashed(title) in taken else title)
    extra = pd.DataFrame({title: _typed(cells.astype("str")) for title, cells in rest.items() if (cells != "").any()})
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
    return pd.concat([part for part in parts if part is not None], axis="columns")


def _other_columns(part: Part, with_texts: bool, problems: Problems) -> pd.DataFrame:
    """As text. Numbers that only the file's own decimal mark explains are written plainly."""
    source, table = part.source, part.table
    ids = [
        source.columns.of(role) for role in ROLES if source.columns.named(role) or role != "error" or table.from_tool
    ]
    used = {squashed(titles[0]) for titles in ids if len(titles) == 1} - {"input", "question"}
    read = {name: source.column_of(name) for name in part.values.columns}
    # A grade that success was taken from stays, with its partial credit.
    used |= {
        squashed(title)
        for name, title in read.items()
        if not (name == columns.SUCCESS and name in source.values and source.values[name].map)
    }
    titles = [title for title in dict.fromkeys(table.header) if title in table.cells and squashed(title) not in used]
    if not with_texts:
        texts: tuple[str, ...] = columns.TEXTS if table.from_tool else vocabulary.TEXTS
        texts += tuple(squashed(title) for role in columns.ANSWERS for title in source.columns.named(role))
        parts_of_ids = {title for each in ids if len(each) > 1 for title in each}
        titles = [title for title in titles if squashed(title) not in texts or title in parts_of_ids]
    rest = {title: as_text(table.cells[title]).astype("str").loc[part.trials.index] for title in titles}
    readings = {} if table.from_tool else dict(filter(None, (_reading(title, cells) for title, cells in rest.items())))
    if readings:
        # The columns that were read help to decide the decimal mark. Their faults are not ours to report.
        others = {f"\0{name}": Reading(title) for name, title in read.items() if title in table.cells}
        numbers = as_numbers(table, readings | others, part.trials.index, found := Problems()).values
        for problem in found.error().problems:
            if any(problem.place.endswith(f"column {reading.column}") for reading in readings.values()):
                problems.add(problem.place, problem.message)
        renamed = {reading.column: name for name, reading in readings.items()}
        rest = {
            renamed.get(title, title): as_text(numbers[renamed[title]]).astype("str") if title in renamed else cells
            for title, cells in rest.items()
        }
    return pd.DataFrame(rest, index=part.trials.index)


def _reading(title: str, cells: "pd.Series[str]") -> tuple[str, Reading] | None:
    """For a column of numbers that are not all plain: its name, with the unit that its cells lose."""
    distinct = pd.Index(cells[cells != ""].unique(), dtype="str")
    unusual = distinct[plain_numbers(distinct).isna().to_numpy()]
    if not any(text[-1:].isdigit() or text[:1].isdigit() for text in unusual) or not all(map(is_number_like, unusual)):
        return None
    unit = other_unit(title, Profile.of(cells))
    return (title if not unit or cell_units.split_title(title)[1] else f"{title} ({unit})"), Reading(title, unit)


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
