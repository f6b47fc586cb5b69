"""What every table reader gives, and how the plan's column names are found in a header."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import pandas as pd

from scorecard.study import limits
from scorecard.study.errors import ScorecardError, refusal
from scorecard.study.fields import as_word
from scorecard.study.wording import printable, quoted, series


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    header: list[str]
    # The wanted columns that were found, under the plan's names. The index is the row as users count it.
    cells: pd.DataFrame
    content: bytes | None = None  # a digest of the text, the same in any encoding and with any line ends
    decimal_point_is_usual: bool = True
    notes: list[str] = field(default_factory=list)

    def place(self, row: object, column: str) -> str:
        return f"{self.name}, row {row}, column {printable(column)}"


def locate(name: str, header: Sequence[str], wanted: Collection[str]) -> dict[str, int]:
    """The position of each wanted column that exists. The exact spelling wins over another case or spacing."""
    words = [as_word(title) for title in header]
    positions = {}
    for column in wanted:
        word = as_word(column)
        exact = [position for position, title in enumerate(header) if title.strip() == column]
        matches = exact or [position for position, other in enumerate(words) if other == word]
        if len(matches) > 1:
            rivals = series([f"{quoted(header[position])} (column {position + 1})" for position in matches])
            raise refusal(name, f"{rivals} could each be the column {quoted(column)}. Rename all but one.")
        if matches:
            positions[column] = matches[0]
    return positions


def too_many_rows(name: str) -> ScorecardError:
    return refusal(name, f"a study may hold up to {limits.TRIALS:,} trials. Use fewer, or split the study.")
