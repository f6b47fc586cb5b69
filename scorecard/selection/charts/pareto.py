"""The Pareto scatter. No line joins the frontier: it is computed on all metrics, and a plot shows two."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from scorecard.base.wording import count, series
from scorecard.metrics.formats import figure_text, heading
from scorecard.metrics.metric import Metric
from scorecard.metrics.ranges.intervals import Interval
from scorecard.selection import long_names
from scorecard.selection.charts import style
from scorecard.selection.charts.labels import FONT_SIZE, Box, Placement, Point, place_labels
from scorecard.selection.charts.sketch import Sketch
from scorecard.selection.outcome import Outcome
from scorecard.selection.report.sentences import FRONTIER, frontier_status
from scorecard.selection.switching import chosen

_CROWDED = 15  # more candidates than this get a taller plot
_RIGHT_MARGIN = 75  # for the words beside a limit
_NARROW, _PIXELS_FOR_A_LABEL, _PIXELS_FOR_A_TICK = 400, 55, 60
_FEW_ROWS = 7
_HIDDEN_BY_A_MARKER = 24  # pixels
_MARKERS = {
    "on the frontier": {"symbol": "diamond", "size": 17, "line": {"width": 1, "color": style.GREY}},
    "dominated": {"symbol": "circle-open", "size": 12, "line": {"width": 3}},
    "ineligible": {"symbol": "x", "size": 10},
}
_KINDS = {"on the frontier": "Frontier", "dominated": "Beaten", "ineligible": "Out"}
FIRST_CHOICE, INCUMBENT = "First choice", "Incumbent"
_RINGS = {
    FIRST_CHOICE: {"symbol": "circle-open", "size": 30, "color": style.ACCENT, "line": {"width": 3}},
    INCUMBENT: {"symbol": "square-open", "size": 26, "color": style.GREY, "line": {"width": 2}},
}
_TEXT_POSITIONS = {"left": "middle right", "right": "middle left", "center": "middle center"}
_CLICK_STEP = 14  # pixels between the unseen points that let a label be clicked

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
    width: int = 780  # the least that the area within the axes is likely to get
    most_labels: int | None = None
    is_clickable: bool = False
    most_rows: int | None = None  # of a plot of one metric


def default_axes(outcome: Outcome) -> tuple[str, str]:
    """Cost, or else another thing to keep low, against the weightiest metric that tells the eligible apart."""
    weights = outcome.baseline.weights
    by_weight = sorted(outcome.rules.metrics.values(), key=lambda metric: -weights.get(metric.name, 0))
    y = min(
        by_weight,
        key=lambda metric: (
            not metric.has_direction,
            metric.better != "higher",
            _bunches_the_eligible(outcome, metric),
        ),
    )
    others = [metric for metric in by_weight if metric is not y] or [y]
    x = min(
        others,
        key=lambda metric: (
            not metric.has_direction,
            not metric.pareto,
            metric.better != "lower",
            not metric.is_a_cost,
        ),
    )
    return x.name, y.name


def usual_view(outcome: Outcome, x: str, y: str, *, show_ineligible: bool = True) -> View:
    shown = outcome.figures if show_ineligible else outcome.eligible_figures
    log_x, log_y = (style.spans_decades(shown[name]) for name in (x, y))
    return View(x=x, y=y, log_x=log_x, log_y=log_y, show_ineligible=show_ineligible)


def small_view(outcome: Outcome, *, width: int, height: int) -> View:
    """For a brief or a slide. Many ineligible would bury the eligible, and many labels each other."""
    everyone = len(outcome.candidates) <= _CROWDED or not outcome.eligible
    view = usual_view(outcome, *default_axes(outcome), show_ineligible=everyone)
    labels = width // _PIXELS_FOR_A_LABEL
    if labels < len(outcome.candidates) and outcome.eligible:  # then none goes to the ineligible, but for the incumbent
        labels = min(labels, len({*outcome.eligible, *roles(outcome)[INCUMBENT]}))
    return replace(view, width=width, height=height, most_labels=labels, most_rows=_FEW_ROWS)


def roles(outcome: Outcome) -> dict[str, list[str]]:
    """Those who are marked."""
    return {FIRST_CHOICE: chosen(outcome), INCUMBENT: [name for name in [outcome.rules.incumbent] if name]}


def _bunches_the_eligible(outcome: Outcome, metric: Metric) -> bool:
    everyone = outcome.figures[metric.name]
    eligible = outcome.eligible_figures[metric.name]
    return len(eligible) > 1 and bool(eligible.max() - eligible.min() < (everyone.max() - everyone.min()) / 20)


def figure(outcome: Outcome, view: View, interval_of: IntervalOf | None = None) -> go.Figure:
    """With `interval_of`, the points have error bars."""
    x, y = outcome.rules.metrics[view.x], outcome.rules.metrics[view.y]
    points = points_of(outcome, view)
    colours = style.colours(outcome)
    across, up = (_intervals(interval_of, metric, list(points.index)) for metric in (x, y))
    x_span = style.axis_range(x, [*points["x"], *_ends(across)], view.log_x)
    x_axis = style.metric_axis(x, x_span, view.log_x)
    if x is y:
        points = rows_of(outcome, view)
        points = points.assign(y=range(len(points)))
        plot = style.new_figure(view.height or style.rows_height(len(points)) + 60)
        plot.update_layout(xaxis=x_axis, yaxis=style.candidate_axis(list(points.index), colours) | {"showgrid": True})
    else:
        height = view.height or (680 if len(outcome.candidates) > _CROWDED else 470)
        plot = style.new_figure(height)
        y_span = style.axis_range(y, [*points["y"], *_ends(up)], view.log_y)
        right = _RIGHT_MARGIN if y.limits else 20
        plot.update_layout(xaxis=x_axis, yaxis=style.metric_axis(y, y_span, view.log_y), margin={"r": right})
        style.draw_limits(plot, y, "y", view.log_y)
        _draw_bars(plot, outcome, "y", up, points["x"], y_span, view.log_y)
        _label(plot, outcome, view, points, _Area(view, (x_span, y_span), (view.width, height - 125)), across)
    plot.update_layout(showlegend=True, margin={"t": 55}, legend={"itemclick": False, "itemdoubleclick": False})
    style.draw_limits(plot, x, "x", view.log_x)
    _draw_bars(plot, outcome, "x", across, points["y"], x_span, view.log_x)
    if view.selected in points.index:
        ring = {"symbol": "circle-open", "size": 32, "color": style.FAINT, "line": {"width": 8}}
        at = points.loc[[view.selected]]
        plot.add_scatter(
            x=list(at["x"]), y=list(at["y"]), mode="markers", marker=ring, hoverinfo="skip", showlegend=False
        )
    _draw_roles(plot, outcome, points)
    _draw_points(plot, outcome, points, colours, list({x.name: x, y.name: y}.values()))
    return _compact(plot, view.width) if view.width < _NARROW else style.with_room_for_axes(plot)


def _compact(plot: Sketch, width: int) -> go.Figure:
    """Smaller type, and only the ticks that fit without slanting."""
    axis, small = plot.layout["xaxis"], {"size": 12}
    step = math.ceil(len(axis["tickvals"]) / (width // _PIXELS_FOR_A_TICK)) or 1
    ticks = {"tickvals": axis["tickvals"][::step], "ticktext": axis["ticktext"][::step], "tickangle": 0}
    fonts = {"tickfont": small, "title": {"font": small, "standoff": 6}}
    plot.update_layout(xaxis=ticks | fonts, yaxis=fonts)
    # Without dragging, a finger on the plot scrolls the page.
    legend = {"font": small, "xref": "container", "x": 0}
    plot.update_layout(legend=legend, margin={"t": 50, "l": 60, "b": 45}, dragmode=False)
    return plot.figure()


def caption(outcome: Outcome, view: View) -> str:
    """Of a `small_view`."""
    undrawn = len(outcome.candidates) - len(points_of(outcome, view) if view.x != view.y else rows_of(outcome, view))
    said = [FRONTIER] if len(outcome.eligible) > 1 else []
    return " ".join([*said, *([f"{count(undrawn, 'candidate')} not drawn."] if undrawn else [])])


def not_plotted(outcome: Outcome, view: View) -> str:
    """Sentences on those that have no place on these axes, or empty text."""
    plotted = set(points_of(outcome, view).index)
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
    marked = [name for names in roles(outcome).values() for name in names[:_FEW_ROWS]]
    everyone = dict.fromkeys([*marked, *ranked, *(outcome.ineligible if view.show_ineligible else [])])
    return sorted(everyone, key=lambda name: name != view.selected)


def points_of(outcome: Outcome, view: View) -> pd.DataFrame:
    figures = outcome.figures.loc[_shown(outcome, view)]
    x, y = figures[view.x].to_numpy(), figures[view.y].to_numpy()
    has_place = (x > 0 if view.log_x else ~np.isnan(x)) & (y > 0 if view.log_y else ~np.isnan(y))
    return pd.DataFrame({"x": x[has_place], "y": y[has_place]}, index=figures.index[has_place])


def rows_of(outcome: Outcome, view: View) -> pd.DataFrame:
    """The points of a plot of one metric, best first."""
    is_ascending = outcome.rules.metrics[view.x].better == "lower"
    return points_of(outcome, view).sort_values("x", ascending=is_ascending, kind="stable").iloc[: view.most_rows]


def _intervals(interval_of: IntervalOf | None, metric: Metric, names: list[str]) -> dict[str, Interval]:
    return {name: interval for name in names if interval_of and (interval := interval_of(name, metric.name))}


def _ends(intervals: dict[str, Interval]) -> list[float]:
    return [end for interval in intervals.values() for end in interval if math.isfinite(end)]


def _edges(span: tuple[float, float], log: bool) -> list[float]:
    return [style.value_at(edge, log) for edge in span]


def _draw_bars(
    plot: Sketch,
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


def _draw_roles(plot: Sketch, outcome: Outcome, points: pd.DataFrame) -> None:
    for rank, (role, names) in enumerate(roles(outcome).items()):
        if len(at := points[points.index.isin(names)]):
            ring = {"mode": "markers", "marker": _RINGS[role], "hoverinfo": "skip", "legendrank": rank}
            plot.add_scatter(name=role, x=list(at["x"]), y=list(at["y"]), **ring)


def _draw_points(
    plot: Sketch, outcome: Outcome, points: pd.DataFrame, colours: dict[str, str], metrics: list[Metric]
) -> None:
    together = defaultdict[tuple[float, float], list[str]](list)
    place_of = {name: (x, y) for name, x, y in points.itertuples()}
    for name, place in place_of.items():
        together[place].append(name)
    sharing = {name: own for own in together.values() for name in own}
    for rank, (kind, marker) in reversed(list(enumerate(_MARKERS.items()))):
        names = sorted(name for name in points.index if frontier_status(outcome, name) == kind)
        if not names:
            continue
        plot.add_scatter(
            name=kind,
            x=[place_of[name][0] for name in names],
            y=[place_of[name][1] for name in names],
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
        plot.add_scatter(
            name=_KINDS[kind], x=[None], y=[None], mode="markers", marker=key, legendrank=len(_RINGS) + rank
        )


def _hover(outcome: Outcome, name: str, metrics: list[Metric], at_this_point: list[str]) -> str:
    lines = [f"{heading(metric)}: {figure_text(metric, outcome.figures[metric.name][name])}" for metric in metrics]
    if len(at_this_point) > 1:  # only the topmost can be hovered over
        lines.append(f"At the same point: {series([other for other in at_this_point if other != name], most=10)}")
    return "<br>".join([f"<b>{style.literal(name)}</b>", frontier_status(outcome, name), *map(style.literal, lines)])


class _Area(NamedTuple):
    """From figures to pixels and back. All is drawn in figures, since a log axis mangles Plotly's pixel offsets."""

    view: View
    spans: tuple[tuple[float, float], tuple[float, float]]
    size: Point

    def pixel(self, x: float, y: float) -> Point:
        (left, right), (bottom, top) = self.spans
        across, up = style.position(x, self.view.log_x), style.position(y, self.view.log_y)
        return (across - left) / (right - left) * self.size[0], (top - up) / (top - bottom) * self.size[1]

    def figures(self, pixels: Iterable[Point | None]) -> dict[str, list[float | None]]:
        """As the arguments of a trace, in which None breaks a line."""
        (left, right), (bottom, top) = self.spans
        listed = list(pixels)
        across = [each and left + (right - left) * (each[0] / self.size[0]) for each in listed]
        up = [each and top - (top - bottom) * (each[1] / self.size[1]) for each in listed]
        return {
            axis: [None if at is None else style.value_at(at, log) for at in positions]
            for axis, positions, log in (("x", across, self.view.log_x), ("y", up, self.view.log_y))
        }


