"""Colours, names and axes that all figures share."""

import math
import re
from collections.abc import Iterable, Sequence
from html import escape, unescape
from itertools import cycle
from typing import Any

import plotly.graph_objects as go

from scorecard.metrics.formats import exact_text, heading
from scorecard.metrics.metric import Metric
from scorecard.selection.charts.labels import text_width
from scorecard.selection.charts.sketch import Sketch
from scorecard.selection.long_names import NAME_LENGTH, cut, short_names
from scorecard.selection.outcome import Outcome

# Okabe and Ito's colour-blind-safe palette, less its black. It repeats, so a colour never stands without a name.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442")
GREY = "#8B929C"
FAINT = "rgba(139,146,156,0.35)"
LIMIT = "#D1495B"
ACCENT = "#7168D9"
# For metrics, each with the ink that can be read on it. They follow Tol's muted palette, so none is a candidate's.
METRIC_COLOURS = (
    ("#5B50C9", "#FFFFFF"),
    ("#DDCC77", "#1C1B33"),
    ("#44AA99", "#1C1B33"),
    ("#A63368", "#FFFFFF"),
    ("#88CCEE", "#1C1B33"),
    ("#117733", "#FFFFFF"),
    ("#EE99AA", "#1C1B33"),
    ("#666666", "#FFFFFF"),
)

_SPAN_FOR_LOG = 20
_FONT_SIZE, _TITLE_LINE, _WIDEST_MARGIN = 14, 19, 150  # pixels


def colours(outcome: Outcome) -> dict[str, str]:
    """Winners and the frontier choose first, so that they differ. No filter, scenario or what-if moves a colour."""
    declared = outcome.declared or outcome
    winners = [name for scenario in declared.scenarios.values() for name in scenario.winners]
    undominated = [name for name in winners if not declared.dominated_by[name]]  # a wide tie would take every colour
    order = list(dict.fromkeys([*undominated, *declared.frontier, *winners, *declared.by_rank]))
    if outcome.study.is_blind:  # by alias, or whoever saw a colour beside a name would know it again
        order = [*sorted(order[: len(PALETTE)]), *sorted(order[len(PALETTE) :])]
    return dict(zip(order, cycle(PALETTE)))


def metric_colours(outcome: Outcome) -> dict[str, tuple[str, str]]:
    """The weighted choose first, and no what-if moves a colour."""
    rules = (outcome.declared or outcome).rules
    order = sorted(rules.metrics, key=lambda name: not rules.is_weighted(rules.metrics[name]))
    return dict(zip(order, cycle(METRIC_COLOURS)))


