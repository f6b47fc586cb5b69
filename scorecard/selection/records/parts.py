"""The parts that several JSON results share."""

from typing import Any

from pydantic import Field

from scorecard.base.notices.notice import Severity
from scorecard.base.records import Record
from scorecard.selection.outcome import Outcome
from scorecard.selection.scenarios import Scenario


class NoticeRecord(Record):
    """A question, a warning or a note. Only an open question that a plan can answer has an `answer_key`."""

    code: str
    severity: Severity = Field(
        description="A question leaves figures unverified, a warning stands beside the winner, and a note says how "
        "the files were read."
    )
    message: str
    fields: dict[str, Any] = Field(
        description="Whichever apply of `candidates`, `metric`, `columns`, `file`, `title`, `count`, `details` (a "
        "number for each candidate) and others. A question touches that metric or those columns of those "
        "candidates. If it names neither, it touches all their figures."
    )
    answer_key: str = Field(default="", description="Its key under the plan's `answers`.")


class InputRecord(Record):
    """A file that was read, by its path from the plan. For a zip, these are the files inside it."""

    name: str
    sha256: str


class ScoreRecord(Record):
    id: str
    score: float


def notices_of(outcome: Outcome) -> list[NoticeRecord]:
    """The open questions first."""
    others = (each for each in outcome.study.notices if not each.is_question)
    return [NoticeRecord(**each.as_record()) for each in (*outcome.questions, *others)]


def inputs_of(outcome: Outcome) -> list[InputRecord]:
    return [InputRecord(name=name, sha256=digest) for name, digest in outcome.study.inputs]


def ranking_of(scenario: Scenario) -> list[ScoreRecord]:
    return [ScoreRecord(id=str(name), score=score) for name, score in scenario.ranking["score"].items()]
