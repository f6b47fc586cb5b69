"""The Pareto scatter. No line joins the frontier: it is computed on all metrics, and a plot shows two."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from scorecard.reports.figures import style
from scorecard.reports.figures.labels import FONT_SIZE, Box, place_labels
from scorecard.reports.sentences import standing
from scorecard.selection.outcome import Outcome
from scorecard.selection.units import figure_text, heading
from scorecard.study.rules import Metric
from scorecard.study.wording import count, series

CROWDED = 15  # more candidates than this get a wider and taller plot
_MARKERS = {
    "on the frontier": {"symbol": "diamond", "size": 17, "line": {"width": 1, "color": style.GREY}},
    "dominated": {"symbol": "circle-open", "size": 12, "line": {"width": 3}},
    "ineligible": {"symbol": "x", "size": 10},
}


@dataclass(frozen=True, kw_only=True)
class View:
    x: str
    y: str  # the same as x for a plot of one metric
    log_x: bool = False
    log_y: bool = False
    show_ineligible: bool = True
    selected: str | None = None


def default_axes(outcome: Outcome) -> tuple[str, str]:
    """Cost, or else another thing to keep low, against what weighs most."""
    weights = outcome.baseline.weights
    by_weight = sorted(outcome.rules.metrics.values(), key=lambda metric: -weights.get(metric.name, 0))
    y = min(by_weight, key=lambda metric: metric.better != "higher")
    others = [metric for metric in by_weight if metric is not y] or [y]
    x = min(others, key=lambda metric: (metric.better != "lower", "cost" not in metric.name.lower()))
    return x.name, y.name


def figure(outcome: Outcome, view: View) -> go.Figure:
    x, y = outcome.rules.metrics[view.x], outcome.rules.metrics[view.y]
    points = _points(outcome, view)
    colours = style.colours(outcome)
    x_span = style.axis_range(x, points["x"], view.log_x)
    if x is y:
        points = points.sort_values("x", ascending=x.better == "lower", kind="stable").assign(y=range(len(points)))
        plot = style.new_figure(style.rows_height(len(points)) + 60)
        plot.update_layout(yaxis=style.candidate_axis(list(points.index), colours) | {"showgrid": True})
    else:
        crowded = len(outcome.candidates) > CROWDED
        plot = style.new_figure(680 if crowded else 450)
        y_span = style.axis_range(y, points["y"], view.log_y)
        plot.update_layout(yaxis=style.metric_axis(y, y_span, view.log_y))
        style.draw_limits(plot, y, "y", view.log_y)
        _label(plot, outcome, view, points, (x_span, y_span), area=(780, 540) if crowded else (480, 310))
    plot.update_layout(
        xaxis=style.metric_axis(x, x_span, view.log_x), showlegend=True, margin={"t": 60}, dragmode="zoom"
    )
    plot.update_layout(legend={"itemclick": False, "itemdoubleclick": False})
    style.draw_limits(plot, x, "x", view.log_x)
    if view.selected in points.index:
        ring = {"symbol": "circle-open", "size": 30, "color": style.GREY, "line": {"width": 2}}
        at = points.loc[[view.selected]]
        plot.add_scatter(
            x=list(at["x"]), y=list(at["y"]), mode="markers", marker=ring, hoverinfo="skip", showlegend=False
        )
    _draw_points(plot, outcome, points, colours, list({x.name: x, y.name: y}.values()))
    return plot


def not_plotted(outcome: Outcome, view: View) -> str:
    """A sentence on those that lack a figure for an axis, or empty text."""
    unknown = [
        name for name in _shown(outcome, view) if outcome.figures.loc[[name], [view.x, view.y]].isna().any(axis=None)
    ]
    return f"Not plotted, because a figure is unknown: {series(unknown)}." if unknown else ""


def _shown(outcome: Outcome, view: View) -> list[str]:
    """Those whose labels matter most come first."""
    ranked = sorted(outcome.baseline.ranking.index, key=lambda name: bool(outcome.dominated_by[name]))
    return sorted(
        [*ranked, *(outcome.ineligible if view.show_ineligible else [])], key=lambda name: name != view.selected
    )


def _points(outcome: Outcome, view: View) -> pd.DataFrame:
    figures = outcome.figures.loc[_shown(outcome, view)]
    return pd.DataFrame({"x": figures[view.x], "y": figures[view.y]}).dropna()


def _draw_points(
    plot: go.Figure, outcome: Outcome, points: pd.DataFrame, colours: dict[str, str], metrics: list[Metric]
) -> None:
    for rank, (kind, marker) in reversed(list(enumerate(_MARKERS.items()))):
        names = sorted(name for name in points.index if standing(outcome, name) == kind)
        if not names:
            continue
        plot.add_scatter(
            name=kind,
            x=list(points.loc[names, "x"]),
            y=list(points.loc[names, "y"]),
            customdata=[[name] for name in names],
            hovertext=[_hover(outcome, name, metrics) for name in names],
            hoverinfo="text",
            mode="markers",
            marker=marker | {"color": style.GREY if kind == "ineligible" else [colours[name] for name in names]},
            unselected={"marker": {"opacity": 1}},
            showlegend=False,
        )
        # The legend explains the shapes, so its marks take no candidate's colour.
        key = marker | {"color": style.GREY, "size": 11}
        plot.add_scatter(name=kind.capitalize(), x=[None], y=[None], mode="markers", marker=key, legendrank=rank)


def _hover(outcome: Outcome, name: str, metrics: list[Metric]) -> str:
    lines = [f"{heading(metric)}: {figure_text(metric, outcome.figures[metric.name][name])}" for metric in metrics]
    return "<br>".join([f"<b>{style.literal(name)}</b>", standing(outcome, name), *map(style.literal, lines)])


def _label(
    plot: go.Figure,
    outcome: Outcome,
    view: View,
    points: pd.DataFrame,
    spans: tuple[tuple[float, float], tuple[float, float]],
    area: tuple[int, int],
) -> None:
    """`area` is the smallest that the plot is likely to get; a wider one only moves the labels apart."""
    (left, right), (bottom, top) = spans
    at = {name: (style.position(x, view.log_x), style.position(y, view.log_y)) for name, x, y in points.itertuples()}
    pixels = {
        name: ((x - left) / (right - left) * area[0], (top - y) / (top - bottom) * area[1])
        for name, (x, y) in at.items()
    }
    short = style.short_names(outcome.candidates)
    # The words on a horizontal limit stand at its left end.
    limits = [limit for limit in outcome.rules.metrics[view.y].limits if limit > 0 or not view.log_y]
    heights = [(top - style.position(limit, view.log_y)) / (top - bottom) * area[1] for limit in limits]
    placed = place_labels(pixels, short, area, reserved=[Box(0, y - 20, 110, y + 20) for y in heights])
    labels: list[dict[str, Any]] = []
    for name, placement in placed.items():
        text, kind = style.literal(short[name]), standing(outcome, name)
        labels.append(
            {
                "x": at[name][0],
                "y": at[name][1],
                "ax": placement.offset[0],
                "ay": placement.offset[1],
                "xanchor": placement.anchor,
                "text": f"<b>{text}</b>" if kind == "on the frontier" else text,
                "font": {"size": FONT_SIZE} | ({"color": style.GREY} if kind == "ineligible" else {}),
                "arrowcolor": style.GREY,
                "arrowwidth": 0.7,
                "arrowhead": 0,
                "standoff": 7,
                "borderpad": 0,
            }
        )
    plot.layout.annotations += tuple(labels)
    if unlabelled := len(points) - len(placed):
        plot.add_annotation(
            text=f"{count(unlabelled, 'point')} without room for a label: hover or select to see who",
            font={"size": 12, "color": style.GREY},
            showarrow=False,
            **{"x": 0, "y": 1, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"},
        )
