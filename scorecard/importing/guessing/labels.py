"""The guess that a table has true and predicted labels, and no column that compares them."""

import re

from scorecard.base.units import words_of
from scorecard.importing.survey import TableGroup
from scorecard.readers.cells.labels import as_label

_EXPECTED = re.compile(
    r"\b(true|truth|gold|expected|actual|target|reference|label|correct|gt|soll|erwartet\w*|attendue?|esperad[oa]|real)\b|"
    r"正解|标准答案|真实|정답"
)
_PREDICTED = re.compile(
    r"\b(pred\w*|model|llm|output|answer|response|guess|classified|ist|vorhersage|antwort|prédi\w+|respuesta)\b|"
    r"予測|预测|回答|예측"
)
_SURELY_PREDICTED = re.compile(r"\b(pred\w*|model|llm|actual (output|answer|response))\b")
_LONGEST_LABEL = 60
_MOSTLY = 0.8
_LOOKED_AT = 10_000


def _words(title: str) -> str:
    return " ".join(words_of(title))


def is_a_prediction(title: str) -> bool:
    return bool(_SURELY_PREDICTED.search(_words(title)) or (_PREDICTED.search(_words(title)) and not _is_true(title)))


def _is_true(title: str) -> bool:
    return bool(_EXPECTED.search(_words(title))) and not _SURELY_PREDICTED.search(_words(title))


def expected_for(group: TableGroup, predicted: str) -> str | None:
    """The only column of true labels among which its cells are. A sentence is never compared with a label."""
    found = [
        title for title in group.header if title != predicted and _is_true(title) and _fit(group, predicted, title)
    ]
    return found[0] if len(found) == 1 else None


def _fit(group: TableGroup, predicted: str, expected: str) -> bool:
    given, wanted = (group.cells[title].head(_LOOKED_AT) for title in (predicted, expected))
    if (wanted == "").mean() > 0.1 or wanted.str.len().max() > _LONGEST_LABEL:
        return False
    labels, given = set(map(as_label, wanted.unique())), given[given != ""].map(as_label)
    are_whole = group.profiles[expected].is_numeric and all(label.lstrip("-").isdecimal() for label in labels - {""})
    if group.profiles[expected].is_numeric:  # a wrong sum need not be another case's right one
        return are_whole and bool(given.str.fullmatch("-?[0-9]+").mean() >= _MOSTLY)
    return len(labels) > 1 and bool(given.isin(labels).mean() >= _MOSTLY)
