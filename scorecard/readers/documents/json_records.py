"""Where the records stand in a JSON or YAML document: at a path, or in one of the layouts that pandas writes."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from scorecard.base import limits
from scorecard.base.columns import RECORD_KEY
from scorecard.base.errors import refusal
from scorecard.base.wording import quoted, suggestion
from scorecard.readers.cells import titles
from scorecard.readers.table import too_many_rows

EVERY = "*"
_ABOVE = "parent."
_VALUE = "value"


class Records(NamedTuple):
    """The rows of a document, numbered from 1."""

    rows: dict[int, Any]
    inherited: frozenset[str] = frozenset()  # the fields that they have from above


class _Node(NamedTuple):
    value: Any
    fields: dict[str, Any]  # of the objects above it, where the nearest comes first
    keys: tuple[str, ...]  # under which it and those stand, the nearest first


def records_at(name: str, document: Any, path: str) -> Records:
    """A list is gone through wherever the path meets one, and `*` goes through an object's entries."""
    steps = [step for step in re.sub(r"\[\*?\]", "", path).removeprefix("$").split(".") if step]
    nodes = [_Node(document, {}, ())]
    for at, step in enumerate(steps):
        if step == EVERY and at == len(steps) - 1:
            nodes = _only_lists_if_any(nodes)
        above, nodes = nodes, [below for node in nodes for below in _step(node, step)]
        if len(nodes) > limits.TRIALS:
            raise too_many_rows(name)
        if not nodes:
            keys = {key: None for node in above for each in _entries(node) for key in _fields_of(each.value)}
            raise refusal(name, f"records leads to nothing at {quoted(step)}. {suggestion(step, list(keys), 'keys')}")
    if steps[-1:] != [EVERY]:
        nodes = [each for node in nodes for each in (_step(node, EVERY) if _holds_records(node.value) else [node])]
    if sum(len(node.fields) + 1 for node in nodes) > limits.JSON_VALUES:
        raise refusal(name, "the records inherit too many fields from above them. Export one record for each trial.")
    own = {key for node in nodes for key in _fields_of(node.value)}
    rows = {number: _record(node, own) for number, node in enumerate(nodes, start=1)}
    return Records(rows, frozenset(_ABOVE * (key in own) + key for node in nodes for key in node.fields))


def _fields_of(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _holds_records(value: Any) -> bool:
    return isinstance(value, list) or (isinstance(value, dict) and all(isinstance(v, dict) for v in value.values()))


def _only_lists_if_any(nodes: list[_Node]) -> list[_Node]:
    """An object of settings may stand beside a list for each model."""
    return [node for node in nodes if isinstance(node.value, list)] or nodes


def _entries(node: _Node) -> list[_Node]:
    return [node._replace(value=each) for each in node.value] if isinstance(node.value, list) else [node]


def _step(node: _Node, step: str) -> Iterator[_Node]:
    if step == EVERY and isinstance(node.value, list):
        yield from _entries(node)
    elif step == EVERY:
        yield from (_Node(each, node.fields, (key, *node.keys)) for key, each in _fields_of(node.value).items())
    for each in _entries(node) if step != EVERY else ():
        if (below := _fields_of(each.value).get(step)) is not None:
            nearer = {key: value for key, value in each.value.items() if key != step and _is_small(value)}
            further = {_ABOVE * (key in nearer) + key: value for key, value in node.fields.items()}
            yield _Node(below, further | nearer, node.keys)


def _is_small(value: Any) -> bool:
    """Not another collection of records, which every row would then repeat."""
    return not isinstance(value, list) and not any(isinstance(each, dict | list) for each in _fields_of(value).values())


def _record(node: _Node, own: set[str]) -> Any:
    if isinstance(node.value, list) or not (node.keys or isinstance(node.value, dict)):
        return node.value  # which its reader refuses
    keys = {RECORD_KEY + (str(level) if level > 1 else ""): key for level, key in enumerate(node.keys, start=1)}
    inherited = {_ABOVE * (key in own) + key: value for key, value in node.fields.items()}
    return inherited | keys | (node.value if isinstance(node.value, dict) else {_VALUE: node.value})


def as_pandas_writes(document: Any) -> dict[int, Any] | None:
    """The rows of the layouts `split`, `values` under a header, `list`, `columns` and `index`."""
    if isinstance(document, list):
        is_titled = len(document) > 1 and _are(list, document) and _are(str, document[0])
        return _rows(document[0], document[1:]) if is_titled else None
    if not isinstance(document, dict) or not document:
        return None
    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"} and _are(list, document.values()):
        rows = _rows(document["columns"], document["data"]) if _are(list, document["data"]) else None
        keys = document.get("index", ())
        if rows and len(keys) == len(rows):
            return {row: {RECORD_KEY: key} | rows[row] for row, key in zip(rows, keys, strict=True)}
        return rows
    inner = list(document.values())
    if (
        _are(list, inner)
        and len(set(map(len, inner))) == 1
        and len(inner) > 1
        and not any(_are(dict, v) for v in inner)
    ):
        return _rows(list(document), [list(cells) for cells in zip(*inner, strict=True)])
    if not _are(dict, inner) or not inner[0] or any(each.keys() != inner[0].keys() for each in inner):
        return None
    if _has_a_row_under_each_key(document):
        return {row: {RECORD_KEY: key} | each for row, (key, each) in enumerate(document.items(), start=1)}
    by_key = ({RECORD_KEY: key} | {title: cells[key] for title, cells in document.items()} for key in inner[0])
    return dict(enumerate(by_key, start=1))


def _are(kind: type, values: Any) -> bool:
    return all(isinstance(each, kind) for each in values)


def _rows(header: list[Any], rows: list[list[Any]]) -> dict[int, Any] | None:
    names = [" ".join(map(str, title)) if isinstance(title, list) else str(title) for title in header]
    if len(set(names)) < len(names) or any(len(cells) != len(names) for cells in rows):
        return None
    return {row: dict(zip(names, cells, strict=True)) for row, cells in enumerate(rows, start=1)}


def _has_a_row_under_each_key(document: dict[str, dict[str, Any]]) -> bool:
    """A column holds one kind of value, and rows are often numbered."""
    first = next(iter(document.values()))
    for keys, verdict in ((document, True), (first, False)):
        if all(key.isdecimal() for key in keys):
            return verdict

    def kinds(values: Any) -> int:
        return len({float if type(each) is int else type(each) for each in values if each is not None})

    if any(kinds(each.values()) > 1 for each in document.values()):
        return True
    if any(kinds(each[key] for each in document.values()) > 1 for key in first):
        return False
    return _share_of_measures(first) > _share_of_measures(document)


def _share_of_measures(keys: dict[str, Any]) -> float:
    return sum(map(titles.names_a_measure, keys)) / len(keys)
