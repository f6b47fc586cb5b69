"""How far the weights must move, in sentences and tables."""

import math
from collections.abc import Iterator

from scorecard.base.wording import count, series
from scorecard.confidence.report.ranges import percent, places_apart
from scorecard.confidence.weights.least_change import WeightChange
from scorecard.confidence.weights.rank_shares import WEIGHTINGS, standard_error
from scorecard.confidence.weights.tipping import Tipping
from scorecard.confidence.weights.weight_space import WeightSpace
from scorecard.document.blocks import Finding
from scorecard.document.grid import Cell, Grid, named
from scorecard.metrics.formats import fixed, heading, plain_number
from scorecard.selection.outcome import Outcome
from scorecard.selection.report.sentences import who_wins
from scorecard.selection.scenarios import Scenario

ABOUT_CHANGES = "Several weights may move at once. Moving 0.1 from one weight to another is a change of 0.2."
ABOUT_RANKS = "Suppose that the weights were picked at random. How often would each candidate take each rank?"
_RANKS_SHOWN = 10


def weight_text(weight: float, beside: float) -> str:
    """With three decimals, or as many as tell it from the weight beside it and from 0 and 1."""
    return plain_number(float(fixed(weight, max(places_apart(weight, other, 3) for other in (beside, 0, 1)))))


def _flips(outcome: Outcome, points: list[Tipping]) -> Iterator[tuple[float, bool, str]]:
    """Each after its distance from the declared weight. At the same distance, a rise is easier to read."""
    for each in points:
        label, now = outcome.rules.metrics[each.metric].label, weight_text(each.weight, each.weight)
        sides = [
            ("falls", "below", each.stays.start, each.below[-1:]),
            ("rises", "above", each.stays.end, each.above[:1]),
        ]
        for verb, side, at, beyond in sides:
            where = f"at all from {now}" if at == each.weight else f"{side} {weight_text(at, each.weight)} (now {now})"
            for stretch in beyond:
                text = f"{who_wins(stretch.winners, most=3)} if the weight of {label} {verb} {where}."
                yield round(abs(at - each.weight), 8), verb == "falls", text


def nearest_flip(outcome: Outcome, points: list[Tipping]) -> str:
    if not points:
        return "Only one metric can have a weight, so there is nothing to move."
    flips = list(_flips(outcome, points))
    return min(flips)[-1] if flips else "No single weight changes the winner, however far it moves."


def finding(outcome: Outcome, points: list[Tipping]) -> Finding:
    how = "Each strip moves one weight from 0 to 1, while the others keep their proportions." if points else ""
    return Finding(nearest_flip(outcome, points), " ".join([how, *_without_proportions(outcome, points)]).strip())


def _without_proportions(outcome: Outcome, points: list[Tipping]) -> Iterator[str]:
    for each in points if len(points) > 2 else ():
        if each.weight == 1:
            name = heading(outcome.rules.metrics[each.metric])
            yield f"{name} has all the weight, so the others share equally what it gives up."


def tipping_table(outcome: Outcome, scenario: Scenario, points: list[Tipping]) -> Grid:
    def row(each: Tipping) -> list[Cell]:
        low, high, now = (weight_text(at, each.weight) for at in (each.stays.start, each.stays.end, each.weight))
        sides = (Cell(who_wins(side[0].winners, most=3) if side else "–") for side in (each.below[-1:], each.above[:1]))
        span = (
            "any weight" if not (each.below or each.above) else f"only at {low}" if low == high else f"{low} to {high}"
        )
        return [Cell(heading(outcome.rules.metrics[each.metric])), Cell(now), Cell(span), *sides]

    stays = "The tie holds" if len(scenario.winners) > 1 else "The winner stays"
    header = [*map(Cell, ("Weight of", "Now", stays, "Below that", "Above that"))]
    return Grid(f"Tipping points under {scenario.name}", header, [row(each) for each in points], prose={0, 3, 4})


