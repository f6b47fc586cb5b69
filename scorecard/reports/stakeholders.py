"""Several people's weights: where they agree, and which weight a disagreement comes from."""

from collections import defaultdict
from collections.abc import Sequence

from scorecard.analysis.disputes import Dispute, disputes, with_weight_of
from scorecard.reports import switching
from scorecard.reports.grid import Cell, Grid, named
from scorecard.reports.ranges import places_apart
from scorecard.reports.sentences import Finding, winners_label
from scorecard.reports.tables import rank_text, score_cells
from scorecard.selection.outcome import Outcome
from scorecard.selection.scenarios import Scenario
from scorecard.selection.units import exact_text, fixed, heading, pair_text, plain_number
from scorecard.study.rules import Metric
from scorecard.study.wording import series

CLOSE = 0.1  # weights that lie within this of each other count as agreed


def scale_text(metric: Metric) -> str:
    worst, best = (exact_text(metric, end) for end in metric.scoring_scale or ())
    return f"Earns nothing at {worst}, and all its points at {best}."


def finding(outcome: Outcome, sets: Sequence[Scenario]) -> Finding:
    if len(outcome.eligible) == 1:
        return Finding(f"{outcome.eligible[0]} is the only eligible candidate, so no weights change the choice.")
    camps: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for each in sets:
        camps[tuple(each.winners)].append(each.name)
    who = " ".join(
        f"For {series(names)}, {series(first)} {'wins' if len(first) == 1 else 'tie'}."
        for first, names in camps.items()
    )
    if shared := sorted(set(sets[0].winners).intersection(*camps)):
        verb = "comes" if len(shared) == 1 else "come"
        return Finding(f"They agree: {series(shared)} {verb} first for everyone.", who if len(camps) > 1 else "")
    labels = list(dict.fromkeys(outcome.rules.metrics[each.metric].label for each in disputes(outcome, sets)))
    cause = f", mostly over the weight of {series(labels)}" if labels else ""
    return Finding(f"They disagree{cause}.", who)


def agreements(outcome: Outcome, sets: Sequence[Scenario]) -> list[str]:
    said = []
    close = [
        outcome.rules.metrics[name].label for name in _weighted(outcome, sets) if round(_spread(name, sets), 9) <= CLOSE
    ]
    if close:
        said.append(f"They give about the same weight to {series(close, most=12)}.")
    worst = {name: max(int(each.ranking["rank"][name]) for each in sets) for name in outcome.eligible}
    if (best := min(worst.values())) > 1:
        said.append(
            f"Nobody ranks {series([name for name in worst if worst[name] == best], last='or')} lower than {best}."
        )
    unchosen = [name for name in outcome.eligible if not any(name in each.winners for each in sets)]
    if unchosen and best > 1:
        said.append(f"Nobody puts {series(unchosen, last='or')} first.")
    return said


def _weighted(outcome: Outcome, sets: Sequence[Scenario]) -> list[str]:
    return [name for name in outcome.rules.metrics if any(each.weights.get(name) for each in sets)]


def _spread(metric: str, sets: Sequence[Scenario]) -> float:
    weights = [each.weights.get(metric, 0) for each in sets]
    return max(weights) - min(weights)


def _share(weight: float, beside: float = 0) -> str:
    places = max(places_apart(weight * 100, other * 100, 0) for other in (beside, 0, 1))
    return f"{plain_number(float(fixed(weight * 100, places)))}%"


def weights(outcome: Outcome, sets: Sequence[Scenario]) -> Grid:
    def row(name: str) -> list[Cell]:
        is_close = round(_spread(name, sets), 9) <= CLOSE
        verdict = Cell("agreed", tone="ahead") if is_close else Cell("apart", tone="behind")
        shares = (Cell(_share(each.weights.get(name, 0))) for each in sets)
        return [Cell(heading(outcome.rules.metrics[name])), *shares, verdict]

    header = [Cell("Weight of"), *(Cell(each.name) for each in sets), Cell(f"Within {CLOSE * 100:.0f} points?")]
    return Grid("Their weights", header, list(map(row, _weighted(outcome, sets))), prose={0})


def rankings(outcome: Outcome, sets: Sequence[Scenario]) -> Grid:
    """The most widely accepted first."""
    scores = [score_cells(each) for each in sets]
    order = sorted(
        outcome.eligible, key=lambda name: sorted((each.ranking["rank"][name] for each in sets), reverse=True)
    )
    rows = [
        [
            named(name, "incumbent" if name == outcome.rules.incumbent else ""),
            *(
                Cell(own[name].text, note=f"rank {rank_text(each, name)}", tone=own[name].tone)
                for each, own in zip(sets, scores, strict=True)
            ),
        ]
        for name in order
    ]
    return Grid("Their scores and ranks", [Cell("Candidate"), *(Cell(each.name) for each in sets)], rows, prose={0})


def causes(outcome: Outcome, sets: Sequence[Scenario]) -> Grid:
    def row(dispute: Dispute) -> list[Cell]:
        metric, (first, second) = outcome.rules.metrics[dispute.metric], dispute.sides
        own, other = (each.weights.get(metric.name, 0) for each in dispute.sides)
        figures = pair_text(metric, *outcome.figures.loc[list(dispute.choices), metric.name])
        return [
            Cell(f"{first.name} and {second.name}", note=" or ".join(dispute.choices)),
            Cell(heading(metric), note=f"{_share(own, other)} or {_share(other, own)} of the weight"),
            Cell(" ".join(f"{name} has {figure}." for name, figure in zip(dispute.choices, figures, strict=True))),
            Cell(_would_it_settle(outcome, dispute)),
        ]

    header = [*map(Cell, ("Between", "The weight that matters most", "Its figures", "Would that weight settle it?"))]
    return Grid("Where each disagreement comes from", header, list(map(row, disputes(outcome, sets))), {0, 1, 2, 3})


def _would_it_settle(outcome: Outcome, dispute: Dispute) -> str:
    for side, other in (dispute.sides, dispute.sides[::-1]):
        moved = with_weight_of(outcome, side, dispute.metric, other.weights.get(dispute.metric, 0))
        if moved and (shared := sorted(set(moved.winners) & set(other.winners))):
            choice = winners_label(shared)
            return f"Yes. If {side.name} gave it the weight that {other.name} does, both would choose {choice}."
    more = [outcome.rules.metrics[name].label for name, part in list(dispute.parts.items())[1:] if round(part, 9) > 0]
    return "Not alone." + (f" They also differ on {series(more, most=4)}." if more else "")


def advice(outcome: Outcome, sets: Sequence[Scenario]) -> Grid:
    """Empty without an incumbent. First place alone is no reason to switch."""
    rows = [[Cell(each.name), Cell(str(switching.under(outcome, each)))] for each in sets if outcome.rules.incumbent]
    return Grid("Should we switch?", [Cell("For"), Cell("Answer")], rows, prose={0, 1})
