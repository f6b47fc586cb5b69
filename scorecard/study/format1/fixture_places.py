"""A place in a fixture as its author knows it: by the line, the candidate's id and the trial's."""

from collections.abc import Callable
from functools import cached_property

from scorecard.base.places import KeyPath
from scorecard.base.wording import quoted
from scorecard.readers.documents.json_outline import JsonOutline


class FixturePlaces:
    """It costs nothing until it is asked. The ids come from the text, so both readers give the same."""

    def __init__(self, outline: Callable[[], JsonOutline]) -> None:
        self._make_outline = outline

    @cached_property
    def _outline(self) -> JsonOutline:
        return self._make_outline()

    def of(self, path: KeyPath) -> list[str]:
        return [f"line {self._outline.line_of(path)}", *_owners(self._outline, path)]

    def after(self, text: str) -> list[str]:
        outline = JsonOutline(text.encode(errors="replace"))
        return _owners(outline, outline.open_path())


def _owners(outline: JsonOutline, path: KeyPath) -> list[str]:
    def called(noun: str, *key: str | int) -> str:
        return f"{noun} {quoted(name)}" if (name := outline.text_at(key).strip()) else ""

    owners = []
    if len(path) > 1 and path[0] == "candidates" and isinstance(path[1], int):
        owners.append(called("candidate", *path[:2], "id") or f"candidate number {path[1] + 1:,}")
        if len(path) > 3 and path[2] == "trials" and isinstance(path[3], int):
            trial = called("trial", *path[:4], "trial_id") or f"trial number {path[3] + 1:,}"
            case = called("case", *path[:4], "case_id")
            owners.append(f"{trial} of {case}" if case else trial)
    return owners
