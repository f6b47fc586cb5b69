"""The parts of a workbook, each measured before openpyxl parses it."""

import io
import re
import zipfile

from scorecard.base import limits
from scorecard.base.errors import LimitError, past_limit, refusal
from scorecard.base.wording import printable
from scorecard.readers.archives import Zip

_ENTITY = (b"<!ENTITY", "!ENTITY".encode("utf-16-le"))  # one could expand a hundredfold
_STRICT = b"purl.oclc.org/ooxml/spreadsheetml"
_CELLS_AND_TEXTS = (b"<c ", b"<c>", b"<c/", b"<si>", b"<si/")
# A sheet and the list of texts are parsed as streams. Any other part is held whole, at many times its size.
_IS_STREAMED = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:\w+:)?(?:worksheet|sst)[\s>]")
_NOT_NEEDED = re.compile(
    r"(?i)docProps/thumbnail|customXml/|xl/(media/|embeddings/|model/|pivotCache/|externalLinks/|calcChain|vbaProject)"
)


def too_many_cells(name: str) -> LimitError:
    return past_limit(name, f"a workbook may span up to {limits.SHEET_CELLS:,} cells. Save the trials as CSV.")


def measured_copy(name: str, archive: Zip) -> io.BytesIO:
    """An uncompressed copy for openpyxl, which would unpack the original to any size."""
    archive.check_size(limits.UNPACKED_BYTES)
    copy, cells = io.BytesIO(), 0
    with zipfile.ZipFile(copy, "w") as parts:
        for part in archive.names:
            data = b"" if _NOT_NEEDED.match(part) else _checked(f"{name}, {printable(part)}", archive, part)
            if (cells := cells + sum(map(data.count, _CELLS_AND_TEXTS))) > limits.SHEET_CELLS:
                raise too_many_cells(name)
            parts.writestr(part, data)
    return copy


def _checked(place: str, archive: Zip, part: str) -> bytes:
    data = archive.read(part)
    if len(data) > limits.WORKBOOK_PART_BYTES and not _IS_STREAMED.match(data):
        most = limits.WORKBOOK_PART_BYTES // limits.MEGABYTE
        raise past_limit(place, f"this part may unpack to {most} MB. Save the trials as CSV.")
    if part == "xl/workbook.xml" and _STRICT in data:
        message = 'this workbook was saved as a "Strict Open XML Spreadsheet", which Scorecard does not read.'
        raise refusal(place.removesuffix(f", {part}"), f'{message} In Excel, choose Save As, then "Excel Workbook".')
    if any(spelling in data for spelling in _ENTITY):
        raise refusal(place, "it declares XML entities, as no workbook does. Save it again in Excel.")
    return data
