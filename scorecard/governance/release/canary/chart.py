"""One metric of a canary: both models' ranges, and the bars that the canary's must clear."""

from collections.abc import Sequence

import plotly.graph_objects as go

from scorecard.governance.release.canary.findings import CanaryFindings, MetricFinding
from scorecard.selection import long_names
from scorecard.selection.charts import style
from scorecard.selection.charts.sketch import Sketch

_COLOURS = {"canary": style.PALETTE[0], "incumbent": style.GREY}
_BARS = {"min": "minimum", "max": "limit", "margin": "margin"}


def by_metric(found: CanaryFindings) -> dict[str, list[MetricFinding]]:
    """Those that have a figure to draw."""
    grouped: dict[str, list[MetricFinding]] = {}
    for row in (row for row in found.metrics if row.canary.figure is not None):
        grouped.setdefault(row.metric, []).append(row)
    return grouped


def ranges(rows: Sequence[MetricFinding]) -> go.Figure:
    """An open end runs to the edge."""
    first = rows[0]
    both = {"canary": first.canary, "incumbent": first.incumbent}
    arms = {name: arm for name, arm in both.items() if arm and arm.figure is not None}
    points = [point for arm in arms.values() for point in (arm.figure, arm.low, arm.high)]
    known = [each for each in (*points, *(end for row in rows for end in row.bar)) if each is not None]
    room = (max(known) - min(known)) / 8 or abs(max(known)) / 10 or 0.1
    edges = min(known) - room, max(known) + room
    plot = style.new_figure(230)
    for at, (name, arm) in enumerate(arms.items()):
        ends = [edge if end is None else end for end, edge in zip((arm.low, arm.high), edges, strict=True)]
        plot.add_scatter(x=ends, y=[at, at], mode="lines", line={"color": _COLOURS[name], "width": 5}, hoverinfo="skip")
        plot.add_scatter(
            x=[arm.figure],
            y=[at],
            mode="markers",
            marker={"size": 15, "color": _COLOURS[name]},
            hovertext=style.literal(f"{arm.text} ({arm.range_text})"),
            hoverinfo="text",
        )
    for row in rows:
        if (low := row.bar[0]) is not None and (high := row.bar[1]) is not None:
            _draw_bar(plot, row, low, high)
    unit = f", {first.unit}" if first.unit else ""
    plot.update_layout(
        margin={"t": 50},
        xaxis={
            "title": {"text": style.literal(f"{long_names.cut(first.label)}{unit} ({first.better} is better)")},
            "range": edges,
            "tickformat": ".3~%" if first.is_rate else ",.6~r",
            "showgrid": True,
            "zeroline": False,
            "automargin": True,
            "nticks": 6,
        },
        yaxis={
            "tickvals": list(range(len(arms))),
            "ticktext": [f"{name.capitalize()} " for name in arms],
            "range": [len(arms) - 0.4, -0.6],
            "showgrid": False,
            "zeroline": False,
            "automargin": True,
            "fixedrange": True,
        },
    )
    return plot.figure()


def _draw_bar(plot: Sketch, row: MetricFinding, low: float, high: float) -> None:
    across = {"y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    if is_margin := row.kind == "margin":
        plot.add_shape(type="rect", x0=low, x1=high, fillcolor=style.LIMIT, opacity=0.18, line={"width": 0}, **across)
    else:
        plot.add_shape(
            type="line", x0=low, x1=high, line={"color": style.LIMIT, "width": 1.5, "dash": "dash"}, **across
        )
    plot.add_annotation(
        text=_BARS[row.kind],
        x=(low + high) / 2,
        y=1,
        yref="paper",
        yanchor="bottom",
        yshift=16 * is_margin,  # or it would print over a limit's
        showarrow=False,
        font={"color": style.LIMIT, "size": 13},
    )
