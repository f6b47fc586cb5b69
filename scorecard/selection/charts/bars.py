"""Bar charts as plain data, which a page draws with Plotly and a deck as a chart of its own."""

from typing import NamedTuple

import plotly.graph_objects as go

from scorecard.base.wording import count, series
from scorecard.metrics.formats import figure_text, heading
from scorecard.selection.charts import style
from scorecard.selection.charts.labels import text_width
from scorecard.selection.long_names import clipped, cut, short_names
from scorecard.selection.outcome import Outcome
from scorecard.selection.report.slices import FEW_CASES
from scorecard.selection.report.tables import score_cells
from scorecard.selection.scenarios import Scenario, whole_percents
from scorecard.selection.score import contributions

MOST_ROWS = 8
_LONGEST_ROW, _LONGEST_LIST = 56, 44
_CHARACTERS_ACROSS = 34  # in multiples of the font's size, on a narrow plot


class Series(NamedTuple):
    name: str
    values: list[float]
    texts: list[str]  # at the end of each bar, or none
    colour: str


class Bars(NamedTuple):
    """Rows of horizontal bars, from the top down."""

    title: str  # of the axis
    rows: list[str]
    series: list[Series]
    is_stacked: bool = False

    @property
    def start(self) -> float:
        return 1.3 * min(0, *(min(each.values) for each in self.series))

    @property
    def end(self) -> float:
        """Of the axis, which leaves room for the texts."""
        if self.is_stacked:
            return max(map(sum, zip(*(each.values for each in self.series), strict=True))) or 1
        ends = (
            value / max(0.25, 1 - (text_width(text) + 1) / _CHARACTERS_ACROSS)
            for each in self.series
            for value, text in zip(each.values, each.texts, strict=True)
        )
        return max(ends) if max(max(each.values) for each in self.series) > 0 else -self.start / 20 or 1


def figure(bars: Bars, height: int | None = None) -> go.Figure:
    has_legend, thickness = len(bars.series) > 1, 1 if bars.is_stacked else len(bars.series)
    plot = style.new_figure(height or 60 + 40 * has_legend + len(bars.rows) * (16 + 18 * thickness))
    for name, values, texts, colour in bars.series:
        plot.add_bar(
            name=style.literal(name),
            x=values,
            y=list(range(len(values))),
            orientation="h",
            marker={"color": colour},
            text=[*map(style.literal, texts)],
            textposition="outside",
            textfont={"size": 14},
            constraintext="none",
            cliponaxis=False,
            hoverinfo="skip",
        )
    spare = max(0, 3 - len(bars.rows)) / 2  # or a single bar would be as thick as the plot
    plot.update_layout(
        barmode="stack" if bars.is_stacked else "group",
        showlegend=has_legend,
        legend={"traceorder": "normal", "itemclick": False, "itemdoubleclick": False},
        margin={"t": 40 if has_legend else 5, "b": 30},
        xaxis={"title": {"text": style.literal(bars.title), "standoff": 4}, "range": [bars.start, bars.end]},
        yaxis={
            "tickvals": list(range(len(bars.rows))),
            "ticktext": [f"{style.literal(row)} " for row in bars.rows],
            "range": [len(bars.rows) - 0.5 + spare, -0.5 - spare],
            "automargin": True,
        },
    )
    bare = {"showgrid": False, "fixedrange": True}
    plot.update_layout(xaxis=bare | {"showticklabels": False}, yaxis=bare | {"zeroline": False})
    return plot.figure()


def weights(outcome: Outcome) -> Bars:
    percents = whole_percents(outcome.baseline.weights)
    rows = [
        (heading(outcome.rules.metrics[name]), percents[name])
        for name in sorted(percents, key=lambda name: -percents[name])
    ]
    if len(rows) > MOST_ROWS:
        rest = rows[MOST_ROWS - 1 :]
        rows[MOST_ROWS - 1 :] = [(f"{len(rest):,} more metrics", sum(percent for _, percent in rest))]
    texts = [f"{percent}%" if percent else "under 1%" for _, percent in rows]
    shares = Series("Weight (%)", [percent for _, percent in rows], texts, style.ACCENT)
    return Bars("Share of the score", [cut(label) for label, _ in rows], [shares])


def out_on(outcome: Outcome, *, with_names: bool) -> Bars:
    """For the gates that most candidates miss. Where they are too many, those that name someone new come first."""
    out, short, named, repeats = outcome.out_on, short_names(outcome.candidates), set[str](), []
    for gate, names in out.items():
        repeats += [gate] if named.issuperset(names) else []
        named.update(names)
    kept = sorted(out, key=lambda gate: gate in repeats)[:MOST_ROWS]
    missed = [(gate, names) for gate, names in out.items() if gate in kept]
    title = "Candidates out" + (
        f" ({count(len(out) - len(missed), 'gate')} not drawn)" if len(missed) < len(out) else ""
    )
    labels = short_names([gate.label for gate, _ in missed])
    rows = [
        clipped(f"{labels[gate.label]}: {gate.demand}", _LONGEST_ROW)
        if with_names and gate.limit_text
        else clipped(labels[gate.label], 34)
        for gate, _ in missed
    ]
    listed = [series([short[name] for name in names], most=3) for _, names in missed]
    texts = [
        own if with_names and len(own) <= _LONGEST_LIST else f"{len(names):,}"
        for own, (_, names) in zip(listed, missed, strict=True)
    ]
    return Bars(title, rows, [Series("Out", [len(names) for _, names in missed], texts, style.LIMIT)])


def scores(outcome: Outcome, scenario: Scenario, most: int) -> Bars:
    totals, short = list(score_cells(scenario).items())[:most], short_names(outcome.candidates)
    parts = contributions(outcome.values.loc[[name for name, _ in totals]], scenario.weights)
    colours, percents = style.metric_colours(outcome), whole_percents(scenario.weights)
    each = [
        Series(
            f"{cut(heading(outcome.rules.metrics[name]))} ({percents[name] or '<1'}%)",
            list(parts[name]),
            [],
            colours[name][0],
        )
        for name in parts.columns
    ]
    return Bars(
        "Score, by what earns it", [f"{short[name]}: {score.text}" for name, score in totals], each, is_stacked=True
    )


def by_slice(outcome: Outcome, names: list[str]) -> Bars | None:
    """Their success in the slices that are large enough, where the first does worst."""
    success, colours, short = outcome.rules.success, style.colours(outcome), short_names(outcome.candidates)
    known = [
        each
        for each in outcome.measurements.slices
        if each.cases >= FEW_CASES and each.figures.loc[names, success.name].notna().all()
    ]
    shown = sorted(known, key=lambda each: success.sign * each.figures[success.name][names[0]])[:6]
    figures = {name: [float(each.figures[success.name][name]) for each in shown] for name in names}
    drawn = [
        Series(short[name], own, [figure_text(success, each) for each in own], colours[name])
        for name, own in figures.items()
    ]
    title = cut(heading(success)) + (", in its weakest slices" if len(shown) < len(known) else "")
    return Bars(title, [clipped(each.name_and_size, _LONGEST_ROW) for each in shown], drawn) if shown else None
