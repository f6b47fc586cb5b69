"""The column of cases, by its role in the table, whatever its title."""

import re
from collections.abc import Sequence

import pandas as pd

from scorecard.base import units
from scorecard.base.columns import RECORD_KEY
from scorecard.importing.guessing import vocabulary
from scorecard.importing.survey import TableGroup
from scorecard.readers.cells import titles
from scorecard.readers.cells.directions import direction_of
from scorecard.readers.table import title_key

_NEARLY_ALL = 0.8
_TOO_MANY_FOR_GRADES = 11  # different whole numbers
_FEWEST_TO_TELL = 5  # cases, since in fewer two candidates may take as long by chance
_FIRST_CASES = 20
_PLAINLY_OF_A_CALL = re.compile(r"(?i)laten|cost|kosten|token")
_A_MOMENT = r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}:[0-9]{2}"


def case_by_role(group: TableGroup, who: str) -> str | None:
    """It measures nothing, the candidates share its values, and each has every value once or equally often."""
    cells, everyone = group.cells, group.cells[who].nunique()
    found = {}
    for title in (title for title in group.header if everyone > 1 and title != who and _may_be_a_case(group, title)):
        runs, cases = cells.groupby([title, who]).size(), cells[title].nunique()
        repeats = runs.value_counts(normalize=True)
        is_even = len(runs) >= _NEARLY_ALL * everyone * cases and repeats.head(2).sum() >= _NEARLY_ALL
        is_few = cases <= (1 if repeats.index[0] == 1 else 2)
        if is_even and not is_few and (not group.profiles[title].is_numeric or _counts_up(cells, title, who)):
            is_a_row_number = title == RECORD_KEY and group.profiles[title].is_numeric
            found[title] = not is_a_row_number, cases, -cells[title].head(1000).str.len().mean()
    return max(found, key=found.__getitem__, default=None)


def case_of_one_candidate(group: TableGroup, who: str) -> str | None:
    """The first column of texts that all differ. Without a grade it is a load test, whose requests are no cases."""
    if not any(each.is_verdict or (each.is_numeric and direction_of(title)) for title, each in group.profiles.items()):
        return None
    texts = (title for title in group.header if title != who and not group.profiles[title].is_numeric)
    return next((title for title in texts if _may_be_a_case(group, title) and group.cells[title].is_unique), None)


def _may_be_a_case(group: TableGroup, title: str) -> bool:
    profile, cells = group.profiles[title], group.cells[title]
    if profile.is_verdict or profile.units or titles.is_of_one_run(title) or title_key(title) in titles.ERROR:
        return False
    if vocabulary.is_an_answer(title) or (cells == "").mean() > 0.1:
        return False
    if not profile.is_numeric:
        return not holds_moments(cells)
    is_a_measure = titles.names_a_measure(title) or direction_of(title) or units.of_title(title)
    return not (is_a_measure or vocabulary.is_an_index(title)) and bool(cells.str.fullmatch("[0-9]*").all())


def holds_moments(cells: "pd.Series[str]") -> bool:
    return bool(cells.head(100).str.match(_A_MOMENT).all())


def _counts_up(cells: pd.DataFrame, title: str, who: str) -> bool:
    """Grades, too, are whole numbers that the candidates share, but they are few and in no order."""
    numbers = pd.to_numeric(cells[title].astype("str"), errors="coerce")
    if vocabulary.measures_nothing(title):  # so it may start afresh with each repeat
        numbers = numbers[~cells.duplicated([title, who])]
    return numbers.nunique() > _TOO_MANY_FOR_GRADES or bool(numbers.groupby(cells[who]).is_monotonic_increasing.all())


def describes_the_case(
    title: str, cells: "pd.Series[str]", cases: Sequence["pd.Series[str]"], who: "pd.Series[str]"
) -> bool:
    """As the length of a recording does: it differs between the cases, and in none of them between the candidates."""
    if _PLAINLY_OF_A_CALL.search(title) or not cases:
        return False
    is_filled = cells != ""
    if cells[is_filled].nunique() < _FEWEST_TO_TELL:
        return False
    # Two trials that differ settle it, and a measure shows two such among a few of its cases.
    for rows in (is_filled & cases[-1].isin(cases[-1].head(_FIRST_CASES)), is_filled):
        by_case = pd.DataFrame({"cell": cells, "who": who})[rows].groupby([each[rows] for each in cases]).nunique()
        if by_case["cell"].max() > 1:
            return False
    return bool((by_case["who"] > 1).sum() >= _FEWEST_TO_TELL)
