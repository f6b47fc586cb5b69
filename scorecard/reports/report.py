"""What the terminal, Markdown and a notebook show, before any of them draws it."""

from typing import NamedTuple

from scorecard.reports import slices, switching, tables
from scorecard.reports.caveats import caveats
from scorecard.reports.grid import Grid
from scorecard.reports.sentences import Finding
from scorecard.selection.cases import reliability_metrics
from scorecard.selection.outcome import Outcome

_FLAKY_CASES_NAMED = 12


class Report(NamedTuple):
    outcome: Outcome
    finding: Finding
    grids: list[Grid]
    caveats: list[str]


def report_of(outcome: Outcome) -> Report:
    grids = [
        switching.table(outcome),
        tables.ranking(outcome),
        tables.winners(outcome),
        tables.failures(outcome),
        tables.ineligible_figures(outcome),
        *slices.of_main_candidates(outcome),
        *(tables.flaky(outcome, metric, _FLAKY_CASES_NAMED) for metric in reliability_metrics(outcome.study)),
    ]
    return Report(outcome, switching.answer(outcome), [grid for grid in grids if grid.rows], caveats(outcome))
