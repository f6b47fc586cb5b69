"""Something to say about a study: a code, a severity and fields. It becomes a sentence only where it is shown."""

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from scorecard.study.wording import clauses, count, quoted, series

Severity = Literal["question", "warning", "note"]
Subject = Literal["candidate", "metric", "title", "text"]

_PLAIN_KEY = re.compile(r"\w+([-./]\w+)*")
_IN_THE_ORIGINAL = "It can be answered only in the original study."


@dataclass(frozen=True, eq=False)
class Kind:
    """One code. Its `wording` holds the names of `Notice.message`'s blanks."""

    code: str
    wording: str
    severity: Severity = "note"
    # Of a question: each answer, with when it is the right one, and the field that an answer is limited to.
    choices: Mapping[str, str] = field(default_factory=dict)
    subject: Subject | None = None


@dataclass(frozen=True)
class Notice:
    kind: Kind
    # What a question leaves unverified: that metric of those candidates, or what reads those columns, or else all.
    candidates: tuple[str, ...] = ()
    metric: str = ""
    columns: tuple[str, ...] = ()
    file: str = ""
    tool: str = ""
    title: str = ""  # of a column
    text: str = ""  # a cell, or someone's own words
    names: tuple[str, ...] = ()
    count: int = 0
    number: float = 0.0
    unit: str = ""
    target: str = ""  # the unit that is wanted
    is_carried: bool = False  # into a copy, which lacks the files that it is about

    @property
    def is_question(self) -> bool:
        return self.kind.severity == "question"

    @property
    def is_warning(self) -> bool:
        return self.kind.severity == "warning"

    @property
    def is_about_rows(self) -> bool:
        return not (self.metric or self.columns)

    @property
    def key(self) -> str:
        """Under which the plan's `answers` answer it."""
        subjects = {"candidate": "".join(self.candidates[:1]), "metric": self.metric, "title": self.title}
        return answer_key(self.kind, subjects.get(self.kind.subject, self.text) if self.kind.subject else "")

    @property
    def choices(self) -> dict[str, str]:
        return {self._filled(answer): self._filled(when) for answer, when in self.kind.choices.items()}

    @property
    def statement(self) -> str:
        """Without the lines that answer it."""
        return self._filled(self.kind.wording)

    @property
    def message(self) -> str:
        if not self.is_question:
            return self.statement
        if self.is_carried:
            return f"{self.statement} {_IN_THE_ORIGINAL}"
        lines = [f"{self._line(answer)} if {when}" for answer, when in self.choices.items()]
        return f"{self.statement} In the plan, write {', or '.join(lines)}."

    @property
    def with_options(self) -> str:
        """The question for a command that has no plan to read answers from."""
        words = {answer: when for answer, when in self.choices.items() if ": " not in answer}
        options = [f"--answer {shlex.quote(f'{self.key}={answer}')} if {when}" for answer, when in words.items()]
        return f"{self.statement} Pass {', or '.join(options)}."

    def _line(self, answer: str) -> str:
        if ": " in answer:  # another key of the plan
            return answer
        key = self.key if _PLAIN_KEY.fullmatch(self.key) else json.dumps(self.key, ensure_ascii=False)
        return f"answers: {{{key}: {'percent' if answer == '%' else answer}}}"

    def _filled(self, wording: str) -> str:
        return wording.format(
            who=series(self.candidates),
            metric=self.metric,
            file=self.file,
            tool=self.tool,
            title=quoted(self.title),
            text=self.text,
            quoted=quoted(self.text),
            names=series(self.names),
            quoted_names=series([quoted(name) for name in self.names]),
            clauses=clauses(self.names, most=4),
            case_names=count(len(self.names), "case"),
            count=f"{self.count:,}",
            **{f"{noun}s": count(self.count, noun) for noun in ("trial", "row", "case", "caveat", "note")},
            number=f"{self.number:.12g}",
            unit=self.unit,
            target=self.target,
        )

    def as_record(self) -> dict[str, Any]:
        """With the fields that it has, and for a question the key that answers it."""
        given = {name: value for name, value in vars(self).items() if value and name not in ("kind", "is_carried")}
        fields = {name: list(value) if isinstance(value, tuple) else value for name, value in given.items()}
        record = {"code": self.kind.code, "severity": self.kind.severity, "message": self.message, "fields": fields}
        return record | ({"answer_key": self.key} if self.is_question and not self.is_carried else {})


def answer_key(kind: Kind, subject: str) -> str:
    return f"{kind.code}.{subject}" if subject else kind.code


def in_order(notices: Iterable[Notice]) -> list[Notice]:
    """Each once, and the same for any order of the files. Questions that one line answers are asked as one."""
    alike: dict[object, list[Notice]] = defaultdict(list)
    for each in notices:
        is_general = each.is_question and not each.metric
        alike[
            (each.kind, each.key, each.title, each.unit, each.is_about_rows, each.is_carried) if is_general else each
        ].append(each)
    return sorted(map(_as_one, alike.values()), key=lambda each: (not each.is_question, each.statement, each.columns))


def _as_one(alike: list[Notice]) -> Notice:
    if not alike[0].is_question or alike[0].metric:
        return alike[0]
    return replace(
        min(alike, key=lambda each: each.text),
        candidates=tuple(sorted({name for each in alike for name in each.candidates})),
        columns=tuple(sorted({column for each in alike for column in each.columns})),
        file=series(sorted({each.file for each in alike}), most=3),
        count=sum(each.count for each in alike),
    )
