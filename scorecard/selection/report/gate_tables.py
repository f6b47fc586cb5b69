"""Candidates against gates."""

import math
from collections import defaultdict

from scorecard.document.grid import SYMBOLS, Cell, Grid, listed, named, of_words
from scorecard.gates.gate import Gate
from scorecard.gates.kinds.limit import LimitGate
from scorecard.metrics.formats import heading, limits_text
from scorecard.selection.outcome import Outcome
from scorecard.selection.report.sentences import frontier_status
from scorecard.selection.report.tables import figure_cell

LEGEND = "✓ pass · ✕ fail · ? unverified: not measured or not on record, which is never a pass"
_GATES_ACROSS, _MOST_REASONS, _MOST_NAMED = 7, 20, 30


def gate_matrix(outcome: Outcome) -> Grid:
    """The ineligible first."""
    results = {(each.candidate, each.gate): each for own in outcome.gates.values() for each in own}

    def cell(candidate: str, gate: Gate) -> Cell:
        result = results.get((candidate, gate))
        if isinstance(gate, LimitGate):
            figure = figure_cell(outcome, gate.metric, candidate, monthly=False).in_lines
        else:
            figure = gate.observed_text(result) if result and result.status != "unverified" else ""
        if result is None:
            tip = "Measured, and there is no limit." if figure else "It is the incumbent."
            tip = "It was stopped early." if not figure and candidate in outcome.study.stopped else tip
            return Cell("–", note=figure, tip=tip)
        return Cell(SYMBOLS[result.status], note=figure, tone=result.status, tip=result.plain_reason)

    header = [Cell("Candidate"), *(Cell(gate.label, note=gate.limit_text) for gate in outcome.all_gates)]
    rows = [
        [named(candidate, note=verdict), *(cell(candidate, gate) for gate in outcome.all_gates)]
        for verdict, group in (("ineligible", outcome.ineligible), ("eligible", outcome.eligible))
        for candidate in group
    ]
    return Grid("Candidates against gates", header, rows, prose={0})


def narrow_matrices(outcome: Outcome) -> list[Grid]:
    """The matrix in parts that need no scrolling sideways. The gates that most candidates miss come first."""
    matrix = gate_matrix(outcome)
    order = [outcome.all_gates.index(gate) + 1 for gate in dict.fromkeys([*outcome.out_on, *outcome.all_gates])]
    width = math.ceil(len(order) / math.ceil(len(order) / _GATES_ACROSS))
    return [matrix.with_columns([0, *order[start : start + width]]) for start in range(0, len(order), width)]


def reasons(outcome: Outcome) -> Grid:
    """Every failure, for a page. Where they are many, those at one gate share a row."""
    failures = [result for name in outcome.ineligible for result in outcome.failures(name)]
    alike = defaultdict[tuple[Cell, str], list[str]](list)
    for result in failures:
        alike[Cell(SYMBOLS[result.status], tone=result.status, tip=result.status), result.plain_reason].append(
            result.candidate
        )
    if len(alike) <= _MOST_REASONS:
        rows = [
            [mark, named(names[0]) if len(names) == 1 else listed(names, 4), Cell(reason)]
            for (mark, reason), names in alike.items()
        ]
        return of_words("Who is out, and why", ("Result", "Candidate", "Why"), rows)
    at_one_gate = defaultdict[tuple[Gate, str], list[str]](list)
    for result in failures:
        at_one_gate[result.gate, result.status].append(result.candidate)
    rows = [
        [Cell(SYMBOLS[status], tone=status, tip=status), Cell(gate.label, note=gate.demand), listed(names, _MOST_NAMED)]
        for (gate, status), names in sorted(at_one_gate.items(), key=lambda pair: -len(pair[1]))
    ]
    return of_words("Who is out, and why", ("Result", "Gate", "Candidates"), rows)


def candidate_figures(outcome: Outcome, candidate: str) -> Grid:
    status = {
        each.gate.metric.name: each.status for each in outcome.gates[candidate] if isinstance(each.gate, LimitGate)
    }
    rows = [
        [
            Cell(heading(metric), note=f"{metric.better} is better" if metric.pareto else "no frontier metric"),
            figure_cell(outcome, metric, candidate),
            Cell(f"{SYMBOLS.get(status.get(name, ''), '')} {limits_text(metric)}".strip(), tone=status.get(name, "")),
        ]
        for name, metric in outcome.rules.metrics.items()
    ]
    title = f"{candidate}: {frontier_status(outcome, candidate)}"
    return Grid(title, [*map(Cell, ("Metric", "Figure", "Gate"))], rows, prose={0})
