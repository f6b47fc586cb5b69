"""An outcome as the blocks of a document. `exports/contents.py` says which output shows which."""

from collections.abc import Iterator
from dataclasses import replace

from scorecard.base.wording import series
from scorecard.document.blocks import (
    Block,
    Bullets,
    Callout,
    Heading,
)
from scorecard.document.grid import Cell, Grid, of_words
from scorecard.measuring.cases import reliability_metrics
from scorecard.selection.long_names import clipped
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import (
    checklist,
    formulas,
    freezes,
    gate_tables,
    sentences,
    slices,
    switching,
    tables,
)
from scorecard.selection.report.open_questions import asked

_FLAKY_CASES_NAMED = 12
_MOST_ROWS = 10  # in a memo
_MOST_NAMES = 50
_LONGEST_TASK = 100


def heading_of(outcome: Outcome) -> Heading:
    study = outcome.study
    in_one_line = f"{clipped(study.task, _LONGEST_TASK)} ({study.version}, as of {outcome.as_of}): {study.size}"
    return Heading(study.task, sentences.which_study(outcome), in_one_line, asked(outcome))


def scores_in_words(outcome: Outcome) -> Iterator[Block]:
    if outcome.eligible:
        yield Callout(switching.answer(outcome), switching.tone(outcome))


def challengers(outcome: Outcome) -> Iterator[Block]:
    if outcome.rules.incumbent:
        yield switching.table(outcome).noted(switching.scope(outcome))


def gate_summary(outcome: Outcome) -> Iterator[Block]:
    yield Callout(sentences.gate_summary(outcome), "answer" if outcome.eligible else "stop")


def gate_matrix(outcome: Outcome) -> Iterator[Block]:
    if outcome.all_gates:
        yield gate_tables.gate_matrix(outcome).noted(gate_tables.LEGEND)


def who_is_out(outcome: Outcome) -> Iterator[Block]:
    """In short: with each reason, or gate by gate where they are many."""
    out, title = outcome.ineligible, sentences.gate_summary(outcome).headline.removesuffix(".")
    if len(out) <= _MOST_ROWS:
        rows = [[Cell(name), Cell(" ".join(each.reason for each in outcome.failures(name)))] for name in out]
        yield of_words(title, ("Candidate", "Why"), rows)
    else:
        rows = [[Cell(gate.label), Cell(series(names, most=_MOST_NAMES))] for gate, names in outcome.out_on.items()]
        yield of_words(title, ("Gate", "Failed or unverified"), rows)


def shortened(grid: Grid) -> Grid:
    if len(grid.rows) <= _MOST_ROWS:
        return grid
    title = f"{grid.title} (the first {_MOST_ROWS} of {len(grid.rows):,} rows)"
    return replace(grid, title=title, rows=grid.rows[:_MOST_ROWS])


def slice_summary(outcome: Outcome) -> Iterator[Block]:
    if outcome.rules.slices:
        yield Callout(slices.finding(outcome))


def flaky_cases(outcome: Outcome) -> Iterator[Block]:
    return (tables.flaky(outcome, metric, _FLAKY_CASES_NAMED) for metric in reliability_metrics(outcome.study))


def checks(outcome: Outcome) -> Iterator[Block]:
    found = outcome.study.checklist
    if found.results:
        yield Callout(checklist.finding(found), checklist.tone(found))
        yield from checklist.tables(found)
    if found.freeze:
        yield Callout(freezes.finding(found.freeze), freezes.tone(found.freeze))
        yield from checklist.freeze_tables(found)


def method(outcome: Outcome) -> Iterator[Block]:
    yield Bullets([f"Score: {formulas.SCORE}.", f"Frontier: {formulas.frontier_formula(outcome.rules)}."])
    yield tables.metric_formulas(outcome)
