"""A slide's picture as a PowerPoint chart, with the sheet of figures that "Edit data" opens."""

import io
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import xlsxwriter
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.oxml.xmlchemy import OxmlElement
from pptx.util import Pt

from scorecard.base.wording import printable
from scorecard.exports.native_plot import Axis, NativePoint, native_plot
from scorecard.exports.workbook.sheet import Sheet
from scorecard.selection.charts import pareto, style
from scorecard.selection.charts.bars import Bars
from scorecard.selection.outcome import Outcome

_FONT_SIZE, _TALLEST_ROW = 14, 75
_MARKERS = {"diamond": XL_MARKER_STYLE.DIAMOND, "circle": XL_MARKER_STYLE.CIRCLE, "square": XL_MARKER_STYLE.SQUARE}
_SIDES = {
    "right": XL_LABEL_POSITION.RIGHT,
    "left": XL_LABEL_POSITION.LEFT,
    "above": XL_LABEL_POSITION.ABOVE,
    "below": XL_LABEL_POSITION.BELOW,
}


def _rgb(colour: str) -> Any:
    return RGBColor.from_string(colour.removeprefix("#"))


def _add(page: Any, kind: Any, area: list[Any], data: Any, rows: Iterable[Sequence[str | float]]) -> Any:
    """The library's own sheet would take a name such as =1+1 for a formula, and holds the time of day."""
    shape, buffer = page.shapes.add_chart(kind, *area, data), io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(1980, 1, 1)})
        sheet = Sheet(book, "Sheet1")
        sheet.widths(36)
        for row in rows:
            sheet.add(row, "prose")
    shape.chart.part.chart_workbook.update_from_xlsx_blob(buffer.getvalue())
    shape.chart.font.size, shape.chart.has_title, shape.chart.has_legend = Pt(_FONT_SIZE), False, False
    return shape


def _label(frame: Any, text: str, *, is_bold: bool = False) -> None:
    run = frame.paragraphs[0].add_run()
    run.text, run.font.size, run.font.bold, frame.word_wrap = printable(text), Pt(_FONT_SIZE), is_bold, False


def add_bars(page: Any, bars: Bars, area: list[Any]) -> Any:
    data = CategoryChartData()
    data.categories = [*map(printable, bars.rows)]
    for each in bars.series:
        data.add_series(printable(each.name), each.values)
    columns = [["", *map(printable, bars.rows)], *([printable(each.name), *each.values] for each in bars.series)]
    kind = XL_CHART_TYPE.BAR_STACKED if bars.is_stacked else XL_CHART_TYPE.BAR_CLUSTERED
    area = [*area[:3], min(area[3], Pt(_TALLEST_ROW * (len(bars.rows) + 1)))]
    shape = _add(page, kind, area, data, zip(*columns, strict=True))
    chart = shape.chart
    if len(bars.series) > 1:
        chart.has_legend = True
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    chart.category_axis.reverse_order, chart.category_axis.major_tick_mark = True, XL_TICK_MARK.NONE
    chart.category_axis.tick_label_position, axis = XL_TICK_LABEL_POSITION.LOW, chart.value_axis
    axis.has_major_gridlines, axis.minimum_scale, axis.maximum_scale = False, bars.start, bars.end
    axis.tick_label_position, axis.major_tick_mark = XL_TICK_LABEL_POSITION.NONE, XL_TICK_MARK.NONE
    axis.format.line.fill.background()
    _label(axis.axis_title.text_frame, bars.title)
    chart.plots[0].gap_width, chart.plots[0].vary_by_categories = 45, False
    for drawn, each in zip(chart.series, bars.series, strict=True):
        drawn.invert_if_negative = False
        drawn.format.fill.solid()
        drawn.format.fill.fore_color.rgb = _rgb(each.colour)
        for point, text in zip(drawn.points, each.texts, strict=False):
            _label(point.data_label.text_frame, text)
            point.data_label.position = XL_LABEL_POSITION.OUTSIDE_END
    return shape


def add_trade_off(page: Any, outcome: Outcome, view: pareto.View, area: list[Any]) -> Any:
    plot = native_plot(outcome, view)
    if isinstance(plot, Bars):
        return add_bars(page, plot, area)
    data = XyChartData()
    rows: list[Sequence[str | float]] = []
    # LibreOffice draws nothing of a series that stands before a longer one.
    lines = [*plot.limits, *((each.name, [(each.x, each.y)]) for each in plot.points)]
    for name, points in lines:
        drawn = data.add_series(printable(name))
        for x, y in points:
            drawn.add_data_point(x, y)
        rows += [["", printable(name)], *points, []]
    shape = _add(page, XL_CHART_TYPE.XY_SCATTER, area, data, rows)
    _set_axis(shape.chart.category_axis, plot.x)
    _set_axis(shape.chart.value_axis, plot.y)
    series = list(shape.chart.series)
    for drawn, point in zip(series[len(plot.limits) :], plot.points, strict=True):
        _draw_point(drawn, point)
    for drawn, (name, _) in zip(series, plot.limits, strict=False):
        drawn.marker.style = XL_MARKER_STYLE.NONE
        line = drawn.format.line
        line.color.rgb, line.width, line.dash_style = _rgb(style.LIMIT), Pt(1.25), MSO_LINE.DASH
        _label(drawn.points[1].data_label.text_frame, name)
        drawn.points[1].data_label.position = XL_LABEL_POSITION.ABOVE
    return shape


def _set_axis(axis: Any, wanted: Axis) -> None:
    axis.minimum_scale, axis.maximum_scale = wanted.low, wanted.high
    axis.tick_labels.number_format, axis.tick_labels.number_format_is_linked = wanted.number_format, False
    axis.tick_label_position, axis.has_major_gridlines = XL_TICK_LABEL_POSITION.LOW, True
    axis.major_gridlines.format.line.color.rgb = _rgb("#E6E6EE")
    _label(axis.axis_title.text_frame, wanted.title)
    if wanted.is_log:  # for which the library has no property
        base = OxmlElement("c:logBase")
        base.set("val", "10")
        axis._element.scaling.insert(0, base)
    elif wanted.step:
        axis.major_unit = wanted.step


def _draw_point(drawn: Any, point: NativePoint) -> None:
    marker = drawn.marker
    marker.style, marker.size = _MARKERS[point.marker], point.size
    marker.format.fill.solid()
    marker.format.fill.fore_color.rgb = marker.format.line.color.rgb = _rgb(point.colour)
    drawn.format.line.color.rgb = _rgb(point.colour)  # LibreOffice colours a marker by its line
    if point.side:
        _label(drawn.points[0].data_label.text_frame, point.name, is_bold=point.is_marked)
        drawn.points[0].data_label.position = _SIDES[point.side]
