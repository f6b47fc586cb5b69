"""The brief's plot as a chart of the workbook."""

from typing import Any

from scorecard.exports.native_plot import Axis, NativePlot, native_plot
from scorecard.exports.workbook.sheet import Sheet
from scorecard.selection.charts import pareto
from scorecard.selection.outcome import Outcome

_SIZE = {"width": 810, "height": 340}  # pixels


def add_trade_off(outcome: Outcome, summary: Sheet, figures: Sheet) -> None:
    """The chart goes below the brief, and its points on the other sheet. One metric alone is no trade-off."""
    view = pareto.small_view(outcome, **_SIZE)
    if pareto.points_of(outcome, view).empty or not isinstance(plot := native_plot(outcome, view), NativePlot):
        return
    chart = summary.book.add_chart({"type": "scatter"})
    figures.title("The points of the plot", style="subtitle")
    for point in plot.points:
        row = figures.add([point.name, point.x, point.y], "prose", "number")
        colour = {"color": point.colour}
        label = {"series_name": True, "position": point.side, "font": {"bold": point.is_marked}}
        chart.add_series(
            {key: [figures.name, row, at, row, at] for at, key in ((1, "categories"), (2, "values"))}
            | {"name": [figures.name, row, 0]}
            | {"marker": {"type": point.marker, "size": point.size, "fill": colour, "border": colour}}
            | ({"data_labels": label} if point.side else {})
        )
    # A title that looks like a cell's address would be taken for one, so each comes from a cell.
    row = figures.add(["Axes", plot.x.title, plot.y.title], "prose")
    chart.set_x_axis(_axis(plot.x) | {"name": [figures.name, row, 1]})
    chart.set_y_axis(_axis(plot.y) | {"name": [figures.name, row, 2]})
    chart.set_legend({"none": True})
    chart.set_title({"none": True})
    chart.set_size(_SIZE)
    summary.raw.insert_chart(summary.row + 1, 0, chart, {"description": "The trade-off"})


def _axis(axis: Axis) -> dict[str, Any]:
    lines = {"visible": True, "line": {"color": "#E6E6EE"}}
    scale = {"log_base": 10} if axis.is_log else {"major_unit": axis.step}
    return {
        "min": axis.low,
        "max": axis.high,
        "num_format": axis.number_format,
        "major_gridlines": lines,
        "label_position": "low",
        **scale,
    }
