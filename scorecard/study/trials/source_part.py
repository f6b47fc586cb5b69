"""The trials that one source takes from one table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import pandas as pd

from scorecard.base.categories import is_filled
from scorecard.base.notices.notice import Notice
from scorecard.base.precision import Flags
from scorecard.base.quantity import Spelling
from scorecard.plan.models.source import Source
from scorecard.readers.files import Input
from scorecard.readers.table import Table


class Side(NamedTuple):
    """Which of the two a part holds, where its table compares candidates."""

    is_first: bool
    human: "pd.Series[float]"  # what people gave this side, or NaN


@dataclass(frozen=True, eq=False, kw_only=True)
class SourcePart:
    """The trials that one source takes from one table. Its frames are indexed by the row in the table."""

    table: Table
    origin: Input
    source: Source
    trials: pd.DataFrame
    values: pd.DataFrame
    worded: dict[str, "pd.Index[int]"]
    spelling: Spelling
    knows_errors: "pd.Series[bool]"
    unread_errors: dict[str, "pd.Series[Any]"]  # the other columns that may hold errors, by title
    chosen_rows: "pd.Index[int]"  # by `where`, with those of excluded cases
    excluded: dict[str, int]  # the trials of each excluded case, as the plan calls it
    input_cases: frozenset[str]  # those that are known only by their input, excluded or not
    names_in_file: set[str]  # of the candidates that `where` chose, before `rename`
    candidates_before_where: set[str]
    notices: list[Notice]
    case_counts: "pd.Series[float] | None" = None  # of a summary's rows; NaN where the table does not say
    side: Side | None = None

    @property
    def is_checked(self) -> bool:
        """Whether it is a copy's table as Scorecard wrote it, whose questions were asked in the original."""
        return self.source.copy_of is not None and self.source.copy_of.sha256 == self.origin.sha256

    def candidates_in(self, rows: "pd.Index[int] | None" = None) -> tuple[str, ...]:
        names = self.trials["candidate"] if rows is None else self.trials["candidate"].loc[rows]
        return tuple(sorted(filter(None, names.unique())))

    def without(self, rows: "pd.Index[int]") -> Self:
        trials = self.trials.drop(index=rows)
        for _, column in trials.select_dtypes("category").items():
            trials[column.name] = column.cat.remove_unused_categories()
        return replace(
            self,
            trials=trials,
            values=self.values.drop(index=rows),
            worded={name: own.difference(rows) for name, own in self.worded.items()},
            knows_errors=self.knows_errors.drop(index=rows),
            unread_errors={title: own.drop(index=rows) for title, own in self.unread_errors.items()},
        )

    def noting(self, notices: Sequence[Notice]) -> Self:
        return replace(self, notices=[*self.notices, *notices])


def has_ids(trials: pd.DataFrame) -> Flags:
    """A row without ids has been reported. It may be a row of totals, so no other check should trust it."""
    return is_filled(trials["candidate"]) & is_filled(trials["case"])
