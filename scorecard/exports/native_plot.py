"""The trade-off plot for an office program, which can put a label only directly beside its point."""

import math
from typing import NamedTuple

from scorecard.metrics.formats import exact_text, figure_text, heading
from scorecard.metrics.metric import Metric
from scorecard.selection.charts import pareto, style
from scorecard.selection.charts.bars import Bars, Series
from scorecard.selection.charts.labels import Box, Point, text_width
from scorecard.selection.long_names import cut, short_names
from scorecard.selection.outcome import Outcome

_MOST_POINTS = 60
_LAST_RESORTS = ("above", "below")  # for the labels of the first choice and the incumbent, which must show
KEY = "A diamond is on the frontier, a square is the incumbent, and a grey dot is out."
_AREA, _FONT_SIZE, _GAP = (760, 290), 16, 9  # points


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    is_log: bool
    step: float | None
    number_format: str

    def share(self, value: float) -> float:
        low, high, at = (style.position(each, self.is_log) for each in (self.low, self.high, value))
        return (at / 2 - low / 2) / (high / 2 - low / 2)


class NativePoint(NamedTuple):
    name: str
    x: float
    y: float
    colour: str
    marker: str
    size: int
    is_marked: bool  # as the first choice or the incumbent
    side: str | None  # of its label, if there is room for one


class NativePlot(NamedTuple):
    x: Axis
    y: Axis
    points: list[NativePoint]
    limits: list[tuple[str, list[Point]]]


def native_plot(outcome: Outcome, view: pareto.View) -> NativePlot | Bars:
    """Bars for a study of one metric."""
    x, y = (outcome.rules.metrics[name] for name in (view.x, view.y))
    roles, short = pareto.roles(outcome), short_names(outcome.candidates)

    def named(name: str) -> str:
        own = [role.lower() for role, names in roles.items() if name in names]
        own += [] if name in outcome.dominated_by else ["out"]
        return f"{short[name]} ({', '.join(own)})" if own else short[name]

    if x is y:
        rows = pareto.rows_of(outcome, view)["x"]
        figures = Series(cut(heading(x)), list(rows), [figure_text(x, each) for each in rows], style.ACCENT)
        return Bars(figures.name, [*map(named, rows.index)], [figures])
    points = pareto.points_of(outcome, view).iloc[:_MOST_POINTS]
    across, up = _axis(x, list(points["x"]), view.log_x), _axis(y, list(points["y"]), view.log_y)
    spots = {name: (across.share(a) * _AREA[0], (1 - up.share(b)) * _AREA[1]) for name, a, b in points.itertuples()}
    taken, colours, drawn = [Box(a - 6, b - 6, a + 6, b + 6) for a, b in spots.values()], style.colours(outcome), []
    for at, (name, a, b) in enumerate(points.itertuples()):
        is_marked, is_in = any(name in names for names in roles.values()), name in outcome.dominated_by
        side = (
            _free_side(spots[name], named(name), taken, _LAST_RESORTS[at] if is_marked and at < 2 else None)
            if at < (view.most_labels or _MOST_POINTS)
            else None
        )
        marker = "square" if name == outcome.rules.incumbent else "diamond" if name in outcome.frontier else "circle"
        size = 15 if is_marked else 11 if is_in else 7
        colour = colours[name] if is_in else style.GREY
        drawn.append(NativePoint(named(name), a, b, colour, marker, size, is_marked, side))
    limits = [
        *((_limit(x, at), [(at, up.low), (at, up.high)]) for at in x.limits if style.has_place(at, view.log_x)),
        *((_limit(y, at), [(across.low, at), (across.high, at)]) for at in y.limits if style.has_place(at, view.log_y)),
    ]
    return NativePlot(across, up, drawn, limits)


def _limit(metric: Metric, at: float) -> str:
    return f"{'minimum' if at == metric.min else 'limit'} {exact_text(metric, at)}"


def _axis(metric: Metric, values: list[float], is_log: bool) -> Axis:
    """Office counts its ticks from the axis's start, so that must be a round figure."""
    (low, high), step = style.axis_range(metric, values, is_log), None
    if is_log:
        low, high = style.value_at(math.floor(low), is_log), style.value_at(math.ceil(high), is_log)
    elif len(ticks := style.linear_ticks(low, high)) > 1:
        step = ticks[1] - ticks[0]
        low = max(ticks[0] - step, 0) if min([*values, *metric.limits]) >= 0 else ticks[0] - step
    number_format = ("0%" if (step or 0) > 0.009 else "0.0#%") if metric.is_rate else "General"
    unit = f" ({metric.unit})" if metric.unit and not metric.is_rate and metric.unit not in metric.label.split() else ""
    title = f"{cut(heading(metric) + unit)}: {metric.way}{', log scale' if is_log else ''}"
    return Axis(title, low, high, is_log, step, number_format)


def _free_side(spot: Point, text: str, taken: list[Box], last_resort: str | None) -> str | None:
    (x, y), width, half = spot, _FONT_SIZE * text_width(text), _FONT_SIZE / 2
    sides = {
        "right": Box(x + _GAP, y - half, x + _GAP + width, y + half),
        "left": Box(x - _GAP - width, y - half, x - _GAP, y + half),
        "above": Box(x - width / 2, y - _GAP - 2 * half, x + width / 2, y - _GAP),
        "below": Box(x - width / 2, y + _GAP, x + width / 2, y + _GAP + 2 * half),
    }
    for side, box in sides.items():
        if box.left >= 0 and box.right <= _AREA[0] and not any(box.overlaps(each) for each in taken):
            taken.append(box)
            return side
    taken += [sides[last_resort]] if last_resort else []
    return last_resort
