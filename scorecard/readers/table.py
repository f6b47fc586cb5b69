"""What every table reader gives, and how the plan's column names are found in a header."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import pandas as pd

from scorecard.base import limits
from scorecard.base.columns import COLUMN_TITLE, FILE_NAME, INPUT_DIGEST
from scorecard.base.errors import LimitError, past_limit, refusal
from scorecard.base.notices import notes
from scorecard.base.notices.notice import Notice
from scorecard.base.wording import printable, quoted, series
from scorecard.plan.models.fields import as_word

ONLY_A_HEADER = "there is a header but no trials below it. Export it again, or leave it out."
_OPTIONAL = ("trial", "error", INPUT_DIGEST)


class WantedColumns(NamedTuple):
    """The columns to read of a table."""

    names: Sequence[str]
    # Also every other column, under its own title. Where two share a title, neither is read.
    and_the_rest: bool = False
    hints: Collection[str] = ()  # other titles by which to know the header
    trial_ids: Collection[str] = ()  # those of the names whose cells may all differ
    if_there: Callable[[str], bool] = lambda _: False  # other titles, whose columns are read under their own title


@dataclass(frozen=True, eq=False)
class Table:
    """The cells of one file or sheet, whatever its format."""

    name: str
    header: list[str]
    # The wanted columns that were found, under the plan's names. The index is the row as users count it.
    cells: pd.DataFrame
    format: str
    start: bytes | None = None  # a digest of how the file starts, the same in any encoding and with any line ends
    decimal_point_is_usual: bool = True
    notices: list[Notice] = field(default_factory=list)
    questions: Sequence[tuple[Notice, "pd.Index[int]"]] = ()  # a tool's: each about some titles, with its rows
    hidden: "pd.Index[int]" = field(default_factory=lambda: pd.Index([], dtype="int64"))  # rows
    uncalculated: Mapping[str, "pd.Index[int]"] = field(default_factory=dict)  # by column: formulas without a result
    inherited: frozenset[str] = frozenset()  # the columns that nested records have from above, such as a run's total
    is_one_object: bool = False  # a JSON document that sums up one run
    from_tool: bool = False
    input_cases: frozenset[str] = frozenset()  # a tool's: those whose names are made from their input
    records_errors: bool = False  # in our own column `error`, which then needs no mapping
    judged: frozenset[str] = frozenset()  # a tool's: the columns of `cells` that a model scored, in whole or in part
    # Of a tidy table that was widened, by metric: the row in the file that each of its cells came from.
    rows_of: Mapping[str, "pd.Series[int]"] = field(default_factory=dict)
    rows_in_file: int = 0  # of such a table
    columns_of: Mapping[object, str] = field(default_factory=dict)  # of a transposed one: where each row came from

    def place(self, row: object, column: str) -> str:
        title = printable(self.columns_of.get(row, column))
        if column not in self.rows_of and self.columns_of:
            return f"{self.name}, column {title}"
        row = self.rows_of[column].get(row, row) if column in self.rows_of else row
        return f"{self.name}, row {row}, column {title}"


def title_key(title: str) -> str:
    """Equal for `Latency (ms)`, `latencyMs` and `latency_ms`."""
    return title if title in (FILE_NAME, COLUMN_TITLE) else re.sub(r"[-()\[\]?]", "", as_word(title))


def title_stem(title: str) -> str:
    """Equal for `usage.total_tokens` and `Total tokens`."""
    return title_key(title.rpartition(".")[2])


def titled(table: Table, stems: Sequence[str], *, but: Iterable[str] = ()) -> list[str]:
    """The columns that were read and have one of those stems, likeliest first."""
    found = titled_like(table, lambda title: title_stem(title) in stems, but=but)
    return sorted(found, key=lambda title: (stems.index(title_stem(title)), len(title)))


def titled_like(table: Table, fits: Callable[[str], bool], *, but: Iterable[str] = ()) -> list[str]:
    found, taken = dict[str, str](), set(map(title_key, but))
    for title in table.cells.columns:
        if fits(title) and title_key(title) not in taken and title not in table.inherited:
            found.setdefault(title_key(title), title)
    return sorted(found.values())


def locate_columns(name: str, header: Sequence[str], wanted: WantedColumns) -> dict[str, int]:
    """The position of each wanted column that exists. The exact spelling wins over another case or spacing."""
    if len(header) > limits.COLUMNS:
        raise past_limit(name, f"a table may have up to {limits.COLUMNS:,} columns. Remove those that are not needed.")
    spellings: list[Callable[[str], str]] = [str.strip, as_word, title_key]
    places: list[dict[str, list[int]]] = [defaultdict(list) for _ in spellings]
    for position, title in enumerate(header):
        for spelling, found in zip(spellings, places, strict=True):
            found[spelling(title)].append(position)
    positions = {}
    for column in wanted.names:
        tiers = (found.get(spelling(column)) for spelling, found in zip(spellings, places, strict=True))
        # A column that is only looked for by default takes no loose spelling: `Trial?` is no trial id.
        matches = next(filter(None, islice(tiers, 2 if column in _OPTIONAL else None)), [])
        if len(matches) > 1:
            rivals = series([f"{quoted(header[position])} (column {position + 1})" for position in matches])
            raise refusal(name, f"{rivals} could each be the column {quoted(column)}. Rename all but one.")
        if matches and header[matches[0]].strip():
            positions[column] = matches[0]
    own = {title: at[0] for title, at in places[0].items() if title and len(at) == 1}
    if wanted.and_the_rest:
        return own | positions
    return positions | {
        title: at for title, at in own.items() if at not in positions.values() and wanted.if_there(title)
    }


def titles_of(header: Iterable[str]) -> list[str]:
    return [title.strip() for title in header if title.strip()]


def rows_above_header(name: str, skipped: int, header_row: int) -> list[Notice]:
    return [Notice(notes.ABOVE_HEADER, file=name, count=skipped, number=header_row)] if skipped else []


def too_many_rows(name: str) -> LimitError:
    return past_limit(name, f"a study may hold up to {limits.TRIALS:,} trials. Use fewer, or split the study.")
