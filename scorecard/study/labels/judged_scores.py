"""Which scores a model gave, as far as the files say."""

import re
from collections.abc import Iterator, Sequence

from scorecard.base.notices import notes
from scorecard.base.notices.notice import Notice
from scorecard.base.units import spaced
from scorecard.metrics.metric import Metric
from scorecard.readers.cells.texts import as_text
from scorecard.readers.table import title_key
from scorecard.study.trials.source_part import SourcePart

_OF_A_JUDGE = re.compile(r"\b(judge[ds]?|autorater|g ?eval|(llm|model) (rubric|graded?|grader|score|rating))\b")
_WHO_JUDGED = ("judge", "judgemodel", "grader", "gradermodel", "evaluator")
_A_MODEL = r"(?i)gpt|claude|gemini|llama|mi[sx]tral|qwen|deepseek|sonnet|opus|haiku|grok|llm|prometheus|\bo[134]\b"
_OF_PEOPLE = re.compile(r"\b(human|people|expert|manual)s?\b")


def judged_notices(parts: Sequence[SourcePart], metrics: Sequence[Metric]) -> Iterator[Notice]:
    """For each metric whose scores a model gave, by its tool's file or its column's title."""
    for metric in (each for each in metrics if each.quantity.kind in ("share", "grade")):
        column = metric.written.column
        if any(_is_judged(part, part.source.column_of(column)) for part in parts if column in part.values):
            yield Notice(notes.JUDGED, metric=metric.name)


def _is_judged(part: SourcePart, title: str) -> bool:
    if part.source.copy_of:  # it carries the notice
        return False
    if part.table.from_tool:
        return title in part.table.judged
    if part.side and (pairs := part.source.pairs):
        by_whom = (cells for name, cells in part.table.cells.items() if title_key(str(name)) in _WHO_JUDGED)
        names_a_model = any(as_text(cells).cat.categories.str.contains(_A_MODEL).any() for cells in by_whom)
        # With people's verdicts beside them, their own section says how good they are.
        return not part.side.human.notna().any() and (names_a_model or is_called_a_judges(pairs.verdict))
    return is_called_a_judges(title)


def is_called_a_judges(title: str) -> bool:
    return bool(_OF_A_JUDGE.search(spaced(title))) and not is_called_peoples(title)


def is_called_peoples(title: str) -> bool:
    return bool(_OF_PEOPLE.search(spaced(title)))
