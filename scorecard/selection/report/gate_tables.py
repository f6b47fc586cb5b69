"""Candidates against gates."""

from scorecard.base.wording import count
from scorecard.document.grid import SYMBOLS, Cell, Grid, named
from scorecard.gates.gate import Gate
from scorecard.gates.metric_gates import margin_text
from scorecard.gates.must_pass import MUST_PASS
from scorecard.gates.registry import WORSE_CASES
from scorecard.metrics.formats import exact_text, figure_text, heading, pair_text, plain_number
from scorecard.metrics.metric import Metric
from scorecard.plan.rules import margin_gate
from scorecard.selection.outcome import Outcome
from scorecard.selection.report.sentences import gate_label, standing
from scorecard.selection.report.tables import figure_cell

NO_LIMIT = "no limit"
LEGEND = "✓ pass · ✕ fail · ? unverified: not measured or not on record, which is never a pass"


def gate_names(outcome: Outcome) -> list[str]:
    """Every gate that anyone met. A metric without a limit is a gate only for those who lack its figure."""
    met = dict.fromkeys(gate.gate for gates in sorted(outcome.gates.values(), key=len, reverse=True) for gate in gates)
    metrics = outcome.rules.metric_of_gate
    return [*(name for name in met if name not in metrics), *(name for name in metrics if name in met)]


def gate_matrix(outcome: Outcome) -> Grid:
    """The ineligible first."""
    by_name = {candidate: {gate.gate: gate for gate in gates} for candidate, gates in outcome.gates.items()}
    metrics, names = outcome.rules.metric_of_gate, gate_names(outcome)

    def cell(candidate: str, name: str) -> Cell:
        gate = by_name[candidate].get(name)
        if name in outcome.rules.metrics:
            figure = figure_cell(outcome, metrics[name], candidate, monthly=False).in_lines
        else:
            figure = _observed(outcome, gate) if gate else ""
        if gate is None:
            tip = "Measured, and there is no limit." if figure else "It is the incumbent."
            return Cell("–", note=figure, tip=tip)
        return Cell(SYMBOLS[gate.status], note=figure, tone=gate.status, tip=gate.reason)

    header = [Cell("Candidate"), *(Cell(gate_label(outcome, name), note=gate_limit(outcome, name)) for name in names)]
    rows = [
        [named(candidate, note=verdict), *(cell(candidate, name) for name in names)]
        for verdict, group in (("ineligible", outcome.ineligible), ("eligible", outcome.eligible))
        for candidate in group
    ]
    return Grid("Candidates against gates", header, rows, prose={0})


def _observed(outcome: Outcome, gate: Gate) -> str:
    if gate.status == "unverified":
        return ""
    if metric := outcome.rules.metric_of_gate.get(gate.gate):
        if gate.gate == margin_gate(metric.name):
            return pair_text(metric, gate.observed, gate.limit)[0]
        return figure_text(metric.limited_to(gate.limit), gate.observed)
    return (
        count(gate.observed, "case") if gate.gate == WORSE_CASES or (gate.gate == MUST_PASS and gate.observed) else ""
    )


def gate_limit(outcome: Outcome, name: str) -> str:
    rules, required = outcome.rules, outcome.rules.requirements
    if metric := rules.metric_of_gate.get(name):
        if metric.margin and name == margin_gate(metric.name):
            return f"≤ {margin_text(metric, metric.margin).replace('percentage ', '')} worse"
        return _limits(metric if name == metric.name else metric.limited_to(metric.worst_slice))
    return {
        MUST_PASS: count(len(outcome.study.must_pass), "case"),
        WORSE_CASES: f"≤ {required.max_worse_cases}",
        "retention": f"≤ {count(required.max_retention_days or 0, 'day')}",
        "trials_per_case": f"≥ {required.min_trials_per_case}",
        "coverage": "every frozen case"
        if outcome.study.checklist.cases_lacking
        else f"≥ {plain_number(rules.min_coverage * 100)}%",
    }.get(name, "")


def _limits(metric: Metric) -> str:
    limits = {"≥": metric.min, "≤": metric.max}
    return ", ".join(f"{sign} {exact_text(metric, at)}" for sign, at in limits.items() if at is not None) or NO_LIMIT


def candidate_figures(outcome: Outcome, candidate: str) -> Grid:
    status = {gate.gate: gate.status for gate in outcome.gates[candidate]}
    rows = [
        [
            Cell(heading(metric), note=f"{metric.better} is better" if metric.pareto else "no frontier metric"),
            figure_cell(outcome, metric, candidate),
            Cell(f"{SYMBOLS.get(status.get(name, ''), '')} {_limits(metric)}".strip(), tone=status.get(name, "")),
        ]
        for name, metric in outcome.rules.metrics.items()
    ]
    title = f"{candidate}: {standing(outcome, candidate)}"
    return Grid(title, [*map(Cell, ("Metric", "Figure", "Gate"))], rows, prose={0})
