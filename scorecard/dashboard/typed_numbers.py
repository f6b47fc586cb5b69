"""Numbers as reviewers type them. They are asked for as text, since a browser's number box reads 0,002 as 2."""

import math
import re

from scorecard.base import units
from scorecard.base.precision import significant
from scorecard.base.wording import quoted
from scorecard.metrics.formats import plain_number
from scorecard.readers.cells import number_spelling

_WHOLE = re.compile(r"[0-9]{1,14}|[1-9][0-9]{0,2}([,.' ][0-9]{3}){1,4}")


def as_typed(number: float | None, factor: float = 1) -> str:
    return "" if number is None else plain_number(number * factor)


def read_number(
    typed: str, *, factor: float = 1, unit: str | None = None, least: float = -math.inf, most: float = math.inf
) -> float | None:
    """What was typed, over `factor`. None if it is empty. Raises ValueError with words for the reviewer."""
    if not (text := number_spelling.tidy(typed)):
        return None
    bare, own_unit = units.split(text)
    try:
        if not any(char.isdigit() for char in text):
            raise ValueError("expected a number.")
        bare = bare if own_unit == unit else text
        given = number_spelling.parse(bare, number_spelling.decimal_mark([bare], set()), point_is_usual=True)
        if not least <= given <= min(most, 1e200):
            bounds = [f"at least {least:g}"] if least > -math.inf else []
            raise ValueError(f"expected {' and '.join([*bounds, f'at most {min(most, 1e200):g}'])}.")
    except ValueError as error:
        raise ValueError(f"found {quoted(text)}, {str(error).partition(', true or false')[0]}") from None
    return significant(given / factor)


def read_count(typed: str, *, least: int) -> int | None:
    """In a whole number, 100.000 and 100,000 are the same."""
    if not (text := number_spelling.tidy(typed)):
        return None
    if not _WHOLE.fullmatch(text) or (number := int(re.sub("[^0-9]", "", text))) < least:
        raise ValueError(f"found {quoted(text)}, expected a whole number of {least} or more.")
    return number
