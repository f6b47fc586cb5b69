"""Very long names, cut down for a plot or a sentence so that they still differ."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from os.path import commonprefix
from typing import overload

from scorecard.document.blocks import Block, Bullets, Callout, Finding, Paragraph
from scorecard.document.grid import Cell, Grid
from scorecard.metrics.formats import heading
from scorecard.selection.outcome import Outcome

Shorten = Callable[[str], str]
IN_A_SENTENCE, NAME_LENGTH, _LENGTH_WITH_FOLDERS = 80, 40, 28  # characters


def short_names(names: Sequence[str]) -> dict[str, str]:
    """Names short enough for a label. Two different names never share one."""

    def without_folders(name: str) -> str:
        return f"…/{name.rpartition('/')[2]}" if len(name) > _LENGTH_WITH_FOLDERS and "/" in name[:-1] else name

    short = {name: cut(without_folders(name)) for name in names}
    uses = Counter(short.values())
    short = {name: label if uses[label] == 1 else cut(name) for name, label in short.items()}
    alike = defaultdict[str, list[str]](list)
    for name, label in sorted(short.items()):
        alike[label].append(name)
    for group in (group for group in alike.values() if len(group) > 1):
        short |= _told_apart(group)
    uses = Counter(short.values())
    return {name: label if uses[label] == 1 else name for name, label in short.items()}


def cut(name: str) -> str:
    return name if len(name) <= NAME_LENGTH else f"{name[: NAME_LENGTH - 17]}…{name[-16:]}"


def clipped(text: str, most: int) -> str:
    """On one line, and without its end."""
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def _told_apart(names: list[str]) -> dict[str, str]:
    """Names that begin and end alike: by the place where they first differ, or else by a number."""
    at = max(len(commonprefix(names)) - 6, 12)  # noqa: RUF071 (these are no paths)
    labels = {name: f"{name[:12]}…{name[at : at + 18]}…{name[-8:]}" for name in names}
    uses = Counter(labels.values())
    return {
        name: label if uses[label] == 1 else f"{label[:-8]} ({number})"
        for number, (name, label) in enumerate(labels.items(), start=1)
    }


def shortener(outcome: Outcome, longest: int = IN_A_SENTENCE) -> Shorten:
    """For candidates' names above `longest`, and those of metrics and scenarios that are too long for any sentence."""
    metrics = outcome.rules.metrics.values()
    others = [*outcome.scenarios, *(metric.label for metric in metrics), *map(heading, metrics)]
    most = dict.fromkeys(others, IN_A_SENTENCE) | dict.fromkeys(outcome.candidates, longest)
    if not (too_long := [name for name in most if len(name) > most[name]]):
        return str
    short = short_names(list(most))  # all kinds at once, since one sentence may hold them all
    names = re.compile("|".join(map(re.escape, sorted(too_long, key=len, reverse=True))))
    return lambda text: names.sub(lambda match: short[match[0]], text)


def in_table(grid: Grid, shorten: Shorten) -> Grid:
    """Its column of candidates keeps the whole name."""

    def cell(own: Cell) -> Cell:
        text = shorten(own.text)
        return replace(own, text=text, note=shorten(own.note), tip=own.tip or own.text * (text != own.text))

    if shorten is str:
        return grid
    rows = [[own if own.candidate else cell(own) for own in row] for row in grid.rows]
    return replace(grid, header=[*map(cell, grid.header)], rows=rows)


@overload
def in_block(block: Grid, shorten: Shorten) -> Grid: ...
@overload
def in_block(block: Block, shorten: Shorten) -> Block: ...
def in_block(block: Block, shorten: Shorten) -> Block:
    """For a page without room for any whole name."""
    match block:
        case Callout(finding):
            return replace(block, finding=Finding(*map(shorten, finding)))
        case Paragraph(text):
            return replace(block, text=shorten(text))
        case Bullets(items):
            return Bullets([*map(shorten, items)])
        case Grid(title, rows=rows):
            rows = [[replace(own, text=shorten(own.text)) if own.candidate else own for own in row] for row in rows]
            return in_table(replace(block, title=shorten(title), rows=rows), shorten)
    return block
