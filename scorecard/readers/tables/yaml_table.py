"""A YAML list of records, which is read like the same list in JSON."""

import re
from typing import Any

from scorecard.base.errors import Problems
from scorecard.readers.documents.yaml_document import read_yaml
from scorecard.readers.reader import Content, NoTrials, TableFile
from scorecard.readers.tables.record_table import table_in

FORMAT = "yaml"
SUFFIXES = (".yaml", ".yml")

_START = re.compile(r"(?:[ \t]*(?:#[^\r\n]*|---)?\r?\n){0,200}[ ]*-\s+(?:\{|[\w\"'][^\r\n,;]{0,200}:\s)")


def is_a_list(text: str) -> bool:
    return bool(_START.match(text))


def matches(content: Content) -> bool:
    return is_a_list(content.text)


def read(content: Content) -> TableFile | NoTrials:
    document = content.memo.get("yaml", lambda: _parsed(content))
    return table_in(content, document, dict(enumerate(document, start=1)))


def _parsed(content: Content) -> Any:
    problems = Problems()
    document = read_yaml(content.name, content.text, problems).data
    problems.raise_if_any()
    return document
