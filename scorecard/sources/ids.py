"""The names that say which trial a row is: from one column, from several, or from the file's name."""

import re
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard.sources.cells import as_names, converted
from scorecard.sources.table import Table
from scorecard.study.errors import Problems
from scorecard.study.wording import quoted

_BETWEEN_PARTS = " / "
_SUFFIXES = re.compile(r"(?i)(?<=.)(\.(csv|tsv|txt|xlsx|xlsm|parquet|jsonl?|ndjson|eval))?(\.gz)?$")


def file_stem(name: str) -> str:
    """`runs/gpt-3.5.jsonl.gz` is `gpt-3.5`."""
    return _SUFFIXES.sub("", name.rpartition("/")[2])


def constant(text: str, rows: "pd.Index[int]") -> "pd.Series[Any]":
    return pd.Series(text, index=rows, dtype="str").astype("category")


def ids_from(table: Table, columns: list[str], role: str, problems: Problems) -> "pd.Series[Any]":
    if len(columns) == 1:
        return as_names(table, columns[0], role, problems)
    parts = pd.DataFrame({at: converted(table.cells[column], str.strip) for at, column in enumerate(columns)})
    spelled: dict[str, tuple[str, ...]] = {}
    names = []
    for row, *cells in parts.drop_duplicates().itertuples():
        names.append(name := _BETWEEN_PARTS.join(filter(None, cells)))
        if spelled.setdefault(name, tuple(cells)) != tuple(cells):
            message = f"these cells and other ones both join to the {role} {quoted(name)}. Change one of them."
            problems.add(table.place(row, " and ".join(columns)), message)
    positions = parts.groupby(list(parts.columns), observed=True, sort=False).ngroup().to_numpy()
    title = " and ".join(columns)
    joined = pd.DataFrame({title: pd.Series(names, dtype="str").take(positions).set_axis(parts.index)})
    return as_names(replace(table, cells=joined), title, role, problems)
