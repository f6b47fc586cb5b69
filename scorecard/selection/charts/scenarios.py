"""Scores split into their parts, and ranks across the declared scenarios."""

import math

import plotly.graph_objects as go

from scorecard.metrics.formats import figure_text, fixed, heading, score_decimals
from scorecard.selection import long_names
from scorecard.selection.charts import style
from scorecard.selection.outcome import Outcome
from scorecard.selection.scenarios import Scenario
from scorecard.selection.score import contributions

MOST_BARS = 12
MOST_LINES = 8
_TALLEST = 380  # pixels, so that a laptop shows it whole


def score_breakdown(outcome: Outcome, scenario: Scenario, most: int = MOST_BARS) -> go.Figure:
    scores = scenario.ranking["score"].head(most)
    names, rows = list(scores.index), list(range(len(scores)))
    parts = contributions(outcome.values.loc[names], scenario.weights)
    places = score_decimals(scenario.ranking["score"].tolist())
    titles = long_names.short_names([heading(metric) for metric in outcome.rules.metrics.values()])
    plot = style.new_figure(min(style.rows_height(len(names)) + 20, _TALLEST))
    colours = style.metric_colours(outcome)
    for metric in (outcome.rules.metrics[name] for name in parts.columns):
        shade, ink = colours[metric.name]
        weight, own = scenario.weights[metric.name], parts[metric.name]
        hover = [
            f"<b>{style.literal(name)}</b><br>"
            + style.literal(f"{heading(metric)}: {figure_text(metric, outcome.figures[metric.name][name])}")
            + f"<br>{weight:.6g} × {fixed(outcome.values[metric.name][name], 3)} = {fixed(own[name], 3)}"
            for name in names
        ]
        plot.add_bar(
            name=style.literal(f"{titles[heading(metric)]} ({round(100 * weight, 1):g}%)"),
            x=list(own),
            y=rows,
            orientation="h",
            marker={"color": shade, "line": {"color": style.FAINT, "width": 1}},
            text=[fixed(part, 3) if part >= 0.06 else "" for part in own],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            textfont={"color": ink, "size": 13},
            hovertext=hover,
            hoverinfo="text",
        )
    totals = [
        f" <b>{fixed(score, places)} ★</b>" if name in scenario.winners else f" {fixed(score, places)}"
        for name, score in scores.items()
    ]
    plot.add_scatter(
        x=list(scores),
        y=rows,
        text=totals,
        mode="text",
        textposition="middle right",
        hoverinfo="skip",
        showlegend=False,
    )
    plot.update_layout(
        barmode="stack",
        bargap=0.25,
        showlegend=True,
        margin={"t": 50},
        legend={"traceorder": "normal", "itemclick": False, "itemdoubleclick": False},
        xaxis={"range": [0, 1.13], "tickvals": [0, 0.25, 0.5, 0.75, 1], "title": {"text": "Score"}, "fixedrange": True},
        yaxis=style.candidate_axis(names, style.colours(outcome)),
    )
    return plot.figure()


def who_is_drawn(scenario: Scenario, most: int = MOST_BARS) -> str:
    """Empty text if everyone is."""
    return style.only_the_best(scenario.ranking["rank"].tolist(), most)


def rank_movement(outcome: Outcome) -> go.Figure:
    """A line for each of those that come nearest to the top in some scenario."""
    scenarios = list(outcome.scenarios.values())
    ranks = {name: [int(each.ranking["rank"][name]) for each in scenarios] for name in outcome.baseline.ranking.index}
    nearest = set(sorted(ranks, key=lambda name: min(ranks[name]))[:MOST_LINES])
    names = [name for name in ranks if name in nearest]
    colours, short = style.colours(outcome), long_names.short_names(outcome.candidates)

    def height(name: str, column: int) -> float:
        """Those that tie stand close together, in the ranks that their tie leaves unused."""
        tied = [other for other in names if ranks[other][column] == ranks[name][column]]
        return ranks[name][column] + 0.6 * tied.index(name)

    heights = {name: [height(name, column) for column in range(len(scenarios))] for name in names}
    lowest = max(max(own) for own in heights.values())
    plot = style.new_figure(style.rows_height(min(math.ceil(lowest), 18)))
    for position, name in enumerate(names):
        repeats_a_colour = colours[name] in [colours[earlier] for earlier in names[:position]]
        plot.add_scatter(
            name=style.literal(short[name]),
            x=list(range(len(scenarios))),
            y=heights[name],
            mode="lines+markers+text",
            line={"color": colours[name], "width": 3, "dash": "dot" if repeats_a_colour else "solid"},
            marker={"size": 11},
            text=[*[""] * (len(scenarios) - 1), f" {ranks[name][-1]}"],
            textposition="middle right",
            hovertext=[f"<b>{style.literal(name)}</b><br>rank {rank}" for rank in ranks[name]],
            hoverinfo="text",
        )
    plot.update_layout(
        xaxis={
            "tickvals": list(range(len(scenarios))),
            "ticktext": [style.literal(label) for label in long_names.short_names(list(outcome.scenarios)).values()],
            "range": [-0.08, len(scenarios) - 0.75],
            "side": "top",
            "zeroline": False,
            "automargin": True,
            "fixedrange": True,
        },
        yaxis={
            "tickvals": [heights[name][0] for name in names],
            "showgrid": False,
            "ticktext": [style.literal(f"{short[name]} · {ranks[name][0]} ") for name in names],
            "range": [lowest + 0.5, 0.5],
            "zeroline": False,
            "automargin": True,
            "fixedrange": True,
        },
    )
    return plot.figure()
