"""What the resamples show, as tables. Each is empty where the cases are too few."""

import math
from dataclasses import replace
from decimal import Decimal

from scorecard.confidence.report import runaways, unpaired
from scorecard.confidence.report.ranges import NO_RANGE, figure_range, lead_range, percent, places_apart, score_range
from scorecard.confidence.resampling.leads import Lead
from scorecard.confidence.resampling.uncertainty import Race, Uncertainty
from scorecard.document.grid import Cell, Grid, named
from scorecard.gates.gate import Gate
from scorecard.gates.kinds.limit import LimitGate
from scorecard.gates.kinds.margin import MarginGate
from scorecard.metrics.formats import figure_text, fixed, pair_text
from scorecard.metrics.metric import Metric
from scorecard.selection.report.tables import gate_cell, metric_title, with_roles


def as_printed(race: Race, leader: str, rival: str, lead: Lead) -> tuple[str, str]:
    """The lead as the printed scores give it, and the bar, with enough decimals to show which is the larger."""
    for places in range(race.scenario.decimals, 7):
        gap = race.scenario.printed_gap(leader, rival, places)
        if not lead.needed < 1:
            return str(gap), "none is enough"
        if (gap > (bar := Decimal(fixed(lead.needed, places)))) == lead.told_apart:
            break
    return str(gap), str(bar)


def _for_a_runaway(race: Race, lead: Lead) -> str:
    if not (lead.allowance and lead.needed < 1):
        return ""
    return f"{fixed(lead.allowance, places_apart(lead.allowance, 0, race.scenario.decimals))} of it for a runaway"


def leads(found: Uncertainty, race: Race) -> Grid:
    def row(leader: str, name: str, lead: Lead) -> list[Cell]:
        (gap, bar), alone = as_printed(race, leader, name, lead), lead.interval.low > 0
        why = "only just ahead, for one picked as the best" if alone else ""
        answer = Cell("Too close", tone="behind", note=why)
        if lead.within_allowance:
            answer = Cell(runaways.BARRING.capitalize(), tone="behind", note=runaways.NOTE)
        figures = Cell(gap), Cell(score_range(lead.interval)), Cell(bar, note=_for_a_runaway(race, lead))
        return [with_roles(found.outcome, name), *figures, Cell("Yes", tone="ahead") if lead.told_apart else answer]

    header = [
        *map(Cell, ("Rival", "Lead in score")),
        Cell("Likely range", note="95%, this pair alone"),
        Cell("Lead needed", note="allowing for the others"),
        Cell("Is it real?"),
    ]
    lead_test = race.lead_test
    rows = [row(lead_test.leader, *each) for each in lead_test.leads.items()] if lead_test else []
    title = f"The lead of {lead_test.leader if lead_test else 'the winner'} under {race.scenario.name}"
    if len(race.scenario.winners) > 1 and lead_test:
        title = f"The tie under {race.scenario.name}, as seen from {lead_test.leader}"
    return Grid(title, header, rows, prose={0, 4})


def nearest_rivals(found: Uncertainty, race: Race, most: int) -> Grid:
    """The first rows of `leads`, narrow enough for any terminal."""
    if found.unpaired:
        return unpaired.nearest_rivals(found.unpaired, race.unpaired, most)
    whole = leads(found, race).with_columns([0, 1, 3, 4])
    header = [*map(Cell, ("Rival", "Lead in score", "Lead needed", "Is it real?"))]
    rows = [[name, *(replace(cell, note="") for cell in cells)] for name, *cells in whole.rows[:most]]
    which = f" (the nearest {len(rows)} of {len(whole.rows):,} rivals)" if len(rows) < len(whole.rows) else ""
    return replace(whole, title=whole.title + which, header=header, rows=rows)


