"""The file that describes a run, and lies beside the one with its samples."""

from collections.abc import Iterable
from typing import Any

from scorecard.readers.archives import gunzipped
from scorecard.readers.documents.json_values import read_values
from scorecard.readers.files import File
from scorecard.readers.reader import Content
from scorecard.readers.text import decode


def first_beside(content: Content, names: Iterable[str]) -> File | None:
    return next(filter(None, map(content.beside, names)), None)


def document_of(file: File) -> Any:
    text = decode(file.name, gunzipped(file.name, file.data))[0]
    return next(iter(read_values(file.name, text).values()), None)
