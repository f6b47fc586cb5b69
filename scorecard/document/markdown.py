"""A document as Markdown, for a pull request or a wiki."""

import re
from collections.abc import Iterable, Iterator
from textwrap import indent

from scorecard.document.blocks import (
    APPENDIX,
    Block,
    Bullets,
    Callout,
    Command,
    Document,
    Finding,
    Listing,
    Paragraph,
    Section,
)
from scorecard.document.grid import Cell, Grid

# What would start emphasis, code, a link, a tag, a table cell, an emoji, a mention, a formula or a list.
_ACTIVE = re.compile(r"[\\`*\[\]<>|~$&#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)] )")


def literal(text: str) -> str:
    escaped = _ACTIVE.sub(r"\\\g<0>", " ".join(text.splitlines()))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


def as_markdown(document: Document) -> str:
    title = literal(document.heading.title)
    parts = [title and f"# {title}", literal(document.heading.about)]
    parts += _of_sections(document.sections)
    parts += [f"# {APPENDIX}", *_of_sections(document.appendix)] if document.appendix else []
    return "\n\n".join(filter(None, parts)) + "\n"


def _of_sections(sections: Iterable[Section]) -> Iterator[str]:
    for section in sections:
        if section.needs_title:
            has_tables = any(isinstance(block, Grid) for block in section.blocks)
            yield f"{'##' if has_tables else '###'} {literal(section.title)}"
        yield from (part for block in section.blocks for part in _paragraphs(block))


def _paragraphs(block: Block) -> list[str]:
    match block:
        case Callout(Finding(headline, detail), items=items, level="aside"):
            return [_led_by(headline, detail), bullets(items)]
        case Callout(Finding(headline, detail), items=items):
            return [f"## {literal(headline)}", literal(detail), bullets(items)]
        case Paragraph(text, label):
            return [_led_by(label, text)]
        case Bullets(items):
            return [bullets(items)]
        case Grid():
            return [f"### {literal(block.title)}", _table(block)]
        case Command(reasons, line):
            return [bullets(reasons), "Next:", f"    {line}"]
        case Listing(title, text):
            return [f"### {literal(title)}", indent(text, "    ")]
    return []


def _led_by(label: str, text: str) -> str:
    return f"**{literal(label)}** {literal(text)}".strip() if label else literal(text)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {literal(item)}" for item in items)


def _table(grid: Grid) -> str:
    def line(cells: list[Cell]) -> str:
        return f"| {' | '.join(literal(cell.in_one_line) for cell in cells)} |"

    rule = "|".join(":--" if position in grid.prose else "--:" for position in range(len(grid.header)))
    return "\n".join([line(grid.header), f"|{rule}|", *map(line, grid.rows)])
