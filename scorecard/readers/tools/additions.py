"""What people add to a tool's table: columns of their own, and a row of totals."""

import re
from collections.abc import Sequence

from scorecard.base.errors import refusal
from scorecard.base.quantity import kind_called
from scorecard.base.units import spaced
from scorecard.base.wording import quoted
from scorecard.readers.cells.titles import is_about_rows
from scorecard.readers.cells.totals import is_label
from scorecard.readers.tools.records import Record, as_score, is_blank

_OF_A_SETUP = re.compile(
    r"\b(modell?|candidate|llm|provider|id|temp(erature)?|top [pk]|tokens?|time|price|usd|kosten|dauer|latenz)\b"
)


def is_about_the_call(title: str) -> bool:
    """Such as its model, its time or its cost, which only the reader of plain tables would take from there."""
    is_a_measure = kind_called(title) in ("duration", "money", "count")
    return is_a_measure or is_about_rows(title) or bool(_OF_A_SETUP.search(spaced(title)))


def is_a_note(title: str, rows: Sequence[Record]) -> bool:
    """Whether an added column holds only words, and so can be kept as metadata."""
    return not is_about_the_call(title) and all(as_score(row.get(title)) is None for row in rows)


def refuse_totals(rows: Sequence[Record]) -> None:
    for row in rows:
        first = row.text(next(iter(row.fields), "")).strip()
        if is_label(first) and any(map(is_blank, row.fields.values())):
            raise refusal(row.place, f"the row {quoted(first)} seems to sum up the others, and is no trial. Remove it.")
