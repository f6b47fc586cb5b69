"""The trade-off plot as the blocks of a document."""

from collections.abc import Iterator

from scorecard.document.blocks import (
    Block,
    Callout,
    Chart,
)
from scorecard.selection.charts import pareto
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import (
    sentences,
)


def trade_off(outcome: Outcome) -> Iterator[Block]:
    view = pareto.usual_view(outcome, *pareto.default_axes(outcome))
    caption = f"{sentences.frontier_scope(outcome, {view.x, view.y})} {pareto.not_plotted(outcome, view)}"
    yield Callout(sentences.frontier_summary(outcome), "answer" if outcome.eligible else "stop")
    yield Chart("The candidates on two metrics", pareto.figure(outcome, view), caption)


def for_the_brief(outcome: Outcome, width: int = 320) -> Chart | None:
    """None where there is no figure to draw."""
    view = pareto.small_view(outcome, width=width, height=370)
    if pareto.points_of(outcome, view).empty:
        return None
    return Chart("The trade-off", pareto.figure(outcome, view), pareto.caption(outcome, view))
