"""An outcome as tables of plain text, which the terminal, Markdown, notebooks and pages each draw their way."""

from dataclasses import dataclass, field

from scorecard.reports.formulas import figure_formula, value_formula
from scorecard.reports.sentences import gate_label, standing
from scorecard.selection.fact_gates import evidence_gate
from scorecard.selection.outcome import Outcome
from scorecard.selection.scenarios import Scenario
from scorecard.selection.score import contributions
from scorecard.selection.units import exact_text, figure_text, fixed, heading, plain_number, score_decimals
from scorecard.study.rules import BASELINE, Metric
from scorecard.study.wording import count, series

SYMBOLS = {"pass": "✓", "fail": "✕", "unverified": "?"}


@dataclass(frozen=True)
class Cell:
    text: str
    note: str = ""  # smaller, under the text
    tone: str = ""  # a gate's status, or `winner`
    tip: str = ""
    candidate: bool = False  # the text is a candidate's id

    @property
    def in_lines(self) -> str:
        return f"{self.text}\n{self.note}".strip()

    @property
    def in_one_line(self) -> str:
        return f"{self.text} ({self.note})" if self.note else self.text


@dataclass(frozen=True)
class Grid:
    title: str
    header: list[Cell]
    rows: list[list[Cell]]
    prose: set[int] = field(default_factory=set)  # columns of words, where the others hold figures


def _named(candidate: str, note: str = "") -> Cell:
    return Cell(candidate, note=note, candidate=True)


def _figure(outcome: Outcome, metric: Metric, candidate: str) -> Cell:
    note = (
        f"maximum of {outcome.aggregates.used[metric.name][candidate]}"
        if outcome.aggregates.is_maximum[metric.name][candidate]
        else ""
    )
    return Cell(figure_text(metric, outcome.figures[metric.name][candidate]), note=note)


def _rank(scenario: Scenario, candidate: str) -> str:
    ranks = scenario.ranking["rank"]
    return f"{ranks[candidate]}{'=' if (ranks == ranks[candidate]).sum() > 1 else ''}"


def _scores(scenario: Scenario) -> dict[str, Cell]:
    scores, winners = scenario.ranking["score"], set(scenario.winners)
    places = score_decimals(scores.tolist())
    return {
        str(candidate): Cell(fixed(score, places), tone="winner" if candidate in winners else "")
        for candidate, score in scores.items()
    }


def ranking(outcome: Outcome) -> Grid:
    metrics = outcome.rules.metrics.values()
    header = [*map(Cell, ("Rank", "Candidate", "Score", "Frontier")), *(Cell(heading(metric)) for metric in metrics)]
    rows = [
        [
            Cell(_rank(outcome.baseline, candidate)),
            _named(candidate),
            score,
            Cell("dominated" if outcome.dominated_by[candidate] else "yes"),
            *(_figure(outcome, metric, candidate) for metric in metrics),
        ]
        for candidate, score in _scores(outcome.baseline).items()
    ]
    return Grid("Ranking under the baseline weights", header, rows, prose={0, 1, 3})


def ineligible_figures(outcome: Outcome) -> Grid:
    metrics = outcome.rules.metrics.values()
    rows = [
        [_named(candidate), *(_figure(outcome, metric, candidate) for metric in metrics)]
        for candidate in outcome.ineligible
    ]
    header = [Cell("Candidate"), *(Cell(heading(metric)) for metric in metrics)]
    return Grid("Figures of the ineligible, who get no score", header, rows, prose={0})


def failures(outcome: Outcome) -> Grid:
    rows = [
        [
            _named(candidate),
            Cell(f"{SYMBOLS[gate.status]} {gate_label(outcome, gate.gate)}", tone=gate.status),
            Cell(gate.reason),
        ]
        for candidate in outcome.ineligible
        for gate in outcome.failures(candidate)
    ]
    return Grid("Ineligible, and why", [*map(Cell, ("Candidate", "Gate", "Reason"))], rows, prose={0, 1, 2})


