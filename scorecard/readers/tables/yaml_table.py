"""Records in YAML, which are read like the same in JSON."""

import re
from typing import Any

from scorecard.base.errors import Problems
from scorecard.readers.cells.directions import direction_of
from scorecard.readers.documents.yaml_document import read_yaml
from scorecard.readers.reader import Content, NoTrials, TableFile
from scorecard.readers.tables.record_table import table_in

FORMAT = "yaml"
SUFFIXES = (".yaml", ".yml")

_ENTRY = r"[ ]*-\s+(?:\{|[\w\"'][^\r\n,;]{0,200}:\s)"
_COMMENTS = r"(?:[ \t]*(?:#[^\r\n]*|---)?\r?\n){0,200}"
_A_LIST = re.compile(_COMMENTS + _ENTRY)
_A_LIST_BELOW = re.compile(rf"\n{_ENTRY}")
_A_FIGURE = re.compile(r"(?im)(?:^ +|[{,] ?)([\w@/ -]{1,60}): +(?:[0-9.]|true|false)")
_OF_SETTINGS = re.compile(r"(?i)\A[^\n]*(config|settings)[^/\n]*\n|\n(gates|thresholds|limits|targets):")
_OF_A_PLAN = re.compile(r"(?m)^\W*format\W?:|^\W?(metrics|weights|as_of)\W?:")
_LOOKED_AT = 20_000


def holds_records(name: str, text: str) -> bool:
    """Where they stand under a key, only the file's name tells it from other text."""
    if _A_LIST.match(text):
        return True
    is_named_so = name.lower().removesuffix(".gz").endswith(SUFFIXES)
    return is_named_so and _has_records_below(name, text[:_LOOKED_AT]) and not _OF_A_PLAN.search(text)


def _has_records_below(name: str, text: str) -> bool:
    """In a list, or keyed by model or by case. Settings are keyed too, but seldom is a score's name twice in them."""
    scores = [] if _OF_SETTINGS.search(f"{name}\n{text}") else list(filter(direction_of, _A_FIGURE.findall(text)))
    return bool(_A_LIST_BELOW.search(text)) or len(set(scores)) < len(scores)


def matches(content: Content) -> bool:
    return holds_records(content.name, content.text)


def read(content: Content) -> TableFile | NoTrials:
    document = content.memo.get("yaml", lambda: _parsed(content))
    return table_in(content, document, dict(enumerate(document, start=1)))


def _parsed(content: Content) -> Any:
    problems = Problems()
    document = read_yaml(content.name, content.text, problems).data
    problems.raise_if_any()
    return document
