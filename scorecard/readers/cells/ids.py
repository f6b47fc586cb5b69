"""The names that say which trial a row is: from one column, from several, or from the file's name."""

import hashlib
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from scorecard.base import limits
from scorecard.base.categories import TEXT
from scorecard.base.errors import Problems
from scorecard.base.wording import quoted
from scorecard.readers.cells.arrow_texts import may_be_no_name
from scorecard.readers.cells.texts import as_name, as_names, as_stripped_text, as_text, converted
from scorecard.readers.table import Table

_BETWEEN_PARTS = " / "
_FEW_IDS = 1_000
_START_OF_A_PROMPT = 80
_OF_AN_ID = re.compile(r"(?i)^case$|id$")


def constant(text: str, rows: "pd.Index[int]") -> "pd.Series[Any]":
    categories = pd.Index([text] if len(rows) else [], dtype=TEXT)
    return pd.Series(pd.Categorical.from_codes(np.zeros(len(rows), np.int8), categories), index=rows, copy=False)


def trial_ids(table: Table, columns: list[str], problems: Problems) -> "pd.Series[Any]":
    """Ids that may all differ stay text, since making categories of millions takes minutes."""
    ids = table.cells[columns[0]]
    if len(columns) == 1 and ids.dtype.kind in "iu" and not ids.hasnans and ids.iloc[:100_000].nunique() > _FEW_IDS:
        return as_stripped_text(ids)
    if len(columns) > 1 or ids.dtype != "str":
        return ids_from(table, columns, "trial", problems)
    ids = ids.fillna("") if ids.hasnans else ids
    if (doubtful := may_be_no_name(ids)).any():
        names = as_names(replace(table, cells=ids[doubtful].to_frame()), columns[0], "trial", problems)
        ids = ids.copy()
        ids[doubtful] = names.astype("str").array
    return ids


def ids_from(table: Table, columns: list[str], role: str, problems: Problems) -> "pd.Series[Any]":
    if role == "case":
        prompts = {title: _as_case(table.cells[title]) for title in columns if not _OF_AN_ID.search(title)}
        table = replace(table, cells=table.cells.assign(**prompts))
    if len(columns) == 1:
        return as_names(table, columns[0], role, problems)
    parts = pd.DataFrame({at: converted(table.cells[column], as_name) for at, column in enumerate(columns)})
    spelled: dict[str, tuple[str, ...]] = {}
    names = []
    for row, *cells in parts.drop_duplicates().itertuples():
        names.append(name := _BETWEEN_PARTS.join(filter(None, cells)))
        if spelled.setdefault(name, tuple(cells)) != tuple(cells):
            message = f"these cells and other ones both join to the {role} {quoted(name)}. Change one of them."
            problems.add(table.place(row, " and ".join(columns)), message)
    positions = parts.groupby(list(parts.columns), observed=True, sort=False).ngroup().to_numpy()
    title = " and ".join(columns)
    joined = pd.DataFrame({title: pd.Series(names, dtype=TEXT).take(positions).set_axis(parts.index)})
    return as_names(replace(table, cells=joined), title, role, problems)


def _as_case(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    """A prompt that is too long for a name, or has several lines, goes by its start and a digest of the whole."""

    def name(cell: str) -> str:
        text = as_name(cell.replace("\r\n", "\n").replace("\r", "\n"))
        if len(text) <= limits.NAME_LENGTH and not re.search("[\n\t]", text):
            return cell
        return f"{' '.join(text[:_START_OF_A_PROMPT].split())} #{hashlib.sha256(text.encode()).hexdigest()[:12]}"

    texts = as_text(cells)
    return converted(texts, name) if may_be_no_name(texts.cat.categories).any() else texts