def winners(outcome: Outcome) -> Grid:
    rows = [
        [Cell(name), Cell(series(scenario.winners) + (" (tie)" if len(scenario.winners) > 1 else "")), top]
        for name, scenario in outcome.scenarios.items()
        for top in list(_scores(scenario).values())[:1]
    ]
    return Grid("Declared scenarios", [*map(Cell, ("Scenario", "Winner", "Score"))], rows, prose={0, 1})


def summary(outcome: Outcome) -> list[Grid]:
    """The tables of a report, less those with nothing in them."""
    grids = (ranking(outcome), winners(outcome), failures(outcome), ineligible_figures(outcome))
    return [grid for grid in grids if grid.rows]


def gate_matrix(outcome: Outcome) -> Grid:
    """The ineligible first. A metric without a limit is a gate only for those who lack its figure."""
    by_name = {candidate: {gate.gate: gate for gate in gates} for candidate, gates in outcome.gates.items()}
    met = dict.fromkeys(name for gates in by_name.values() for name in gates)
    metrics = outcome.rules.metrics
    names = [*(name for name in met if name not in metrics), *(name for name in metrics if name in met)]

    def cell(candidate: str, name: str) -> Cell:
        gate = by_name[candidate].get(name)
        figure = _figure(outcome, metrics[name], candidate).in_lines if name in metrics else ""
        if gate is None:
            return Cell("–", note=figure, tip="Measured, and there is no limit.")
        return Cell(SYMBOLS[gate.status], note=figure, tone=gate.status, tip=gate.reason)

    header = [Cell("Candidate"), *(Cell(gate_label(outcome, name), note=_gate_limit(outcome, name)) for name in names)]
    rows = [
        [_named(candidate, note=verdict), *(cell(candidate, name) for name in names)]
        for verdict, group in (("ineligible", outcome.ineligible), ("eligible", outcome.eligible))
        for candidate in group
    ]
    return Grid("Candidates against gates", header, rows, prose={0})


def _gate_limit(outcome: Outcome, name: str) -> str:
    rules, required = outcome.rules, outcome.rules.requirements
    if metric := rules.metrics.get(name):
        return _limits(metric)
    return {
        "retention": f"≤ {count(required.max_retention_days or 0, 'day')}",
        "trials_per_case": f"≥ {required.min_trials_per_case}",
        "coverage": f"≥ {plain_number(rules.min_coverage * 100)}%",
    }.get(name, "")


def _limits(metric: Metric) -> str:
    limits = {"≥": metric.min, "≤": metric.max}
    return ", ".join(f"{sign} {exact_text(metric, at)}" for sign, at in limits.items() if at is not None) or "no limit"


def candidate_figures(outcome: Outcome, candidate: str) -> Grid:
    status = {gate.gate: gate.status for gate in outcome.gates[candidate]}
    rows = [
        [
            Cell(heading(metric), note=f"{metric.better} is better" if metric.pareto else "no frontier metric"),
            _figure(outcome, metric, candidate),
            Cell(f"{SYMBOLS.get(status.get(name, ''), '')} {_limits(metric)}".strip(), tone=status.get(name, "")),
        ]
        for name, metric in outcome.rules.metrics.items()
    ]
    title = f"{candidate}: {standing(outcome, candidate)}"
    return Grid(title, [*map(Cell, ("Metric", "Figure", "Gate"))], rows, prose={0})


def side_by_side(outcome: Outcome) -> Grid:
    """Each candidate's score and rank in every scenario, with its movement from the baseline."""
    scores = {name: _scores(scenario) for name, scenario in outcome.scenarios.items()}

    def cell(scenario: Scenario, candidate: str) -> Cell:
        gained = outcome.baseline.ranking["rank"][candidate] - scenario.ranking["rank"][candidate]
        movement = f" {'▲' if gained > 0 else '▼'}{abs(gained)}" if gained else ""
        score = scores[scenario.name][candidate]
        return Cell(score.text, note=f"rank {_rank(scenario, candidate)}{movement}", tone=score.tone)

    rows = [
        [_named(candidate), *(cell(scenario, candidate) for scenario in outcome.scenarios.values())]
        for candidate in scores[BASELINE]
    ]
    return Grid("Score and rank in each scenario", [Cell("Candidate"), *map(Cell, outcome.scenarios)], rows, prose={0})


