"""Something to say about a study: a code, a severity and fields. It becomes a sentence only where it is shown."""

import json
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from scorecard.base.wording import clauses, count, quoted, series, whose_trials

Severity = Literal["question", "warning", "note"]
Subject = Literal["candidate", "metric", "title", "text"]
# What a field holds. `own` is Scorecard's own words, and a `message` is that of an error.
Holds = Literal["candidate", "metric", "column", "case", "file", "unit", "note", "message", "text", "own"]

_PLAIN_KEY = re.compile(r"\w+([-./]\w+)*")
_IN_THE_ORIGINAL = "It can be answered only in the original study."


@dataclass(frozen=True, eq=False)
class NoticeKind:
    """One code. Its `wording` holds the names of `Notice.message`'s blanks."""

    code: str
    wording: str
    severity: Severity = "note"
    # Of a question: each answer, with when it is the right one, and the field that an answer is limited to.
    choices: Mapping[str, str] = field(default_factory=dict)
    subject: Subject | None = None
    text_is: Holds = "text"
    names_are: Holds = "text"
    detail: str = ""  # the wording of each of its details
    is_a_caveat: bool = False  # a note that bears on the decision, where the others say how the files were read


class Detail(NamedTuple):
    """What a notice says of one candidate."""

    candidate: str
    number: float
    other: float = 0.0  # what the number is compared with
    task: str = ""


@dataclass(frozen=True)
class Notice:
    kind: NoticeKind
    # What a question leaves unverified: that metric of those candidates, or what reads those columns, or else all.
    candidates: tuple[str, ...] = ()
    metric: str = ""
    columns: tuple[str, ...] = ()
    file: str = ""
    tool: str = ""
    title: str = ""  # of a column
    text: str = ""  # a cell, or someone's own words
    names: tuple[str, ...] = ()
    details: tuple[Detail, ...] = ()
    count: int = 0
    number: float = 0.0
    unit: str = ""
    target: str = ""  # the unit that is wanted
    of_summaries: bool = False  # what it counts are their rows, and no trials
    is_carried: bool = False  # into a copy, which lacks the files that it is about

    @property
    def is_question(self) -> bool:
        return self.kind.severity == "question"

    @property
    def is_warning(self) -> bool:
        return self.kind.severity == "warning"

    @property
    def is_on_reading(self) -> bool:
        return self.kind.severity == "note" and not self.kind.is_a_caveat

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
    def plain_message(self) -> str:
        """For a page, where a question is answered with a click."""
        return self.message if self.is_carried else self.statement

    @property
    def with_options(self) -> str:
        """The question for a command that has no plan to read answers from."""
        words = {answer: when for answer, when in self.choices.items() if ": " not in answer}
        options = [f"--answer {shlex.quote(f'{self.key}={answer}')} if {when}" for answer, when in words.items()]
        return f"{self.statement} Pass {', or '.join(options)}."

    def renamed(self, renamers: Mapping[Holds, Callable[[str], str]]) -> "Notice":
        """With other names in the fields that hold those kinds of name."""

        def one(kind: Holds, name: str) -> str:
            return renamers[kind](name) if name and kind in renamers else name

        def each(kind: Holds, names: tuple[str, ...]) -> tuple[str, ...]:
            new = tuple(one(kind, name) for name in names)
            return new if new == names else tuple(sorted(new))  # or the order would be that of the real names

        details = (
            own._replace(candidate=one("candidate", own.candidate), task=one("text", own.task)) for own in self.details
        )
        return replace(
            self,
            candidates=each("candidate", self.candidates),
            metric=one("metric", self.metric),
            columns=each("column", self.columns),
            file=one("file", self.file),
            title=one("column", self.title),
            text=one(self.kind.text_is, self.text),
            names=each(self.kind.names_are, self.names),
            details=tuple(sorted(details)),
            unit=one("unit", self.unit),
            target=one("unit", self.target),
        )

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
            clauses=self._clauses(),
            whose=self._whose(),
            success=self._success(),
            rows_in_all=count(int(self.number), "row"),
            errored=f", {self.number:,.0f} of them errored" if self.number else "",
            case_names=count(len(self.names), "case"),
            count=f"{self.count:,}",
            **{f"{noun}s": count(self.count, noun) for noun in ("row", "case", "caveat", "note")},
            trials=count(self.count, "row" if self.of_summaries else "trial"),
            number=f"{self.number:.12g}",
            unit=self.unit,
            target=self.target,
        )

    def _clauses(self) -> str:
        alike = defaultdict(list)
        for each in self.details:
            who = f"{each.candidate} on {each.task}" if each.task else each.candidate
            alike[self.kind.detail.format(number=each.number, other=each.other)].append(who)
        return clauses([f"{said} for {series(who, most=3)}".removeprefix(" for ") for said, who in alike.items()], 4)

    def _whose(self) -> str:
        """Without details, all candidates have the same number."""
        if not self.details:
            return f"{self.number:,.0f} of each candidate"
        trials = Counter[str]()
        for each in self.details:  # the plan may count two as one
            trials[each.candidate] += int(each.number)
        return whose_trials(trials)

    def _success(self) -> str:
        scores = [f"full marks on {quoted(name)}" for name in self.names]
        return series([*scores, *([f"{self.tool}'s verdict"] if self.tool else [])], last="or")

    def as_record(self) -> dict[str, Any]:
        """With the fields that it has, and for a question the key that answers it."""
        given = {name: value for name, value in vars(self).items() if value and name not in ("kind", "is_carried")}
        fields = {name: list(value) if isinstance(value, tuple) else value for name, value in given.items()}
        fields |= {"details": [each._asdict() for each in self.details]} if self.details else {}
        record = {"code": self.kind.code, "severity": self.kind.severity, "message": self.message, "fields": fields}
        return record | ({"answer_key": self.key} if self.is_question and not self.is_carried else {})


def details_of(counts: Mapping[str, int]) -> tuple[Detail, ...]:
    return tuple(Detail(candidate, number) for candidate, number in sorted(counts.items()))


def answer_key(kind: NoticeKind, subject: str) -> str:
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
