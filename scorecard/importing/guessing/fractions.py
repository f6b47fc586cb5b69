"""Cells such as `45/50`, which are not read: 50 may count cases or points. They must not be passed over either."""

import re
from collections.abc import Iterator

from scorecard.base.columns import SUCCESS
from scorecard.base.errors import refusal
from scorecard.base.wording import printable, quoted
from scorecard.importing.guessing import vocabulary
from scorecard.importing.guessing.choices import ColumnChoices
from scorecard.importing.survey import TableGroup
from scorecard.readers.cells.directions import direction_of
from scorecard.readers.cells.number_spelling import FRACTION, FRACTION_FIX
from scorecard.readers.cells.titles import names_a_measure


def _fractions(group: TableGroup, choices: ColumnChoices) -> Iterator[tuple[str, str]]:
    """Each column that mostly holds them and is no id, date or answer, with the first."""
    named_cases = [title for title in choices.case if not names_a_measure(title)]
    for title, profile in group.profiles_but([*choices.candidate, *choices.trial, *named_cases]).items():
        found = [text for text in profile.strays if re.fullmatch(FRACTION, text)]
        if 2 * len(found) > len(profile.strays) and not vocabulary.measures_nothing(title):
            yield title, min(found)


def doubt_fractions(group: TableGroup, choices: ColumnChoices) -> None:
    choices.doubts += [
        f"Column {quoted(title)} is not read, since a cell such as {quoted(cell)} is two numbers. {FRACTION_FIX}"
        for title, cell in _fractions(group, choices)
    ]


def check_no_fractions(group: TableGroup, choices: ColumnChoices) -> None:
    """Where such a column may be what decides, another would name the winner in its place."""
    for title, cell in _fractions(group, choices):
        if SUCCESS not in choices.measures or names_a_measure(title) or direction_of(title):
            place = f"{next(iter(group.tables.values())).name}, column {printable(title)}"
            raise refusal(place, f"found {quoted(cell)}, which is two numbers. {FRACTION_FIX}")
