"""The workbook: what its sheets hold. `live_scores.py` has the formulas."""

import io
from datetime import datetime

import xlsxwriter

from scorecard.base.version import scorecard_version
from scorecard.confidence.report import confidence_tables
from scorecard.document.blocks import (
    Document,
)
from scorecard.document.grid import SYMBOLS, Grid
from scorecard.exports.contents import Output, document_of
from scorecard.exports.dossier import Dossier
from scorecard.exports.workbook import live_scores
from scorecard.exports.workbook.sheet import Sheet, labelled_lines
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import sentences, tables


def as_workbook(dossier: Dossier) -> bytes:
    outcome, buffer = dossier.outcome, io.BytesIO()
    book = xlsxwriter.Workbook(buffer, {"in_memory": True})
    # A fixed date, so that the same study gives the same bytes.
    book.set_properties({"created": datetime(1980, 1, 1), "comments": f"Made by Scorecard {scorecard_version()}"})
    summary, scenarios, metrics, gates, working = (
        Sheet(book, name) for name in ("Summary", "Scenarios", "Metrics", "Gates", "Working")
    )
    _write(document_of(dossier, Output.WORKBOOK), summary)
    _gates(gates, outcome)
    live_scores.write(outcome, scenarios, metrics, working)
    if dossier.analysis and (ranges := confidence_tables.figures(dossier.analysis.uncertainty)).rows:
        metrics.grid(ranges)
    metrics.grid(tables.metric_formulas(outcome))
    book.close()
    return buffer.getvalue()


def _write(document: Document, summary: Sheet) -> None:
    """A section with a table that is too wide for the summary gets a sheet of its own."""
    summary.widths(28, 100)
    summary.title(document.heading.title, document.heading.about)
    for section in document.sections:
        if not any(isinstance(block, Grid) and len(block.header) > 2 for block in section.blocks):
            summary.section(section)
            continue
        sheet = Sheet(summary.book, section.title)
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
