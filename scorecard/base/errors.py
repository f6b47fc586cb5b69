"""Bad input: every fault with its place, gathered so that one run reports them all."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Self

from scorecard.base import limits
from scorecard.base.wording import count, no_such


@dataclass(frozen=True)
class Problem:
    """One fault: where it is, and a message with what was found and what is expected."""

    place: str
    message: str
    fix_to_type: str = ""  # a sentence with a flag, a command or a line of a plan, which pages leave out

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"

    @property
    def in_full(self) -> str:
        """For a terminal or a program."""
        return f"{self} {self.fix_to_type}" if self.fix_to_type else str(self)


class ScorecardError(Exception):
    """Bad input. `problems` lists the faults; `unlisted` counts those past the cap on that list."""

    def __init__(self, problems: Sequence[Problem], unlisted: int = 0) -> None:
        super().__init__(problems, unlisted)
        self.problems = list(problems)
        self.unlisted = unlisted

    def __str__(self) -> str:
        total = len(self.problems) + self.unlisted
        if total == 1:
            return self.problems[0].in_full
        lines = [count(total, "problem"), *(f"  {problem.in_full}" for problem in self.problems)]
        if self.unlisted:
            lines.append(f"  ... and {self.unlisted:,} more")
        return "\n".join(lines)


def refusal(place: str, message: str, fix_to_type: str = "") -> ScorecardError:
    return ScorecardError([Problem(place, message, fix_to_type)])


class LimitError(ScorecardError):
    """Input past a limit. It ends the reading, since each further file could cost as much."""


def past_limit(place: str, message: str) -> LimitError:
    return LimitError([Problem(place, message)])


class CodedError(ScorecardError):
    """Bad input that a script can tell apart, by a code that never changes."""

    code: str


def coded(code: str, place: str, message: str) -> CodedError:
    error = CodedError([Problem(place, message)])
    error.code = code
    return error


def free_memory_of(error: MemoryError) -> None:
    """Its frames hold what was being read, some of it in cycles, and even a message needs room."""
    error.__traceback__ = error.__context__ = None
    gc.collect()


class Problems:
    """The faults found so far. Its length counts the unlisted ones too."""

    def __init__(self) -> None:
        self._listed: list[Problem] = []
        self._unlisted = 0

    def __len__(self) -> int:
        return len(self._listed) + self._unlisted

    def add(self, place: str, message: str, fix_to_type: str = "") -> None:
        problem = Problem(place, message, fix_to_type)
        if problem in self._listed:
            return
        if len(self._listed) < limits.LISTED_PROBLEMS:
            self._listed.append(problem)
        else:
            self._unlisted += 1

    def add_many(self, total: int, faults: Iterable[tuple[str, str]], fix_to_type: str = "") -> None:
        """Add `total` faults of one kind, listing few enough to leave room for other kinds."""
        for place, message in islice(faults, limits.LISTED_PROBLEMS_OF_ONE_KIND):
            self.add(place, message, fix_to_type)
        self._unlisted += max(0, total - limits.LISTED_PROBLEMS_OF_ONE_KIND)

    def include(self, error: ScorecardError) -> None:
        for problem in error.problems:
            self.add(problem.place, problem.message, problem.fix_to_type)
        self._unlisted += error.unlisted

    def error(self) -> ScorecardError:
        return ScorecardError(self._listed, self._unlisted)

    def raise_if_any(self) -> None:
        if self:
            raise self.error()

    @contextmanager
    def reported(self) -> Iterator[Self]:
        """A fault that ends the work is raised together with those found before it."""
        try:
            yield self
        except ScorecardError as error:
            if error.problems != self._listed:
                self.include(error)
            raise self.error() from None


def check_candidates(named: Iterable[tuple[str, str]], candidates: list[str]) -> None:
    """`named` has each argument with the name that it was given."""
    problems = Problems()
    for place, name in named:
        if name not in candidates:
            problems.add(place, no_such("candidate", name, candidates))
    problems.raise_if_any()
