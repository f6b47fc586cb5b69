"""Bytes to text, in the encodings that editors, shells and spreadsheets write."""

import codecs
import re
from contextlib import suppress

from scorecard.sources.memory import check_room
from scorecard.study.errors import refusal

# How the files start that are no text.
GZIP = b"\x1f\x8b"
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
PARQUET = b"PAR1"

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = {
    ZIP[0]: "this is an Excel workbook or a zip archive, expected text. Check the path, and the plan's format.",
    b"\xd0\xcf\x11\xe0": "this is an old Excel workbook (.xls), or one with a password. Save it as a plain .xlsx.",
    GZIP: "this is a gzip archive. Unpack it first.",
}
_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")


def decode(name: str, data: bytes) -> tuple[str, list[str]]:
    """The text, and a note if its encoding had to be guessed."""
    for signature, message in _NOT_TEXT.items():
        if data.startswith(signature):
            raise refusal(name, message)
    check_room(name, len(data) * _width(data))
    declared = _evident_encoding(data)
    notes = []
    try:
        text = data.decode(declared or "utf-8")
    except UnicodeDecodeError as error:
        guess = None if declared else _guess(data)
        if not guess:
            line = data.count(b"\n", 0, error.start) + 1
            message = "this is not text in one known encoding. Save the file as UTF-8."
            raise refusal(f"{name}, line {line}", message) from None
        text = data.decode(guess)
        notes.append(f"{name} is not UTF-8 and was read as {guess}. If names look wrong, save it as UTF-8.")
    if "\0" in text:
        raise refusal(name, "this is a binary file, expected text. Save it as UTF-8.")
    if not text or text.isspace():
        raise refusal(name, "the file is empty. Check that it was saved or exported in full.")
    text = text.lstrip("\ufeff")
    if text[:100].lstrip().startswith("```"):
        raise refusal(name, "the file starts with a Markdown code fence. Remove the first and the last ``` line.")
    return text, notes


def _width(data: bytes) -> int:
    """One emoji makes Python hold every character of a text in four bytes."""
    return 4 if b"\xf0\x9f" in data else 1


def _evident_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if re.match(rb"([^\0]\0){2}", data):
        return "utf-16-le"
    return "utf-16-be" if re.match(rb"(\0[^\0]){2}", data) else None


def _guess(data: bytes) -> str | None:
    # Common Chinese characters are pairs of high bytes; Western accents stand alone among ASCII.
    with suppress(UnicodeDecodeError):
        data.decode("gb2312")
        return "GBK"
    # Part UTF-8 and part not: any guess would split one name into two.
    if _UTF8_SEQUENCE.search(data):
        return None
    with suppress(UnicodeDecodeError):
        data.decode("Windows-1252")
        return "Windows-1252"
    return None