def _label(
    plot: Sketch, outcome: Outcome, view: View, points: pd.DataFrame, area: _Area, bars: dict[str, Interval]
) -> None:
    pixels = {name: area.pixel(x, y) for name, x, y in points.itertuples()}
    short, obstacles = long_names.short_names(outcome.candidates), []
    for name, interval in bars.items() if len(points) <= _CROWDED else ():  # a label along a bar would hide its end
        ends = interval.within(*_edges(area.spans[0], view.log_x))
        start, stop = (area.pixel(end, points["y"][name])[0] for end in ends)
        if stop - start > _HIDDEN_BY_A_MARKER:
            obstacles.append(Box(start, pixels[name][1] - 1, stop, pixels[name][1] + 1))
    ringed = {name for names in roles(outcome).values() for name in names}
    wanted = {name: short[name] for name in list(pixels)[: view.most_labels]}
    placed = place_labels(pixels, wanted, area.size, obstacles, {*ringed, view.selected or ""})

    def beside(name: str, offset: Point) -> Point:
        return pixels[name][0] + offset[0], pixels[name][1] + offset[1]

    unseen = {"hoverinfo": "skip", "showlegend": False, "cliponaxis": False}
    ends_of_lines = (
        end
        for name, each in placed.items()
        if not each.is_beside
        for end in (*(beside(name, at) for at in each.line), None)
    )
    plot.add_scatter(**area.figures(ends_of_lines), mode="lines", line={"color": style.GREY, "width": 0.7}, **unseen)
    for is_out in (False, True):
        if names := [name for name in placed if (name not in outcome.dominated_by) == is_out]:
            texts = (style.literal(short[name]) for name in names)
            plot.add_scatter(
                **area.figures(beside(name, placed[name].offset) for name in names),
                text=[f"<b>{text}</b>" if name in ringed else text for name, text in zip(names, texts, strict=True)],
                textposition=[_TEXT_POSITIONS[placed[name].anchor] for name in names],
                textfont={"size": FONT_SIZE} | ({"color": style.GREY} if is_out else {}),
                mode="text",
                **unseen,
            )
    if view.is_clickable:
        _make_clickable(plot, area, placed)
    if (unlabelled := len(points) - len(placed)) and not view.most_labels:
        note = f"No room to label {count(unlabelled, 'point')}: hover over a point to see who it is."
        title = plot.layout["xaxis"]["title"]["text"]
        plot.update_layout(xaxis={"title": {"text": f"{title}<br><sub>{note}</sub>"}})


def _make_clickable(plot: Sketch, area: _Area, placed: dict[str, Placement]) -> None:
    """Plotly reports a click only near a point, so each label lies on a row of unseen ones."""
    spots = [
        (name, (across, (box.top + box.bottom) / 2))
        for name, (_, _, box) in placed.items()
        for across in range(round(box.left) + _CLICK_STEP // 2, round(box.right), _CLICK_STEP)
    ]
    plot.add_scatter(
        **area.figures(spot for _, spot in spots),
        customdata=[[name] for name, _ in spots],
        mode="markers",
        marker={"size": _CLICK_STEP, "color": "rgba(0,0,0,0)"},
        hoverinfo="none",
        showlegend=False,
    )
