"""A what-if in words, and the price at which each rival would win."""

from collections.abc import Iterator

from scorecard.base.wording import series
from scorecard.document.grid import Cell, Grid, listed, named
from scorecard.metrics.formats import exact_text, figure_text, heading, limits_text, plain_number
from scorecard.plan.rules import Rules, Weights
from scorecard.selection.break_even import BreakEven, Obstacle, break_even_prices, cost_of
from scorecard.selection.outcome import Outcome

_OBSTACLES = {
    Obstacle.GATE: "At no price: out on another gate.",
    Obstacle.STOPPED: "Left out: it was stopped early.",
    Obstacle.SCORE: "At no price: not even for free.",
    Obstacle.UNKNOWN: "This cannot be worked out. Try a cost to see.",
}


def tried(outcome: Outcome) -> Iterator[str]:
    """Each part of its what-if, to follow the word "What-if:"."""
    what_if, declared = outcome.what_if, (outcome.declared or outcome).rules
    if what_if.as_of:
        yield f"evidence is judged as of {outcome.as_of}, and the study declares {outcome.study.as_of}."
    if what_if.weights:
        yield f"the baseline weights are {shares_text(declared, what_if.weights)}."
    for name in what_if.limits:
        new, old = outcome.rules.metrics[name], declared.metrics[name]
        yield f"the gate on {old.label} is {limits_text(new)}, and the study declares {limits_text(old)}."
    for name, factor in what_if.cost_factors.items():
        yield f"{name} costs {plain_number(100 * factor)}% of what the study says."


def in_brief(outcome: Outcome) -> str:
    what_if, metrics = outcome.what_if, outcome.rules.metrics
    parts = [f"{name} at {plain_number(100 * factor)}% of its cost" for name, factor in what_if.cost_factors.items()]
    parts += [f"{metrics[name].label} {limits_text(metrics[name])}" for name in what_if.limits]
    parts += ["other weights"] if what_if.weights else []
    parts += [f"as of {outcome.as_of}"] if what_if.as_of else []
    stopped = outcome.study.stopped
    return series(parts, most=3) + (f". It leaves out {series(stopped, most=3)}, stopped early" if stopped else "")


def shares_text(rules: Rules, weights: Weights) -> str:
    shares = [f"{round(100 * share, 1):g}% {rules.metrics[name].label}" for name, share in weights.items() if share]
    return series(shares, most=len(shares))


def prices_to_win(outcome: Outcome) -> Grid | None:
    """None for a study without a cost."""
    if (cost := cost_of(outcome.rules)) is None:
        return None

    def said(found: BreakEven) -> Cell:
        if not found.price:
            return Cell("Only if it were free.")
        cut = 100 * (1 - found.factor)
        return Cell(f"At {exact_text(cost, found.price)} or less", "under 1% off" if cut < 1 else f"{cut:.3g}% off")

    prices = break_even_prices(outcome, cost, outcome.by_rank)
    rows = [
        [named(name), Cell(figure_text(cost, outcome.figures[cost.name][name])), said(found)]
        for name, found in prices.items()
        if isinstance(found, BreakEven)
    ]
    for obstacle, why in _OBSTACLES.items():
        if names := [name for name, found in prices.items() if found is obstacle]:
            rows.append([listed(names, 4), Cell(""), Cell(why)])
    header = [Cell("Rival"), Cell(heading(cost)), Cell("It would win")]
    about = "Under the baseline weights, with every other figure as it is. Chance is not taken into account."
    grid = Grid("At what price each rival would win", header, rows, prose={0, 2}, about=about)
    return grid if any(row[1].text for row in rows) else grid.with_columns([0, 2])
