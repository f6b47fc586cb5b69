"""Sentences with very long names as the plots give them. A table's column of candidates keeps the whole name."""

import re
from collections.abc import Callable
from dataclasses import replace

from scorecard.reports.figures.style import short_names
from scorecard.reports.grid import Cell, Grid
from scorecard.selection.outcome import Outcome
from scorecard.selection.units import heading

Shorten = Callable[[str], str]
IN_A_SENTENCE = 80  # characters


def shortener(outcome: Outcome, longest: int = IN_A_SENTENCE) -> Shorten:
    """For candidates' names above `longest`, and those of metrics and scenarios that are too long for any sentence."""
    metrics = outcome.rules.metrics.values()
    kinds = (
        (outcome.candidates, longest),
        (list(outcome.scenarios), IN_A_SENTENCE),
        ([metric.label for metric in metrics], IN_A_SENTENCE),
        ([heading(metric) for metric in metrics], IN_A_SENTENCE),
    )
    short = {name: label for names, most in kinds for name, label in short_names(names).items() if len(name) > most}
    if not short:
        return str
    names = re.compile("|".join(map(re.escape, sorted(short, key=len, reverse=True))))
    return lambda text: names.sub(lambda match: short[match[0]], text)


def in_table(grid: Grid, shorten: Shorten) -> Grid:
    def cell(own: Cell) -> Cell:
        text = shorten(own.text)
        return replace(own, text=text, note=shorten(own.note), tip=own.tip or own.text * (text != own.text))

    if shorten is str:
        return grid
    rows = [[own if own.candidate else cell(own) for own in row] for row in grid.rows]
    return replace(grid, header=[*map(cell, grid.header)], rows=rows)
