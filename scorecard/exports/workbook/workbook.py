"""The workbook: what its sheets hold. `live_scores.py` has the formulas."""

import io
from datetime import datetime

import xlsxwriter

from scorecard.confidence.report import confidence_tables
from scorecard.document.grid import SYMBOLS
from scorecard.exports.dossier import VERSION, Dossier
from scorecard.exports.workbook import live_scores
from scorecard.exports.workbook.sheet import Sheet
from scorecard.selection.outcome import Outcome
from scorecard.selection.report import checklist, sentences, switching, tables
from scorecard.selection.report.open_questions import asked


def as_workbook(dossier: Dossier) -> bytes:
    outcome, buffer = dossier.outcome, io.BytesIO()
    book = xlsxwriter.Workbook(buffer, {"in_memory": True})
    # A fixed date, so that the same study gives the same bytes.
    book.set_properties({"created": datetime(1980, 1, 1), "comments": f"Made by Scorecard {VERSION}"})
    summary, scenarios, metrics, gates, working = (
        Sheet(book, name) for name in ("Summary", "Scenarios", "Metrics", "Gates", "Working")
    )
    _summary(summary, dossier)
    _gates(gates, outcome)
    live_scores.write(outcome, scenarios, metrics, working)
    if dossier.findings and (ranges := confidence_tables.figures(dossier.findings.uncertainty)).rows:
        metrics.grid(ranges)
    metrics.grid(tables.metric_formulas(outcome))
    if checklist.is_in_use(outcome.study.checklist):
        _checklist(Sheet(book, "Checklist"), outcome)
    book.close()
    return buffer.getvalue()


def _summary(sheet: Sheet, dossier: Dossier) -> None:
    outcome, answer = dossier.outcome, switching.answer(dossier.outcome)
    sheet.widths(28, 100)
    sheet.title(outcome.study.task, sentences.which_study(outcome))
    said = [str(found.finding), *found.questions] if (found := asked(outcome)) else []
    entries = [
        *(("" if at else "Open questions", text) for at, text in enumerate(said)),
        ("Recommendation", str(answer)),
        ("How sure?", dossier.how_sure),
        ("Still open", dossier.owner_judges),
        ("Try your own weights", "Type them on the Scenarios sheet. This sheet keeps the declared result."),
        *(("" if at else "Caveats", caveat) for at, caveat in enumerate(dossier.cautions)),
    ]
    for label, text in entries:
        sheet.add([label, text], "label", "prose")
    sheet.grid(dossier.provenance)


def _checklist(sheet: Sheet, outcome: Outcome) -> None:
    found = outcome.study.checklist
    sheet.widths(20, 30, 30, 30, 60)
    sheet.title("Checklist", " ".join(checklist.in_sentences(found)))
    for grid in checklist.all_tables(found):
        sheet.grid(grid)


def _gates(sheet: Sheet, outcome: Outcome) -> None:
    sheet.widths(32, 36, 14, 90)
    sheet.title("Gates", str(sentences.gate_summary(outcome)))
    top = sheet.add(["Candidate", "Gate", "Status", "Reason"], "head")
    rows = [(candidate, gate) for candidate, gates in outcome.gates.items() for gate in gates]
    for candidate, gate in sorted(rows, key=lambda row: row[1].status == "pass"):
        cells = [candidate, gate.gate.label, f"{SYMBOLS[gate.status]} {gate.status}"]
        sheet.add([*cells, gate.reason], "label", "prose", gate.status, "prose")
    sheet.raw.autofilter(top, 0, sheet.row - 1, 3)
    sheet.raw.freeze_panes(top + 1, 0)
