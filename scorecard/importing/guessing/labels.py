"""The guess that a table has true and predicted labels, and no column that compares them."""

import re

from scorecard.base.quantity import kind_called
from scorecard.base.units import spaced
from scorecard.importing.survey import TableGroup
from scorecard.readers.cells.labels import as_label

# How surely a title is that of the truth, by the first that fits. `actual` is the truth only beside a prediction.
_TRUTH = (
    (0, re.compile(r"\b(pred\w*|model|llm)\b")),
    (
        3,
        re.compile(
            r"\b(true|truth|gold|expected|target|reference|correct|gt|soll|erwartet|attendu|esperad|"
            r"gabarito|answer key|lösung)|正解|标准答案"
        ),
    ),
    (0, re.compile(r"\b(output|response|guess|classified|ist|vorhersage|prédi\w+|respuesta)\b|予測|预测|回答")),
    (2, re.compile(r"\b(actual|label|real)\b|真实")),
    (1, re.compile(r"\b(answer|antwort)\b")),
)
_A_MEASURE = re.compile(r"\b(length|len|words|chars|size|score|rating|grade|confidence|prob\w*|name|version)\b")
_OF_A_PERSON = re.compile(r"\b(human|manual|expert|moderator|annotator)\b")  # the truth, where no title says so
_LONGEST_LABEL = 60
_MOSTLY = 0.8
_LOOKED_AT = 10_000


def _truth_of(title: str) -> int | None:
    words = spaced(title)
    if kind_called(title) or _A_MEASURE.search(words):
        return None
    return next((rank for rank, pattern in _TRUTH if pattern.search(words)), None)


def may_be_a_prediction(title: str) -> bool:
    return _truth_of(title) in (0, 1, 2)


def expected_for(group: TableGroup, predicted: str) -> str | None:
    """The only column of true labels among which its cells are. A sentence is never compared with a label."""
    own = _truth_of(predicted) or 0
    found = [title for title in group.header if (_truth_of(title) or 0) > own and _fit(group, predicted, title)]
    if not (found or own or _OF_A_PERSON.search(spaced(predicted))):
        people = (title for title in group.header if _OF_A_PERSON.search(spaced(title)))
        found = [title for title in people if not _A_MEASURE.search(spaced(title)) and _fit(group, predicted, title)]
    return found[0] if len(found) == 1 else None


def _fit(group: TableGroup, predicted: str, expected: str) -> bool:
    given, wanted = (group.cells[title].head(_LOOKED_AT).astype("str") for title in (predicted, expected))
    if (wanted == "").mean() > 0.1 or wanted.str.len().max() > _LONGEST_LABEL:
        return False
    labels, given = set(map(as_label, wanted.unique())), given[given != ""].map(as_label)
    if len(labels) > 2 and all(label.lstrip("-").isdecimal() for label in labels - {""}):
        # A wrong sum need not be another case's right one. Zeros and ones beside sums say who passed.
        return bool(given.str.fullmatch("-?[0-9]+").mean() >= _MOSTLY and given.nunique() > 2)
    return len(labels) > 1 and bool(given.isin(labels).mean() >= _MOSTLY)
