"""A plan's answers to questions. A key is a question's code, or its code and one subject: `zero_cost.model-a`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from scorecard.base import units
from scorecard.base.notices import questions
from scorecard.base.notices.notice import NoticeKind, answer_key
from scorecard.base.wording import no_such, quoted, series
from scorecard.plan.models.fields import DECIMAL, as_word, folded

ASK = "ask"  # for skipped cases, which `coverage: common-cases` otherwise settles
_OF_UNITS = (questions.COLUMN_UNIT, questions.METRIC_UNIT, questions.UNKNOWN_UNIT, questions.EXCHANGE_RATE)


@dataclass(frozen=True)
class Answers:
    given: Mapping[str, str] = field(default_factory=dict)

    def to(self, kind: NoticeKind, subject: str = "") -> str | None:
        """The answer for that subject, or else the one for all."""
        return self.about(kind, subject) or self.about(kind, "")

    def about(self, kind: NoticeKind, subject: str) -> str | None:
        answer = self._by_key.get(folded(answer_key(kind, subject)))
        return answer and (units.named(answer) if kind in _OF_UNITS else _word(answer))

    def speak_of(self, kind: NoticeKind) -> bool:
        return any(key.partition(".")[0] == kind.code for key in self.given)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {folded(key): answer for key, answer in self.given.items()}

    def unit_of(self, title: str) -> str | None:
        """Of a column's bare numbers."""
        return self.stated_unit(title) or units.of_title(title)

    def stated_unit(self, title: str) -> str | None:
        return self.to(questions.COLUMN_UNIT, title) or self.to(questions.EXCHANGE_RATE, title)


NO_ANSWERS = Answers()


def _word(answer: str) -> str:
    return answer if re.fullmatch(DECIMAL, answer) else as_word(answer)


def faults_in(answers: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each key that answers nothing, with why. Subjects go unchecked: a plan may be frozen before its trials."""
    seen = set()
    for key, answer in answers.items():
        code, _, subject = key.partition(".")
        if (kind := questions.BY_CODE.get(code)) is None:
            yield key, no_such("question", code, list(questions.BY_CODE))
        elif subject and not kind.subject:
            yield key, f"this question is answered for the whole study. Write {code} alone."
        elif kind in _OF_UNITS and not subject:
            yield key, f"say whose unit it is, as in {code}.latency."
        elif folded(key) in seen:
            yield key, "it stands twice, since letter case is ignored. Keep one."
        elif expected := _expected_instead(kind, answer):
            yield key, f"found {quoted(answer)}, expected {expected}."
        seen.add(folded(key))


def _expected_instead(kind: NoticeKind, answer: str) -> str | None:
    if kind in _OF_UNITS:
        return None if units.is_known(units.named(answer)) else "a unit, such as ms, s, USD or percent"
    words = [word for word in kind.choices if word[0] != "<" and ": " not in word]
    words += [ASK] if kind is questions.SKIPPED_CASES else []
    if _word(answer) in words:
        return None
    if kind is not questions.TIMEOUT:
        return series(words, last="or")
    is_a_time = re.fullmatch(DECIMAL, answer) and 0 < float(answer) < 1e15
    return None if is_a_time else "a number above 0 in the column's unit, or ordinary"
