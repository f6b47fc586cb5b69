"""A DataFrame as a table of trials, and the canonical CSV that stands for it among the inputs."""

import re
from collections.abc import Collection

import pandas as pd

from scorecard.sources.cells import as_text
from scorecard.sources.files import File
from scorecard.sources.table import Table, locate, too_many_rows
from scorecard.study import limits

NAME = "DataFrame"
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def read_frame(frame: pd.DataFrame, wanted: Collection[str]) -> tuple[Table, File]:
    if len(frame) > limits.TRIALS:
        raise too_many_rows(NAME)
    named_levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
    if named_levels:
        frame = frame.reset_index(level=named_levels)
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    header = [str(title) for title in frame.columns]
    found = {column: frame.iloc[:, position] for column, position in locate(NAME, header, wanted).items()}
    return Table(NAME, header, pd.DataFrame(found, index=frame.index)), File(NAME, _canonical_csv(frame, header))


def _canonical_csv(frame: pd.DataFrame, header: list[str]) -> bytes:
    """Approvals bind to the digest of these bytes, so they never change: see docs/result.md."""
    order = sorted(range(len(header)), key=header.__getitem__)
    columns = [as_text(frame.iloc[:, position]).map(_cell).tolist() for position in order]
    lines = sorted(",".join(cells) for cells in zip(*columns, strict=True))
    return "".join(f"{line}\n" for line in [",".join(_cell(header[at]) for at in order), *lines]).encode()


def _cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
