"""The kinds of export. Each writer is imported when it is used, since most bring a library of their own."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from scorecard.base.errors import refusal
from scorecard.base.records import json_text
from scorecard.base.version import scorecard_version
from scorecard.base.wording import printable, series
from scorecard.document.markdown import as_markdown
from scorecard.exports.contents import Output, document_of
from scorecard.exports.dossier import ExportDossier
from scorecard.selection.records.result import as_record
from scorecard.study.study_zip import zip_of_study


class ExportFormat(NamedTuple):
    """A kind of file that a study can be exported as."""

    title: str
    file_name: str
    purpose: str
    make: Callable[[ExportDossier], bytes]


def _report(dossier: ExportDossier) -> bytes:
    from scorecard.document.page import as_page
    from scorecard.selection.charts.sections import for_the_brief
    from scorecard.selection.charts.style import colours

    return as_page(
        document_of(dossier, Output.REPORT, for_the_brief(dossier.outcome)), colours(dossier.outcome)
    ).encode()


def _slides(dossier: ExportDossier) -> bytes:
    from scorecard.exports.slides.powerpoint import as_pptx

    return as_pptx(dossier)


def _workbook(dossier: ExportDossier) -> bytes:
    from scorecard.exports.workbook.workbook import as_workbook

    return as_workbook(dossier)


def _notebook(dossier: ExportDossier) -> bytes:
    from scorecard.exports.notebook.notebook import as_notebook

    return as_notebook(dossier).encode()


def _result(dossier: ExportDossier) -> bytes:
    record = as_record(dossier.outcome).model_copy(update={"scorecard_version": scorecard_version()})
    return json_text(record).encode()


FORMATS = (
    ExportFormat(
        "Report",
        "report.html",
        "For the e-mail after the meeting: one page and a folded appendix, for any browser or a PDF.",
        _report,
    ),
    ExportFormat(
        "Slides",
        "slides.pptx",
        "For your own deck: the slides of Present, with charts and text that you can edit, and speaker's notes.",
        _slides,
    ),
    ExportFormat(
        "Memo",
        "decision.md",
        "For a pull request or a wiki: the recommendation and its grounds, in Markdown.",
        lambda dossier: as_markdown(document_of(dossier, Output.MEMO)).encode(),
    ),
    ExportFormat(
        "Workbook",
        "scores.xlsx",
        "For finance. The scores are formulas over the weight cells, so anyone can try their own.",
        _workbook,
    ),
    ExportFormat(
        "Notebook",
        "audit.ipynb",
        "For an auditor. It recomputes the result in plain pandas, from a table without prompts or answers.",
        _notebook,
    ),
    ExportFormat(
        "Result",
        "result.json",
        "For programs: every gate, figure and score.",
        _result,
    ),
    ExportFormat(
        "Study",
        "study.zip",
        "To open here again: the plan and the trial files, with any prompts, answers and error messages in them.",
        lambda dossier: zip_of_study(dossier.open_files()),
    ),
)


def format_of(path: Path) -> ExportFormat:
    by_suffix = {Path(each.file_name).suffix: each for each in FORMATS}
    if (suffix := path.suffix.lower()) not in by_suffix:
        pdf = " For a PDF, print the .html from a browser." if suffix == ".pdf" else ""
        fix = f"End it in {series(list(by_suffix), len(by_suffix), last='or')}.{pdf}"
        raise refusal(printable(str(path)), f"the end of the name says what to write. {fix}")
    return by_suffix[suffix]
