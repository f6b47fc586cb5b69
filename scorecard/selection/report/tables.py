"""An outcome as tables: rankings, failures, scenarios and evidence."""

import math
from collections import defaultdict
from dataclasses import replace

from scorecard.base.quantity import is_pass_or_fail
from scorecard.base.wording import count, series
from scorecard.document.grid import SYMBOLS, Cell, Grid, listed, named, of_words
from scorecard.gates.result import GateResult
from scorecard.measuring.cases import flaky_cases, reliability_metrics
from scorecard.measuring.measurer import counted_values
from scorecard.metrics.formats import figure_text, fixed, heading, money_text
from scorecard.metrics.metric import Metric
from scorecard.plan.rules import BASELINE
from scorecard.selection.outcome import Outcome
from scorecard.selection.report.formulas import figure_formula, value_formula
from scorecard.selection.report.sentences import winners_label
from scorecard.selection.scenarios import Scenario
from scorecard.selection.score import contributions
from scorecard.selection.switching import monthly_cost


def metric_title(metric: Metric) -> Cell:
    return Cell(heading(metric), note=metric.aggregate.note or title_beside_a_score(metric).note)


def title_beside_a_score(metric: Metric) -> Cell:
    is_ambiguous = heading(metric) == "Score"  # as promptfoo has one
    return Cell(heading(metric), note="the metric" if is_ambiguous else "")


def with_roles(outcome: Outcome, name: str) -> Cell:
    roles = {"incumbent": name == outcome.rules.incumbent, "ineligible": name not in outcome.dominated_by}
    return named(name, ", ".join(role for role, holds in roles.items() if holds))


def gate_cell(result: GateResult) -> Cell:
    return Cell(f"{SYMBOLS[result.status]} {result.gate.label}", tone=result.status)


def figure_cell(outcome: Outcome, metric: Metric, candidate: str, *, monthly: bool = True) -> Cell:
    note = ""
    if outcome.measurements.is_maximum[metric.name][candidate]:
        note = f"maximum of {outcome.measurements.used[metric.name][candidate]}"
    month = monthly_cost(outcome, candidate) if monthly and metric.name == outcome.rules.cost_metric else math.nan
    if not math.isnan(month):
        note = f"{money_text(metric, month)} a month"
    return Cell(figure_text(metric, outcome.figures[metric.name][candidate]), note=note)


def rank_text(scenario: Scenario, candidate: str) -> str:
    ranks = scenario.ranking["rank"]
    return f"{ranks[candidate]}{'=' if (ranks == ranks[candidate]).sum() > 1 else ''}"


def score_cells(scenario: Scenario) -> dict[str, Cell]:
    scores, winners = scenario.ranking["score"], set(scenario.winners)
    places = scenario.decimals
    return {
        str(candidate): Cell(fixed(score, places), tone="winner" if candidate in winners else "")
        for candidate, score in scores.items()
    }


def ranking(outcome: Outcome) -> Grid:
    metrics = outcome.rules.metrics.values()
    header = [*map(Cell, ("Rank", "Candidate", "Score", "Frontier")), *map(metric_title, metrics)]
    rows = [
        [
            Cell(rank_text(outcome.baseline, candidate)),
            named(candidate, "incumbent" if candidate == outcome.rules.incumbent else ""),
            score,
            Cell("dominated" if outcome.dominated_by[candidate] else "yes"),
            *(figure_cell(outcome, metric, candidate) for metric in metrics),
        ]
        for candidate, score in score_cells(outcome.baseline).items()
    ]
    return Grid("Ranking under the baseline weights", header, rows, prose={0, 1, 3})


def ineligible_figures(outcome: Outcome) -> Grid:
    metrics = outcome.rules.metrics.values()
    rows = [
        [named(candidate), *(figure_cell(outcome, metric, candidate) for metric in metrics)]
        for candidate in outcome.ineligible
    ]
    header = [Cell("Candidate"), *(Cell(heading(metric)) for metric in metrics)]
    return Grid("Figures of the ineligible, who get no score", header, rows, prose={0})


def failures(outcome: Outcome) -> Grid:
    """Candidates of which the same is said share a row."""
    alike = defaultdict[tuple[Cell, str], list[str]](list)
    for candidate in outcome.ineligible:
        for result in outcome.failures(candidate):
            alike[gate_cell(result), result.reason].append(candidate)
    rows = [
        [named(names[0]) if len(names) == 1 else Cell(series(names, most=len(names))), gate, Cell(reason)]
        for (gate, reason), names in alike.items()
    ]
    return of_words("Ineligible, and why", ("Candidate", "Gate", "Reason"), rows)


def winners(outcome: Outcome) -> Grid:
    rows = [
        [Cell(name), Cell(winners_label(scenario.winners)), top]
        for name, scenario in outcome.scenarios.items()
        for top in list(score_cells(scenario).values())[:1]
    ]
    return Grid("Declared scenarios", [*map(Cell, ("Scenario", "Winner", "Score"))], rows, prose={0, 1})


def weights(outcome: Outcome) -> Grid:
    metrics = [metric for metric in outcome.rules.metrics.values() if outcome.rules.is_weighted(metric)]
    rows = [
        [Cell(name), *(Cell(f"{own.get(metric.name, 0):.6g}") for metric in metrics)]
        for name, own in outcome.rules.scenarios.items()
    ]
    return Grid("Weights", [Cell("Scenario"), *(Cell(heading(metric)) for metric in metrics)], rows, prose={0})


