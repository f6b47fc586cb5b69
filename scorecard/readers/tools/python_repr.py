"""Lists and dicts as Python prints them, which is how pandas saves them in a CSV. Nothing is ever executed."""

import ast
import json
import warnings
from typing import Any

from scorecard.base import limits
from scorecard.base.errors import past_limit, refusal


def read_repr(place: str, cell: str, fix: str) -> Any:
    """As the same value would come from JSON. An empty cell has none."""
    if len(cell) > limits.REPR_LENGTH:  # Python's parser takes hundreds of bytes for each character
        raise past_limit(place, f"a Python list or dict may have up to {limits.REPR_LENGTH:,} characters. {fix}")
    try:
        with warnings.catch_warnings(action="ignore"):  # of an unknown escape
            return json.loads(json.dumps(ast.literal_eval(cell.strip() or "None")))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError):
        raise refusal(place, f"this is no list or dict of plain values, or it was cut short. {fix}") from None
