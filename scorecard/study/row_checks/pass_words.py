"""A map that takes `Yes` for success must not make `Y` a failure without a word."""

import pandas as pd

from scorecard.base.notices import questions
from scorecard.base.notices.notice import Notice
from scorecard.plan.models.answers import Answers
from scorecard.readers.cells.numbers import RowQuestion, ValueColumn
from scorecard.readers.cells.texts import as_text, comparable
from scorecard.readers.cells.titles import words
from scorecard.readers.table import Table

_PASSES = words(
    "yes y true t pass passed passing correct c right success successful succeeded solved 1 ✓ ✔ ✅ "
    "ja j wahr richtig oui vrai sí si sim 是 通过 成功"
)


def _reads_as_a_pass(text: str) -> bool:
    return comparable(text).casefold().rstrip(".!\ufe0f") in _PASSES


def with_pass_words(
    table: Table, readings: dict[str, ValueColumn], answers: Answers
) -> tuple[dict[str, ValueColumn], list[RowQuestion]]:
    """The readings with the words that the plan's answers add, and a question for each that is still open."""
    settled, asked = dict(readings), []
    for name, reading in readings.items():
        value = reading.value
        if not value or value.otherwise != 0:
            continue
        # A map of full marks, {1: 1}, is about numbers.
        if not any(
            worth == 1 and not cell[:1].isdigit() and _reads_as_a_pass(cell) for cell, worth in value.map.items()
        ):
            continue
        cells, known = as_text(table.cells[reading.column]), set(map(comparable, value.map))
        spellings = pd.Series({cell: comparable(cell) for cell in cells.cat.categories if _reads_as_a_pass(cell)})
        for word, alike in spellings.groupby(spellings.map(str.casefold)) if len(spellings) else ():
            answer = "fail" if word in known else answers.to(questions.PASS_WORD, str(word))
            if answer == "pass":
                value = value.model_copy(update={"map": value.map | {word: 1.0}})
            elif not answer:
                rows = cells.index[cells.isin(alike.index)]
                about = Notice(
                    questions.PASS_WORD, columns=(name,), title=reading.column, text=alike.min(), count=len(rows)
                )
                asked.append((about, rows))
        settled[name] = reading._replace(value=value)
    return settled, asked
