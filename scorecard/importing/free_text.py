"""Telling the columns that only label a trial from those that may hold a prompt, an answer or a message.

A column counts as free text unless its cells show that it is none, since it may have any title.
"""

import re
from typing import Any

import pandas as pd

from scorecard.base.units import spaced, words_of
from scorecard.importing.guessing import vocabulary
from scorecard.importing.plain_words import is_plain
from scorecard.plan.models.fields import DECIMAL
from scorecard.readers.cells import titles
from scorecard.readers.cells.number_spelling import is_verdict, plain_numbers
from scorecard.readers.cells.texts import NO_VALUE
from scorecard.readers.table import title_stem
from scorecard.study.case_ids import FREE_TEXT

_MOMENT = r"([0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}[./][0-9]{1,2}[./][0-9]{4})([ T][0-9:.]+ ?(Z|UTC|[-+][0-9:]+)?)?"
_ID = r"[A-Za-z0-9_.:/#-]{1,80}"
_LABEL = r"[\w&/+.()'-]{1,30}( [\w&/+.()'-]{1,30}){0,2}"
_SENTENCE = "[?\uff1f]|(?:\\s\\S+){8}"
_LONGEST_LABEL = 40
_MOST_WORDS = 3
# Under these, even one word is what somebody asked or answered.
_ABOUT_A_TEXT = re.compile(
    r"input|output|prompt|question|query|respon|answer|reply|complet|message|text|content|reason|explan|comment|note"
    r"|target|expect|ideal|gold|reference|predict|generat|said|frage|antwort"
)
_OF_A_KIND = re.compile(r" (type|kind|class|category|topic|language|length|version)$")  # such as question_type


def is_free_text(title: str, cells: "pd.Series[str]", cases: "pd.Series[Any]") -> bool:
    """`cases` has the case of each cell."""
    texts = pd.Index(cells[~cells.str.lower().isin(NO_VALUE)].unique(), dtype="str")
    texts = texts[plain_numbers(texts).isna().to_numpy() & ~texts.str.fullmatch(_MOMENT)]
    if all(map(_is_a_plain_label, texts)):
        return False
    if words_of(title)[-1:] == ["id"]:
        return not texts.str.fullmatch(_ID).all()
    if _is_about_a_text(title) or titles.may_hold_errors(title):
        return True
    return not (_sorts_the_cases(cells, cases) and all(map(is_a_label, texts)))


def holds_inputs(title: str, cells: "pd.Series[str]") -> bool:
    """For a column that a plan groups or marks the cases by, whose labels may be longer than others."""
    pattern = FREE_TEXT if _is_about_a_text(title) else _SENTENCE
    return bool(pd.Index(cells.unique(), dtype="str").str.contains(pattern).any())


def _is_about_a_text(title: str) -> bool:
    return bool(_ABOUT_A_TEXT.search(title_stem(title))) and not _OF_A_KIND.search(spaced(title))


def is_a_plain_value(cell: str) -> bool:
    return bool(re.fullmatch(DECIMAL, cell)) or _is_a_plain_label(cell)


def is_a_label(text: str) -> bool:
    return len(text) <= _LONGEST_LABEL and bool(re.fullmatch(_LABEL, text))


def _is_a_plain_label(text: str) -> bool:
    is_a_grade = is_verdict(text) or text.casefold() in vocabulary.GRADES
    return is_a_grade or (len(text.split()) <= _MOST_WORDS and is_plain(text))


def _sorts_the_cases(cells: "pd.Series[str]", cases: "pd.Series[Any]") -> bool:
    """Into groups, as a topic does. An input differs in every case, and an answer between its trials."""
    pairs = pd.DataFrame({"case": cases, "label": cells})[cells != ""].drop_duplicates()
    return pairs["case"].is_unique and 2 <= pairs["label"].nunique() <= len(pairs) / 2
