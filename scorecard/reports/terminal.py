"""The outcome as Rich tables. Everything goes through `Text`, so that no name is read as markup."""

import io

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from scorecard.reports import tables
from scorecard.reports.caveats import caveats
from scorecard.reports.sentences import answer
from scorecard.reports.tables import Cell, Grid
from scorecard.selection.outcome import Outcome

_STYLES = {"fail": "red", "unverified": "yellow", "winner": "bold"}
PLAIN_WIDTH = 140


def renderable(outcome: Outcome) -> RenderableType:
    study, finding = outcome.study, answer(outcome)
    parts: list[RenderableType] = [
        Text(f"{study.task} ({study.version}, as of {outcome.as_of}): {study.size}\n", style="dim"),
        Text(finding.headline, style="bold"),
        Text(finding.detail),
    ]
    for grid in tables.summary(outcome):
        parts += [Text(f"\n{grid.title}", style="bold"), _table(grid)]
    notes = Table.grid(padding=(0, 1))
    notes.add_column()
    notes.add_column(overflow="fold")
    for caveat in caveats(outcome):
        notes.add_row("-", Text(caveat))
    return Group(*parts, Text("\nCaveats", style="bold"), notes)


def as_plain_text(outcome: Outcome) -> str:
    page = io.StringIO()
    Console(file=page, width=PLAIN_WIDTH, color_system=None, force_jupyter=False).print(renderable(outcome))
    return "".join(f"{line.rstrip()}\n" for line in page.getvalue().splitlines())


def _table(grid: Grid) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, cell in enumerate(grid.header):
        # Folded, never cut: half a figure or half a name would be a wrong one.
        table.add_column(_text(cell), justify="left" if position in grid.prose else "right", overflow="fold")
    for row in grid.rows:
        table.add_row(*map(_text, row))
    return table


def _text(cell: Cell) -> Text:
    return Text(cell.in_one_line, style=_STYLES.get(cell.tone, ""))
