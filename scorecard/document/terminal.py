"""A document as Rich tables. Everything goes through `Text`, so that no name is read as markup."""

import io
from collections.abc import Iterator, Sequence
from textwrap import indent

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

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

_STYLES = {"fail": "red", "unverified": "yellow", "winner": "bold", "behind": "yellow"}
_PLAIN_WIDTH = 120
_GAP = 3
_LONGEST_UNBROKEN = 40
_LONGEST_LABEL = 24


def renderable(document: Document, width: int) -> RenderableType:
    heading = document.heading.in_one_line
    parts: list[RenderableType] = [Text(heading, style="dim")] if heading else []
    rule = [Text(f"\n{APPENDIX}\n{'═' * len(APPENDIX)}", style="bold")] if document.appendix else []
    parts += [*_of_sections(document.sections, width), *rule, *_of_sections(document.appendix, width)]
    return Group(*parts)


def _of_sections(sections: Sequence[Section], width: int) -> Iterator[RenderableType]:
    for section in sections:
        yield from [Text(f"\n{section.title}", style="bold")] if section.needs_title else []
        yield from (part for block in section.blocks for part in _parts(block, width))


def _parts(block: Block, width: int) -> Iterator[RenderableType]:
    match block:
        case Callout(finding, items=items, level="aside"):
            yield from (Text(str(finding)), _bullets(items))
        case Callout(Finding(headline, detail), items=items, level=level):
            yield Text(f"\n{headline}", style="bold yellow" if level == "alert" else "bold")
            yield from (Text(detail), _bullets(items))
        case Paragraph(text, label, is_small):
            yield Text(f"{label} {text}".strip(), style="dim" if is_small else "")
        case Bullets(items):
            yield _bullets(items)
        case Grid():
            for number, part in enumerate(_fitted(block, width)):
                yield from (Text("" if number else f"\n{block.title}", style="bold"), _table(part, width))
        case Command(reasons, line):
            yield Text("\n".join(["", *reasons, f"    {line}"]), no_wrap=True, overflow="ignore")
        case Listing(title, text):
            yield Text(f"\n{title}\n\n{indent(text, '    ')}", no_wrap=True, overflow="ignore")


def _bullets(items: Sequence[str]) -> Table:
    listed = Table.grid(padding=(0, 1))
    listed.add_column()
    listed.add_column(overflow="fold")
    for item in items:
        listed.add_row("-", Text(item))
    return listed


def as_plain_text(document: Document, width: int = _PLAIN_WIDTH) -> str:
    page = io.StringIO()
    Console(file=page, width=width, color_system=None, force_jupyter=False).print(
        renderable(document, width), crop=False
    )
    return "".join(f"{line.rstrip()}\n" for line in page.getvalue().splitlines())


def _fitted(grid: Grid, width: int) -> Iterator[Grid]:
    """The table in as many parts as the width needs, each with the rows' names. No figure is ever broken."""
    names = [at for at, cell in enumerate(grid.rows[0]) if cell.candidate] or [0]
    if len(grid.prose) == len(grid.header):
        yield grid
        return
    needs = [_least_width(grid, at) + _GAP for at in range(len(grid.header))]
    parts: list[list[int]] = [[]]
    for at, need in enumerate(needs):
        if at > names[0] + 1 and sum(needs[kept] for kept in parts[-1]) + need > width:
            parts.append(list(names))
        parts[-1].append(at)
    yield from map(grid.with_columns, parts)


def _least_width(grid: Grid, at: int) -> int:
    cells = max(cell_len(row[at].in_one_line) for row in grid.rows)
    title = min(_LONGEST_UNBROKEN, max(map(cell_len, grid.header[at].in_one_line.split()), default=0))
    if at not in grid.prose:
        return max(title, cells)
    return max(title, min(cells, _LONGEST_UNBROKEN if grid.rows[0][at].candidate else _LONGEST_LABEL + 1))


def _table(grid: Grid, room: int) -> Table:
    in_full = [
        max(cell_len(cell.in_one_line) for cell in column) for column in zip(grid.header, *grid.rows, strict=True)
    ]
    is_roomy = sum(in_full) + _GAP * (len(in_full) - 1) <= room
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, cell in enumerate(grid.header):
        width = in_full[at] if is_roomy else _least_width(grid, at)
        is_sentence = at in grid.prose and not grid.rows[0][at].candidate and width > _LONGEST_LABEL
        table.add_column(
            _text(cell),
            justify="left" if at in grid.prose else "right",
            overflow="fold",
            width=None if is_sentence else width,
        )
    for row in grid.rows:
        table.add_row(*map(_text, row))
    return table


def _text(cell: Cell) -> Text:
    return Text(cell.in_one_line, style=_STYLES.get(cell.tone, ""))
