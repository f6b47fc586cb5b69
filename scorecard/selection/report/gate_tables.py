"""Candidates against gates."""

from scorecard.document.grid import SYMBOLS, Cell, Grid, named
from scorecard.gates.gate import Gate
from scorecard.gates.kinds.limit import LimitGate
from scorecard.metrics.formats import heading, limits_text
from scorecard.selection.outcome import Outcome
from scorecard.selection.report.sentences import frontier_status
from scorecard.selection.report.tables import figure_cell

LEGEND = "✓ pass · ✕ fail · ? unverified: not measured or not on record, which is never a pass"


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
            return Cell("–", note=figure, tip=tip)
        return Cell(SYMBOLS[result.status], note=figure, tone=result.status, tip=result.reason)

    header = [Cell("Candidate"), *(Cell(gate.label, note=gate.limit_text) for gate in outcome.all_gates)]
    rows = [
        [named(candidate, note=verdict), *(cell(candidate, gate) for gate in outcome.all_gates)]
        for verdict, group in (("ineligible", outcome.ineligible), ("eligible", outcome.eligible))
        for candidate in group
    ]
    return Grid("Candidates against gates", header, rows, prose={0})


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
