"""A plan's checks, as they are written, and what else the plan settles before any trial is run."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from scorecard.base import limits
from scorecard.base.places import KeyPath
from scorecard.base.wording import no_such, quoted, series
from scorecard.plan.models.fields import Boolean, Name, Names, NumberRule, Paths, Text, checked, folded, one_of, refuse
from scorecard.plan.models.validation import Strict

CheckKind = Literal["command", "pattern", "tests", "judge", "manual"]
CANDIDATE = "{candidate}"

_TIMEOUT = NumberRule("a number of seconds, above 0 and up to 86400", low=0, high=86_400, above_low=True)
_OF_COMMANDS = ("timeout", "requires", "scripts", "reports")
# For each kind, the keys that it needs and those that it may have.
_KEYS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "command": (("run",), _OF_COMMANDS),
    "pattern": (("files",), ("must_match", "must_not_match")),
    "tests": (("run", "junit"), (*_OF_COMMANDS, "allowed_skips")),
    "judge": (("ask", "anchors"), ()),
    "manual": (("ask",), ()),
}
_OF_EVERY_KIND = ("id", "owner", "kind", "needs", "each_candidate")
_HINTS = {
    "run": "the program and its arguments, such as [mypy, src]",
    "junit": "the path or glob of the JUnit XML reports that the command writes",
    "files": 'the files to search, such as "prompts/*.txt"',
    "ask": "the question to answer",
    "anchors": "the references that a verdict may cite, such as [REF-1]",
}


def _parse_arguments(value: object) -> object:
    if not isinstance(value, list) or not value or value[0] == "":
        refuse(value, f"{_HINTS['run']}, as a list: no shell reads it")
    return value


def _parse_argument(value: object) -> str:
    if not isinstance(value, str) or len(value) > limits.TEXT_LENGTH or re.search(r"[\0\ud800-\udfff]", value):
        refuse(value, f"text of up to {limits.TEXT_LENGTH:,} characters. Put the argument in quotation marks")
    return str(value)


def compiled(pattern: str) -> re.Pattern[str]:
    with warnings.catch_warnings(action="ignore"):  # about what `[[` may mean in a later Python
        return re.compile(pattern, re.MULTILINE)


def _parse_pattern(value: object) -> str:
    if not isinstance(value, str) or not 0 < len(value) <= limits.TEXT_LENGTH:
        refuse(value, "a regular expression, in single quotation marks")
    try:
        value.encode()
        compiled(value)
    except (re.error, RecursionError, OverflowError, ValueError) as error:
        cause = error.msg if isinstance(error, re.error) else "it cannot be compiled"
        raise ValueError(
            f"this is no regular expression: {cause}. Put \\ before a sign that stands for itself."
        ) from None
    return str(value)


def _fit_for_a_code(name: str) -> str:
    if ":" in name:
        refuse(name, "a name without a colon, since it becomes part of a gate's code")
    return name


Arguments = Annotated[list[Annotated[str, BeforeValidator(_parse_argument)]], BeforeValidator(_parse_arguments)]
Pattern = Annotated[str, BeforeValidator(_parse_pattern)]


class Check(Strict):
    id: Annotated[Name, AfterValidator(_fit_for_a_code)] = Field(description="a short name")
    owner: Name = Field(description="who puts it right when it does not pass")
    kind: Annotated[CheckKind, one_of(*get_args(CheckKind))] = Field(description=series(get_args(CheckKind), last="or"))
    needs: Names = Field(default=[], description="checks that must pass before this one can")
    each_candidate: Boolean = False
    run: Arguments = Field(default=[], description=_HINTS["run"])
    timeout: Annotated[float, *checked(_TIMEOUT)] = 600.0
    requires: Names = Field(default=[], description="other programs without which it cannot run")
    scripts: Paths = Field(default=[], description="more files that the check consists of, to freeze with it")
    reports: Paths = Field(default=[], description="files that the command writes")
    junit: Text | None = Field(default=None, description=_HINTS["junit"])
    allowed_skips: Names = Field(default=[], description="the tests that may be skipped")
    files: Paths = Field(default=[], description=_HINTS["files"])
    must_match: Pattern | None = None
    must_not_match: Pattern | None = None
    ask: Text | None = Field(default=None, description=_HINTS["ask"])
    anchors: Names = Field(default=[], description=_HINTS["anchors"])

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        needed, allowed = _KEYS[self.kind]
        if foreign := sorted(self.model_fields_set - {*_OF_EVERY_KIND, *needed, *allowed}):
            raise ValueError(f"a {self.kind} check has no {series(foreign, last='or')}. Remove it, or change the kind.")
        if lacking := [f"{key} ({_HINTS[key]})" for key in needed if key not in self.model_fields_set]:
            raise ValueError(f"a {self.kind} check needs {series(lacking)}. Add it.")
        if CANDIDATE in "".join(self.run[:1]):
            raise ValueError(f"a name from the trials cannot choose the program. Pass {CANDIDATE} as an argument.")
        if self.kind == "pattern" and (self.must_match is None) == (self.must_not_match is None):
            raise ValueError("a pattern check needs either must_match or must_not_match. Give it one of the two.")
        return self

    @property
    def is_by_hand(self) -> bool:
        return self.kind in ("judge", "manual")

    @property
    def gate(self) -> str:
        return f"check_{self.id}"


@dataclass(frozen=True, kw_only=True)
class CheckProtocol:
    """How the evaluation is conducted, as opposed to how its trials are scored."""

    checks: tuple[Check, ...] = ()
    subject: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()
    anchors: Mapping[str, str] = field(default_factory=dict)  # the file of each
    cases: tuple[str, ...] = ()
    dataset_version: str | None = None
    grader_version: str | None = None

    def in_order(self) -> list[Check]:
        """What others need comes first, and otherwise the plan's order holds."""
        by_id, ordered = {check.id: check for check in self.checks}, dict[str, Check]()

        def add(check: Check) -> None:
            if check.id not in ordered:
                for needed in check.needs:
                    add(by_id[needed])
                ordered[check.id] = check

        for check in self.checks:
            add(check)
        return list(ordered.values())


def faults_between(checks: Sequence[Check]) -> Iterator[tuple[KeyPath, str]]:
    by_id, seen = {check.id: check for check in checks}, set[str]()
    for at, check in enumerate(checks):
        if folded(check.id) in seen:
            yield ("checks", at, "id"), f"{quoted(check.id)} is already the id of another check. Rename one."
        seen.add(folded(check.id))
        for needed in check.needs:
            if needed not in by_id:
                yield ("checks", at, "needs"), no_such("check", needed, list(by_id))
            elif by_id[needed].each_candidate and not check.each_candidate:
                cause = f"{quoted(needed)} is judged for each candidate, so a study-wide check cannot need it."
                yield ("checks", at, "needs"), f"{cause} Remove it here, or judge this one for each candidate too."
    try:
        TopologicalSorter({check.id: check.needs for check in checks}).prepare()
    except CycleError as error:
        circle = " needs ".join(map(quoted, reversed(error.args[1])))
        yield ("checks",), f"{circle}, so none of them could ever pass. Remove one of these needs."
