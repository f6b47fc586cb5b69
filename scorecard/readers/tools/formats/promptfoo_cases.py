"""What promptfoo's JSON and CSV share, so that one evaluation has the same cases in both."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

from scorecard.readers.tools.json_fields import as_id, digest, one_line, text

TOOL = "promptfoo"
VERDICT = "success"
_ADDED_WHILE_RUNNING = ("_conversation", "sessionId", "sessionIds")


class PromptfooTest(NamedTuple):
    """One of promptfoo's tests, which becomes a case."""

    description: str
    input: str
    question: str
    start: str  # of its variables, to name a test that has no description
    grader: str
    options: str

    @classmethod
    def of(cls, description: str, variables: Mapping[str, Any], grader: str = "", options: str = "") -> Self:
        # As text, without empty ones, as a CSV holds them.
        spelled = {text(name): text(variables[name]).replace("\r\n", "\n").strip() for name in sorted(variables)}
        own = {
            name: value
            for name, value in spelled.items()
            if value and not name.startswith("__") and name not in _ADDED_WHILE_RUNNING
        }
        lines = "\n".join(f"{name}: {value}" for name, value in own.items())
        return cls(description.strip(), lines, digest(own), one_line(", ".join(own.values()), 60), grader, options)


def case_names(tests: Iterable[PromptfooTest]) -> dict[PromptfooTest, str]:
    """By description or else by variables, never by testIdx, which changes with every repeat."""
    alike: dict[str, set[PromptfooTest]] = defaultdict(set)
    for test in tests:
        alike[as_id(test.description) if test.description else f"{test.start} #{test.question[:8]}".strip()].add(test)
    names = {}
    for name, group in alike.items():
        by_question = len({test.question for test in group}) == len(group)
        for test in group:
            mark = test.question if by_question else digest(test.question, test.grader, test.options)
            names[test] = name if len(group) == 1 else f"{name} #{mark[:8]}"
    return names


def score_name(name: str) -> str:
    return f"named.{name}" if name in (VERDICT, "score") else as_id(text(name))


def likeness(answers: Iterable[tuple[str, str, bool]]) -> str:
    """Of each case, output and verdict."""
    return digest(sorted((case, "".join(output.split()), passed) for case, output, passed in answers))