def literal(text: str) -> str:
    """Plotly renders tags, `%{...}` in templates, and in notebooks `$...$`."""
    return escape(text, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def spans_decades(values: Iterable[float]) -> bool:
    """Whether a log axis helps, and hides nobody."""
    known = [value for value in values if not math.isnan(value)]
    return bool(known) and max(known) >= _SPAN_FOR_LOG * min(known) > 0


def position(value: float, log: bool) -> float:
    """Where a value lies on an axis, in the units of Plotly's ranges and annotations."""
    return math.log10(value) if log else value


def value_at(place: float, log: bool) -> float:
    return float(10 ** min(max(place, -307), 308)) if log else place


def has_place(value: float, log: bool) -> bool:
    return value > 0 or not log


def axis_range(metric: Metric, values: Iterable[float], log: bool) -> tuple[float, float]:
    """Room for every value and every limit."""
    points = [position(value, log) for value in (*values, *metric.limits) if has_place(value, log)]
    low, high = min(points, default=0.0), max(points, default=1.0)
    margin = (high / 10 - low / 10) or abs(high) / 10 or 0.5
    return low - margin, high + margin


def metric_axis(metric: Metric, span: tuple[float, float], log: bool, title: str = "") -> dict[str, Any]:
    ticks = _log_ticks(*span) if log else linear_ticks(*span)
    ticks = [tick for tick in ticks if not metric.is_rate or 0 <= tick <= 1]
    name, way = title or cut(heading(metric)), f"({metric.way}{', log scale' if log else ''})"
    return {
        "title": {"text": literal(name) + ("<br>" if len(name) >= NAME_LENGTH else " ") + way},
        "type": "log" if log else "linear",
        "range": span,
        "tickvals": ticks,
        "ticktext": [literal(exact_text(metric, tick)) for tick in ticks],
        "showgrid": True,
        "zeroline": False,
        "automargin": True,
    }


def linear_ticks(low: float, high: float) -> list[float]:
    rough = high / 7 - low / 7
    if not 1e-300 < rough < 1e300:
        return []
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough)
    return [step * multiple for multiple in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _log_ticks(low: float, high: float) -> list[float]:
    if high - low < 1 and high < 300:
        return [tick for tick in linear_ticks(10**low, 10**high) if tick > 0]
    factors = (1, 2, 5) if high - low < 2.5 else (1,)
    decades = range(max(-300, math.floor(low)), min(300, math.ceil(high)), math.ceil((high - low) / 8))
    return [factor * 10.0**decade for decade in decades for factor in factors]


def candidate_axis(names: Sequence[str], colour_of: dict[str, str]) -> dict[str, Any]:
    """Rows at 0, 1, 2 from the top. By position, since names such as `007` would turn into numbers."""
    short = short_names(list(colour_of))
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [f'{literal(short[name])} <span style="color:{colour_of[name]}">●</span> ' for name in names],
        "range": [len(names) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
        "automargin": True,
        "fixedrange": True,
    }


def draw_limits(figure: Sketch, metric: Metric, axis: str, log: bool) -> None:
    across = "y" if axis == "x" else "x"
    for kind, limit in (("minimum", metric.min), ("limit", metric.max)):
        if limit is None or not has_place(limit, log):
            continue
        ends = {f"{axis}0": limit, f"{axis}1": limit, f"{across}0": 0, f"{across}1": 1, f"{across}ref": "paper"}
        figure.add_shape(type="line", line={"color": LIMIT, "width": 1.5, "dash": "dash"}, layer="below", **ends)
        # Outside the plot, clear of every point: above it, or to its right.
        figure.add_annotation(
            text=kind + (" " if axis == "x" else "<br>") + literal(exact_text(metric, limit)),
            font={"color": LIMIT, "size": 13},
            align="left",
            showarrow=False,
            xanchor="center" if axis == "x" else "left",
            yanchor="bottom" if axis == "x" else "middle",
            **{axis: position(limit, log), across: 1, f"{across}ref": "paper"},
        )


def only_the_best(ordered: Sequence[float], most: int) -> str:
    """For a plot of the first rows. A cut through a tie must not pass for a ranking."""
    if len(ordered) <= most:
        return ""
    tie = ", and others tie with the last of them" if ordered[most - 1] == ordered[most] else ""
    return f"The best {most} of {len(ordered):,} are drawn{tie}."


def new_figure(height: int) -> Sketch:
    return Sketch(
        {
            "height": height,
            "font": {"size": _FONT_SIZE},
            "margin": {"l": 10, "r": 20, "t": 30, "b": 10},
            "xaxis": {"tickfont": {"size": _FONT_SIZE}},
            "yaxis": {"tickfont": {"size": _FONT_SIZE}},
            "hovermode": "closest",
            "hoverlabel": {"align": "left"},
            "showlegend": False,
            "legend": {"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top", "font": {"size": 14}},
        }
    )


def with_room_for_axes(plot: Sketch) -> go.Figure:
    """Plotly widens a margin that is too narrow, but has to draw everything again for it."""

    def room_for_title(axis: str) -> int:
        title = plot.layout[axis].get("title", {}).get("text")
        return (title.count("<br>") + 2) * _TITLE_LINE if title else 0

    ticks = (unescape(re.sub("<[^>]*>", "", text)) for text in plot.layout["yaxis"].get("ticktext", ()))
    left = 1.1 * _FONT_SIZE * max(map(text_width, ticks), default=0) + 22 + room_for_title("yaxis")
    plot.update_layout(margin={"b": 32 + room_for_title("xaxis")})
    # A wide one is left to Plotly, which measures the names and keeps some room for the plot in a narrow window.
    if left <= _WIDEST_MARGIN:
        plot.update_layout(margin={"l": round(left)})
    return plot.figure()


def row_height(rows: int) -> int:
    return 44 if rows <= 8 else 30 if rows <= 20 else 22


def rows_height(rows: int) -> int:
    return 130 + rows * row_height(rows)
