"""A study's comparisons as a table again, in Scorecard's own words."""

import pandas as pd

from scorecard.metrics.pairs.comparisons import FIRST_WINS, SECOND_WINS, TIE, Comparisons
from scorecard.plan.models.validation import Written

FILE = "pairs.csv"
TITLES = ("model_a", "model_b", "verdict", "human")
_WORDS = {FIRST_WINS: "a", SECOND_WINS: "b", TIE: "tie"}


def pair_table(comparisons: Comparisons, names: list[str], cases: pd.DataFrame) -> tuple[pd.DataFrame, Written]:
    """With the keys of a source that reads it. `cases` has each comparison's `case`, and any labels of that."""
    columns = {
        "model_a": pd.Index(names)[comparisons.first],
        "model_b": pd.Index(names)[comparisons.second],
        "verdict": pd.Series(comparisons.won, cases.index).map(_WORDS),
        "human": pd.Series(comparisons.human, cases.index).map(_WORDS),
    }
    # By a map, since a candidate may be called A.
    pairs = {"a": "model_a", "b": "model_b", "verdict": "verdict", "human": "human"}
    layout = {"pairs": pairs | {"map": {word: word for word in _WORDS.values()}}, "columns": {"case": "case"}}
    return cases.join(pd.DataFrame(columns)).fillna("").sort_values(["case", *TITLES]), layout
