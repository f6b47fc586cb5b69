"""What the terminal, Markdown and a notebook show, before any of them draws it."""

from typing import NamedTuple

from scorecard.reports import checklist, signatures, slices, switching, tables
from scorecard.reports.caveats import beside_the_winner, caveats
from scorecard.reports.grid import Grid
from scorecard.reports.open_questions import Asked, asked
from scorecard.reports.sentences import Finding, which_study
from scorecard.selection.cases import reliability_metrics
from scorecard.selection.outcome import Outcome

_FLAKY_CASES_NAMED = 12


class Heading(NamedTuple):
    title: str
    about: str
    in_one_line: str
    asked: Asked | None = None


class Report(NamedTuple):
    heading: Heading
    finding: Finding
    grids: list[Grid]
    caveats: list[str]


def heading_of(outcome: Outcome) -> Heading:
    study = outcome.study
    in_one_line = f"{study.task} ({study.version}, as of {outcome.as_of}): {study.size}"
    return Heading(study.task, which_study(outcome), in_one_line, asked(outcome))


def report_of(outcome: Outcome) -> Report:
    grids = [
        switching.table(outcome),
        tables.ranking(outcome),
        tables.winners(outcome),
        tables.failures(outcome),
        tables.ineligible_figures(outcome),
        signatures.table(outcome),
        *slices.of_main_candidates(outcome),
        *(tables.flaky(outcome, metric, _FLAKY_CASES_NAMED) for metric in reliability_metrics(outcome.study)),
        *checklist.all_tables(outcome.study.checklist),
    ]
    headline, detail = switching.answer(outcome)
    found = Finding(headline, f"{detail} But: {warning}" if (warning := beside_the_winner(outcome.study)) else detail)
    return Report(heading_of(outcome), found, [grid for grid in grids if grid.rows], caveats(outcome))
