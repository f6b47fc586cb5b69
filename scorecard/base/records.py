"""The base of every JSON result. Users' scripts read the keys, so a model only ever gains fields."""

import json
from datetime import date
from typing import Any

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """A field with a default is a key that may be absent: it is written only where it was given."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    def as_json(self) -> dict[str, Any]:
        """New plain data, which the caller may change."""
        # Not in pydantic's JSON mode, which fails on the undecodable bytes of a file's name in a key.
        return {key: _plain(value) for key, value in self.model_dump(exclude_unset=True).items()}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    return value.isoformat() if isinstance(value, date) else value


def json_text(record: Record | dict[str, Any]) -> str:
    # ASCII, so that the bytes are the same through any terminal or shell redirection.
    data = record.as_json() if isinstance(record, Record) else record
    return json.dumps(data, indent=2, sort_keys=True, allow_nan=False) + "\n"
