"""What a cell says of who won."""

import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorecard.base.categories import categories_of, codes_of
from scorecard.base.precision import Flags, Floats
from scorecard.metrics.pairs.comparisons import FIRST_WINS, SECOND_WINS, TIE
from scorecard.plan.models.fields import as_word, folded
from scorecard.plan.models.pairs import Verdict
from scorecard.readers.cells.texts import NO_VALUE, comparable, converted

WORTH: dict[Verdict, float] = {"a": FIRST_WINS, "b": SECOND_WINS, "tie": TIE, "unknown": math.nan}
_SIDE = "(?:model|response|answer|output|assistant|candidate|option|system)"
_WINS = "(?:wins?|(?:is)?better)?"
# For a cell in lower case, without its spaces and punctuation.
_SPELLINGS: dict[Verdict, str] = {
    "a": f"(?:{_SIDE}?a|{_SIDE}1|left|first){_WINS}|a>>?b|b<<?a",
    "b": f"(?:{_SIDE}?b|{_SIDE}2|right|second){_WINS}|b>>?a|a<<?b",
    "tie": "(?:tie|tied|draw)?(?:both(?:are)?(?:bad|good))?(?<=.)|equal|same|both|neither|a=b|b=a",
    "unknown": "garbage|invalid|(?:parse|judge|api)?error|unpars(?:e?able|ed)|unreadable|unknown|skipped|timeout|",
}
_AS_A_CODE = {"1": FIRST_WINS, "2": SECOND_WINS}  # or a model of that name


class Verdicts(NamedTuple):
    """A column of them. Each array has an entry for each row."""

    won: Floats  # by the first. NaN for no verdict, and where the cell is one of the next two.
    is_unread: Flags
    is_twofold: Flags  # it names one of the two candidates, and the other's position


def verdict_in(cell: str) -> Verdict | None:
    """None for a cell that has no known meaning, as any number."""
    if cell.strip().casefold() in NO_VALUE:
        return "unknown"
    word = re.sub(r"""[-.,:!*"'()\[\]]""", "", as_word(cell))
    return next((verdict for verdict, spelling in _SPELLINGS.items() if re.fullmatch(spelling, word)), None)


def read_verdicts(
    cells: "pd.Series[Any]",
    first: "pd.Series[Any]",
    second: "pd.Series[Any]",
    said: Mapping[str, Verdict],
    twofold: str,
) -> Verdicts:
    """`said` is the plan's map, which outranks all else. `twofold` is `names`, `positions` or empty."""
    texts, said = converted(cells, _key), {_key(cell): verdict for cell, verdict in said.items()}
    distinct, at = categories_of(texts), codes_of(texts)
    verdicts = [said.get(text) or verdict_in(text) for text in distinct]
    by_word = np.array([WORTH[each or "unknown"] for each in verdicts], dtype=float)[at]
    is_a_word = np.array([each is not None for each in verdicts], dtype=bool)[at]

    def is_named(names: "pd.Series[Any]") -> Flags:
        return np.asarray((texts.astype("str") == converted(names, _key).astype("str")) & ~distinct.isin(said)[at])

    by_name = np.select([is_named(first), is_named(second)], [FIRST_WINS, SECOND_WINS], np.nan)
    is_a_name = ~np.isnan(by_name)
    by_position = np.where(is_a_word, by_word, np.array([_AS_A_CODE.get(text, np.nan) for text in distinct])[at])
    is_twofold = is_a_name & ~np.isnan(by_position) & (by_name != by_position)
    won = np.where(is_a_name, by_name, by_word)
    won[is_twofold] = {"names": by_name, "positions": by_position}[twofold][is_twofold] if twofold else np.nan
    return Verdicts(won, ~(is_a_word | is_a_name), is_twofold & (not twofold))


def _key(cell: str) -> str:
    return folded(comparable(cell))
