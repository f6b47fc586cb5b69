"""The parts of a workbook as openpyxl asks for them, each measured before it is parsed."""

import io

from scorecard.base import limits
from scorecard.base.errors import LimitError, past_limit, refusal
from scorecard.base.memory import check_room
from scorecard.base.wording import printable
from scorecard.readers.archives import Zip

_ENTITY = (b"<!ENTITY", "!ENTITY".encode("utf-16-le"))  # one could expand a hundredfold
_BYTES_OF_A_MARK = 80  # in a tree, for each tag and each attribute
_CELLS_AND_TEXTS = (b"<c ", b"<c>", b"<c/", b"<si>", b"<si/")


def too_many_cells(name: str) -> LimitError:
    return past_limit(name, f"a workbook may span up to {limits.SHEET_CELLS:,} cells. Save the trials as CSV.")


class _Watched(io.BytesIO):
    """How much a parser keeps of a stream shows only as it goes."""

    place = ""

    def read(self, size: int | None = -1) -> bytes:
        before, data = self.tell(), super().read(size)
        if before // limits.MEGABYTE < self.tell() // limits.MEGABYTE:
            check_room(self.place)
        return data


class Parts:
    """In the place of openpyxl's ZipFile, which would unpack anything to any size."""

    filename = None

    def __init__(self, name: str, archive: Zip) -> None:
        self._name = name
        self._archive = archive
        self._cells: dict[str, int] = {}

    def namelist(self) -> list[str]:
        return self._archive.names

    def read(self, part: str) -> bytes:
        """One that is parsed whole, such as the styles."""
        if self._archive.size_of(part) > limits.WORKBOOK_PART_BYTES:
            most = limits.WORKBOOK_PART_BYTES // limits.MEGABYTE
            raise past_limit(self._place(part), f"this part may unpack to {most} MB. Save the trials as CSV.")
        data = self._checked(part)
        check_room(self._name, (data.count(b"<") + data.count(b"=")) * _BYTES_OF_A_MARK)
        return data

    def open(self, part: str, _mode: str = "r") -> io.BytesIO:
        """One that is parsed as a stream: a sheet, or the texts of all sheets."""
        data = self._checked(part)
        if part not in self._cells:
            self._cells[part] = sum(map(data.count, _CELLS_AND_TEXTS))
        if sum(self._cells.values()) > limits.SHEET_CELLS:
            raise too_many_cells(self._name)
        stream = _Watched(data)
        stream.place = self._name
        return stream

    def close(self) -> None:
        pass

    def _checked(self, part: str) -> bytes:
        data = self._archive.read(part)
        if any(spelling in data for spelling in _ENTITY):
            raise refusal(self._place(part), "it declares XML entities, as no workbook does. Save it again in Excel.")
        return data

    def _place(self, part: str) -> str:
        return f"{self._name}, {printable(part)}"
