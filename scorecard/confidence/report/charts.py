"""The leader's lead over each rival, and who wins along each weight."""

import plotly.graph_objects as go

from scorecard.base.wording import series
from scorecard.confidence.report.comparison import Comparison
from scorecard.confidence.report.ranges import score_range
from scorecard.confidence.report.weight_space import weight_text
from scorecard.confidence.resampling.leads import LeadTest
from scorecard.confidence.weights.tipping import Tipping
from scorecard.measuring.cases import LOST, TIED, WON
from scorecard.metrics.formats import heading
from scorecard.selection import long_names
from scorecard.selection.charts import bars, style
from scorecard.selection.outcome import Outcome
from scorecard.selection.report.sentences import winners_label

MOST_RIVALS = 12
_INK = "#1C1B33"
_CHARACTERS_ACROSS = 75  # that fit on a strip in a narrow window
_NO_CLICKS = {"itemclick": False, "itemdoubleclick": False, "traceorder": "normal"}


def leads(outcome: Outcome, lead_test: LeadTest, most: int = MOST_RIVALS) -> go.Figure:
    """A lead is real where its dot lies beyond the grey bar."""
    names = list(lead_test.leads)[:most]
    shown, rows = [lead_test.leads[name] for name in names], list(range(len(names)))
    wholes = [lead.needed if lead.needed <= 1 else 1 for lead in shown]
    chance = [lead.needed - lead.allowance if lead.needed - lead.allowance <= 1 else 1 for lead in shown]
    plot = style.new_figure(min(style.rows_height(len(names)), 360))
    plot.add_bar(
        name="What chance alone could give",
        x=chance,
        y=rows,
        orientation="h",
        marker={"color": style.FAINT},
        hoverinfo="skip",
    )
    if lead_test.allowance:
        plot.add_bar(
            name="An unseen runaway",
            x=[whole - part for whole, part in zip(wholes, chance, strict=True)],
            y=rows,
            orientation="h",
            marker={"color": style.GREY},
            hoverinfo="skip",
        )
    plot.add_scatter(
        name="The lead",
        x=[lead.value for lead in shown],
        y=rows,
        mode="markers",
        marker={"size": 14, "color": style.ACCENT, "line": {"color": "#FFFFFF", "width": 2}},
        cliponaxis=False,
        hovertext=[
            f"<b>{style.literal(name)}</b><br>likely range of the lead: {score_range(lead.interval)}"
            for name, lead in zip(names, shown, strict=True)
        ],
        hoverinfo="text",
    )
    leader = long_names.short_names(outcome.candidates)[lead_test.leader]
    plot.update_layout(
        barmode="stack",
        bargap=0.4,
        showlegend=True,
        legend=_NO_CLICKS,
        margin={"t": 45},
        xaxis={
            "title": {"text": style.literal(f"How far {leader} is ahead in score")},
            "rangemode": "tozero",
            "showgrid": True,
        },
        yaxis=style.candidate_axis(names, style.colours(outcome)),
    )
    return style.with_room_for_axes(plot)


def tipping_strips(outcome: Outcome, points: list[Tipping]) -> go.Figure:
    colours, short = style.colours(outcome), long_names.short_names(outcome.candidates)
    plot, listed = style.new_figure(140 + 62 * len(points)), set()
    for row, each in enumerate(points):
        for start, end, winners in (stretch for stretch in each.stretches if stretch.start < stretch.end):
            name = winners_label([short[winner] for winner in winners], most=3)
            colour = colours[winners[0]] if len(winners) == 1 else style.GREY
            span = " to ".join(weight_text(at, each.weight) for at in (start, end))
            plot.add_bar(
                name=style.literal(name),
                showlegend=name not in listed,
                base=[start],
                x=[end - start],
                y=[row],
                orientation="h",
                marker={"color": colour, "line": {"color": "#FFFFFF", "width": 1}},
                text=style.literal(name) if len(name) < _CHARACTERS_ACROSS * (end - start) else "",
                textposition="inside",
                insidetextanchor="middle",
                textangle=0,
                textfont={"size": 13, "color": "#FFFFFF" if colour == style.PALETTE[0] else _INK},
                hovertext=f"<b>{style.literal(series(winners))}</b><br>weight from {span}",
                hoverinfo="text",
            )
            listed.add(name)
    plot.add_scatter(
        name="The weight now",
        x=[each.weight for each in points],
        y=[row - 0.33 for row in range(len(points))],
        mode="markers",
        marker={"symbol": "triangle-down", "size": 15, "color": style.ACCENT, "line": {"color": "#FFFFFF", "width": 1}},
        cliponaxis=False,
        hovertext=[f"now {weight_text(each.weight, each.weight)}" for each in points],
        hoverinfo="text",
    )
    flips = [(at, row, each.weight) for row, each in enumerate(points) for at in each.flips]
    plot.add_scatter(
        x=[at for at, _, _ in flips],
        y=[row + 0.42 for _, row, _ in flips],
        text=[weight_text(at, weight) for at, _, weight in flips],
        textposition=["middle left" if at < weight else "middle right" for at, _, weight in flips],
        mode="text",
        textfont={"size": 13},
        cliponaxis=False,
        hoverinfo="skip",
        showlegend=False,
    )
    labels = long_names.short_names([heading(outcome.rules.metrics[each.metric]) for each in points])
    plot.update_layout(
        barmode="overlay",
        bargap=0.48,
        showlegend=True,
        legend=_NO_CLICKS,
        margin={"t": 60, "r": 40},
        xaxis={"range": [0, 1], "dtick": 0.1, "title": {"text": "Weight"}, "fixedrange": True, "zeroline": False},
        yaxis={
            "tickvals": list(range(len(points))),
            "ticktext": [style.literal(labels[heading(outcome.rules.metrics[each.metric])]) + "  " for each in points],
            "range": [len(points) - 0.35, -0.55],
            "showgrid": False,
            "zeroline": False,
            "automargin": True,
            "fixedrange": True,
        },
    )
    return plot.figure()


def cases_won(comparison: Comparison) -> go.Figure:
    short = long_names.short_names(comparison.outcome.candidates)
    first, second = (short[name] for name in comparison.pair)
    rows = {f"Better with {first}": WON, f"Better with {second}": LOST, "The same": TIED}
    counts: list[float] = [len(comparison.cases(result)) for result in rows.values()]
    cases = bars.Series("Cases", counts, [f"{each:,}" for each in counts], style.ACCENT)
    return bars.figure(bars.Bars("Cases", list(rows), [cases]), height=135)
