"""What a reader of one format is, what it is given, and what it gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from scorecard.base.errors import Problems, ScorecardError, refusal
from scorecard.base.notices.notice import Notice
from scorecard.base.wording import no_such, quoted, series
from scorecard.plan.models.fields import folded
from scorecard.plan.models.source import Source
from scorecard.readers.archives import Zip
from scorecard.readers.documents.json_values import first_of_many, looks_like_json, read_values, rows_of
from scorecard.readers.files import File
from scorecard.readers.memo import Memo
from scorecard.readers.sizes import check_json_size
from scorecard.readers.table import Table, WantedColumns
from scorecard.readers.text import ZIP, decode
from scorecard.readers.tools.run import Run

TableReader = Callable[[WantedColumns, Problems], Table]


@dataclass(frozen=True, eq=False, repr=False)
class Content:
    """A file of results. It is decoded or parsed once, when the first reader asks, and is empty if it is no such."""

    name: str
    stem: str  # the name without its folders and its ending
    data: bytes  # out of its gzip, if it had one
    source: Source
    beside: Callable[[str], File | None]  # opens another file of the study by its name
    is_unplanned: bool = False  # so that a reader may guess what a plan would say
    memo: Memo = field(default_factory=Memo)  # only for what is the same under any plan

    @cached_property
    def archive(self) -> Zip | None:
        return Zip(self.name, self.data) if self.data.startswith(ZIP) else None

    @property
    def _decoded(self) -> tuple[str, list[Notice]]:
        return self.memo.get("text", self._decode)

    def _decode(self) -> tuple[str, list[Notice]]:
        try:
            return decode(self.name, self.data)
        except ScorecardError:  # it may be in a binary format
            return "", []

    @property
    def text(self) -> str:
        return self._decoded[0]

    @property
    def notices(self) -> list[Notice]:
        """On the encoding of its text."""
        return self._decoded[1]

    @property
    def json_values(self) -> dict[int, Any]:
        """By the line on which each starts."""
        return self.memo.get("json", self._read_json)

    def _read_json(self) -> dict[int, Any]:
        return read_values(self.name, self.text) if self.is_json else {}

    @cached_property
    def is_json(self) -> bool:
        """By its start, without parsing it."""
        if looks_like_json(self.data[:1000].decode(errors="ignore")):
            check_json_size(self.name, len(self.data))  # before the text doubles what it takes
        return looks_like_json(self.text)

    @property
    def has_many_lines(self) -> bool:
        """Whether it starts as large JSON Lines do. Its format is then told by the first of them."""
        return self._first_of_many is not None

    @cached_property
    def _first_of_many(self) -> dict[str, Any] | None:
        return first_of_many(self.text) if self.is_json else None

    @cached_property
    def json_rows(self) -> dict[int, Any]:
        return rows_of(self.json_values)

    @property
    def json_document(self) -> Any:
        """The only value, or None for JSON Lines."""
        is_one = not self.has_many_lines and len(self.json_values) == 1
        return next(iter(self.json_values.values())) if is_one else None

    @property
    def first_json_row(self) -> Any:
        return self._first_of_many if self.has_many_lines else next(iter(self.json_rows.values()), None)


@dataclass(frozen=True)
class TableFile:
    """A file whose rows are trials. Only the columns that are wanted are then read."""

    sheets: Mapping[str | None, TableReader]  # a format without sheets has one, under None
    choices: Sequence[str] = ()  # the sheets that could hold trials
    records: str | None = None  # the path at which they were found in a document

    @property
    def has_sheets(self) -> bool:
        return None not in self.sheets

    def chosen_sheet(self, name: str, sheet: str | None) -> str | None:
        """The one that is asked for, or else the only choice. `name` is the file's."""
        if not self.has_sheets:
            return None
        titles = list(filter(None, self.sheets))
        if sheet is not None:
            if title := next((title for title in titles if folded(title.strip()) == folded(sheet)), None):
                return title
            raise refusal(name, no_such("sheet", sheet, titles))
        if len(self.choices) > 1:
            raise refusal(
                name,
                f"the sheets {series([quoted(title) for title in self.choices], most=20)} could each hold the "
                "trials. Say which do.",
                "Choose with --sheet, once for each, or with sheet in the plan.",
            )
        if not self.choices:
            raise refusal(name, "no sheet has a header with rows below it. Check that it is the right file.")
        return self.choices[0]


@dataclass(frozen=True)
class ToolFile:
    """An evaluation tool's file. It becomes a table once all such files are known, since they may hold copies."""

    runs: list[Run]
    notices: list[Notice] = field(default_factory=list)
    companions: list[File] = field(default_factory=list)  # other files that were read for it


@dataclass(frozen=True)
class NoTrials:
    """A file that describes a run and holds none of its trials."""

    why: str
    fix_to_type: str = ""


ResultFile = TableFile | ToolFile | NoTrials


class Reader(Protocol):
    """A module with these four names. It is listed in `formats.py`."""

    @property
    def FORMAT(self) -> str:
        """The word for it in a plan."""

    @property
    def SUFFIXES(self) -> Sequence[str]:
        """By which its files are found in a folder. What a file holds is told by its content alone."""

    def matches(self, content: Content) -> bool: ...

    def read(self, content: Content) -> ResultFile: ...
