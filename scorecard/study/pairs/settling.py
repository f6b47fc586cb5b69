"""What can be settled about the comparisons only once every table has been read."""

from dataclasses import replace

import numpy as np
import pandas as pd

from scorecard.base.categories import TEXT
from scorecard.base.columns import WON
from scorecard.base.notices import notes, questions
from scorecard.base.notices.notice import Notice
from scorecard.base.precision import Flags
from scorecard.plan.models.answers import Answers
from scorecard.readers.cells.texts import as_stripped_text
from scorecard.readers.table import title_key
from scorecard.study.trials.source_part import SourcePart

Sides = tuple[SourcePart, SourcePart]


def with_pairs_last(parts: list[SourcePart], answers: Answers) -> list[SourcePart]:
    """The single trials, then all who were shown first, and then their opponents in the same order."""
    firsts, seconds = ([part for part in parts if part.side and part.side.is_first == way] for way in (True, False))
    sides = _without_copies(list(zip(firsts, seconds, strict=True)), answers)
    firsts, seconds = ([pair[at] for pair in sides] for at in (0, 1))
    # One candidate's verdicts move everyone's win rate, so a question about them is about all.
    everyone = tuple(sorted({name for part in [*firsts, *seconds] for name in part.candidates_in()}))
    cases = _numbered([pair for pair in sides if not pair[0].source.columns.case])

    def settled(part: SourcePart) -> SourcePart:
        asked = [replace(each, candidates=everyone, columns=(WON,)) for each in part.notices if each.is_question]
        trials = part.trials.assign(case=cases[part]) if part in cases else part.trials
        return replace(part, trials=trials, notices=[*asked, *(each for each in part.notices if not each.is_question)])

    return [*(part for part in parts if not part.side), *map(settled, [*firsts, *seconds])]


def _without_copies(sides: list[Sides], answers: Answers) -> list[Sides]:
    """With a question about the rows that repeat an earlier one in every cell, or a note that they are left out."""
    if (answer := answers.to(questions.COPIED_COMPARISONS)) == "repeats" or all(one.is_checked for one, _ in sides):
        return sides
    rows = pd.concat([_cells(first) for first, _ in sides], ignore_index=True).fillna("")
    # Two files may say the same of models that the plan gives different names.
    names = [pd.concat([part.trials["candidate"].astype("str") for part in own]) for own in zip(*sides, strict=True)]
    is_again = pd.concat(
        [rows, *(own.set_axis(rows.index) for own in names)], axis="columns", ignore_index=True
    ).duplicated()
    if not is_again.any():
        return sides
    # Without a question or an id, equal rows are to be expected.
    different = int((~is_again).sum())
    has_ids = rows.shape[1] > len(("a", "b", "verdict")) and different > 1 and (rows.nunique() == different).any()

    def settled(first: SourcePart, second: SourcePart, flags: Flags) -> Sides:
        if not (flags.any() and (has_ids or first.source.columns.case)):
            return first, second
        copies, kind = first.trials.index[flags], notes.COPIES_LEFT_OUT if answer else questions.COPIED_COMPARISONS
        first = first.noting([Notice(kind, file=first.table.name, count=len(copies))])
        return (first.without(copies), second.without(copies)) if answer else (first, second)

    ends = np.cumsum([len(first.trials) for first, _ in sides])[:-1]
    return [settled(*pair, flags) for pair, flags in zip(sides, np.split(is_again.to_numpy(), ends), strict=True)]


def _cells(part: SourcePart) -> pd.DataFrame:
    cells = part.table.cells.loc[part.trials.index]
    return pd.DataFrame({title_key(str(title)): as_stripped_text(own) for title, own in cells.items()})


def _numbered(sides: list[Sides]) -> dict[SourcePart, "pd.Categorical[str]"]:
    """Each comparison as a case of its own. They are numbered by what they hold, since resamples follow that order."""
    if not sides:
        return {}
    said, cells = [], []
    for first, second in sides:
        names = [part.trials["candidate"].astype("str") for part in (first, second)]
        said.append(_hashes([*names, first.values[WON]]))
        cells.append(_hashes([own for _, own in _cells(first).items()]))
    numbers = np.argsort(np.lexsort((pd.concat(cells), pd.concat(said)))) + 1
    width, ends = len(str(len(numbers))), np.cumsum([len(each) for each in said])[:-1]
    return {
        part: pd.Categorical(pd.Index([f"comparison {number:0{width}d}" for number in own.tolist()], dtype=TEXT))
        for pair, own in zip(sides, np.split(numbers, ends), strict=True)
        for part in pair
    }


def _hashes(columns: "list[pd.Series[str] | pd.Series[float]]") -> "pd.Series[int]":
    return pd.util.hash_pandas_object(pd.concat(columns, axis="columns", ignore_index=True), index=False)
