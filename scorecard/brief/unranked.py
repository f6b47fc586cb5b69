"""What can be said while the plan has no weights: who is best on each figure, and the figures themselves."""

from collections import defaultdict
from functools import partial

from scorecard.base import units
from scorecard.base.columns import ERRORED
from scorecard.base.wording import series
from scorecard.document.grid import Cell, Grid, named
from scorecard.metrics.formats import figure_text, heading
from scorecard.metrics.metric import Metric
from scorecard.selection.outcome import Outcome
from scorecard.selection.pareto import best_on
from scorecard.selection.report.tables import figure_cell

_MOST_FIGURES = 5
_MOST_LEADERS = 4


def _scores(outcome: Outcome) -> list[Metric]:
    metrics = (each for each in outcome.rules.metrics.values() if each.has_direction and each.column != ERRORED)
    return [each for each in metrics if not each.quantity.is_amount and each.quantity.unit != units.TOKENS]


def _cost_and_time(outcome: Outcome) -> list[Metric]:
    """The first of each."""
    metrics = [each for each in outcome.rules.metrics.values() if each.has_direction]
    firsts = (next((each for each in metrics if each.quantity.kind == kind), None) for kind in ("money", "duration"))
    return list(filter(None, firsts))


def leaders(outcome: Outcome) -> str:
    """Nothing where a gate keeps someone out, or where the leader on one score would hide that another is unknown."""
    scores, best = _scores(outcome), defaultdict[str, list[Metric]](list)
    if len(outcome.candidates) < 2 or any(len(outcome.failures(name)) > 1 for name in outcome.candidates):
        return ""
    if any(outcome.figures[each.name].isna().any() for each in scores):
        return ""
    for metric in (*scores, *_cost_and_time(outcome)):
        figures = outcome.figures[metric.name]
        if figures.notna().all():
            shown, first = figures.map(partial(figure_text, metric)), best_on(metric, figures)[0]
            if (shown == shown[first]).sum() == 1:  # the table must bear it out
                best[first].append(metric)
    said = [
        f"{name} is best on {series([each.label for each in metrics], most=_MOST_FIGURES)}"
        for name, metrics in best.items()
    ]
    # Where no score has a leader, the fastest would seem to be the advice.
    is_telling = any(metrics[0] in scores for metrics in best.values()) or all(
        each.has_direction and each not in scores for each in outcome.rules.metrics.values()
    )
    return f"As measured, {'; '.join(said)}." if is_telling and 0 < len(said) <= _MOST_LEADERS else ""


def table(outcome: Outcome, most: int) -> Grid:
    """In the order of their names. The scores come first, and leave room for a cost and a time."""
    scores, burdens = _scores(outcome), _cost_and_time(outcome)
    telling = [*scores[: _MOST_FIGURES - len(burdens)], *burdens]
    metrics = [*telling, *(each for each in outcome.rules.metrics.values() if each not in telling)][:_MOST_FIGURES]
    names = outcome.candidates[:most]
    rows = [[named(name), *(figure_cell(outcome, each, name, monthly=False) for each in metrics)] for name in names]
    is_whole = (len(names), len(metrics)) == (len(outcome.candidates), len(outcome.rules.metrics))
    title = "The figures" if is_whole else "Some of the figures (the appendix has all)"
    return Grid(title, [Cell("Candidate"), *(Cell(heading(metric)) for metric in metrics)], rows, prose={0})
