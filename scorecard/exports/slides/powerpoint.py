"""The slides as a PowerPoint file, whose texts, tables and charts can all be edited."""

import io
import math
import zipfile
from datetime import datetime
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from scorecard.base.version import scorecard_version
from scorecard.base.wording import printable
from scorecard.document.grid import Grid
from scorecard.exports.dossier import Dossier
from scorecard.exports.native_plot import KEY
from scorecard.exports.slides import native_charts
from scorecard.exports.slides.deck import Slide, deck, marks
from scorecard.selection.charts.bars import Bars
from scorecard.selection.charts.labels import text_width
from scorecard.selection.charts.pareto import View
from scorecard.selection.long_names import clipped
from scorecard.selection.outcome import Outcome

# In points, as on the Present page.
_WIDTH, _HEIGHT, _LEFT, _ACROSS, _FOOT = 960, 540, 36, 888, 492
_WIDEST_FONT = 1.25  # against our estimate of a text's width, since a viewer may lack the deck's font
_TITLE_ONLY = 5  # among the layouts of the library's template
_FIXED_DATE = datetime(1980, 1, 1)  # so that the same study gives the same bytes
_ACCENT, _GREY = "4F46B8", "55546B"
_FILLS = {"ahead": "D1EEE5", "pass": "D1EEE5", "behind": "F9E7BF", "winner": "DBD9F5"}


def as_pptx(dossier: Dossier) -> bytes:
    outcome, file = dossier.outcome, Presentation()
    stretch = Pt(_WIDTH) / (file.slide_width or 1)
    for master in (
        *file.slide_layouts,
        file.slide_master,
    ):  # the template is 4:3, and a layout inherits from the master
        for shape in master.placeholders:
            shape.left, shape.top, shape.width, shape.height = (
                round(shape.left * stretch),
                shape.top,
                round(shape.width * stretch),
                shape.height,
            )
    file.slide_width, file.slide_height = Pt(_WIDTH), Pt(_HEIGHT)
    about = file.core_properties
    about.title, about.author, about.last_modified_by = printable(clipped(outcome.study.task, 40)), "", ""
    about.comments, about.created, about.modified = f"Made by Scorecard {scorecard_version()}", _FIXED_DATE, _FIXED_DATE
    first, *others = deck(dossier.brief, outcome.baseline)
    digests = (": ".join(cell.text for cell in row) for row in dossier.provenance.rows)
    for slide in (first._replace(notes=[*first.notes, f"{dossier.provenance.title}:", *digests]), *others):
        _draw(file.slides.add_slide(file.slide_layouts[_TITLE_ONLY]), slide, outcome)
    file.save(buffer := io.BytesIO())
    return _without_dates(buffer)


def _without_dates(packed: io.BytesIO) -> bytes:
    with zipfile.ZipFile(packed) as old, zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), old.read(name), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _draw(page: Any, slide: Slide, outcome: Outcome) -> None:
    def box() -> Any:
        return page.shapes.add_textbox(0, 0, 0, 0)

    kicker = " · ".join([slide.title.upper(), *marks(outcome), clipped(outcome.study.task, 60)])
    _write(box(), kicker, top=12, size=13, most_lines=1, colour=_ACCENT)
    top = _write(page.shapes.title, slide.finding.headline, top=36, size=28, most_lines=2, is_bold=True)
    if slide.finding.detail:
        top = _write(box(), slide.finding.detail, top=top, size=18, most_lines=4)
    is_a_scatter = isinstance(slide.picture, View) and slide.picture.x != slide.picture.y
    if footnote := f"{KEY} {slide.footnote}".strip() if is_a_scatter else slide.footnote:
        _write(box(), footnote, top=_FOOT, size=12, most_lines=2, colour=_GREY)
    area = [Pt(each) for each in (_LEFT, top + 6, _ACROSS, _FOOT - top - 10)]
    if isinstance(slide.picture, Grid):
        shape = _table(page, slide.picture, area)
    elif isinstance(slide.picture, Bars):
        shape = native_charts.add_bars(page, slide.picture, area)
    else:
        shape = native_charts.add_trade_off(page, outcome, slide.picture, area)
    shape.name = slide.title
    page.notes_slide.notes_text_frame.text = "\n".join(map(printable, slide.notes))


def _lines(text: str, size: float, width: float) -> int:
    return math.ceil(_WIDEST_FONT * text_width(text) * size / width) or 1


def _write(
    shape: Any, text: str, *, top: float, size: int, most_lines: int, is_bold: bool = False, colour: str = ""
) -> float:
    """In smaller type where it would take more room than `most_lines`. Gives where it ends."""
    fitted = next((each for each in range(size, 8, -1) if _lines(text, each, _ACROSS) * each <= most_lines * size), 8)
    height = _lines(text, fitted, _ACROSS) * fitted * 1.2 + 8
    shape.left, shape.top, shape.width, shape.height = Pt(_LEFT), Pt(top), Pt(_ACROSS), Pt(height)
    frame = shape.text_frame
    frame.word_wrap, frame.vertical_anchor, frame.margin_left = True, MSO_ANCHOR.TOP, 0
    _set(frame, text, fitted, is_bold=is_bold, colour=colour)
    return top + height


def _set(frame: Any, text: str, size: int, *, is_bold: bool = False, colour: str = "") -> None:
    """Without a colour it takes that of the deck into which it is pasted."""
    paragraph = frame.paragraphs[0]
    paragraph.alignment, run = PP_ALIGN.LEFT, paragraph.add_run()
    run.text, run.font.size, run.font.bold = printable(text), Pt(size), is_bold
    if colour:
        run.font.color.rgb = RGBColor.from_string(colour)


def _table(page: Any, grid: Grid, area: list[Any]) -> Any:
    rows, room = [grid.header, *grid.rows], area[3].pt
    needs = [min(max(text_width(cell.in_one_line) for cell in column), 45) + 3 for column in zip(*rows, strict=True)]
    widths = [_ACROSS * need / sum(needs) for need in needs]

    def heights(size: int) -> list[float]:
        return [
            max(_lines(cell.in_one_line, size, width - 15) for cell, width in zip(row, widths, strict=True))
            * size
            * 1.2
            + 12
            for row in rows
        ]

    size = next((each for each in range(18, 8, -1) if sum(heights(each)) <= room), 8)
    shape = page.shapes.add_table(len(rows), len(widths), *area)
    table = shape.table
    table.horz_banding = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for at, (row, cells, height) in enumerate(zip(table.rows, rows, heights(size), strict=True)):
        row.height = Pt(height)
        for place, cell in zip(row.cells, cells, strict=True):
            place.vertical_anchor = MSO_ANCHOR.MIDDLE
            place.fill.solid()
            place.fill.fore_color.rgb = RGBColor.from_string(_FILLS.get(cell.tone, "F4F4F8") if at else _ACCENT)
            _set(place.text_frame, cell.in_one_line, size, is_bold=not at, colour="1C1B33" if at else "FFFFFF")
    return shape
