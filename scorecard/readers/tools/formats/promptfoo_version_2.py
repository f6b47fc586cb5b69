"""promptfoo's older JSON, whose rows have no promptIdx and no testCase, brought into the present layout."""

from typing import Any

from scorecard.base.errors import refusal
from scorecard.readers.tools.json_fields import at, mapping, sequence, text

_WRONG_ANSWER, _ERROR = 1, 2
NOT_ON_RECORD = [{"type": "not on record"}]


def matches(document: Any) -> bool:
    first = mapping(next(iter(sequence(at(document, "results", "results"))), None))
    return {"provider", "prompt", "vars", "success"} <= first.keys() and not {"promptIdx", "testCase"} <= first.keys()


def upgraded(name: str, document: dict[str, Any]) -> dict[str, Any]:
    rows = [mapping(row) for row in document["results"]["results"]]
    columns = {column: index for index, column in enumerate(sorted(set(map(_column, rows))))}
    providers = sequence(at(document, "config", "providers"))
    listed = sequence(at(document, "results", "table", "head", "prompts"))
    if len(listed) > len(columns) or (not listed and len(providers) > len({column[:2] for column in columns})):
        message = "promptfoo ran more providers or prompts than the rows of this older export tell apart."
        raise refusal(name, f"{message} Give each a label and run it again, or export it as CSV.")
    templates = [{"raw": label} for _, _, label in columns]
    return document | {"results": {"results": [_row(row, columns[_column(row)]) for row in rows], "prompts": templates}}


def _column(row: dict[str, Any]) -> tuple[str, str, str]:
    prompt = at(row, "prompt", "label") or at(row, "prompt", "display")
    return text(at(row, "provider", "id")), text(at(row, "provider", "label")), text(prompt)


def _row(row: dict[str, Any], index: int) -> dict[str, Any]:
    # `error` also explains a wrong answer.
    has_errored = at(row, "response", "error") or (row.get("error") and at(row, "response", "output") is None)
    return {
        "testCase": {"vars": row.get("vars"), "assert": NOT_ON_RECORD},
        "failureReason": _ERROR if has_errored else 0 if row.get("success") else _WRONG_ANSWER,
        **row,
        "promptIdx": index,
        "prompt": mapping(row.get("prompt")) | {"label": _column(row)[2]},
    }
