"""A report as Markdown, for a pull request or a wiki."""

import re
from collections.abc import Iterable

from scorecard.document.blocks import Asked, Report
from scorecard.document.grid import Cell, Grid

# What would start emphasis, code, a link, a tag, a table cell, an emoji, a mention, a formula or a list.
_ACTIVE = re.compile(r"[\\`*\[\]<>|~$&#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)] )")


def literal(text: str) -> str:
    escaped = _ACTIVE.sub(r"\\\g<0>", " ".join(text.splitlines()))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


def as_markdown(report: Report) -> str:
    heading, finding = report.heading, report.finding
    blocks = [
        f"# {literal(heading.title)}",
        literal(heading.about),
        *questions(heading.asked),
        f"## {literal(finding.headline)}",
        literal(finding.detail),
        *map(titled, report.grids),
        *(["### Caveats", bullets(report.caveats)] if report.caveats else []),
    ]
    return "\n\n".join(blocks) + "\n"


def questions(asked: Asked | None) -> list[str]:
    if not asked:
        return []
    return [f"## {literal(asked.finding.headline)}", literal(asked.finding.detail), bullets(asked.questions)]


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {literal(item)}" for item in items)


def titled(grid: Grid) -> str:
    return f"### {literal(grid.title)}\n\n{_table(grid)}"


def _table(grid: Grid) -> str:
    def line(cells: list[Cell]) -> str:
        return f"| {' | '.join(literal(cell.in_one_line) for cell in cells)} |"

    rule = "|".join(":--" if position in grid.prose else "--:" for position in range(len(grid.header)))
    return "\n".join([line(grid.header), f"|{rule}|", *map(line, grid.rows)])