def flaky(outcome: Outcome, metric: Metric, most: int) -> Grid:
    cases = outcome.measurements.counts["case_count"]
    rows = [
        [
            named(candidate),
            Cell(f"{len(own):,} of {cases[candidate]:,}"),
            listed([f"{case} ({passes:,}/{trials:,})" for case, (passes, trials) in own.items()], most),
        ]
        for candidate, own in flaky_cases(outcome.study, metric).items()
    ]
    header = [*map(Cell, ("Candidate", "Flaky cases", "Which (passes/trials)"))]
    return Grid(
        f"Flaky cases, which pass in some repeats and fail in others ({metric.label})", header, rows, prose={0, 2}
    )


def flaky_where_repeated(outcome: Outcome) -> list[Grid]:
    """For what a pass^k reads; without one, for success if that is pass or fail and some case ran twice."""
    success, counts = outcome.rules.success, outcome.measurements.counts
    metrics = reliability_metrics(outcome.study)
    is_a_rate = success.is_rate and not (success.per or success.aggregate.reads_pairs)
    if not metrics and is_a_rate and (counts["trial_count"] > counts["case_count"]).any():
        metrics = [success] if is_pass_or_fail(counted_values(outcome.study, success).values) else []
    return [flaky(outcome, metric, most=6) for metric in metrics]


def flaky_of(grid: Grid, chosen: list[str], *, unfolds: bool) -> Grid:
    """Those candidates' rows, or everyone's. The lists that unfold are most of the table's size."""
    rows = [row for row in grid.rows if not chosen or row[0].text in chosen]
    return replace(grid, rows=rows if unfolds else [[replace(cell, in_full="") for cell in row] for row in rows])


def side_by_side(outcome: Outcome) -> Grid:
    """Each candidate's score and rank in every scenario, with its movement from the baseline."""
    scores = {name: score_cells(scenario) for name, scenario in outcome.scenarios.items()}

    def cell(scenario: Scenario, candidate: str) -> Cell:
        gained = outcome.baseline.ranking["rank"][candidate] - scenario.ranking["rank"][candidate]
        movement = f" {'▲' if gained > 0 else '▼'}{abs(gained)}" if gained else ""
        score = scores[scenario.name][candidate]
        return Cell(score.text, note=f"rank {rank_text(scenario, candidate)}{movement}", tone=score.tone)

    rows = [
        [named(candidate), *(cell(scenario, candidate) for scenario in outcome.scenarios.values())]
        for candidate in scores[BASELINE]
    ]
    return Grid("Score and rank in each scenario", [Cell("Candidate"), *map(Cell, outcome.scenarios)], rows, prose={0})


def score_parts(outcome: Outcome, scenario: Scenario) -> Grid:
    parts = contributions(outcome.values, scenario.weights)
    metrics = [outcome.rules.metrics[name] for name in parts.columns]
    places = scenario.decimals + 1  # so that the parts add up as printed

    def cell(metric: Metric, candidate: str) -> Cell:
        weight, value = scenario.weights[metric.name], outcome.values[metric.name][candidate]
        figure = figure_cell(outcome, metric, candidate, monthly=False)
        working = f"{weight:.6g} × {fixed(value, places)}\nfrom {figure.in_lines}"
        return Cell(fixed(parts[metric.name][candidate], places), note=working)

    rows = [
        [
            Cell(rank_text(scenario, candidate)),
            named(candidate),
            score,
            *(cell(metric, candidate) for metric in metrics),
        ]
        for candidate, score in score_cells(scenario).items()
    ]
    header = [*map(Cell, ("Rank", "Candidate", "Score")), *map(title_beside_a_score, metrics)]
    return Grid("Each score as weight × value", header, rows, prose={0, 1})


def metric_formulas(outcome: Outcome) -> Grid:
    rows = [
        [Cell(heading(metric)), Cell(figure_formula(metric, outcome.rules)), Cell(value_formula(metric) or "no scale")]
        for metric in outcome.rules.metrics.values()
    ]
    return of_words("Formulas", ("Metric", "Raw figure", "Value that the weight multiplies"), rows)


def evidence(outcome: Outcome) -> Grid:
    """What expires when, soonest first. Empty where no candidate has evidence."""
    dated = [(facts.evidence, candidate) for candidate, facts in outcome.study.facts.items() if facts.evidence]
    rows = []
    for record, candidate in sorted(dated, key=lambda pair: str(pair[0].expires_on or "")):
        result = outcome.evidence_of(candidate)
        left = (record.expires_on - outcome.as_of).days if record.expires_on else None
        when = "" if left is None else f"{count(left, 'day')} left" if left >= 0 else f"{count(-left, 'day')} ago"
        rows.append(
            [
                named(candidate),
                Cell(
                    f"{SYMBOLS[result.status]} {result.observed or 'not yet checked'}",
                    tone=result.status,
                    tip=result.reason,
                ),
                Cell(str(record.expires_on or "–"), note=when),
                Cell(str(record.checked_on)),
                Cell(record.owner),
            ]
        )
    return of_words("Evidence", ("Candidate", f"On {outcome.as_of}", "Good through", "Checked on", "Owner"), rows)


def inputs(outcome: Outcome) -> Grid:
    rows = [[Cell(file.name), Cell(file.sha256)] for file in outcome.study.inputs]
    return of_words("Files", ("File", "SHA-256"), rows)
