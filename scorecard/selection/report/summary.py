"""What the terminal, Markdown and a notebook show, before any of them draws it."""

from scorecard.document.blocks import Finding, Heading, Report
from scorecard.measuring.cases import reliability_metrics
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import checklist, signatures, slices, switching, tables
from scorecard.selection.report.caveats import beside_the_winner, caveats
from scorecard.selection.report.open_questions import asked
from scorecard.selection.report.sentences import which_study

_FLAKY_CASES_NAMED = 12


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