def score_parts(outcome: Outcome, scenario: Scenario) -> Grid:
    parts = contributions(outcome.values, scenario.weights)
    metrics = [outcome.rules.metrics[name] for name in parts.columns]
    places = score_decimals(scenario.ranking["score"].tolist()) + 1  # so that the parts add up as printed

    def cell(metric: Metric, candidate: str) -> Cell:
        weight, value = scenario.weights[metric.name], outcome.values[metric.name][candidate]
        working = f"{weight:.6g} × {fixed(value, places)}\nfrom {_figure(outcome, metric, candidate).in_lines}"
        return Cell(fixed(parts[metric.name][candidate], places), note=working)

    rows = [
        [Cell(_rank(scenario, candidate)), _named(candidate), score, *(cell(metric, candidate) for metric in metrics)]
        for candidate, score in _scores(scenario).items()
    ]
    header = [*map(Cell, ("Rank", "Candidate", "Score")), *(Cell(heading(metric)) for metric in metrics)]
    return Grid("Each score as weight × value", header, rows, prose={0, 1})


def metric_formulas(outcome: Outcome) -> Grid:
    rows = [
        [Cell(heading(metric)), Cell(figure_formula(metric, outcome.rules)), Cell(value_formula(metric) or "no scale")]
        for metric in outcome.rules.metrics.values()
    ]
    header = [*map(Cell, ("Metric", "Raw figure", "Value that the weight multiplies"))]
    return Grid("Formulas", header, rows, prose={0, 1, 2})


def evidence(outcome: Outcome) -> Grid:
    """What expires when, soonest first. Empty where no candidate has evidence."""
    dated = [(facts.evidence, candidate) for candidate, facts in outcome.study.facts.items() if facts.evidence]
    rows = []
    for record, candidate in sorted(dated, key=lambda pair: str(pair[0].expires_on or "")):
        gate = evidence_gate(record, outcome.as_of)
        left = (record.expires_on - outcome.as_of).days if record.expires_on else None
        when = "" if left is None else f"{count(left, 'day')} left" if left >= 0 else f"{count(-left, 'day')} ago"
        rows.append(
            [
                _named(candidate),
                Cell(f"{SYMBOLS[gate.status]} {gate.observed or 'not yet checked'}", tone=gate.status, tip=gate.reason),
                Cell(str(record.expires_on or "–"), note=when),
                Cell(str(record.checked_on)),
                Cell(record.owner),
            ]
        )
    header = [*map(Cell, ("Candidate", f"On {outcome.as_of}", "Good through", "Checked on", "Owner"))]
    return Grid("Evidence", header, rows, prose={0, 1, 2, 3, 4})


def inputs(outcome: Outcome) -> Grid:
    rows = [[Cell(file.name), Cell(file.sha256)] for file in outcome.study.inputs]
    return Grid("Files", [Cell("File"), Cell("SHA-256")], rows, prose={0, 1})


def funnel(outcome: Outcome) -> list[tuple[int, str, str]]:
    """All, eligible, frontier, winner: how many, what they are called, and who."""
    first = sorted({winner for scenario in outcome.scenarios.values() for winner in scenario.winners})
    tied = any(len(scenario.winners) > 1 for scenario in outcome.scenarios.values())
    how = "highest score" if len(first) < 2 else f"first{' or tied' if tied else ''} in some scenario"
    if dominated := sum(bool(outcome.dominated_by[name]) for name in first):
        how += f"; {dominated} dominated"
    return [
        (len(outcome.candidates), "in all", "candidates with trials"),
        (len(outcome.eligible), "eligible", "pass every gate"),
        (len(outcome.frontier), "on the frontier", "not dominated by a rival"),
        (
            len(first),
            "winner" if len(first) == 1 else "winners",
            how,
        ),
    ]