def least_changes(space: WeightSpace, scenario: Scenario) -> Grid:
    outcome = space.outcome

    def cells(name: str, change: WeightChange | None) -> list[Cell]:
        if change is None:
            why = "dominated" if outcome.dominated_by[name] else "though it is on the frontier"
            return [Cell("Never", note=why), Cell("–"), Cell("Under any weights, some rival scores higher.")]
        if name in scenario.winners:
            return [Cell("Wins now" if len(scenario.winners) == 1 else "Ties now", tone="winner"), Cell("0"), Cell("")]
        moves = [
            f"{outcome.rules.metrics[metric].label} from {weight_text(old, old)} to {weight_text(new, old)}"
            for metric in space.metrics
            if abs((new := change.weights[metric]) - (old := scenario.weights.get(metric, 0))) > 1e-6
        ]
        answer = "Yes" if space.prospects[name].reach == "wins" else "Only a tie"
        return [
            Cell(answer),
            Cell(weight_text(change.total, 0)),
            Cell(f"Move {series(moves, most=8)}." if moves else "Any move will do."),
        ]

    changes = {name: space.prospects[name].changes[scenario.name] for name in scenario.ranking.index if space.prospects}
    nearest_first = sorted(changes.items(), key=lambda pair: pair[1].total if pair[1] else math.inf)
    rows = [[named(name), *cells(name, change)] for name, change in nearest_first]
    header = [
        Cell("Candidate"),
        Cell("Can it win?"),
        Cell("Smallest change", note="in all"),
        Cell("Where it draws level"),
    ]
    return Grid(f"The smallest change of weights from {scenario.name}", header, rows, prose={0, 1, 3})


def rank_table(space: WeightSpace) -> Grid:
    shares = {name: each.rank_shares for name, each in space.prospects.items() if each.rank_shares}

    def cell(share: float) -> Cell:
        return Cell(percent(share, 1), note=f"± {max(200 * standard_error(share), 0.1):.1f}" if 0 < share < 1 else "")

    rows = [
        [named(name), *map(cell, shares[name][:_RANKS_SHOWN])]
        for name in sorted(shares, key=shares.__getitem__, reverse=True)
    ]
    header = [Cell("Candidate"), *(Cell(f"Rank {rank + 1}") for rank in range(min(len(shares), _RANKS_SHOWN)))]
    which = "the weightings within the plan's ranges" if space.outcome.rules.weight_ranges else "all weightings"
    return Grid(f"Each rank's share of {which}", header, rows, prose={0})


def caveats_on_tipping(space: WeightSpace) -> Iterator[str]:
    if not space.prospects:
        return
    rules = space.outcome.rules
    weighed = series([rules.metrics[name].label for name in space.metrics], most=12)
    yield f"The weights range over {weighed}. Tipping points take the figures as measured: other cases move them."
    if others := [metric.label for name, metric in rules.metrics.items() if name not in space.metrics]:
        why = "for lack of a scale, or of a figure for every eligible candidate"
        yield f"There can be no weight on {series(others, last='or')}, {why}."


def caveats(space: WeightSpace) -> Iterator[str]:
    if not space.prospects:
        return
    yield from caveats_on_tipping(space)
    rules = space.outcome.rules
    if not any(each.rank_shares for each in space.prospects.values()):
        yield "There are no shares of ranks, because the plan's ranges of weights need a weight on such a metric."
        return
    ranges = [
        f"{rules.metrics[name].label} from {plain_number(low)} to {plain_number(high)}"
        for name, (low, high) in rules.weight_ranges.items()
    ]
    which = f"with {series(ranges, most=12)}" if ranges else "even those that nobody would argue for"
    yield (
        f"The shares of ranks come from {count(WEIGHTINGS, 'random weighting')}, all equally likely, {which}. "
        "They are not chances of being the best. ± is how far other random weightings could move a share."
    )
    outside = [
        name
        for name, weights in rules.scenarios.items()
        if any(not low <= weights.get(metric, 0) <= high for metric, (low, high) in rules.weight_ranges.items())
    ]
    if outside:
        yield f"The weights of {series(outside)} lie outside the plan's own ranges."
