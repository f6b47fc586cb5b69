"""What can be settled about the comparisons only once every table has been read."""

from dataclasses import replace

import numpy as np
import pandas as pd

from scorecard.base.categories import TEXT
from scorecard.base.columns import WON
from scorecard.readers.cells.texts import as_stripped_text
from scorecard.study.trials.source_part import SourcePart


def with_pairs_last(parts: list[SourcePart]) -> list[SourcePart]:
    """The single trials, then all who were shown first, and then their opponents in the same order."""
    firsts, seconds = ([part for part in parts if part.side and part.side.is_first == way] for way in (True, False))
    # One candidate's verdicts move everyone's win rate, so a question about them is about all.
    everyone = tuple(sorted({name for part in [*firsts, *seconds] for name in part.candidates_in()}))
    cases = _numbered([pair for pair in zip(firsts, seconds, strict=True) if not pair[0].source.columns.case])

    def settled(part: SourcePart) -> SourcePart:
        asked = [replace(each, candidates=everyone, columns=(WON,)) for each in part.notices if each.is_question]
        trials = part.trials.assign(case=cases[part]) if part in cases else part.trials
        return replace(part, trials=trials, notices=[*asked, *(each for each in part.notices if not each.is_question)])

    return [*(part for part in parts if not part.side), *map(settled, [*firsts, *seconds])]


def _numbered(sides: list[tuple[SourcePart, SourcePart]]) -> dict[SourcePart, "pd.Categorical[str]"]:
    """Each comparison as a case of its own. They are numbered by what they hold, since resamples follow that order."""
    if not sides:
        return {}
    said, cells = [], []
    for first, second in sides:
        names = [part.trials["candidate"].astype("str") for part in (first, second)]
        said.append(_hashes([*names, first.values[WON]]))
        cells.append(_hashes([as_stripped_text(own) for _, own in first.table.cells.loc[first.trials.index].items()]))
    numbers = np.argsort(np.lexsort((pd.concat(cells), pd.concat(said)))) + 1
    width, ends = len(str(len(numbers))), np.cumsum([len(each) for each in said])[:-1]
    return {
        part: pd.Categorical(pd.Index([f"comparison {number:0{width}d}" for number in own.tolist()], dtype=TEXT))
        for pair, own in zip(sides, np.split(numbers, ends), strict=True)
        for part in pair
    }


def _hashes(columns: "list[pd.Series[str] | pd.Series[float]]") -> "pd.Series[int]":
    return pd.util.hash_pandas_object(pd.concat(columns, axis="columns", ignore_index=True), index=False)
