"""Sentences with very long names as the plots give them. A table's column of candidates keeps the whole name."""

import re
from collections.abc import Callable
from dataclasses import replace

from scorecard.document.grid import Cell, Grid
from scorecard.metrics.formats import heading
from scorecard.selection.charts.style import short_names
from scorecard.selection.outcome import Outcome

Shorten = Callable[[str], str]
IN_A_SENTENCE = 80  # characters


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
    def cell(own: Cell) -> Cell:
        text = shorten(own.text)
        return replace(own, text=text, note=shorten(own.note), tip=own.tip or own.text * (text != own.text))

    if shorten is str:
        return grid
    rows = [[own if own.candidate else cell(own) for own in row] for row in grid.rows]
    return replace(grid, header=[*map(cell, grid.header)], rows=rows)
