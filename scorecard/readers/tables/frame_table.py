"""A DataFrame as a table of trials, and the canonical CSV that stands for it among the inputs."""

import re

import pandas as pd

from scorecard.base import limits
from scorecard.base.errors import refusal
from scorecard.readers.cells.texts import as_text
from scorecard.readers.files import File
from scorecard.readers.table import Table, WantedColumns, locate_columns, too_many_rows

NAME = "DataFrame"
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def flattened(frame: pd.DataFrame) -> pd.DataFrame:
    """With its named index levels as columns, and its rows numbered from 1."""
    if frame.empty:
        raise refusal(NAME, "it is empty, expected one row for each trial.")
    if len(frame) > limits.TRIALS:
        raise too_many_rows(NAME)
    levels = [at for at, name in enumerate(frame.index.names) if name is not None and name not in frame.columns]
    from_index = [pd.Series(frame.index.get_level_values(at)) for at in levels]
    frame = pd.concat([*from_index, frame.reset_index(drop=True)], axis="columns")
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def read_frame(frame: pd.DataFrame, wanted: WantedColumns) -> tuple[Table, File]:
    frame = flattened(frame)
    header = [str(title) for title in frame.columns]
    found = {column: frame.iloc[:, position] for column, position in locate_columns(NAME, header, wanted).items()}
    return Table(NAME, header, pd.DataFrame(found, index=frame.index), NAME), File(NAME, _canonical_csv(frame, header))


def _canonical_csv(frame: pd.DataFrame, header: list[str]) -> bytes:
    """Approvals bind to the digest of these bytes, so they never change: see docs/reference/json.md."""
    order = sorted(range(len(header)), key=header.__getitem__)
    columns = [as_text(frame.iloc[:, position]).map(_cell).tolist() for position in order]
    lines = sorted(",".join(cells) for cells in zip(*columns, strict=True))
    return "".join(f"{line}\n" for line in [",".join(_cell(header[at]) for at in order), *lines]).encode()


def _cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
