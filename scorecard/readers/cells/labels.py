"""A predicted label against the true one."""

from typing import Any

import pandas as pd

from scorecard.readers.cells.texts import comparable, converted


def as_label(cell: str) -> str:
    """Only an empty cell is no label, since `none` and `NA` are usual names of a class."""
    return comparable(cell).casefold()


def are_equal(predicted: "pd.Series[Any]", expected: "pd.Series[Any]") -> "pd.Series[float]":
    """1 or 0, and unknown where no label is expected. No prediction is a wrong one."""
    given, wanted = (converted(cells, as_label).astype("str") for cells in (predicted, expected))
    return (given == wanted).astype(float).where(wanted != "")