def win_shares(found: Uncertainty, race: Race) -> Grid:
    scores, places = race.scenario.ranking["score"], race.scenario.decimals
    rows = [
        [
            with_roles(found.outcome, name),
            Cell(fixed(scores[name], places)),
            Cell(score_range(race.scores[name])),
            *(Cell(percent(shares[name])) for shares in (found.passes, found.frontier, race.wins)),
        ]
        for name in (scores.index if race.scores else ())
    ]
    shares = (Cell(title, note="of resamples") for title in ("Passes its gates", "On the frontier", "Wins"))
    header = [Cell("Candidate"), Cell("Score"), Cell("Likely range", note="95%"), *shares]
    if len(rows) == 1:  # there is nobody to win against
        return Grid(f"The score under {race.scenario.name}", header[:3], [rows[0][:3]], prose={0})
    return Grid(f"How often each wins under {race.scenario.name}", header, rows, prose={0})


def close_gates(found: Uncertainty) -> Grid:
    rows = [
        [
            with_roles(found.outcome, name),
            gate_cell(result),
            Cell("" if share is None else percent(share)),
            Cell(
                result.reason, note=f"{_range_behind(found, name, result.gate)} {_why(share, is_unconfirmed)}".strip()
            ),
        ]
        for name in found.outcome.by_rank
        for result, share, _, is_unconfirmed in found.in_noise(name)
    ]
    header = [Cell("Candidate"), Cell("Gate"), Cell("Passed in", note="of resamples"), Cell("On these cases")]
    grid = Grid("Gates that other cases could decide the other way", header, rows, prose={0, 1, 3})
    return grid.with_columns([0, 1, 3]) if found.unpaired else grid


def _why(share: float | None, is_unconfirmed: bool) -> str:
    if is_unconfirmed:
        return "It may be far from its limit, but these trials cannot confirm that."
    return "No resample fails, but resamples cannot show a kind of case that the study lacks." if share == 1 else ""


def _range_behind(found: Uncertainty, candidate: str, gate: Gate) -> str:
    incumbent = str(found.outcome.rules.incumbent)
    if isinstance(gate, MarginGate) and (gap := found.metric_difference(candidate, incumbent, gate.metric.name)):
        return f"Likely range: {lead_range(gate.metric, gap.interval)}."
    if isinstance(gate, LimitGate) and (interval := found.interval(candidate, gate.metric.name)):
        return f"Likely range: {figure_range(gate.metric, interval)}."
    return ""


def rate_tests(found: Uncertainty) -> list[Grid]:
    """Only summaries have them."""
    return [grid.noted(unpaired.ABOUT_TESTS) for grid in unpaired.leads(found.unpaired)] if found.unpaired else []


def figures(found: Uncertainty) -> Grid:
    if found.unpaired:
        return unpaired.figures(found.unpaired)
    outcome, metrics = found.outcome, found.outcome.rules.metrics.values()

    def cell(name: str, metric: Metric) -> Cell:
        figure, interval = outcome.figures[metric.name][name], found.interval(name, metric.name)
        note = figure_range(metric, interval) if interval else "" if math.isnan(figure) else NO_RANGE
        return Cell(figure_text(metric, figure), note=note)

    rows = [
        [
            with_roles(found.outcome, name),
            Cell(percent(found.passes[name]) if name in found.passes else NO_RANGE),
            *(cell(name, metric) for metric in metrics),
        ]
        for name in (outcome.by_rank if found.has_enough else ())
    ]
    header = [Cell("Candidate"), Cell("Passes its gates", note="of resamples"), *map(metric_title, metrics)]
    return Grid("Each figure with its likely range (95%)", header, rows, prose={0})


def against_the_incumbent(found: Uncertainty, race: Race) -> Grid:
    outcome, challenger, rows = found.outcome, found.challenger(race), []
    incumbent = str(outcome.rules.incumbent)
    for name, metric in outcome.rules.metrics.items():
        if challenger and (gap := found.metric_difference(challenger, incumbent, name)):
            pair = pair_text(metric, *outcome.figures.loc[[challenger, incumbent], name])
            likely = Cell(lead_range(metric, gap.interval), note=runaways.NOTE if gap.within_allowance else "")
            rows.append([metric_title(metric), *map(Cell, pair), likely])
    header = [
        Cell("Metric"),
        named(str(challenger)),
        named(incumbent, "incumbent"),
        Cell("Likely difference", note="95%"),
    ]
    return Grid(f"{challenger} against the incumbent", header, rows, prose={0, 3})
