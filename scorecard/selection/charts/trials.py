"""The trials themselves. What goes to the browser is bounded, however many there are."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from scorecard.base.columns import ERRORED
from scorecard.base.wording import count
from scorecard.measuring.measurer import case_means, counted_values
from scorecard.metrics.formats import exact_text, figure_text, heading
from scorecard.metrics.metric import Metric
from scorecard.selection import long_names
from scorecard.selection.charts import style
from scorecard.selection.charts.sketch import Sketch
from scorecard.selection.outcome import Outcome

_FEW_TRIALS = 10_000
_LABELLED_CASES = 30
_CASES_WITH_FIGURES = 10
_BETTER_TO_WORSE = ("#CFE0F1", "#F0A868", "#9C2A14")  # ordered by lightness too


class Room(NamedTuple):
    """The most that is drawn."""

    candidates: int
    cases: int
    dots: int  # of one candidate


FULL, BRIEF = Room(60, 250, 300), Room(10, 50, 35)


def is_large(outcome: Outcome, chosen: list[str]) -> bool:
    """Whether a browser would take seconds to draw these candidates in full."""
    trials = outcome.measurements.counts.loc[chosen or outcome.candidates, "trial_count"]
    return bool(trials.sum() > _FEW_TRIALS)


class Captioned(NamedTuple):
    figure: go.Figure | None  # None where no trial has a value
    caption: str


def default_heat_metric(outcome: Outcome) -> str:
    return max(outcome.rules.metrics, key=lambda name: outcome.baseline.weights.get(name, 0))


def default_spread_metric(outcome: Outcome) -> str:
    """A duration where there is one; else a percentile; else anything that is not just pass or fail."""
    metrics = outcome.rules.metrics.values()
    return min(
        metrics,
        key=lambda each: (bool(each.per), not each.waits, not each.aggregate.fewest_trials, each.is_rate),
    ).name


def _rows(outcome: Outcome, metric: Metric, chosen: list[str], most: int) -> tuple[list[str], str]:
    """The metric orders the rows, but does not choose them: the fastest ten may all be ineligible."""
    names = chosen or outcome.candidates
    leaders = [name for scenario in outcome.scenarios.values() for name in scenario.winners[:1]]
    by_interest = dict.fromkeys([*leaders[:1], outcome.rules.incumbent, *leaders, *outcome.by_rank])
    drawn = set([name for name in by_interest if name in names][:most])
    figures = outcome.figures.loc[[name for name in names if name in drawn], metric.name]
    ordered = list(figures.sort_values(ascending=metric.better == "lower", kind="stable").index)
    if len(drawn) == len(names):
        return ordered, ""
    scores = outcome.baseline.ranking["score"]
    is_cut_tie = scores[scores.index.isin(drawn)].isin(scores[scores.index.isin(set(names) - drawn)]).any()
    tie = ", and others tie with some of them" if is_cut_tie else ""
    how = "Winners and any incumbent are taken first, then the rest by rank. Choose other candidates above."
    return ordered, f" Only {most} of {len(names):,} candidates are drawn{tie}. {how}"


def _known_cases(outcome: Outcome, metric: Metric, names: list[str]) -> pd.DataFrame:
    means = case_means(outcome.study, metric)
    return means[means["candidate"].isin(names)]


def _of_a_case(metric: Metric) -> str:
    return f"{metric.column} per {metric.per}" if metric.per else f"the mean of {metric.column}"


def heat_map(outcome: Outcome, metric: Metric, chosen: list[str], room: Room = FULL) -> Captioned:
    names, cut = _rows(outcome, metric, chosen, room.candidates)
    means = _known_cases(outcome, metric, names)
    if means.empty:
        return Captioned(None, f"No trial of these candidates has a value for {metric.column}.")
    by_case = means.groupby("case")["mean"].mean().sort_values(ascending=metric.better == "higher", kind="stable")
    cases = list(by_case.index[: room.cases])
    if len(by_case) > room.cases:
        cut += f" Only the {room.cases} hardest of {len(by_case):,} cases are drawn."
    means = means[means["case"].isin(cases)]
    means["figure"] = [style.literal(figure_text(metric, mean)) for mean in means["mean"]]
    means["hover"] = [
        f"<b>{style.literal(name)}</b><br>{style.literal(case)}: {figure}, over {count(trials, 'trial')}"
        for name, case, _, trials, figure in means.itertuples(index=False)
    ]

    def grid(column: str) -> pd.DataFrame:
        return means.pivot(index="candidate", columns="case", values=column).reindex(index=names, columns=cases)

    low, high = (0.0, 1.0) if metric.is_rate else (float(means["mean"].min()), float(means["mean"].max()))
    labelled = len(cases) <= _LABELLED_CASES
    plot = style.new_figure(max(style.rows_height(len(names)) - 70, 220) + (80 if labelled else 10))
    in_cells = {}
    if len(cases) <= _CASES_WITH_FIGURES:
        in_cells = {"text": grid("figure").fillna("").to_numpy(), "texttemplate": "%{text}", "textfont": {"size": 13}}
    plot.add_heatmap(
        z=grid("mean").to_numpy(),
        hovertext=grid("hover").fillna("").to_numpy(),
        hoverinfo="text",
        hoverongaps=False,
        zmin=low,
        zmax=high if high > low else low + 1,
        colorscale=_BETTER_TO_WORSE,
        reversescale=metric.better == "higher",
        xgap=2 if labelled else 1 if len(cases) <= 100 else 0,
        ygap=2,
        colorbar={
            "tickvals": [low, high],
            "ticktext": [style.literal(figure_text(metric, end)) for end in (low, high)],
            "thickness": 14,
            "lenmode": "pixels",
            "len": min(260, 60 + 30 * len(names)),
            "y": 1,
            "yanchor": "top",
        },
        **in_cells,
    )
    case_labels = [style.literal(label) for label in long_names.short_names(cases).values()] if labelled else []
    letters = sum(map(len, case_labels))
    plot.layout["height"] += 100 if letters > 400 else 0
    plot.update_layout(
        xaxis={
            "title": {"text": count(len(cases), "case") + (", hardest first" if len(cases) > 1 else "")},
            "tickvals": list(range(len(case_labels))),
            "ticktext": case_labels,
            "tickangle": -60 if letters > 400 else -30 if letters > 70 else 0,
            "showgrid": False,
            "zeroline": False,
            "automargin": True,
        },
        yaxis=style.candidate_axis(names, style.colours(outcome)),
    )
    caption = f"Each cell is {_of_a_case(metric)} over one case's trials. Darker is worse; a gap has no value."
    if metric.aggregate.reads_pairs:
        caption = "Each cell is the share of one case's comparisons that it won, whomever it met. Darker is worse."
    return Captioned(plot.figure(), caption + cut)


def distribution(outcome: Outcome, metric: Metric, chosen: list[str], room: Room = FULL) -> Captioned:
    names, cut = _rows(outcome, metric, chosen, room.candidates)
    trials = outcome.study.trials
    if metric.per:  # one trial has no ratio to speak of
        dots = _known_cases(outcome, metric, names).rename(columns={"mean": "value"}).assign(**{ERRORED: False})
    else:
        dots = trials[["candidate", ERRORED]].assign(value=counted_values(outcome.study, metric).values).dropna()
    groups = dots.sort_values("value", kind="stable").groupby("candidate", observed=True)
    values = {str(name): own for name, own in groups if name in names}
    if not values:
        return Captioned(None, f"No trial of these candidates has a value for {metric.column}.")
    colours = style.colours(outcome)
    plot = style.new_figure(style.rows_height(len(names)) + 50)
    for row, name in enumerate(names):
        if name in values:
            _draw_dots(plot, metric, name, values[name], row, colours[name], room.dots)
    rows = style.candidate_axis(names, colours)
    _mark_figures(plot, outcome, metric, names, rows)
    ends = [float(own["value"].iloc[end]) for own in values.values() for end in (0, -1)]
    ends += outcome.figures.loc[names, metric.name].dropna().tolist()
    log = style.spans_decades(ends)
    title = (
        f"{long_names.cut(_of_a_case(metric))} of each case"
        if metric.per
        else f"{long_names.cut(metric.column)} of each trial"
    )
    plot.update_layout(
        xaxis=style.metric_axis(metric, style.axis_range(metric, ends, log), log, title=title),
        yaxis=rows,
    )
    style.draw_limits(plot, metric, "x", log)
    caption = f"Each dot is a trial. The bar marks the {metric.aggregate.name}" + (
        ", by nearest rank." if metric.aggregate.fewest_trials else "."
    )
    if metric.aggregate.reads_pairs:
        caption = (
            f"Each dot is a comparison: 1 for a win, 0.5 for a tie and 0 for a loss. The bar marks the {metric.label}."
        )
    if metric.per:
        caption = f"Each dot is a case in which {metric.per} is above 0. The bar marks the ratio over all cases."
    if max(map(len, values.values())) > room.dots:
        caption += f" Up to {room.dots} dots are drawn for a candidate, at evenly spaced ranks from lowest to highest."
    if any(own[ERRORED].any() for own in values.values()):
        caption += " A cross is an errored trial, at the value that it counts as."
    return Captioned(plot.figure(), caption + cut)


def _draw_dots(
    plot: Sketch, metric: Metric, name: str, ordered: pd.DataFrame, row: int, colour: str, most: int
) -> None:
    dots = ordered.iloc[np.linspace(0, len(ordered) - 1, min(len(ordered), most)).round().astype(int)]
    symbols = np.where(dots[ERRORED], "x", "circle").tolist() if dots[ERRORED].any() else "circle"
    size, opacity = (9, 0.8) if len(dots) <= 30 else (5, 0.55)
    spread = (np.arange(len(dots)) * 0.618034 + 0.5) % 1 - 0.5  # even, with no randomness
    plot.add_scatter(
        x=dots["value"].to_numpy(),
        y=row + spread * 0.55,
        mode="markers",
        marker={"color": colour, "symbol": symbols, "size": size, "opacity": opacity},
        hovertext=[
            f"<b>{style.literal(name)}</b><br>{style.literal(exact_text(metric, dot))}" for dot in dots["value"]
        ],
        hoverinfo="text",
    )


def _mark_figures(plot: Sketch, outcome: Outcome, metric: Metric, names: list[str], rows: dict[str, Any]) -> None:
    """A bar at each figure, and its value in a column at the right, clear of the dots."""
    figures = outcome.figures.loc[names, metric.name]
    texts = [
        style.literal(figure_text(metric, figure)) + (" (the maximum)" if is_maximum else "")
        for figure, is_maximum in zip(figures, outcome.measurements.is_maximum.loc[names, metric.name], strict=True)
    ]
    plot.add_scatter(
        name=style.literal(heading(metric)),
        x=list(figures),
        y=list(range(len(names))),
        yaxis="y2",
        mode="markers",
        marker={
            "symbol": "line-ns",
            "size": style.row_height(len(names)) * 0.62,
            "line": {"width": 4, "color": "#7168D9"},
        },
        hovertext=[f"{style.literal(heading(metric))}: {text}" for text in texts],
        hoverinfo="text",
    )
    plot.update_layout(yaxis2=rows | {"ticktext": texts, "overlaying": "y", "tickfont": {"size": 14}, "side": "right"})
