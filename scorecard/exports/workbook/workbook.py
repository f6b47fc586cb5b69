"""The workbook: what its sheets hold. `live_scores.py` has the formulas."""

import io
from datetime import datetime

import xlsxwriter

from scorecard.base.version import scorecard_version
from scorecard.confidence.report import confidence_tables
from scorecard.document.blocks import (
    APPENDIX,
    Bullets,
    Callout,
    Document,
)
from scorecard.document.grid import SYMBOLS, Grid
from scorecard.exports.contents import Output, document_of
from scorecard.exports.dossier import Dossier
from scorecard.exports.workbook import live_scores
from scorecard.exports.workbook.sheet import Sheet, labelled_lines
from scorecard.exports.workbook.trade_off import add_trade_off
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import sentences, tables

_A4 = 9  # among Excel's sizes of paper


def as_workbook(dossier: Dossier) -> bytes:
    outcome, buffer = dossier.outcome, io.BytesIO()
    book = xlsxwriter.Workbook(buffer, {"in_memory": True})
    # A fixed date, so that the same study gives the same bytes.
    book.set_properties({"created": datetime(1980, 1, 1), "comments": f"Made by Scorecard {scorecard_version()}"})
    summary, scenarios, metrics, gates, working, appendix = (
        Sheet(book, name) for name in ("Summary", "Scenarios", "Metrics", "Gates", "Working", APPENDIX)
    )
    document = document_of(dossier, Output.WORKBOOK)
    _write_appendix(document, appendix)
    _write_brief(document, summary)
    add_trade_off(outcome, summary, appendix)
    _gates(gates, outcome)
    live_scores.write(outcome, scenarios, metrics, working)
    if dossier.analysis and (ranges := confidence_tables.figures(dossier.analysis.uncertainty)).rows:
        metrics.grid(ranges)
    metrics.grid(tables.metric_formulas(outcome))
    book.close()
    return buffer.getvalue()


def _write_brief(document: Document, summary: Sheet) -> None:
    summary.widths(36, 30, 32, 16)
    summary.raw.set_portrait()
    summary.raw.set_paper(_A4)
    summary.raw.fit_to_pages(1, 1)
    summary.across(document.heading.title, "title")
    summary.across(document.heading.about, "note")
    for section in document.sections:
        if section.needs_title:
            summary.title(section.title, style="subtitle")
        for block in section.blocks:
            if isinstance(block, Callout) and block.level != "aside":
                summary.row += 1
                summary.across(block.finding.headline, "title")
                block = Bullets([*filter(None, [block.finding.detail]), *block.items])
            for line in labelled_lines(block):
                summary.across(" ".join(line).strip(), "text")
            if isinstance(block, Grid):
                summary.grid(block)


def _write_appendix(document: Document, appendix: Sheet) -> None:
    """A section with a table that is too wide for this sheet gets one of its own."""
    appendix.widths(28, 100)
    appendix.title(APPENDIX)
    for section in document.appendix:
        if not any(isinstance(block, Grid) and len(block.header) > 2 for block in section.blocks):
            appendix.section(section)
            continue
        sheet = Sheet(appendix.book, section.title)
        sheet.widths(20, 30, 30, 30, 60)
        lines = (" ".join(line).strip() for block in section.blocks for line in labelled_lines(block))
        sheet.title(section.title, *lines)
        for grid in (block for block in section.blocks if isinstance(block, Grid)):
            sheet.grid(grid)


def _gates(sheet: Sheet, outcome: Outcome) -> None:
    sheet.widths(32, 36, 14, 90)
    sheet.title("Gates", str(sentences.gate_summary(outcome)))
    top = sheet.add(["Candidate", "Gate", "Status", "Reason"], "head")
    rows = [(candidate, gate) for candidate, gates in outcome.gates.items() for gate in gates]
    for candidate, result in sorted(rows, key=lambda row: row[1].status == "pass"):
        cells = [candidate, result.gate.label, f"{SYMBOLS[result.status]} {result.status}"]
        sheet.add([*cells, result.reason], "label", "prose", result.status, "prose")
    sheet.raw.autofilter(top, 0, sheet.row - 1, 3)
    sheet.raw.freeze_panes(top + 1, 0)
