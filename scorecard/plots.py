"""Plotly figures of a result: the same ones that the dashboard shows."""

from typing import TYPE_CHECKING

from scorecard.api import Result
from scorecard.study.errors import refusal
from scorecard.study.wording import quoted, suggestion

if TYPE_CHECKING:
    import plotly.graph_objects as go

__all__ = ["pareto"]


def pareto(result: Result, *, x: str | None = None, y: str | None = None) -> "go.Figure":
    """The candidates on two metrics, with the limits. An axis is logarithmic where its figures span decades."""
    from scorecard.reports.figures import pareto as scatter
    from scorecard.reports.figures.style import spans_decades

    if not isinstance(result, Result):
        raise refusal("result", f"found a {type(result).__name__}, expected what scorecard.evaluate returns.")
    outcome = result._outcome
    for axis, name in (("x", x), ("y", y)):
        if name is not None and name not in list(outcome.rules.metrics):
            hint = suggestion(str(name), list(outcome.rules.metrics), "metrics")
            raise refusal(axis, f"there is no metric {quoted(str(name))}. {hint}")
    usual_x, usual_y = scatter.default_axes(outcome)
    x, y = x or (usual_y if y == usual_x else usual_x), y or (usual_x if x == usual_y else usual_y)
    view = scatter.View(x=x, y=y, log_x=spans_decades(outcome.figures[x]), log_y=spans_decades(outcome.figures[y]))
    return scatter.figure(outcome, view)
