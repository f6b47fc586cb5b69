"""The Pareto scatter. No line joins the frontier: it is computed on all metrics, and a plot shows two."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from scorecard.base.wording import count, series
from scorecard.metrics.formats import figure_text, heading
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges.intervals import Interval
from scorecard.selection.charts import style
from scorecard.selection.charts.labels import FONT_SIZE, Box, Placement, place_labels
from scorecard.selection.outcome import Outcome
from scorecard.selection.report.sentences import frontier_status

_CROWDED = 15  # more candidates than this get a taller plot
_RIGHT_MARGIN = 85
_HIDDEN_BY_A_MARKER = 24  # pixels
_MARKERS = {
    "on the frontier": {"symbol": "diamond", "size": 17, "line": {"width": 1, "color": style.GREY}},
    "dominated": {"symbol": "circle-open", "size": 12, "line": {"width": 3}},
    "ineligible": {"symbol": "x", "size": 10},
}

IntervalOf = Callable[[str, str], Interval | None]  # by candidate and metric


@dataclass(frozen=True, kw_only=True)
class View:
    """The choices that a reader can make about the trade-off plot."""

    x: str
    y: str  # the same as x for a plot of one metric
    log_x: bool = False
    log_y: bool = False
    show_ineligible: bool = True
    selected: str | None = None
    height: int | None = None  # where the plot must fit a screen
    most_labels: int | None = None
    most_rows: int | None = None  # of a plot of one metric


def default_axes(outcome: Outcome) -> tuple[str, str]:
    """Cost, or else another thing to keep low, against the weightiest metric that tells the eligible apart."""
    weights = outcome.baseline.weights
    by_weight = sorted(outcome.rules.metrics.values(), key=lambda metric: -weights.get(metric.name, 0))
    y = min(by_weight, key=lambda metric: (metric.better != "higher", _bunches_the_eligible(outcome, metric)))
    others = [metric for metric in by_weight if metric is not y] or [y]
    x = min(others, key=lambda metric: (not metric.pareto, metric.better != "lower", "cost" not in metric.name.lower()))
    return x.name, y.name


def usual_view(outcome: Outcome, x: str, y: str, *, show_ineligible: bool = True) -> View:
    shown = outcome.figures if show_ineligible else outcome.figures.loc[outcome.eligible]
    log_x, log_y = (style.spans_decades(shown[name]) for name in (x, y))
    return View(x=x, y=y, log_x=log_x, log_y=log_y, show_ineligible=show_ineligible)


def _bunches_the_eligible(outcome: Outcome, metric: Metric) -> bool:
    everyone = outcome.figures[metric.name]
    eligible = everyone[outcome.eligible]
    return len(eligible) > 1 and bool(eligible.max() - eligible.min() < (everyone.max() - everyone.min()) / 20)


def figure(outcome: Outcome, view: View, interval_of: IntervalOf | None = None) -> go.Figure:
    """With `interval_of`, the points have error bars."""
    x, y = outcome.rules.metrics[view.x], outcome.rules.metrics[view.y]
    points = _points(outcome, view)
    colours = style.colours(outcome)
    across, up = (_intervals(interval_of, metric, list(points.index)) for metric in (x, y))
    x_span = style.axis_range(x, [*points["x"], *_ends(across)], view.log_x)
    x_axis = style.metric_axis(x, x_span, view.log_x)
    if x is y:
        points = points.sort_values("x", ascending=x.better == "lower", kind="stable").iloc[: view.most_rows]
        points = points.assign(y=range(len(points)))
        plot = style.new_figure(view.height or style.rows_height(len(points)) + 60)
        plot.update_layout(xaxis=x_axis, yaxis=style.candidate_axis(list(points.index), colours) | {"showgrid": True})
    else:
        height = view.height or (680 if len(outcome.candidates) > _CROWDED else 470)
        plot = style.new_figure(height)
        y_span = style.axis_range(y, [*points["y"], *_ends(up)], view.log_y)
        plot.update_layout(xaxis=x_axis, yaxis=style.metric_axis(y, y_span, view.log_y), margin={"r": _RIGHT_MARGIN})
        style.draw_limits(plot, y, "y", view.log_y)
        _draw_bars(plot, outcome, "y", up, points["x"], y_span, view.log_y)
        width = 440 if view.selected else 780  # a selection's details stand beside the plot
        _label(plot, outcome, view, points, (x_span, y_span), across, area=(width, height - 125))
    plot.update_layout(showlegend=True, margin={"t": 55}, legend={"itemclick": False, "itemdoubleclick": False})
    style.draw_limits(plot, x, "x", view.log_x)
    _draw_bars(plot, outcome, "x", across, points["y"], x_span, view.log_x)
    if view.selected in points.index:
        ring = {"symbol": "circle-open", "size": 30, "color": style.GREY, "line": {"width": 2}}
        at = points.loc[[view.selected]]
        plot.add_scatter(
            x=list(at["x"]), y=list(at["y"]), mode="markers", marker=ring, hoverinfo="skip", showlegend=False
        )
    _draw_points(plot, outcome, points, colours, list({x.name: x, y.name: y}.values()))
    return style.with_room_for_axes(plot)


def not_plotted(outcome: Outcome, view: View) -> str:
    """Sentences on those that have no place on these axes, or empty text."""
    plotted = set(_points(outcome, view).index)
    known = outcome.figures[[view.x, view.y]].notna().all(axis="columns")
    absent = [name for name in _shown(outcome, view) if name not in plotted]
    causes = {
        "a figure is unknown": [name for name in absent if not known[name]],
        "a log scale has no place for 0 or less": [name for name in absent if known[name]],
    }
    said = [f"Not plotted, because {cause}: {series(names)}." for cause, names in causes.items() if names]
    if view.x == view.y and view.most_rows:
        ordered = sorted(
            outcome.figures.loc[sorted(plotted), view.x], reverse=outcome.rules.metrics[view.x].better == "higher"
        )
        said.append(style.only_the_best(ordered, view.most_rows))
    return " ".join(filter(None, said))


def _shown(outcome: Outcome, view: View) -> list[str]:
    """Those whose labels matter most come first."""
    ranked = sorted(outcome.baseline.ranking.index, key=lambda name: bool(outcome.dominated_by[name]))
    return sorted(
        [*ranked, *(outcome.ineligible if view.show_ineligible else [])], key=lambda name: name != view.selected
    )


def _points(outcome: Outcome, view: View) -> pd.DataFrame:
    figures = outcome.figures.loc[_shown(outcome, view)]
    points = pd.DataFrame({"x": figures[view.x], "y": figures[view.y]}).dropna()
    return points[((points["x"] > 0) | (not view.log_x)) & ((points["y"] > 0) | (not view.log_y))]


def _intervals(interval_of: IntervalOf | None, metric: Metric, names: list[str]) -> dict[str, Interval]:
    return {name: interval for name in names if interval_of and (interval := interval_of(name, metric.name))}


def _ends(intervals: dict[str, Interval]) -> list[float]:
    return [end for interval in intervals.values() for end in interval if math.isfinite(end)]


def _edges(span: tuple[float, float], log: bool) -> list[float]:
    return [10 ** min(max(edge, -307), 308) if log else edge for edge in span]


def _draw_bars(
    plot: go.Figure,
    outcome: Outcome,
    axis: str,
    intervals: dict[str, Interval],
    others: "pd.Series[float]",
    span: tuple[float, float],
    log: bool,
) -> None:
    """An end that has no place on the axis runs to its edge."""
    edges, colours = _edges(span, log), style.colours(outcome)
    for name, interval in intervals.items():
        plot.add_scatter(
            **{axis: list(interval.within(*edges)), "y" if axis == "x" else "x": [others[name]] * 2},
            mode="lines",
            line={"color": colours[name] if name in outcome.dominated_by else style.GREY, "width": 2},
            opacity=0.55,
            hoverinfo="skip",
            showlegend=False,
        )


def _draw_points(
    plot: go.Figure, outcome: Outcome, points: pd.DataFrame, colours: dict[str, str], metrics: list[Metric]
) -> None:
    together = defaultdict[tuple[float, float], list[str]](list)
    for name, x, y in points.itertuples():
        together[x, y].append(name)
    sharing = {name: own for own in together.values() for name in own}
    for rank, (kind, marker) in reversed(list(enumerate(_MARKERS.items()))):
        names = sorted(name for name in points.index if frontier_status(outcome, name) == kind)
        if not names:
            continue
        plot.add_scatter(
            name=kind,
            x=list(points.loc[names, "x"]),
            y=list(points.loc[names, "y"]),
            customdata=[[name] for name in names],
            hovertext=[_hover(outcome, name, metrics, sharing[name]) for name in names],
            hoverinfo="text",
            mode="markers",
            marker=marker | {"color": style.GREY if kind == "ineligible" else [colours[name] for name in names]},
            unselected={"marker": {"opacity": 1}},
            showlegend=False,
        )
        # The legend explains the shapes, so its marks take no candidate's colour.
        key = marker | {"color": style.GREY, "size": 11}
        plot.add_scatter(name=kind.capitalize(), x=[None], y=[None], mode="markers", marker=key, legendrank=rank)


def _hover(outcome: Outcome, name: str, metrics: list[Metric], at_this_point: list[str]) -> str:
    lines = [f"{heading(metric)}: {figure_text(metric, outcome.figures[metric.name][name])}" for metric in metrics]
    if len(at_this_point) > 1:  # only the topmost can be hovered over
        lines.append(f"At the same point: {series([other for other in at_this_point if other != name], most=10)}")
    return "<br>".join([f"<b>{style.literal(name)}</b>", frontier_status(outcome, name), *map(style.literal, lines)])


def _label(
    plot: go.Figure,
    outcome: Outcome,
    view: View,
    points: pd.DataFrame,
    spans: tuple[tuple[float, float], tuple[float, float]],
    bars: dict[str, Interval],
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
    # Labels may reach into the right margin, but for where a limit is named.
    limits = [limit for limit in outcome.rules.metrics[view.y].limits if style.has_place(limit, view.log_y)]
    heights = [(top - style.position(limit, view.log_y)) / (top - bottom) * area[1] for limit in limits]
    edge = area[0] + _RIGHT_MARGIN - 5
    obstacles = [Box(area[0], y - 18, edge, y + 18) for y in heights]
    for name, interval in bars.items() if len(points) <= _CROWDED else ():  # a label along a bar would hide its end
        ends = (style.position(end, view.log_x) for end in interval.within(*_edges(spans[0], view.log_x)))
        start, stop = ((end - left) / (right - left) * area[0] for end in ends)
        if stop - start > _HIDDEN_BY_A_MARKER:
            obstacles.append(Box(start, pixels[name][1] - 1, stop, pixels[name][1] + 1))
    placed = place_labels(
        pixels, {name: short[name] for name in list(pixels)[: view.most_labels]}, (edge, area[1]), obstacles
    )
    _draw_labels(plot, outcome, points, at, placed, short)
    if unlabelled := len(points) - len(placed):
        note = f"No room to label {count(unlabelled, 'point')}: hover over a point to see who it is."
        plot.update_layout(xaxis_title_text=f"{plot.layout.xaxis.title.text}<br><sub>{note}</sub>")


def _draw_labels(
    plot: go.Figure,
    outcome: Outcome,
    points: pd.DataFrame,
    at: dict[str, tuple[float, float]],
    placed: dict[str, Placement],
    short: dict[str, str],
) -> None:
    kinds = {name: frontier_status(outcome, name) for name in placed}
    texts = {name: style.literal(short[name]) for name in placed}
    texts |= {name: f"<b>{texts[name]}</b>" for name in placed if kinds[name] == "on the frontier"}
    beside = {name: each for name, each in placed.items() if each.is_beside and len(points) > _CROWDED}
    apart = {name: each for name, each in placed.items() if name not in beside}
    for is_grey in (False, True):
        font = {"size": FONT_SIZE} | ({"color": style.GREY} if is_grey else {})
        own = [name for name in placed if (kinds[name] == "ineligible") == is_grey]
        plot.layout.annotations += tuple(
            _annotation(at[name], apart[name]) | {"text": texts[name], "font": font} for name in own if name in apart
        )
        if near := [name for name in own if name in beside]:
            # A browser draws these several times as fast. The unseen marker sets the gap.
            plot.add_scatter(
                x=list(points.loc[near, "x"]),
                y=list(points.loc[near, "y"]),
                text=[texts[name] for name in near],
                textposition=["middle right" if beside[name].anchor == "left" else "middle left" for name in near],
                textfont=font,
                mode="markers+text",
                marker={"size": 19, "opacity": 0},
                cliponaxis=False,
                hoverinfo="skip",
                showlegend=False,
            )
    plot.layout.shapes += tuple(_leader(points["x"][name], points["y"][name], each) for name, each in apart.items())


def _annotation(at: tuple[float, float], placement: Placement) -> dict[str, Any]:
    dx, dy = placement.offset
    anchors = {"xanchor": placement.anchor, "yanchor": "middle"}
    return {"x": at[0], "y": at[1], "xshift": dx, "yshift": -dy, **anchors, "showarrow": False, "borderpad": 0}


def _leader(x: float, y: float, placement: Placement) -> dict[str, Any]:
    """From a point to its label. A browser takes twice as long over a label's own arrow."""
    (x0, y0), (x1, y1) = placement.line
    anchors = {"xanchor": x, "yanchor": y, "xsizemode": "pixel", "ysizemode": "pixel"}
    ends = {"x0": x0, "y0": -y0, "x1": x1, "y1": -y1}
    return {"type": "line", "line": {"color": style.GREY, "width": 0.7}, **anchors, **ends}
