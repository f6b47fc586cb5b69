"""Plotly figures of a result: the same ones that the dashboard shows."""

from typing import TYPE_CHECKING

from scorecard.api import Result
from scorecard.base.errors import refusal
from scorecard.base.wording import no_such
from scorecard.plan.rules import BASELINE
from scorecard.selection.outcome import Outcome

if TYPE_CHECKING:
    import plotly.graph_objects as go

__all__ = ["pareto", "scores"]


def pareto(result: Result, *, x: str | None = None, y: str | None = None) -> "go.Figure":
    """The candidates on two metrics, with the limits. An axis is logarithmic where its figures span decades."""
    from scorecard.selection.charts import pareto as scatter

    outcome = _outcome_of(result)
    for axis, name in (("x", x), ("y", y)):
        if name is not None and name not in list(outcome.rules.metrics):
            raise refusal(axis, no_such("metric", str(name), list(outcome.rules.metrics)))
    usual_x, usual_y = scatter.default_axes(outcome)
    x, y = x or (usual_y if y == usual_x else usual_x), y or (usual_x if x == usual_y else usual_y)
    return scatter.figure(outcome, scatter.usual_view(outcome, x, y))


def scores(result: Result, scenario: str = BASELINE) -> "go.Figure":
    """The best scores under a declared scenario, each split into weight × value."""
    from scorecard.selection.charts.scenarios import score_breakdown

    outcome = _outcome_of(result)
    if scenario not in list(outcome.scenarios):
        raise refusal("scenario", no_such("scenario", str(scenario), list(outcome.scenarios)))
    return score_breakdown(outcome, outcome.scenarios[scenario])


def _outcome_of(result: object) -> Outcome:
    if not isinstance(result, Result):
        raise refusal("result", f"found a {type(result).__name__}, expected what scorecard.evaluate returns.")
    return result._outcome
