"""A plan as YAML that people can read and edit."""

from collections.abc import Iterator, Mapping, Sequence
from textwrap import wrap
from typing import Any

import yaml

from scorecard.base.wording import printable

Comments = Mapping[tuple[str, ...], Sequence[str]]  # by the key that they stand above
_WIDTH = 116
_LINE_BY_LINE = ("requirements", "metrics", "scenarios", "candidates", "answers")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_float(self, data: float) -> yaml.ScalarNode:
        return (
            self.represent_int(int(data)) if data.is_integer() and abs(data) < 1e15 else super().represent_float(data)
        )

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Escaped onto one line, so that no name can start a line of its own.
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=None if data.isprintable() and data else '"')


_Dumper.add_representer(float, _Dumper.represent_float)
_Dumper.add_representer(str, _Dumper.represent_str)


def flow(value: Any) -> str:
    """Any value on one line."""
    text = yaml.dump(
        [value], Dumper=_Dumper, default_flow_style=True, allow_unicode=True, sort_keys=False, width=float("inf")
    )
    return text.strip()[1:-1]


def entry(key: str, value: Any) -> str:
    return f"{flow(key)}: {flow(value)}"


def plan_text(plan: Mapping[str, Any], comments: Comments | None = None) -> str:
    """A comment under a key that the plan lacks goes at the end. One that starts with a space is not wrapped."""
    comments = comments or {}
    lines: list[str] = []
    for key, value in plan.items():
        lines += [""] if lines and (isinstance(value, dict | list) or (key,) in comments) else []
        lines += _comment(comments.get((key,), []), "")
        if key in _LINE_BY_LINE and value:
            lines.append(f"{key}:")
            for name, inner in value.items():
                lines += [*_comment(comments.get((key, name), []), "  "), f"  {entry(name, inner)}"]
            lines += _comment(comments.get((key, ""), []), "  ")
        elif key == "trials":
            lines += [
                "trials:",
                *(line for source in value for line in _source(source)),
                *_comment(comments.get((key, ""), []), "    "),
            ]
        elif key in ("notes", "checks") and value:
            lines += [f"{key}:", *(f"  - {flow(each)}" for each in value)]
        else:
            lines.append(entry(key, value))
    for path, comment in comments.items():
        lines += ["", *_comment(comment, "")] if len(path) == 1 and path[0] not in plan else []
    return "\n".join(lines) + "\n"


def _source(source: Mapping[str, Any]) -> Iterator[str]:
    for position, (key, value) in enumerate(source.items()):
        start = "    " if position else "  - "
        if key == "path" and isinstance(value, list):
            yield from (f"{start}path:", *(f"      - {flow(path)}" for path in value))
        elif key in ("values", "rename", "exclude", "copy_of"):
            yield from (f"{start}{key}:", *(f"      {entry(name, inner)}" for name, inner in value.items()))
        else:
            yield start + entry(key, value)


def _comment(paragraphs: Sequence[str], indent: str) -> Iterator[str]:
    for paragraph in map(printable, paragraphs):
        lines = (
            [paragraph[1:]]
            if paragraph.startswith(" ")
            else wrap(paragraph, _WIDTH - len(indent), break_on_hyphens=False)
        )
        yield from (f"{indent}# {line}" for line in lines)
