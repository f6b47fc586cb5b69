"""A table as the bytes of a CSV or Parquet file."""

import codecs
from typing import Any

import pandas as pd

from scorecard.readers.cells.texts import as_text
from scorecard.readers.tables.spreadsheet_guard import guarded


def with_trial_ids(table: pd.DataFrame) -> pd.DataFrame:
    """Numbers the trials that have no id, since an empty cell would not read back."""
    if not (unnumbered := table["trial"] == "").any():
        return table
    ordinals = (table[unnumbered].groupby(["candidate", "case"]).cumcount() + 1).astype("str")
    while ordinals.isin(table["trial"][~unnumbered]).any():
        ordinals = "row-" + ordinals
    return table.assign(trial=table["trial"].mask(unnumbered, ordinals))


def as_csv(table: pd.DataFrame) -> bytes:
    """Excel opens it as UTF-8 and runs none of it, and it reads back here unchanged."""
    columns = [_cells(table.iloc[:, position]) for position in range(table.shape[1])]
    rows = [[_quoted(str(title)) for title in table.columns], *zip(*columns, strict=True)]
    return codecs.BOM_UTF8 + "".join(",".join(cells) + "\n" for cells in rows).encode()


def _cells(column: "pd.Series[Any]") -> list[str]:
    texts = as_text(column)
    is_text = not pd.api.types.is_numeric_dtype(column)
    spellings = [_quoted(text) if is_text and text else text for text in texts.cat.categories]
    return [spellings[code] for code in texts.cat.codes.tolist()]


def _quoted(text: str) -> str:
    return '"' + guarded(text).replace('"', '""') + '"'


def as_parquet(table: pd.DataFrame) -> bytes:
    return table.to_parquet(index=False)
