"""Bytes to text, in the encodings that editors, shells and spreadsheets write."""

import chardet

from scorecard.base.errors import refusal
from scorecard.base.notices import notes
from scorecard.base.notices.notice import Notice

# How the files start that are no text.
GZIP = b"\x1f\x8b"
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
PARQUET = b"PAR1"
_NOT_TEXT = {
    ZIP[0]: "this is an Excel workbook or a zip archive, expected text. Check the path, and the plan's format.",
    b"\xd0\xcf\x11\xe0": "this is an old Excel workbook (.xls), or one with a password. Save it as a plain .xlsx.",
    GZIP: "this is a gzip archive. Unpack it first.",
}
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030", "cp932")


def encoding_of(data: bytes) -> str | None:
    """None for what is no text."""
    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS, prefer_superset=False)
    return found["encoding"]


def decode(name: str, data: bytes) -> tuple[str, list[Notice]]:
    """The text, and a note if its encoding had to be guessed."""
    for signature, message in _NOT_TEXT.items():
        if data.startswith(signature):
            raise refusal(name, message)
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding) if encoding else "\0"
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise refusal(
            f"{name}, line {line}", "this is not text in one known encoding. Save the file as UTF-8."
        ) from None
    if "\0" in text:
        raise refusal(name, "this is a binary file, expected text. Save it as UTF-8.")
    if not text or text.isspace():
        raise refusal(name, "the file is empty. Check that it was saved or exported in full.")
    text = text.lstrip("\ufeff")
    if text[:100].lstrip().startswith("```"):
        raise refusal(name, "the file starts with a Markdown code fence. Remove the first and the last ``` line.")
    is_guessed = not str(encoding).lower().startswith(("ascii", "utf"))
    return text, [Notice(notes.ENCODING, file=name, text=str(encoding))] if is_guessed else []
