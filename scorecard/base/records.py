"""The base of every JSON result. Users' scripts read the keys, so a model only ever gains fields."""

from typing import Any

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """A field with a default is a key that may be absent: it is written only where it was given."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    def as_json(self) -> dict[str, Any]:
        """New plain data, which the caller may change."""
        return self.model_dump(mode="json", exclude_unset=True)
