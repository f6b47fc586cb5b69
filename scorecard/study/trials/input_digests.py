"""One case id must be one question, or candidates would be compared on different work."""

import hashlib
import re
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from scorecard.base.categories import combined_codes
from scorecard.base.errors import Problems
from scorecard.base.wording import clauses, quoted, series
from scorecard.readers.cells.texts import converted

_DIGEST = re.compile(r"[a-z-]+:[0-9a-f]{20}")


def as_digests(cells: "pd.Series[Any]", *, only_ours: bool) -> "pd.Series[Any]":
    """`kind:digest` for each input. Only digests of one kind can be compared."""

    def digest(cell: str) -> str:
        words = " ".join(cell.split())
        if not words or _DIGEST.fullmatch(words):
            return words
        return "" if only_ours else f"text:{hashlib.sha256(words.encode()).hexdigest()[:20]}"

    return converted(cells, digest)


def check_questions(trials: pd.DataFrame, place: str, problems: Problems) -> None:
    if not any(trials["input"].cat.categories):
        return
    if len(np.unique(combined_codes(trials["case"], trials["input"]))) == trials["case"].nunique():
        return  # each case has one input
    asked = trials.loc[trials["input"] != "", ["case", "input", "candidate"]].drop_duplicates().astype("str")
    asked = asked[asked.groupby("case")["input"].transform("nunique") > 1]
    digests: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for case, digest, candidate in asked.itertuples(index=False):
        digests[case, digest.partition(":")[0]][candidate].add(digest)
    differing = sorted(key for key, each in digests.items() if len(set(map(frozenset, each.values()))) > 1)

    def fault(key: tuple[str, str]) -> tuple[str, str]:
        sides = defaultdict(list)
        for candidate, own in sorted(digests[key].items()):
            sides[frozenset(own)].append(quoted(candidate))
        who = clauses([f"one for {series(names, most=3)}" for names in sides.values()], most=3)
        return place, (
            f"case {quoted(key[0])} stands for different questions ({who}). Give each its own id, or exclude the "
            "case. If only the wording differs, by design, switch this check off."
        )

    problems.add_many(len(differing), map(fault, differing), "For that, write columns: {input: case}.")
